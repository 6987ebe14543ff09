"""A query or a batch stays with its entities, whatever happens to their rows meanwhile."""

import pytest

from carom import ChildOf, Transform, Velocity, World


class Plain:
    pass


def swapped_slots():
    """A world, and a snapshot in which entities 2 and 3 are in each other's slots."""
    first, second = World(), World()
    for world in (first, second):
        world.spawn()
        world.spawn(Transform((2, 0)))
        if world is first:
            world.despawn(1)
        world.spawn(Transform((3, 0)))
        world.despawn(1)
    return first, second.snapshot()


def test_a_query_follows_an_entity_that_a_restore_moves():
    world, moment = swapped_slots()
    handle, rows = world.get(3, Transform), []
    for entity, pose in world.query(Transform):
        world.restore(moment)
        rows.append((entity, pose.x))
    assert (rows, world.get(3, Transform) is handle) == ([(2, 2), (3, 3)], True)


@pytest.mark.parametrize("read_first", [True, False])
def test_so_does_a_batch(read_first):
    world, moment = swapped_slots()
    with world.batch(Transform) as (t,):
        assert not read_first or t.x.tolist() == [2, 3]
        world.restore(moment)
        t.y = t.x * 10
    assert [pose.position for _, pose in world.query(Transform)] == [(2, 20), (3, 30)]


def test_a_batch_never_shows_the_entity_that_took_a_slot(world):
    gone = world.spawn(Velocity((1, 1)), Plain())
    with world.batch(Velocity, Plain) as (v, plain):
        world.despawn(gone)
        world.spawn(Velocity((9, 9)), Plain())
        assert (v.linear.tolist(), plain.objects.tolist()) == ([[0, 0]], [None])
        assert plain.objects is plain.objects


def test_a_write_through_a_handle_or_an_inner_batch_is_kept(world):
    poses = [world.get(world.spawn(Transform()), Transform) for _ in range(3)]
    with world.batch(Transform) as (t,):
        t.y += 1
        poses[0].x, poses[1].y = 5, 7
        with world.batch(Transform, only=[3]) as (inner,):
            inner.x = 2
    assert [pose.position for pose in poses] == [(5, 1), (0, 7), (2, 1)]


def test_writes_through_a_handle_and_a_batch_take_effect_in_order(world):
    world.spawn(pose := Transform(), velocity := Velocity())
    with world.batch(Transform, Velocity) as (t, v):
        t.position += 1
        v.linear += 1
        pose.x, velocity.linear = 0, (0, 0)  # as the handles still show them
        v.linear[:, 0] += 2
    assert (pose.position, velocity.linear) == ((0, 1), (2, 0))


def test_children_go_with_the_parent_that_they_have_now(world):
    first, second = (world.spawn(Transform()) for _ in range(2))
    by_handle, by_batch, left = (world.spawn(ChildOf(first)) for _ in range(3))
    world.despawn(world.spawn())  # by now they are in the index
    world.get(by_handle, ChildOf).parent = second
    with world.batch(ChildOf, only=[by_batch]) as (link,):
        link.parent = second
    world.despawn(left)
    stranger = world.spawn(ChildOf(world.spawn(Transform())))
    world.despawn(first)
    assert [world.alive(each) for each in (by_handle, by_batch, stranger)] == [True] * 3
    world.despawn(second)
    assert [world.alive(each) for each in (by_handle, by_batch, stranger)] == [False, False, True]
