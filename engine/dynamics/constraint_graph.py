"""Colours the contact graph, and packs each colour eight contacts to a vector.

Contacts of one colour share no dynamic body. So eight lanes can be solved at once, with the
result of solving them in turn. The colouring is greedy.
"""

from typing import NamedTuple

from ..jit import Array, Int32, Record, entry, kernel
from ..jit.language.simd import lowest_bit
from .common.bodies import DYNAMIC, Body
from .contact_constraints import ContactConstraint8
from .contacts import ABSENT, Contacts

COLOR_COUNT = 62  # the bits of an integer
_FIRST_STATIC_COLOR = 24  # contacts with immovable bodies start here: last solved, best kept


class LaneSlot(Record):
    """An active contact on its way into a SIMD lane."""

    contact: Int32
    row_a: Int32
    row_b: Int32
    color: Int32  # -1 until it has one
    a_is_dynamic: bool
    touching: bool
    one_point: bool  # these are packed together, so that whole vectors can skip the second point


class GraphColors(NamedTuple):
    lane_slots: Array[LaneSlot]
    body_colors: Array[int]  # by row: a bit for each colour that the body's contacts have
    cursors: Array[int]  # by colour and `one_point`: a count, and then the next free lane


@kernel
def _list_active(
    contacts: Contacts, bodies: Array[Body], lane_slots: Array[LaneSlot]
) -> Array[LaneSlot]:
    count = 0
    for index in range(contacts.counts[0].asleep_end, contacts.counts[0].end):
        lane_slots[count].contact = index
        count += contacts.rows[index].active  # no branch: in a heap it could not be predicted
    for each in lane_slots[:count]:
        contact = contacts.rows[each.contact]
        a = bodies[contact.slot_a]
        each.row_a, each.row_b = a.row, bodies[contact.slot_b].row
        each.a_is_dynamic, each.touching, each.color = (a.kind == DYNAMIC, contact.touching, -1)
        each.one_point = contact.second_separation == ABSENT
    return lane_slots[:count]


@kernel
def _assign_colors(
    lane_slots: Array[LaneSlot], body_colors: Array[int], counts: Array[int]
) -> None:
    """Give each uncoloured contact the first colour that neither body has, if there is one."""
    for row in range(len(body_colors)):
        body_colors[row] = 0
    for group in range(len(counts)):
        counts[group] = 0
    for each in lane_slots:
        if each.color == -1:
            used_by_a = (
                body_colors[each.row_a] if each.a_is_dynamic else (1 << _FIRST_STATIC_COLOR) - 1
            )
            color = lowest_bit(~(used_by_a | body_colors[each.row_b]))
            if color < COLOR_COUNT:
                body_colors[each.row_a] |= 1 << color
                body_colors[each.row_b] |= 1 << color
                counts[2 * color + each.one_point] += 1
                each.color = color


@kernel
def _fill_lane(
    constraints: Array[ContactConstraint8], lane: int, contact: int, row_a: int, row_b: int
) -> None:
    if lane >> 3 < len(constraints):
        c, lane = constraints[lane >> 3], lane & 7
        c.contacts[lane], c.rows_a[lane], c.rows_b[lane] = contact, row_a, row_b


@entry
def color_contacts(
    contacts: Contacts,
    bodies: Array[Body],
    colors: GraphColors,
    constraints: Array[ContactConstraint8],
) -> tuple[int, int]:
    """Returns the lane slots and constraints used. With too few constraints, grow and repeat."""
    lane_slots, cursors = _list_active(contacts, bodies, colors.lane_slots), colors.cursors
    packed = used = 0
    while packed < len(lane_slots):  # a body with more contacts than there are colours: more rounds
        _assign_colors(lane_slots, colors.body_colors, cursors)
        for color in range(COLOR_COUNT):
            first, two_point, one_point = 8 * used, cursors[2 * color], cursors[2 * color + 1]
            cursors[2 * color], cursors[2 * color + 1] = first, first + two_point
            used += (two_point + one_point + 7) >> 3
            for spare in range(first + two_point + one_point, 8 * used):
                _fill_lane(constraints, spare, 0, 0, 0)
        for each in lane_slots:
            if 0 <= each.color < COLOR_COUNT:
                group = 2 * each.color + each.one_point
                _fill_lane(constraints, cursors[group], each.contact, each.row_a, each.row_b)
                cursors[group] += 1
                each.color = COLOR_COUNT
                packed += 1
    return len(lane_slots), used
