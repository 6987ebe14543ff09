"""From a file of either editor to a plan."""

import os
from pathlib import Path
from typing import Any

from ..engine.vector import Vec2
from .common.description import Description
from .common.files import Files
from .ldtk.project import read_ldtk
from .plan import Plan
from .solidity import Solidity
from .tiled.map import read_tiled


def read_plan(path: Path, level: str | None, solid: Any, corner: Vec2, claimed: set[str]) -> Plan:
    files = Files()
    description = _describe(path, level, files)
    return Plan(description, Solidity(solid, description), corner, claimed, files)


def _describe(path: Path, level: str | None, files: Files) -> Description:
    root = files.document(path)
    if "layerInstances" in root.values:  # one level's own file, in a folder beside its project
        folder = os.path.abspath(root.file.parent)
        project = files.document(Path(f"{folder}.ldtk"), root)
        return read_ldtk(project, root.text("identifier"), files)
    if "defs" in root:
        return read_ldtk(root, level, files)
    if level is not None:
        raise root.error(f"A Tiled map is a single level, so leave out level={level!r}.")
    return read_tiled(root, files)
