"""Catching up with a world that has moved: riding the ground, and leaving what has intruded."""

from ..dynamics.bodies import DYNAMIC, STATIC, Columns
from ..jit import Array, entry, kernel
from ..math.plane import ZERO, dot, left_of, length
from ..vector import Vec2
from .cast import cast, faces, gap_to, within
from .collide_and_slide import NOBODY, glide
from .collider import FLUSH, CharacterCollider, obstacle_at
from .state import CharacterRow

_PUSHES = 4  # to leave overlaps, each of at most a quarter of the character's size
_ESCAPES = 16  # distances tried on each side of a character that is buried
_SUNK = 0.05  # of its height: a moving one-way platform that it rides lifts it from this deep
_CRUSHING = 100  # It is crushed if an overlap of one part in this many of its size will not go.


@kernel
def _deepest(figure: CharacterCollider, at: Vec2, velocity: Vec2, dt: float) -> tuple[int, Vec2]:
    """The obstacle that most needs leaving, or -1, and the way out of it."""
    depth, deepest, normal = figure.slack / 2, -1, ZERO
    for index in range(figure.obstacle_count):
        obstacle = obstacle_at(figure, index)
        if not within(figure, obstacle, at, ZERO):
            continue
        gap = gap_to(figure, obstacle, at)
        if -gap.rank <= depth:
            continue
        if obstacle.kind == DYNAMIC and dot(gap.normal, figure.up) < figure.level:
            continue  # a body that is not underfoot gives way instead
        if obstacle.one_way:  # it lifts only what it has just risen or tilted into
            risen = 2 * dt * dot(obstacle.velocity, gap.normal) + FLUSH * figure.slack
            if obstacle.entity == figure.ground and obstacle.kind != STATIC:
                risen = max(risen, _SUNK * (figure.high.y - figure.low.y))
            elif dot(velocity - obstacle.velocity, gap.normal) > 0:
                continue
            if figure.dropping or -gap.rank > risen or not faces(obstacle, gap.normal):
                continue
        depth, deepest, normal = -gap.rank, index, gap.normal
    return deepest, normal * depth


@kernel
def _catch_up(
    figure: CharacterCollider, start: Vec2, velocity: Vec2, dt: float
) -> tuple[Vec2, bool]:
    """Where the world's own motion leaves the figure, and whether it is crushed there."""
    if figure.carry.x != 0 or figure.carry.y != 0:
        start = glide(figure, start, figure.carry, figure.ground).at
    figure.forced = True
    at, size, buried = start, length(figure.high - figure.low), False
    for pushes in range(_PUSHES + 1):
        index, way = _deepest(figure, at, velocity, dt)
        if index < 0:
            return at, False
        obstacle = obstacle_at(figure, index)
        if pushes < _PUSHES:
            at = glide(figure, at, way * min(1.0, size / _PUSHES / length(way)), NOBODY).at
        elif obstacle.kind == DYNAMIC or obstacle.one_way or length(way) < size / _CRUSHING:
            return at, False
        else:
            buried = obstacle.kind == STATIC
    for tried in range(_ESCAPES if buried else 0):  # deep in tiles, each one's way out is another
        way = figure.up * (size * (tried + 1) / _ESCAPES)
        for _ in range(4):
            if _deepest(figure, start + way, velocity, dt)[0] < 0:
                return start + way * (1 - cast(figure, start + way, -way, NOBODY).fraction), False
            way = left_of(way)
    return at, True


@entry
def depenetrate(
    figures: Array[CharacterCollider], walkers: Array[CharacterRow], columns: Columns, dt: float
) -> None:
    for figure in figures:
        pose, velocity = columns.poses[figure.slot], columns.motions[figure.slot].linear
        at, walkers[figure.slot].crushed = _catch_up(figure, pose.position, velocity, dt)
        figure.pushed, figure.forced = at - pose.position - figure.carry, False
        pose.position = at
