"""LDtk projects, against a plain reading of their JSON."""

import functools
import json

import numpy as np
import pytest
from level_files import SHARED, ldtk, load, summary
from PIL import Image

from carom import NotFoundError, TileGrid, World, load_level

PROJECTS = sorted((SHARED / "ldtk").glob("*.ldtk"))
PLATFORMER = SHARED / "ldtk" / "Typical_2D_platformer_example.ldtk"


def levels_of(path):
    for level in json.loads(path.read_bytes())["levels"]:
        own = level["externalRelPath"]
        yield json.loads((path.parent / own).read_bytes()) if own else level


def pixels_of(grid):
    """The grid's pictures side by side."""
    cell = int(grid.tile_size.x)
    whole = Image.new("RGBA", (grid.width * cell, grid.height * cell))
    for (x, y), tile in np.ndenumerate(grid.tiles[:, ::-1]):
        if image := grid.type_of(tile).image:
            whole.paste(image.picture.image(), (x * cell, y * cell))
    return whole


@functools.cache
def atlas(path):
    return np.array(Image.open(path).convert("RGBA"))


def painted(layer, folder):
    cell = layer["__gridSize"]
    whole = Image.new("RGBA", (layer["__cWid"] * cell, layer["__cHei"] * cell))
    for tile in layer["autoLayerTiles"] + layer["gridTiles"]:
        art = atlas(folder / layer["__tilesetRelPath"])
        (x, y), across, down = tile["src"], 1 - 2 * (tile["f"] & 1), 1 - (tile["f"] & 2)
        part = art[y : y + cell, x : x + cell][::down, ::across].copy()
        part[..., 3] = np.round(part[..., 3] * float(tile["a"]))
        whole.alpha_composite(Image.fromarray(part), tuple(tile["px"]))
    return whole


@pytest.mark.filterwarnings("ignore:.*is left out")
@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.stem)
@pytest.mark.slow
def test_every_public_level_has_its_values_pictures_and_entities(path):
    for source in levels_of(path):
        world = World()
        level = load_level(world, path, level=source["identifier"])
        entities = [each for layer in source["layerInstances"] for each in layer["entityInstances"]]
        assert {thing.id for thing in level.objects} == {each["iid"] for each in entities}
        for layer in source["layerInstances"]:
            if layer["__type"] == "Entities":
                continue
            grid = world.get(level.grid(layer["__identifier"]), TileGrid)
            kinds = [grid.type_of(tile) for tile in grid.tiles.T[::-1].flat]
            values = layer["intGridCsv"] or [0] * len(kinds)
            assert [kind.data["value"] if kind.solid else 0 for kind in kinds] == values
            assert pixels_of(grid).tobytes() == painted(layer, path.parent).tobytes()


def test_an_entity_stands_on_its_pivot_and_has_its_fields(tmp_path):
    level, _, positions = load(ldtk(tmp_path), position=(100, 0))
    door = level.object("Door")
    assert (door.position, door.size, positions[0]) == ((112, 6), (8, 12), (100, 0))
    assert door.properties == {"exit": (120, 12), "twin": [door, "far"], "title": "Café"}


@pytest.mark.parametrize(("solid", "ladder"), [(None, True), ("Walls", True), ("wall", False)])
def test_values_are_solid_and_the_art_around_them_is_not(tmp_path, solid, ladder):
    _, (grid, _), _ = load(ldtk(tmp_path), solid=solid)
    wall, moss, rungs = (grid.type_of(grid[cell]) for cell in [(0, 0), (1, 0), (2, 1)])
    assert (wall.solid, moss.solid, rungs.solid) == (True, False, ladder)
    assert wall.data == {"class": "wall", "value": 1, "tags": ["Mossy"]}
    assert grid[2, 1] == 2


def test_other_levels_join_as_in_the_editor():
    level, _, _ = load(PLATFORMER)
    assert level.others == {"Top": (352, 336), "Bottom": (80, -256), "World_Level_3": (848, 16)}
    with pytest.raises(NotFoundError, match="Did you mean 'Bottom'"):
        load(PLATFORMER, level="botom")


def test_a_level_loads_from_its_own_file():
    level, _, _ = load(SHARED / "ldtk/SeparateLevelFiles/World_Level_1.ldtkl")
    assert level.name == "World_Level_1"
    assert level.others == {"World_Level_0": (-240, 0), "World_Level_2": (240, 0)}


def test_a_level_finds_its_project_from_a_path_that_goes_up(tmp_path, monkeypatch):
    [own] = json.loads(ldtk(tmp_path).read_bytes())["levels"]
    (tmp_path / "game/code").mkdir(parents=True)
    (tmp_path / "game/One.ldtkl").write_text(json.dumps(own))
    monkeypatch.chdir(tmp_path / "game/code")
    level, _, _ = load("../One.ldtkl")
    assert (level.name, level.object("Door").id) == ("One", "d")


def test_a_background_is_cropped_and_scaled(tmp_path):
    project = json.loads((path := ldtk(tmp_path)).read_bytes())
    placing = {"topLeftPx": [2, 4], "scale": [2, 1], "cropRect": [8, 0, 10, 6]}
    project["levels"][0] |= {"bgRelPath": "sheet.png", "__bgPos": placing}
    path.write_text(json.dumps(project))
    _, (back, *_), (position, *_) = load(path)
    assert (position, back.tile_size, back.type_of(1).image.picture.size) == (
        (2, 6),
        (20, 6),
        (10, 6),
    )


def test_a_byte_order_mark_and_backslashes_change_nothing(tmp_path):
    expected = summary(path := ldtk(tmp_path))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"./", b".\\\\") + b"\r\n")
    assert summary(path) == expected
