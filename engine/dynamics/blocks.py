"""Packs the active contacts into blocks of eight that share no dynamic body, and unpacks them.

The contact graph is coloured greedily, and each colour fills its own blocks. So the eight lanes
of a block can be solved at once with the result of solving them in turn.
"""

from ..geometry.plane import ZERO, cross, dot, left_of
from ..jit import Array, Float32, Int32, Record, entry, kernel
from ..jit.lanes import bits, gather, lowest_bit, scatter, select
from ..jit.records import Eight, Wide
from ..vector import Vec2
from .bodies import DYNAMIC, Body
from .contacts import Contacts, Manifold, Point, report
from .integration import Awake, Speed
from .tuning import CONTACT_DAMPING, Tuning, softness

COLOURS = 62  # the bits of an integer
_SUPPORT_COLOURS = 24  # contacts with what cannot give way start here: last solved, best kept


class Terms(Record):
    """What stays the same for one point throughout a step."""

    normal_lever_a: Float32
    normal_lever_b: Float32
    tangent_lever_a: Float32
    tangent_lever_b: Float32
    normal_mass: Float32
    tangent_mass: Float32
    approach: Float32  # the closing speed, if that is an impact; else 0


class Block(Record):
    contacts: Eight[Int32]
    rows_a: Eight[Int32]
    rows_b: Eight[Int32]
    inverse_mass_a: Wide[float]
    inverse_mass_b: Wide[float]
    inverse_inertia_a: Wide[float]
    inverse_inertia_b: Wide[float]
    bias_rate: Wide[float]
    mass_scale: Wide[float]
    impulse_scale: Wide[float]
    manifold: Wide[Manifold]
    first: Wide[Terms]
    second: Wide[Terms]


class Seat(Record):
    """An active contact on its way into a block."""

    contact: Int32
    row_a: Int32
    row_b: Int32
    colour: Int32  # then its lane, counted across all blocks
    a_gives: bool


@entry
def colour(
    contacts: Contacts,
    bodies: Array[Body],
    seats: Array[Seat],
    taken: Array[int],
    starts: Array[int],
) -> tuple[int, int]:
    """Give each active contact a lane. Returns how many there are, and the blocks needed."""
    count = 0
    for index in range(contacts.tally[0].asleep_end, contacts.tally[0].end):
        contact = contacts.rows[index]
        if contact.active:
            seat, a = seats[count], bodies[contact.slot_a]
            seat.contact, seat.row_a, seat.row_b = index, a.row, bodies[contact.slot_b].row
            seat.a_gives, seat.colour = a.kind == DYNAMIC, -1
            count += 1
    seated = lanes = 0
    while seated < count:  # a body with more contacts than there are colours needs more rounds
        for row in range(len(taken)):
            taken[row] = 0
        for shade in range(COLOURS):
            starts[shade] = 0
        for seat in seats[:count]:
            if seat.colour != -1:
                continue
            busy = taken[seat.row_b] | (
                taken[seat.row_a] if seat.a_gives else (1 << _SUPPORT_COLOURS) - 1
            )
            shade = lowest_bit(~busy)
            if shade < COLOURS:
                taken[seat.row_a] |= 1 << shade
                taken[seat.row_b] |= 1 << shade
                starts[shade] += 1
                seat.colour = -2 - shade
        for shade in range(COLOURS):
            starts[shade], lanes = lanes, lanes + (starts[shade] + 7 & ~7)
        for seat in seats[:count]:
            if seat.colour < -1:
                shade = -2 - seat.colour
                seat.colour = starts[shade]
                starts[shade] += 1
                seated += 1
    return count, lanes // 8


@kernel
def normal_speed(block: Block, terms: Terms, a: Speed, b: Speed) -> float:
    """How fast a point's two sides are parting."""
    turning = b.angular * terms.normal_lever_b - a.angular * terms.normal_lever_a
    return dot(b.linear - a.linear, block.manifold.normal) + turning


@kernel
def _mass_along(block: Block, lever_a: float, lever_b: float) -> float:
    inverse = block.inverse_mass_a + block.inverse_mass_b
    inverse += (
        block.inverse_inertia_a * lever_a * lever_a + block.inverse_inertia_b * lever_b * lever_b
    )
    return select(inverse > 0, 1 / inverse, 0.0)


@kernel
def _prepare_point(
    block: Block, point: Point, terms: Terms, a: Speed, b: Speed, slowest: float
) -> None:
    manifold = block.manifold
    normal = manifold.normal
    terms.normal_lever_a = cross(point.anchor_a, normal)
    terms.normal_lever_b = cross(point.anchor_b, normal)
    # Friction acts at the surface, a radius along the normal from the anchor on the core.
    terms.tangent_lever_a = dot(point.anchor_a, normal) + manifold.radius_a
    terms.tangent_lever_b = dot(point.anchor_b, normal) - manifold.radius_b
    terms.normal_mass = _mass_along(block, terms.normal_lever_a, terms.normal_lever_b)
    terms.tangent_mass = _mass_along(block, terms.tangent_lever_a, terms.tangent_lever_b)
    approach = -normal_speed(block, terms, a, b)
    manifold.approach = max(manifold.approach, approach)
    terms.approach = select(approach > slowest, approach, 0.0)
    point.total_impulse = 0.0


@kernel
def is_bouncy(block: Block) -> bool:
    return bits(max(block.first.approach, block.second.approach) > 0) != 0


@entry
def pack(
    blocks: Array[Block],
    seats: Array[Seat],
    manifolds: Array[Manifold],
    awake: Awake,
    tuning: Tuning,
) -> bool:
    """Fill the blocks. True if any contact is an impact."""
    for block in blocks:
        for lane in range(8):
            block.contacts[lane] = block.rows_a[lane] = block.rows_b[lane] = 0
    for seat in seats:
        block, lane = blocks[seat.colour >> 3], seat.colour & 7
        block.contacts[lane], block.rows_a[lane], block.rows_b[lane] = (
            seat.contact,
            seat.row_a,
            seat.row_b,
        )
    bouncy = False
    for block in blocks:
        block.manifold = gather(manifolds, block.contacts)
        inertia_a, inertia_b = (
            gather(awake.inertias, block.rows_a),
            gather(awake.inertias, block.rows_b),
        )
        block.inverse_mass_a, block.inverse_mass_b = inertia_a.inverse_mass, inertia_b.inverse_mass
        block.inverse_inertia_a = inertia_a.inverse_inertia
        block.inverse_inertia_b = inertia_b.inverse_inertia
        manifold = block.manifold
        block.bias_rate, block.mass_scale, block.impulse_scale = softness(
            manifold.hertz, CONTACT_DAMPING, tuning.h
        )
        manifold.total_friction = manifold.approach = 0.0
        a, b = gather(awake.speeds, block.rows_a), gather(awake.speeds, block.rows_b)
        _prepare_point(block, manifold.first, block.first, a, b, tuning.bounce_speed)
        _prepare_point(block, manifold.second, block.second, a, b, tuning.bounce_speed)
        bouncy |= is_bouncy(block)
    return bouncy


@entry
def unpack(blocks: Array[Block], contacts: Contacts, bodies: Array[Body], slop: float) -> None:
    """Keep the impulses for the next step's warm start, and report the contacts that began."""
    for block in blocks:
        scatter(contacts.manifolds, block.contacts, block.manifold)
    for index in range(contacts.tally[0].asleep_end, contacts.tally[0].end):
        contact = contacts.rows[index]
        if contact.touching or not contact.active:
            continue
        manifold = contacts.manifolds[index]
        first, second = manifold.first, manifold.second
        pushed = first.total_impulse + second.total_impulse
        if pushed > 0 or min(first.separation, second.separation) <= slop / 10:
            b, began = bodies[contact.slot_b], report(contacts, contact, True)
            began.point = b.center + b.shift * contact.time + pressed_at(manifold)
            began.normal, began.speed = manifold.normal, manifold.approach


@kernel
def pressed_at(manifold: Manifold) -> Vec2:
    """From b's centre to where the contact presses on it."""
    first, second = manifold.first, manifold.second
    pushed = first.total_impulse + second.total_impulse
    share = second.total_impulse / pushed if pushed > 0 else 0.5
    return (
        first.anchor_b
        + (second.anchor_b - first.anchor_b) * share
        - manifold.normal * manifold.radius_b
    )


@entry
def next_touch(
    contacts: Contacts, bodies: Array[Body], entity: int, after: int
) -> tuple[int, tuple[int, int, int, Vec2, Vec2, Vec2]]:
    """The index of an entity's next touching contact, or 0; its pair, point, normal and impulse."""
    for index in range(after + 1, contacts.tally[0].end):
        contact, manifold = contacts.rows[index], contacts.manifolds[index]
        if contact.touching and (contact.entity_a == entity or contact.entity_b == entity):
            point, normal = (
                bodies[contact.slot_b].center + pressed_at(manifold),
                manifold.normal + ZERO,
            )
            pushed = manifold.first.total_impulse + manifold.second.total_impulse
            impulse = normal * pushed + left_of(normal) * manifold.total_friction
            return index, (
                contact.entity_a,
                contact.entity_b,
                contact.feature,
                point,
                normal,
                impulse,
            )
    return 0, (0, 0, 0, ZERO, ZERO, ZERO)
