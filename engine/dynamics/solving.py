"""Takes the awake bodies through one step's sub-steps, with their contacts and joints."""

import numpy as np

from ..jit import Buffer, Rows
from ..jit.threads import Team
from . import colouring, joint_solver, substeps, touches
from .blocks import Block
from .constraints import PUSH, RELAX, WARM_START, Tie
from .contacts import Contacts
from .integration import Awake, Drift, Inertia, Progress, Speed
from .tuning import Tuning

KERNELS = (colouring.seat_contacts, substeps.run_stages, touches.report_new)

_BLOCKS_A_THREAD = 128  # with fewer, waking a thread takes longer than the work that it saves
_ALL_AT_ONCE = 1 << 40


class Solver:
    """Holds only scratch space: nothing here lasts from one step to the next."""

    def __init__(self, substep_count: int, threads: int) -> None:
        self._runs = substeps.plan(substep_count)
        self._whole_step = np.concatenate(self._runs)
        self._most_threads, self._team = threads, Team()
        self._awake_rows = [Buffer(kind) for kind in (Speed, Drift, Inertia, Progress)]
        self._seats, self._blocks, self._ties = (
            Buffer(colouring.Seat),
            Buffer(Block, 1),
            Buffer(Tie),
        )
        self._taken, self._ends = Buffer(int), Buffer(int)
        self._lanes, self._impacts = np.zeros(colouring.COLOURS, np.int64), np.zeros(1, bool)
        self.reserve_bodies(0)

    def reserve_bodies(self, count: int) -> None:
        """Make `awake` hold exactly `count` bodies."""
        self.awake = Awake(*(each.reserve(count + 1)[: count + 1] for each in self._awake_rows))
        self._taken.reserve(count + 1)
        self._contacts: Contacts | None = None  # that there is a palette for

    def _make_palette(self, contacts: Contacts) -> None:
        self._contacts, taken = contacts, self._taken.rows[: len(self.awake.speeds)]
        seats, ends = (
            self._seats.reserve(len(contacts.rows)),
            self._ends.reserve(len(contacts.rows)),
        )
        self._palette = colouring.Palette(seats, taken, self._lanes, ends)
        self._counts: tuple[int, int, int] | None = None  # that the work was laid out for

    def solve(
        self, contacts: Contacts, bodies: Rows, joints: list[tuple[Rows, Rows]], tuning: Tuning
    ) -> bool:
        """`joints` has each kind's rows and slots. True if one is past its break force."""
        if contacts is not self._contacts:
            self._make_palette(contacts)
        counts = colouring.seat_contacts(contacts, bodies, self._palette, self._blocks.rows)
        if counts != self._counts:
            self._lay_out(counts, contacts, bodies)
        self._impacts[0] = overloaded = False
        tied = self._tie(joints, bodies) if joints else None
        if tied:
            overloaded = self._solve_with_joints(tied, tuning)
        else:
            self._team.run(self._threads, substeps.run_stages, self._whole_step, self._work, tuning)
        touches.report_new(self._seated, contacts, bodies, tuning.slop)
        return overloaded

    def _lay_out(self, counts: tuple[int, int, int], contacts: Contacts, bodies: Rows) -> None:
        self._counts = seats, colours, used = counts
        if used > len(self._blocks.rows):
            colouring.seat_contacts(contacts, bodies, self._palette, self._blocks.reserve(used))
        self._threads = min(self._most_threads, used // _BLOCKS_A_THREAD) or 1
        ends, size = self._ends.rows[:colours], substeps.BLOCKS_A_JOB
        if self._threads == 1:
            ends, size = ends[-1:], _ALL_AT_ONCE
        blocks, self._seated = self._blocks.rows[:used], self._seats.rows[:seats]
        self._work = substeps.Work(
            blocks, ends, size, contacts.manifolds, self.awake, self._impacts
        )

    def _tie(self, joints: list[tuple[Rows, Rows]], bodies: Rows) -> list[tuple[Rows, Rows]]:
        """Each kind's rows, and the ties of those that are awake."""
        room, tied = self._ties.reserve(sum(len(slots) for _, slots in joints)), []
        for rows, slots in joints:
            if count := joint_solver.begin_joints(rows, slots, bodies, self.awake, room):
                tied.append((rows, room[:count]))
                room = room[count:]
        return tied

    def _solve_with_joints(self, tied: list[tuple[Rows, Rows]], tuning: Tuning) -> bool:
        """Joints have kernels of their own, so that a game without any never compiles them."""
        for turn, stages in enumerate(self._runs):
            for stage in () if turn == 0 else (WARM_START, PUSH) if turn % 2 else (RELAX,):
                for rows, ties in tied:
                    joint_solver.solve_joints(rows, ties, self.awake, stage, tuning)
            self._team.run(self._threads, substeps.run_stages, stages, self._work, tuning)
        overloaded = False
        for rows, ties in tied:
            overloaded |= joint_solver.finish_joints(rows, ties, tuning.h)
        return overloaded
