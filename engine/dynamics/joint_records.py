"""What a joint holds. Every kind of joint is a choice among the same few constraints.

              held together   held in line   held from turning   left free
    revolute       yes                                           the angle
    weld           yes                             yes
    mouse         softly
    prismatic                     yes              yes           the slide
    wheel                         yes                            the slide, and the angle
    distance                                                     the length

What is left free can have limits, a spring and a motor. A wheel's motor drives its angle.
"""

from ..jit import Record
from ..vector import Vec2

REVOLUTE, WELD, MOUSE, PRISMATIC, WHEEL, DISTANCE = range(6)


class Binding(Record):
    """A joint's hold on its bodies, worked out once from where they were."""

    kind: int
    entity: int  # the joint's own; with the next five, what it was worked out from
    a: int
    b: int
    anchor: Vec2
    anchor_a: Vec2
    anchor_b: Vec2
    axis: Vec2
    slot_a: int  # -1: the fixed world
    slot_b: int
    local_anchor_a: Vec2  # before scaling
    local_anchor_b: Vec2
    local_axis: Vec2  # on a
    angle: float  # of b against a


class Impulses(Record):
    """Of one sub-step, kept for the warm start."""

    pin: Vec2
    line: float
    turn: float
    spring: float
    motor: float
    lower: float
    upper: float


class Joint(Record):
    """The layout that all the joint components share. Each shows the settings that apply to it."""

    impulses: Impulses
    reaction_force: Vec2  # on b
    reaction_torque: float
    lower: float
    upper: float
    hertz: float
    damping_ratio: float
    rest: float
    length: float
    motor_speed: float
    motor_strength: float
    strength: float
    break_force: float
    target: Vec2
    a: int
    b: int
    anchor: Vec2
    anchor_a: Vec2
    anchor_b: Vec2
    axis: Vec2
    rope: bool
    collide_connected: bool
    binding: Binding
