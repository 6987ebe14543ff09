"""What the solver's results say about who touches whom, where and how hard."""

from ..jit import Array, Record, entry, kernel
from ..math.plane import ZERO, left_of
from ..vector import Vec2
from .bodies import Body
from .constraint_graph import Seat
from .contacts import Contacts, Manifold, report


class Touch(Record):
    a: int
    b: int
    feature: int
    point: Vec2
    normal: Vec2  # from a to b
    impulse: Vec2  # on b
    slot_b: int


@entry
def report_new(seats: Array[Seat], contacts: Contacts, bodies: Array[Body], slop: float) -> None:
    """Report the contacts that began in this step."""
    for seat in seats:
        if seat.touching:
            continue
        manifold = contacts.manifolds[seat.contact]
        first, second = manifold.first, manifold.second
        pushed = first.total_impulse + second.total_impulse
        if pushed > 0 or min(first.separation, second.separation) <= slop / 10:
            contact = contacts.rows[seat.contact]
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
def list_touches(contacts: Contacts, bodies: Array[Body], entity: int, found: Array[Touch]) -> int:
    """The touching contacts of one entity, or with 0 of all. Returns how many there are."""
    count = 0
    for index in range(1, contacts.tally[0].end):
        contact, manifold = contacts.rows[index], contacts.manifolds[index]
        if contact.touching and entity in (0, contact.entity_a, contact.entity_b):
            touch, normal = found[count], manifold.normal + ZERO
            touch.a, touch.b, touch.feature = contact.entity_a, contact.entity_b, contact.feature
            touch.point = bodies[contact.slot_b].center + pressed_at(manifold)
            pushed = manifold.first.total_impulse + manifold.second.total_impulse
            touch.impulse = normal * pushed + left_of(normal) * manifold.total_friction
            touch.slot_b, touch.normal = contact.slot_b, normal
            count += 1
    return count
