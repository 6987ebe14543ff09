"""Carry a torch through a cave of slimes, and dig to the crystals. The art is drawn by the code."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from carom import (  # isort: skip
    Animation, AnimationSystem, Bloom, CameraFollow, CameraTarget, Character, CharacterSystem,
    ChildOf, Component, ConvexShape, Light, Occluder, ParticleEmitter, ParticleSystem,
    PhysicsSystem, Picture, RenderSystem, RigidBody, Sprite, System, Text, TileGrid, TileImage,
    TileType, TimerSystem, Transform, Tween, Vec2, Velocity, Vignette, World, run, sprite_sheet,
)  # fmt: skip

CELL = 16  # pixels, and a metre
WALK_SPEED, SLIME_SPEED, KNOCK, REACH = 4.5 * CELL, 1.2 * CELL, 9 * CELL, 0.8 * CELL
CONTROLS = "Arrows: walk    Space: dig    R: reset    Esc: quit"
CRYSTALS = {"b": ("#50b4ff", "#b0e8ff"), "p": ("#ff58d0", "#ffc0f0"), "g": ("#58ffa0", "#c0ffd8")}
MAP = """\
################################
#####....#######################
###....s...######....###########
##.s....s...####..s....####...##
##...##...s..##..s......##..g..#
###..##.b........sp.##..##.s...#
####....s..#........##.####...##
######.....#...s........########
#######...........s..s...#######
###..###..s..@...........s..####
##..g.##........##...s.......###
##..s.###..s....##...b........##
###..#####.........s..s....s..##
############....s...###......###
#############....#######...#####
##########################.#####
######...#########...s.....#####
#####..b..#######..p...s..######
######...#########......########
################################"""
INKS = {
    "y": "#f0c040", "Y": "#b88420", "f": "#f0b890", "k": "#201828", "c": "#4878c8", "C": "#305090",
    "n": "#704828", "w": "#ffffff", "l": "#d8d8d8", "m": "#a0a0a0", "d": "#686868",
}  # fmt: skip
MINER = """
    ...yyyy.... ..yyyyyyy.. .YYYYYYYYY. ..nffkfk... ..nffffff.. ...nnnn...n ..cccccc..n .cCccccccff
    .fCccccC..n ..nnynnn... ..CCCCCC..."""
LEGS = "..CC..CC... ..nnn.nnn..", ".CC....CC.. .nn....nnn.", "...CCCC.... ...nnnnn..."
SLIMES = (
    "........... ...mllll... ..mlwwlll.. .mllwlllll. .mlllklkll. mmlllklklll mmlllllllll "
    "dmmlllllllm .ddmmmmmmd.",
    "....lll.... ..mlwwlll.. ..mlwllll.. .mlllklkll. .mlllklkll. .mllllllll. .mmlllllll. "
    ".dmmlllllm. ..ddmmmmd..",
)
CRYSTAL = """
    ......k...... .....kwk..... ....kwwlk.... ...kwwlmk.... ...kwwlmk.kk. .kkkwllmkkwwk
    kwwkwllmkwwlk kwlkwllmkwlmk kwlmkwlmkwlmk .kwlkwlmklmk. .kwlkllmklmk. ..klmklmkmk..
    .kkkkkkkkkkk."""
CHIPS = ParticleEmitter(2.5, 60, lifetime=0.5, radius=6, drag=5, color="#c8a890", layer=2)
FLAME = ParticleEmitter(
    3, 12, rate=45, lifetime=0.45, spread=1, end_scale=0.2, color="#ffd070", end_color="#ff300000",
    glow=1, layer=2,
)  # fmt: skip

Array = NDArray[np.float64]


class Slime(Component):
    heading: Vec2 = Vec2(0, 0)


def drawn(rows: str) -> Array:
    """Each word is a row of pixels."""
    inks = {".": (0, 0, 0, 0)} | {
        key: ImageColor.getcolor(ink, "RGBA") for key, ink in INKS.items()
    }
    pixels: Array = np.array([[inks[key] for key in row] for row in rows.split()]) / 255
    return pixels


def embossed(colors: Array, heights: Array) -> Picture:
    """With the normal map of `heights`, which are in pixels."""
    left, down = (np.roll(heights, 1, axis) - np.roll(heights, -1, axis) for axis in (1, 0))
    normals = np.dstack((left, -down, np.full_like(left, 2)))
    return Picture.of(
        colors, normals=normals / np.linalg.norm(normals, axis=2)[..., None] / 2 + 0.5
    )


def stones(color: str, count: int, relief: float, stretch: float = 1) -> list[TileImage]:
    """Four by four tiles that repeat: each pixel belongs to the nearest of `count` stones."""
    random, side = np.random.default_rng(count), 4 * CELL
    offsets = np.indices((side, side)).T[:, :, None] - random.uniform(0, side, (count, 2))
    distances = np.linalg.norm(((offsets + side / 2) % side - side / 2) * (stretch, 1), axis=3)
    heights = np.diff(np.sort(distances)[..., :2])[..., 0].clip(0, 4) / 4
    shades = random.uniform(0.8, 1, count)[distances.argmin(axis=2)]
    shades *= np.where(heights < 0.2, 1 - relief / 5, random.uniform(0.94, 1, heights.shape))
    colors = shades[..., None] * ImageColor.getrgb(color) / 255
    return [*map(TileImage, sprite_sheet(embossed(colors, heights * relief), (CELL, CELL)))]


def tiles_of(rock: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Ids 1 to 16 are the rock from above, and 17 to 32 its face, where the cell below is open."""
    x, y = np.indices(rock.shape)
    return np.where(rock, 1 + x % 4 + 4 * (3 - y % 4) + 16 * ~np.roll(rock, 1, axis=1), 0)


def wander(world: World, dt: float) -> None:
    with world.batch(Slime, Velocity, Sprite) as (slime, velocity, sprite):
        turning = world.random.randrange(2 * 60)  # so each turns about every two seconds
        if turning < len(slime.heading):
            slime.heading[turning] = Vec2(SLIME_SPEED, 0).rotated(world.random.uniform(0, math.tau))
        velocity.linear += (slime.heading - velocity.linear) * 4 * dt
        sprite.flip_x = slime.heading[:, 0] < 0


class Miner(System):
    """Walks, and swings at what is ahead."""

    saved = ("facing", "dug")

    def __init__(self, hero: int, torch: int, cave: int) -> None:
        self.hero, self.torch, self.cave = hero, torch, cave
        self.facing, self.dug = Vec2(1, 0), 0

    def process(self, dt: float) -> None:
        world, keys = self.world, self.world.input
        way = Vec2(keys.axis("go_left", "go_right"), keys.axis("go_down", "go_up"))
        legs, look = world.get(self.hero, Character), world.get(self.hero, Sprite)
        legs.run, legs.run_y = way * (WALK_SPEED / max(way.length, 1))
        if way.length:
            sideways = abs(way.x) >= abs(way.y)
            self.facing = Vec2(np.sign(way.x) * sideways, np.sign(way.y) * (not sideways))
            look.flip_x = way.x < 0 if way.x else look.flip_x
        animation = world.get(self.hero, Animation)
        animation.fps, animation.frame = (10, animation.frame) if way.length else (0, 0)
        world.get(self.torch, ChildOf).position = -5 if look.flip_x else 5, 5
        flame = world.get(self.torch, Light)
        flame.intensity += (world.random.uniform(1, 1.8) - flame.intensity) * 8 * dt
        if keys.pressed("dig"):
            self.swing(world.get(self.hero, Transform).position + self.facing * REACH)

    def swing(self, at: Vec2) -> None:
        world, cave = self.world, self.world.get(self.cave, TileGrid)
        for entity in world.in_shape(ConvexShape.circle(REACH), Transform(at)):
            if world.has(entity, Slime):
                world.get(entity, Velocity).linear = self.facing * KNOCK
                world.add(entity, Tween(Sprite, "flash", "#ffffff00", 0.3, start="white"))
        x, y = cave.cell_at(at)
        if 0 < x < cave.width - 1 and 0 < y < cave.height - 1 and cave[x, y]:
            cave[x, y] = 0
            cave[:, :] = tiles_of(cave.tiles > 0)
            self.dug += 1
            world.system(ParticleSystem).burst(CHIPS, 40, Vec2(x + 0.5, y + 0.5) * CELL)
            world.play_sound(":resources:sounds/rockHit2.wav", 0.3)


def spawn_cave(world: World, symbols: NDArray[np.str_]) -> int:
    floor = {n: TileType(False, image=art) for n, art in enumerate(stones("#88807c", 70, 0.7), 1)}
    rocks = stones("#a8a4c0", 22, 2.6) + stones("#a87858", 50, 2.2, stretch=2.2)
    walls = {n: TileType(image=art) for n, art in enumerate(rocks, 1)}
    world.spawn(Transform(), TileGrid(tiles_of(symbols != ""), CELL, types=floor))
    return world.spawn(
        Transform(), TileGrid(tiles_of(symbols == "#"), CELL, types=walls), Occluder()
    )


def spawn_miner(world: World, at: Vec2) -> tuple[int, int]:
    frames = [Picture.of(drawn(f"{MINER} {LEGS[pose]}")) for pose in (0, 1, 0, 2)]
    look = Sprite(frames[0], anchor=(5 / 11, 3 / 13), layer=1), Animation(frames, 0)
    hero = world.spawn(Transform(at), ConvexShape.circle(5), Character(), CameraTarget(), *look)
    torch = Light(10 * CELL, "#ffb868", intensity=1.4, penetration=1.4 * CELL)
    return hero, world.spawn(ChildOf(hero), torch, FLAME)


def build() -> World:
    movers = PhysicsSystem(gravity=(0, 0)), CharacterSystem(gravity=(0, 0))
    world = World(wander, *movers, AnimationSystem(), TimerSystem(), units_per_metre=CELL)
    for way in ("left", "right", "down", "up"):
        world.input.bind(f"go_{way}", way, f"pad_{way}", f"pad_left_stick_{way}")
    world.input.bind("dig", "space", "pad_a")
    symbols = np.array([list(row) for row in reversed(MAP.split())]).T
    cave = spawn_cave(world, symbols)
    dome = np.sqrt((36 - ((np.indices((9, 11)).T - (5, 5)) ** 2).sum(axis=2).T).clip(0))
    blob, crystal = [embossed(drawn(each), dome) for each in SLIMES], Picture.of(drawn(CRYSTAL))
    for (x, y), symbol in np.ndenumerate(symbols):
        at = Vec2(x + 0.5, y + 0.5) * CELL
        if symbol == "@":
            world.add_system(Miner(*spawn_miner(world, at), cave))
        elif symbol in CRYSTALS:
            color, tint = CRYSTALS[symbol]
            look = Sprite(crystal, anchor=(6 / 13, 3 / 13), tint=tint, glow=1, layer=1)
            lamp = Light(6 * CELL, color, intensity=1.4, penetration=1.4 * CELL)
            world.spawn(Transform(at), look, lamp, ConvexShape.circle(5), RigidBody("static"))
        for shift in (-5, 5) if symbol == "s" else ():
            tint = world.random.choice(["#98e878", "#78d8e8", "#f0a8c0"])
            look = Sprite(blob[0], anchor=(5 / 11, 4 / 9), tint=tint, glow=0.25, layer=1)
            body = ConvexShape.circle(4), RigidBody(fixed_rotation=True), Velocity(), Occluder()
            bounce = Animation(blob, world.random.uniform(3, 5))
            world.spawn(Transform(at + Vec2(shift, shift / 2)), Slime(), look, bounce, *body)
    world.spawn(Text(CONTROLS, size=4, screen="bottom", panel=False, outline="black"))
    world.add_system(ParticleSystem())
    world.add_system(CameraFollow(0.25, bounds=((0, 0), Vec2(*symbols.shape) * CELL)))
    effects = Bloom(0.6, threshold=0.75, radius=0.06), Vignette(0.4)
    looks = RenderSystem(y_sort={1}, resolution=(320, 180), ambient="#303050", effects=effects)
    world.add_system(looks)
    return world


def report(world: World) -> str:
    return f"Cells dug: {world.system(Miner).dug}"


if __name__ == "__main__":
    run(build)
