"""Small levels written on the spot, and ways to read a loaded one back."""

import json
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from carom import LevelObject, TileGrid, TileType, Transform, World, load_level

SHARED = Path(__file__).parents[3] / "shared" / "levels"
SHEET = '<image source="sheet.png"/>'


def sheet(path, size=(32, 16), seed=1):
    """Noise in blocks of two pixels, so that any flip or shift shows."""
    blocks = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8)
    Image.fromarray(blocks.repeat(2, 0).repeat(2, 1)[: size[1], : size[0]]).save(path)


def tileset(inside="", attributes="", first=1):
    size = "" if "tilewidth" in attributes else 'tilewidth="8" tileheight="8"'
    return f'<tileset firstgid="{first}" name="t" {size} {attributes}>{SHEET}{inside}</tileset>'


def layer(cells, attributes="", inside="", name="a"):
    rows = [row.split() for row in cells.split("/")]
    data = ",".join(cell for row in rows for cell in row)
    return (
        f'<layer name="{name}" width="{len(rows[0])}" height="{len(rows)}" {attributes}>'
        f'{inside}<data encoding="csv">{data}</data></layer>'
    )


def properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    listed = (
        f'<property name="{name}" type="{kinds[type(value)]}" value="{str(value).lower()}"/>'
        for name, value in values.items()
    )
    return f"<properties>{''.join(listed)}</properties>"


def tmx(folder, *parts, size=(4, 4), attributes="", name="map.tmx"):
    """A map of 8 pixel cells, with each part on a line of its own from the third."""
    sheet(folder / "sheet.png")
    head = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<map version="1.8" orientation="orthogonal" '
        f'width="{size[0]}" height="{size[1]}" tilewidth="8" tileheight="8" {attributes}>'
    )
    (folder / name).write_text("\n".join([head, *parts, "</map>"]), encoding="utf-8")
    return folder / name


def ldtk(folder):
    """Three cells by two: a wall under two tiles, a ladder, and a door that refers to itself."""
    sheet(folder / "sheet.png")
    common = {"__cWid": 3, "__cHei": 2, "__gridSize": 8}
    walls = common | {
        "__identifier": "Walls",
        "__type": "IntGrid",
        "layerDefUid": 1,
        "__tilesetDefUid": 5,
        "intGridCsv": [0, 0, 2, 1, 0, 0],
        "autoLayerTiles": [
            {"px": [0, 8], "src": [0, 0], "f": 1, "t": 0, "a": 1},
            {"px": [4, 8], "src": [8, 0], "f": 2, "t": 1, "a": 1},
        ],
    }
    fields = [
        ("exit", "Point", {"cx": 2, "cy": 0}),
        ("twin", "Array<EntityRef>", [{"entityIid": "d"}, {"entityIid": "far"}]),
        ("title", "String", "Café"),
    ]
    door = {"__identifier": "Door", "iid": "d", "defUid": 3, "px": [12, 16], "__pivot": [0.5, 1]}
    door |= {"width": 8, "height": 12, "__tile": {"tilesetUid": 5, "x": 0, "y": 0, "w": 8, "h": 8}}
    door["fieldInstances"] = [{"__identifier": n, "__type": t, "__value": v} for n, t, v in fields]
    things = common | {"__identifier": "Things", "__type": "Entities", "layerDefUid": 2}
    things["entityInstances"] = [door]
    values = [{"value": 1, "identifier": "wall"}, {"value": 2, "identifier": "ladder"}]
    art = {"uid": 5, "relPath": "./sheet.png", "tileGridSize": 8}
    art["enumTags"] = [{"enumValueId": "Mossy", "tileIds": [1]}]
    level = {"identifier": "One", "pxWid": 24, "pxHei": 16, "worldX": 0, "worldY": 0}
    project = {
        "defs": {
            "layers": [{"uid": 1, "intGridValues": values}, {"uid": 2}],
            "entities": [{"uid": 3}],
            "tilesets": [art],
        },
        "levels": [level | {"layerInstances": [things, walls]}],
    }
    (folder / "game.ldtk").write_text(json.dumps(project, ensure_ascii=False), encoding="utf-8")
    return folder / "game.ldtk"


def load(path, world=None, **options):
    """The level, and the TileGrid and position of each of its grids."""
    world = world or World()
    level = load_level(world, path, **options)
    grids = [world.get(entity, TileGrid) for entity in level.grids]
    return level, grids, [world.get(entity, Transform).position for entity in level.grids]


def box_around(points):
    xs, ys = zip(*points, strict=True)
    return min(xs), max(xs), min(ys), max(ys)


def plain(value):
    if isinstance(value, dict):
        return {name: plain(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, TileType):
        parts = [(part.area, part.centroid) for part in value.shape.parts] if value.shape else []
        return plain(vars(value) | {"shape": parts})
    if isinstance(value, LevelObject):
        return value.id
    if isinstance(value, Path):
        return value.name
    return round(value, 2) if isinstance(value, float) else value  # XML keeps six digits


def summary(path):
    """All that loading gives, in a form that compares."""
    with warnings.catch_warnings(action="ignore"):
        level, grids, positions = load(path)
    looks = [(g.tiles.tolist(), g.tile_size, g.layer, g.visible, g.tint, g.parallax) for g in grids]
    types = [dict(grid.types) for grid in grids]
    objects = [
        (o.id, o.name, o.kind, o.position, o.angle, o.size, o.points, o.properties, o.text)
        for o in level.objects
    ]
    return plain([level.bounds, level.properties, looks, types, positions, objects])
