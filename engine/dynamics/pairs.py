"""Keeps the bodies' boxes fitted, and makes a contact for each pair that comes close."""

from ..geometry.bvh import Box, Tree, box_of, meet, move, padded, search, union
from ..geometry.filters import may_meet
from ..geometry.separation import bounds
from ..geometry.store import Part, Shapes
from ..jit import Array, Int32, Record, entry, kernel
from ..math.plane import ZERO, Motion, clamp, rotate
from ..vector import Vec2
from .bodies import DYNAMIC, STATIC, UNCHANGED, Body
from .contacts import Contacts, Key, cell_of, copy, key_of, remember
from .tuning import Tuning


class Candidate(Record):
    order_a: int  # entity and part number: unlike the parts' indices, the same in every run
    order_b: int
    feature: int
    part_a: Int32
    part_b: Int32


@kernel
def spread(v: Vec2) -> float:
    """At least the length of `v`, and with no square root."""
    return abs(v.x) + abs(v.y)


@kernel
def part_box(shapes: Shapes, part: Part, body: Body) -> Box:
    origin = body.center - rotate(body.rotation, body.local_center)
    return bounds(shapes.local[part.first : part.end], part.radius, body.rotation, origin)


@kernel
def swept(box: Box, shift: Vec2, turn: float, reach: float) -> Box:
    """Holds whatever is in `box` throughout a motion."""
    moved = Box(box.left + shift.x, box.bottom + shift.y, box.right + shift.x, box.top + shift.y)
    return padded(union(box, moved), min(abs(turn), 2.0) * reach)


@kernel
def continuous(a: Body, b: Body) -> bool:
    """Whether the two must never pass through each other, however fast."""
    return a.kind != DYNAMIC or b.kind != DYNAMIC or a.bullet or b.bullet


@kernel
def path_box(body: Body, leaf: Box) -> Box:
    """Where a part must look for obstacles. Only a bullet's leaf holds its whole path already."""
    if body.kind == DYNAMIC and not body.bullet and body.travel > body.leeway:
        return swept(leaf, body.shift, body.turn, body.reach)
    return leaf


@entry
def fit(
    bodies: Array[Body],
    motions: Array[Motion],
    shapes: Shapes,
    tree: Tree,
    slots: Array[int],
    tuning: Tuning,
    fitted: Array[int],
) -> int:
    """Give new boxes to those of `slots` that may leave theirs this step, and list them."""
    count = 0
    for slot in slots:
        body = bodies[slot]
        body.edit, body.shift, body.turn = UNCHANGED, ZERO, 0.0
        if body.awake:
            body.shift, body.turn = (
                motions[slot].linear * tuning.dt,
                motions[slot].angular * tuning.dt,
            )
        body.travel = spread(body.shift) + abs(body.turn) * body.reach
        strayed = spread(body.center - body.fitted_center)
        strayed += spread(body.rotation - body.fitted_rotation) * body.reach
        if strayed + body.travel <= body.leeway or body.sensor or body.entity == 0:
            continue
        body.fitted_center, body.fitted_rotation = body.center, body.rotation
        body.leeway = clamp(body.extent / 4, tuning.near, tuning.margin) * (body.kind != STATIC)
        collider = shapes.colliders[slot]
        for index in range(collider.first_part, collider.first_part + collider.part_count):
            box = padded(part_box(shapes, shapes.parts[index], body), body.leeway + tuning.near / 2)
            if body.bullet or body.kind != DYNAMIC:  # what stands still must meet these in time
                box = swept(box, body.shift, body.turn, body.reach)
            move(tree.nodes, int(tree.leaves[index]), box)
        fitted[count] = slot
        count += 1
    return count


@entry
def find_candidates(
    bodies: Array[Body],
    shapes: Shapes,
    tree: Tree,
    keys: Array[Key],
    fitted: Array[int],
    searched: Array[bool],
    candidates: Array[Candidate],
) -> int:
    """List the pairs that the `fitted` bodies make and that have no contact. -1: no more room.

    `searched` is by part, and starts all false.
    """
    count = 0
    for slot in fitted:
        body, collider = bodies[slot], shapes.colliders[slot]
        for index in range(collider.first_part, collider.first_part + collider.part_count):
            box = box_of(tree.nodes, int(tree.leaves[index]))
            path, searched[index] = path_box(body, box), True
            for found in tree.found[: search(tree, path)]:
                beside = path == box or meet(box, box_of(tree.nodes, int(tree.leaves[found])))
                if beside and searched[found]:
                    continue  # seen from the other side
                other_slot = shapes.parts[found].slot
                other, other_collider = bodies[other_slot], shapes.colliders[other_slot]
                if other_slot == slot or (body.kind != DYNAMIC and other.kind != DYNAMIC):
                    continue
                if not (beside or continuous(body, other)):
                    continue
                own = (body.entity << 24 | index - collider.first_part, index)
                theirs = (other.entity << 24 | found - other_collider.first_part, int(found))
                leads = body.kind != DYNAMIC or (
                    other.kind == DYNAMIC and body.entity < other.entity
                )
                a, b = (own, theirs) if leads else (theirs, own)
                if keys[cell_of(keys, key_of(a[1], b[1]), 0)].pair or not may_meet(
                    collider, other_collider
                ):
                    continue
                if count == len(candidates):
                    return -1
                candidate = candidates[count]
                (candidate.order_a, candidate.part_a), (candidate.order_b, candidate.part_b) = a, b
                candidate.feature = 0
                count += 1
    return count


@entry
def add_contacts(
    contacts: Contacts,
    bodies: Array[Body],
    parts: Array[Part],
    candidates: Array[Candidate],
    order: Array[int],
) -> None:
    tally = contacts.tally[0]
    for index in order:
        candidate = candidates[index]
        if not remember(
            contacts.keys, key_of(candidate.part_a, candidate.part_b), candidate.feature
        ):
            continue  # both bodies found it
        copy(contacts, 0, tally.end)
        contact = contacts.rows[tally.end]
        tally.end += 1
        contact.part_a, contact.part_b = candidate.part_a, candidate.part_b
        contact.feature, contact.slot_b = candidate.feature, parts[contact.part_b].slot
        contact.slot_a = -2 - contact.part_a if contact.feature else parts[contact.part_a].slot
        contact.entity_a, contact.entity_b = candidate.order_a >> 24, candidate.order_b >> 24
        contact.several = bodies[contact.slot_a].several or bodies[contact.slot_b].several
        contact.leeway = -1.0
