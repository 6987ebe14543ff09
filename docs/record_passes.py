"""Make the pictures of pixel art, effects and viewports: `python docs/record_passes.py`."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor

from carom import (
    Bloom,
    Camera,
    CameraFollow,
    ChildOf,
    Component,
    ConvexShape,
    Fill,
    Lines,
    Outline,
    RenderSystem,
    Sprite,
    Text,
    TileGrid,
    TileImage,
    TileType,
    Transform,
    Viewport,
    Vignette,
    World,
)

IMAGES = Path(__file__).parent / "images"
ART = ":resources:images/"
BOLD = ":resources:fonts/ttf/Liberation/Liberation_Sans_Bold.ttf"
INKS = {
    ".": "#00000000", "k": "#22203a", "w": "#fff4e0", "r": "#e8484f", "s": "#f7b98a",
    "p": "#a768e8", "y": "#ffd23f", "o": "#e08a1e", "g": "#7bd44b", "G": "#3a9448",
    "d": "#8a5a44", "D": "#6b4138",
}  # fmt: skip


def drawn(rows: str) -> Image.Image:
    pixels = [[ImageColor.getcolor(INKS[ink], "RGBA") for ink in row] for row in rows.split()]
    return Image.fromarray(np.array(pixels, np.uint8))


HERO = drawn("""
    ....kk.... ...kppk... ..kppppk.. kppppppppk .kssksksk. .kssksksk. ..kwwwwk..
    .kppwwppk. ksppppppsk ksppyyppsk .kppppppk. .kppppppk. .kDDk.kDDk .kkkk.kkkk""")
SLIME = drawn("...kkkk... ..kggggk.. .kgwggggk. kggkggkggk kggkggkggk kGggggggGk .kkkkkkkk.")
COIN = drawn(".oooo. oywyyo oywyyo oyyyyo oyyyyo .oooo.")
HEART = drawn(".rr.rr. rwrrrrr rrrrrrr .rrrrr. ..rrr.. ...r...")
GRASS = drawn("gggggggg gggggggg GggGGggG DGGDDGGD dDDddDDd dddddddd ddDddddd dddddDdd")
EARTH = drawn("dddddddd dDdddddd ddddddDd dddddddd dddDDddd dddddddd Dddddddd dddddDdd")


def pixel_art() -> Image.Image:
    world = World(renderer := RenderSystem("#2b2d5c", resolution=(240, 135)), units_per_metre=8)
    world.camera.center = (120, 67.5)
    rng = np.random.default_rng(4)
    for place in rng.uniform((0, 60), (240, 135), (45, 2)):
        world.spawn(Transform(place), Sprite(drawn("w"), tint="#ffffffb0", layer=-9))
    for radius, color in ((21, "#ffffff10"), (17, "#ffffff18"), (13, "#fff4e0")):
        world.spawn(Transform((190, 104)), ConvexShape.circle(radius), Fill(color, layer=-8))
    for x, height in ((10, 85), (75, 70), (135, 92), (215, 72)):
        peak = ConvexShape([(-height, 0), (height, 0), (0, height)])
        world.spawn(Transform((x, 0)), peak, Fill("#3d3f7a", layer=-7))
    for x, radius in ((25, 52), (105, 44), (170, 56), (240, 46)):
        world.spawn(Transform((x, -4)), ConvexShape.circle(radius), Fill("#35607a", layer=-6))
    rows = [
        "..............11111...........",
        "..............................",
        "..............................",
        "111.....................111111",
        "222.....................222222",
        "2221111111......11111111222222",
        "2222222222......22222222222222",
        "2222222222......22222222222222",
    ]
    types = {1: TileType(image=TileImage(GRASS)), 2: TileType(image=TileImage(EARTH))}
    world.spawn(Transform(), TileGrid.from_rows(rows, tile_size=8, types=types))
    world.spawn(Transform((88.3, 49.6)), Sprite(HERO))
    for place in ((160, 24), (214, 40)):
        world.spawn(Transform(place), Sprite(SLIME, anchor="bottom"))
    for x in (120, 132, 144):
        world.spawn(Transform((x, 72)), Sprite(COIN))
    world.spawn(Transform((90, 64)), Text("+10", "#ffd23f", 5, font=BOLD, outline="#22203a"))
    for x in (6, 15, 24):
        world.spawn(Transform((x, -6)), Sprite(HEART, screen="top-left"))
    world.spawn(
        Transform((0, 6)), Text("MOONLIT HILLS", size=5, font=BOLD, screen="top", panel=False)
    )
    return renderer.image((720, 405))


def effects() -> Image.Image:
    world = World(renderer := RenderSystem("#171233"))
    world.camera.size, world.camera.zoom = (360, 280), 30
    for n in range(-8, 9):
        world.spawn(Lines([(n * 0.7, -1.5), (n * 2.4, -5)], "#7a2fb8", 1.5))
    for y in (-1.5, -1.85, -2.35, -3.1, -4.2):
        world.spawn(Lines([(-7, y), (7, y)], "#7a2fb8", 1.5))
    world.spawn(Transform((0, 1.3)), ConvexShape.circle(2.2), Outline("#ff4fa3", 4))
    ship = ConvexShape([(1, 0), (-0.7, 0.7), (-0.7, -0.7)])
    world.spawn(Transform((0, 1.2), 0.5), ship, Outline("#5ff4ff", 3))
    for n in range(3):
        along = 2.9 + 1.1 * n
        place = along * math.cos(0.5), 1.2 + along * math.sin(0.5)
        world.spawn(Transform(place, 0.5), ConvexShape.box(0.6, 0.14, 0.05), Fill("#fff27a"))
    world.spawn(Transform((-4, 2.6), 0.4), ConvexShape.box(1, 1), Outline("#7dff8a", 3))
    both = Image.new("RGB", (724, 280), "white")
    both.paste(renderer.image())
    renderer.effects = [Bloom(2.5, threshold=0.4, radius=0.2), Vignette(0.6)]
    both.paste(renderer.image(), (364, 0))
    return both


class MapMarker(Component):
    pass


def viewports() -> Image.Image:
    world = World(renderer := RenderSystem("#bfe6f5"))
    world.camera.size = (720, 360)
    rows = [
        "...........................3......",
        "......3..................1111.....",
        ".....111.......11.................",
        ".4........5.........4..........5..",
        "1111....11111..5...1111.4....11111",
        "2222111122222111111222211111122222",
        *["2" * 34] * 3,
    ]
    tiles = ["tiles/grassMid", "tiles/grassCenter", "items/coinGold", "tiles/bush", "tiles/cactus"]
    types = {n: TileType(image=TileImage(f"{ART}{name}.png")) for n, name in enumerate(tiles, 1)}
    world.spawn(Transform(), TileGrid.from_rows(rows, types=types))
    people = [
        ("Ada  120", "#c8372d", (9.2, 5), "female_adventurer/femaleAdventurer_walk0"),
        ("Bolt  85", "#1f62c9", (23.6, 5.7), "robot/robot_jump"),
    ]
    for side, (score, color, place, pose) in enumerate(people):
        sprite = Sprite(f"{ART}animated_characters/{pose}.png", 1.7, anchor="bottom", smooth=True)
        player = world.spawn(Transform(place), sprite)
        marker = Fill(color), Outline("white"), MapMarker()
        world.spawn(ChildOf(player, (0, 0.9)), ConvexShape.circle(0.9), *marker)
        label = world.spawn(Text(score, color, 14, font=BOLD, screen="top-left"))
        view = Viewport(Camera(zoom=48), (side / 2, 0, 0.5, 1), hud=[label], border="#1b2030")
        renderer.viewports += (view,)
        world.add_system(CameraFollow(camera=view.camera, target=player), before=renderer)
    (overview := Camera()).frame((0, 1.5), (34, 10))
    area = (1 / 3, 0.04, 1 / 3, 1 / 6)
    minimap = Viewport(overview, area, hud=[MapMarker], background="#1b2030", border="white")
    renderer.viewports += (minimap,)
    world.step()
    return renderer.image()


if __name__ == "__main__":
    for name, make in {"pixel-art": pixel_art, "effects": effects, "viewports": viewports}.items():
        make().save(IMAGES / f"{name}.png", optimize=True)
