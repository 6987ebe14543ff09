"""The World and System that games use."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .components.child_of import ChildOf, check_parent
from .components.shapes import SHAPES, Shape
from .components.transform import Transform, Velocity
from .components.tween import Tween
from .engine import checks
from .engine.ecs import core, system
from .engine.errors import NotFoundError, SetupError
from .engine.geometry import query_shape
from .engine.jit import Entry
from .engine.math.plane import ZERO
from .engine.vector import Vec2, VectorLike
from .systems.collision import queries
from .systems.collision.pairwise import Separation, placed, separation
from .systems.collision.queries import Hit, Ignored, Nearest, Queries, query_filter
from .systems.collision.rays import RayHits, ray_ends
from .systems.hierarchy.service import Hierarchy, with_descendants
from .systems.particles.system import ParticleSystem
from .systems.physics import explosion
from .systems.render.system import RenderSystem
from .systems.timers.system import start_tweens
from .unserved import Unserved

if TYPE_CHECKING:
    from .scenes.origins import Origin
    from .scenes.stack import Scenes


class World(core.World):
    """Entities and the systems that run over them, in the order given, `dt` seconds a step.

    With `units_per_metre=64` a game thinks in pixels, and every tolerance and default follows.

    Queries such as `at_point` and `cast_ray` see the shapes whose layer is in `mask`, except for
    the entity or entities in `ignore`. They see sensors only with `sensors=True`.
    """

    _scenes: "Scenes | None" = None
    _tweens_to_start = False
    _made_by: "tuple[Origin, object] | None" = None  # a saveable scene's call, and its systems

    def add(self, entity: int, *components: object) -> None:
        """Give components to an entity, in place of any of the same types."""
        link = next((each for each in components if type(each) is ChildOf), None)
        if link is not None:
            self._slot(entity)
            check_parent(self._storage, link.parent, int(entity))
        super().add(entity, *components)
        if link is not None:
            pose = link._pose_on(self.get(link.parent, Transform))
            held = self.get(entity, Transform)  # a game may have kept this handle
            held.position, held.angle, held.scale = pose.position, pose.angle, pose.scale

    def attach(self, child: int, parent: int) -> None:
        """Make an entity a child of another just where it is, and stop any Velocity of its own."""
        self._registry.sync()
        self._settle()
        pose, frame = self.get(child, Transform), self.get(parent, Transform)
        self.add(child, ChildOf._keeping(pose, parent, frame))
        if (velocity := self.try_get(child, Velocity)) is not None:
            velocity.linear, velocity.angular = ZERO, 0

    def children(self, parent: int) -> list[int]:
        """The entities whose ChildOf names `parent`, in order of id."""
        self._slot(parent)
        with self.batch(ChildOf) as (link,):
            found: list[int] = link.entities[link.parent == parent].tolist()
        return found

    def teleport(self, entities: int | Iterable[int]) -> None:
        """Say that entities have just jumped to where they are, and did not travel there.

        Neither they nor their children are drawn on the way, or leave particles along it.
        It takes an id, or a list or array of ids, and moves nothing itself.
        """
        listed: Any = entities if np.iterable(entities) else [entities]
        slots = np.array([self._slot(entity) for entity in listed], np.int64)
        if len(slots):
            slots = with_descendants(self._storage, slots)
            for each in self.systems:
                if isinstance(each, RenderSystem | ParticleSystem):
                    each._teleported(slots)

    @property
    def scenes(self) -> "Scenes":
        """The stack that this world is on, through which a system changes the scene."""
        if self._scenes is None:
            raise SetupError(
                "This world is on no stack of scenes. Play it with run, or step Scenes(world)."
            )
        return self._scenes

    def at_point(
        self, point: VectorLike, *, mask: int = -1, ignore: Ignored = None, sensors: bool = False
    ) -> list[int]:
        """The entities whose shapes hold `point`, in order of id. The outline counts."""
        at = checks.vector("point", point)
        return self._service(Queries).touching(None, at, query_filter(mask, ignore, sensors))

    def in_box(
        self,
        corner: VectorLike,
        opposite: VectorLike,
        *,
        mask: int = -1,
        ignore: Ignored = None,
        sensors: bool = False,
    ) -> list[int]:
        """The entities whose shapes touch the upright box between two corners, in order of id."""
        box = query_shape.box(checks.vector("corner", corner), checks.vector("opposite", opposite))
        return self._service(Queries).touching(box, ZERO, query_filter(mask, ignore, sensors))

    def in_shape(
        self,
        shape: Shape,
        transform: Transform,
        *,
        mask: int = -1,
        ignore: Ignored = None,
        sensors: bool = False,
    ) -> list[int]:
        """The entities whose shapes touch `shape` at `transform`, in order of id."""
        probe = placed(shape, transform)
        return self._service(Queries).touching(probe, ZERO, query_filter(mask, ignore, sensors))

    def cast_ray(
        self,
        start: VectorLike,
        end: VectorLike,
        *,
        mask: int = -1,
        ignore: Ignored = None,
        sensors: bool = False,
    ) -> Hit | None:
        """The first shape on the line from `start` to `end`. One around `start` is hit at once."""
        ends, seen = _ends(start, end), query_filter(mask, ignore, sensors)
        hit = next(iter(self._service(Queries).cast(None, *ends, seen, every=False)), None)
        self.debug._note_rays(ends[0], hit.point if hit else ends[1], ends[1])
        return hit

    def cast_ray_all(
        self,
        start: VectorLike,
        end: VectorLike,
        *,
        mask: int = -1,
        ignore: Ignored = None,
        sensors: bool = False,
    ) -> list[Hit]:
        """Where the line from `start` to `end` first meets each entity on it, nearest first."""
        ends, seen = _ends(start, end), query_filter(mask, ignore, sensors)
        hits = self._service(Queries).cast(None, *ends, seen, every=True)
        for stop in [hit.point for hit in hits] or ends[1:]:
            self.debug._note_rays(ends[0], stop, ends[1])
        return hits

    def cast_rays(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        mask: int = -1,
        ignore: Ignored = None,
        sensors: bool = False,
    ) -> RayHits:
        """`cast_ray` for many rays. Each of the two is an n x 2 array, or one point for all."""
        seen = query_filter(mask, ignore, sensors)
        first, last = ray_ends(starts, ends)
        hits = self._service(Queries).cast_rays(first, last, seen)
        self.debug._note_rays(first, hits.point, last)
        return hits

    def cast_shape(
        self,
        shape: Shape,
        transform: Transform,
        end: VectorLike,
        *,
        mask: int = -1,
        ignore: Ignored = None,
        sensors: bool = False,
    ) -> Hit | None:
        """What `shape` first runs into as it slides, without turning, from `transform` to `end`."""
        probe, seen = placed(shape, transform), query_filter(mask, ignore, sensors)
        start, goal = transform.position, checks.vector("end", end)
        shift = goal - start
        hit = next(iter(self._service(Queries).cast(probe, ZERO, shift, seen, every=False)), None)
        self.debug._note_rays(start, start + shift * hit.fraction if hit else goal, goal)
        return hit

    def nearest(
        self,
        point: VectorLike,
        within: float = math.inf,
        *,
        mask: int = -1,
        ignore: Ignored = None,
        sensors: bool = False,
    ) -> Nearest | None:
        """The shape closest to `point`, if any is no further than `within`."""
        at, reach = checks.vector("point", point), checks.number("within", within, 0, math.inf)
        seen = query_filter(mask, ignore, sensors)
        return next(iter(self._service(Queries).near(at, reach, seen, every=False)), None)

    def separation(self, a: int, b: int) -> Separation:
        """The distance between two entities' shapes, and the closest point of each."""
        return separation(*self._shape_and_transform(a), *self._shape_and_transform(b))

    def explode(
        self,
        center: VectorLike,
        radius: float,
        impulse: float,
        *,
        mask: int = -1,
        ignore: Ignored = None,
        sensors: bool = False,
    ) -> list[int]:
        """Blow dynamic bodies away from `center`, and return them in order of id.

        A body gets `impulse` for each metre of width that it shows to the blast, fading to
        nothing at `radius`. A negative impulse pulls.
        """
        at, reach = checks.vector("center", center), checks.positive("radius", radius)
        strength, seen = checks.number("impulse", impulse), query_filter(mask, ignore, sensors)
        return explosion.explode(self, at, reach, strength, seen)

    def _needs_welcome(self, kind: type) -> bool:
        return issubclass(kind, Tween | ChildOf) or super()._needs_welcome(kind)

    def _welcome(self, components: tuple[object, ...]) -> tuple[object, ...]:
        """A child's Transform is right from the start."""
        welcomed = super()._welcome(components)
        for link in components:
            if isinstance(link, Tween) and link._is_new:
                self._tweens_to_start = True
            elif type(link) is ChildOf:
                check_parent(self._storage, link.parent)
                pose = link._pose_on(self.get(link.parent, Transform))
                for given in components:
                    if type(given) is Transform and given not in (pose, Transform()):
                        raise SetupError(
                            f"A child's Transform is worked out from its ChildOf, so {given} would "
                            "be lost. Write ChildOf(parent, position, angle, scale) and leave the "
                            "Transform out, or spawn it alone and call world.attach."
                        )
                welcomed = tuple(pose if type(each) is Transform else each for each in welcomed)
        return welcomed

    def _settle(self, *, check: bool = False) -> None:
        if self._tweens_to_start:
            self._tweens_to_start = False
            start_tweens(self)
        links = self._storage.tables.get(ChildOf)
        if links is not None and links.count:
            hierarchy = self._service(Hierarchy)
            hierarchy.update()
            if check:
                hierarchy.check()

    def _review(self) -> None:
        self._service(Unserved).check()

    def _kernels_for_play(self) -> Iterable[Entry[..., Any]]:
        self._registry.sync()
        return queries.query_kernels(self)

    def _shape_and_transform(self, entity: int) -> tuple[Shape, Transform]:
        transform = self.get(entity, Transform)
        self._settle()
        for kind in SHAPES:
            if (shape := self.try_get(entity, kind)) is not None:
                return shape, transform
        raise NotFoundError(f"Entity {entity} has no shape. Add one, or use nearest with a point.")


def _ends(start: VectorLike, end: VectorLike) -> tuple[Vec2, Vec2]:
    return checks.vector("start", start), checks.vector("end", end)


if TYPE_CHECKING:

    class System(system.System):
        core: World

else:
    System = system.System
