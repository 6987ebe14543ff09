"""Keeps each child's Transform on its parent's, between systems."""

from typing import Any

import numpy as np

from ...components.child_of import ChildOf, check_parent, pose_on
from ...components.rigid_body import RigidBody
from ...components.shapes import SHAPES
from ...components.transform import Transform, Velocity
from ...engine.ecs.changes import ChangeTracker
from ...engine.ecs.services import Service
from ...engine.errors import SetupError
from ...engine.jit import Rows
from ...engine.math.transform_tree import Poses, TransformTree
from .bodies import BODY_TYPES, check_bodies, pass_on_velocity

_NONE: Rows = np.zeros(0, np.int64)


class Hierarchy(Service, serves=ChildOf, observes=ChildOf):
    """All that it holds is derived from the components, so a snapshot needs nothing of it."""

    def start(self) -> None:
        self._changes = ChangeTracker(
            self.world, ChildOf, Transform, Velocity, *SHAPES, *BODY_TYPES
        )
        self._relinked = ChangeTracker(self.world, ChildOf)
        self._children = self._parents = _NONE  # ids, and the id of each one's parent
        self._roots = self._root_rows = _NONE  # the topmost ancestors, and each child's among them
        self._involved = _NONE  # the children and the roots
        self._tree = TransformTree(_NONE)
        self._fault: str | None = None
        self._checked = False

    def after_error(self) -> None:
        self.start()

    def before_add(self, entity: int, components: tuple[Any, ...]) -> tuple[Any, ...]:
        """A child's Transform is right from the start."""
        given = {type(each): each for each in components}
        if (link := given.get(ChildOf)) is None:
            return components
        check_parent(self.world, link.parent, entity)
        pose = pose_on(link, self.world.get(link.parent, Transform))
        if Transform not in given:
            held = self.world.get(entity, Transform)  # a game may have kept this handle
            held.position, held.angle, held.scale = pose.position, pose.angle, pose.scale
            return components
        if given[Transform] not in (pose, Transform()):
            raise SetupError(
                f"A child's Transform is worked out from its ChildOf, so {given[Transform]} would "
                "be lost. Write ChildOf(parent, position, angle, scale) and leave the Transform "
                "out, or spawn it alone and call world.attach."
            )
        return (*(given | {Transform: pose}).values(),)

    def on_teleport(self, entities: Rows) -> None:
        if len(others := np.setdiff1d(self.descendants(entities), entities)):
            self.world.teleport(others)

    def descendants(self, entities: Rows) -> Rows:
        """The children of `entities`, to any depth."""
        self._list_links()
        return self._children[self._tree.below(np.isin(self._parents, entities))]

    def families(self) -> tuple[Rows, Rows]:
        """Every child, and the topmost ancestor of each."""
        self._list_links()
        return self._children, self._roots[self._root_rows]

    def update_derived(self) -> None:
        if self._changes.pending:
            relisted = self._list_links()
            if relisted or self._fault or self._changes.includes(self._involved).any():
                self._fault = self._place()
                self._checked = False
            self._changes.clear()

    def check(self) -> None:
        if not self._checked:
            if self._fault:
                raise SetupError(self._fault)
            check_bodies(self.world, self._children, self._roots[self._root_rows])
            self._checked = True

    def _list_links(self) -> bool:
        """Returns whether they have changed."""
        if not self._relinked.pending:
            return False
        self._relinked.clear()
        with self.world.batch(ChildOf) as (link,):
            children, parents = link.entities, link.parent
        if np.array_equal(children, self._children) and np.array_equal(parents, self._parents):
            return False
        rows = children.searchsorted(parents)
        self._tree = TransformTree(np.where(children.take(rows, mode="clip") == parents, rows, -1))
        self._children, self._parents = children, parents
        self._roots, self._root_rows = np.unique(parents[self._tree.tops], return_inverse=True)
        self._involved = np.concatenate((children, self._roots))
        return True

    def _place(self) -> str | None:
        """Or say why they cannot be placed. Those that stay put keep their caches, and sleep on."""
        world, children = self.world, self._children
        for row in self._tree.rootless[:1]:
            return (
                f"The parents of entity {children[row]} go round in a cycle. Remove one ChildOf "
                "in it."
            )
        with world.batch(Transform, only=self._roots) as (root,):
            if len(root) < len(self._roots):
                row = np.isin(self._parents, np.setdiff1d(self._roots, root.entities)).argmax()
                return (
                    f"Entity {children[row]} is a child of {self._parents[row]}, which is not "
                    "alive or has no Transform. Give it another parent, or remove the ChildOf."
                )
            frames = (root.position, root.angle, root.scale)
        roots = Poses(*(column.take(self._root_rows, axis=0) for column in frames))
        with world.batch(ChildOf, Transform) as (link, pose):
            if len(link) < len(children):
                return (
                    f"Entity {np.setdiff1d(children, link.entities)[0]} has a ChildOf but no "
                    "Transform. Add one, or remove the ChildOf."
                )
            offsets = Poses(link.position, link.angle, link.scale)
            pose.position, pose.angle, pose.scale = self._tree.compose(roots, offsets)
        if world.count(ChildOf, RigidBody):
            pass_on_velocity(world, children, self._roots[self._root_rows])
        return None
