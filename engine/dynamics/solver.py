"""Takes the awake bodies through one step's sub-steps, with their contacts and joints."""

from collections import defaultdict

import numpy as np

from ..jit import Buffer, Rows
from .constraint_graph import COLOURS, Palette, Seat, seat_contacts
from .contact_constraints import Block
from .contact_reports import report_new
from .contacts import Contacts
from .integration import Awake, Drift, Inertia, Progress, Speed
from .joint_solver import Tie, Tied, begin_joints, finish_joints, solve_joints
from .revolute_simd import Hinges
from .stages import PUSH, RELAX, WARM_START, plan
from .substeps import run_stages
from .tuning import Tuning

KERNELS = (seat_contacts, run_stages, report_new)


class Solver:
    """Holds only scratch space: nothing here lasts from one step to the next."""

    def __init__(self, substeps: int) -> None:
        self._runs = plan(substeps)
        self._whole_step = np.concatenate(self._runs)
        self._awake_rows = [Buffer(kind) for kind in (Speed, Drift, Inertia, Progress)]
        self._seats, self._blocks, self._by_row = Buffer(Seat), Buffer(Block, 1), Buffer(int)
        self._lanes = np.zeros(2 * COLOURS, np.int64)
        self._joint_room = defaultdict[int, tuple[Buffer, Buffer]](
            lambda: (Buffer(Tie), Buffer(Hinges, 1))
        )
        self.reserve_bodies(0)

    def reserve_bodies(self, count: int) -> None:
        """Make `awake` hold exactly `count` bodies."""
        self.awake = Awake(*(each.reserve(count + 1)[: count + 1] for each in self._awake_rows))
        self._taken = self._by_row.reserve(count + 1)[: count + 1]
        self._palette = Palette(self._seats.rows, self._taken, self._lanes)

    def solve(
        self, contacts: Contacts, bodies: Rows, joints: list[tuple[Rows, Rows]], tuning: Tuning
    ) -> bool:
        """`joints` has each kind's rows and slots. True if one is past its break force."""
        if len(self._seats.rows) < len(contacts.rows):
            self._palette = self._palette._replace(seats=self._seats.reserve(len(contacts.rows)))
        seats, used = seat_contacts(contacts, bodies, self._palette, self._blocks.rows)
        if used > len(self._blocks.rows):
            seat_contacts(contacts, bodies, self._palette, self._blocks.reserve(used))
        blocks, overloaded = self._blocks.rows[:used], False
        if joints and (kinds := self._tie(joints, bodies)):
            overloaded = self._solve_with_joints(blocks, contacts, kinds, tuning)
        else:
            run_stages(self._whole_step, blocks, contacts.manifolds, self.awake, False, tuning)
        report_new(self._seats.rows[:seats], contacts, bodies, tuning.slop)
        return overloaded

    def _tie(self, joints: list[tuple[Rows, Rows]], bodies: Rows) -> list[Tied]:
        kinds = []
        for kind, (rows, slots) in enumerate(joints):
            ties, hinges = self._joint_room[kind]
            while True:
                self._taken[:] = 0
                room = Tied(rows, ties.reserve(len(slots)), hinges.rows)
                count, blocks = begin_joints(room, slots, bodies, self.awake, self._taken)
                if blocks >= 0:
                    break
                hinges.reserve(2 * len(hinges.rows))
            if count or blocks:
                kinds.append(Tied(rows, ties.rows[:count], hinges.rows[:blocks]))
        return kinds

    def _solve_with_joints(
        self, blocks: Rows, contacts: Contacts, kinds: list[Tied], tuning: Tuning
    ) -> bool:
        """Joints have kernels of their own, so that a game without any never compiles them."""
        awake, impacts = self.awake, False
        for turn, stages in enumerate(self._runs):
            for stage in () if turn == 0 else (WARM_START, PUSH) if turn % 2 else (RELAX,):
                for tied in kinds:
                    solve_joints(tied, awake, stage, tuning)
            impacts = run_stages(stages, blocks, contacts.manifolds, awake, impacts, tuning)
        return sum(finish_joints(tied, tuning.h) for tied in kinds) > 0
