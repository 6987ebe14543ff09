"""`@kernel`: a function that compiled code calls."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

KERNELS: dict[Callable[..., Any], bool] = {}  # and whether each must be inlined


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` into the entries that call it. To Python it stays a plain function."""
    KERNELS[function] = False
    return function


def inlined_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A `@kernel` that LLVM must inline, for the few whose call costs as much as their work."""
    KERNELS[function] = True
    return function
