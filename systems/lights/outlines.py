"""The outlines of shapes, as the edges that cast their shadows."""

from collections import Counter

import numpy as np

from ...components.shapes import Chain, Shape
from ...engine.geometry.outline import as_polygon
from ...engine.jit import Buffer, Rows
from ...engine.jit.language.records import WIDTH
from ...engine.lighting.edges import Edges
from ...engine.lighting.shapes import Caster

_LINKS = 16  # of a chain to each caster, so that a light looks only at the stretch near it


class Outlines:
    """Each different shape's casters and edges, end to end."""

    def __init__(self) -> None:
        self._casters, self._edges = Buffer(Caster), Buffer(Edges)
        self._caster_count = self.group_count = 0
        self._spans: dict[int, tuple[Shape, tuple[int, int]]] = {}  # by id(), which it keeps taken

    @property
    def casters(self) -> Rows:
        return self._casters.rows

    @property
    def edges(self) -> Rows:
        return self._edges.rows

    def span_of(self, shape: Shape) -> tuple[int, int]:
        """Its first caster, and how many it has."""
        if id(shape) not in self._spans:
            first = self._caster_count
            if isinstance(shape, Chain):
                links = np.array([link.points for link in shape.parts])
                for start in range(0, len(links), _LINKS):
                    stretch = links[start : start + _LINKS]
                    self._add(np.concatenate((stretch, stretch[:, ::-1])), closed=False)
            else:
                self._add_area(shape)
            self._spans[id(shape)] = shape, (first, self._caster_count - first)
        return self._spans[id(shape)][1]

    def _add_area(self, shape: Shape) -> None:
        """Without the seams between parts, at which a lit face would end short."""
        parts = shape.parts
        polygons = [as_polygon(list(part.points), part.radius) for part in parts]
        edges = [pair for each in polygons for pair in zip(each, each[1:] + each[:1], strict=True)]
        unmatched = Counter(edges) - Counter((end, start) for start, end in edges)
        caster = self._add(np.array(list(unmatched.elements())), closed=True)
        if len(parts) == len(parts[0].points) == 1:
            caster["round"] = True
            caster["center"], caster["half_size"] = parts[0].points[0], parts[0].radius

    def _add(self, edges: Rows, closed: bool) -> Rows:
        """`edges` is n x 2 x 2. Returns a view of the new caster."""
        first, index = self.group_count, self._caster_count
        self.group_count, self._caster_count = first + -(-len(edges) // WIDTH), index + 1
        rows = self._edges.reserve(self.group_count)[first : self.group_count]
        lanes = np.zeros((len(rows) * WIDTH, 4))
        lanes[: len(edges)] = edges.reshape(-1, 4)
        rows.view(np.float32)[:] = lanes.reshape(-1, WIDTH, 4).swapaxes(1, 2).ravel()
        low, high = edges.min(axis=(0, 1)), edges.max(axis=(0, 1))
        caster = self._casters.reserve(index + 1)[index : index + 1]
        caster[0] = first, self.group_count, (low + high) / 2, (high - low) / 2, False, closed
        return caster
