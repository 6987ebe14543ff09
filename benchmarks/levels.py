"""Loading a Tiled map that has a tile in every cell."""

import os
import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PIL import Image

from carom import World, load_level

from .timing import Row

SIDE = 256  # cells
MAP = """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" tiledversion="1.10.2" orientation="orthogonal" renderorder="right-down"
     width="{side}" height="{side}" tilewidth="32" tileheight="32" infinite="0"
     nextlayerid="2" nextobjectid="1">
 <tileset firstgid="1" name="Sheet" tilewidth="32" tileheight="32" tilecount="64" columns="8">
  <image source="sheet.png" width="256" height="256"/>
 </tileset>
 <layer id="1" name="Ground" width="{side}" height="{side}">
  <data encoding="csv">{cells}</data>
 </layer>
</map>
"""


def _write_map(folder: Path) -> Path:
    chance = random.Random(1)
    Image.frombytes("RGB", (256, 256), chance.randbytes(3 * 256 * 256)).save(folder / "sheet.png")
    cells = ",".join(str(chance.randint(1, 64)) for _ in range(SIDE * SIDE))
    (folder / "map.tmx").write_text(MAP.format(side=SIDE, cells=cells), encoding="utf-8")
    return folder / "map.tmx"


def _ours(path: Path) -> World:
    world = World()
    load_level(world, path, solid="Ground")
    return world


def _arcade(path: Path) -> object:
    os.environ.setdefault("ARCADE_HEADLESS", "True")  # read as arcade is imported
    import arcade

    return arcade.load_tilemap(path, lazy=True)  # like ours, it leaves uploads to the first frame


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = _write_map(Path(folder))
        label = f"Load a full {SIDE} x {SIDE} Tiled map"
        yield Row(label, partial(_ours, path), "arcade", partial(_arcade, path), rounds=3)
