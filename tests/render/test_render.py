"""Pictures are compared with shapely's geometry, and with colours worked out by hand."""

import math

import esper
import numpy as np
import pytest
import shapely
from pictures import BOX, SIZE, ZOOM, centroid, frame, ink_bounds, picture
from shapely import affinity

from carom import (
    CaromError,
    Chain,
    CompoundShape,
    ConvexShape,
    Fill,
    Lines,
    Outline,
    RenderSystem,
    Text,
    TileGrid,
    TileType,
    Transform,
    World,
)
from carom.engine.graphics import glyphs
from carom.engine.graphics.context import any_context
from carom.engine.graphics.quads import Quads

BLACK, WHITE, GRAY = (0, 0, 0), (255, 255, 255), (128, 128, 128)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
SHAPES = {
    "box": ConvexShape.box(5, 3),
    "triangle": ConvexShape([(-2, -1), (0, 3), (3, -2)]),
    "circle": ConvexShape.circle(2, center=(0.5, -0.3)),
    "capsule": ConvexShape.capsule((-1, -1), (1.5, 0.5), 1),
    "rounded": ConvexShape.box(5, 4, radius=1),
    "256 points": ConvexShape.regular(256, 2.5),
    "half disc": ConvexShape([(3 * math.cos(a), 3 * math.sin(a)) for a in np.linspace(0, 3, 90)]),
    "rounded 20 points": ConvexShape(ConvexShape.regular(20, 2).points, 0.7),
}


@pytest.fixture
def world():
    with World(RenderSystem("black")) as world:
        world.camera.size, world.camera.zoom = (SIZE, SIZE), ZOOM
        yield world


def color_at(world, point=(0, 0)):
    x, y = world.camera.to_screen(point)
    return tuple(picture(world)[int(x), int(y)].tolist())


def in_pixels(geometry, transform):
    geometry = affinity.scale(geometry, *transform.scale, origin=(0, 0))
    geometry = affinity.rotate(geometry, transform.angle, origin=(0, 0), use_radians=True)
    x, y = transform.position * ZOOM
    return affinity.affine_transform(geometry, [ZOOM, 0, 0, ZOOM, x + SIZE / 2, y + SIZE / 2])


def region(shape):
    return shapely.MultiPoint(shape.points).convex_hull.buffer(shape.radius, quad_segs=64)


def assert_covers(pixels, geometry, opacity=1.0, worst=0.35):
    """Each pixel's red is the share of it that `geometry` covers. Sharp corners are the worst."""
    xs, ys = np.indices((SIZE, SIZE))
    cells = shapely.box(xs, ys, xs + 1, ys + 1)
    shapely.prepare(geometry)
    expected = shapely.contains(geometry, cells).astype(float)
    edge = shapely.intersects(geometry, cells) & (expected == 0)
    expected[edge] = shapely.area(shapely.intersection(geometry, cells[edge]))
    error = np.abs(pixels[..., 0] / 255 / opacity - expected)
    assert error.max() < worst
    assert error[edge].mean() < 0.04


@pytest.mark.parametrize("scale", [(1, 1), (-1.5, 0.6), (0.4, -1.2)])
@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.slow
def test_a_fill_covers_each_pixel_as_the_true_shape_does(world, name, scale):
    transform = Transform((0.33, -0.21), 0.7, scale)
    world.spawn(transform, SHAPES[name], Fill("red"))
    assert_covers(picture(world), in_pixels(region(SHAPES[name]), transform))


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.slow
def test_an_outline_keeps_its_width_under_uneven_scale(world, name):
    transform = Transform((0.33, -0.21), -0.4, (-1.4, 0.9))
    world.spawn(transform, SHAPES[name], Outline("red", 2))
    outer = in_pixels(region(SHAPES[name]), transform)
    assert_covers(picture(world), outer - outer.buffer(-2), worst=0.4)


@pytest.mark.parametrize("angle", [0, math.pi / 4, 1])
def test_the_parts_of_a_shape_meet_without_a_seam(world, angle):
    halves = ConvexShape([(-3, -3), (3, -3), (3, 3)]), ConvexShape([(-3, -3), (3, 3), (-3, 3)])
    world.spawn(
        Transform(angle=angle), CompoundShape(halves), Fill((255, 0, 0, 128)), Outline("blue")
    )
    pixels = picture(world)
    assert (pixels[42:78, 42:78] == (128, 0, 0)).all()
    assert pixels[..., 2].sum() / 255 == pytest.approx(60**2 - 57**2, rel=0.03)


@pytest.mark.parametrize("count", [40, 2000])
@pytest.mark.slow
def test_a_split_outline_is_drawn_as_one_shape(world, count):
    angles = np.linspace(0, math.tau, count, endpoint=False)
    points = np.column_stack((np.cos(angles), np.sin(angles))) * (4 + np.sin(5 * angles))[:, None]
    transform = Transform((0.33, -0.21), 0.2, (-1, 0.9))
    whole = in_pixels(shapely.Polygon(points), transform)
    entity = world.spawn(transform, CompoundShape.from_outline(points), Fill((255, 0, 0, 128)))
    assert_covers(picture(world), whole, opacity=128 / 255, worst=0.55)
    world.add(entity, Outline("blue", 3))
    blue, centres = picture(world)[..., 2], np.indices((SIZE, SIZE)) + 0.5
    assert not blue[shapely.contains_xy(whole.buffer(-3.6), *centres)].any()
    assert blue[shapely.contains_xy(whole.buffer(-0.5) - whole.buffer(-1.2), *centres)].min() > 127


@pytest.mark.parametrize("closed", [False, True])
def test_the_outline_of_a_chain_is_a_line_along_it(world, closed):
    points, transform = [(-3, -2), (0, -1), (3, -3), (2, 3)], Transform((0.3, 0), 0.4, (-1, 1.2))
    world.spawn(transform, Chain(points, closed=closed), Outline((255, 0, 0, 128), 3))
    line = in_pixels(shapely.LineString(points + points[:closed]), transform)
    assert_covers(picture(world), line.buffer(1.5), opacity=128 / 255)


def test_a_drawn_chain_follows_edits(world):
    entity = world.spawn(Transform(), Chain([(-3, 0), (3, 0)]), Outline("red", 4))
    assert color_at(world) == RED
    world.get(entity, Outline).color = "blue"
    assert color_at(world) == BLUE
    world.add(entity, Chain([(-3, 2), (3, 2)]))
    assert (color_at(world), color_at(world, (0, 2))) == (BLACK, BLUE)
    world.remove(entity, Outline)
    assert not picture(world).any()
    world.add(entity, Outline("red", 4))
    assert color_at(world, (0, 2)) == RED
    world.despawn(entity)
    assert not picture(world).any()


def test_a_chain_cannot_be_filled(world):
    entity = world.spawn(Transform(), Chain([(0, 0), (1, 0)]), Fill("red"))
    with pytest.raises(CaromError, match=f"Entity {entity} has both a Fill and a Chain"):
        picture(world)


def test_translucent_colours_blend(world):
    world.spawn(Transform(), BOX, Fill("blue"))
    world.spawn(Transform(), BOX, Fill((255, 0, 0, 51)))
    assert color_at(world) == (51, 0, 204)


def test_no_fill_shows_around_an_outline(world):
    world.spawn(Transform(), ConvexShape.circle(3), Fill("red"), Outline("blue", 3))
    xs, ys = np.indices((SIZE, SIZE)) + 0.5 - SIZE / 2
    assert not picture(world)[np.hypot(xs, ys) > 28, 0].any()


def test_an_outline_on_its_own_layer_shows_through_what_covers_the_fill(world):
    world.spawn(Transform(), BOX, Fill("red"), Outline("lime", 3, layer=2))
    world.spawn(Transform(scale=2), BOX, Fill("blue", layer=1))
    assert (color_at(world), color_at(world, (0.85, 0))) == (BLUE, GREEN)


def one_of_each(layers):
    """A grid, a shape, a line and a text, which all cover the origin."""
    return [
        (Transform((-2, -2)), TileGrid([[1]], 4, layer=layers[0])),
        (Transform(), BOX, Fill(RED, layer=layers[1])),
        (Lines([(-1, 0), (1, 0)], GREEN, 10, layer=layers[2]),),
        (Transform(), Text("\N{FULL BLOCK}", BLUE, 30, layer=layers[3])),
    ]


@pytest.mark.parametrize("seed", range(12))
def test_layers_come_first_and_then_kinds(world, seed):
    layers = np.random.default_rng(seed).integers(-1, 2, 4).tolist()
    entities = [world.spawn(*components) for components in one_of_each(layers)[::-1]][::-1]
    for top in sorted(range(4), key=lambda kind: (layers[kind], kind), reverse=True):
        assert color_at(world) == (GRAY, RED, GREEN, BLUE)[top]
        world.despawn(entities[top])
    assert not picture(world).any()


def test_the_later_entity_is_on_top_even_in_an_earlier_slot(world):
    first = world.spawn()
    world.spawn(Transform(), BOX, Fill("red"))
    world.despawn(first)
    world.spawn(Transform(), BOX, Fill("blue"))
    assert color_at(world) == BLUE


def test_every_kind_of_change_shows_in_the_next_picture(world):
    assert color_at(world) == BLACK
    entity = esper.create_entity(Transform(), BOX, Fill("red"))
    assert (color_at(world), color_at(world, (3, 0))) == (RED, BLACK)
    world.get(entity, Fill).color = "blue"
    world.add(entity, ConvexShape.circle(4))
    assert color_at(world, (3, 0)) == BLUE
    world.spawn_many(500, Transform((5, 5)), BOX, Fill("lime"))
    assert color_at(world, (5, 5)) == GREEN
    with world.batch(Fill) as (fill,):
        fill.color[:] = 0xFF0000FF
    assert color_at(world, (5, 5)) == RED
    world.remove(entity, Fill)
    assert color_at(world) == BLACK


@pytest.mark.slow
def test_shapes_stay_right_while_thousands_come_and_go(world):
    world.spawn(Transform(), ConvexShape.circle(2), Fill("red"))
    before = picture(world)
    for _ in range(3):
        crowd = [world.spawn(Transform(), ConvexShape.box(9, 9), Fill("blue")) for _ in range(600)]
        assert color_at(world, (4, 4)) == BLUE
        for entity in crowd:
            world.despawn(entity)
        assert (picture(world) == before).all()


def test_a_thousand_of_each_kind_take_one_call_a_kind(world, monkeypatch):
    calls = []
    monkeypatch.setattr(Quads, "draw", lambda quads, instances, *rest: calls.append(len(instances)))
    for layer, shape in enumerate([BOX, SHAPES["circle"]]):
        world.spawn_many(500, Transform(), shape, Fill("red", layer=-layer))
    world.spawn_many(1000, Transform(), Lines([(0, 0), (1, 1)]), Text("x"))
    picture(world)
    assert calls == [1000, 1000, 1000]


def test_a_scene_looks_the_same_100_km_away():
    pictures = []
    for x in (0, 1e5):
        with World(RenderSystem()) as world:
            world.camera.center, world.camera.zoom = (x, -x), 500
            world.spawn(Transform((x + 0.0013, -x), 0.3), ConvexShape.box(0.4, 0.3), Fill("red"))
            world.spawn(Transform(), ConvexShape.circle(0.1, (x + 0.5013, -x)), Outline("lime"))
            world.spawn(Lines([(x - 0.5, 0.3013 - x), (x + 0.5, 0.4 - x)]))
            world.spawn(Transform((x - 0.9013, -x), 0.2), TileGrid([[1, 0], [0, 1]], 0.1))
            world.spawn(Transform((x, -0.4 - x)), Text("far"))
            pictures.append(picture(world))
    assert np.abs(pictures[0] - pictures[1]).max() <= 1


@pytest.mark.parametrize("corner", [(1e5, -9), (9e4, -9)], ids=["box", "polygon"])
def test_ground_and_a_line_200_km_long_have_crisp_edges(world, corner):
    world.spawn(Transform(), ConvexShape([(-1e5, 0), (-1e5, -9), corner, (1e5, 0)]), Fill("red"))
    world.spawn(Lines([(-1e5, 1), (1e5, 1)], "red"))
    world.camera.center, world.camera.zoom = (8e4, 0), 40
    expected = [255] * 60 + [0] * 39 + [255] * 2 + [0] * 19
    assert np.abs(picture(world)[..., 0] - expected).max() <= 1


def test_a_denser_framebuffer_shows_the_same_picture_sharper(world):
    world.spawn(Transform((-3, 3)), BOX, Fill("red"), Outline("lime", 2))
    world.spawn(Lines([(0, 0), (5, 0)], "blue", 4))
    world.spawn(Transform((-5, -5)), TileGrid([[1, 0]], 2))
    halved = picture(world, (2 * SIZE, 2 * SIZE)).reshape(SIZE, 2, SIZE, 2, 3).mean(axis=(1, 3))
    assert np.abs(halved - picture(world)).max() < 30


@pytest.mark.parametrize("closed", [False, True])
def test_a_translucent_line_is_even_through_its_joints(world, closed):
    points = [(-3, -2), (0, 3), (0, 3), (3, 2), (2, -3)]
    transform = Transform((0.2, 0.1), 0.5, (1.2, -1))
    world.spawn(transform, Lines(points + points[:1] * closed, "#ff000080", 7, closed=closed))
    path = (shapely.LinearRing if closed else shapely.LineString)(points)
    assert_covers(picture(world), in_pixels(path, transform).buffer(3.5), opacity=128 / 255)


@pytest.mark.slow
def test_a_line_of_points_far_closer_than_a_pixel_is_whole(world):
    world.spawn(Lines(np.linspace((-1, 0), (1, 0.5), 5000), "red", 3))
    assert_covers(picture(world), shapely.LineString([(50, 60), (70, 65)]).buffer(1.5), worst=0.5)


def test_a_line_may_be_given_new_points_or_one_or_none(world):
    world.despawn(world.spawn(Transform((3, 3))))  # the line takes over this slot
    line = Lines([], "red", 6)
    world.spawn(line)
    assert not picture(world).any()
    line.points = [(2, 1)]
    assert centroid(picture(world)) == pytest.approx((2, 1), abs=0.01)
    line.points = [(-4, 0), (0, -2)]
    assert centroid(picture(world)) == pytest.approx((-2, -1), abs=0.01)


def test_a_turned_and_mirrored_grid_covers_its_tiles(world):
    tiles = np.random.default_rng(1).integers(0, 2, (5, 4))
    transform = Transform((2, -1), 0.6, (-1, 1))
    world.spawn(transform, TileGrid(tiles, (1.2, 0.8), types={1: TileType(color="red")}))
    cells = shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x, y in np.argwhere(tiles)])
    assert_covers(
        picture(world), in_pixels(affinity.scale(cells, 1.2, 0.8, origin=(0, 0)), transform)
    )


def test_a_grid_shows_its_types_background_lines_and_edits(world):
    grid = TileGrid([[1], [0], [7]], types={1: TileType(color="red")}, background="white")
    world.spawn(Transform(), grid)

    def row():
        return [color_at(world, (x + 0.5, 0.5)) for x in range(4)]

    assert row() == [RED, WHITE, GRAY, BLACK]
    grid[0, 0], grid[1, 0] = 0, 1
    assert row() == [WHITE, RED, GRAY, BLACK]
    grid.types[7] = TileType(color="lime")
    assert row() == [WHITE, RED, GREEN, BLACK]
    grid.line_color = "blue"
    across = picture(world)[:, 65]
    assert (across == BLUE).all(axis=1).nonzero()[0].tolist() == [60, 70, 80, 90]


def test_a_long_grid_has_no_seams_between_its_chunks(world):
    grid = TileGrid(np.ones((16_000, 30), int), types={1: TileType(color="#ff000080")})
    world.spawn(Transform(), grid)
    world.camera.center = (510 * 30 + 0.05, 15)
    assert (picture(world) == (128, 0, 0)).all()
    grid[510 * 30, :] = 0
    assert picture(world)[58:71, 60, 0] == pytest.approx([128, 64, *[0] * 9, 64, 128], abs=2)


def test_tiles_smaller_than_a_pixel_average_out(world):
    checkers = np.indices((800, 800)).sum(axis=0) % 2
    grid = TileGrid(checkers, 0.023, types={1: TileType(color="red")}, line_color="blue")
    world.spawn(Transform((-9, -9)), grid)
    assert np.abs(picture(world) - (128, 0, 0)).max() <= 4


def test_text_sits_by_its_anchor_and_ignores_zoom(world):
    text = Text("HH\nHH", anchor="bottom-left")
    world.spawn(Transform(), text)
    before = picture(world)
    left, bottom, right, top = ink_bounds(before)
    assert 60 <= left <= 63
    assert 60 <= bottom <= 67
    assert 1.3 < (top - bottom) / (right - left) < 1.9
    world.camera.zoom *= 3
    assert (picture(world) == before).all()
    assert ink_bounds(picture(world, (240, 240))) / 2 == pytest.approx(ink_bounds(before), abs=2)
    text.anchor = "top-right"
    assert (ink_bounds(picture(world))[2:] <= 60).all()
    text.text = ""
    assert not picture(world).any()


@pytest.mark.parametrize("ink", ["white", "black"])
def test_pinned_text_is_legible_on_its_own_colour(world, ink):
    world.system(RenderSystem).background = ink
    world.spawn(Text("Hi", ink, screen="top-right"))
    world.camera.center = (500, 500)
    pixels = picture(world)
    contrast = np.abs(pixels - pixels[0, 0])
    left, bottom, right, top = ink_bounds(contrast)
    assert (right, top) == (SIZE - 10, SIZE - 10)
    panel = contrast[left + 4 : right - 4, bottom + 4 : top - 4]
    assert (panel.min(), panel.max() > 180) == (0, True)


def test_a_frame_sets_the_state_of_opengl_that_it_needs_and_puts_it_back(world):
    world.spawn(Transform(scale=(-2, 2)), BOX, Fill("#ff000080"))
    expected = picture(world)
    with any_context() as context, context.enabled_only(context.DEPTH_TEST, context.CULL_FACE):
        from pyglet.gl import glIsEnabled

        assert (picture(world) == expected).all()
        flags = context.BLEND, context.DEPTH_TEST, context.CULL_FACE
        assert [glIsEnabled(flag) for flag in flags] == [0, 1, 1]


def test_transparent_is_a_colour_name_like_any_other():
    assert Fill("Transparent").color == (0, 0, 0, 0)
    with pytest.raises(CaromError, match="Did you mean 'transparent'"):
        Fill("transparant")


def test_text_that_keeps_changing_is_not_all_remembered(monkeypatch):
    monkeypatch.setattr(glyphs, "SPARE_QUADS", 20)
    with any_context() as context:
        atlas, made = glyphs.GlyphAtlas(context), []

        def lay_out(text):
            made.append(text)
            return atlas.lay_out(text, 12, 0)

        for score in (*range(100, 120), 100):
            atlas.blocks(["Score", str(score)], lay_out)
    assert (made.count("Score"), made.count("100")) == (1, 2)


def test_text_survives_the_glyph_atlas_filling_up(world):
    world.spawn(Transform(), Text("Steady"))
    before = picture(world)
    growing = Text("ABCDEFGHIJKLM")
    world.spawn(Transform((1e4, 0)), growing)
    for size in range(30, 300, 40):
        growing.size = size
        assert (picture(world) == before).all()


def test_frames_between_steps_are_interpolated_but_newcomers_do_not_slide_in(world):
    mover = Transform((-4, 0))
    entity = world.spawn(mover, BOX, Fill("red"))
    world.add_system(lambda world, dt: setattr(mover, "x", mover.x + 2))
    for start in (-4, -2):
        frame(world, 1)
        world.step()
        for blend in (0, 0.25, 1):
            assert centroid(frame(world, blend)) == pytest.approx((start + 2 * blend, 0), abs=0.01)
    world.despawn(entity)
    world.spawn(Transform((1, 4)), BOX, Fill("red"))
    assert centroid(frame(world, 0.25)) == pytest.approx((1, 4), abs=0.01)


def test_a_camera_that_follows_an_entity_holds_it_still(world):
    mover = Transform()
    world.spawn(mover, BOX, Fill("red"))
    frame(world, 1)
    mover.position = world.camera.center = (3, 1)
    world.step()
    assert centroid(frame(world, 0.5)) == pytest.approx((0, 0), abs=0.01)


def test_an_angle_that_wraps_turns_the_short_way_and_a_mirror_flips_at_once(world):
    transform = Transform(angle=3)
    world.spawn(transform, ConvexShape.circle(1, (4, 2)), Fill("red"))
    frame(world, 1)
    transform.angle, transform.scale = -3, (1, -1)
    world.step()
    assert centroid(frame(world, 0.5)) == pytest.approx((-4, 2), abs=0.01)


@pytest.mark.parametrize(
    ("components", "complaint"),
    [
        ((Transform(), Fill("red")), "Fill but no ConvexShape"),
        ((BOX, Outline("red")), "Outline but no Transform"),
        ((Text("lost"),), "Text but no Transform"),
        ((TileGrid([[1]]),), "TileGrid but no Transform"),
    ],
)
def test_an_entity_that_cannot_be_drawn_is_named(world, components, complaint):
    entity = world.spawn(*components)
    for _ in range(2):
        with pytest.raises(CaromError, match=f"Entity {entity} has an? {complaint}"):
            picture(world)
    world.despawn(entity)
    assert not picture(world).any()


@pytest.mark.parametrize(
    "mistake",
    [
        lambda world: Fill("redd"),
        lambda world: Outline("red", -1),
        lambda world: Lines([(0, math.nan)]),
        lambda world: setattr(Lines([]), "width", math.inf),
        lambda world: Lines([], closed="yes"),
        lambda world: Text(3),
        lambda world: Text("x" * 10_001),
        lambda world: Text("x", screen="topleft"),
        lambda world: RenderSystem().image(),
        lambda world: picture(world, (0, 10)),
        lambda world: picture(world, (10, 100_000)),
        lambda world: frame(world, math.nan),
        lambda world: world.system(RenderSystem).draw(),
    ],
)
def test_bad_input_is_refused(world, mistake):
    with pytest.raises(CaromError):
        mistake(world)


def test_large_circles_keep_their_place_among_polygons(world):
    world.camera.size, world.camera.zoom = (400, 400), 10
    shapes = [ConvexShape.regular(12, 20), ConvexShape.circle(16), ConvexShape.regular(12, 13)]
    shapes += [ConvexShape.box(20, 20), ConvexShape.circle(2)]
    for shape, color in zip(shapes, [RED, GREEN, BLUE, WHITE, GRAY], strict=True):
        world.spawn(Transform(), shape, Fill(color))
    found = picture(world)[[380, 345, 315, 250, 200], 200]
    assert list(map(tuple, found)) == [RED, GREEN, BLUE, WHITE, GRAY]
