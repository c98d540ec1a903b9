"""A set of labelled polygons, and merging neighbours in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from ..mosaic.region_merging import component_labels
from .topology import Edges, grown_boxes


@dataclass(frozen=True)
class Coverage:
    """Single polygons that share their nodes, each with a label.

    A label is a class of a raster map, or a piece of a feature of a polygon map. Neighbours with the same label belong
    together.
    """

    shapes: np.ndarray
    labels: np.ndarray

    def __getitem__(self, chosen: np.ndarray | slice) -> Coverage:
        return Coverage(self.shapes[chosen], self.labels[chosen])

    def __add__(self, other: Coverage) -> Coverage:
        return Coverage(np.append(self.shapes, other.shapes), np.append(self.labels, other.labels))

    def __len__(self) -> int:
        return len(self.shapes)

    def near(self, others: np.ndarray, margin: float) -> np.ndarray:
        """Return whether each polygon reaches into the bounding box of one of ``others``, grown by ``margin``."""
        boxes = grown_boxes(others, margin)
        return np.isin(np.arange(len(self)), shapely.STRtree(boxes).query(self.shapes, "intersects")[0])

    def dissolved(self, edges: Edges | None = None) -> Coverage:
        """Return the coverage with neighbours of the same label merged. ``edges`` are its edges, if they are known."""
        one, other, _ = (edges or Edges(self.shapes)).borders()
        same = self.labels[one] == self.labels[other]
        groups = component_labels(len(self), one[same], other[same])
        order = np.argsort(groups, kind="stable")
        _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
        shapes = self.shapes[order[starts]]
        for group in np.flatnonzero(sizes > 1):
            shapes[group] = _union(self.shapes[order[starts[group] : starts[group] + sizes[group]]])
        split = np.flatnonzero(shapely.get_type_id(shapes) != shapely.GeometryType.POLYGON)
        parts, owner = shapely.get_parts(shapes[split], return_index=True)
        labels = self.labels[order[starts]]
        return Coverage(np.delete(shapes, split), np.delete(labels, split)) + Coverage(parts, labels[split][owner])


def _union(shapes: np.ndarray) -> shapely.Geometry:
    """Return the union of neighbours, by the fast method for coverages unless they turn out to overlap."""
    try:
        union = shapely.coverage_union_all(shapes)
    except shapely.errors.GEOSException:
        union = None
    return union if shapely.is_valid(union) else shapely.union_all(shapely.make_valid(shapes, method="structure"))


def sieved(
    coverage: Coverage,
    is_small: Callable[[Coverage], np.ndarray],
    preference: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> Coverage:
    """Merge each small polygon into a neighbour, until only those without a neighbour are left.

    Args:
        coverage: The polygons.
        is_small: Says of each polygon of a coverage whether it is too small.
        preference: Takes the labels of small polygons and of their neighbours, and rates each neighbour as a host.
            Among equals, one that is not small comes first, and then the longest shared border.
    """
    while (small := is_small(coverage)).any():
        near = coverage.near(coverage.shapes[small], 0)
        local, small = coverage[near], small[near]
        edges = Edges(local.shapes)
        speck, host, length = (column[small[borders[0]]] for borders in [edges.borders()] for column in borders)
        if not len(speck):
            break
        rating = preference(local.labels[speck], local.labels[host]) if preference else np.zeros(len(speck))
        order = np.lexsort((-length, small[host], -rating, speck))
        best = order[np.unique(speck[order], return_index=True)[1]]
        speck, host = _first_to_merge(speck[best], host[best], shapely.area(local.shapes))
        labels = local.labels.copy()
        labels[speck] = labels[host]
        coverage = coverage[~near] + Coverage(local.shapes, labels).dissolved(edges)
    return coverage


def _first_to_merge(speck: np.ndarray, host: np.ndarray, areas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the merges of one round. A polygon that takes in another waits, since it may then be large enough."""
    rank, target = np.argsort(np.argsort(areas, kind="stable")), np.full(len(areas), -1)
    target[speck] = host
    moves = (target[host] != speck) | (rank[speck] < rank[host])
    speck, host = speck[moves], host[moves]
    ready = ~np.isin(speck, host)
    if not ready.any():
        ready = rank[speck] == rank[speck].min()
    return speck[ready], host[ready]
