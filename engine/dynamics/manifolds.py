"""Builds a contact's manifold from its two shapes.

A pair that would otherwise meet in the middle of the step is swept, and gets the manifold of
that moment in advance. The solver then stops the body in the right sub-step, and nothing that
merely passes close by is disturbed.
"""

from typing import NamedTuple

from ..geometry.clipping import Patch, hidden_by_link, patch_of, way_off_link
from ..geometry.separation import Core, Gap
from ..geometry.store import Shapes
from ..geometry.time_of_impact import Path, first_impact, gap_at
from ..grid.pieces import kind_at, load_piece, walls_in
from ..grid.view import GridView
from ..jit import Array, kernel
from ..math.plane import cross, dot, rotate, rotation_of, unrotate
from ..vector import Vec2
from .bodies import DYNAMIC, Body
from .contacts import ABSENT, Contact, Manifold, Point
from .pairs import continuous, spread
from .tiles import hidden_by_tiles, place_of, way_off_tile
from .tuning import Tuning

ONE_WAY_SLOPE = 0.5  # cos 60 degrees: a one-way body's steeper sides stop nothing


SCRATCH = 1024  # vertices for one part: a stretched round one has more than it was given


class Side(NamedTuple):
    """The first of a contact's two parts, which may be a link of a chain or a piece of a tile."""

    vertices: Core  # the core's, then for a link its neighbours
    count: int  # type: ignore[assignment]
    radius: float
    linked: bool
    grids: Array[GridView]  # the tile's grid, or none
    walled: bool
    one_way: bool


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
def _hidden(side: Side, placed: Core, gap: Gap) -> bool:
    """Whether the gap is to a seam, which the chain or the tiles as a whole do not have."""
    if len(side.grids):
        piece = side.vertices[: side.count]
        return hidden_by_tiles(side.grids[0], side.walled, side.one_way, piece, placed, gap)
    return side.linked and hidden_by_link(side.vertices, gap.normal)


@kernel
def _way_out(side: Side, placed: Core, gap: Gap) -> Gap:
    if len(side.grids) and _hidden(side, placed, gap):
        piece = side.vertices[: side.count]
        return way_off_tile(side.grids[0], side.walled, side.one_way, piece, placed, gap)
    return way_off_link(side.vertices, placed, gap) if side.linked else gap


@kernel
def _side_of(
    contact: Contact, a: Body, b: Body, shapes: Shapes, grids: Array[GridView], scratch: Core
) -> Side:
    """A tile that has gone has no vertices. A grid's body takes on the surface of the tile."""
    if not contact.feature:
        part = shapes.parts[contact.part_a]
        count = int(part.end - part.first)
        return Side(
            shapes.local[part.first :], count, part.radius, part.linked, grids[:0], False, False
        )
    grid, (cell, piece) = grids[a.grid], place_of(contact.feature)
    walled = walls_in(grid, b.center)
    kind, count = kind_at(grid, cell, walled), 0
    if piece < kind.piece_count and not kind.sensor:
        count = load_piece(grid, cell, kind, piece, scratch)
        a.grip, a.restitution, a.one_way = kind.grip, kind.restitution, kind.one_way
    return Side(scratch, count, 0.0, False, grids[a.grid : a.grid + 1], walled, kind.one_way)


@kernel
def _meeting(
    side: Side, a: Body, core: Core, radius: float, b: Body, placed: Core, tuning: Tuning
) -> tuple[float, float, Gap]:
    """The clearance now, the time at which they meet (over 1: they do not), and the gap then."""
    own, radii = side.vertices[: side.count], side.radius + radius
    path_a, path_b = path_of(a, a.shift, a.turn), path_of(b, b.shift, b.turn)
    limit, bias = radii + tuning.near, tuning.slop / 10
    gap = gap_at(own, path_a, core, path_b, 0.0, limit, bias, placed)
    clearance = gap.distance - radii
    if clearance < 0:
        gap = _way_out(side, placed, gap)
    if clearance <= tuning.near and not _hidden(side, placed, gap):
        return gap.distance - radii, 0.0, gap
    if not continuous(a, b) or a.travel + b.travel < max(clearance, 0.0) + tuning.slop:
        return clearance, 2.0, gap
    time = first_impact(own, path_a, core, path_b, radii - tuning.slop, bias, placed).time
    if time > 1:
        return clearance, 2.0, gap
    gap = gap_at(own, path_a, core, path_b, time, limit, bias, placed)
    return clearance, 2.0 if gap.distance > limit or _hidden(side, placed, gap) else time, gap


@kernel
def build(
    contact: Contact,
    manifold: Manifold,
    a: Body,
    b: Body,
    shapes: Shapes,
    grids: Array[GridView],
    scratch: Core,
    tuning: Tuning,
) -> None:
    """Decide whether the contact is active, and if so fill in its manifold."""
    side, part = (
        _side_of(contact, a, b, shapes, grids, scratch[SCRATCH:]),
        shapes.parts[contact.part_b],
    )
    was_active, arriving = contact.active, not contact.active or contact.leeway < 0
    contact.active, contact.leeway = False, tuning.margin
    if side.count == 0:
        return
    core, radii = shapes.local[part.first : part.end], side.radius + part.radius
    placed = scratch[: len(core)]
    clearance, time, gap = _meeting(side, a, core, part.radius, b, placed, tuning)
    contact.leeway = clearance - tuning.near if time > 1 else -1.0
    contact.passing &= clearance < 0
    if time > 1:
        return
    rotation = a.rotation if a.turn * time == 0 else rotation_of(a.angle + a.turn * time)
    normal = rotate(rotation, gap.normal)
    if a.one_way or b.one_way:
        from_above = was_active or clearance > -tuning.near
        landing = from_above and stops(a, normal) and stops(b, -normal)
        contact.passing |= not landing and clearance < 0
        if contact.passing or not landing:
            return
    offset = b.center - a.center + (b.shift - a.shift) * time
    frame = Frame(rotation, a.local_center, a.local_center + unrotate(rotation, offset))
    patch = patch_of(side.vertices[: side.count], placed, gap)
    _set_points(manifold, patch, frame, was_active and dot(normal, manifold.normal) > 0.9)
    _set_surface(manifold, a, b, tuning)
    manifold.normal, manifold.radius_a, manifold.radius_b = normal, side.radius, part.radius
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
