"""A normal map goes wherever its picture does."""

import io

import numpy as np
import pytest
from PIL import Image

from carom import BadValueError, Picture, Sprite, TileImage, Transform, World, sprite_sheet
from carom.engine.assets.picture import trimmed
from carom.engine.assets.watching import FileWatcher
from carom.engine.graphics.context import any_context
from carom.engine.graphics.picture_atlas import PictureAtlas, Reduced, normals_of

NORMALS = np.random.default_rng(0).integers(0, 256, (4, 8, 3), np.uint8)
COLORS = np.zeros((4, 8, 4), np.uint8)
COLORS[1:3, 1:6] = 255


def normal_pixels(picture):
    return np.asarray(picture.normals.image())[..., :3]


def test_frames_and_trimming_take_their_part_of_it():
    _, right = sprite_sheet(Picture.of(COLORS, normals=NORMALS), (4, 4))
    assert (normal_pixels(TileImage(right).picture) == NORMALS[:, 4:]).all()
    assert (normal_pixels(trimmed(right)) == NORMALS[1:3, 4:6]).all()


def test_it_is_saved_and_tells_pictures_apart(world):
    picture = Picture.of(COLORS, normals=NORMALS)
    assert picture not in {Picture.of(COLORS), Picture.of(COLORS, normals=NORMALS[::-1])}
    entity = world.spawn(Transform(), Sprite(picture))
    world.save(file := io.BytesIO())
    file.seek(0)
    (later := World()).load(file)
    assert (normal_pixels(later.get(entity, Sprite).image) == NORMALS).all()


def test_one_of_another_size_is_refused():
    with pytest.raises(BadValueError, match=r"is 8 x 2 pixels, and its picture is 8 x 4"):
        Picture.of(COLORS, normals=NORMALS[:2])


def test_the_atlas_has_normals_once_a_picture_brings_some():
    plain, bumpy = Picture.of(COLORS), Picture.of(COLORS, normals=NORMALS)
    with any_context() as context:
        atlas = PictureAtlas(context)
        [first] = atlas.regions([Reduced(plain, (8, 4))])
        assert normals_of(first.texture) is None
        [second] = atlas.regions([Reduced(bumpy, (8, 4))])
        data = normals_of(second.texture).read()
    texels = np.frombuffer(data, np.uint8).reshape(*second.texture.size, 2)
    expected = np.full_like(texels, 128)
    left, bottom, right, top = second.bounds
    expected[bottom:top, left:right][::-1][1:3, 1:6] = NORMALS[1:3, 1:6, :2]
    assert (texels == expected).all()


@pytest.mark.slow
def test_each_of_the_two_files_reloads(tmp_path):
    colors, normals = tmp_path / "wall.png", tmp_path / "wall_n.png"
    Image.fromarray(COLORS).save(colors)
    Image.fromarray(NORMALS).save(normals)
    watcher = FileWatcher()
    try:
        _, right = sprite_sheet(Picture.of(colors, normals=normals), (4, 4))
        for path, array in (normals, 255 - NORMALS), (colors, 255 - COLORS):
            Image.fromarray(array).save(path)
            watcher.poll()
            for action in watcher.poll()[path]:
                action()
    finally:
        watcher.close()
    assert (normal_pixels(right) == 255 - NORMALS[:, 4:]).all()
    assert right.pixels == (255 - COLORS[:, 4:]).tobytes()
