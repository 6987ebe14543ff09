"""Aseprite's files and sheets as clips and as pictures."""

import io
import json
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from aseprite_files import document, export, flipbook, frame, layer
from level_files import layer as map_layer
from level_files import ldtk, load, tileset, tmx
from PIL import Image

from carom import (
    Animation,
    AnimationSystem,
    Aseprite,
    BadTypeError,
    BadValueError,
    NotFoundError,
    Picture,
    Sprite,
    TileImage,
    Transform,
    World,
    saveable,
)

IMAGES = np.zeros((12, 5, 6, 4), np.uint8)
for at, image in enumerate(IMAGES):  # each has margins of its own
    image[at % 3 : 4, at % 4 : 5] = at, 10 * at, 200, 255
DURATIONS = [100, 200, 50] + [100] * 9
TAGS = [
    ("walk", 0, 2, 0, 0),
    ("back", 1, 3, 1, 0),
    ("bob", 2, 4, 2, 0),
    ("bob back", 2, 4, 3, 0),
    ("twice", 10, 11, 0, 2),
    ("there", 2, 4, 2, 1),
    ("three ways", 2, 4, 3, 3),
    ("Überschlag", 7, 7, 2, 0),
    ("walk", 5, 6, 0, 0),
]
SHEETS = {"hash": {}, "array": {"array": True}, "trimmed": {"trim": True, "padding": 2}}


@pytest.fixture(params=[".aseprite", ".ASE", *SHEETS])
def path(request, tmp_path):
    if request.param in SHEETS:
        return export(tmp_path, IMAGES, DURATIONS, TAGS, **SHEETS[request.param])
    (tmp_path / f"hero{request.param}").write_bytes(flipbook(IMAGES, DURATIONS, TAGS))
    return tmp_path / f"hero{request.param}"


def number(picture):
    return [each.tobytes() for each in IMAGES].index(picture.pixels)


def test_tags_are_clips_with_their_directions_and_repeats(path):
    hero = Aseprite(path)
    assert [*map(number, hero.frames)] == [*range(12)]
    assert [*hero.frames.durations] == [each / 1000 for each in DURATIONS]
    assert [*hero["back"].durations] == [0.1, 0.05, 0.2]
    assert {tag: ([*map(number, clip)], clip.ping_pong) for tag, clip in hero.items()} == {
        "walk": ([0, 1, 2], False),
        "back": ([3, 2, 1], False),
        "bob": ([2, 3, 4], True),
        "bob back": ([4, 3, 2], True),
        "twice": ([10, 11, 10, 11], False),
        "there": ([2, 3, 4], False),
        "three ways": ([4, 3, 2, 3, 4, 3, 2], False),
        "Überschlag": ([7], True),
    }


def test_an_animation_plays_a_tag_in_its_own_time(path):
    hero, world = Aseprite(path), World(AnimationSystem(), dt=0.05)
    entity = world.spawn(Transform(), Sprite(path), Animation(hero["bob"]))
    shown = []
    for _ in range(8):
        world.get(entity, Animation).play(Aseprite(path)["walk"])
        world.step()
        shown.append(number(world.get(entity, Sprite).image))
    assert shown == [0, 1, 1, 1, 1, 2, 0, 0]


def test_the_path_is_a_picture_of_the_first_frame(path):
    assert number(Sprite(path).image) == number(TileImage(str(path)).picture) == 0


def test_a_misspelt_tag_gets_a_suggestion(path):
    with pytest.raises(NotFoundError, match=r"hero.* has no tag 'wlak'. Did you mean 'walk'"):
        Aseprite(path)["wlak"]
    assert "wlak" not in Aseprite(path)


def test_a_frame_with_no_duration_takes_the_headers(tmp_path):
    frames = frame(layer(), milliseconds=0), frame(milliseconds=30)
    (tmp_path / "old.ase").write_bytes(document((1, 1), *frames, speed=250))
    assert [*Aseprite(tmp_path / "old.ase").frames.durations] == [0.25, 0.03]


def test_normals_come_frame_by_frame_from_another(path, tmp_path):
    (tmp_path / "bumps.ase").write_bytes(flipbook(IMAGES[::-1]))
    hero = Aseprite(path, normals=Aseprite(tmp_path / "bumps.ase"))
    assert [number(each.normals) for each in hero["walk"]] == [11, 10, 9]
    (tmp_path / "few.ase").write_bytes(flipbook(IMAGES[:2]))
    with pytest.raises(BadValueError, match="2 frames of normals for 12"):
        Aseprite(path, normals=Aseprite(tmp_path / "few.ase"))


def test_other_arguments_are_refused(tmp_path):
    sheet = export(tmp_path, IMAGES)
    with pytest.raises(BadTypeError, match="sprite_sheet"):
        Aseprite(tmp_path / "hero.png")
    with pytest.raises(BadTypeError, match="names of layers"):
        Aseprite(sheet, layers=3)
    with pytest.raises(BadValueError, match="A sheet has no layers"):
        Aseprite(sheet, layers="hat")


@saveable
@dataclass
class Costume:
    art: Aseprite


def test_a_game_can_keep_one_in_its_state(path, world):
    entity = world.spawn(Costume(Aseprite(path)))
    world.save(file := io.BytesIO())
    path.unlink()
    file.seek(0)
    (later := World()).load(file)
    for other in later, pickle.loads(pickle.dumps(world)):
        assert other.state_hash() == world.state_hash()
        assert [*map(number, other.get(entity, Costume).art["back"])] == [3, 2, 1]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: json.dumps(data, sort_keys=True).encode(),
        lambda data: json.dumps(data, ensure_ascii=False).encode("utf-8-sig"),
        lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n").encode("utf-16"),
        lambda data: json.dumps(data).replace('"hero.png"', r'"C:\\Art\\hero.png"').encode(),
        lambda data: json.dumps(data).replace('"image"', '"comment"').encode(),
        lambda data: json.dumps(data).replace("hero 1.", "hero 0.").replace("o 2.", "o .").encode(),
    ],
    ids=["sorted keys", "BOM", "UTF-16", "artist's path", "no image", "namesakes"],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, save):
    clean = export(tmp_path, IMAGES, DURATIONS, TAGS)
    other = tmp_path / "hero.JSON"
    expected, content = Aseprite(clean), save(json.loads(clean.read_text()))
    clean.unlink()
    other.write_bytes(content)
    assert Aseprite(other) == expected


@pytest.mark.parametrize("name", ["tiles.aseprite", "hero.json"])
@pytest.mark.parametrize("editor", ["Tiled", "LDtk"])
def test_a_level_takes_its_tiles_from_the_first_frame(tmp_path, editor, name):
    level = ldtk(tmp_path) if editor == "LDtk" else tmx(tmp_path, tileset(), map_layer("1 2 / 7 3"))

    def pictures():
        grids = load(level)[1]
        return [kind.image.picture for grid in grids for kind in grid.types.values() if kind.image]

    expected = pictures()
    art = np.asarray(Image.open(tmp_path / "sheet.png").convert("RGBA"))
    (tmp_path / "sheet.png").unlink()
    (tmp_path / "tiles.aseprite").write_bytes(flipbook([art, art[::-1]]))
    export(tmp_path, [art, art[::-1]])
    level.write_text(level.read_text("utf-8").replace("sheet.png", name), "utf-8")
    assert pictures() == expected
    assert Picture.of(art[:8, 8:16]) in expected or editor == "LDtk"
    (tmp_path / name).write_bytes(b"\0" * 200)
    with pytest.raises(BadValueError, match=rf"{level.name}.*{name}"):
        load(level)
