"""Bad levels: each gives an error that names the file and the place, and changes nothing."""

import base64
import json
import random
import re
import struct
import tracemalloc
import zlib

import pytest
import zstandard
from level_files import layer, ldtk, load, properties, tileset, tmx

from carom import CaromError, LimitError, Transform, World, load_level


def refused(path, pattern, kind=CaromError, **options):
    world = World()
    kept = world.spawn(Transform())
    with pytest.raises(kind, match=pattern):
        load_level(world, path, **options)
    assert [entity for entity, _ in world.query(Transform)] == [kept]


def packed(content, compression, width=1):
    data = f'<data encoding="base64" compression="{compression}">'
    text = base64.b64encode(content).decode()
    return f'<layer name="a" width="{width}" height="{width}">{data}{text}</data></layer>'


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (layer("9"), "'a': No tileset has tile 9"),
        (layer("1 x"), "'a': Its tiles must be whole numbers"),
        (layer("1 1/1"), "'a': 2 x 2 cells need 4 tiles, but there are 3"),
        (layer("1", 'opacity="nan"'), "'opacity' must be a number from 0 to 1"),
        (layer("1", inside=properties(friction="high")), "Tile 1: TileType.friction must be"),
        (packed(zlib.compress(bytes(4))[:-3], "zlib"), "Its tiles are damaged"),
        (packed(bytes(4), "lzma"), "'compression' is 'lzma'"),
        ('<tileset firstgid="20" source="gone.tsx"/>', "There is no file .*gone.tsx"),
        ('<objectgroup><object id="7" x="far"/></objectgroup>', r"\(id 7\): 'x' must be a number"),
    ],
)
def test_an_error_names_the_file_and_the_line(tmp_path, part, message):
    refused(tmx(tmp_path, tileset(), layer("1"), part), rf"map\.tmx, line 5.*{message}")


def test_a_missing_or_damaged_tileset_image(tmp_path):
    path, image = tmx(tmp_path, tileset(), layer("1")), tmp_path / "sheet.png"
    image.write_bytes(image.read_bytes()[:200])
    refused(path, r"map\.tmx, line 3.*sheet\.png is damaged")
    image.unlink()
    refused(path, r"map\.tmx, line 3.*no file .*sheet\.png", FileNotFoundError)


def test_a_missing_backdrop_is_only_a_warning(tmp_path):
    path = tmx(tmp_path, '<imagelayer name="sky"><image source="gone.png"/></imagelayer>')
    with pytest.warns(UserWarning, match=r"line 3.*'sky'.*gone\.png"):
        assert load(path)[1] == []


def test_a_template_that_includes_itself(tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / f"{name}.tx").write_text(
            f'<template><object template="{other}.tx"/></template>'
        )
    path = tmx(tmp_path, '<objectgroup><object template="a.tx"/></objectgroup>')
    refused(path, r"b\.tx, line 1.*a\.tx includes itself")


def test_wrong_arguments(tmp_path):
    path = tmx(tmp_path, tileset(), layer("1", name="Ground"))
    refused(path, "Did you mean 'Ground'", solid=["ground"])
    refused(path, "solid must be", solid=5)
    refused(path, "spawn must map", spawn={"a": 1})
    refused(path, "single level", level="One")
    refused(path, "position", position=(0, float("nan")))
    refused(tmp_path, "There is no file")
    refused(None, "path must be")


def test_an_error_in_a_spawn_function_undoes_the_whole_level(tmp_path):
    def fail(world, thing):
        world.spawn(Transform())
        raise ZeroDivisionError("mine")

    path = tmx(tmp_path, tileset(), layer("1"), '<objectgroup><object type="x"/></objectgroup>')
    refused(path, "mine", ZeroDivisionError, spawn={"x": fail})


FAR_APART = "".join(f'<chunk x="{at}" y="{at}" width="1" height="1">1</chunk>' for at in (0, 9000))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: packed(zlib.compress(bytes(1 << 24)), "zlib"), "there are more"),
        (lambda: packed(zstandard.compress(bytes(1 << 24)), "zstd"), "there are more"),
        (lambda: packed(b"", "zlib", 16000), "16,000 x 16,000 cells is too much"),
        (lambda: f'<layer><data encoding="csv">{FAR_APART}</data></layer>', "9,001 x 9,001"),
        (lambda: "<group>" * 5000 + "</group>" * 5000, "nested more than 100 deep"),
    ],
)
def test_limits_hold_before_memory_is_taken(tmp_path, make, message):
    path = tmx(tmp_path, make())
    tracemalloc.start()
    try:
        refused(path, message)
        assert tracemalloc.get_traced_memory()[1] < 1 << 22
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("side", [9000, 100_000])
def test_a_huge_image_is_refused_by_its_header(tmp_path, side):
    path, image = tmx(tmp_path, tileset(), layer("1")), tmp_path / "sheet.png"
    png = image.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    image.write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    refused(path, r"line 3.*8,192", LimitError)


@pytest.mark.parametrize(
    "text", ['<!DOCTYPE map [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><map>&b;</map>', "[" * 100_000]
)
def test_entities_and_endless_nesting_are_refused(tmp_path, text):
    (tmp_path / "bad.tmx").write_text(text)
    refused(tmp_path / "bad.tmx", r"bad\.tmx", LimitError)


def full_tmx(folder):
    tile = (
        '<tile id="0"><animation><frame tileid="1" duration="50"/></animation><objectgroup>'
        '<object x="1" y="1" width="6" height="6"><ellipse/></object>'
        '<object x="0" y="0" rotation="10"><polygon points="0,0 8,0 4,2 4,8"/></object>'
        f"</objectgroup>{properties(friction=0.5)}</tile>"
    )
    things = (
        '<objectgroup name="o" offsetx="2"><object id="1" gid="1" x="1" y="9" width="8" '
        'height="4"/><object id="2" x="3" y="3"><polyline points="0,0 4,4 8,0"/></object>'
        '</objectgroup><imagelayer opacity="0.5" parallaxx="2"><image source="sheet.png"/>'
        "</imagelayer>"
    )
    cells = packed(zlib.compress(struct.pack("<I", 2)), "zlib")
    return tmx(
        folder, tileset(tile, 'margin="0" spacing="0"'), layer("1 2147483649"), cells, things
    )


def full_tmj(folder):
    tmx(folder)
    size = {"width": 2, "height": 1, "tilewidth": 8, "tileheight": 8}
    art = size | {"firstgid": 1, "image": "sheet.png", "tiles": [{"id": 0, "type": "rock"}]}
    cells = {
        "type": "tilelayer",
        "name": "Café",
        "chunks": [size | {"x": 0, "y": 0, "data": [1, 2]}],
    }
    notes = [{"name": "n", "type": "class", "value": {"a": {"b": 1}}}]
    thing = {"id": 1, "x": 1, "polygon": [{"x": x, "y": x * x} for x in range(3)]}
    things = {"type": "objectgroup", "objects": [thing | {"properties": notes}]}
    layers = [{"type": "group", "tintcolor": "#ff8800", "layers": [cells, things]}]
    whole = size | {"orientation": "orthogonal", "tilesets": [art], "layers": layers}
    (folder / "map.tmj").write_text(json.dumps(whole, ensure_ascii=False), encoding="utf-8")
    return folder / "map.tmj"


SAMPLES = [full_tmx, full_tmj, ldtk]
ROUNDS = 400
VALUE = re.compile(rb'(?<=": )("[^"]*"|[-\d.]+|\[[^][]*\]|\{[^{}]*\})|(?<==")[^"]*')
ODD = (
    b'-1 0 1e-9 0.5 1e9 -1e9 99999 4294967295 1e999 NaN null true [] {} [[]] [null] "" "x"'.split()
)


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.slow
def test_a_file_cut_off_anywhere_is_refused(tmp_path, sample):
    content = (path := sample(tmp_path)).read_bytes()
    for length in range(0, len(content), 13):
        path.write_bytes(content[:length])
        refused(path, rf"{path.name}, line \d+")


@pytest.mark.filterwarnings("ignore:.*is left out")
@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.slow
def test_a_damaged_file_loads_or_is_refused_by_name(tmp_path, sample):
    content, chance = (path := sample(tmp_path)).read_bytes(), random.Random(4)
    load(path)
    spans, messages = [match.span() for match in VALUE.finditer(content)], []
    for _ in range(ROUNDS):
        at = chance.randrange(len(content))
        start, end, new = *chance.choice(spans), chance.choice(ODD)
        if chance.random() < 0.25:
            start, end, new = at, at + chance.randrange(9), chance.randbytes(chance.randrange(3))
        path.write_bytes(content[:start] + new + content[end:])
        with World() as world:
            try:
                load_level(world, path)
            except CaromError as error:
                messages.append(str(error))
                assert list(world.query(Transform)) == []
    assert len(messages) > ROUNDS / 3
    assert [message for message in messages if path.name not in message] == []
