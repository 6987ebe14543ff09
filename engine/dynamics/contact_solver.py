"""The contact solver: sequential impulses with soft contacts, on eight contacts at a time.

Each sub-step warm starts, pushes overlaps out, moves the bodies, and relaxes: it solves again
with no push, which takes away the speed that the push added. Restitution comes last.
"""

from ..jit import Array, kernel
from ..jit.simd import bits, gather, scatter, select, square_root
from ..math.plane import cross, dot, left_of, rotate
from .contact_constraints import Block, Terms, has_second, is_bouncy, normal_speed
from .contacts import Point
from .integration import Awake, Drift, Speed
from .tuning import STIFFENING, Tuning

_UNBOUNDED = 1e30  # a speed that no body reaches
_BOUNCE_ROUNDS = 4  # for a box that lands flat to stop, or leave, without spin


@kernel
def _push(block: Block, terms: Terms, a: Speed, b: Speed, impulse: float) -> None:
    along = block.manifold.normal * impulse
    a.linear -= along * block.inverse_mass_a
    b.linear += along * block.inverse_mass_b
    a.angular -= block.inverse_inertia_a * terms.normal_lever_a * impulse
    b.angular += block.inverse_inertia_b * terms.normal_lever_b * impulse


@kernel
def _drag(block: Block, terms: Terms, a: Speed, b: Speed, impulse: float) -> None:
    along = left_of(block.manifold.normal) * impulse
    a.linear -= along * block.inverse_mass_a
    b.linear += along * block.inverse_mass_b
    a.angular -= block.inverse_inertia_a * terms.tangent_lever_a * impulse
    b.angular += block.inverse_inertia_b * terms.tangent_lever_b * impulse


@kernel
def _twist(block: Block, a: Speed, b: Speed, impulse: float) -> None:
    a.angular -= block.inverse_inertia_a * impulse
    b.angular += block.inverse_inertia_b * impulse


@kernel
def _opened(block: Block, point: Point, a: Drift, b: Drift) -> float:
    """How far a point's two sides have parted so far this step."""
    moved_a = a.shift + (rotate(a.rotation, point.anchor_a) - point.anchor_a)
    moved_b = b.shift + (rotate(b.rotation, point.anchor_b) - point.anchor_b)
    return dot(moved_b - moved_a, block.manifold.normal)


@kernel
def _add_push(block: Block, point: Point, terms: Terms, a: Speed, b: Speed, impulse: float) -> None:
    """A contact can take back what it has pushed, but never pull."""
    total = max(point.normal_impulse + impulse, 0.0)
    _push(block, terms, a, b, total - point.normal_impulse)
    point.normal_impulse = total


@kernel
def warm_start(blocks: Array[Block], speeds: Array[Speed]) -> None:
    """Apply the last sub-step's impulses: for a body at rest they are nearly the answer."""
    for block in blocks:
        a, b, manifold = gather(speeds, block.rows_a), gather(speeds, block.rows_b), block.manifold
        _push(block, block.first, a, b, manifold.first.normal_impulse)
        _drag(block, block.first, a, b, manifold.first.tangent_impulse)
        if has_second(block):
            _push(block, block.second, a, b, manifold.second.normal_impulse)
            _drag(block, block.second, a, b, manifold.second.tangent_impulse)
        _twist(block, a, b, manifold.rolling_impulse)
        scatter(speeds, block.rows_a, a)
        scatter(speeds, block.rows_b, b)


@kernel
def _push_out(block: Block, point: Point, terms: Terms, a: Speed, b: Speed, tuning: Tuning) -> None:
    separation = point.separation + terms.opened
    apart = separation > 0  # then it may close the gap in this sub-step, and no more
    strain = separation + (STIFFENING - 1) * min(separation + tuning.sag, 0.0)
    soft_bias = max(block.bias_rate * strain, -tuning.push_speed)
    excess = normal_speed(block, terms, a, b) + select(
        apart, separation * (1 / tuning.h), soft_bias
    )
    rigid = apart | (point.normal_impulse <= 0)  # softness would let part of an impact through
    mass = select(rigid, terms.normal_mass, terms.normal_mass * block.mass_scale)
    leak = block.impulse_scale * point.normal_impulse
    _add_push(block, point, terms, a, b, -mass * excess - select(apart, 0.0, leak))


@kernel
def push_out(blocks: Array[Block], speeds: Array[Speed], tuning: Tuning) -> None:
    for block in blocks:
        a, b = gather(speeds, block.rows_a), gather(speeds, block.rows_b)
        first, second = block.manifold.first, block.manifold.second
        _push_out(block, first, block.first, a, b, tuning)
        both = has_second(block)
        if both:
            _push_out(block, second, block.second, a, b, tuning)
        _rub(block, first, block.first, a, b)  # left to `relax` alone, a tall pyramid sways
        if both:
            _rub(block, second, block.second, a, b)
        scatter(speeds, block.rows_a, a)
        scatter(speeds, block.rows_b, b)


@kernel
def _relax(block: Block, point: Point, terms: Terms, a: Speed, b: Speed, tuning: Tuning) -> None:
    separation = point.separation + terms.opened
    # An impact keeps its speed until it arrives.
    early = (terms.approach > 0) & (separation > tuning.slop)
    allowed = select(early, _UNBOUNDED, max(separation, 0.0) * (1 / tuning.h))
    excess = normal_speed(block, terms, a, b) + allowed
    _add_push(block, point, terms, a, b, -terms.normal_mass * excess)
    point.total_impulse += point.normal_impulse


@kernel
def _rub(block: Block, point: Point, terms: Terms, a: Speed, b: Speed) -> None:
    """Coulomb friction."""
    manifold = block.manifold
    turning = b.angular * terms.tangent_lever_b - a.angular * terms.tangent_lever_a
    sliding = cross(manifold.normal, b.linear - a.linear) + turning + manifold.surface_speed
    most = manifold.friction * point.normal_impulse
    total = max(-most, min(point.tangent_impulse - terms.tangent_mass * sliding, most))
    _drag(block, terms, a, b, total - point.tangent_impulse)
    point.tangent_impulse = total
    manifold.total_friction += total


@kernel
def _resist_rolling(block: Block, a: Speed, b: Speed) -> None:
    manifold = block.manifold
    inverse = block.inverse_inertia_a + block.inverse_inertia_b
    stopping = select(inverse > 0, (a.angular - b.angular) / inverse, 0.0)
    most = manifold.rolling_resistance * (
        manifold.first.normal_impulse + manifold.second.normal_impulse
    )
    total = max(-most, min(manifold.rolling_impulse + stopping, most))
    _twist(block, a, b, total - manifold.rolling_impulse)
    manifold.rolling_impulse = total


@kernel
def relax(blocks: Array[Block], speeds: Array[Speed], drifts: Array[Drift], tuning: Tuning) -> None:
    for block in blocks:
        a, b = gather(speeds, block.rows_a), gather(speeds, block.rows_b)
        drift_a, drift_b = gather(drifts, block.rows_a), gather(drifts, block.rows_b)
        first, second = block.manifold.first, block.manifold.second
        block.first.opened = _opened(block, first, drift_a, drift_b)
        _relax(block, first, block.first, a, b, tuning)
        both = has_second(block)
        if both:
            block.second.opened = _opened(block, second, drift_a, drift_b)
            _relax(block, second, block.second, a, b, tuning)
        if bits(block.manifold.rolling_resistance > 0):
            _resist_rolling(block, a, b)
        _rub(block, first, block.first, a, b)
        if both:
            _rub(block, second, block.second, a, b)
        scatter(speeds, block.rows_a, a)
        scatter(speeds, block.rows_b, b)


@kernel
def _rebound(block: Block, point: Point, terms: Terms, kick: float, tuning: Tuning) -> float:
    """The speed at which a point that has just arrived must leave; very negative for the rest.

    It is the closing speed at the step's start, plus what the fall since then has added, so a
    restitution of 1 keeps the energy. Semi-implicit Euler's velocity is half a kick out of date.
    """
    closing = terms.approach - kick / 2
    impact = square_root(max(closing * closing + 2 * kick * terms.opened / tuning.h, 0.0))
    arrived = (
        (terms.approach > 0)
        & (point.normal_impulse > 0)
        & (point.separation + terms.opened <= tuning.slop)
    )
    return select(arrived, block.manifold.restitution * impact - kick / 2, -_UNBOUNDED)


@kernel
def _bounce(block: Block, point: Point, terms: Terms, a: Speed, b: Speed, rebound: float) -> None:
    impulse = terms.normal_mass * (rebound - normal_speed(block, terms, a, b))
    before = point.normal_impulse
    _add_push(block, point, terms, a, b, select(rebound > -_UNBOUNDED, impulse, 0.0))
    point.total_impulse += point.normal_impulse - before


@kernel
def _release(point: Point, terms: Terms, rebound: float) -> None:
    """An impact is over once it has bounced, and must not be warm started."""
    bounced = rebound > -_UNBOUNDED
    point.normal_impulse = select(bounced, 0.0, point.normal_impulse)
    point.tangent_impulse = select(bounced, 0.0, point.tangent_impulse)
    terms.approach = select(bounced, 0.0, terms.approach)


@kernel
def bounce(blocks: Array[Block], awake: Awake, tuning: Tuning) -> None:
    """Finish the impacts that arrived in this sub-step, with restitution or without."""
    speeds, inertias = awake.speeds, awake.inertias
    for block in blocks:
        if not is_bouncy(block):
            continue
        a, b = gather(speeds, block.rows_a), gather(speeds, block.rows_b)
        kicks = gather(inertias, block.rows_b).kick - gather(inertias, block.rows_a).kick
        kick = dot(kicks, block.manifold.normal)
        first, second = block.manifold.first, block.manifold.second
        rebound_1 = _rebound(block, first, block.first, kick, tuning)
        rebound_2 = _rebound(block, second, block.second, kick, tuning)
        for _ in range(_BOUNCE_ROUNDS):
            _bounce(block, first, block.first, a, b, rebound_1)
            _bounce(block, second, block.second, a, b, rebound_2)
        _release(first, block.first, rebound_1)
        _release(second, block.second, rebound_2)
        scatter(speeds, block.rows_a, a)
        scatter(speeds, block.rows_b, b)
