"""Brings every awake contact up to date for the solver.

A manifold is reused while its bodies have barely moved against each other, and only its
separations change. This is Box2D 3.2's contact recycling: it lets tall stacks stand, and saves
most of the narrow phase.
"""

from ..geometry.bvh import Tree, box_of, meet
from ..geometry.separation import Vertex
from ..geometry.store import Shapes
from ..grid.view import GridView
from ..jit import Array, entry, kernel
from ..math.plane import dot, rotate, unrotate
from ..vector import Vec2
from .bodies import DYNAMIC, Body, wake
from .contacts import Contact, Contacts, Manifold, Point, drop, report
from .manifolds import build, joined
from .pairs import continuous, spread
from .tiles import near_box, place_of
from .tuning import Tuning


@kernel
def _opened(point: Point, normal: Vec2, slid: Vec2, turned_a: Vec2, turned_b: Vec2) -> float:
    """How far a point's two sides have parted, given the bodies' motion since it was found."""
    moved_a = rotate(turned_a, point.anchor_a) - point.anchor_a
    moved_b = rotate(turned_b, point.anchor_b) - point.anchor_b
    return dot(slid + moved_b - moved_a, normal)


@kernel
def _ease_apart(contact: Contact, manifold: Manifold, a: Body, b: Body, tuning: Tuning) -> None:
    """Undo an overlap that a contact began with by moving the bodies, not by pushing them.

    Relaxing never takes back quite all of a push, and in a crowd the rest adds up to a fling.
    A little is handed to the solver each step, so that what is wedged gets out in the end.
    """
    first, second, stride = manifold.first, manifold.second, tuning.push_speed * tuning.dt
    depth = -min(first.separation, second.separation)
    contact.forgiven = max(min(contact.forgiven - stride / 100, depth), 0.0)
    first.separation += contact.forgiven
    second.separation += contact.forgiven
    ease = manifold.normal * (min(contact.forgiven / 2, stride) / (a.inverse_mass + b.inverse_mass))
    a.ease -= ease * a.inverse_mass
    b.ease += ease * b.inverse_mass


@kernel
def _strayed(contact: Contact, manifold: Manifold, a: Body, b: Body) -> float:
    """A bound on how far the two have moved against each other since the contact was built."""
    slid = b.center - a.center - contact.offset
    turned = (
        spread(a.rotation - contact.rotation_a) * a.reach
        + spread(b.rotation - contact.rotation_b) * b.reach
    )
    if contact.active:  # pressing closer changes nothing but the separations
        return spread(slid - manifold.normal * min(dot(slid, manifold.normal), 0.0)) + turned
    return spread(slid) + turned + (a.travel + b.travel) * continuous(a, b)


@kernel
def _refresh(contact: Contact, manifold: Manifold, a: Body, b: Body) -> float:
    """Update the separations, and return the lesser."""
    slid, normal = b.center - a.center - contact.offset, manifold.normal
    turned_a, turned_b = (
        unrotate(contact.rotation_a, a.rotation),
        unrotate(contact.rotation_b, b.rotation),
    )
    first = contact.first_separation + _opened(manifold.first, normal, slid, turned_a, turned_b)
    second = contact.second_separation + _opened(manifold.second, normal, slid, turned_a, turned_b)
    manifold.first.separation, manifold.second.separation = first, second
    return min(first, second)


@kernel
def _boxes_meet(contact: Contact, a: Body, tree: Tree, grids: Array[GridView]) -> bool:
    box = box_of(tree.nodes, int(tree.leaves[contact.part_b]))
    if contact.feature:
        return near_box(grids[a.grid], place_of(contact.feature)[0], box)
    return meet(box, box_of(tree.nodes, int(tree.leaves[contact.part_a])))


@entry
def collide(
    contacts: Contacts,
    bodies: Array[Body],
    shapes: Shapes,
    tree: Tree,
    grids: Array[GridView],
    unmeeting: Array[int],
    scratch: Array[Vertex],
    tuning: Tuning,
) -> bool:
    """Update the awake contacts. True if one reaches a sleeping body: regroup, and call again."""
    woke = False
    for index in range(contacts.tally[0].end - 1, contacts.tally[0].asleep_end - 1, -1):
        contact, manifold = contacts.rows[index], contacts.manifolds[index]
        a, b = bodies[contact.slot_a], bodies[contact.slot_b]
        if _strayed(contact, manifold, a, b) > contact.leeway:
            if joined(unmeeting, contact.slot_a, contact.slot_b):
                contact.active, contact.leeway = False, tuning.margin
            else:
                build(contact, manifold, a, b, shapes, grids, scratch, tuning)
            contact.offset = b.center - a.center
            contact.rotation_a, contact.rotation_b = a.rotation, b.rotation
            if not contact.active and not _boxes_meet(contact, a, tree, grids):
                drop(contacts, index)
                continue
            if contact.touching and not contact.active:
                report(contacts, contact, False)
        if not contact.active:
            continue
        if _refresh(contact, manifold, a, b) < -b.thickness / 4 and a.kind != DYNAMIC:
            b.sunk = True
        if a.eased or b.eased:  # the overlap that easing made or undid is not the solver's
            contact.forgiven = max(
                contact.forgiven + dot(a.last_ease - b.last_ease, manifold.normal), 0.0
            )
        if contact.forgiven > 0:
            _ease_apart(contact, manifold, a, b, tuning)
        if not b.awake or (a.kind == DYNAMIC and not a.awake):
            woke |= wake(bodies, contact.slot_a) | wake(bodies, contact.slot_b)
    return woke
