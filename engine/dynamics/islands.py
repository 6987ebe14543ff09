"""Sleep. Bodies that touch or are jointed form an island, which sleeps and wakes as one."""

from ..jit import Array, Int32, Record, entry, kernel
from ..math.plane import ZERO
from .bodies import DYNAMIC, UNCHANGED, Body, Columns, wake
from .contacts import Contacts, copy
from .tuning import SLEEP_TIME


class Link(Record):
    """Two bodies that a joint holds together."""

    joint: int
    slot_a: Int32  # -1: the fixed world
    slot_b: Int32
    collide: Int32
    unused: Int32  # so that links compare as bytes


class Member(Record):
    """An awake body in the union-find forest, by solver row."""

    parent: Int32
    restless: bool  # on a root: some body of the island is not ready to sleep


@kernel
def _root(forest: Array[Member], row: int) -> int:
    while forest[row].parent != row:
        forest[row].parent = forest[forest[row].parent].parent
        row = forest[row].parent
    return row


@kernel
def _join(forest: Array[Member], a: Body, b: Body) -> None:
    if a.row == 0 or b.row == 0:
        return
    root_a, root_b = _root(forest, int(a.row)), _root(forest, int(b.row))
    low, high = min(root_a, root_b), max(root_a, root_b)
    forest[high].parent = low
    forest[low].restless |= forest[high].restless


@entry
def fall_asleep(
    bodies: Array[Body],
    columns: Columns,
    contacts: Contacts,
    links: Array[Link],
    slots: Array[int],
    forest: Array[Member],
) -> bool:
    """Put to sleep each island whose bodies have all been still. True if there was one.

    A moving kinematic body is never still, so what it carries stays awake.
    """
    for slot in slots:
        body = bodies[slot]
        forest[body.row].parent, forest[body.row].restless = body.row, body.still_time < SLEEP_TIME
    for contact in contacts.rows[contacts.tally[0].asleep_end : contacts.tally[0].end]:
        if contact.active:
            _join(forest, bodies[contact.slot_a], bodies[contact.slot_b])
    for link in links:
        if min(link.slot_a, link.slot_b) >= 0:
            _join(forest, bodies[link.slot_a], bodies[link.slot_b])
    slept = False
    for slot in slots:
        body = bodies[slot]
        root = _root(forest, int(body.row))
        if not forest[root].restless:
            body.awake, body.island, slept = False, slots[root - 1], True
            body.eased, body.last_ease, columns.settings[slot].asleep = False, ZERO, True
            columns.motions[slot].linear, columns.motions[slot].angular = ZERO, 0.0
    return slept


@entry
def wake_linked(bodies: Array[Body], links: Array[Link]) -> bool:
    """Wake what is jointed to a body that was moved or replaced. True if that wakes any."""
    woke = False
    for link in links:
        a, b = link.slot_a, link.slot_b
        if min(a, b) >= 0 and max(bodies[a].edit, bodies[b].edit) != UNCHANGED:
            woke |= wake(bodies, a) | wake(bodies, b)
    return woke


@entry
def regroup(
    bodies: Array[Body],
    columns: Columns,
    contacts: Contacts,
    members: Array[int],
    awake: Array[int],
) -> int:
    """Wake the islands that were asked to, list the awake bodies, and sort their contacts last."""
    count = 0
    for slot in members:
        body = bodies[slot]
        if not body.awake and body.kind == DYNAMIC and bodies[body.island].wakes:
            body.awake, body.still_time, columns.settings[slot].asleep = True, 0.0, False
        if body.awake:
            awake[count] = slot
            count += 1
            body.row = count
        else:
            body.row, body.travel, body.shift, body.turn = 0, 0.0, ZERO, 0.0
    for slot in members:
        bodies[bodies[slot].island].wakes = False
    tally = contacts.tally[0]
    tally.asleep_end = 1
    for index in range(1, tally.end):
        contact = contacts.rows[index]
        if bodies[contact.slot_a].awake or bodies[contact.slot_b].awake:
            continue
        if index != tally.asleep_end:  # the row past the end is spare
            copy(contacts, index, tally.end)
            copy(contacts, tally.asleep_end, index)
            copy(contacts, tally.end, tally.asleep_end)
        tally.asleep_end += 1
    return count
