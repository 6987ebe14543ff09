"""Several threads in one kernel.

Every thread walks the same list of jobs, and does those whose number it draws. A job waits only
for jobs that have been drawn already, so a thread that starts late, or never, holds nothing up.
"""

import functools
import os
import platform
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from .kernel import Entry, kernel
from .lanes import lowered_by
from .records import Array
from .spans import pointer_at

MAX_THREADS = 64

_DRAWN, _DONE = 0, 16  # the two counters, on cache lines of their own


def _count_up(typing: Any, counters: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        counter = pointer_at(context, builder, *arguments)
        return builder.atomic_rmw("add", counter, ir.IntType(64)(1), "acq_rel")

    return types.int64(counters, types.int64), emit


def _read(typing: Any, counters: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        return builder.load_atomic(pointer_at(context, builder, *arguments), "acquire", 8)

    return types.int64(counters, types.int64), emit


def _pause(typing: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, arguments: Any) -> None:
        if platform.machine().lower() in ("x86_64", "amd64"):
            kind = ir.FunctionType(ir.VoidType(), [])
            name = "llvm.x86.sse2.pause"
            builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])

    return types.void(), emit


@lowered_by(_count_up)
def count_up(counters: Array[int], index: int) -> int:
    """Add one, atomically, and return what was there."""
    raise NotImplementedError


@lowered_by(_read)
def read(counters: Array[int], index: int) -> int:
    """A counter, and with it all that was written before it was counted up."""
    raise NotImplementedError


@lowered_by(_pause)
def pause() -> None:
    """Leave the core to its other hardware thread for a moment."""


@kernel
def draw_job(counters: Array[int]) -> int:
    return count_up(counters, _DRAWN)


@kernel
def await_jobs(counters: Array[int], count: int) -> None:
    while read(counters, _DONE) < count:
        pause()


@kernel
def finish_job(counters: Array[int]) -> None:
    count_up(counters, _DONE)


class Team:
    """Runs a `@shared_entry`, whose first argument is the counters."""

    def __init__(self) -> None:
        self._counters = np.zeros(2 * _DONE, np.int64)
        self._quick = self._counters.data

    def run(self, threads: int, work: Entry[..., None], *arguments: Any) -> None:
        self._quick[_DRAWN] = self._quick[_DONE] = 0
        if threads == 1:
            return work(self._counters, *arguments)
        pool = _pool(os.getpid())
        others = [pool.submit(work, self._counters, *arguments) for _ in range(threads - 1)]
        try:
            work(self._counters, *arguments)
        finally:
            wait([each for each in others if not each.cancel()])


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, as a fork leaves the threads behind."""
    return ThreadPoolExecutor(MAX_THREADS - 1, "carom")
