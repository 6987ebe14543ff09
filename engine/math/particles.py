"""Particles as rows: how they are born and how they move. Arithmetic alone, so replays agree."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..jit import Rows
from .rotations import cosines_and_sines, rotated

MAX_PARTICLES = 1_000_000
MAX_LIFETIME = 3600  # seconds
MAX_SPIN = 1e4  # radians a second
PICTURE_SETTINGS = ("angle", "angle_spread", "spin", "spin_spread", "align")  # discs need none
PICKS = 1 << 16  # the values that a particle's `pick` can take

# The settings that a particle takes from its emitter as they are.
_INHERITED: list[Any] = [
    ("gravity", float, 2),
    ("drag", float),
    ("end_scale", np.float32),
    ("softness", np.float32),
    ("glow", np.float32),
    ("color", np.uint32),
    ("end_color", np.uint32),
    ("layer", np.int32),
    ("picture", np.int32),  # a number from 1, or 0 for a disc
]
PARTICLE = np.dtype(
    [
        ("position", float, 2),
        ("velocity", float, 2),
        ("age", float),
        ("lifetime", float),
        ("size", float),
        *_INHERITED,
        ("align", np.uint16),
        ("pick", np.uint16),  # at random, to choose among its picture's images
        ("angle", np.float32),  # at birth
        ("spin", np.float32),
    ]
)
_DRAWS = 6  # random numbers for each particle
_PICTURE_DRAWS, _PICTURE_SEED = 3, 0x5851F42D4C957F2D  # another stream, so that pictures move none


def emit(settings: Mapping[str, Rows], seed: int, first: int) -> Rows:
    """A particle for each row of `settings`, numbered from `first`.

    They are the fields of an emitter and of its Transform, whose angle is `turn`; and `picture`.
    """
    count = len(settings["size"])
    particles = np.zeros(count, PARTICLE)
    for name, *_ in _INHERITED:
        particles[name] = settings[name]
    draws = _uniform(seed, first * _DRAWS, count * _DRAWS).reshape(-1, _DRAWS).T
    size, speed, lifetime = 1 + settings["variation"] * (2 * draws[:3] - 1)
    cone, bearing, radial = draws[3:]
    particles["size"] = settings["size"] * size
    particles["lifetime"] = settings["lifetime"] * lifetime
    heading = settings["direction"] + settings["spread"] * (cone - 0.5)
    # The square root spreads them evenly over the disc, and is exact on every CPU.
    lengths = np.concatenate((settings["speed"] * speed, settings["radius"] * np.sqrt(radial)))
    directions = np.array(cosines_and_sines(np.concatenate((heading, bearing * math.tau))))
    velocity, offset = (directions * lengths).T.reshape(2, -1, 2)
    particles["velocity"] = rotated(velocity * np.sign(settings["scale"]), settings["turn"])
    particles["position"] = settings["position"] + offset
    if settings["picture"].any():
        _turn(particles, settings, seed ^ _PICTURE_SEED, first)
    return particles


def _turn(particles: Rows, settings: Mapping[str, Rows], seed: int, first: int) -> None:
    """A mirrored entity's particles turn the other way."""
    draws = _uniform(seed, first * _PICTURE_DRAWS, len(particles) * _PICTURE_DRAWS)
    pick, tilt, rate = draws.reshape(-1, _PICTURE_DRAWS).T
    way = np.sign(settings["scale"][:, 0] * settings["scale"][:, 1])
    angle = way * (settings["angle"] + settings["angle_spread"] * (tilt - 0.5))
    particles["pick"], particles["align"] = pick * PICKS, settings["align"]
    particles["angle"] = np.fmod(angle + np.where(settings["align"], 0, settings["turn"]), math.tau)
    particles["spin"] = way * (settings["spin"] + settings["spin_spread"] * (rate - 0.5))


def advance(particles: Rows, seconds: float | Rows) -> None:
    """The trapezoid rule, which is exact without drag, and stable with any."""
    # A pass over the rows is what takes time. As a complex number, a pair needs only one.
    position, velocity, gravity = (
        particles[name].view(complex)[:, 0] for name in ("position", "velocity", "gravity")
    )
    decay = (1 / (1 + particles["drag"] * seconds)).repeat(2)
    step = seconds.repeat(2) if isinstance(seconds, np.ndarray) else seconds
    before = velocity.copy().view(float)
    after = (before + gravity.copy().view(float) * step) * decay
    position += ((before + after) * (step / 2)).view(complex)
    velocity[:] = after.view(complex)
    particles["age"] += seconds


def _uniform(seed: int, first: int, count: int) -> Rows:
    """Part of a stream of numbers between 0 and 1: SplitMix64 (Steele, Lea and Flood, 2014).

    It can start anywhere, so one count is all its state, and no release of numpy can change it.
    """
    bits = (np.arange(count, dtype=np.uint64) + np.uint64((first + 1) % 2**64)) * 0x9E3779B97F4A7C15
    bits += np.uint64(seed % 2**64)
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    fractions: Rows = (((bits ^ (bits >> 31)) >> 12) + 0.5) * 2.0**-52
    return fractions
