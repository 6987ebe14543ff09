"""Whole columns as numpy arrays."""

import numpy as np
import pytest

from carom import BadTypeError, BadValueError, Fill, SetupError, Transform, Velocity


def xs(world):
    return [transform.x for _, transform in world.query(Transform)]


@pytest.fixture
def trio(world):
    return [world.spawn(Transform((x, 0)), Velocity((10, 0))) for x in (1, 2, 3)]


def test_rows_are_in_id_order_even_when_slots_are_reused(world, trio):
    world.despawn(trio[0])
    world.spawn(Transform((4, 0)), Velocity((20, 0)))
    with world.batch(Transform, Velocity) as (t, v):
        assert t.entities.tolist() == [2, 3, 4]
        assert (t.position.dtype, t.position.shape) == (np.float64, (3, 2))
        t.position += v.linear
    assert xs(world) == [12, 13, 24]


def test_an_empty_batch_has_empty_columns(world):
    with world.batch(Transform) as (t,):
        t.position += (1, 1)
        assert (len(t), t.position.shape, t.angle.shape) == (0, (0, 2), (0,))


def test_a_bad_value_names_its_entity_and_nothing_is_written(world, trio):
    def spoil():
        with world.batch(Transform, Velocity) as (t, v):
            t.x += 1
            v.linear[1, 1] = np.nan

    with pytest.raises(BadValueError, match=r"Entity 2: Velocity\.linear\.y .* nan"):
        spoil()
    assert xs(world) == [1, 2, 3]


def test_a_scale_past_the_limit_is_refused(world, trio):
    with pytest.raises(BadValueError, match="scale"), world.batch(Transform) as (t,):
        t.scale = 1e7


def test_an_error_in_the_block_writes_nothing(world, trio):
    def fail():
        with world.batch(Transform) as (t,):
            t.x = 0
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert xs(world) == [1, 2, 3]


def test_spawning_and_despawning_inside_a_batch_is_safe(world, trio):
    with world.batch(Transform) as (t,):
        t.x += 10
        world.despawn(trio[0])
        world.spawn(Transform((-1, 0)))
        world.remove(trio[1], Transform)
        world.spawn_many(100, Velocity())
    assert xs(world) == [13, -1]


def test_a_handle_write_survives_in_a_row_that_the_batch_left_alone(world, trio):
    with world.batch(Transform) as (t,):
        t.x[0] = 7
        world.get(trio[1], Transform).x = 8
    assert xs(world) == [7, 8, 3]


def test_plain_objects_and_colours_can_be_batched(world, trio):
    world.add(trio[1], "tag", Fill("red"))
    with world.batch(str, Fill) as (tags, fill):
        assert tags.objects.tolist() == ["tag"]
        fill.color = "blue"
    assert world.get(trio[1], Fill).color == (0, 0, 255, 255)


def test_slips_are_explained(world, trio):
    with pytest.raises(BadTypeError, match="with world"):
        (t,) = world.batch(Transform)
    with pytest.raises(AttributeError, match=r"as \(t,\)"), world.batch(Transform) as t:
        t.position += 1
    with world.batch(Transform) as (t,):
        with pytest.raises(AttributeError, match="Did you mean 'angle'"):
            t.angel = 1
        with pytest.raises(BadValueError, match=r"shape \(3,\)"):
            t.angle = [1, 2]
    with pytest.raises(SetupError, match="has ended"):
        t.angle = 1
