"""Reports what enters and leaves sensors, for the systems that move things."""

from collections.abc import Iterable
from typing import Any

from ...components.filters import Sensor
from ...engine.ecs.core import World
from ...engine.jit import Entry
from .overlaps import OverlapTracker, overlap_kernels
from .system import SATCollisionSystem
from .tile_overlaps import has_sensor_tiles


def report_sensors(world: World) -> None:
    """Call it at the end of `process`, in a system whose class sets `_trips_sensors = True`.

    The last such system reports for all, once everything has moved. A SATCollisionSystem reports
    every overlap already, the sensors' included.
    """
    if OverlapTracker not in world._services and not _has_sensors(world):
        return
    tracker = world._service(OverlapTracker)
    if (len(tracker.pairs) or _has_sensors(world)) and _is_due(world):
        world._settle()
        tracker.update(world._storage.select((Sensor,)), sensing=True)


def sensor_kernels(world: World) -> Iterable[Entry[..., Any]]:
    """What `report_sensors` needs compiled in this world."""
    return overlap_kernels(world) if _has_sensors(world) else ()


def _has_sensors(world: World) -> bool:
    return world._storage.table(Sensor).count > 0 or has_sensor_tiles(world._storage)


def _is_due(world: World) -> bool:
    later = False
    for turn in world._turns:
        if isinstance(turn.system, SATCollisionSystem):
            return False
        if later and getattr(turn.system, "_trips_sensors", False):
            return False
        later |= turn is world._turn
    return True
