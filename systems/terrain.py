"""Tells the physics about tile grids: where they are, and what has been edited."""

from typing import Any, NamedTuple

from ..components.filters import CollisionFilter, Disabled
from ..components.rigid_body import RigidBody
from ..components.tile_grid import TileGrid
from ..components.transform import Transform
from ..engine.dynamics.simulation import Simulation
from ..engine.ecs.storage import Storage
from ..engine.errors import SetupError
from ..engine.geometry.plane import stretch
from ..engine.geometry.store import Shapes
from ..engine.geometry.tree import Box
from ..engine.vector import Vec2
from .placed_grids import PlacedGrids


class Known(NamedTuple):
    """A grid as the physics last saw it."""

    entity: int
    grid: TileGrid
    setup: tuple[Any, ...]  # its filter and border
    placing: tuple[Vec2, float, Vec2]  # origin, angle and cell size
    revision: int

    def box(self, left: int, bottom: int, right: int, top: int) -> Box:
        """Around some cells and their neighbours, whose open faces an edit changes too."""
        origin, angle, size = self.placing
        corners = [Vec2(x, y) for x in (left - 1, right + 1) for y in (bottom - 1, top + 1)]
        xs, ys = zip(
            *(origin + stretch(corner, size).rotated(angle) for corner in corners), strict=True
        )
        return Box(min(xs), min(ys), max(xs), max(ys))

    def whole(self) -> Box:
        return self.box(0, 0, self.grid.width, self.grid.height)


class Terrain:
    def __init__(self, storage: Storage, simulation: Simulation) -> None:
        self._storage, self._simulation = storage, simulation
        self.table = storage.table(TileGrid)
        self.known: dict[int, Known] = {}  # by slot
        self._now: dict[int, Known] = {}
        self._placed: PlacedGrids | None = None  # keeps the arrays that the views point to

    def take_away(self) -> None:
        """Remove the grids that have gone, before a body can take one's slot."""
        self._now = now = self.survey()
        for slot, was in list(self.known.items()):
            if slot not in now or now[slot][:3] != was[:3]:
                self._simulation.remove_grid(slot)
                del self.known[slot]
                self._placed = None

    def bring_in(self, shapes: Shapes) -> None:
        """Add and move grids, after the bodies' edits, and wake what the changes reach."""
        if self._now == self.known and self._placed is not None:
            return
        boxes = []
        for slot, now in self._now.items():
            was = self.known.get(slot)
            edits = (
                now.grid._edits_since(was.revision) if was and was.placing == now.placing else None
            )
            if edits is None:
                boxes += [each.whole() for each in (was, now) if each]
            else:
                boxes += [now.box(*cells) for cells in edits]
        self.show(self._now)
        self._simulation.disturb(shapes, boxes)

    def show(self, known: dict[int, Known]) -> None:
        self.known, self._placed = known, PlacedGrids(self._storage)
        views = self._placed.views
        views = views[[slot in known for slot in views["slot"].tolist()]]
        self._simulation.set_grids(
            views, [known[slot].placing[1] for slot in views["slot"].tolist()]
        )

    def survey(self) -> dict[int, Known]:
        storage, found = self._storage, {}
        storage.check(TileGrid)  # type: ignore[arg-type]
        for slot in storage.select((TileGrid,), (Disabled,)).tolist():
            grid, entity = self.table.objects[slot], int(storage.entities[slot])
            if storage.table(RigidBody).present[slot]:
                raise SetupError(
                    f"Entity {entity} has a TileGrid and a RigidBody. A grid is solid by itself: "
                    "remove the RigidBody."
                )
            pose, given = (
                storage.table(Transform).objects[slot],
                storage.table(CollisionFilter).objects[slot],
            )
            setup = (grid.solid_border, given and (given.layer, given.mask, given.group))
            placing = (pose.position, pose.angle, stretch(grid.tile_size, pose.scale))
            found[slot] = Known(entity, grid, setup, placing, grid._revision)
        return found
