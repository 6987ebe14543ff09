"""A tiny game to record: the arrows move a red box, and a click leaves a blue one."""

from carom import ConvexShape, Fill, RenderSystem, Transform, World

BOX = 1
FAULT = None  # a step after which the game misbehaves


def steer(world, dt):
    keys, box = world.input, world.get(BOX, Transform)
    box.x = min(box.x + keys.axis("left", "right") / 8, 3)
    box.y += keys.scroll + (world.steps + 1 == FAULT)
    if keys.pressed("mouse_left"):
        world.spawn(Transform(keys.mouse), ConvexShape.box(1, 1), Fill("blue"))
    if keys.pressed("x"):
        raise ZeroDivisionError("the game's own bug")


def build():
    world = World(steer, RenderSystem(background="black"))
    world.camera.size = (400, 400)
    world.spawn(Transform(), ConvexShape.box(2, 2), Fill("red"))
    return world
