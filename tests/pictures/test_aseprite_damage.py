"""A damaged or oversized Aseprite file gives a CaromError, and takes little memory first."""

import json
import random
import tracemalloc
import zlib

import numpy as np
import pytest
from aseprite_files import (
    DIAGONAL,
    GROUP,
    TILEMAP,
    cel,
    cel_chunk,
    chunk,
    document,
    export,
    frame,
    layer,
    link,
    old_palette,
    palette,
    tags,
    tilemap,
    tileset,
    word,
)

from carom import Aseprite, BadValueError, CaromError, LimitError

DOT = cel([[(1, 2, 3, 255)]])
ZEROS = zlib.compress(bytes(1 << 25), 1)
TAGGED = ("run", 0, 1, 2, 3), ("hit", 1, 2, 1, 0)


def one(*chunks, size=(2, 2), **header):
    return document(size, frame(*chunks), **header)


def sample(channels):
    """With every kind of chunk that is read."""
    art = np.random.default_rng(channels).integers(0, 256, (3, 3, 2, channels))
    colors = palette([(1, 2, 3, 4)] * 3), old_palette((1, [(1, 2, 3)]))
    layers = layer(), layer(kind=GROUP, blend=12), layer(level=1, blend=9), layer(kind=TILEMAP)
    cels = cel(art[0]), cel(art[1], 2, raw=True, z=-1), tilemap([[1, 2 | DIAGONAL]], 3)
    first = frame(
        *colors[:: 1 if channels == 4 else -1], tileset(art), *layers, tags(*TAGGED), *cels
    )
    later = frame(link(0), link(0, 3, at=(1, 1))), frame(cel(art[2], 2, opacity=9))
    return document((5, 4), first, *later, depth=8 * channels, flags=3)


FILES = {
    "no Aseprite file": (BadValueError, lambda: b"ASEF\0\1\0\0"),
    "the file is cut off": (BadValueError, lambda: sample(4)[:-1]),
    "24 bits": (BadValueError, lambda: one(depth=24)),
    "has no layer": (BadValueError, lambda: one(DOT)),
    "linked to nothing": (BadValueError, lambda: one(layer(), link(0))),
    "group that is not there": (BadValueError, lambda: one(layer(), layer(level=1))),
    "blend mode 19": (BadValueError, lambda: one(layer(blend=19))),
    "'run' has no frames": (BadValueError, lambda: one(tags(("run", 1, 1, 0, 0)))),
    "tiles that cannot": (BadValueError, lambda: one(layer(kind=TILEMAP), tilemap([[0]]))),
    "cannot be unpacked": (BadValueError, lambda: one(layer(), cel_chunk(2, word(1, 1) + b"junk"))),
    "not hold the 1 x 1": (BadValueError, lambda: one(layer(), cel_chunk(2, word(1, 1) + ZEROS))),
    "8193 x 1": (LimitError, lambda: one(size=(8193, 1))),
    "0 frames": (LimitError, lambda: document((1, 1))),
    "10,001 frames": (LimitError, lambda: document((1, 1), *[frame()] * 10_001)),
    "pixels together": (LimitError, lambda: document((8192, 8192), frame(), frame())),
    "in one": (LimitError, lambda: one(layer(), cel_chunk(2, word(65535, 65535) + ZEROS))),
    "in all": (
        LimitError,
        lambda: document(
            (1, 1), frame(layer(), cel_chunk(2, word(4096, 2048) + ZEROS)), *[frame(link(0))] * 99
        ),
    ),
    "too many pixels": (
        LimitError,
        lambda: one(
            tileset(np.zeros((1, 200, 200, 4))), layer(kind=TILEMAP), tilemap(np.zeros((99, 99)))
        ),
    ),
    "mode counts": (
        LimitError,
        lambda: one(layer(blend=12), cel_chunk(2, word(4096, 4096) + ZEROS)),
    ),
    "nested": (LimitError, lambda: one(*(layer(kind=GROUP, level=at) for at in range(102)))),
    "repeats": (LimitError, lambda: one(tags(("run", 0, 0, 0, 65535)))),
    "other parts": (LimitError, lambda: one(*[chunk(0x2020)] * 530_000)),
}


@pytest.mark.parametrize("words", FILES)
def test_a_bad_file_is_refused_before_it_fills_memory(tmp_path, words):
    kind, content = FILES[words]
    (tmp_path / "bad.aseprite").write_bytes(content())
    tracemalloc.start()
    try:
        with pytest.raises(kind, match=rf"bad\.aseprite: .*{words}"):
            Aseprite(tmp_path / "bad.aseprite")
        assert tracemalloc.get_traced_memory()[1] < 1 << 23
    finally:
        tracemalloc.stop()


def sheet(folder):
    images = np.random.default_rng(0).integers(1, 256, (3, 4, 4, 4))
    return export(folder, images, tagged=TAGGED, trim=True)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"frames"', '"layers"', "lists no frames"),
        ('"meta"', "meta", "line .* not JSON"),
        ("hero.png", "herp.png", "no picture file .*Did you mean 'hero.png'"),
        ("hero.png", "hero.json", "cannot be read"),
        ('"w": 15', '"w": 30', "30 x 4 pixels, and the image is 15 x 4"),
        ('"x": 10', '"x": 12', r"hero 2.aseprite: .*\(12, 0\) is not within"),
        ('"rotated": false', '"rotated": true', "rotated"),
        ('"duration": 100', '"duration": NaN', "'duration' must be"),
        ('"to": 2', '"to": 3', "'hit'.* frames 0 to 2"),
        ("hero 2.", "hero 3.", "Ignore Empty off"),
        ('"reverse"', '"backward"', "must be one of"),
        ('"sourceSize": {\n    "w": 4', '"sourceSize": {"w": 3', "sourceSize of 3 x 4"),
        ('"sourceSize": {\n    "w": 4', '"sourceSize": {"w": 99999', "99999 x 4"),
    ],
)
def test_a_bad_sheet_is_refused_with_the_place(tmp_path, old, new, words):
    path = sheet(tmp_path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(CaromError, match=rf"hero\.json.*{words}"):
        Aseprite(path)


def test_a_sheet_that_is_split_by_layer_is_refused(tmp_path):
    path = sheet(tmp_path)
    text = path.read_text().replace("hero 0.", "hero (body) 0.").replace("hero 1.", "hero (hat) 0.")
    path.write_text(
        text.replace('"scale"', '"layers": [{"name": "body"}, {"name": "hat"}], "scale"')
    )
    with pytest.raises(BadValueError, match="Split Layers off"):
        Aseprite(path)


def loads(path):
    """Whether it does. What loads is whole."""
    try:
        art = Aseprite(path)
    except CaromError:
        return False
    assert all(len(clip) == len(clip.durations) > 0 for clip in (art.frames, *art.values()))
    return True


def mutated(content, generator):
    content = bytearray(content)
    for _ in range(generator.randint(1, 3)):
        at = generator.choice([generator.randrange(32), *[generator.randrange(len(content))] * 7])
        other = generator.randrange(len(content))
        edge = generator.choice([0, 1, 2, 3, 127, 128, 255])
        patch = generator.choice(
            [generator.randbytes(1), bytes([edge]), bytes([edge] * 4), content[other : other + 8]]
        )
        content[at : at + generator.choice([*[len(patch)] * 9, 0, 9])] = patch
    return content


@pytest.mark.slow
@pytest.mark.parametrize("channels", [1, 2, 4])
def test_mutated_files_load_or_are_refused(tmp_path, channels):
    generator, content, outcomes = random.Random(channels), sample(channels), []
    for attempt in range(500):
        (path := tmp_path / f"{attempt}.ase").write_bytes(mutated(content, generator))
        outcomes.append(loads(path))
    assert 50 < sum(outcomes) < 450


def places(value):
    for key in range(len(value)) if isinstance(value, list) else list(value):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.slow
def test_sheets_with_any_value_replaced_load_or_are_refused(tmp_path):
    data, outcomes = json.loads(sheet(tmp_path).read_text()), []
    odd = [
        None,
        True,
        -1,
        0,
        1.5,
        10**400,
        float("inf"),
        "",
        "\0",
        "\ud800",
        "/" + "a" * 300,
        [[]],
        {},
    ]
    for holder, key in list(places(data)):
        before = holder[key]
        for holder[key] in odd:
            (path := tmp_path / f"{len(outcomes)}.json").write_text(json.dumps(data))
            outcomes.append(loads(path))
        holder[key] = before
    assert 100 < sum(outcomes) < len(outcomes) - 100
