"""Arrays as pictures, and pictures that are updated in place."""

import copy
import gc
import io
import pickle

import numpy as np
import pytest
from pictures import staged

from carom import (
    BadTypeError,
    BadValueError,
    DynamicPicture,
    LimitError,
    Picture,
    RenderSystem,
    Sprite,
    System,
    TileGrid,
    TileImage,
    TileType,
    Transform,
    World,
)
from carom.engine.graphics.context import any_context
from carom.engine.graphics.picture_atlas import PictureAtlas, Reduced


def noise(width, height, seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def texels(region):
    """Top row first, as an array is."""
    left, bottom, right, top = region.bounds
    width, height = region.texture.size
    whole = np.frombuffer(region.texture.read(), np.uint8).reshape(height, width, 4)
    return whole[bottom:top, left:right][::-1]


@pytest.mark.parametrize(
    ("array", "rgba"),
    [
        (np.array([[7, 200]], np.uint8), [7, 7, 7, 255, 200, 200, 200, 255]),
        (np.array([[[7], [200]]]), [7, 7, 7, 255, 200, 200, 200, 255]),
        (np.array([[False, True]]), [0, 0, 0, 255, 255, 255, 255, 255]),
        (np.array([[[7, 1], [8, 2]]]), [7, 7, 7, 1, 8, 8, 8, 2]),
        (np.array([[[0, 0.2, 1], [1, 1, 0]]], np.float16), [0, 51, 255, 255, 255, 255, 0, 255]),
        (np.arange(8, dtype=">i2").reshape(1, 2, 4)[:, ::-1], [4, 5, 6, 7, 0, 1, 2, 3]),
    ],
)
def test_an_array_is_a_picture(array, rgba):
    picture = Sprite(array).image
    assert (picture.size, list(picture.pixels)) == ((2, 1), rgba)


def test_a_picture_does_not_follow_its_array():
    array = noise(3, 2)
    pictures = Picture.of(array), DynamicPicture(array)
    array[:] = 0
    assert [each.pixels for each in pictures] == [noise(3, 2).tobytes()] * 2


@pytest.mark.parametrize(
    ("array", "error", "words"),
    [
        (np.zeros(4), BadValueError, r"not \(4,\)"),
        (np.zeros((3, 8, 8)), BadValueError, "height, width"),
        (np.zeros((0, 8)), LimitError, "8 x 0"),
        (np.broadcast_to(0.0, (10**6, 10**6)), LimitError, "8192"),
        (np.full((2, 2), np.nan), BadValueError, "nan"),
        (np.full((2, 2), 255.0), BadValueError, "floats up to 1"),
        (np.full((2, 2), -1), BadValueError, "0 to 255"),
        (np.full((2, 2), "red"), BadTypeError, "numbers"),
    ],
)
def test_an_array_that_is_no_picture_is_refused(array, error, words):
    with pytest.raises(error, match=words):
        Picture.of(array)


@pytest.mark.parametrize("size", [(20, 12), (1100, 12)])
@pytest.mark.parametrize("updates", [1, 3, 100])
def test_the_atlas_follows_updates_in_the_same_place(size, updates):
    width, height = size
    picture, beside = DynamicPicture(noise(*size)), Picture.of(noise(5, 5))
    margin, random = 8, np.random.default_rng(updates)
    expected = np.pad(noise(*size), ((margin, margin), (margin, margin), (0, 0)))
    with any_context() as context:
        atlas, wanted = PictureAtlas(context), [Reduced(picture, size), Reduced(beside, (5, 5))]
        regions = atlas.regions(wanted)
        for seed in range(3 * updates):
            x, y = random.integers(-margin, (width, height))
            picture.update(patch := noise(5, 4, seed), at=(x, y))
            expected[margin + y : margin + y + 4, margin + x : margin + x + 5] = patch
            if seed % updates == updates - 1:
                atlas.refresh()
                assert (texels(regions[0]) == expected[margin:-margin, margin:-margin]).all()
        assert picture.pixels == expected[margin:-margin, margin:-margin].tobytes()
        assert (texels(regions[1]) == noise(5, 5)).all()
        assert atlas.regions(wanted) == regions


def test_a_reduced_picture_follows_too():
    picture = DynamicPicture((4, 2))
    with any_context() as context:
        atlas = PictureAtlas(context)
        [region] = atlas.regions([Reduced(picture, (2, 1))])
        picture.update(np.array([[100, 200], [100, 200]]), at=(2, 0))
        atlas.refresh()
        assert texels(region).tolist() == [[[0, 0, 0, 0], [150, 150, 150, 255]]]


@pytest.mark.parametrize("block", [(2, 2), (4, 4), (1, 8), (16, 16), (32, 1), (64, 32)])
def test_an_odd_reduction_is_the_same_in_parts_as_whole(block):
    picture, random = DynamicPicture(noise(37, 23)), np.random.default_rng(0)
    with any_context() as context:
        atlas = PictureAtlas(context)
        [region] = atlas.regions([Reduced(picture, picture.image().reduce(block).size)])
        for seed in range(40):
            picture.update(noise(3, 2, seed), at=tuple(random.integers(-1, (37, 23))))
            atlas.refresh()
            assert (texels(region) == picture.image().reduce(block)).all()


@pytest.mark.parametrize("as_tile", [False, True])
def test_what_is_drawn_follows_an_update(as_tile):
    world, picture = staged(RenderSystem("black")), DynamicPicture(noise(2, 2))
    tile = TileGrid(np.ones((1, 1), int), 12, types={1: TileType(image=TileImage(picture))})
    world.spawn(Transform((-6, -6)), tile if as_tile else Sprite(picture, 12, anchor="bottom-left"))
    for seed in range(1, 4):
        picture.update(noise(2, 2, seed))
        drawn = np.asarray(world.system(RenderSystem).image())[30::60, 30::60, :3]
        assert (drawn == noise(2, 2, seed)[..., :3]).all()


def test_a_bad_update_changes_nothing():
    picture = DynamicPicture(noise(3, 2))
    with pytest.raises(BadValueError, match=r"3 x 2 pixels, and the update is 2 x 3"):
        picture.update(noise(2, 3))
    with pytest.raises(BadTypeError, match="whole number"):
        picture.update(noise(1, 1), at=(0.5, 0))
    with pytest.raises(BadTypeError, match="numpy array"):
        picture.update([[0]])
    assert picture.pixels == noise(3, 2).tobytes()
    with pytest.raises(LimitError, match="8192"):
        DynamicPicture((10**6, 10**6))


def test_an_update_is_no_part_of_the_state(world):
    picture = DynamicPicture((3, 2))
    entity = world.spawn(Transform(), Sprite(picture, trim=True))
    before, moment = world.state_hash(), world.snapshot()
    picture.update(noise(1, 1), at=(1, 1))
    world.get(entity, Sprite).image = picture
    assert world.state_hash() == before
    world.restore(moment)
    assert world.get(entity, Sprite).image is picture
    assert picture.image().getbbox() == (1, 1, 2, 2)
    assert copy.deepcopy(world).get(entity, Sprite).image is picture
    unpickled = pickle.loads(pickle.dumps(world))
    assert unpickled.get(entity, Sprite).image.pixels == picture.pixels
    assert unpickled.state_hash() == before


def test_its_pixels_give_no_shape():
    with pytest.raises(BadTypeError, match=r"picture\.image\(\)"):
        Sprite(DynamicPicture(noise(3, 2))).convex_shape()


class Painter(System):
    saved = ("canvas",)

    def __init__(self, name):
        self.canvas = DynamicPicture(noise(3, 2), name=name)

    def process(self, dt):
        pass


def saved_canvas(name):
    with World(Painter(name)) as world:
        entity = world.spawn(Transform(), Sprite(world.system(Painter).canvas))
        world.save(file := io.BytesIO())
        file.seek(0)
        return file, entity, world.state_hash()


def test_a_save_loads_as_the_live_picture_of_that_name():
    file, entity, expected = saved_canvas("map")
    later = World(Painter("map"))
    live = later.system(Painter).canvas
    later.load(file)
    assert later.get(entity, Sprite).image is live
    assert later.state_hash() == expected


@pytest.mark.parametrize("name", [None, "gone"])
@pytest.mark.slow
def test_otherwise_it_loads_transparent_and_still_shared(name):
    file, entity, expected = saved_canvas(name)
    later = World(Painter(None))
    gc.collect()
    later.load(file)
    picture = later.get(entity, Sprite).image
    assert picture is later.system(Painter).canvas
    assert (picture.pixels, later.state_hash()) == (bytes(24), expected)
