"""An entity with a scale of zero, such as an empty health bar."""

import numpy as np
import pytest
from pictures import BOX, frame, picture, staged
from PIL import Image

from carom import (
    CaromError,
    ChildOf,
    ConvexShape,
    Fill,
    Light,
    Lines,
    Occluder,
    Outline,
    PhysicsSystem,
    RenderSystem,
    RigidBody,
    Sprite,
    Text,
    TileGrid,
    TileImage,
    TileType,
    Transform,
    World,
    separation,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
WHITE = Image.new("RGB", (2, 2), "white")
LOOKS = {
    "sprite": lambda: [Sprite(WHITE)],
    "box": lambda: [BOX, Fill("red"), Outline("white", 3)],
    "triangle": lambda: [ConvexShape.hull([(0, 0), (2, 0), (1, 2)]), Fill("red")],
    "text": lambda: [Text("Hi", outline="red")],
    "lines": lambda: [Lines([(0, 0), (1, 1)])],
    "colours": lambda: [TileGrid([[1, 1]], line_color="red", repeat=(True, False))],
    "tiles": lambda: [TileGrid([[1, 1]], types={1: TileType(image=TileImage(WHITE))})],
}


@pytest.mark.parametrize("look", LOOKS)
def test_it_draws_nothing_nor_do_its_children_and_it_comes_back(look):
    with staged(RenderSystem("black", y_sort={0})) as world:
        parent = world.spawn(pose := Transform(angle=0.3), *LOOKS[look]())
        child = world.spawn(ChildOf(parent, (1, 1), scale=2), *LOOKS[look]())
        before = picture(world)
        for scale in ((0, 1), (1, -0.0), 0):
            pose.scale = scale
            world.step(2)
            assert not frame(world, 0.5).any()
            assert 0 in world.get(child, Transform).scale
        pose.scale = 1
        assert before.any()
        assert (picture(world) == before).all()


@pytest.mark.slow
@pytest.mark.parametrize("scale", [0, (0, 1), (1, 0), (1e-300, 0)])
def test_physics_queries_and_overlays_stay_finite(scale):
    with staged(PhysicsSystem(), RenderSystem(ambient="gray")) as world:
        world.spawn(Transform((0, -0.5)), ConvexShape.box(40, 1), RigidBody("static"))
        world.spawn(Transform((4, 0), scale=scale), TileGrid([[1, 1]]), Occluder())
        world.spawn(Transform((0, 3), scale=scale), Light(5))
        world.spawn(Transform((1, 3)), Light(5))
        for x, shape in enumerate((BOX, ConvexShape.circle(1))):
            world.spawn(Transform((3 * x, 2), scale=scale), shape, RigidBody(), Occluder())
        crate = world.spawn(Transform((-5, 2)), BOX, RigidBody())
        world.debug.show("colliders", "contacts")
        world.step(90)
        assert picture(world).any()
        with world.batch(Transform, RigidBody) as (pose, _):
            assert np.isfinite(pose.position).all()
            assert pose.position[1:, 1].min() > -0.05
        assert world.get(crate, Transform).y == pytest.approx(1, abs=0.02)
        assert world.cast_ray((-5, 9), (-5, -9)).entity == crate


def test_a_flat_shape_is_a_sliver():
    flat = Transform(scale=(0, 1))
    assert separation(BOX, flat, BOX, Transform((3, 0))).distance == pytest.approx(2, abs=1e-5)
    assert flat.to_local((0, 0.5)) == (0, 0.5)


def test_nothing_can_be_attached_in_place_to_a_flat_parent():
    world = World()
    parent, child = world.spawn(Transform(scale=0)), world.spawn(Transform((1, 1)))
    with pytest.raises(CaromError, match="Add a ChildOf"):
        world.attach(child, parent)
