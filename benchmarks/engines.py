"""carom, pyb2d3 and pymunk behind one face: build a scene, step it, read every pose into numpy."""

import math
from typing import Protocol

import numpy as np
import pyb2d3
import pymunk
import pymunk.batch
from numpy.typing import NDArray

from carom import Transform

from .scenes import DENSITY, DT, FRICTION, GRAVITY, Piece, hinges, physics_world


class Engine(Protocol):
    def __init__(self, pieces: list[Piece], sleep: bool) -> None: ...

    def step(self) -> None: ...

    def poses(self) -> tuple[NDArray, NDArray]:
        """Positions and rotations. While nothing sleeps, the last row is the last piece's."""
        ...


class Carom:
    def __init__(self, pieces: list[Piece], sleep: bool) -> None:
        self.world = physics_world(pieces, sleep)

    def step(self) -> None:
        self.world.step()

    def poses(self) -> tuple[NDArray, NDArray]:
        with self.world.batch(Transform) as (transform,):
            return transform.position, transform.angle


class Box2D:
    def __init__(self, pieces: list[Piece], sleep: bool) -> None:
        self.world = pyb2d3.World(gravity=(0, -GRAVITY))
        self.world.sleeping_enabled = sleep
        self.bodies = pyb2d3.Bodies()
        self.transforms = np.zeros((len(pieces), 4), np.float32)
        material = pyb2d3.surface_material(friction=FRICTION)
        definition = pyb2d3.shape_def(density=DENSITY, material=material)
        made = []
        for x, y, shape, static, spin, _ in pieces:
            if spin:
                body = self.world.create_kinematic_body(position=(x, y), angular_velocity=spin)
            else:
                create = self.world.create_static_body if static else self.world.create_dynamic_body
                body = create(position=(x, y))
            for part in shape.parts:
                if part.radius:
                    body.create_shape(definition, pyb2d3.circle(radius=part.radius))
                else:
                    body.create_shape(definition, pyb2d3.polygon(points=part.points))
            self.bodies.append(body)
            made.append(body)
        for a, b, anchor in hinges(pieces):
            on_a, on_b = (tuple(anchor - pieces[end][:2]) for end in (a, b))
            self.world.create_revolute_joint(
                made[a], made[b], local_anchor_a=on_a, local_anchor_b=on_b
            )

    def step(self) -> None:
        self.world.step(DT, 4)

    def poses(self) -> tuple[NDArray, NDArray]:
        self.bodies.get_transforms(self.transforms)  # given no array, 0.11.1 corrupts the heap
        return self.transforms[:, :2], self.transforms[:, 2:]


class Pymunk:
    """Only for scenes of convex pieces with no spin and no hinges."""

    def __init__(self, pieces: list[Piece], sleep: bool) -> None:
        self.space, self.buffer = pymunk.Space(), pymunk.batch.Buffer()
        self.space.gravity = (0, -GRAVITY)
        self.space.sleep_time_threshold = 0.5 if sleep else math.inf
        for x, y, shape, static, *_ in pieces:
            body = self.space.static_body if static else pymunk.Body()
            if static:
                outline = pymunk.Poly(body, [point + (x, y) for point in shape.points])
            elif shape.radius:
                outline = pymunk.Circle(body, shape.radius)
            else:
                outline = pymunk.Poly(body, shape.points)
            outline.friction = math.sqrt(FRICTION)  # it multiplies the two sides' frictions
            if not static:
                body.position, outline.density = (x, y), DENSITY
                self.space.add(body)
            self.space.add(outline)

    def step(self) -> None:
        self.space.step(DT)

    def poses(self) -> tuple[NDArray, NDArray]:
        self.buffer.clear()
        fields = pymunk.batch.BodyFields.POSITION | pymunk.batch.BodyFields.ANGLE
        pymunk.batch.get_space_bodies(self.space, fields, self.buffer)
        rows = np.frombuffer(self.buffer.float_buf(), np.float64).reshape(-1, 3)
        rows = rows[:-1]  # the space's static body comes last
        return rows[:, :2], rows[:, 2]
