"""What the layers of an Aseprite file add up to."""

import numpy as np
import pytest
from aseprite_files import (
    BACKGROUND,
    DIAGONAL,
    FLIP_X,
    FLIP_Y,
    GROUP,
    REFERENCE,
    TILEMAP,
    VISIBLE,
    cel,
    chunk,
    document,
    frame,
    layer,
    link,
    old_palette,
    palette,
    tilemap,
    tileset,
)
from PIL import Image, ImageChops

from carom import Aseprite, BadValueError

R, G, B, W = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)
_ = (0, 0, 0, 0)


@pytest.fixture
def frames(tmp_path_factory):
    def read(*parts, layers=None, **header):
        path = tmp_path_factory.mktemp("art") / "art.aseprite"
        path.write_bytes(document(*parts, **header))
        return np.array([each.image() for each in Aseprite(path, layers=layers).frames], int)

    return read


def same(found, expected):
    return found.tolist() == np.array(expected).tolist()


@pytest.mark.parametrize("raw", [False, True])
def test_a_cel_is_placed_and_cut_off_by_the_canvas(frames, raw):
    places = [(1, 0), (-1, -1), (2, 1), (3, 0), (-5, 0), (0, -5)]
    cels = [frame(cel([[R, G], [B, W]], at=at, raw=raw), old=raw) for at in places]
    found = frames((3, 2), frame(layer(), chunk(0x2007, bytes(16)), chunk(0x7777)), *cels)
    assert same(found[1:4], [[[_, R, G], [_, B, W]], [[W, _, _], [_] * 3], [[_] * 3, [_, _, R]]])
    assert not found[[0, 4, 5, 6]].any()


def test_a_linked_cel_shows_an_earlier_frames_pixels(frames):
    first = frame(layer(), layer(), cel([[R]]), cel([[G]], 1, at=(1, 0)))
    found = frames((2, 1), first, frame(cel([[B]]), link(0, 1, at=(1, 0))), frame(link(1)))
    assert same(found, [[[R, G]], [[B, G]], [[B, _]]])


def test_greys_have_a_value_and_an_alpha(frames):
    found = frames((2, 1), frame(layer(), cel([[(90, 255), (200, 40)]])), depth=16)
    assert same(found, [[[(90, 90, 90, 255), (200, 200, 200, 40)]]])


def test_the_transparent_index_is_a_colour_only_in_the_background(frames):
    for flags, expected in (VISIBLE, _), (VISIBLE | BACKGROUND, G):
        first = frame(palette([R, G, (0, 0, 255, 9)]), layer(flags=flags), cel([[0, 1, 2, 77]]))
        found = frames((4, 1), first, depth=8, transparent=1)
        assert same(found, [[[R, expected, (0, 0, 255, 9), _]]])


def test_a_palette_can_change_from_frame_to_frame(frames):
    first = frame(palette([_, R, G]), old_palette((0, [W[:3]] * 3)), layer(), cel([[1, 2]]))
    found = frames((2, 1), first, frame(palette([B], first=2), link(0)), frame(link(0)), depth=8)
    assert same(found, [[[R, G]], [[R, B]], [[R, B]]])


@pytest.mark.parametrize(("kind", "full"), [(0x0004, 255), (0x0011, 63)])
def test_the_old_palettes_are_read(frames, kind, full):
    colors = old_palette((1, [(full, 0, 0)]), (2, [(0, full, 0), (0, 0, full)]), kind=kind)
    assert same(frames((3, 1), frame(colors, layer(), cel([[1, 4, 5]])), depth=8), [[[R, G, B]]])


FAMILY = frame(
    layer("sketch", flags=VISIBLE | REFERENCE),
    layer("hats", kind=GROUP, flags=0),
    layer("cap", level=1),
    layer("crown", level=1, flags=0),
    layer("body", kind=GROUP),
    layer("arms", kind=GROUP, level=1),
    layer("left", level=2),
    layer("tail"),
    *(cel([[W]], index, at=(x, 0)) for x, index in enumerate([0, 2, 3, 6, 7])),
)


@pytest.mark.parametrize(
    ("layers", "shown"),
    [(None, [3, 4]), ("hats", [1]), (["crown", "body"], [2, 3]), (["sketch"], [0]), ([], [])],
)
def test_visible_layers_show_unless_others_are_named(frames, layers, shown):
    assert frames((5, 1), FAMILY, layers=layers)[0, 0, :, 3].nonzero()[0].tolist() == shown


def test_a_misspelt_layer_gets_a_suggestion(frames):
    with pytest.raises(BadValueError, match=r"art\.aseprite.* no layer 'hat'.*'hats'"):
        frames((5, 1), FAMILY, layers=["hat"])


@pytest.mark.parametrize(
    ("z_indices", "top"),
    [((0, 0, 0), B), ((1, 0, 0), B), ((2, 0, 0), R), ((0, 0, -1), G), ((9, 8, 0), R)],
)
def test_a_z_index_moves_a_cel_among_the_layers(frames, z_indices, top):
    cels = [cel([[(R, G, B)[index]]], index, z=z) for index, z in enumerate(z_indices)]
    assert same(frames((1, 1), frame(*[layer()] * 3, *reversed(cels))), [[[top]]])


def test_a_layers_opacity_counts_only_if_the_header_says_so(frames):
    first = frame(layer(opacity=51), cel([[R]], opacity=100))
    assert [frames((1, 1), first, flags=flags)[0, 0, 0, 3] for flags in (1, 0)] == [20, 100]


def test_a_group_is_blended_as_one_only_if_the_header_says_so(frames):
    layers = layer(), layer(kind=GROUP, opacity=51), layer(level=1), layer(level=1)
    first = frame(*layers, cel([[R]]), cel([[G]], 2), cel([[B]], 3))
    assert same(frames((1, 1), first, flags=1 | 2), [[[(204, 0, 51, 255)]]])
    assert same(frames((1, 1), first, flags=1), [[[B]]])


def blended(frames, mode, back, source):
    first = frame(layer(), layer(blend=mode), cel(back), cel(source, 1))
    return frames(np.shape(back)[1::-1], first)[0]


def test_translucent_layers_agree_with_pillow(frames):
    back, source = np.random.default_rng(0).integers(128, 256, (2, 300, 300, 4), np.uint8)
    expected = Image.alpha_composite(Image.fromarray(back), Image.fromarray(source))
    assert abs(blended(frames, 0, back, source) - expected).max() <= 1  # which rounds otherwise


@pytest.mark.parametrize(
    ("mode", "peer"),
    [(1, "multiply"), (2, "screen"), (4, "darker"), (5, "lighter"), (10, "difference"),
     (16, "add"), (17, "subtract")],
)  # fmt: skip
def test_blend_modes_agree_with_pillow(frames, mode, peer):
    back, source = np.random.default_rng(mode).integers(0, 256, (2, 30, 30, 4), np.uint8)
    back[..., 3] = source[..., 3] = 255
    images = (Image.fromarray(each[..., :3]) for each in (back, source))
    expected = getattr(ImageChops, peer)(*images)
    assert abs(blended(frames, mode, back, source)[..., :3] - expected).max() <= 1


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (3, (0.32, 0.52, 0.84)),  # overlay
        (6, (1, 1, 1)),  # colour dodge
        (7, (0, 0, 0.666667)),  # colour burn
        (8, (0.68, 0.48, 0.84)),  # hard light
        (9, (0.3488, 0.552, 0.818885)),  # soft light
        (11, (0.68, 0.52, 0.44)),  # exclusion
        (12, (0.889, 0.289, 0.589)),  # hue
        (13, (0.300667, 0.567333, 0.700667)),  # saturation
        (14, (0.76, 0.36, 0.56)),  # colour
        (15, (0.24, 0.64, 0.84)),  # luminosity
        (18, (0.25, 1, 1)),  # divide
    ],
)
def test_blend_modes_follow_the_w3cs_formulas(frames, mode, expected):
    """Worked out for (0.8, 0.4, 0.6) over (0.2, 0.6, 0.8), of luminosities 0.542 and 0.502."""
    found = blended(frames, mode, [[(51, 153, 204, 255)]], [[(204, 102, 153, 255)]])
    assert found[0, 0, :3] == pytest.approx(np.multiply(expected, 255), abs=0.5)


@pytest.mark.parametrize("mode", range(19))
def test_a_blend_mode_stays_in_range_and_leaves_what_is_alone(frames, mode):
    colors = [R, G, B, W, (0, 0, 0, 255), (9, 9, 9, 1), _]
    back = np.array([colors] * len(colors))
    found = blended(frames, mode, back, back.swapaxes(0, 1))
    assert same(found[-1], colors)
    assert same(found[:, -1], colors)
    assert (found[:5, :, 3] == 255).all()


def test_a_colour_that_would_leave_the_range_keeps_its_luminosity(frames):
    """Red at the luminosity of 80% grey: red is full, and the others are (0.8 - 0.3) / 0.7."""
    assert same(blended(frames, 14, [[(204, 204, 204, 255)]], [[R]]), [[(255, 182, 182, 255)]])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (1, [[R, G], [B, W]]),
        (1 | FLIP_X, [[G, R], [W, B]]),
        (1 | FLIP_Y, [[B, W], [R, G]]),
        (1 | DIAGONAL, [[R, B], [G, W]]),
        (1 | DIAGONAL | FLIP_X, [[B, R], [W, G]]),
        (0, [[_, _], [_, _]]),
        (0xFFFFFFFF, [[_, _], [_, _]]),
    ],
)
def test_a_tilemap_draws_its_tiles_flipped(frames, code, expected):
    tiles = tileset([[[W, W], [W, W]], [[R, G], [B, W]], [[G, G], [G, G]]], number=3)
    first = frame(tiles, layer(kind=TILEMAP, tileset=3), tilemap([[2, 2], [2, code]], at=(-1, 0)))
    [found] = frames((3, 4), first)
    assert same(found[2:, 1:], expected)
    assert same(found[:2], [[G] * 3] * 2)


def test_a_tilemap_can_be_indexed_and_its_tiles_oblong(frames):
    parts = palette([R, G, W]), tileset([[[2, 2]], [[0, 1]]]), layer(kind=TILEMAP)
    first = frame(*parts, tilemap([[1, 0], [9, 1 | FLIP_X]]))
    assert same(frames((4, 2), first, depth=8, transparent=2), [[[R, G, _, _], [_, _, G, R]]])


def test_tiles_in_another_file_are_refused(frames):
    first = frame(tileset([[[R]]], flags=1), layer("floor", kind=TILEMAP), tilemap([[0]]))
    with pytest.raises(BadValueError, match="'floor' are in another file"):
        frames((1, 1), first)
