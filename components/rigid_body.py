"""A body that PhysicsSystem moves."""

import math
from typing import Literal

from ..engine import checks
from ..engine.built_in import built_in
from ..engine.dynamics.common.bodies import DYNAMIC, Settings, mass_and_inertia
from ..engine.ecs.component import row_of, sibling, stored
from ..engine.ecs.fields import Vector, field
from ..engine.errors import SetupError
from ..engine.limits import MAX_MASS, MAX_SPEED, MIN_MASS
from ..engine.vector import Vec2, VectorLike
from .mover import Mover
from .shapes import SHAPES, Shape
from .shapes.shape import moments_of
from .transform import Transform, Velocity


@built_in
class RigidBody(
    Mover,
    record=Settings,
    needs=[SHAPES],
    requires={Velocity: lambda body: body.kind != "static"},
    driven=lambda rows: rows["kind"] == DYNAMIC,  # the others still stop characters and projectiles
):
    """Makes an entity with a Transform and a shape solid.

    A "dynamic" body is moved by gravity, forces and contacts; a "kinematic" one only by its
    Velocity, and nothing stops it; a "static" one not at all.
    """

    kind: Literal["dynamic", "static", "kinematic"] = "dynamic"
    """What moves it."""
    density: float = field(default=1, low=MIN_MASS, high=MAX_MASS, kw_only=True)
    """Kilograms a square metre, whatever the world's units."""
    friction: float = field(default=0.6, low=0, high=1e3, kw_only=True)
    """Coulomb's coefficient. A contact takes the geometric mean of its two."""
    restitution: float = field(default=0, low=0, high=1, kw_only=True)
    """The part of an impact's speed that is given back. A contact takes the greater of its two."""
    fixed_rotation: bool = field(default=False, kw_only=True)
    """No contact, joint or torque turns it."""
    linear_damping: float = field(default=0, low=0, kw_only=True)
    """A rate, 1/s: the velocity decays as exp(-rate * time)."""
    angular_damping: float = field(default=0, low=0, kw_only=True)
    """A rate, 1/s: the spin decays as exp(-rate * time)."""
    gravity_scale: float = field(default=1, low=-1e6, high=1e6, kw_only=True)
    """Multiplies the gravity that it feels."""
    mass_override: float = field(default=0, low=0, high=MAX_MASS, kw_only=True)
    """Kilograms, in place of density times area. 0: none."""
    rolling_resistance: float = field(default=0, low=0, high=1e3, kw_only=True)
    """The drag on a rolling body as a part of its load: about 0.01 for a tyre on a road."""
    surface_speed: float = field(default=0, low=-MAX_SPEED, high=MAX_SPEED, kw_only=True)
    """A conveyor: the surface runs clockwise (its top moves right), in units a second."""
    one_way: bool = field(default=False, kw_only=True)
    """Only what lands on its top (its own +y) is stopped."""
    bullet: bool = field(default=False, kw_only=True)
    """It never passes through dynamic bodies either. No body passes through the other kinds."""
    force: Vector = field(default=(0, 0), kw_only=True)
    """Acts on the centre of mass throughout the next step, and is then cleared."""
    torque: float = field(default=0, kw_only=True)
    """Anticlockwise, in kg units^2/s^2. It acts throughout the next step, and is then cleared."""

    @property
    def mass(self) -> float:
        """Kilograms. Infinite unless the body is dynamic."""
        return self._mass_and_inertia()[0]

    @property
    def inertia(self) -> float:
        """About the centre of mass, in kilogram units squared. Infinite if it cannot be turned."""
        return self._mass_and_inertia()[1]

    @property
    def center_of_mass(self) -> Vec2:
        """In the world."""
        shape, transform = self._shape_and_transform()
        return transform.to_world(shape.centroid)

    @property
    def awake(self) -> bool:
        """False while it sleeps, and for a body that cannot move or is not moving."""
        return self.kind != "static" and not stored(self, "asleep")

    def wake(self) -> None:
        """Wake it and its island. Any change to its components does that too."""
        if row := row_of(self):
            row[0].mark(row[1])

    def apply_force(self, force: VectorLike, point: VectorLike | None = None) -> None:
        """Push throughout the next step, at a point in the world or else the centre of mass."""
        push = checks.vector("force", force, -checks.LARGEST, checks.LARGEST)
        torque = checks.number("The torque", self.torque + self._moment(push, point))
        self.force, self.torque = self.force + push, torque

    def apply_torque(self, torque: float) -> None:
        """Turn it anticlockwise throughout the next step."""
        self.torque += checks.number("torque", torque)

    def apply_impulse(self, impulse: VectorLike, point: VectorLike | None = None) -> None:
        """Change its velocity at once, by a blow at a point in the world or else its centre."""
        blow = checks.vector("impulse", impulse, -checks.LARGEST, checks.LARGEST)
        mass, inertia = self._mass_and_inertia()
        moment = self._moment(blow, point)
        if self.kind == "dynamic":
            velocity = sibling(self, Velocity)
            if velocity is None:
                raise SetupError("This RigidBody has no Velocity to change yet. Add one, or step.")
            # Made first, so that both parts are checked before either is written.
            struck = Velocity(velocity.linear + blow / mass, velocity.angular + moment / inertia)
            velocity.linear, velocity.angular = struck.linear, struck.angular

    def _moment(self, push: Vec2, point: VectorLike | None) -> float:
        if point is None:
            return 0
        return (checks.vector("point", point) - self.center_of_mass).cross(push)

    def _mass_and_inertia(self) -> tuple[float, float]:
        if self.kind != "dynamic":
            return math.inf, math.inf
        shape, transform = self._shape_and_transform()
        row = row_of(self)
        assert row
        metre = row[0].storage.units_per_metre
        area, _, spread = moments_of(shape)
        if not area:
            raise SetupError('A Chain has no mass. Make its RigidBody "static" or "kinematic".')
        mass, inertia = mass_and_inertia(
            area, spread, transform.scale, self.density / (metre * metre), self.mass_override
        )
        return mass, math.inf if self.fixed_rotation else inertia

    def _shape_and_transform(self) -> tuple[Shape, Transform]:
        shape = next(filter(None, (sibling(self, cls) for cls in SHAPES)), None)
        transform = sibling(self, Transform)
        if shape is None or transform is None:
            raise SetupError(
                "This RigidBody has no mass yet. Spawn it with a Transform and a shape first."
            )
        return shape, transform
