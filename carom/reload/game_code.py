"""The game's own modules: which they are, and the order in which a reload goes through them."""

import contextlib
import gc
import importlib
import importlib.util
import inspect
import os
import site
import sys
import sysconfig
from pathlib import Path
from types import CodeType, ModuleType

from ..engine.assets.watching import Action, watch_file
from ..engine.gc_pause import without_collection
from .module import GameModule, Notes
from .reentry import reloading

_PACKAGE = __name__.partition(".")[0]
_INSTALLED = [
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
]


def is_the_games(module_name: str, file: str) -> bool:
    """Whether it is source of neither carom's, Python's nor an installed package's."""
    if module_name.partition(".")[0] == _PACKAGE or not file.endswith((".py", ".pyw")):
        return False
    # On Windows, the first of site's folders is the whole environment, which may be the game's.
    folders = (each for each in _INSTALLED if each != sys.prefix)
    return not os.path.abspath(file).startswith(tuple(os.path.join(each, "") for each in folders))


def forget_bytecode(path: Path) -> None:
    """Python trusts a .pyc file whose source has the same size and second as before."""
    with contextlib.suppress(OSError):
        os.remove(importlib.util.cache_from_source(path))


class GameCode:
    """`on_save` is what the watcher is to call for any of the modules."""

    def __init__(self, on_save: Action) -> None:
        self._on_save = on_save
        self._modules: dict[str, GameModule] = {}
        self._seen: set[str] = set()

    @property
    def modules(self) -> list[ModuleType]:
        return [each.module for each in self._modules.values()]

    def watch(self) -> None:
        """Take in the modules that have been imported since the last call."""
        for name in sorted(sys.modules.keys() - self._seen):
            self._seen.add(name)
            module = sys.modules[name]
            file = vars(module).get("__file__") if type(module) is ModuleType else None
            if (
                file
                and name == module.__name__
                and is_the_games(name, file)
                and os.path.isfile(file)
            ):
                path = Path(os.path.abspath(file))
                watch_file(path, self._on_save)
                self._modules[name] = GameModule(module, path, _playing_line(module))

    def read(self) -> None:
        for module in self._modules.values():
            with contextlib.suppress(FileNotFoundError):  # what it defined stays
                module.read()

    def edited_functions(self) -> list[CodeType] | None:
        """Their old code, or None if the edits go beyond the bodies of functions."""
        edits = [each.edited_functions() for each in self._modules.values() if each.is_due]
        return None if None in edits else [code for codes in edits for code in codes or ()]

    def update(self, notes: Notes) -> None:
        """Apply what `read` found. After a failure, the next call finishes the job."""
        importlib.invalidate_caches()  # a module may be new
        with reloading(), without_collection():
            for _ in self._modules:  # no change spreads further, except round a circle of imports
                for module in self._in_order():
                    changed = module.update(notes)
                    for other in self._modules.values():
                        if other is not module:
                            other.tell(changed)
            gc.collect(0)  # or loading a save could find a class's spare definition by its name

    def _in_order(self) -> list[GameModule]:
        """Those that are due, each after those that it imports."""
        due = {name: module for name, module in self._modules.items() if module.is_due}
        order: list[GameModule] = []

        def visit(name: str) -> None:
            if module := due.pop(name, None):
                for imported in module.imports():
                    visit(imported)
                order.append(module)

        for name in list(due):
            visit(name)
        return order


def _playing_line(module: ModuleType) -> int | None:
    frame = inspect.currentframe()
    while frame and not (frame.f_globals is vars(module) and frame.f_code.co_name == "<module>"):
        frame = frame.f_back
    return frame.f_lineno if frame else None
