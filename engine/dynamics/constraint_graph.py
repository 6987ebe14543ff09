"""Seats the active contacts in blocks of eight that share no dynamic body.

The contact graph is coloured greedily, and each colour fills its own blocks. So the eight lanes
of a block can be solved at once with the result of solving them in turn.
"""

from typing import NamedTuple

from ..jit import Array, Int32, Record, entry, kernel
from ..jit.simd import lowest_bit
from .bodies import DYNAMIC, Body
from .contact_constraints import Block
from .contacts import ABSENT, Contacts

COLOURS = 62  # the bits of an integer
_SUPPORT_COLOURS = 24  # contacts with what cannot give way start here: last solved, best kept


class Seat(Record):
    """An active contact on its way into a block."""

    contact: Int32
    row_a: Int32
    row_b: Int32
    colour: Int32  # -1 until it has one
    a_gives: bool
    touching: bool
    single: bool  # it has one point. Those sit together, so that whole blocks can skip the second


class Palette(NamedTuple):
    seats: Array[Seat]
    taken: Array[int]  # by row: a bit for each colour that the body has
    lanes: Array[int]  # by colour and `single`: how many contacts, and then the next free lane


@kernel
def _list_seats(contacts: Contacts, bodies: Array[Body], seats: Array[Seat]) -> Array[Seat]:
    count = 0
    for index in range(contacts.tally[0].asleep_end, contacts.tally[0].end):
        seats[count].contact = index
        count += contacts.rows[index].active  # no branch: in a heap it could not be predicted
    for seat in seats[:count]:
        contact = contacts.rows[seat.contact]
        a = bodies[contact.slot_a]
        seat.row_a, seat.row_b = a.row, bodies[contact.slot_b].row
        seat.a_gives, seat.touching, seat.colour = a.kind == DYNAMIC, contact.touching, -1
        seat.single = contact.second_separation == ABSENT
    return seats[:count]


@kernel
def _paint(seats: Array[Seat], taken: Array[int], counts: Array[int]) -> None:
    """Give each waiting seat the first colour that neither body has, if there is one."""
    for row in range(len(taken)):
        taken[row] = 0
    for group in range(len(counts)):
        counts[group] = 0
    for seat in seats:
        if seat.colour == -1:
            busy = taken[seat.row_a] if seat.a_gives else (1 << _SUPPORT_COLOURS) - 1
            shade = lowest_bit(~(busy | taken[seat.row_b]))
            if shade < COLOURS:
                taken[seat.row_a] |= 1 << shade
                taken[seat.row_b] |= 1 << shade
                counts[2 * shade + seat.single] += 1
                seat.colour = shade


@kernel
def _fill_lane(blocks: Array[Block], lane: int, contact: int, row_a: int, row_b: int) -> None:
    if lane >> 3 < len(blocks):
        block, lane = blocks[lane >> 3], lane & 7
        block.contacts[lane], block.rows_a[lane], block.rows_b[lane] = contact, row_a, row_b


@entry
def seat_contacts(
    contacts: Contacts, bodies: Array[Body], palette: Palette, blocks: Array[Block]
) -> tuple[int, int]:
    """Returns the seats and blocks used. If there are too few blocks, call again."""
    seats, lanes = _list_seats(contacts, bodies, palette.seats), palette.lanes
    seated = used = 0
    while seated < len(seats):  # a body with more contacts than there are colours: more rounds
        _paint(seats, palette.taken, lanes)
        for shade in range(COLOURS):
            first, doubles, singles = 8 * used, lanes[2 * shade], lanes[2 * shade + 1]
            lanes[2 * shade], lanes[2 * shade + 1] = first, first + doubles
            used += (doubles + singles + 7) >> 3
            for spare in range(first + doubles + singles, 8 * used):
                _fill_lane(blocks, spare, 0, 0, 0)
        for seat in seats:
            if 0 <= seat.colour < COLOURS:
                group = 2 * seat.colour + seat.single
                _fill_lane(blocks, lanes[group], seat.contact, seat.row_a, seat.row_b)
                lanes[group] += 1
                seat.colour = COLOURS
                seated += 1
    return len(seats), used
