"""The projectiles demo, scripted and in its real window."""

import pytest
from desktop import playing

from carom import Projectile, TileGrid, TileHit, Transform, Velocity
from carom.demos import projectiles


def count(world):
    return len(list(world.query(Projectile)))


def test_the_first_step_follows_the_stated_numbers():
    world = projectiles.build()
    [(_, grid)] = world.query(TileGrid)
    assert (grid.tiles.sum(), grid[15, 39]) == (2499, 0)
    world.step()
    # From (304.5, 795.7) by (23, -40): the floor at y = 780, then the wall at x = 320.
    floor, wall = world.events(TileHit)[:2]
    assert floor.point == pytest.approx((304.5 + 23 * 15.7 / 40, 780))
    assert wall.point == pytest.approx((320, 780 + 38 * (15.5 / 23 - 15.7 / 40)))
    assert (grid[15, 38], grid[16, 39]) == (0, 0)


def test_g_toggles_gravity():
    world = projectiles.build()
    [(_, grid)] = world.query(TileGrid)
    [(_, velocity, _)] = world.query(Velocity, Projectile)
    grid[:, :] = 0
    for _ in range(2):
        world.input.tap("g")
        world.step(5)
        assert velocity.linear.y / 60 == pytest.approx(-40 - 5 * 0.08)


def test_thousands_stay_inside_the_border():
    world = projectiles.build()
    for key in ("mouse_left", "space", "g"):
        world.input.tap(key)
    world.step(400)
    assert count(world) == 2002
    with world.batch(Transform, Projectile) as (transform, _):
        assert 0 <= transform.position.min() <= transform.position.max() <= 1000


@pytest.mark.slow
def test_in_the_window():
    with playing("-m", "carom", "demo", "projectiles") as window:

        def area(color):
            return window.where(color).sum()

        window.until(lambda: all(map(area, ("lightgreen", "black", "red", "blue", "hotpink"))))
        assert window.size == (1000, 1000)
        assert not window.where("white")[700:900, 700:900].any()
        window.do(f"mousemove --window {window.id} 810 810 click 1")
        window.until(lambda: window.where("white")[802:818, 802:818].any())
        window.do("key space")
        window.until(lambda: area("red") > 5000)
        window.do("key r")
        window.until(lambda: area("red") < 200 and area("lightgreen") > 700_000)
        assert window.quit() == 0


@pytest.mark.slow
def test_a_hundred_thousand_can_be_released_once():
    world = projectiles.build()
    for _ in range(2):
        world.input.tap("m")
        world.step(2)
    assert count(world) == 100_001
