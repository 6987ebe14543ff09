"""From an entry to an object file. Only this package imports numba, and a warm start skips it."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from .. import loader
from ..records import parameters_of
from .numba_types import numba_type
from .pipeline import translate
from .wrapper import add_doorway


def object_code(function: Callable[..., Any], symbol: str) -> bytes:
    """Machine code in which `symbol` calls `function`, with the types of its annotations."""
    with global_compiler_lock:
        entry = translate(function, tuple(map(numba_type, parameters_of(function))))
        doorway = entry.library.create_ir_module(symbol)
        add_doorway(doorway, symbol, entry)
        entry.library.add_ir_module(doorway)
        whole, target = entry.library.linked(), loader.target()
        _optimise(whole, symbol, target)
        code: bytes = target.emit_object(whole)
        return code


def _optimise(whole: Any, symbol: str, target: Any) -> None:
    """No fast-math, so every CPU gives the same bits."""
    for each in (*whole.functions, *whole.global_variables):
        if not each.is_declaration and each.name != symbol:
            each.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    builder = llvm.create_pass_builder(target, tuning)
    builder.getModulePassManager().run(whole, builder)
    needed = [each.name for each in whole.functions if each.is_declaration]
    from_numba = [name for name in needed if name.startswith(("numba", "NRT"))]
    assert not from_numba, f"{symbol} needs {from_numba}, but numba may not be loaded when it runs"
