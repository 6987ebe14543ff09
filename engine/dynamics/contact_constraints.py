"""Contacts as the solver holds them: eight to a block, field by field."""

from ..jit import Array, Float32, Int32, Record, kernel
from ..jit.records import Eight, Wide
from ..jit.simd import bits, gather, scatter, select
from ..math.plane import cross, dot
from .contacts import ABSENT, Manifold, Point
from .integration import Awake, Speed
from .tuning import CONTACT_DAMPING, Tuning, softness


class Terms(Record):
    """What the solver works out for one point."""

    normal_lever_a: Float32
    normal_lever_b: Float32
    tangent_lever_a: Float32
    tangent_lever_b: Float32
    normal_mass: Float32
    tangent_mass: Float32
    approach: Float32  # the closing speed, if that is an impact; else 0
    opened: Float32  # how far its two sides have parted so far this step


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
    point.total_impulse = terms.opened = 0.0


@kernel
def has_second(block: Block) -> bool:
    """Whether any lane has a second point. A lane that is not in use has no mass."""
    return (
        bits((block.manifold.second.separation < ABSENT / 2) & (block.second.normal_mass > 0)) != 0
    )


@kernel
def is_bouncy(block: Block) -> bool:
    return bits(max(block.first.approach, block.second.approach) > 0) != 0


@kernel
def pack(blocks: Array[Block], manifolds: Array[Manifold], awake: Awake, tuning: Tuning) -> bool:
    """Fill the blocks for the contacts seated in them. True if any contact is an impact."""
    bouncy = False
    for block in blocks:
        block.manifold = gather(manifolds, block.contacts)
        inertia_a = gather(awake.inertias, block.rows_a)
        inertia_b = gather(awake.inertias, block.rows_b)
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


@kernel
def unpack(blocks: Array[Block], manifolds: Array[Manifold]) -> None:
    """Keep the impulses for the next step's warm start."""
    for block in blocks:
        scatter(manifolds, block.contacts, block.manifold)
