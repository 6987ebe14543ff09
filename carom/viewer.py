"""`carom view`: look around a level, and at what in it collides."""

import os
from collections.abc import Iterator, Sequence

from .components.appearance import Lines, Outline, Text
from .components.filters import Sensor
from .components.rigid_body import RigidBody
from .components.tile_grid import TileGrid, TileType
from .components.transform import Transform
from .engine.ecs.system import System
from .engine.vector import Vec2
from .levels import Level, LevelObject, load_level
from .systems.camera_controls import CameraControls
from .systems.render import RenderSystem
from .world import World

SOLID, ONE_WAY, SENSOR, OBJECT = (255, 40, 40), (255, 220, 0), (0, 220, 255), (255, 0, 255)
CONTROLS = "Arrows or right drag: pan    Wheel: zoom    C: colliders    R: reload    Esc: quit"
LEGEND = "Red: solid    Yellow: one-way    Blue: sensor    Magenta: other objects"

_OPACITY = 150
_PAN_SPEED = 700  # pixels a second
_MARGIN = 0.06  # of the level's size, on each side
_ON_TOP = 1_000_000


class Viewer(System):
    """Pans with the arrows, and shows or hides the colliders."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._overlay: list[int] = []

    def process(self, dt: float) -> None:
        keys = self.world.input
        way = Vec2(keys.axis("right", "left"), keys.axis("up", "down"))
        self.world.camera.pan(way * _PAN_SPEED * dt)
        if keys.pressed("c"):
            self.toggle_colliders()

    def toggle_colliders(self) -> None:
        shown, self._overlay = self._overlay, []
        for entity in shown:
            self.world.despawn(entity)
        if not shown:
            self._overlay = [self.world.spawn(*parts) for parts in self._colliders()]

    def _colliders(self) -> Iterator[tuple[object, ...]]:
        for entity in self._level.grids:
            grid, pose = self.world.get(entity, TileGrid), self.world.get(entity, Transform)
            if any(kind.solid or kind.sensor for kind in grid.types.values()):
                types = {tile: _tile_marker(kind) for tile, kind in grid.types.items()}
                marked = TileGrid(grid.tiles, grid.tile_size, types=types, layer=_ON_TOP)
                yield Transform(pose.position, pose.angle, pose.scale), marked
        for thing in self._level.objects:
            if thing.shape is None:
                yield (Lines([thing.position] * 2, OBJECT, 9, layer=_ON_TOP),)
            else:
                yield thing.transform, thing.shape, Outline(self._color(thing), 2, layer=_ON_TOP)
        yield (Text(LEGEND, screen="bottom-left", layer=_ON_TOP),)

    def _color(self, thing: LevelObject) -> tuple[int, int, int]:
        if thing.entity is None or not self.world.has(thing.entity, RigidBody):
            return OBJECT
        if self.world.has(thing.entity, Sensor):
            return SENSOR
        return ONE_WAY if self.world.get(thing.entity, RigidBody).one_way else SOLID


def _tile_marker(kind: TileType) -> TileType:
    color = SENSOR if kind.sensor else ONE_WAY if kind.one_way else SOLID
    opacity = _OPACITY if kind.solid or kind.sensor else 0
    return TileType(False, (*color, opacity), shape=kind.shape)


def view(
    path: str | os.PathLike[str],
    *,
    level: str | None = None,
    solid: Sequence[str] | None = None,
    colliders: bool = False,
) -> World:
    """A world that shows the whole of a level. Nothing in it is simulated."""
    world = World(CameraControls(min_zoom=1e-4))
    try:
        loaded = load_level(world, path, level=level, solid=solid)
    except BaseException:
        world.close()
        raise
    world.add_system(viewer := Viewer(loaded))
    world.add_system(RenderSystem(loaded.background) if loaded.background else RenderSystem())
    margin = loaded.size * _MARGIN + (1, 1)
    world.camera.frame(loaded.bounds[0] - margin, loaded.bounds[1] + margin)
    world.spawn(Text(CONTROLS, screen="top-left", layer=_ON_TOP))
    if colliders:
        viewer.toggle_colliders()
    return world
