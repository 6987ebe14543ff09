"""Tiled maps. Expected positions are worked out by hand from the format's reference."""

import base64
import gzip
import json
import math
import unicodedata
import zlib
from pathlib import Path

import numpy as np
import pytest
import zstandard
from level_files import SHARED, box_around, layer, load, properties, sheet, summary, tileset, tmx

from carom import (
    CaromError,
    Chain,
    CompoundShape,
    ConvexShape,
    OverlapBegan,
    PhysicsSystem,
    RigidBody,
    Transform,
    World,
    load_level,
)

SMALL, ASSETS = SHARED / "small", SHARED / "rs-tiled" / "assets"
MAPS = sorted([*SHARED.rglob("*.tmx"), *SHARED.rglob("map*.json")])
ORTHOGONAL = [path for path in MAPS if "orthogonal" in path.read_text(encoding="utf-8")]
TWINS = [path for path in ORTHOGONAL if path.name == "map.tmx"]
H = 1 << 31


def short(path):
    return "/".join(path.parts[-2:])


def shaped(index, *objects, inside=""):
    return f'<tile id="{index}">{inside}<objectgroup>{"".join(objects)}</objectgroup></tile>'


def objects(*listed, attributes=""):
    return f'<objectgroup name="things" {attributes}>{"".join(listed)}</objectgroup>'


def world_box(thing):
    corners = [point for part in thing.shape.parts for point in part.points]
    return box_around(map(thing.transform.to_world, corners))


@pytest.mark.filterwarnings("ignore:.*is left out")
@pytest.mark.slow
def test_every_public_orthogonal_map_loads():
    assert len(ORTHOGONAL) == 67
    for path in ORTHOGONAL:
        with World() as world:
            assert min(load_level(world, path).size) > 0, path


@pytest.mark.parametrize("path", TWINS, ids=short)
@pytest.mark.slow
def test_twins_in_xml_and_json_give_the_same_world(path):
    assert summary(path) == summary(path.with_suffix(".json"))


@pytest.mark.parametrize("name", ["base64", "base64_gzip", "base64_zlib", "base64_zstandard"])
def test_every_encoding_of_a_public_map_gives_the_same_tiles(name):
    text = (ASSETS / "tiled_csv.tmx").read_text().split('"csv">')[1].split("<")[0]
    rows = np.array(text.split(","), int).reshape(100, 100)
    assert (load(ASSETS / f"tiled_{name}.tmx")[1][0].tiles == rows[::-1].T).all()


@pytest.mark.parametrize(
    ("compression", "pack"),
    [("", bytes), ("zlib", zlib.compress), ("gzip", gzip.compress), ("zstd", zstandard.compress)],
)
def test_chunks_of_an_infinite_map_land_where_they_were_drawn(tmp_path, compression, pack):
    def chunk(x, y, *cells):
        data = base64.b64encode(pack(np.array(cells, "<u4").tobytes())).decode()
        return f'<chunk x="{x}" y="{y}" width="2" height="1">{data}</chunk>'

    data = f'<data encoding="base64" compression="{compression}">'
    body = f"<layer>{data}{chunk(-2, -1, 1, 2)}{chunk(2, 1, 3, 4)}</data></layer>"
    level, [grid], [position] = load(tmx(tmp_path, tileset(), body, attributes='infinite="1"'))
    assert grid.tiles.T[::-1].tolist() == [[1, 2, 0, 0, 0, 0], [0] * 6, [0, 0, 0, 0, 3, 4]]
    assert position == (-16, 16)
    assert level.bounds == ((-16, 16), (32, 40))


def test_a_collision_shape_follows_its_picture_through_all_eight_flips():
    _, [grid], _ = load(SMALL / "flips8.tmx")
    found = [
        box_around(point * 32 - (16, 16) for point in grid.type_of(grid[x, 0]).shape.points)
        for x in range(8)
    ]
    assert found == [
        (-16, 0, 8, 16),
        (-16, -8, 0, 16),  # diagonal
        (-16, 0, -16, -8),  # vertical
        (-16, -8, -16, 0),
        (0, 16, 8, 16),  # horizontal
        (8, 16, 0, 16),
        (0, 16, -16, -8),
        (8, 16, -16, 0),
    ]


def test_objects_keep_their_shape_and_rotation():
    level, _, _ = load(SMALL / "objects.tmx")
    assert world_box(level.object("rot")) == pytest.approx((0, 32, 224, 288))
    assert world_box(level.object("ellipse")) == pytest.approx((32, 96, 256, 288))
    assert level.object("ellipse").shape.area == pytest.approx(math.pi * 32 * 16, rel=0.01)
    assert level.object("poly").points == ((32, 288), (96, 288), (96, 256))
    assert level.object("label").text == "hi"


def test_points_lines_capsules_and_tangled_polygons(tmp_path):
    level, _, _ = load(
        tmx(
            tmp_path,
            objects(
                '<object x="3" y="4"><point/></object>',
                '<object x="3" y="4" rotation="90"><polyline points="0,0 8,0 8,8"/></object>',
                '<object width="4" height="12"><capsule/></object>',
                '<object><polygon points="0,0 8,8 8,0 0,8"/></object>',
                '<object><polygon points="0,0 8,0 4,2 4,8"/></object>',
            ),
        ),
        position=(100, 0),
    )
    point, line, capsule, bow, dart = level.objects
    assert (point.position, point.shape) == ((103, 28), None)
    assert isinstance(line.shape, Chain)
    assert np.allclose(line.points, [(103, 28), (103, 20), (95, 20)])
    assert capsule.shape == ConvexShape.capsule((0, -4), (0, 4), 2)
    assert isinstance(dart.shape, CompoundShape)
    assert (bow.shape.area, dart.shape.area) == pytest.approx((32, 20))


def test_both_shapes_of_a_tile_collide():
    world = World(PhysicsSystem(), units_per_metre=32)
    load_level(world, SMALL / "two_shapes.tmx")
    balls = [
        world.spawn(Transform((x, 40)), ConvexShape.circle(2), RigidBody()) for x in (4, 16, 28)
    ]
    world.step(60)
    left, middle, right = (world.get(ball, Transform).y for ball in balls)
    assert (left, right) == pytest.approx((34, 34), abs=0.3)
    assert middle < 0


def test_offsets_add_up_and_hidden_groups_hide():
    _, grids, positions = load(SMALL / "offsets.tmx")
    assert positions == [(10, -4), (7, 0)]
    assert [grid.visible for grid in grids] == [True, False]


def test_layers_of_one_name_both_load():
    level, grids, _ = load(SMALL / "same_name_in_groups.tmx", solid="g2/w")
    assert [grid.tiles.tolist() for grid in grids] == [[[1], [0]], [[0], [1]]]
    assert [grid.type_of(1).solid for grid in grids] == [False, True]
    assert [level.grid("g1/w"), level.grid("g2/w")] == level.grids


def test_parallax_multiplies_and_the_top_object_layer_is_drawn_at_zero(tmp_path):
    group = '<group parallaxx="0.5">' + layer("1", 'parallaxx="0.5"') + "</group>"
    path = tmx(tmp_path, tileset(), group, objects(), layer("1"), attributes='parallaxoriginy="8"')
    _, (back, front), _ = load(path, position=(5, 0))
    assert (back.parallax, back.parallax_origin) == ((0.25, 1), (5, 24))
    assert (back.layer, front.layer) == (-1, 1)


def test_properties_have_their_types():
    [thing] = load(ASSETS / "tiled_class_property.tmx")[0].objects
    assert thing.properties == {"class property": {"test_property_1": 3}, "empty property": {}}
    first, second = load(ASSETS / "tiled_object_property.tmx")[0].objects
    assert first.properties["object property"] is second
    assert second.properties["object property"] is None
    level, _, _ = load(SHARED / "pytiled_parser/tests/test_cross_template/map.tmx")
    assert level.properties["color property"] == (0x49, 0xFC, 0xFF, 0xFF)
    assert level.properties["int property"] == 13
    assert isinstance(level.properties["file property"], Path)
    nested = load(ASSETS / "tiled_object_nested_list_property.tmx")[0].objects[0].properties
    assert nested["list property"][2:4] == [True, [False, True, [False, True]]]


def test_tile_properties_reach_the_tile_type(tmp_path):
    ice = properties(friction=0.0, restitution=0.5, one_way=True, hot=False)
    tiles = f'<tile id="0" type="ice">{ice}</tile><tile id="1">{properties(sensor=True)}</tile>'
    _, [grid], _ = load(tmx(tmp_path, tileset(tiles), layer("1 2 3")))
    ice, coin, flower = (grid.type_of(tile) for tile in (1, 2, 3))
    assert (ice.solid, ice.one_way, ice.friction, ice.restitution) == (True, True, 0, 0.5)
    assert ice.data["hot"] is False
    assert ice.data["class"] == "ice"
    assert coin.sensor
    assert not flower.solid


@pytest.mark.parametrize(
    ("solid", "expected"),
    [
        (None, [[True, False, False], [True, True, False]]),
        ("a", [[True, True, False], [False, False, False]]),
        (["rock"], [[False, True, False], [False, True, False]]),
        (True, [[True, True, False], [True, True, False]]),
        ([], [[False] * 3] * 2),
    ],
)
def test_what_is_solid(tmp_path, solid, expected):
    tiles = shaped(0, '<object width="8" height="4"/>') + '<tile id="1" type="rock"/>'
    tiles += f'<tile id="2">{properties(solid=False)}</tile>'
    marked = layer("1 2 3", inside=properties(solid=True), name="b")
    _, grids, _ = load(tmx(tmp_path, tileset(tiles), layer("1 2 3"), marked), solid=solid)
    assert [[grid.type_of(tile).solid for tile in (1, 2, 3)] for grid in grids] == expected


def test_a_tall_tile_collides_above_its_cell_but_a_slip_of_the_hand_does_not(tmp_path):
    tall = shaped(0, '<object x="-0.4" y="4" width="8.8" height="12"/>')
    path = tmx(tmp_path, tileset(tall, 'tilewidth="8" tileheight="16"'), layer("1"), size=(1, 1))
    _, (own, above), positions = load(path)
    assert positions == [(0, 0), (0, 8)]
    assert box_around(own.type_of(1).shape.points) == (0, 1, 0, 1)
    assert box_around(above.type_of(1).shape.points) == (0, 1, 0, 0.5)
    assert not above.visible


def test_animations_are_flipped_with_their_tile(tmp_path):
    frames = '<frame tileid="0" duration="100"/><frame tileid="1" duration="250"/>'
    tiles = tileset(f'<tile id="0"><animation>{frames}</animation></tile>')
    _, [grid], _ = load(tmx(tmp_path, tiles, layer(f"{H + 1} {H + 2}")))
    first, second = (grid.type_of(grid[x, 0]).image for x in (0, 1))
    assert first.frames == ((first.picture, 0.1), (second.picture, 0.25))


def test_an_object_overrides_its_template_in_either_format(tmp_path):
    (tmp_path / "t").mkdir()
    art = {"image": "../sheet.png", "tilewidth": 16, "tileheight": 16}
    (tmp_path / "t/art.tsj").write_text(json.dumps(art))
    (tmp_path / "t/crate.tx").write_text(
        '<template><tileset firstgid="1" source="art.tsj"/><object gid="2" type="crate" '
        f'width="16" height="16">{properties(mass=1, lid=True)}</object></template>'
    )
    crate = f'<object template="t/crate.tx" x="4" y="24" width="8">{properties(mass=5)}</object>'
    [thing] = load(tmx(tmp_path, tileset(), objects(crate)))[0].objects
    assert (thing.kind, thing.properties) == ("crate", {"mass": 5, "lid": True})
    assert (world_box(thing), thing.picture.size) == ((4, 12, 8, 24), (16, 16))


def test_a_game_spawns_its_classes_and_solid_objects_become_bodies(tmp_path):
    things = objects('<object type="hero" gid="1" y="8"/>', '<object width="32" height="4"/>')
    world = World()
    hero = {"hero": lambda world, thing: world.spawn(thing.transform, thing.shape, RigidBody())}
    level = load_level(world, tmx(tmp_path, tileset(), things), solid="things", spawn=hero)
    kinds = [world.get(thing.entity, RigidBody).kind for thing in level.objects]
    assert (kinds, level.grids) == (["dynamic", "static"], [])
    assert sorted(level.entities) == sorted(thing.entity for thing in level.objects)


def test_an_id_from_numpy_is_the_objects_entity_and_a_flag_is_not(tmp_path):
    things = objects('<object type="one"/>', '<object type="none"/>')
    spawn = {"one": lambda world, thing: np.int64(world.spawn()), "none": lambda world, thing: True}
    level = load_level(World(), tmx(tmp_path, tileset(), things), spawn=spawn)
    assert [thing.entity for thing in level.objects] == [*level.entities, None]


def test_old_json_keeps_properties_in_tables(tmp_path):
    sheet(tmp_path / "sheet.png")
    size = {"tilewidth": 8, "tileheight": 8, "width": 1, "height": 1}
    art = size | {"firstgid": 1, "image": "sheet.png", "tileproperties": {"1": {"hp": 3}}}
    cells = size | {"type": "tilelayer", "data": [2]}
    old = size | {"orientation": "orthogonal", "tilesets": [art], "layers": [cells]}
    (tmp_path / "old.json").write_text(json.dumps(old | {"properties": {"title": "Old"}}))
    level, [grid], _ = load(tmp_path / "old.json")
    assert (level.properties, grid.type_of(2).data) == ({"title": "Old"}, {"hp": 3})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_marks_line_ends_backslashes_and_accents_change_nothing(tmp_path, encoding):
    path = tmx(tmp_path, tileset(), layer("1 2/3 4"), objects('<object name="Café"/>'))
    expected = summary(path)
    (tmp_path / "décor").mkdir()
    (tmp_path / "sheet.png").rename(tmp_path / "décor/été.png")
    text = path.read_text(encoding="utf-8").replace(' encoding="UTF-8"', "").replace("\n", "\r\n")
    text = text.replace("sheet.png", unicodedata.normalize("NFD", "décor\\été.png"))
    path.write_bytes(text.encode(encoding))
    assert summary(path) == expected


@pytest.mark.parametrize("path", sorted(set(MAPS) - set(ORTHOGONAL)), ids=short)
def test_other_orientations_are_named(path):
    with pytest.raises(CaromError, match=r"This map is (hexagonal|oblique)"):
        load(path)


def test_tiles_written_as_elements(tmp_path):
    body = '<layer width="3" height="1"><data><tile gid="2"/><tile/><tile gid="5"/></data></layer>'
    assert load(tmx(tmp_path, tileset(), body))[1][0].tiles.tolist() == [[2], [0], [5]]


def test_a_ball_falls_through_a_sensor_object_and_rests_on_a_tile_object(tmp_path):
    tiles = tileset(shaped(0, '<object y="4" width="8" height="4"/>'))
    zone = f'<object name="zone" y="8" width="32" height="4">{properties(sensor=True)}</object>'
    ledge = '<object gid="1" y="32" width="32" height="16"/>'
    world = World(PhysicsSystem(), units_per_metre=8)
    level = load_level(world, tmx(tmp_path, tiles, objects(zone, ledge)))
    ball = world.spawn(Transform((16, 30)), ConvexShape.circle(2), RigidBody())
    entered = []
    for _ in range(90):
        world.step()
        entered += [{event.a, event.b} for event in world.events(OverlapBegan)]
    assert entered == [{ball, level.object("zone").entity}]
    assert world.get(ball, Transform).y == pytest.approx(10, abs=0.1)
