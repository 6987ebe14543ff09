"""What a joint component stores. All the kinds share one layout."""

from ...jit import Record
from ...vector import Vec2


class Binding(Record):
    """A joint's local frames on its bodies, worked out once from where they were."""

    kind: int  # see `kinds.py`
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
    angle: float  # the reference angle, of b against a


class Impulses(Record):
    """The accumulated impulses of one sub-step, kept for the warm start."""

    pin: Vec2  # of the point constraint
    line: float  # of the point-on-line constraint, across the axis
    turn: float  # of the angle constraint
    spring: float  # or of a rigid distance joint
    motor: float
    lower: float  # this and `upper`: of the limits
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
