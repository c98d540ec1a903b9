"""From a map's pieces to polygons: objects reunited, large ones left cut, and specks joined to a neighbour."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .region_graph import RegionGraph, group_bounds


@dataclass(frozen=True)
class MergedRegions:
    """``groups`` has each piece's polygon. The others are by polygon, and describe its largest part."""

    groups: np.ndarray
    classes: np.ndarray
    objects: np.ndarray


def merge_regions(pieces: RegionGraph, min_pixels: float, cut_large: bool) -> MergedRegions:
    """Polygons of at least ``min_pixels``, except for islands that have no neighbour to join.

    With ``cut_large``, an object that is longer than a cell stays cut along the cells' lines.
    """
    first, second, _ = pieces.borders
    count = len(pieces.pixels)
    joined = pieces.classes[first] == pieces.classes[second]
    objects = component_labels(count, first[joined], second[joined])
    if cut_large:
        boxes = group_bounds(pieces.boxes, objects, count)
        joined &= ((boxes[:, 2:] - boxes[:, :2]).max(axis=1) <= pieces.cell)[objects[first]]
    groups = component_labels(count, first[joined], second[joined])
    largest_first = np.argsort(-np.bincount(groups, pieces.pixels)[groups], kind="stable")
    while True:
        cores = largest_first[np.unique(groups[largest_first], return_index=True)[1]]
        specks, hosts = _hosts(pieces, groups, objects[cores], pieces.boxes[cores, :2] // pieces.cell, min_pixels)
        if not len(specks):
            return MergedRegions(groups, pieces.classes[cores], np.unique(objects[cores], return_inverse=True)[1])
        groups = component_labels(len(cores), specks, hosts)[groups]


def _hosts(
    pieces: RegionGraph, groups: np.ndarray, objects: np.ndarray, cells: np.ndarray, min_pixels: float
) -> tuple[np.ndarray, np.ndarray]:
    """Specks, and the neighbour that each joins: its own object, else no speck, and then the longest border."""
    small = np.bincount(groups, pieces.pixels) < min_pixels
    ends = groups[pieces.borders[:2]]
    (speck, host), length = np.hstack([ends, ends[::-1]]), np.tile(pieces.borders[2], 2)
    wanted = small[speck] & (speck != host)
    if not wanted.any():
        return speck[wanted], host[wanted]
    shared = coo_array((length[wanted], (speck[wanted], host[wanted])), shape=(len(small), len(small))).tocsr().tocoo()
    speck, host = shared.row, shared.col
    stranger = objects[speck] != objects[host]
    order = np.lexsort((host, -shared.data, small[host], stranger, speck))
    # Specks join specks of another cell only as a last resort, or a noisy map would chain into one polygon.
    near = (~stranger | ~small[host] | (cells[speck] == cells[host]).all(axis=1))[order]
    order = order[near] if near.any() else order
    best = order[np.unique(speck[order], return_index=True)[1]]
    return speck[best], host[best]


def component_labels(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each node's connected component, numbered by their lowest nodes."""
    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
