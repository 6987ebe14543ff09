"""Memory for rows that are copied in every step."""

from typing import Any, Self

import numpy as np

from ...engine.jit import Rows
from ...engine.jit.buffer import byte_rows


class DoubleBuffer:
    """Each result overwrites the one before the last. Faulting in fresh megabytes costs more."""

    def __init__(self) -> None:
        self._halves = [np.zeros(0, np.uint8), np.zeros(0, np.uint8)]

    def joined(self, rows: Rows, more: Rows) -> Rows:
        result = self._apart_from(rows, len(rows) + len(more))
        np.concatenate((byte_rows(rows), byte_rows(more)), out=byte_rows(result))
        return result

    def chosen(self, rows: Rows, indices: Rows) -> Rows:
        result = self._apart_from(rows, len(indices))
        byte_rows(rows).take(indices, out=byte_rows(result), mode="clip")  # "raise" would buffer
        return result

    def _apart_from(self, rows: Rows, count: int) -> Rows:
        half, size = int(rows.base is self._halves[0]), count * rows.itemsize
        if not size <= len(self._halves[half]) <= 8 * size + (1 << 20):
            self._halves[half] = np.empty(size * 3 // 2, np.uint8)
        return self._halves[half][:size].view(rows.dtype)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), ()
