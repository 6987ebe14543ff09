"""What is drawn is compared with the image itself, as numpy and Pillow transform it."""

import math
import pickle

import esper
import numpy as np
import pytest
from PIL import Image

from carom import (
    Animation,
    AnimationEnded,
    AnimationSystem,
    CaromError,
    ChildOf,
    ConvexShape,
    Fill,
    PhysicsSystem,
    RenderSystem,
    RigidBody,
    SATCollisionSystem,
    SetupError,
    ShapeError,
    Sprite,
    TileGrid,
    TileType,
    Transform,
    World,
    sprite_sheet,
)
from carom.engine.graphics.context import any_context

SIZE = 64
ART = np.random.default_rng(0).integers(1, 256, (4, 6, 3), np.uint8)  # top row first
IMAGE = Image.fromarray(ART)
RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]
FRAMES = [Image.new("RGB", (2, 2), tuple(color)) for color in (RED, GREEN, BLUE)]
CUP = ["##....##", "##....##", "##....##", "########", "########"]


def staged(*systems):
    world = World(*systems, AnimationSystem(), RenderSystem("black"))
    world.camera.size, world.camera.zoom = (SIZE, SIZE), 1
    return world


@pytest.fixture
def world():
    with staged() as made:
        yield made


def picture(world, size=None):
    return np.asarray(world.system(RenderSystem).image(size))


def center(world):
    return picture(world)[SIZE // 2, SIZE // 2].tolist()


def placed(pixels, left=None, top=None, size=SIZE):
    """`pixels` on black, by default in the middle."""
    height, width = pixels.shape[:2]
    left = (size - width) // 2 if left is None else left
    top = (size - height) // 2 if top is None else top
    canvas = np.zeros((size, size, 3), int)
    canvas[top : top + height, left : left + width] = pixels
    return canvas


def enlarged(pixels, across, up=None):
    return pixels.repeat(up or across, 0).repeat(across, 1)


def assert_shows(world, expected, size=None):
    assert np.abs(picture(world, size) - expected.astype(float)).max() <= 1


def stencil(rows):
    solid = np.array([[symbol == "#" for symbol in row] for row in rows])
    return Image.fromarray(np.dstack([solid * np.uint8(255)] * 4))


@pytest.mark.parametrize(
    ("options", "transform", "expected"),
    [
        ({}, Transform(), placed(ART)),
        ({}, Transform((10, 20)), placed(ART, 39, 10)),
        ({"flip_x": True}, Transform(), placed(ART[:, ::-1])),
        ({"flip_y": True}, Transform(), placed(ART[::-1])),
        ({"flip_x": True}, Transform(scale=(-1, 1)), placed(ART)),
        ({}, Transform(angle=math.pi / 2), placed(np.rot90(ART))),
        ({}, Transform(angle=math.pi / 2, scale=(3, 1)), placed(np.rot90(enlarged(ART, 3, 1)))),
        ({"size": 20}, Transform(), placed(enlarged(ART, 5))),
        ({"size": (12, 28)}, Transform(), placed(enlarged(ART, 2, 7))),
        ({"anchor": "top-left"}, Transform(), placed(ART, 32, 32)),
        ({"anchor": (1, 0.25)}, Transform(), placed(ART, 26, 29)),
        ({"anchor": "left", "flip_x": True}, Transform(), placed(ART[:, ::-1], 26, 30)),
        ({"tint": (255, 51, 0)}, Transform(), placed(ART * (1, 0.2, 0))),
        ({"tint": (255, 255, 255, 102)}, Transform(), placed(ART * 0.4)),
    ],
)
def test_a_sprite_shows_its_image_pixel_for_pixel(world, options, transform, expected):
    world.spawn(transform, Sprite(IMAGE, **options))
    assert_shows(world, expected)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "L", "LA", "1"])
def test_a_file_reads_in_any_mode(world, tmp_path, mode):
    saved = IMAGE.convert(mode)
    saved.save(tmp_path / "héros 1.PNG")
    world.spawn(Transform(), Sprite(tmp_path / "héros 1.PNG"))
    assert_shows(world, placed(np.asarray(saved.convert("RGB"))))


def test_a_file_that_has_changed_is_read_again(world, tmp_path):
    for image in (FRAMES[0], IMAGE):
        image.save(tmp_path / "art.png")
        world.spawn(Transform(), Sprite(str(tmp_path / "art.png")))
    assert_shows(world, placed(ART))


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        (lambda texture: texture, ART),
        (lambda texture: texture.flip_left_right(), ART[:, ::-1]),
        (lambda texture: texture.rotate_90(), np.rot90(ART, -1)),  # arcade turns clockwise
        (lambda texture: texture.transpose(), ART.swapaxes(0, 1)),
    ],
)
def test_an_arcade_texture_shows_as_arcade_would_show_it(world, turn, expected):
    with any_context():
        import arcade
    world.spawn(Transform(), Sprite(turn(arcade.Texture(IMAGE.convert("RGBA")))))
    assert_shows(world, placed(expected))


def test_translucent_pixels_blend_as_pillow_blends_them(world):
    image = Image.fromarray(np.random.default_rng(1).integers(0, 256, (SIZE, SIZE, 4), np.uint8))
    world.system(RenderSystem).background = "teal"
    world.spawn(Transform(), Sprite(image))
    expected = Image.alpha_composite(Image.new("RGBA", image.size, "teal"), image)
    assert_shows(world, np.asarray(expected)[..., :3])


def test_smooth_is_bilinear_and_a_small_sprite_is_the_average(world):
    sprite = Sprite(IMAGE, 32, smooth=True)
    world.spawn(Transform(), sprite)
    assert_shows(world, placed(np.asarray(IMAGE.resize((48, 32), Image.Resampling.BILINEAR))))
    sprite.image, sprite.size = Image.fromarray(np.indices((64, 64)).sum(0) % 2 == 0), 8
    assert_shows(world, placed(np.full((8, 8, 3), 128)))


def test_layers_then_kinds_then_ids_give_the_order(world):
    first = Sprite(FRAMES[0], 8)
    world.spawn(Transform(), first)
    world.spawn(Transform(), ConvexShape.box(8, 8), fill := Fill("white"))
    world.spawn(Transform((-4, -4)), grid := TileGrid([[1]], 8, types={1: TileType(color="blue")}))
    assert center(world) == RED
    world.spawn(Transform(), Sprite(FRAMES[1], 8))
    assert center(world) == GREEN
    for layer, (raised, color) in enumerate([(fill, [255] * 3), (grid, BLUE), (first, RED)], 1):
        raised.layer = layer
        assert center(world) == color


def test_edits_removals_and_reused_slots_are_all_drawn(world):
    shared = Sprite(FRAMES[0])
    entities = [world.spawn(Transform((x, 0)), shared) for x in (0, 10)]
    assert center(world) == RED
    shared.image = FRAMES[1]
    assert picture(world)[32, [32, 42]].tolist() == [GREEN, GREEN]
    for entity in entities:
        world.despawn(entity)
    assert not picture(world).any()
    world.spawn_many(300, Transform(), Sprite(FRAMES[2]))
    assert center(world) == BLUE
    esper.create_entity(Transform(), Sprite(IMAGE))
    assert_shows(world, placed(ART))


def test_each_frame_shows_the_latest_pose_and_zoom(world):
    world.spawn(pose := Transform(angle=0.3), Sprite(IMAGE))
    picture(world)
    pose.angle = 1001 * math.pi
    assert_shows(world, placed(ART[::-1, ::-1]))
    pose.angle, pose.x = 0, 4
    assert_shows(world, placed(ART, 33))
    world.camera.zoom = 3
    assert_shows(world, placed(enlarged(ART, 3), 35))


def test_between_steps_a_sprite_is_part_way_and_a_new_one_is_where_it_is(world):
    world.spawn(pose := Transform(), Sprite(IMAGE))
    picture(world)
    pose.x, pose.angle, pose.scale = 20, math.pi - math.tau * 3 - 1e-9, 3
    world.spawn_many(100, Transform((-20, 0)), Sprite(IMAGE))  # and the world grows
    world.step()
    with any_context() as context:
        target = context.framebuffer(color_attachments=[context.texture((SIZE, SIZE))])
        with target.activate():
            world.system(RenderSystem).draw(0.5)
        drawn = np.frombuffer(target.read(), np.uint8).reshape(SIZE, SIZE, 3)[::-1]
    expected = placed(np.rot90(enlarged(ART, 2)), 38) + placed(ART, 9)
    assert np.abs(drawn - expected).max() <= 1


@pytest.mark.slow
def test_a_thousand_different_pictures_and_a_huge_one_keep_their_own_pixels(world):
    mosaic = np.random.default_rng(2).integers(0, 256, (SIZE, SIZE, 3), np.uint8)
    world.spawn(Transform(), Sprite(Image.new("RGB", (2048, 1100), "red")))
    for at, frame in enumerate(sprite_sheet(Image.fromarray(mosaic), (2, 2))[:-1]):
        world.spawn(Transform((at % 32 * 2 - 31, 31 - at // 32 * 2)), Sprite(frame))
    mosaic[-2:, -2:] = RED
    assert_shows(world, mosaic)


@pytest.mark.parametrize(
    ("screen", "left", "top"),
    [("top-left", 0, 0), ("bottom-right", 58, 60), ("top", 29, 0), ("center", 29, 30)],
)
def test_a_pinned_sprite_ignores_the_camera_and_scales_with_the_screen(world, screen, left, top):
    world.spawn(Sprite(IMAGE, screen=screen))
    world.camera.center, world.camera.zoom = (500, 70), 13
    assert_shows(world, placed(ART, left, top))
    assert_shows(world, enlarged(placed(ART, left, top), 2), (2 * SIZE, 2 * SIZE))


def test_a_pinned_sprite_is_offset_by_its_transform_or_its_parents(world):
    panel = world.spawn(Transform((-8, -3)))
    world.spawn(ChildOf(panel, (-2, 0)), Sprite(IMAGE, screen="top-right"))
    assert_shows(world, placed(ART, 48, 3))


def test_a_sheet_is_cut_in_reading_order_inside_its_margin():
    frames = sprite_sheet(IMAGE, (2, 1), margin=1, spacing=1)
    expected = [ART[y : y + 1, x : x + 2].tolist() for y in (1, 3) for x in (1, 4)]
    assert [np.asarray(frame.image())[..., :3].tolist() for frame in frames] == expected


def test_an_animation_shows_each_frame_for_its_time_and_ends_once(world):
    entity = world.spawn(Transform(), Sprite(FRAMES[0]), Animation(FRAMES, 20, loop=False))
    seen = [(world.step(), center(world), world.events(AnimationEnded)) for _ in range(12)]
    assert [color for _, color, _ in seen] == [RED] * 2 + [GREEN] * 3 + [BLUE] * 7
    assert [events for *_, events in seen] == [[]] * 8 + [[AnimationEnded(entity)]] + [[]] * 3
    assert world.get(entity, Animation).finished


def test_a_loop_ends_each_round_and_does_not_drift(world):
    world.spawn(Transform(), Sprite(FRAMES[0]), Animation(FRAMES))
    ends = [world.steps for _ in range(1800) if world.step() or world.events(AnimationEnded)]
    assert ends == list(range(18, 1801, 18))


def test_play_carries_on_with_the_same_frames_and_starts_others(world, tmp_path):
    names = [tmp_path / f"{at}.png" for at in range(3)]
    for frame, name in zip(FRAMES, names, strict=True):
        frame.save(name)
    world.spawn(Transform(), Sprite(IMAGE), animation := Animation([IMAGE]))
    for frames in [names] * 6 + [FRAMES] * 6:
        animation.play(frames)
        world.step()
    assert (animation.frame, center(world)) == (2, BLUE)
    animation.play(names[1:])
    animation.fps = 0
    world.step(30)
    assert (animation.frame, center(world)) == (0, GREEN)


def test_the_outlines_have_the_area_of_the_pixels():
    sprite = Sprite(stencil(CUP), 10)
    assert sprite.concave_shape().area == pytest.approx(28 * 4)
    assert sprite.convex_shape().area == pytest.approx(40 * 4)
    assert Sprite(stencil(["###.#", "#.#..", "###.#"])).concave_shape().area == pytest.approx(11)


def test_the_outline_of_a_large_picture_is_within_a_64th():
    y, x = np.mgrid[:401, :1001]
    image = Image.fromarray(np.dstack([((x >= 800) & (y < 200)) * np.uint8(255)] * 4))
    points = np.array(Sprite(image, anchor="bottom-left").convex_shape().points)
    assert [*points.min(0), *points.max(0)] == pytest.approx([800, 201, 1001, 401], abs=1001 / 64)


@pytest.mark.parametrize("seed", range(5))
def test_a_shape_covers_what_is_drawn_whatever_the_pose(world, seed):
    draw = np.random.default_rng(seed)
    rows = ["##.....", "##..#..", "###.#.#", "#####.."]
    sprite = Sprite(stencil(rows), 16, anchor=draw.random(2), flip_x=seed % 2, flip_y=seed > 2)
    pose = Transform(draw.uniform(-3, 3, 2), draw.uniform(-3, 3), draw.choice([-1, 0.8], 2))
    entity = world.spawn(pose, sprite, sprite.concave_shape())
    drawn = picture(world)[..., 0].astype(int)
    world.remove(entity, Sprite)
    world.add(entity, Fill("white"))
    assert (drawn > 200).sum() > 100
    assert np.abs(picture(world)[..., 0] - drawn).max() < 128


def test_noise_gives_a_shape_that_holds_every_pixel():
    solid = np.random.default_rng(3).random((16, 16)) < 0.45
    sprite = Sprite(Image.fromarray(np.dstack([solid * np.uint8(255)] * 4)), anchor="top-left")
    with World() as world:
        world.spawn(Transform(), sprite.concave_shape())
        assert all(world.at_point((x + 0.5, -y - 0.5)) for y, x in np.argwhere(solid))


def test_dither_counts_as_solid():
    shape = Sprite(stencil(["#." * 64, ".#" * 64] * 64)).concave_shape()
    assert (len(shape.parts), shape.area) == (1, 128 * 128)


def test_a_ball_lands_inside_a_concave_sprite_and_on_top_of_a_convex_one():
    world, cup = World(PhysicsSystem()), Sprite(stencil(CUP), anchor="bottom")
    balls = []
    for x, shape in ((0, cup.concave_shape()), (20, cup.convex_shape())):
        world.spawn(Transform((x, 0)), cup, shape, RigidBody("static"))
        balls.append(world.spawn(Transform((x, 6)), ConvexShape.circle(0.5), RigidBody()))
    world.step(120)
    assert [world.get(ball, Transform).y for ball in balls] == pytest.approx([2.5, 5.5], abs=0.02)


def test_a_shape_may_be_larger_than_its_picture():
    world, image = World(collisions := SATCollisionSystem()), Image.new("RGB", (10, 10))
    large = world.spawn(Transform(), Sprite(image), ConvexShape.box(100, 100))
    small = world.spawn(Transform((40, 0)), sprite := Sprite(image), sprite.convex_shape())
    world.step()
    assert collisions.touching(small) == [large]


def test_mistakes_name_the_fix_and_change_nothing(world, tmp_path):
    IMAGE.save(tmp_path / "player.png")
    (tmp_path / "notes.png").write_text("not a picture")
    sprite, animation = Sprite(IMAGE), Animation(FRAMES)
    world.spawn(Transform(), sprite)
    for attempt, message in [
        (lambda: Sprite(tmp_path / "playr.png"), r"mean.*player\.png"),
        (lambda: Sprite(":resources:images/itms/star.png"), "mean.*items"),
        (lambda: Sprite(tmp_path / "notes.png"), "PNG"),
        (lambda: setattr(sprite, "image", None), "a path"),
        (lambda: setattr(sprite, "tint", "oragne"), "mean.*orange"),
        (lambda: setattr(sprite, "anchor", "botom"), "mean.*bottom"),
        (lambda: setattr(sprite, "size", math.nan), "Sprite.size"),
        (lambda: setattr(sprite, "size", (-1, 1)), "Sprite.size"),
        (lambda: sprite_sheet(IMAGE, (7, 1)), "size of one frame"),
        (lambda: sprite_sheet(Image.new("L", (200, 200)), (1, 1)), "at most"),
        (lambda: Animation("walk.png"), "sprite_sheet"),
        (lambda: animation.play([]), "from 1"),
        (lambda: setattr(animation, "frame", 3), "0 to 2"),
    ]:
        with pytest.raises(CaromError, match=message):
            attempt()
    assert_shows(world, placed(ART))
    with pytest.raises(ShapeError, match="opaque"):
        Sprite(stencil(["..."])).concave_shape()
    world.spawn(Sprite(IMAGE))
    with pytest.raises(SetupError, match="no Transform"):
        picture(world)
    world.spawn(animation)
    with pytest.raises(SetupError, match="no Sprite"):
        world.step()


def test_sprites_survive_snapshots_saves_and_pickling(world, tmp_path):
    sprite = Sprite(IMAGE, 12, tint="pink", anchor=(0.2, 0), flip_y=True)
    world.spawn(Transform((9, 9), 0.4), sprite)
    world.spawn(Sprite(IMAGE, (8, 8), screen="left"), Animation(FRAMES, 15))
    world.step(12)  # so that an AnimationEnded is in the state
    snapshot, twin, loaded = world.snapshot(), pickle.loads(pickle.dumps(world)), staged()
    world.save(tmp_path / "sprites")
    loaded.load(tmp_path / "sprites")
    world.step(5)
    expected, pixels = world.state_hash(), picture(world)
    sprite.image, sprite.layer = FRAMES[0], 4
    assert world.state_hash() != expected
    assert not np.array_equal(picture(world), pixels)
    world.restore(snapshot)
    for each in (world, twin, loaded):
        each.step(5)
        assert each.state_hash() == expected
        assert np.array_equal(picture(each), pixels)


def test_equal_sprites_give_equal_shapes_that_are_not_shared():
    """Sharing is part of the state's hash, so it must not depend on what has been cached."""
    sprite = Sprite(":resources:images/items/star.png", 2)
    first, second = sprite.convex_shape(), sprite.convex_shape()
    assert first == second
    assert first is not second
    sprite.size = 4
    assert sprite.convex_shape().area == pytest.approx(4 * first.area)
