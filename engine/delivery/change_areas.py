"""The areas that the corrections changed, with their drawn edges, and the features that lie in each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ..export.changes import Change, find_changes
from ..mosaic.region_merging import component_labels
from ..progress import Progress
from ..store.decision import Decision
from .drawn_edges import sided_labels
from .faces import Faces
from .nodes import rounded, split_lines
from .specification import Specification
from .topology import grown_boxes

_MARGIN = 2
_BATCH = 200
_INSIDE = 0.01
"""How many pixels a feature must reach into a changed area to count as lying in it."""


class ChangeAreas:
    """The differences between the original and the corrected map, one for each correction, sheet and former class.

    Args:
        spec: The corrected map.
        features: The old features of each sheet that was rasterized from a polygon map, in the queue's CRS.
        progress: Receives progress and allows cancelling.

    Attributes:
        changes: The differences. Their outlines follow the corrections' own, and those of ``features``.
        parts: Their single polygons.
        owners: The position in ``changes`` of each of ``parts``.
        feature_ids: For each difference, the ids of the delivered features that now cover it.
        parent_ids: For each difference, the ids of the old features that covered it.
    """

    def __init__(self, spec: Specification, features: dict[int, np.ndarray], progress: Progress) -> None:
        self._corrected = corrected = spec.corrected
        traced, codes = find_changes(corrected, True, progress.part(0, 0.4)), corrected.legend.codes
        self.changes: list[Change] = []
        by_sheet: dict[int, list[Change]] = {}
        for change in traced:
            by_sheet.setdefault(change.sheet, []).append(change)
        for (sheet, own), part in progress.part(0.4, 1).shares(list(by_sheet.items())):
            self.changes += own if spec.is_released_review else _with_vectors(spec, own, features.get(sheet), part)
        shapes = np.array([change.geometry for change in self.changes], object)
        self.parts, self.owners = shapely.get_parts(shapes, return_index=True)
        self.sheets = np.array([change.sheet for change in self.changes], np.int64)
        self.old_indices = np.array([codes.index(change.old_class) for change in self.changes], np.int64)
        self.new_indices = np.array([codes.index(self.row(n).new_class or 0) for n in range(len(shapes))], np.int64)
        self._pixel_size = spec.plane(0).pixel_size
        self._tree = shapely.STRtree(shapely.buffer(self.parts, -_INSIDE * self._pixel_size, join_style="mitre"))
        self.feature_ids: list[list[Any]] = [[] for _ in shapes]
        self.parent_ids: list[list[Any]] = [[] for _ in shapes]

    def row(self, change: int) -> Decision:
        """Return the correction that made one of the differences."""
        return self._corrected.corrections[self.changes[change].correction]

    def latest(self, changes: Sequence[int]) -> Decision:
        """Return the last of the corrections that made some of the differences."""
        return self.row(max(changes, key=lambda change: self.changes[change].correction))

    def within(
        self, shapes: np.ndarray, indices: np.ndarray, sheets: Sequence[int], *, were: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return pairs of one of ``shapes`` and one of ``parts`` on ``sheets`` that it reaches into.

        The shape's entry in ``indices`` must be the part's old class if ``were`` is set, and otherwise its new class.
        """
        shape, part = self._tree.query(shapes, "intersects")
        change = self.owners[part]
        fits = (self.old_indices if were else self.new_indices)[change] == indices[shape]
        fits &= np.isin(self.sheets[change], sheets)
        return shape[fits], part[fits]

    def beside(self, shape: shapely.Geometry, parts: list[int]) -> list[int]:
        """Return those of ``parts`` that lie within a pixel of a shape."""
        return sorted(set(self._tree.query(shape, "dwithin", self._pixel_size).tolist()).intersection(parts))

    def nearest(self, shape: shapely.Geometry) -> list[int]:
        """Return the one of ``parts`` that is nearest to a shape, or none if there are no differences."""
        return list(self._tree.query_nearest(shape)[:1])


def _with_vectors(
    spec: Specification, changes: list[Change], features: np.ndarray | None, progress: Progress
) -> list[Change]:
    """Return one sheet's changes with their pixel outlines moved onto the corrections' and the features' outlines."""
    plane, outlines = spec.plane(changes[0].sheet), spec.outlines(changes[0].sheet)
    in_map, owners = shapely.get_parts([change.geometry for change in changes], return_index=True)
    parts = shapely.transform(plane.from_map(in_map), np.rint)
    boxes = grown_boxes(parts, _MARGIN)
    shapes, corners = outlines.shapes[outlines.is_vector], outlines.corners
    if features is not None:
        near = np.unique(shapely.STRtree(features).query(shapely.transform(boxes, plane.points_to_map))[1])
        shapes = np.append(shapes, rounded(plane.from_map(features[near])))
        corners = np.vstack([corners, shapely.get_coordinates(features[near])])
    lines = shapely.STRtree(split_lines(shapes))
    if not len(lines):
        return changes
    # Parts that lie close together are cut together, a few hundred at a time, which bounds the number of faces.
    clusters = component_labels(len(parts), *shapely.STRtree(boxes).query(boxes))
    is_cut = np.isin(clusters, clusters[lines.query(boxes)[0]])
    batches = np.where(is_cut, np.cumsum(np.bincount(clusters, is_cut))[clusters] // _BATCH, -1)
    found, found_owners = [parts[~is_cut]], [owners[~is_cut]]
    painted = dict(zip(outlines.numbers, outlines.shapes))
    for batch in progress.over(np.unique(batches[is_cut]).tolist()):
        own = batches == batch
        near_lines = lines.geometries[np.unique(lines.query(boxes[own])[1])]
        frame = grown_boxes(
            shapely.box(*np.rint(shapely.total_bounds(np.append(boxes[own], near_lines)))[:, None]), _MARGIN
        )
        faces = Faces(parts[own], np.append(near_lines, shapely.boundary(frame)), reach=None, outside=True)
        labels, known = sided_labels(faces, np.append(owners[own], -1)[faces.owners], near_lines)
        for face in np.flatnonzero(~known & (labels >= 0)):
            if not shapely.intersects(painted.get(changes[labels[face]].correction), faces.points[face]):
                labels[face] = -1
        merged = faces.merged(labels, labels >= 0)
        found.append(merged.shapes)
        found_owners.append(merged.labels)
    by_change: dict[int, list[shapely.Polygon]] = {}
    for owner, shape in zip(np.concatenate(found_owners).tolist(), plane.to_map(np.concatenate(found), corners)):
        by_change.setdefault(owner, []).append(shape)
    joined = {owner: own[0] if len(own) == 1 else shapely.MultiPolygon(own) for owner, own in by_change.items()}
    return [replace(change, geometry=joined.get(owner, change.geometry)) for owner, change in enumerate(changes)]
