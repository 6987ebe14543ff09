"""The rules that hold the package together."""

import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

import carom

ROOT = Path(__file__).parents[2]
LAYERS = ["engine", "components", "systems"]


def imports(folder):
    """Each import under `folder`: its file, the module's full name and whether it is relative."""
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(["carom", *path.relative_to(ROOT).parent.parts])
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name, False) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                name = "." * node.level + (node.module or "")
                yield path, importlib.util.resolve_name(name, package), node.level > 0


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way_and_are_relative(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for path, module, relative in imports(layer):
        top, below, *_ = [*module.split("."), None]
        if top in ("carom", *LAYERS):
            assert relative, f"{path} imports {module} by its full name"
            assert below in allowed, f"{path} imports {module}"


def test_demos_use_only_the_public_import():
    for path, module, _ in imports("demos"):
        assert not module.startswith("carom.") or module.startswith("carom.demos"), path


def test_every_public_name_is_listed_and_documented():
    public = {
        name
        for name, value in vars(carom).items()
        if not name.startswith("_") and not isinstance(value, type(carom))
    }
    assert sorted(public) == sorted(carom.__all__)
    assert [name for name in public if not getattr(carom, name).__doc__] == []


def test_simulation_imports_neither_arcade_nor_the_level_readers():
    program = """
import sys
from carom import *
world = World(MovementSystem(), RenderSystem())
world.spawn(Transform(), Velocity((1, 0)), ConvexShape.box(1, 1), Fill("red"))
world.step(2)
print(sorted({"arcade", "pyglet", "shapely", "carom.levels.read"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "[]\n"
