"""One of the game's modules, of which a reload runs only the statements that an edit reaches.

Running all of it again would reset its variables, and make second classes and second worlds.
"""

import __future__

import ast
import functools
import gc
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import TypeAlias

from ..engine.ecs.entities import is_open
from ..engine.heap import instances_of
from ..scenes.scenes import Scenes
from ..world import World
from . import classes, functions
from .reentry import RunReachedError
from .statements import CALL, FUNCTIONS, Chain, Statement, literals_of, statements_of, variables_of

Name: TypeAlias = tuple[str, str]  # a module's, and one in it

_CACHED = type(functools.cache(len))
_DEFINITIONS = (*FUNCTIONS, ast.ClassDef)


@dataclass
class Notes:
    """What a reload could not apply."""

    restart: list[str] = field(default_factory=list)  # edits that the restart key will show
    relaunch: list[str] = field(default_factory=list)  # files whose top level has to run again


class Source:
    """One version of a file. It is parsed only when a reload comes."""

    def __init__(self, path: Path) -> None:
        self.path, self.content = path, path.read_bytes()

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.content, self.path)

    @cached_property
    def code(self) -> CodeType:
        return compile(self.tree, self.path, "exec", dont_inherit=True)


@dataclass
class _Applied:
    """What the module now holds. Nothing is forgotten, so a half-written file does no harm."""

    codes: functions.Codes
    writers: dict[str, list[str]]  # the text of the statements behind each name
    texts: set[str]
    playing: set[str]  # the texts of the statement that has called `run`
    literals: dict[frozenset[str], set[tuple[str, str]]]  # of each class, by the name that it binds


class GameModule:
    def __init__(self, module: ModuleType, path: Path, playing_line: int | None) -> None:
        """`playing_line` is where its top level waits for `run` to return, if it does."""
        self.module, self.path, self._playing_line = module, path, playing_line
        self._loaded = self.source = Source(path)
        self._listed: tuple[Source, list[Statement]] | None = None
        self._changed: set[Name] = set()  # that its statements have yet to follow

    @property
    def is_edited(self) -> bool:
        return self.source is not self._loaded

    @property
    def is_due(self) -> bool:
        return self.is_edited or bool(self._changed)

    def read(self) -> None:
        """Raises for a syntax error, before anything has changed."""
        source = Source(self.path)
        if source.content and source.content != self.source.content:
            _ = self._applied, source.code
            self.source = source

    def imports(self) -> list[str]:
        found = [each.imports for each in self._statements() if each.imports]
        return [name for module, member in found for name in (module, f"{module}.{member}")]

    def edited_functions(self) -> list[CodeType] | None:
        """Their old code, or None if the edit goes beyond the bodies of functions."""
        applied, statements = self._applied, self._statements()
        if self._changed or any(each.text not in applied.texts for each in statements):
            return None
        if any(applied.writers.get(name) != each for name, each in _writers(statements).items()):
            return None
        return [old for old, _ in self._edits()]

    def tell(self, changed: set[Name]) -> None:
        """Of names in other modules. A look at the text spares parsing most of a large game."""
        content = self.source.content
        stars = b"import *" in content
        self._changed |= {each for each in changed if stars or each[1].encode() in content}

    def update(self, notes: Notes) -> set[Name]:
        """Returns its names that have changed. After a failure, the next call finishes the job."""
        applied, own = self._applied, self.module.__name__
        edits = [new for _, new in self._edits()]
        if self.is_edited:
            edited = (code.co_qualname.partition(".")[0] for code in edits)
            # To its users, a class is the same when only its methods differ.
            self._changed |= {(own, name) for name in edited if not self._is_class(name)}
            codes = functions.codes_in(self.source.code)
            stuck = functions.patch(vars(self.module), applied.codes, codes)
            notes.restart += [f"{name} captures other variables now" for name in stuck]
            applied.codes |= codes
        self._listed = None  # a star may bring in other names by now
        statements = self._statements()
        lambdas = [code.co_firstlineno for code in edits if code.co_qualname.startswith("<")]
        for each in statements:
            if any(map(each.spans, lambdas)) and not self._touches_a_world(each):
                self._forget(each)  # it may have called the lambda
        writers = _writers(statements)
        for statement in (due := self._due(statements, writers)):
            self._forget(statement)
            try:
                self._run(statement, notes)
            except RunReachedError:
                applied.playing.add(statement.text)
                notes.relaunch.append(self.path.name)
                break
        if any(isinstance(each.node, ast.ClassDef) for each in due):
            gc.collect()  # or loading a save could find a class's spare definition by its name
        applied.writers |= writers
        applied.texts = {each.text for each in statements}
        changed = {each for each in self._changed if each[0] == own}
        self._loaded, self._changed = self.source, set()
        for _, name in changed:
            if isinstance(function := vars(self.module).get(name), _CACHED):
                function.cache_clear()
        return changed

    @cached_property
    def _applied(self) -> _Applied:
        statements, line = statements_of(self._loaded.tree, self.module), self._playing_line or 0
        playing = {s.text for s in statements if s.spans(line)}
        statements = _before(playing, statements)
        texts = {each.text for each in statements}
        literals = {each.writes: found for each in statements if (found := literals_of(each.node))}
        codes = functions.codes_in(self._loaded.code)
        return _Applied(codes, _writers(statements), texts, playing, literals)

    def _statements(self) -> list[Statement]:
        if self._listed is None or self._listed[0] is not self.source:
            self._listed = self.source, statements_of(self.source.tree, self.module)
        return _before(self._applied.playing, self._listed[1])

    def _edits(self) -> list[tuple[CodeType, CodeType]]:
        pairs = functions.matches(self._applied.codes, functions.codes_in(self.source.code))
        return [
            (old, new) for old, new in pairs if functions.meaning(old) != functions.meaning(new)
        ]

    def _forget(self, statement: Statement) -> None:
        """It is due from now until an update has gone through."""
        for name in statement.writes:
            self._applied.writers.pop(name, None)

    def _due(self, statements: list[Statement], writers: dict[str, list[str]]) -> list[Statement]:
        """The edited statements, those that read what they write, and all others that write it."""
        applied, own = self._applied, self.module.__name__
        variables = variables_of(self.source.tree)
        stale = {name for name, texts in writers.items() if applied.writers.get(name) != texts}
        due: set[Statement] = set()
        size = None
        while size != (size := (len(due), len(self._changed))):
            for each in statements:
                is_edited = each.text not in applied.texts and not each.writes
                follows = bool(each.writes - variables) and self._reads_changed(each)
                if is_edited or follows or each.writes & stale:
                    due.add(each)
                    if not self._touches_a_world(each):
                        stale |= each.writes
                        self._changed |= {(own, name) for name in each.writes}
                elif isinstance(each.node, FUNCTIONS) and self._any_changed(each.reads_later):
                    self._changed.add((own, each.node.name))
        return [each for each in statements if each in due]

    def _reads_changed(self, statement: Statement) -> bool:
        if statement.imports:
            return statement.imports in self._changed
        # `CONFIG = Config()` follows its class, while `inventory = Inventory()` is state.
        is_constant = all(name.isupper() for name in statement.writes)
        is_class = isinstance(statement.node, ast.ClassDef)
        return self._any_changed(statement.reads, classes_too=is_constant or is_class)

    def _any_changed(self, chains: Iterable[Chain], *, classes_too: bool = False) -> bool:
        for module, (name, *rest), value in map(self._resolved, chains):
            if isinstance(value, type):
                counts = classes_too or rest not in ([], [CALL])
            else:  # a function that is only handed on is patched wherever it has got to
                counts = bool(rest) or not isinstance(value, FunctionType)
            if counts and (module, name) in self._changed:
                return True
        return False

    def _resolved(self, chain: Chain) -> tuple[str, Chain, object]:
        """The last module that it goes through, the names from there on, and the first's value."""
        module = self.module
        while isinstance(value := vars(module).get(chain[0]), ModuleType) and len(chain) > 1:
            module, chain = value, chain[1:]
        return module.__name__, chain, value

    def _is_class(self, name: str) -> bool:
        return isinstance(vars(self.module).get(name), type)

    def _touches_a_world(self, statement: Statement) -> bool:
        chains = [*statement.reads, *((name,) for name in statement.writes)]
        return not statement.imports and any(
            isinstance(self._resolved(chain)[2], World | Scenes) for chain in chains
        )

    def _run(self, statement: Statement, notes: Notes) -> None:
        if self._touches_a_world(statement):
            notes.relaunch.append(self.path.name)
            return
        node, namespace = statement.node, vars(self.module)
        flags = self.source.code.co_flags & __future__.annotations.compiler_flag
        code = compile(ast.Module([node], []), self.path, "exec", flags, dont_inherit=True)
        before = {name: namespace.get(name) for name in statement.writes}
        exec(code, namespace)
        literals, known = literals_of(node), self._applied.literals
        kept = {name for name, _ in literals & known.get(statement.writes, set())}
        known[statement.writes] = literals
        for name in (each.name for each in ast.walk(node) if isinstance(each, _DEFINITIONS)):
            if name in before and name in namespace:
                old = before.pop(name)
                new = namespace[name] = classes.merged(old, namespace[name], notes.restart, kept)
                if isinstance(old, type) and isinstance(new, type) and new is not old:
                    classes.convert_components(_open_worlds(), old, new)


def _open_worlds() -> list[World]:
    return [each for each in instances_of(World) if is_open(each)]


def _before(playing: set[str], statements: list[Statement]) -> list[Statement]:
    """What follows the call of `run` has yet to be reached."""
    ends = (at for at, each in enumerate(statements) if each.text in playing)
    return statements[: next(ends, None)]


def _writers(statements: list[Statement]) -> dict[str, list[str]]:
    writers = defaultdict(list)
    for each in statements:
        for name in each.writes:
            writers[name].append(each.text)
    return dict(writers)
