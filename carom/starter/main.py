"""Gem Catcher. Play it with `python main.py`, and test it with `python -m pytest`."""

from carom import (
    Component,
    ContactBegan,
    ConvexShape,
    Fill,
    Lifetime,
    Outline,
    PhysicsSystem,
    RenderSystem,
    RigidBody,
    Sprite,
    System,
    Text,
    Timer,
    TimerFired,
    TimerSystem,
    Transform,
    Tween,
    Velocity,
    World,
    run,
    saveable,
)

# Lengths are metres, and y is up.
WIDTH, HEIGHT = 16, 12
PADDLE_WIDTH, PADDLE_SPEED = 3, 13
SECONDS_A_GEM, LIVES = 1.5, 3
GEMS = {"gemBlue": 1, "gemGreen": 2, "gemYellow": 5}  # the points for each picture
NIGHT, WALL, PEG, GOLD, PALE = "#141a33", "#2c3763", "#5468b8", "#ffd166", "#c9d3ff"


class Gem(Component):
    """A component is data. Each field of this one is a numpy column."""

    points: int = 1


class Paddle(Component):
    """One with no fields marks an entity, for queries to find."""


def steer(world: World, dt: float) -> None:
    """A system can be a function. It runs once a step."""
    reach = (WIDTH - PADDLE_WIDTH) / 2
    for _, transform, velocity, _ in world.query(Transform, Velocity, Paddle):
        goal = transform.x + world.input.axis("left", "right") * PADDLE_SPEED * dt
        velocity.linear = ((max(-reach, min(goal, reach)) - transform.x) / dt, 0)
    if world.input.pressed("p"):
        world.scenes.push(pause)


def drop_gems(world: World, dt: float) -> None:
    for _ in world.events(TimerFired):
        # With world.random, unlike the random module, rewinding and replays stay exact.
        x = world.random.uniform(-WIDTH / 2 + 2, WIDTH / 2 - 2)
        add_gem(world, (x, HEIGHT + 1), world.random.choice(list(GEMS)))


class Scoring(System):
    """A system with state of its own is a class."""

    saved = ("score", "lives")  # what rewinding and saving keep

    def start(self) -> None:
        self.score, self.lives = 0, LIVES
        self.label = self.world.spawn(Transform((0, HEIGHT - 0.6)), Text("", GOLD, 22, layer=9))

    def process(self, dt: float) -> None:
        world = self.world
        for paddle, _ in world.query(Paddle):
            for contact in world.events(ContactBegan):
                other = contact.other(paddle)
                if other is not None and world.has(other, Gem):
                    self.catch(other)
        for gem, transform, _ in world.query(Transform, Gem):
            if transform.y < -1:
                world.despawn(gem)
                world.camera.shake()
                world.play_sound(":resources:sounds/hurt3.wav", 0.4)
                self.lives = max(self.lives - 1, 0)
        world.get(self.label, Text).text = f"Score {self.score}      Lives {self.lives}"
        if self.lives == 0:
            world.scenes.push(lambda: game_over(self.score))

    def catch(self, gem: int) -> None:
        points = self.world.get(gem, Gem).points
        self.score += points
        self.world.play_sound(":resources:sounds/coin1.wav", 0.4)
        self.world.spawn(
            Transform(self.world.get(gem, Transform).position),
            Text(f"+{points}", GOLD, 20),
            Tween(Transform, "y", 3, 0.6, ease="out"),
            Lifetime(0.6),
        )
        self.world.despawn(gem)


def add_gem(world: World, position: tuple[float, float], picture: str) -> int:
    return world.spawn(
        Transform(position),
        Velocity(angular=world.random.uniform(-3, 3)),
        ConvexShape.circle(0.35),
        RigidBody(restitution=0.4),
        Sprite(f":resources:images/items/{picture}.png", 1.6, smooth=True),
        Gem(GEMS[picture]),
    )


@saveable  # this is the scene to rewind and to save, even from a pause or a game over
def play() -> World:
    """A scene is a function that makes a world. Its systems run in the order given."""
    physics = PhysicsSystem(gravity=(0, -5))
    world = World(steer, TimerSystem(), drop_gems, physics, Scoring(), RenderSystem(NIGHT))
    frame(world)
    world.spawn(Timer(SECONDS_A_GEM, repeat=True))
    for side in (-1, 1):
        where = Transform((side * (WIDTH / 2 + 20), HEIGHT / 2))
        world.spawn(where, ConvexShape.box(40, 4 * HEIGHT), RigidBody("static"), Fill(WALL))
    peg = ConvexShape.circle(0.2)
    for row in range(3):
        count = 6 + row % 2
        for column in range(count):
            where = Transform((2.2 * (column - (count - 1) / 2), 9.5 - 2 * row))
            world.spawn(where, peg, RigidBody("static"), Fill(PEG), Outline(PALE))
    end = PADDLE_WIDTH / 2 - 0.25
    world.spawn(
        Transform((0, 1)),
        Velocity(),
        ConvexShape.capsule((-end, 0), (end, 0), 0.25),
        RigidBody("kinematic"),
        Fill("#ef476f"),
        Outline("white", 2),
        Paddle(),
    )
    help_text = "Left, Right: move     P: pause     Backspace: rewind     Esc: quit"
    world.spawn(Transform((0, 0.3)), Text(help_text, PALE, 12))
    return world


def menu() -> World:
    def start(world: World, dt: float) -> None:
        if world.input.pressed("enter"):
            world.scenes.replace(play)

    world = card("Gem Catcher", "Press Enter to play", background=NIGHT)
    world.add_system(start)
    for place, picture in enumerate(GEMS):
        gem = Sprite(f":resources:images/items/{picture}.png", 3, smooth=True)
        world.spawn(Transform((2 * place - 2, 8.8)), gem)
    return world


def pause() -> World:
    def resume(world: World, dt: float) -> None:
        if world.input.pressed("p"):
            world.scenes.pop()

    world = card("Paused", "Press P to go on")
    world.add_system(resume)
    return world


def game_over(score: int) -> World:
    def again(world: World, dt: float) -> None:
        if world.input.pressed("enter"):
            world.scenes.replace_all(play)

    world = card(f"You scored {score}", "Press Enter to play again")
    world.add_system(again)
    return world


def card(title: str, hint: str, background: str = NIGHT + "cc") -> World:
    """Two lines of text. The scene beneath shows through a translucent background."""
    world = World(RenderSystem(background))
    frame(world)
    world.spawn(Transform((0, 6.5)), Text(title, GOLD, 48))
    world.spawn(Transform((0, 4.8)), Text(hint, PALE, 18))
    return world


def frame(world: World) -> None:
    world.camera.size = (1020, 720)
    world.camera.frame((-WIDTH / 2, 0), (WIDTH / 2, HEIGHT))


if __name__ == "__main__":
    play().prepare()  # the physics is compiled now, and not once the player has pressed Enter
    # With watch, edit this file and save it as you play: try PADDLE_SPEED. Leave it out to ship.
    run(menu, title="Gem Catcher", rewind_key="backspace", watch=True)
