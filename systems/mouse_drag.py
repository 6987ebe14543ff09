"""Picking bodies up."""

from ..components.joints import MouseJoint
from ..components.rigid_body import RigidBody
from ..engine.ecs.component import Component
from ..engine.ecs.system import System
from ..engine.input import checked_name


class MouseDrag(System):
    """Lets the player drag dynamic bodies about while `button` is held. Put it before physics."""

    def __init__(self, button: str = "mouse_left") -> None:
        self._button = checked_name(button)

    def start(self) -> None:
        self.world._storage.table(MouseJoint)  # so that joints are compiled before play

    @property
    def held(self) -> int | None:
        """The body being dragged."""
        return next((joint.a for _, joint, _ in self.world.query(MouseJoint, _Dragging)), None)

    def process(self, dt: float) -> None:
        world, controls = self.world, self.world.input
        for entity, joint, _ in world.query(MouseJoint, _Dragging):
            if controls.held(self._button) and not controls.pressed(self._button):
                joint.target = controls.mouse
            else:
                world.despawn(entity)
        if controls.pressed(self._button):
            for entity in reversed(world.at_point(controls.mouse)):
                body = world.try_get(entity, RigidBody)
                if body is not None and body.kind == "dynamic":
                    world.spawn(MouseJoint(entity, controls.mouse), _Dragging())
                    break


class _Dragging(Component):
    """Marks the joint that MouseDrag made."""
