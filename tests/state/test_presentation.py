"""What only shows the world is no part of its state."""

import copy
import gc
import io
import weakref

import esper
import pytest

import carom as c

BOX = c.ConvexShape.box(1, 1)


def rain(world, dt):
    at = (world.random.uniform(-3, 3), 3)
    world.spawn(c.Transform(at), BOX, c.RigidBody(), c.Lifetime(0.5))


class Hud(c.System, presentation=True):
    def process(self, dt):
        world = self.world
        shown = (c.Transform((0, 1)), BOX, c.Fill("red"), c.Timer(0.02), c.Lifetime(1.5))
        world.spawn_many(2, c.Local(), *shown)
        world.spawn(c.Local(), c.Transform((-2, 0)), c.TileGrid([[1] * 3] * 3), c.Lifetime(0.1))
        world.spawn(c.Local(), c.ChildOf(1), c.Tween(c.ChildOf, "angle", 1, 0.05))


def game(*presentation):
    world = c.World(rain, c.PhysicsSystem(), c.SATCollisionSystem(), *presentation, c.TimerSystem())
    world.spawn(c.Transform((0, -1)), c.ConvexShape.box(20, 1), c.RigidBody("static"))
    return world


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_a_server_and_a_player_agree_at_every_step():
    server, player = game(), game(c.RenderSystem(), Hud(), c.CameraFollow(), c.CameraControls())
    for step in range(70):
        for world in (server, player):
            world.step()
        assert player.state_hash() == server.state_hash()
        if step == 40:
            shown, moment = player.count(c.Local), server.snapshot()
            server.restore(player.snapshot())
            player.restore(moment)
            assert player.count(c.Local) == shown > 120
    assert (server.count(c.Local), server.spawn()) == (0, player.spawn())


def test_local_entities_keep_their_components_as_the_tables_grow(world):
    label = world.spawn(c.Local(), pose := c.Transform((1, 2)), text := c.Text("60"))
    world.spawn(c.Transform((5, 5)))
    rows = []
    with world.batch(c.Transform) as (t,):
        for entity, where in world.query(c.Transform):
            rows.append((entity, where.x))
            world.spawn_many(500, c.Velocity())
        t.x += 10
    assert rows == [(1, 5), (label, 1)]
    assert (pose.position, world.get(label, c.Transform) is pose) == ((11, 2), True)
    assert esper.component_for_entity(label, c.Text) is world.get(label, c.Text) is text


def test_a_save_lacks_them_a_load_leaves_them_and_a_copy_has_them(world):
    label = world.spawn(c.Local(), c.Text("60"), [print])  # which could not be saved
    world.save(file := io.BytesIO())
    world.get(label, c.Text).text = "59"
    other = c.World()
    for each in (world, other):
        each.load(io.BytesIO(file.getvalue()))
    twin = copy.deepcopy(world)
    assert (len(other), world.get(label, c.Text).text, twin.get(label, c.Text).text) == (
        0,
        "59",
        "59",
    )
    assert twin.spawn(c.Local()) == world.spawn(c.Local())


def test_a_handle_to_a_local_component_stays_live_and_out_of_the_hash():
    class Counter(c.System):
        saved = ("shown",)

        def start(self):
            self.shown = (c.Text("0"), c.Transform(), c.Fill("red"))
            self.label = self.world.spawn(c.Local(), *self.shown)

    world, other = c.World(Counter()), c.World(Counter())
    moment = world.snapshot()
    world.save(file := io.BytesIO())
    world.systems[0].shown[0].text = "60"
    assert world.state_hash() == moment.hash()
    world.restore(moment)
    other.load(io.BytesIO(file.getvalue()))
    for each, text in ((world, "60"), (other, "0")):
        counter = each.system(Counter)
        assert all(kept is each.get(counter.label, type(kept)) for kept in counter.shown)
        assert counter.shown[0].text == text


def test_a_snapshot_does_not_keep_its_world_alive():
    world = c.World(c.PhysicsSystem(), rain)
    moment, gone, before = world.snapshot(), weakref.ref(world), world.state_hash()
    del world
    gc.collect()
    assert (gone(), moment.hash()) == (None, before)


def test_a_local_child_goes_when_a_restore_takes_its_parent(world):
    stays, moment = world.spawn(c.Transform()), world.snapshot()
    bars = [world.spawn(c.Local(), c.ChildOf(each)) for each in (stays, world.spawn(c.Transform()))]
    world.restore(moment)
    assert [world.alive(bar) for bar in bars] == [True, False]


def test_a_pause_of_a_presentation_system_is_undone_with_the_rest():
    world = c.World(follow := c.CameraFollow())
    running = world.snapshot()
    world.pause_systems(follow)
    paused = world.snapshot()
    for moment, expected in ((running, ()), (paused, (follow,))):
        world.restore(moment)
        assert (world.paused_systems, moment.hash()) == (expected, c.World().state_hash())


def test_the_state_cannot_come_to_depend_on_a_local_entity(world):
    entity, local = world.spawn(c.Transform()), world.spawn(c.Local(), c.Transform(), BOX)
    assert world.at_point((0, 0)) == []
    for mistake, message in [
        (lambda: world.add(entity, c.Local()), "Give Local to spawn"),
        (lambda: world.remove(local, c.Local), "Local for good"),
        (lambda: world.add(local, c.RigidBody()), "cannot have a RigidBody"),
        (lambda: world.spawn(c.Local(), c.Projectile()), "cannot have a Projectile"),
        (lambda: world.spawn(c.ChildOf(local)), "which is Local"),
        (lambda: esper.create_entity(c.Local()) and world.snapshot(), "through esper"),
    ]:
        with pytest.raises(c.CaromError, match=message):
            mistake()


def test_local_entities_are_drawn():
    world = c.World(c.RenderSystem("black"))
    world.spawn(c.Transform(), c.ConvexShape.box(4, 4), c.Fill("blue"))
    world.spawn(c.Local(), c.Transform(), BOX, c.Fill("red"))
    world.camera.size = (200, 200)
    for _ in range(2):
        picture = world.system(c.RenderSystem).image()
        assert [picture.getpixel((x, 100)) for x in (100, 150)] == [(255, 0, 0), (0, 0, 255)]
        world.spawn_many(300)
