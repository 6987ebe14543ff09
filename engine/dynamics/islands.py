"""Sleep. Bodies that touch or are jointed form an island, which sleeps and wakes as one."""

from ..jit import Array, Int32, Record, entry, kernel
from ..math.plane import ZERO
from .common.bodies import DYNAMIC, UNCHANGED, Body, Columns, wake
from .common.tuning import SLEEP_TIME
from .contacts import Contacts, copy_contact


class Link(Record):
    """An edge of the island graph: two bodies that a joint connects."""

    joint: int
    slot_a: Int32  # -1: the fixed world
    slot_b: Int32
    collide: Int32
    unused: Int32  # so that links compare as bytes


class UnionFindNode(Record):
    """An awake body in the union-find that builds islands, by solver row."""

    parent: Int32
    stays_awake: bool  # on a root: some body of the island is not ready to sleep


@kernel
def _find(nodes: Array[UnionFindNode], row: int) -> int:
    while nodes[row].parent != row:
        nodes[row].parent = nodes[nodes[row].parent].parent
        row = nodes[row].parent
    return row


@kernel
def _union(nodes: Array[UnionFindNode], a: Body, b: Body) -> None:
    if a.row == 0 or b.row == 0:
        return
    root_a, root_b = _find(nodes, int(a.row)), _find(nodes, int(b.row))
    low, high = min(root_a, root_b), max(root_a, root_b)
    nodes[high].parent = low
    nodes[low].stays_awake |= nodes[high].stays_awake


@entry
def sleep_islands(
    bodies: Array[Body],
    columns: Columns,
    contacts: Contacts,
    links: Array[Link],
    slots: Array[int],
    nodes: Array[UnionFindNode],
) -> bool:
    """Put to sleep each island whose bodies have all been still. True if there was one.

    A moving kinematic body is never still, so what it carries stays awake.
    """
    for slot in slots:
        body = bodies[slot]
        nodes[body.row].parent, nodes[body.row].stays_awake = body.row, body.still_time < SLEEP_TIME
    for contact in contacts.rows[contacts.counts[0].asleep_end : contacts.counts[0].end]:
        if contact.active:
            _union(nodes, bodies[contact.slot_a], bodies[contact.slot_b])
    for link in links:
        if min(link.slot_a, link.slot_b) >= 0:
            _union(nodes, bodies[link.slot_a], bodies[link.slot_b])
    slept = False
    for slot in slots:
        body = bodies[slot]
        root = _find(nodes, int(body.row))
        if not nodes[root].stays_awake:
            body.awake, body.island, slept = False, slots[root - 1], True
            body.eased, body.last_ease, columns.settings[slot].asleep = False, ZERO, True
            columns.motions[slot].linear, columns.motions[slot].angular = ZERO, 0.0
    return slept


@entry
def wake_jointed(bodies: Array[Body], links: Array[Link]) -> bool:
    """Wake what is jointed to a body that was moved or replaced. True if that wakes any."""
    woke = False
    for link in links:
        a, b = link.slot_a, link.slot_b
        if min(a, b) >= 0 and max(bodies[a].edit, bodies[b].edit) != UNCHANGED:
            woke |= wake(bodies, a) | wake(bodies, b)
    return woke


@entry
def update_awake_set(
    bodies: Array[Body],
    columns: Columns,
    contacts: Contacts,
    members: Array[int],
    awake: Array[int],
) -> int:
    """Wake the flagged islands, list the awake bodies, and move their contacts to the end."""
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
    counts = contacts.counts[0]
    counts.asleep_end = 1
    for index in range(1, counts.end):
        contact = contacts.rows[index]
        if bodies[contact.slot_a].awake or bodies[contact.slot_b].awake:
            continue
        if index != counts.asleep_end:  # the row past the end is spare
            copy_contact(contacts, index, counts.end)
            copy_contact(contacts, counts.asleep_end, index)
            copy_contact(contacts, counts.end, counts.asleep_end)
        counts.asleep_end += 1
    return count
