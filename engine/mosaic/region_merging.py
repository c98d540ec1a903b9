"""Merging the pieces of a region graph into polygons, with a sieve filter for small regions.

An object is a connected region of one class, which may consist of pieces in several cells. A speck is a polygon below
the minimum size.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .region_graph import RegionGraph, group_bounds


@dataclass(frozen=True)
class MergedRegions:
    """The assignment of a region graph's pieces to polygons.

    Attributes:
        groups: Each piece's polygon number.
        classes: Each polygon's class index, which is that of its largest part.
        objects: The number of the object that each polygon's largest part belongs to. The polygons of an object that
            was left cut share this number.
    """

    groups: np.ndarray
    classes: np.ndarray
    objects: np.ndarray


def merge_regions(graph: RegionGraph, min_pixels: float, cut_large: bool) -> MergedRegions:
    """Join the pieces of each object, and then merge every speck into a neighbour.

    Each polygon has at least ``min_pixels``, except for islands that have no neighbour. With ``cut_large``, an object
    that is longer than a cell stays cut along the cells' lines.
    """
    first, second, _ = graph.borders
    count = len(graph.pixels)
    joined = graph.classes[first] == graph.classes[second]
    objects = component_labels(count, first[joined], second[joined])
    if cut_large:
        boxes = group_bounds(graph.boxes, objects, count)
        fits_in_cell = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) <= graph.cell
        joined &= fits_in_cell[objects[first]]
    groups = component_labels(count, first[joined], second[joined])
    largest_first = np.argsort(-np.bincount(groups, graph.pixels)[groups], kind="stable")
    while True:
        # A polygon's core is the first piece of its largest part. It gives the polygon its class and its object.
        cores = largest_first[np.unique(groups[largest_first], return_index=True)[1]]
        specks, hosts = _merge_targets(graph, groups, objects[cores], graph.boxes[cores, :2] // graph.cell, min_pixels)
        if not len(specks):
            return MergedRegions(groups, graph.classes[cores], np.unique(objects[cores], return_inverse=True)[1])
        groups = component_labels(len(cores), specks, hosts)[groups]


def _merge_targets(
    graph: RegionGraph, groups: np.ndarray, objects: np.ndarray, cells: np.ndarray, min_pixels: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the specks to merge in this round, and the neighbouring polygon (the host) that each merges into.

    A speck prefers a neighbour of its own object, then one that is not a speck, and then the longest shared border.
    ``groups`` has each piece's polygon. ``objects`` and ``cells`` have each polygon's object and grid cell.
    """
    small = np.bincount(groups, graph.pixels) < min_pixels
    ends = groups[graph.borders[:2]]
    (speck, host), length = np.hstack([ends, ends[::-1]]), np.tile(graph.borders[2], 2)
    wanted = small[speck] & (speck != host)
    if not wanted.any():
        return speck[wanted], host[wanted]
    shared = coo_array((length[wanted], (speck[wanted], host[wanted])), shape=(len(small), len(small))).tocsr().tocoo()
    speck, host = shared.row, shared.col
    other_object = objects[speck] != objects[host]
    order = np.lexsort((host, -shared.data, small[host], other_object, speck))
    # Specks join specks of another cell only as a last resort, or a noisy map would chain into one polygon.
    near = (~other_object | ~small[host] | (cells[speck] == cells[host]).all(axis=1))[order]
    order = order[near] if near.any() else order
    best = order[np.unique(speck[order], return_index=True)[1]]
    return speck[best], host[best]


def component_labels(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the connected component of each of ``count`` nodes, given edges from ``first`` to ``second``.

    Components are numbered in the order of their lowest nodes.
    """
    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
