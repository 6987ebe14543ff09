"""A source of particles. ParticleSystem makes and moves them."""

import math

from ..engine.built_in import built_in
from ..engine.ecs.component import Component
from ..engine.ecs.fields import ColorField, Flag, Integer, Number, Vector, field
from ..engine.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SPEED
from ..engine.math.particles import MAX_LIFETIME, MAX_PARTICLES, MAX_SPIN
from .appearance import MAX_LAYER
from .transform import Transform


@built_in
class ParticleEmitter(Component, needs=Transform):
    """Gives off round particles, `size` units across, at `speed` units a second.

    A particle takes these settings as it is born, and then lives in the world on its own. A
    ParticlePicture on the same entity makes it a picture.
    """

    size: Number = field(low=0, high=MAX_COORDINATE)
    speed: Number = field(low=0, high=MAX_SPEED)
    rate: Number = field(default=30, low=0, high=MAX_PARTICLES, kw_only=True)
    """Particles a second. 0 turns it off."""
    lifetime: Number = field(default=1, low=1e-6, high=MAX_LIFETIME, kw_only=True)
    """Seconds."""
    direction: Number = field(default=math.pi / 2, low=-MAX_ANGLE, high=MAX_ANGLE, kw_only=True)
    """Radians anticlockwise from the entity's own x axis. By default, up."""
    spread: Number = field(default=math.tau, low=0, high=math.tau, kw_only=True)
    """The whole width of the fan about `direction`, in radians. By default, all round."""
    radius: Number = field(default=0, low=0, high=MAX_COORDINATE, kw_only=True)
    """They start anywhere within this many units of the entity."""
    variation: Number = field(default=0.3, low=0, high=1, kw_only=True)
    """Size, speed and lifetime each differ by up to this part of their value, either way."""
    gravity: Vector = field(default=(0, 0), low=-MAX_SPEED, high=MAX_SPEED, kw_only=True)
    """Units a second squared, in the world's frame."""
    drag: Number = field(default=0, low=0, high=1e6, kw_only=True)
    """A rate, 1/s: the velocity decays about as exp(-drag * time)."""
    end_scale: Number = field(default=1, low=0, high=1000, kw_only=True)
    """The size at the end of a life, as a multiple of that at its start."""
    color: ColorField = field(default="white", kw_only=True)
    """The colour at birth."""
    end_color: ColorField = field(default="transparent", kw_only=True)
    """What `color` turns into over a life. "transparent" fades it and keeps its hue."""
    softness: Number = field(default=0, low=0, high=1, kw_only=True)
    """From 0, a sharp disc, to 1, a puff that fades from its centre."""
    glow: Number = field(default=0, low=0, high=1, kw_only=True)
    """From 0, paint that covers what is behind, to 1, light that adds to it, even in the dark."""
    layer: Integer = field(default=0, low=-MAX_LAYER, high=MAX_LAYER, kw_only=True)
    """Higher layers are drawn over lower ones."""
    angle: Number = field(default=0, low=-MAX_ANGLE, high=MAX_ANGLE, kw_only=True)
    """How a picture is turned at birth: radians anticlockwise from the entity's own angle."""
    angle_spread: Number = field(default=0, low=0, high=math.tau, kw_only=True)
    """The whole width of the range about `angle`."""
    spin: Number = field(default=0, low=-MAX_SPIN, high=MAX_SPIN, kw_only=True)
    """Radians a second, anticlockwise."""
    spin_spread: Number = field(default=0, low=0, high=MAX_SPIN, kw_only=True)
    """The whole width of the range about `spin`."""
    align: Flag = field(default=False, kw_only=True)
    """Counts `angle` from the way that the particle is moving, as for an arrow or rain."""
