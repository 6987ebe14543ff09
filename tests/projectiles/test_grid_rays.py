"""GridRaySystem, behaviour by behaviour."""

import math

import esper
import numpy as np
import pytest

from carom import (
    CaromError,
    GridRaySystem,
    MovementSystem,
    Projectile,
    TileGrid,
    TileHit,
    TileType,
    Transform,
    Velocity,
    World,
)
from carom.components.tiles.grid import cells_of


def scene(rows, *, dt=1, border=False, **system):
    world = World(GridRaySystem(**system), dt=dt)
    grid = TileGrid.from_rows(rows, solid_border=border)
    world.spawn(Transform(), grid)
    return world, grid


def shoot(world, start, velocity, bounce=1, **options):
    entity = world.spawn(Transform(start), Velocity(velocity), Projectile(bounce, **options))
    return world.get(entity, Transform), world.get(entity, Velocity)


def cells_hit(world, steps=1):
    cells = []
    for _ in range(steps):
        world.step()
        cells += [hit.cell for hit in world.events(TileHit)]
    return cells


@pytest.mark.parametrize("speed", [6000, 1e9])
def test_no_tunnelling(speed):
    world = World(GridRaySystem(), units_per_metre=32)
    grid = world.spawn(Transform(), TileGrid([[0], [7]], 32))
    entity = world.spawn(Transform((0, 16)), Velocity((speed, 0)), Projectile())
    world.step()
    hit = TileHit(entity, grid, (1, 0), 7, "x", (32, 16), (-1, 0), (speed, 0))
    assert world.events(TileHit) == [hit]
    assert world.get(entity, Transform).position == pytest.approx((64 - speed / 60, 16))


@pytest.mark.parametrize("speed", [0.25, 0.5, 1])
def test_never_slips_through_an_exact_corner(speed):
    world, _ = scene(["#.", ".#"])
    at, velocity = shoot(world, (0.5, 0.5), (speed, speed))
    assert cells_hit(world, 4) == [(1, 0), (0, 1)]
    assert at.position == (1.5 - 4 * speed,) * 2
    assert velocity.linear == (-speed, -speed)


@pytest.mark.parametrize("velocity", [(0, 1), (2, 0), (-2, 0), (1, 1)])
def test_leaving_or_following_a_face_is_no_hit(velocity):
    world, _ = scene(["#####"])
    at, _ = shoot(world, (2.5, 1), velocity)
    assert cells_hit(world) == []
    assert at.position == (2.5 + velocity[0], 1 + velocity[1])


def test_every_cell_of_a_walled_grid_can_be_entered():
    world, _ = scene(["..."] * 3, border=True)
    ends = [(x + 0.5, y + 0.5) for x in range(3) for y in range(3)]
    shots = [shoot(world, (1.5, 1.5), (x - 1.5, y - 1.5))[0] for x, y in ends]
    assert cells_hit(world) == []
    assert [at.position for at in shots] == ends


def test_a_border_lets_in_but_not_out_and_never_breaks():
    world, _ = scene(["..."], border=True)
    at, _ = shoot(world, (-50, 0.5), (57, 0), breaks_tiles=True)
    assert cells_hit(world) == [(3, 0), (-1, 0)]
    assert at.position == pytest.approx((1, 0.5))


def test_a_step_holds_thousands_of_bounces():
    world, _ = scene(["#.#"])
    at, _ = shoot(world, (1.5, 0.5), (5000.25, 0))
    assert len(cells_hit(world)) == 5000
    assert at.x == pytest.approx(1.75)


@pytest.mark.slow
def test_bounces_in_one_step_end_at_the_stated_limit():
    world, _ = scene(["#.#"])
    at, velocity = shoot(world, (1.5, 0.5), (1e9, 0))
    assert len(cells_hit(world)) == 100_000
    assert 1 <= at.x <= 2
    assert abs(velocity.linear.x) == 1e9


@pytest.mark.parametrize("bounce", [0, 0.25, 1])
def test_bounce_scales_only_the_normal_velocity(bounce):
    world, _ = scene(["...", "###"])
    at, velocity = shoot(world, (0.25, 2), (2, -2), bounce)
    world.step()
    assert velocity.linear == (2, 2 * bounce)
    assert at.position == (2.25, 1 + bounce)


@pytest.mark.parametrize("bounce", [0, 0.5, 0.95])
def test_comes_to_rest_exactly_on_the_floor_and_falls_when_it_goes(bounce):
    world, grid = scene(["#"], dt=1 / 60, gravity=(0, -10))
    at, velocity = shoot(world, (0.5, 2.3), (0, 0), bounce)
    world.step(1500)  # the ideal ball stops after sqrt(2 h / g) (1 + e) / (1 - e) = 20 s at most
    assert cells_hit(world, 20) == []
    assert (at.position, velocity.linear) == ((0.5, 1), (0, 0))
    grid[0, 0] = 0
    world.step()
    assert at.y < 1


def test_a_perfect_bounce_keeps_its_height():
    world, _ = scene(["#"], dt=1 / 60, gravity=(0, -10))
    at, _ = shoot(world, (0.5, 3), (0, 0))
    world.step(2000)
    assert max(world.step() or at.y for _ in range(100)) == pytest.approx(3, abs=0.01)


def test_slides_down_a_turned_grid_as_on_a_smooth_slope():
    world = World(GridRaySystem(gravity=(0, -10)))
    slope = Transform((3.3, 9.1), angle=-0.4)
    world.spawn(slope, TileGrid(np.ones((40, 1))))
    at, velocity = shoot(world, slope.to_world((0.5, 1)), (0, 0), breaks_tiles=True)
    assert cells_hit(world, 120) == []
    assert velocity.linear.length == pytest.approx(10 * math.sin(0.4) * 2)
    assert slope.to_local(at.position).y == pytest.approx(1, abs=1e-12)


def test_rests_in_a_sharp_wedge_between_two_grids():
    world = World(GridRaySystem(gravity=(0, -10)))
    for side in (1, -1):
        wall = Transform(angle=-0.1 * side, scale=(side, 1))
        wall.position = wall.to_world((0, -2))
        world.spawn(wall, TileGrid(np.ones((1, 9))))
    at, velocity = shoot(world, (0.1, 4), (0, 0), 0.3)
    world.step(400)
    assert at.position == pytest.approx((0, 0), abs=1e-3)
    assert velocity.linear.length < 0.5


def test_the_tile_that_a_projectile_starts_in_is_open_to_it():
    world, _ = scene(["##."])
    at, _ = shoot(world, (1.5, 0.5), (-3, 0))
    assert cells_hit(world) == [(0, 0)]
    assert at.x == pytest.approx(3.5)


def test_the_nearest_of_several_grids_is_hit():
    world = World(GridRaySystem(), MovementSystem(), dt=1)
    world.spawn(Transform((9, 0)), TileGrid([[1]]))
    near = world.spawn(Transform((6, 0), angle=math.pi / 2, scale=2), TileGrid([[1]]))
    at, _ = shoot(world, (0, 0.5), (20, 0))
    world.step()
    [hit] = world.events(TileHit)
    assert (hit.grid, hit.axis, hit.point, hit.normal) == (near, "y", (4, 0.5), (-1, 0))
    assert at.x == -12


def test_types_decide_what_is_solid():
    world, grid = scene([".21"])
    grid.types[2] = TileType(solid=False)
    shoot(world, (0.5, 0.5), (3, 0))
    assert cells_hit(world) == [(2, 0)]
    del grid.types[2]
    shoot(world, (0.5, 0.5), (3, 0))
    assert cells_hit(world) == [(1, 0)]


def test_two_hits_break_one_tile_once():
    world, grid = scene([".#."])
    revision = cells_of(grid).revision
    shoot(world, (0.5, 0.25), (1, 0), breaks_tiles=True)
    second, _ = shoot(world, (0.5, 0.75), (1, 0), breaks_tiles=True)
    assert cells_hit(world) == [(1, 0)]
    assert second.x == 1.5
    assert cells_of(grid).edits_since(revision) == [(1, 0, 2, 1)]


@pytest.mark.parametrize(("start", "velocity"), [((0.5, 1), (1, 0)), ((0.5, 0.5), (1, 1))])
def test_a_hit_on_a_seam_breaks_one_tile(start, velocity):
    world, grid = scene([".#", ".#"])
    shoot(world, start, velocity, breaks_tiles=True)
    assert len(cells_hit(world, 2)) == 1
    assert grid.tiles.sum() == 1


def test_is_solid_is_asked_once_for_each_cell_entered():
    asked = []
    world, _ = scene([".12.3"], is_solid=lambda c: asked.append(c) or c.tile == 3)
    shoot(world, (0.5, 0.5), (0.5, 0))
    assert cells_hit(world, 8) == [(4, 0)]
    seen = [(each.cell[0], each.tile, each.axis) for each in asked]
    assert seen == [(1, 1, "x"), (2, 2, "x"), (3, 0, "x"), (4, 3, "x")]


def test_is_solid_is_not_asked_about_cells_behind_a_hit_in_another_grid():
    asked = []
    world, _ = scene(["....."], is_solid=lambda c: asked.append(c.cell) or c.tile)
    world.spawn(Transform((2.5, 0)), TileGrid([[1]]))
    shoot(world, (0.5, 0.5), (4, 0), 0)
    world.step()
    assert asked == [(1, 0), (2, 0), (0, 0)]


def test_on_hit_sees_the_moment_of_impact_and_its_edits_hold_at_once():
    def wall_up(hit):
        assert at.position == hit.point
        grid[1, 0] = 1

    world, grid = scene(["....#"], on_hit=wall_up)
    at, _ = shoot(world, (0.5, 0.5), (6, 0))
    assert cells_hit(world) == [(4, 0), (1, 0)]
    assert at.x == pytest.approx(2.5)


def test_on_hit_can_pierce():
    def pierce(hit):
        velocity.linear = hit.velocity

    world, grid = scene([".###."], on_hit=pierce)
    at, velocity = shoot(world, (0.5, 0.5), (4, 0), breaks_tiles=True)
    world.step()
    assert at.x == pytest.approx(4.5)
    assert not grid.tiles.any()


@pytest.mark.parametrize("hook", ["on_hit", "is_solid"])
@pytest.mark.parametrize("plain_esper", [False, True])
def test_hooks_may_despawn_and_spawn(hook, plain_esper):
    def explode(event):
        if plain_esper:
            esper.delete_entity(event.entity, immediate=True)
        else:
            world.despawn(event.entity)
        world.spawn_many(500, Transform((0.5, 0.5)), Velocity((1, 0)), Projectile())
        return True

    world, _ = scene([".#"], **{hook: explode})
    shoot(world, (0.5, 0.5), (1, 0))
    shoot(world, (0.5, 0.5), (1, 0))
    world.step()
    assert [at.x for _, at, _ in world.query(Transform, Projectile)] == [0.5] * 1000


def test_esper_s_deferred_deletion_ends_a_flight_at_once():
    world, _ = scene(["#.#"], on_hit=lambda hit: esper.delete_entity(hit.entity))
    shoot(world, (1.5, 0.5), (9, 0))
    assert cells_hit(world) == [(2, 0)]


@pytest.mark.parametrize("hook", ["on_hit", "is_solid"])
def test_a_hook_may_close_the_world(hook):
    calls = []
    world, _ = scene(["#.#"], **{hook: lambda event: calls.append(event) or world.close()})
    shoot(world, (1.5, 0.5), (9, 0))
    world.step()
    assert len(calls) == 1


def test_long_rays_stop_where_a_plain_scan_does():
    tiles = np.random.default_rng(5).random((300, 200)) < 0.004
    world = World(GridRaySystem())
    world.spawn(Transform(), TileGrid(tiles))
    starts = np.column_stack((np.full(200, -1e9), np.arange(200) + 0.5))
    found = world.system(GridRaySystem).cast(starts, starts * (-1, 1))
    assert (found.hit == tiles.any(axis=0)).all()
    assert (found.point[found.hit, 0] == tiles.argmax(axis=0)[found.hit]).all()


def test_on_hit_may_despawn_the_grid():
    world, _ = scene(["#.#"], on_hit=lambda hit: world.despawn(hit.grid))
    at, _ = shoot(world, (1.5, 0.5), (4, 0))
    assert cells_hit(world) == [(2, 0)]
    assert at.x == -1.5


@pytest.mark.parametrize("hook", ["on_hit", "is_solid"])
def test_a_hook_s_error_reaches_the_game_and_the_world_steps_again(hook):
    world, _ = scene([".#"], **{hook: lambda event: 1 / 0})
    at, _ = shoot(world, (0.5, 0.5), (1, 0))
    with pytest.raises(ZeroDivisionError):
        world.step()
    setattr(world.system(GridRaySystem), hook, None)
    world.step()
    assert at.x < 1


def test_flies_with_no_grid_and_is_given_a_velocity():
    world = World(GridRaySystem(gravity=(0, -10)))
    entity = world.spawn(Transform(), Projectile(gravity_scale=0.5))
    world.step(60)
    assert world.get(entity, Velocity).linear == pytest.approx((0, -5))


@pytest.mark.parametrize("component", [Projectile(), TileGrid([[1]])])
def test_a_missing_transform_is_reported(component):
    world = World(GridRaySystem())
    world.spawn(component)
    with pytest.raises(CaromError, match=f"Entity 1 has a {type(component).__name__} but no Tr"):
        world.step()


def test_cast_from_one_point():
    world, _ = scene(["..5"])
    found = world.system(GridRaySystem).cast((0, 0.5), [(4, 0.5), (1, 0.5)])
    assert found.hit.tolist() == [True, False]
    assert found.point.tolist() == [[2, 0.5], [1, 0.5]]
    assert (found.fraction.tolist(), found.tile.tolist()) == ([0.5, 1], [5, 0])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda rays: rays.cast((math.nan, 0), (1, 1)),
        lambda rays: rays.cast(np.zeros((2, 2)), np.zeros((3, 2))),
        lambda rays: rays.cast(None, "here"),
        lambda rays: GridRaySystem().cast((0, 0), (1, 1)),
        lambda rays: GridRaySystem(gravity=(0, math.inf)),
        lambda rays: GridRaySystem(on_hit=3),
        lambda rays: Projectile(1.5),
    ],
)
def test_bad_input_is_refused(mistake):
    world, _ = scene(["#"])
    with pytest.raises(CaromError):
        mistake(world.system(GridRaySystem))
