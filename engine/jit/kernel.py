"""The two decorators: `@entry` for what Python calls, `@kernel` for what entries call."""

import contextlib
import gc
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

import numba
from numba.extending import register_jitable

from . import cache, crew
from .records import annotations_of, argument_check, numba_type

P = ParamSpec("P")
R = TypeVar("R")

# No reference counting, which would otherwise dominate small functions: so kernels cannot
# allocate. No fastmath: results must not depend on the CPU. Division by zero does not raise.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` into the entries that call it. To Python it stays a plain function."""
    register_jitable(**_OPTIONS)(function)
    return function


def inlined_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A `@kernel` that LLVM must inline, for the few whose call costs as much as their work.

    Unlike numba's own `inline="always"`, this adds little to the time taken to compile.
    """
    register_jitable(forceinline=True, **_OPTIONS)(function)
    return function


class Entry(Generic[P, R]):
    """A compiled function with one signature, taken from its annotations.

    A call goes straight to the machine code, without numba's costly look at each argument's
    type. With NUMBA_BOUNDSCHECK=1 both the arguments and every index are checked.
    """

    __slots__ = ("__call__", "__dict__")  # so that a call runs no Python on its way in

    def __init__(self, function: Callable[P, R]) -> None:
        self.function, self.loaded = function, False
        self._become(self._load_and_call)

    if TYPE_CHECKING:

        def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R: ...

    def _become(self, call: Callable[..., R]) -> None:
        self.__call__ = call  # type: ignore[method-assign]

    @property
    def folder(self) -> Path:
        return cache.folder_for(self.function.__module__, self.function.__name__)

    @property
    def cached(self) -> bool:
        return cache.intact(self.folder)

    def load(self) -> None:
        """Read the machine code from the cache, or compile it and put it there."""
        hints = annotations_of(self.function)
        kinds = tuple(numba_type(hint) for name, hint in hints.items() if name != "return")
        if self.cached:
            compiled = self._compile(kinds, self.folder)
        else:
            with cache.filling(self.folder) as draft:
                compiled = self._compile(kinds, draft)

        checks = [argument_check(kind) for kind in kinds] if numba.config.BOUNDSCHECK else []

        def checked(*arguments: Any) -> R:
            for check, argument in zip(checks, arguments, strict=True):
                check(argument)
            return compiled(*arguments)

        self._become(checked if numba.config.BOUNDSCHECK else compiled)
        self.loaded = True

    def _compile(self, kinds: tuple[Any, ...], folder: Path) -> Callable[..., R]:
        with cache.located_in(folder):
            self._dispatcher = numba.njit(cache=True, **_OPTIONS)(self.function)
        compiled: Callable[..., R] = self._dispatcher.compile(kinds)
        return compiled

    def _load_and_call(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        prepare([self])
        return self(*arguments, **keywords)


ENTRIES: list[Entry[..., Any]] = []


def entry(function: Callable[P, R]) -> Entry[P, R]:
    """Make `function` callable from Python as machine code. Arguments go by position."""
    made = Entry(function)
    ENTRIES.append(made)
    return made


def prepare(entries: Iterable[Entry[..., Any]]) -> None:
    """Make `entries` ready to call, showing progress for those that have to be compiled."""
    waiting = [each for each in dict.fromkeys(entries) if not each.loaded]
    if not waiting:
        return
    with _without_collection():
        if missing := [each for each in waiting if not each.cached]:
            _compile_all(missing)
        for each in waiting:
            if not each.loaded:
                each.load()


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """numba makes millions of objects that last, and the collector would go over them often."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _compile_all(missing: list[Entry[..., Any]]) -> None:
    started = time.monotonic()
    # Those that reach the most code tend to take longest, and should not be left until last.
    missing.sort(key=lambda each: -cache.source_count(each.function.__module__))
    names = [f"{each.function.__module__}.{each.function.__name__}" for each in missing]
    with crew.hired([name for name in names if name.startswith("carom.")]) as others:
        for done, (each, name) in enumerate(zip(missing, names, strict=True)):
            if others.claim(name):
                short = each.function.__name__
                _show(f"compiling {done + 1} of {len(missing)}, first run only: {short}")
                each.load()
    _show(f"compiled in {time.monotonic() - started:.0f} s", last=True)


def _show(progress: str, last: bool = False) -> None:
    if sys.stderr is not None:  # a windowed program on Windows has none
        in_place = sys.stderr.isatty() and not last
        print(
            f"carom: {progress}".ljust(72 * sys.stderr.isatty()),
            end="\r" if in_place else "\n",
            file=sys.stderr,
            flush=True,
        )
