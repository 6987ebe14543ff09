"""A game's own painters."""

import math

import pytest
from pictures import BOX, centroid, frame, picture, staged

from carom import CaromError, Fill, MovementSystem, RenderSystem, Transform, Velocity, World
from carom.extend import CustomPainter

SQUARE = [[(-1, -1), (1, -1), (1, 1)], [(-1, -1), (1, 1), (-1, 1)]]


class Painting(CustomPainter):
    def __init__(self, paint):
        self.paint = paint


def test_it_takes_its_place_among_the_layers_and_is_no_part_of_the_state():
    painter = Painting(lambda brush: brush.triangles(SQUARE, (255, 0, 0, 128)))
    with staged(painter, RenderSystem("black", y_sort={0})) as world:
        assert world.state_hash() == World().state_hash()
        world.spawn(Transform((1, 0)), BOX, Fill("blue"))
        assert picture(world)[[55, 65, 75], 60].tolist() == [
            [128, 0, 0],
            [128, 0, 127],
            [0, 0, 255],
        ]
        painter.layer = -1
        assert picture(world)[65, 60].tolist() == [0, 0, 255]


def test_colours_blend_between_corners_and_can_be_added():
    colors = [(255, 0, 0, 255), (0, 0, 0, 255), (0, 0, 0, 255)]
    corners = [(-5, 0), (5, -5), (5, 5)]
    painter = Painting(lambda brush: brush.triangles(corners, colors, blend="add"))
    with staged(painter, RenderSystem("blue")) as world:
        assert picture(world)[60, 60] == pytest.approx((255 * 0.495, 0, 255), abs=1)


def test_positions_are_between_steps():
    painter = Painting(lambda brush: brush.triangles(brush.positions(1) + SQUARE, "red"))
    with staged(MovementSystem(), painter, RenderSystem("black")) as world:
        world.spawn(Transform(), Velocity((240, 0)))
        picture(world)
        world.step()
        assert centroid(frame(world, 0.25)) == pytest.approx((1, 0))


@pytest.mark.parametrize(
    "paint",
    [
        lambda brush: brush.triangles([(0, 0), (1, 1)], "red"),
        lambda brush: brush.triangles([(0, 0), (1, 1), (math.nan, 0)], "red"),
        lambda brush: brush.triangles("square", "red"),
        lambda brush: brush.triangles(SQUARE, [(0, 0, 0, 256)]),
        lambda brush: brush.triangles(SQUARE, [(0, 0)]),
        lambda brush: brush.triangles(SQUARE, "red", blend="screen"),
        lambda brush: brush.triangles(SQUARE, "red", glow=2),
        lambda brush: brush.positions(7),
    ],
)
def test_bad_input_is_refused(paint):
    with staged(Painting(paint), RenderSystem()) as world, pytest.raises(CaromError):
        picture(world)


def test_a_brush_cannot_be_kept():
    kept = []
    with staged(Painting(kept.append), RenderSystem()) as world:
        picture(world)
    with pytest.raises(CaromError, match="only within"):
        kept[0].triangles(SQUARE, "red")
