"""A module's top-level statements, with the names that each reads and writes."""

import ast
import importlib.util
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import TypeAlias

Chain: TypeAlias = tuple[str, ...]  # a name, the attributes that follow it, and perhaps CALL
CALL = "()"

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    text: str  # without layout, comments and the bodies of functions, which are patched instead
    writes: frozenset[str]  # the names that it binds, or whose objects it fills
    reads: frozenset[Chain]  # as it runs
    reads_later: frozenset[Chain]  # in the functions that it defines
    imports: tuple[str, str] | None  # a module, and the name taken from it or ""

    def spans(self, line: int) -> bool:
        return self.node.lineno <= line <= (self.node.end_lineno or 0)


def statements_of(tree: ast.Module, module: ModuleType) -> list[Statement]:
    nodes = list(_flattened(tree.body, module))
    assigned = {
        name
        for node in nodes
        if isinstance(node, ast.Assign | ast.AnnAssign)
        for name in _bound(node)
    }
    return [
        Statement(
            node,
            _text(node),
            frozenset(_bound(node)) | (assigned & set(_filled(node))),
            frozenset(_chains(node, bodies=False)),
            frozenset(_chains(node, bodies=True)),
            _imported(node, module),
        )
        for node in nodes
    ]


def literals_of(node: ast.AST) -> set[tuple[str, str]]:
    """Of a class, the name and text of each attribute that is set without reading a name."""
    return {
        (name, _text(line))
        for line in (node.body if isinstance(node, ast.ClassDef) else ())
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value
        if not any(isinstance(each, ast.Name | ast.Lambda) for each in ast.walk(line.value))
        for name in _bound(line)
    }


def _flattened(body: list[ast.stmt], module: ModuleType) -> Iterator[ast.stmt]:
    """The script's main block counts as top level, and each imported name as a statement."""
    for node in body:
        if isinstance(node, ast.If) and ast.unparse(node.test) in _MAIN_GUARDS:
            yield from _flattened(
                node.body if module.__name__ == "__main__" else node.orelse, module
            )
        elif isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([each]), node) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in _aliases(node, module):
                yield ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)
        else:
            yield node


def _aliases(node: ast.ImportFrom, module: ModuleType) -> list[ast.alias]:
    source = sys.modules.get(_source_name(node, module))
    if node.names[0].name != "*" or source is None:
        return node.names
    names = vars(source).get("__all__", [name for name in vars(source) if name[0] != "_"])
    return [ast.copy_location(ast.alias(name), node) for name in names]


def _source_name(node: ast.ImportFrom, module: ModuleType) -> str:
    return importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)


def _imported(node: ast.stmt, module: ModuleType) -> tuple[str, str] | None:
    if isinstance(node, ast.ImportFrom):
        return _source_name(node, module), node.names[0].name
    return (node.names[0].name, "") if isinstance(node, ast.Import) else None


def _text(node: object) -> str:
    if isinstance(node, list):
        return f"[{','.join(map(_text, node))}]"
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.Lambda):
        return f"lambda {_text(node.args)}"
    if isinstance(node, FUNCTIONS):
        # A method that starts to use super() needs a cell for its class, which no patch can add.
        uses_class = any(isinstance(n, ast.Name) and n.id == "super" for n in ast.walk(node))
        return f"def {_text([node.name, uses_class, node.decorator_list, node.args])}"
    return type(node).__name__ + _text([value for _, value in ast.iter_fields(node)])


def _children(node: ast.AST, *, bodies: bool) -> Iterator[ast.AST]:
    if isinstance(node, FUNCTIONS) and not bodies:
        return iter([*node.decorator_list, node.args])
    if isinstance(node, ast.Lambda) and not bodies:
        return iter([node.args])
    return ast.iter_child_nodes(node)


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    elif not isinstance(node, (ast.Lambda, *_COMPREHENSIONS)):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)


def _filled(node: ast.AST) -> Iterator[str]:
    """The `TABLE` of `TABLE[key] = value`, `TABLE.size = 3` and `TABLE.append(item)`."""
    target: ast.AST | None = None
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        target = node.value.func if isinstance(node.value.func, ast.Attribute) else None
    elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        target = node
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    if isinstance(target, ast.Name):
        yield target.id
    if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        for child in ast.iter_child_nodes(node):
            yield from _filled(child)


def _chains(node: ast.AST, *, bodies: bool) -> Iterator[Chain]:
    attributes: Chain = ()
    if isinstance(node, ast.Call):
        for argument in (*node.args, *node.keywords):
            yield from _chains(argument, bodies=bodies)
        node, attributes = node.func, (CALL,)
    while isinstance(node, ast.Attribute):
        attributes, node = (node.attr, *attributes), node.value
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield (node.id, *attributes)
    for child in _children(node, bodies=bodies):
        yield from _chains(child, bodies=bodies)
