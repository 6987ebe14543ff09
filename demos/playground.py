"""Move, turn and stretch convex shapes. Those that intersect another turn green."""

from copy import copy

from carom import (
    ConvexShape,
    Fill,
    Outline,
    RenderSystem,
    SATCollisionSystem,
    System,
    Text,
    Transform,
    World,
    run,
    saveable,
)

MOVE_SPEED = 6  # metres a second
TURN_SPEED = 2  # radians a second
SCALE_SPEED = 1  # of the original size, a second
MIN_SCALE, MAX_SCALE = 0.2, 5

RED, GREEN = (226, 76, 76), (66, 190, 110)
OPACITY = 200  # overlaps show through

CONTROLS = """\
Arrows: move    W / A / S / D: rotate    Q / E: width    Z / C: height    Space: next shape
Backspace: rewind    F5: save    F9: load    R: reset    F1: inspect    Esc: quit"""

SHAPES = [
    (ConvexShape.box(3, 2), Transform((-7.5, 2))),
    (ConvexShape.regular(3, 1.9), Transform((-2.5, 1.8), angle=0.5)),
    (ConvexShape.circle(1.5), Transform((3.6, 2.2))),
    (ConvexShape.regular(6, 1.7), Transform((6, 1.4))),
    (ConvexShape.capsule((-1.2, 0), (1.2, 0), 0.8), Transform((-7.5, -3), angle=0.5)),
    (ConvexShape([(-2, 0), (-1, -1), (2.2, 0), (-1, 1)]), Transform((-2.5, -3))),
    (ConvexShape.box(2.4, 2.4, radius=0.5), Transform((2.6, -3), angle=0.3)),
    (ConvexShape.regular(5, 1.3), Transform((7.5, -3), angle=0.3, scale=(1.5, 1))),
]


@saveable
class Selected:
    """Marks the shape that the keys steer."""


class Selection(System):
    def process(self, dt: float) -> None:
        if self.world.input.pressed("space"):
            shapes = [entity for entity, _ in self.world.query(ConvexShape)]
            current, _ = next(self.world.query(Selected))
            following = shapes[(shapes.index(current) + 1) % len(shapes)]
            for marker in (Selected, Outline):
                self.world.add(following, self.world.remove(current, marker))


class Steering(System):
    def process(self, dt: float) -> None:
        axis = self.world.input.axis
        for _, transform, _ in self.world.query(Transform, Selected):
            transform.x += axis("left", "right") * MOVE_SPEED * dt
            transform.y += axis("down", "up") * MOVE_SPEED * dt
            transform.angle += (axis("d", "a") or axis("s", "w")) * TURN_SPEED * dt
            width = transform.scale.x + axis("q", "e") * SCALE_SPEED * dt
            height = transform.scale.y + axis("z", "c") * SCALE_SPEED * dt
            transform.scale = [min(max(side, MIN_SCALE), MAX_SCALE) for side in (width, height)]


class Coloring(System):
    def process(self, dt: float) -> None:
        collisions = self.world.system(SATCollisionSystem)
        for entity, fill in self.world.query(Fill):
            color = GREEN if collisions.touching(entity) else RED
            fill.color = (*color, OPACITY)


def build() -> World:
    world = World(
        Selection(),
        Steering(),
        SATCollisionSystem(),
        Coloring(),
        RenderSystem(background="#1b2030"),
    )
    world.camera.frame((-11.2, -6), (11.2, 6.6))
    shapes = [
        world.spawn(shape, copy(transform), Fill((*RED, OPACITY))) for shape, transform in SHAPES
    ]
    world.add(shapes[0], Selected(), Outline("white", 4, layer=1))
    world.spawn(Text(CONTROLS, screen="top-left"))
    return world


def report(world: World) -> str:
    green = sum(fill.color[:3] == GREEN for _, fill in world.query(Fill))
    return f"{green} of {len(SHAPES)} shapes intersect another."


if __name__ == "__main__":
    run(build, rewind_key="backspace", quicksave="carom-playground.save")
