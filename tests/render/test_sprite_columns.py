"""Sprites and animations as columns: batches, sharing, clips and snapshots."""

import copy
import gc
import io
import pickle
import random
import weakref
from dataclasses import dataclass

import pytest
from PIL import Image

import carom as c

FRAMES = [c.Picture.of(Image.new("RGBA", (2 + at, 4), (at, 0, 0, 255))) for at in range(4)]


@c.saveable
@dataclass
class Keeps:
    sprite: c.Sprite


def test_a_batch_reads_and_writes_what_handles_do(world):
    sprites = [c.Sprite(FRAMES[0], size, anchor="bottom") for size in (None, 8, (1, 2))]
    for sprite in sprites:
        world.spawn(sprite)
    with world.batch(c.Sprite) as (s,):
        assert (s.size.tolist(), s.anchor[0].tolist()) == ([[2, 4], [4, 8], [1, 2]], [0.5, 0])
        assert s.objects.tolist() == sprites
        s.flip_x, s.tint, s.blend, s.layer = s.entities == 2, "red", "add", s.entities
        s.size[0, 0] = 0
    assert [(each.flip_x, each.layer, each.size) for each in sprites] == [
        (False, 1, (0, 4)),
        (True, 2, 8),
        (False, 3, (1, 2)),
    ]
    assert (sprites[1].tint, sprites[1].blend) == ((255, 0, 0, 255), "add")
    with (
        pytest.raises(c.CaromError, match=r"Entity 1: Sprite\.size"),
        world.batch(c.Sprite) as (s,),
    ):
        s.size -= 1


def test_editing_one_sprite_changes_one(world):
    world.spawn_many(50, c.Sprite(FRAMES[0]))
    world.changes(c.Sprite)
    world.get(7, c.Sprite).flash = "white"
    world.get(8, c.Sprite).size = None  # as it is already
    assert list(world.changes(c.Sprite)) == [7]


def layers(world):
    with world.batch(c.Sprite) as (s,):
        return s.layer.tolist()


def test_a_shared_sprite_is_edited_once_for_all_its_entities_and_worlds(world):
    sprite, other = c.Sprite(FRAMES[0]), c.World()
    for each in (world, world, other):
        each.spawn(sprite)
    world.spawn_many(100)
    sprite.layer = 3
    assert (layers(world), layers(other), world.get(2, c.Sprite) is sprite) == ([3, 3], [3], True)
    with other.batch(c.Sprite) as (s,):
        s.layer += 1
    world.despawn(1)
    assert (sprite.layer, layers(world)) == (4, [4])
    gone = weakref.ref(other._storage)
    del other, each, s
    world.despawn(2)
    gc.collect()
    assert (gone(), sprite.layer, sprite.image) == (None, 4, FRAMES[0])


def restored(world):
    moment = world.snapshot()
    world.get(1, c.Sprite).image = FRAMES[3]
    world.add(2, c.Sprite(FRAMES[2]))
    world.step(7)
    world.despawn(3)
    world.restore(moment)
    return world


def elsewhere(world):
    other = c.World(c.AnimationSystem())
    other.spawn_many(2, c.Sprite(FRAMES[1]))
    for _ in range(2):
        other.restore(world.snapshot())
    return other


def loaded(world):
    world.save(file := io.BytesIO())
    (other := c.World(c.AnimationSystem())).load(io.BytesIO(file.getvalue()))
    return other


@pytest.mark.parametrize(
    "way", [restored, elsewhere, loaded, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w))]
)
def test_sharing_handles_and_timing_survive(way):
    world = c.World(c.AnimationSystem())
    shared, own = (
        c.Sprite(FRAMES[0], 5, border=(1, 0, 1, 2), glow=0.5),
        c.Sprite(FRAMES[0], trim=True),
    )
    world.spawn(shared, Keeps(own))
    world.spawn(shared)
    world.spawn(own, c.Animation(FRAMES, durations=[0.1] * 4, ping_pong=True, events={2: "step"}))
    world.step(25)
    start = world.state_hash()
    twin = copy.deepcopy(world)
    other = way(world)
    assert other.state_hash() == start
    assert other.get(1, c.Sprite) is other.get(2, c.Sprite)
    assert other.get(1, Keeps).sprite is other.get(3, c.Sprite)
    assert (other.get(1, c.Sprite) is shared) == (other is world)
    for each in (twin, other):
        each.step(23)
    assert other.state_hash() == twin.state_hash() != start
    assert other.events(c.AnimationEvent) == [c.AnimationEvent(3, "step", 2)]


@pytest.mark.parametrize("seed", range(4))
def test_a_crowd_keeps_time_as_whole_ticks_do(seed):
    dice, world, cases = random.Random(seed), c.World(c.AnimationSystem()), {}
    for _ in range(12):
        ticks = [dice.choice([4, 10, 25, 60]) for _ in FRAMES]  # of 1/600 s: some are under a step
        bounce, loop = dice.random() < 0.5, dice.random() < 0.7
        clip = c.Clip(FRAMES, [each / 600 for each in ticks], bounce, {0: "left", 2: "right"})
        entity = world.spawn(c.Sprite(FRAMES[0], 8), c.Animation(clip, loop=loop))
        order = [0, 1, 2, 3, 2, 1] if bounce else [0, 1, 2, 3]
        cases[entity] = (
            [(frame, tick == 0) for frame in order for tick in range(ticks[frame])],
            loop,
        )
    for step in range(1, 40):
        world.step()
        events, ended = [], []
        for entity, (ticks, loop) in cases.items():
            span = range(10 * step - 9 - (step == 1), 10 * step + 1)
            passed = [ticks[at % len(ticks)] for at in span if loop or at < len(ticks)]
            names = {0: "left", 2: "right"}
            events += [(entity, names[at], at) for at, begins in passed if begins and at in names]
            ended += [
                entity for at in span if at and at % len(ticks) == 0 and (loop or at == len(ticks))
            ]
            frame = ticks[10 * step % len(ticks) if loop else min(10 * step, len(ticks) - 1)][0]
            sprite = world.get(entity, c.Sprite)
            assert (world.get(entity, c.Animation).frame, sprite.image) == (frame, FRAMES[frame])
            assert sprite.convex_shape().area == (2 + frame) * 2 * 8
        assert [(e.entity, e.name, e.frame) for e in world.events(c.AnimationEvent)] == events
        assert [each.entity for each in world.events(c.AnimationEnded)] == ended


def test_animations_can_be_batched():
    world = c.World(c.AnimationSystem())
    world.spawn_many(5, c.Sprite(FRAMES[0]), c.Animation(FRAMES, 60))
    with world.batch(c.Animation) as (animation,):
        animation.frame, animation.speed = [0, 1, 2, 3, 99], [2, 1, 0, 1, 0]
    world.step()
    assert [FRAMES.index(each.image) for _, each in world.query(c.Sprite)] == [2, 2, 2, 0, 3]


def test_play_carries_on_with_an_equal_clip_and_restarts_with_another():
    world, clip = c.World(c.AnimationSystem()), c.Clip(FRAMES, [0.1] * 4)
    world.spawn(c.Sprite(FRAMES[0]), animation := c.Animation(clip))
    world.step(13)
    animation.play(c.Clip(FRAMES, [0.1] * 4))
    assert animation.frame == 2
    animation.play(c.Clip(FRAMES, [0.2] * 4))
    assert (animation.frame, animation.clip.durations) == (0, (0.2,) * 4)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: c.Clip(FRAMES, [1]), "each of the 4 frames"),
        (lambda: c.Clip(FRAMES, [1, 1, 1, 0]), "duration"),
        (lambda: c.Animation(FRAMES, events={4: "x"}), "event's frame"),
        (lambda: c.Animation(FRAMES, events=[1]), "by index"),
        (lambda: c.Sprite(FRAMES[0], blend="screen"), r"Sprite\.blend"),
        (lambda: c.Sprite(FRAMES[0], border=(1, 2)), r"Sprite\.border"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(c.CaromError, match=message):
        make()
