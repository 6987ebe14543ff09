"""Contact events and queries: who touches whom, where and how hard."""

from ..jit import Array, Record, entry, kernel
from ..math.plane import ZERO, left_of
from ..vector import Vec2
from .common.bodies import Body
from .constraint_graph import LaneSlot
from .contacts import Contacts, Manifold, add_report


class TouchingContact(Record):
    a: int
    b: int
    feature: int
    point: Vec2
    normal: Vec2  # from a to b
    impulse: Vec2  # on b
    slot_b: int


@entry
def report_begun(
    lane_slots: Array[LaneSlot], contacts: Contacts, bodies: Array[Body], slop: float
) -> None:
    """Report the contacts that began in this step."""
    for lane_slot in lane_slots:
        if lane_slot.touching:
            continue
        manifold = contacts.manifolds[lane_slot.contact]
        first, second = manifold.first, manifold.second
        normal_impulse = first.total_impulse + second.total_impulse
        if normal_impulse > 0 or min(first.separation, second.separation) <= slop / 10:
            contact = contacts.rows[lane_slot.contact]
            b, began = bodies[contact.slot_b], add_report(contacts, contact, True)
            began.point = b.center + b.shift * contact.time + center_of_pressure(manifold)
            began.normal, began.speed = manifold.normal, manifold.approach


@kernel
def center_of_pressure(manifold: Manifold) -> Vec2:
    """From b's centre to the manifold's points on b, averaged by their normal impulses."""
    first, second = manifold.first, manifold.second
    normal_impulse = first.total_impulse + second.total_impulse
    weight = second.total_impulse / normal_impulse if normal_impulse > 0 else 0.5
    return (
        first.anchor_b
        + (second.anchor_b - first.anchor_b) * weight
        - manifold.normal * manifold.radius_b
    )


@entry
def list_touching(
    contacts: Contacts, bodies: Array[Body], entity: int, found: Array[TouchingContact]
) -> int:
    """The touching contacts of one entity, or with 0 of all. Returns how many there are."""
    count = 0
    for index in range(1, contacts.counts[0].end):
        contact, manifold = contacts.rows[index], contacts.manifolds[index]
        if contact.touching and entity in (0, contact.entity_a, contact.entity_b):
            out, normal = found[count], manifold.normal + ZERO
            out.a, out.b, out.feature = contact.entity_a, contact.entity_b, contact.feature
            out.point = bodies[contact.slot_b].center + center_of_pressure(manifold)
            normal_impulse = manifold.first.total_impulse + manifold.second.total_impulse
            out.impulse = normal * normal_impulse + left_of(normal) * manifold.total_friction
            out.slot_b, out.normal = contact.slot_b, normal
            count += 1
    return count
