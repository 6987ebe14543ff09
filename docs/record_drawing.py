"""Makes the pictures in drawing.md and shaders.md: python docs/record_drawing.py"""

import math
import random
import re
from pathlib import Path
from typing import Any

from PIL import Image

from carom import (
    ChildOf,
    ConvexShape,
    Fill,
    Material,
    RenderSystem,
    Sprite,
    Text,
    TileGrid,
    TileImage,
    TileType,
    Transform,
    World,
)

DOCS = Path(__file__).parent
ART = ":resources:images/"
BOLD = ":resources:fonts/ttf/Liberation/Liberation_Sans_Bold.ttf"
PEOPLE = [
    f"{ART}animated_characters/{folder}/{name}"
    for folder, name in (
        ("robot", "robot"),
        ("zombie", "zombie"),
        ("female_adventurer", "femaleAdventurer"),
        ("male_adventurer", "maleAdventurer"),
    )
]


def staged(renderer: RenderSystem) -> World:
    world = World(renderer)
    world.camera.size, world.camera.zoom = (720, 300), 40
    return world


def y_sort() -> Image.Image:
    world, draw = staged(renderer := RenderSystem(y_sort={0})), random.Random(5)
    types = {
        1: TileType(color="#e3c58a"),
        2: TileType(color="#e8cb93"),
        3: TileType(image=TileImage(f"{ART}tiles/cactus.png", size=(3, 3), offset=(-1, 0))),
        4: TileType(image=TileImage(f"{ART}tiles/boxCrate_double.png", size=(1.3, 1.3))),
    }
    ground = [[1 + (x + y) % 2 for y in range(10)] for x in range(20)]
    props = TileGrid([[0] * 10] * 20, types=types)
    for cell in ((3, 3), (8, 5), (12, 2), (17, 4)):
        props[cell] = 3
    for cell in ((6, 2), (14, 6), (10, 3), (1, 6)):
        props[cell] = 4
    world.spawn(Transform((-10, -5)), TileGrid(ground, types=types))
    world.spawn(Transform((-10, -5)), props)
    for number in range(17):
        place = number - 8 + draw.uniform(-0.2, 0.2), -3.3 + 4.6 * (number * 0.618 % 1)
        image, is_hit = f"{PEOPLE[number % 4]}_walk{draw.randrange(8)}.png", number % 6 == 3
        sprite = Sprite(image, 1.9, anchor="bottom", trim=True, flip_x=place[0] > 0, smooth=True)
        body = world.spawn(Transform(place), sprite)
        world.spawn(ChildOf(body, scale=(1, 0.35)), ConvexShape.circle(0.65), Fill("#50301050"))
        world.spawn(ChildOf(body, (0, 2.1)), ConvexShape.box(1.08, 0.2, 0.1), Fill("#1d2a20"))
        bar = ChildOf(body, (-0.5, 2.1), scale=(0.3 if is_hit else draw.uniform(0.5, 1), 1))
        left_to_right = ConvexShape([(0, -0.06), (1, -0.06), (1, 0.06), (0, 0.06)])
        world.spawn(bar, left_to_right, Fill("#ff5c4d" if is_hit else "#b8f55a"))
        if is_hit:
            sprite.flash = "#ffffffa0"
            damage = Text(f"-{draw.randint(11, 48)}", "gold", 17, font=BOLD, outline="#402000")
            world.spawn(ChildOf(body, (0.2, 2.55)), damage)
    return renderer.image()


def shaders() -> Image.Image:
    """With the page's own shader and trail."""
    page: dict[str, Any] = {}
    for code in re.findall(r"```python\n(.*?)```", (DOCS / "shaders.md").read_text(), re.DOTALL):
        exec(code, page)
    world = staged(renderer := RenderSystem("#14162b"))
    for number in range(5):
        material = Material(page["DISSOLVE"], amount=number * 0.18, ember="#ffb03a")
        robot = Sprite(page["ROBOT"], 3.2, trim=True, smooth=True)
        world.spawn(Transform((3.3 * number - 6.6, -1.7)), robot, material)
    comet = world.spawn(pose := Transform(), Sprite(f"{ART}items/star.png", 2, smooth=True))
    world.add_system(page["Trail"](comet))
    for step in range(90):
        pose.position, pose.angle = (step / 5.6 - 8.6, 1.9 + math.sin(step / 9 - 2.5)), step / 9
        world.step()
    return renderer.image()


if __name__ == "__main__":
    for make in (y_sort, shaders):
        make().save(DOCS / "images" / f"{make.__name__}.png", optimize=True)
