"""For the few kernels whose call costs as much as their work."""

from collections.abc import Callable

from numba.extending import register_jitable

from .kernel import _OPTIONS, P, R


def inlined_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A `@kernel` that LLVM must inline. A call would return its tuple through memory.

    Unlike numba's own `inline="always"`, this adds little to the time taken to compile.
    """
    register_jitable(forceinline=True, **_OPTIONS)(function)
    return function
