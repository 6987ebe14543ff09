"""Joints. Each is an entity of its own that ties two bodies together.

Anchors and axes are given in the world, and are fixed to the bodies as they stand at the joint's
first step. Angles and slides count from there, and are those of `b` against `a`.
"""

import math
from typing import ClassVar

from ..engine.built_in import built_in
from ..engine.dynamics.joints import kinds, records
from ..engine.ecs.component import Component, row_of, stored, values_of
from ..engine.ecs.fields import Number, Reference, Vector, field
from ..engine.errors import BadValueError
from ..engine.limits import MAX_COORDINATE, MAX_SPEED
from ..engine.vector import Vec2
from .transform import Transform


class Point(Vector):
    widest = (-MAX_COORDINATE, MAX_COORDINATE)


class Unlimited(Number):
    """A number that may be infinite."""

    widest = (-math.inf, math.inf)


def check_joint(joint: Component) -> None:
    name, values = type(joint).__name__, values_of(joint)
    if (a := values["a"]) == values.get("b", 0):
        raise BadValueError(f"A {name} needs two different bodies, but both of its ends are {a}.")
    lower, upper = values.get("lower", 0), values.get("upper", 0)
    if lower > upper or lower == math.inf or upper == -math.inf:
        raise BadValueError(
            f"The limits of a {name} are crossed: lower is {lower} and upper is {upper}. Swap them."
        )
    if values.get("axis") == (0, 0):
        raise BadValueError(f"{name}.axis is (0, 0), which has no direction.")


@built_in(subclasses=True)
class Joint(
    Component,
    record=records.Joint,
    references=("binding.entity", "binding.a", "binding.b"),
    despawn_with="a",
    check=check_joint,
):
    """The base of every joint. `a` or `b` may be 0, for the fixed world."""

    a: Reference
    """The first body. Where there is a `b`, either may be 0, for the fixed world."""
    break_force: Unlimited = field(default=math.inf, low=0, kw_only=True)
    """Past this reaction force the joint is despawned, with a JointBroke event."""
    collide_connected: bool = field(default=False, kw_only=True)
    """Whether the two bodies still collide with each other."""

    __solver__: ClassVar[int]
    __anchors__: ClassVar[tuple[str, str]] = ("anchor", "anchor")  # the fields for `a` and `b`

    @property
    def anchors(self) -> tuple[Vec2, Vec2]:
        """Where its ends on `a` and on `b` are now, in the world: what to draw a rope between."""
        binding, row = stored(self, "binding"), row_of(self)
        given = [Vec2(*stored(self, name).tolist()) for name in self.__anchors__]
        if row and binding["entity"]:
            for index, end in enumerate("ab"):
                if pose := row[0].storage.try_get(int(binding[end]), Transform):
                    given[index] = pose.to_world(binding[f"local_anchor_{end}"].tolist())
        return given[0], given[1]

    @property
    def reaction_force(self) -> Vec2:
        """The force that the joint put on `b` in the last step; `a` got the opposite."""
        return Vec2(*stored(self, "reaction_force").tolist())

    @property
    def reaction_torque(self) -> float:
        """The torque on `b` about its anchor: from a motor, a spring, a limit or a weld."""
        return float(stored(self, "reaction_torque"))


class _Between(Joint, despawn_with="b"):
    b: Reference
    """The second body. Angles and slides are its own against `a`, from the joint's first step."""


class _Sprung(_Between):
    hertz: float = field(default=0, low=0, high=1e6, kw_only=True)
    """The spring's natural frequency, whatever the masses. 0: no spring."""
    damping_ratio: float = field(default=0, low=0, high=1e6, kw_only=True)
    """0 rings on, and 1 settles without overshoot."""


class _Limited(_Sprung):
    lower: Unlimited = field(default=-math.inf, kw_only=True)
    """The least angle in radians, or slide or length in units. By default there is no limit."""
    upper: Unlimited = field(default=math.inf, kw_only=True)
    """The greatest, likewise."""


class _Driven(_Limited):
    rest: float = field(default=0, low=-MAX_COORDINATE, high=MAX_COORDINATE, kw_only=True)
    """Where the spring pulls to."""
    motor_speed: float = field(default=0, low=-MAX_SPEED, high=MAX_SPEED, kw_only=True)
    """Radians a second anticlockwise, or for a slide units a second."""
    motor_strength: Unlimited = field(default=0, low=0, kw_only=True)
    """The most torque, or for a slide force, that the motor has. 0: no motor."""


@built_in(subclasses=True)
class RevoluteJoint(_Driven):
    """A hinge at `anchor`. The limits, spring and motor act on the angle, in radians."""

    anchor: Point

    __solver__ = kinds.REVOLUTE


@built_in(subclasses=True)
class PrismaticJoint(_Driven):
    """`b` slides along `axis` without turning. The limits, spring and motor act on the slide."""

    anchor: Point
    """A point of the world, fixed to both bodies at the joint's first step."""
    axis: Point

    __solver__ = kinds.PRISMATIC


@built_in(subclasses=True)
class WheelJoint(_Driven):
    """The wheel `b` turns about `anchor`, on a sprung slide along `axis`. The motor turns it."""

    anchor: Point
    axis: Point = field(default=(0, 1))
    hertz: float = field(default=5, low=0, high=1e6, kw_only=True)
    damping_ratio: float = field(default=0.7, low=0, high=1e6, kw_only=True)

    __solver__ = kinds.WHEEL


@built_in(subclasses=True)
class WeldJoint(_Sprung):
    """Holds two bodies as one about `anchor`, or with `hertz` springily."""

    anchor: Point

    __solver__ = kinds.WELD


@built_in(subclasses=True)
class DistanceJoint(_Limited):
    """A rod between two anchors; with `hertz` a spring; with `rope` a rope, which can go slack.

    `lower` and `upper` limit a spring's length.
    """

    anchor_a: Point
    """A point of the world, fixed to `a` at the joint's first step."""
    anchor_b: Point
    """A point of the world, fixed to `b` at the joint's first step."""
    length: float = field(default=0, low=0, high=MAX_COORDINATE, kw_only=True)
    """0 is replaced at the first step by the distance between the anchors."""
    rope: bool = field(default=False, kw_only=True)

    __solver__ = kinds.DISTANCE
    __anchors__ = ("anchor_a", "anchor_b")


@built_in(subclasses=True)
class MouseJoint(Joint):
    """Takes hold of the body `a` at `target`, and then pulls it wherever `target` is moved."""

    target: Point
    hertz: float = field(default=5, low=1e-3, high=1e6, kw_only=True)
    """The natural frequency of the pull, whatever the mass."""
    damping_ratio: float = field(default=0.7, low=0, high=1e6, kw_only=True)
    """0 rings on, and 1 settles without overshoot."""
    strength: float = field(default=100, low=0, high=1e9, kw_only=True)
    """The most force, as a multiple of the body's weight at 10 m/s^2."""

    __solver__ = kinds.MOUSE
    __anchors__ = ("target", "target")
