"""Brings every awake contact up to date for the solver.

A manifold is reused while its bodies have barely moved against each other: only the separations
change. This is Box2D 3.2's contact recycling. It lets tall stacks stand, and saves most work.

A pair that would otherwise meet in the middle of the step is swept, and gets the manifold of
that moment in advance. The solver then stops the body in the right sub-step, and nothing that
merely passes close by is disturbed.
"""

from typing import NamedTuple

from ..geometry.patch import Patch, hidden_by_link, patch_of, way_off_link
from ..geometry.plane import ZERO, cross, dot, rotate, rotation_of, unrotate
from ..geometry.separation import Core, Vertex
from ..geometry.store import Shapes
from ..geometry.sweep import Path, first_impact, gap_at
from ..geometry.tree import Tree, box_of, meet
from ..jit import Array, entry, kernel
from ..vector import Vec2
from .bodies import DYNAMIC, Body, wake
from .contacts import ABSENT, Contact, Contacts, Manifold, Point, drop, report
from .pairs import continuous, spread
from .tuning import Tuning

ONE_WAY_SLOPE = 0.5  # cos 60 degrees: a one-way body's steeper sides stop nothing


class Frame(NamedTuple):
    """How to get from a's frame to anchors, at one moment."""

    rotation: Vec2
    center_a: Vec2
    center_b: Vec2


@kernel
def path_of(body: Body, shift: Vec2, turn: float) -> Path:
    return Path(body.center, shift, body.angle, body.rotation, turn, body.local_center, body.reach)


@kernel
def joined(unmeeting: Array[int], slot_a: int, slot_b: int) -> bool:
    """Whether a joint keeps two bodies from colliding. `unmeeting` holds sorted pairs of slots."""
    key = min(slot_a, slot_b) << 32 | max(slot_a, slot_b)
    low, high = 0, len(unmeeting)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if unmeeting[middle] < key else (low, middle)
    return low < len(unmeeting) and unmeeting[low] == key


@kernel
def stops(body: Body, outward: Vec2) -> bool:
    """Whether the side of `body` that faces `outward` is solid."""
    return not body.one_way or unrotate(body.rotation, outward).y > ONE_WAY_SLOPE


@kernel
def _set_point(point: Point, on_a: Vec2, on_b: Vec2, frame: Frame) -> None:
    point.anchor_a = rotate(frame.rotation, on_a - frame.center_a)
    point.anchor_b = rotate(frame.rotation, on_b - frame.center_b)
    point.normal_impulse = point.tangent_impulse = 0.0


@kernel
def _set_points(manifold: Manifold, patch: Patch, frame: Frame, warm: bool) -> None:
    """Replace the points. If `warm`, each old one hands its impulses to the nearest new one."""
    first, second = manifold.first, manifold.second
    old = (
        (first.anchor_b, first.normal_impulse, first.tangent_impulse),
        (second.anchor_b, second.normal_impulse, second.tangent_impulse),
    )
    _set_point(first, patch.first_a, patch.first_b, frame)
    _set_point(second, patch.second_a, patch.second_b, frame)
    if not warm:
        manifold.rolling_impulse = 0.0
        return
    for anchor, normal_impulse, tangent_impulse in old:
        heir = (
            first if spread(first.anchor_b - anchor) <= spread(second.anchor_b - anchor) else second
        )
        heir.normal_impulse += normal_impulse
        heir.tangent_impulse += tangent_impulse


@kernel
def _set_surface(manifold: Manifold, a: Body, b: Body, tuning: Tuning) -> None:
    manifold.friction = a.grip * b.grip
    manifold.restitution = max(a.restitution, b.restitution)
    manifold.surface_speed = a.surface_speed + b.surface_speed
    roller = min(a.extent, b.extent) if a.kind == DYNAMIC else b.extent
    manifold.rolling_resistance = max(a.rolling_resistance, b.rolling_resistance) * roller
    manifold.hertz = tuning.contact_hertz * (1 if a.kind == DYNAMIC else 2)


@kernel
def _closing(point: Point, normal: Vec2, a: Body, b: Body) -> float:
    """How far a point's two sides are expected to come together over the step."""
    turning = a.turn * cross(point.anchor_a, normal) - b.turn * cross(point.anchor_b, normal)
    return dot(a.shift - b.shift, normal) + turning


@kernel
def _build(
    contact: Contact,
    manifold: Manifold,
    a: Body,
    b: Body,
    shapes: Shapes,
    scratch: Core,
    tuning: Tuning,
) -> None:
    part_a, part_b = shapes.parts[contact.part_a], shapes.parts[contact.part_b]
    core_a, core_b = (
        shapes.local[part_a.first : part_a.end],
        shapes.local[part_b.first : part_b.end],
    )
    placed, radii = scratch[: len(core_b)], part_a.radius + part_b.radius
    path_a, path_b = path_of(a, a.shift, a.turn), path_of(b, b.shift, b.turn)
    limit, bias = radii + tuning.near, tuning.slop / 10
    time, gap = 0.0, gap_at(core_a, path_a, core_b, path_b, 0.0, limit, bias, placed)
    if part_a.linked and gap.distance < radii:
        gap = way_off_link(shapes.local[part_a.first :], placed, gap)
    was_active, clearance = contact.active, gap.distance - radii
    arriving = not was_active or contact.leeway < 0
    contact.active, contact.leeway = False, clearance - tuning.near
    contact.passing &= clearance < 0
    hidden = part_a.linked and hidden_by_link(shapes.local[part_a.first :], gap.normal)
    if clearance > tuning.near or hidden:
        if not continuous(a, b) or a.travel + b.travel < max(clearance, 0.0) + tuning.slop:
            return
        time = first_impact(core_a, path_a, core_b, path_b, radii - tuning.slop, bias, placed).time
        if time > 1:
            return
        gap, contact.leeway = (
            gap_at(core_a, path_a, core_b, path_b, time, limit, bias, placed),
            -1.0,
        )
        if part_a.linked and hidden_by_link(shapes.local[part_a.first :], gap.normal):
            return
    rotation = a.rotation if a.turn * time == 0 else rotation_of(a.angle + a.turn * time)
    normal = rotate(rotation, gap.normal)
    if a.one_way or b.one_way:
        landing = (
            stops(a, normal) and stops(b, -normal) and (was_active or clearance > -tuning.near)
        )
        contact.passing |= not landing and clearance < 0
        if contact.passing or not landing:
            contact.leeway = -1.0
            return
    offset = b.center - a.center + (b.shift - a.shift) * time
    frame = Frame(rotation, a.local_center, a.local_center + unrotate(rotation, offset))
    patch = patch_of(core_a, placed, gap)
    _set_points(manifold, patch, frame, was_active and dot(normal, manifold.normal) > 0.9)
    _set_surface(manifold, a, b, tuning)
    manifold.normal, manifold.radius_a, manifold.radius_b = normal, part_a.radius, part_b.radius
    first = dot(patch.first_b - patch.first_a, gap.normal) - radii
    second = dot(patch.second_b - patch.second_a, gap.normal) - radii
    if time > 0:  # back from the moment of impact to now
        first = max(first + time * _closing(manifold.first, normal, a, b), 0.0)
        second = max(second + time * _closing(manifold.second, normal, a, b), 0.0)
    else:
        thinnest = min(a.thickness, b.thickness) if a.kind == DYNAMIC else b.thickness
        contact.leeway = min(tuning.recycle, thinnest / 5)
    if arriving:
        contact.forgiven = -clearance if time == 0 and clearance < -tuning.near else 0.0
    contact.first_separation = first
    contact.second_separation = second if patch.count == 2 else ABSENT
    contact.active, contact.time = True, time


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
    contact.forgiven = max(min(contact.forgiven - stride / 20, depth), 0.0)
    first.separation += contact.forgiven
    second.separation += contact.forgiven
    ease = manifold.normal * (min(contact.forgiven / 2, stride) / (a.inverse_mass + b.inverse_mass))
    a.ease -= ease * a.inverse_mass
    b.ease += ease * b.inverse_mass


@entry
def collide(
    contacts: Contacts,
    bodies: Array[Body],
    shapes: Shapes,
    tree: Tree,
    unmeeting: Array[int],
    scratch: Array[Vertex],
    tuning: Tuning,
) -> bool:
    """Update the awake contacts. True if one reaches a sleeping body: regroup, and call again."""
    woke = False
    for index in range(contacts.tally[0].end - 1, contacts.tally[0].asleep_end - 1, -1):
        contact, manifold = contacts.rows[index], contacts.manifolds[index]
        a, b = bodies[contact.slot_a], bodies[contact.slot_b]
        slid = b.center - a.center - contact.offset
        # Pressing closer changes nothing but the separations.
        pressed = min(dot(slid, manifold.normal), 0.0) * contact.active
        strayed = (
            spread(slid - manifold.normal * pressed)
            + spread(a.rotation - contact.rotation_a) * a.reach
        )
        strayed += spread(b.rotation - contact.rotation_b) * b.reach
        if not contact.active and continuous(a, b):
            strayed += a.travel + b.travel
        if strayed > contact.leeway:
            if joined(unmeeting, contact.slot_a, contact.slot_b):
                contact.active, contact.leeway = False, tuning.margin
            else:
                _build(contact, manifold, a, b, shapes, scratch, tuning)
            contact.offset, slid = b.center - a.center, ZERO
            contact.rotation_a, contact.rotation_b = a.rotation, b.rotation
            if not contact.active:
                box_a = box_of(tree.nodes, int(tree.leaves[contact.part_a]))
                if not meet(box_a, box_of(tree.nodes, int(tree.leaves[contact.part_b]))):
                    drop(contacts, index)
                elif contact.touching:
                    report(contacts, contact, False)
                continue
        if contact.active:
            turned_a = unrotate(contact.rotation_a, a.rotation)
            turned_b = unrotate(contact.rotation_b, b.rotation)
            first, second, normal = manifold.first, manifold.second, manifold.normal
            first.separation = contact.first_separation + _opened(
                first, normal, slid, turned_a, turned_b
            )
            second.separation = contact.second_separation + _opened(
                second, normal, slid, turned_a, turned_b
            )
            if contact.forgiven > 0:
                _ease_apart(contact, manifold, a, b, tuning)
            if not b.awake or (a.kind == DYNAMIC and not a.awake):
                woke |= wake(bodies, contact.slot_a) | wake(bodies, contact.slot_b)
    return woke
