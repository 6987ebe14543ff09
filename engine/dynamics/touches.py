"""What the solver's results say about who touches whom, where and how hard."""

from ..geometry.plane import ZERO, left_of
from ..jit import Array, entry, kernel
from ..vector import Vec2
from .bodies import Body
from .colouring import Seat
from .contacts import Contacts, Manifold, report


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
def next_touch(
    contacts: Contacts, bodies: Array[Body], entity: int, after: int
) -> tuple[int, tuple[int, int, int, Vec2, Vec2, Vec2]]:
    """The index of an entity's next touching contact, or 0; its pair, point, normal and impulse."""
    for index in range(after + 1, contacts.tally[0].end):
        contact, manifold = contacts.rows[index], contacts.manifolds[index]
        if contact.touching and (contact.entity_a == entity or contact.entity_b == entity):
            point = bodies[contact.slot_b].center + pressed_at(manifold)
            normal = manifold.normal + ZERO
            pushed = manifold.first.total_impulse + manifold.second.total_impulse
            impulse = normal * pushed + left_of(normal) * manifold.total_friction
            a, b = contact.entity_a, contact.entity_b
            return index, (a, b, contact.feature, point, normal, impulse)
    return 0, (0, 0, 0, ZERO, ZERO, ZERO)
