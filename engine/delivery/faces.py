"""Cutting a coverage along lines into faces, which can then be given to other polygons. Coordinates are in pixels."""

from __future__ import annotations

import numpy as np
import shapely

from .coverage import Coverage
from .nodes import GRID_SIZE, TOLERANCE, without_spare_nodes
from .topology import Arcs, Edges, grown_boxes


class Faces:
    """The faces into which some lines cut some polygons.

    Args:
        shapes: Single polygons with their vertices on the overlays' grid. Where they overlap, the first counts.
        lines: The lines.
        reach: How far from the lines the polygons may fail to share their nodes, or None for anywhere. Only the arcs
            within it are overlaid.
        outside: Whether to keep the faces that lie in none of the polygons.

    Attributes:
        shapes: The faces.
        points: A point inside each face.
        owners: The polygon that each face lies in, or -1.
        edges: The faces' edges.
    """

    def __init__(
        self, shapes: np.ndarray, lines: np.ndarray, reach: float | None = TOLERANCE, outside: bool = False
    ) -> None:
        edges = Edges(shapes)
        self._rim = np.append(*edges.ends(np.flatnonzero(edges.other_side < 0)))
        arcs = Arcs(edges).lines
        del edges
        cut = np.ones(len(arcs), bool)
        if reach is not None:
            boxes = grown_boxes(lines, reach)
            cut = np.isin(np.arange(len(arcs)), shapely.STRtree(boxes).query(arcs)[0])
        linework = shapely.multilinestrings(np.append(arcs[cut], lines))
        linework = shapely.get_parts(shapely.union_all([linework], grid_size=GRID_SIZE))
        faces = shapely.get_parts(shapely.polygonize(np.append(arcs[~cut], linework)))
        del arcs, linework
        points = shapely.point_on_surface(faces)
        polygon, face = shapely.STRtree(points).query(shapes, "intersects")
        owners = np.full(len(faces), -1)
        owners[face[::-1]] = polygon[::-1]
        kept = (owners >= 0) | outside
        self.shapes, self.points, self.owners = faces[kept], points[kept], owners[kept]
        self.edges = Edges(self.shapes)

    def merged(self, labels: np.ndarray, chosen: np.ndarray | None = None) -> Coverage:
        """Return the faces with neighbours of the same label merged, and without spare nodes on straight edges.

        The vertices on the rim of the original polygons stay, since polygons that were left out may need them. With
        ``chosen``, only those faces are returned, and the rim does not count.
        """
        faces = Coverage(self.shapes, labels)
        merged = faces.dissolved(self.edges) if chosen is None else faces[chosen].dissolved()
        return Coverage(
            without_spare_nodes(merged.shapes, self._rim if chosen is None else self._rim[:0]), merged.labels
        )


def spread(
    values: np.ndarray, known: np.ndarray, borders: tuple[np.ndarray, np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Give each face that is not ``known`` the value of the known neighbour with the longest border, step by step.

    ``borders`` are the faces, their neighbours and the lengths, as from ``Edges.borders``.

    Returns:
        The values, and whether each face is now known.
    """
    values, known, (face, neighbour, length) = values.copy(), known.copy(), borders
    order = np.lexsort((-length, face))
    face, neighbour = face[order], neighbour[order]
    while True:
        face, neighbour = face[~known[face]], neighbour[~known[face]]
        open_to = np.flatnonzero(known[neighbour])
        if not len(open_to):
            return values, known
        best = open_to[np.unique(face[open_to], return_index=True)[1]]
        values[face[best]], known[face[best]] = values[neighbour[best]], True
