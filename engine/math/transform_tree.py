"""Poses composed down many trees at once.

Each pass joins every node's run of ancestors to the run above it, which doubles its length
(Wyllie's pointer jumping). A chain of a million takes twenty passes, and a flat tree none.
"""

from typing import NamedTuple

import numpy as np

from ..jit import Rows
from ..limits import MAX_ANGLE, MAX_COORDINATE, MAX_SCALE, MIN_SCALE
from .rotations import rotated

_FAR_SCALE = 1e150  # the product of two such is still a float


class Poses(NamedTuple):
    position: Rows
    angle: Rows
    scale: Rows


class TransformTree:
    """`parents` holds each node's parent node, or -1 where that is a root, which is no node."""

    def __init__(self, parents: Rows) -> None:
        # Among the nodes followed by each one's root.
        self._parents = np.where(parents >= 0, parents, len(parents) + np.arange(len(parents)))
        self._passes: list[tuple[Rows, Rows]] = []
        self.tops = np.arange(len(parents))  # each node's highest ancestor among the nodes
        nodes, jump = np.flatnonzero(parents >= 0), parents.copy()
        for _ in range(len(parents).bit_length()):
            if not len(nodes):
                break
            ancestors = jump[nodes]
            self._passes.append((nodes, ancestors))
            self.tops[nodes], jump[nodes] = self.tops[ancestors], jump[ancestors]
            nodes = nodes[jump[nodes] >= 0]
        self.rootless = nodes  # in a cycle, or below one

    def compose(self, roots: Poses, offsets: Poses) -> Poses:
        """Each node's pose, from its root's and from its offset from its parent.

        Composing is not associative where scales are uneven, but each of the three is a running
        product or sum once the one before is known. Results are clamped to their limits.
        """
        scale = offsets.scale.copy()
        for factors in () if (scale == 1).all() else scale.T:
            for nodes, ancestors in self._passes:
                product = factors[nodes] * factors[ancestors]
                factors[nodes] = _clamped_magnitude(product, 1 / _FAR_SCALE, _FAR_SCALE)
        scale = _clamped_magnitude(scale * roots.scale, MIN_SCALE, MAX_SCALE)
        stretch = self._of_parents(scale, roots.scale)
        turns = offsets.angle * np.copysign(1, stretch[:, 0] * stretch[:, 1])  # a mirror reverses
        angle = _clamped(roots.angle + self._summed(turns), -MAX_ANGLE, MAX_ANGLE)
        arms = rotated(offsets.position * stretch, self._of_parents(angle, roots.angle))
        self._summed(arms[:, 0])
        self._summed(arms[:, 1])
        return Poses(_clamped(roots.position + arms, -MAX_COORDINATE, MAX_COORDINATE), angle, scale)

    def below(self, chosen: Rows) -> Rows:
        """Which nodes are among the `chosen` ones, a mask, or descend from one."""
        return self._summed(chosen.astype(np.int64)) > 0

    def _summed(self, values: Rows) -> Rows:
        """Done in place."""
        for nodes, ancestors in self._passes:
            values[nodes] += values[ancestors]
        return values

    def _of_parents(self, of_nodes: Rows, of_roots: Rows) -> Rows:
        if not self._passes:
            return of_roots
        return np.concatenate((of_nodes, of_roots)).take(self._parents, axis=0)


def _clamped_magnitude(factors: Rows, low: float, high: float) -> Rows:
    """Zero stays zero."""
    clamped: Rows = _clamped(np.abs(factors), low, high) * np.sign(factors)
    return clamped


def _clamped(values: Rows, low: float, high: float) -> Rows:
    """`clip`, which is several times slower to start."""
    clamped: Rows = np.minimum(np.maximum(values, low), high)
    return clamped
