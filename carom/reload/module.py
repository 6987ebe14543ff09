"""One of the game's modules, of which a reload runs only the statements that an edit reaches.

Running all of it again would reset its variables, and make second classes and second worlds.
"""

import __future__

import ast
import functools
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
from .statements import CALL, FUNCTIONS, Chain, Statement, literals_of, statements_of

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

    def __init__(self, module: ModuleType, path: Path) -> None:
        self._module, self.path, self.content = module, path, path.read_bytes()
        self.has_stars = b"import *" in self.content

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.content, self.path)

    @cached_property
    def code(self) -> CodeType:
        return compile(self.tree, self.path, "exec", dont_inherit=True)

    @cached_property
    def codes(self) -> functions.Codes:
        return functions.codes_in(self.code)

    @cached_property
    def variables(self) -> set[str]:
        """The names that functions assign to."""
        nodes = ast.walk(self.tree) if b"global" in self.content else ()
        return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}

    @cached_property
    def statements(self) -> list[Statement]:
        return statements_of(self.tree, self._module)


@dataclass
class _Applied:
    """What the module now holds. Nothing is forgotten, so a half-written file does no harm."""

    codes: functions.Codes
    writers: dict[str, list[str]]  # the text of the statements behind each name
    texts: set[str]
    playing: Statement | None  # the one that has called `run`
    literals: dict[frozenset[str], set[tuple[str, str]]]  # of each class, by the name that it binds


class GameModule:
    def __init__(self, module: ModuleType, path: Path, playing_line: int | None) -> None:
        """`playing_line` is where its top level waits for `run` to return, if it does."""
        self.module, self.path, self._playing_line = module, path, playing_line
        self._loaded = self.source = Source(module, path)
        self._changed: set[Name] = set()  # that its statements have yet to follow

    @property
    def is_edited(self) -> bool:
        return self.source is not self._loaded

    @property
    def is_due(self) -> bool:
        return self.is_edited or bool(self._changed)

    def read(self) -> None:
        """Raises for a syntax error, before anything has changed."""
        source = Source(self.module, self.path)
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
        content, stars = self.source.content, self.source.has_stars
        self._changed |= {each for each in changed if stars or each[1].encode() in content}

    def update(self, notes: Notes) -> set[Name]:
        """Returns its names that have changed. After a failure, the next call finishes the job."""
        applied, own = self._applied, self.module.__name__
        edits = [new for _, new in self._edits()]
        if self.is_edited:
            edited = (code.co_qualname.partition(".")[0] for code in edits)
            # To its users, a class is the same when only its methods differ.
            self._changed |= {(own, name) for name in edited if not self._is_class(name)}
            stuck = functions.patch(vars(self.module), applied.codes, self.source.codes)
            notes.restart += [f"{name} captures other variables now" for name in stuck]
            applied.codes |= self.source.codes
        if self.source.has_stars:  # which may bring in other names by now
            self.source.statements = statements_of(self.source.tree, self.module)
        if applied.playing and (playing := self._playing()):
            notes.relaunch += [self.path.name] * (playing.text != applied.playing.text)
            applied.playing = playing
        statements = self._statements()
        lambdas = [code.co_firstlineno for code in edits if code.co_qualname.startswith("<")]
        for each in statements:
            if any(map(each.spans, lambdas)) and not self._touches_a_world(each):
                self._forget(each)  # it may have called the lambda
        writers = _writers(statements)
        for statement in self._due(statements, writers):
            self._forget(statement)
            try:
                self._run(statement, notes)
            except RunReachedError:
                applied.playing = statement
                notes.relaunch.append(self.path.name)
                break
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
        listed, line = self._loaded.statements, self._playing_line or 0
        playing = next((each for each in listed if each.spans(line)), None)
        statements = listed[: listed.index(playing)] if playing else listed
        literals = {each.writes: found for each in statements if (found := literals_of(each.node))}
        texts = {each.text for each in statements}
        return _Applied(dict(self._loaded.codes), _writers(statements), texts, playing, literals)

    def _playing(self) -> Statement | None:
        """The statement that has called `run`, or what an edit has made of it."""
        if (old := self._applied.playing) is None:
            return None
        listed, calls = self.source.statements, {each for each in old.reads if each[-1] == CALL}
        alike = [each for each in listed if each.text == old.text]
        return next(iter(alike or [each for each in listed[::-1] if each.reads & calls]), None)

    def _statements(self) -> list[Statement]:
        """What follows the call of `run` has yet to be reached."""
        listed, playing = self.source.statements, self._playing()
        return listed[: listed.index(playing)] if playing else listed

    def _edits(self) -> list[tuple[CodeType, CodeType]]:
        pairs = functions.matches(self._applied.codes, self.source.codes)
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
        variables = self.source.variables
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


def _writers(statements: list[Statement]) -> dict[str, list[str]]:
    writers = defaultdict(list)
    for each in statements:
        for name in each.writes:
            writers[name].append(each.text)
    return dict(writers)
