"""Kernels never allocate: they work in buffers that Python grows beforehand."""

from typing import Any

import numpy as np

from .language.records import Rows, dtype_of


class Buffer:
    """A zero-filled array that keeps its contents as it grows. Read `rows` afresh after that."""

    __slots__ = ("rows",)

    def __init__(self, element: Any, count: int = 16) -> None:
        self.rows: Rows = np.zeros(count, dtype_of(element))

    def reserve(self, count: int) -> Rows:
        """Make room for at least `count` rows, and return all the rows."""
        if count > len(self.rows):
            self.rows = grown(self.rows, max(count, len(self.rows) * 3 // 2))
        return self.rows


def grown(rows: Rows, count: int) -> Rows:
    """A copy of `rows` with zeros added to make `count`."""
    larger = np.zeros((count, *rows.shape[1:]), rows.dtype)
    raw_bytes(larger)[: rows.nbytes] = raw_bytes(rows)
    return larger


def raw_bytes(rows: Rows) -> Rows:
    """The same memory as bytes. numpy copies records field by field, many times slower."""
    return rows.reshape(-1).view(np.uint8)


def byte_rows(rows: Rows) -> Rows:
    """The same records as opaque blocks, which numpy moves whole."""
    return rows.view(f"V{rows.itemsize}")
