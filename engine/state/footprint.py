"""How much memory a state keeps alive."""

from __future__ import annotations

import gc
import sys
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ..ecs.attributes import Constants, Immutable
from ..ecs.services import Service
from ..ecs.shared import distinct
from ..ecs.table import Table
from .structure import Structure
from .world_state import WorldState

_NOT_STATE = (type, ModuleType, Service, Table)
_UNCHANGING = (Immutable, Structure, Constants)


class Footprint:
    """The bytes of every object that a state reaches, short of the world and the game's code."""

    def __init__(self, state: WorldState, earlier: Footprint | None = None) -> None:
        """What cannot change is measured whole, and only if `earlier` has not measured it."""
        self._state = state  # so that no other object takes one of these ids
        self._sizes = dict.fromkeys(map(id, state.outsiders.values()), 0)
        self._whole: dict[int, tuple[int, list[Any]]] = {}  # with the unchanging ones inside
        known = earlier._whole if earlier else {}  # noqa: SLF001
        waiting = _measure([state], self._sizes)
        while waiting:
            if id(each := waiting.pop()) not in self._whole:
                size, inside = self._whole[id(each)] = known.get(id(each)) or _measured_whole(each)
                self._sizes[id(each)] = size
                waiting += inside
        self.total = sum(self._sizes.values())

    def apart_from(self, other: Footprint) -> int:
        """The bytes that `other` does not hold too."""
        return sum(map(self._sizes.__getitem__, self._sizes.keys() - other._sizes.keys()))


def _measured_whole(value: object) -> tuple[int, list[Any]]:
    sizes = {id(value): sys.getsizeof(value)}
    inside = _measure(gc.get_referents(value), sizes)
    return sum(sizes.values()), inside


def _measure(level: list[Any], sizes: dict[int, int]) -> list[Any]:
    """Enter all that `level` reaches into `sizes`. Returns the unchanging ones that stopped it."""
    unchanging = []
    while level:
        found = dict(zip(map(id, level), level, strict=True))
        level, plain = [], []
        for key in found.keys() - sizes.keys():
            each = found[key]
            if isinstance(each, _UNCHANGING):
                unchanging.append(each)
            elif not isinstance(each, _NOT_STATE):
                sizes[key] = sys.getsizeof(each)
                if isinstance(each, np.ndarray):  # which tells the collector nothing
                    level += (
                        each.base,
                        *(distinct(each.ravel())[0] if each.dtype == object else ()),
                    )
                elif isinstance(each, FunctionType):
                    level += each.__closure__ or ()
                else:
                    plain.append(each)
        level += gc.get_referents(*plain)
    return unchanging
