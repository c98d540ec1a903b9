"""The features of a polygon map after its corrections. Only those around a correction are worked on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ..progress import Progress
from ..vectors.polygon_map import PolygonMap
from ..vectors.reading import crs_transformer, polygon_parts, without_overlaps
from .coverage import Coverage, sieved
from .feature_edits import Edit, find_edits
from .nodes import TOLERANCE, LineIndex, rounded, share_nodes, split_lines, without_spare_nodes
from .pieces import CUT_OFF, KEPT, RELABELLED, STRIP, Pieces
from .plane import restored
from .specification import Specification
from .topology import as_complex, grown_boxes

_GROUND_MARGIN = 8
"""How many pixels of the ground between features are taken along around a correction, for squaring to work in."""


@dataclass(frozen=True)
class Feature:
    """A delivered feature that is new or differs from the old one.

    Attributes:
        parent: The position in the layer of the feature that it was part of, or None on the ground between features.
        is_new: Whether it is added. Otherwise it takes its parent's place and id.
        index: Its class index.
        shape: Its polygon or multipolygon in the plane.
        is_reshaped: Whether that covers other ground than its parent did.
        has_new_nodes: Whether it has gained a neighbour's nodes.
    """

    parent: int | None
    is_new: bool
    index: int
    shape: shapely.Geometry
    is_reshaped: bool
    has_new_nodes: bool = False


class CorrectedFeatures:
    """What the corrections and the specification change in one polygon map.

    Args:
        spec: The corrections and the options.
        polygons: The map.
        sheets: The positions in the mosaic of the class rasters that were rasterized from it.
        gap: The index of the class that stands for the ground between the features, or None.
        is_multi: Whether the layer's geometry type is a multipart type.
        progress: Receives progress and allows cancelling.

    Attributes:
        plane: The pixel coordinates of the first of the sheets.
        old_shapes: The layer's features in the queue's CRS.
        old_indices: Their class indices.
        features: The features that are new or differ, those of one parent in a row.
        removed: The positions of the features that no longer exist.
    """

    def __init__(
        self,
        spec: Specification,
        polygons: PolygonMap,
        sheets: Sequence[int],
        gap: int | None,
        is_multi: bool,
        progress: Progress,
    ) -> None:
        self._spec, self._layer, self._gap, self._is_multi = spec, polygons.layer, gap, is_multi
        corrected = spec.corrected
        self.plane = spec.plane(sheets[0])
        self._to_queue_crs = crs_transformer(self._layer.crs, corrected.mosaic.crs, polygons.path, corrected.queue)
        self._drawn, self._corners = spec.drawn_on(list(sheets), self.plane)
        self.old_shapes = self._layer.shapes_in(corrected.mosaic.crs, corrected.queue)
        self.old_indices = polygons.indices(corrected.legend).astype(np.int64)
        self._tree = shapely.STRtree(self.old_shapes)
        rows = polygons.projected(corrected.legend, corrected.mosaic.crs, corrected.queue).rows
        ground = self._ground(sheets)
        # The ground between the features takes part as further features, whose row is -1.
        self._rows = np.append(rows, np.full(len(ground), -1))
        self._shapes = np.append(self.old_shapes[rows], ground)
        self._indices = np.append(self.old_indices[rows], np.full(len(ground), gap or 0))
        self.features: list[Feature] = []
        self.removed: list[int] = []
        if edits := find_edits(spec, self._shapes, self._indices, sheets, progress.part(0, 0.6)):
            self._assign(*self._reshaped(edits, progress.part(0.6, 0.95)))
            if spec.shares_nodes:
                self._share_nodes()

    def is_reclassed(self, feature: Feature) -> bool:
        """Return whether a feature has another class than its parent had, or has no parent."""
        return feature.parent is None or bool(feature.index != self.old_indices[feature.parent])

    def points_to_layer(self, points: np.ndarray) -> np.ndarray:
        """Convert points of shape (points, 2) from the queue's CRS to the layer's."""
        inverse, (xs, ys) = self._to_queue_crs, points.T
        return np.column_stack(inverse.transform(xs, ys, direction="INVERSE")) if inverse else points

    def to_layer(self, shapes: np.ndarray) -> np.ndarray:
        """Convert shapes from the plane to the layer's CRS. Old vertices and drawn corners are restored exactly."""

        def convert(points: np.ndarray) -> np.ndarray:
            in_queue_crs = self.plane.to_map(shapely.multipoints(points), self._corners)
            return self.points_to_layer(shapely.get_coordinates(in_queue_crs))

        near = np.unique(self._tree.query(self.in_queue_crs(grown_boxes(shapes, 1)))[1])
        exact = shapely.get_coordinates(self._layer.shapes[near])
        projected = np.column_stack(self._to_queue_crs.transform(*exact.T)) if self._to_queue_crs else exact
        return restored(shapes, convert, self.plane.points_from_map(projected), exact) if len(shapes) else shapes

    def in_queue_crs(self, shapes: np.ndarray) -> np.ndarray:
        """Convert shapes from the plane to the queue's CRS."""
        return self.plane.to_map(shapes, self._corners)

    def _ground(self, sheets: Sequence[int]) -> np.ndarray:
        """Return the polygons of ground between the features around each correction, if that ground is a class."""
        numbers = np.unique(np.concatenate([self._spec.outlines(index).numbers for index in sheets]))
        if self._gap is None or not len(numbers):
            return np.empty(0, object)
        boxes = grown_boxes(self.plane.from_map(self._spec.areas[numbers]), _GROUND_MARGIN)
        frames = shapely.get_parts(shapely.union_all(boxes))
        frames = shapely.transform(frames, self.plane.points_to_map)
        rests = [frame - shapely.union_all(self.old_shapes[self._tree.query(frame)]) for frame in frames]
        parts = shapely.get_parts(polygon_parts(np.array(rests, object)))
        return np.asarray(parts[shapely.area(parts) > 0])

    def _reshaped(self, edits: list[Edit], progress: Progress) -> tuple[Pieces, Coverage, np.ndarray]:
        """Return the pieces of the changed features, their finished polygons, and those features' positions."""
        spec, rows = self._spec, []
        for edit in edits:
            own, is_whole = self._indices[edit.feature], len(edit.parts) == 1
            for index, shape in edit.parts.items():
                rows.append((edit.feature, index, KEPT if index == own else RELABELLED if is_whole else CUT_OFF, shape))
            rows += [(edit.feature, index, STRIP, shape) for index, shape in edit.strips]
        changed = np.array([edit.feature for edit in edits])
        if spec.options.dissolve:
            new = [row for row in rows if row[2] != KEPT]
            boxes = grown_boxes(np.array([row[3] for row in new], object), self.plane.pixel_size)
            piece, other = shapely.STRtree(self._shapes).query(boxes)
            others = np.setdiff1d(other[self._indices[other] == np.array([row[1] for row in new])[piece]], changed)
            rows += [(other, self._indices[other], KEPT, self._shapes[other]) for other in others]
        pieces, coverage = Pieces.of(rows, shapely.area(self._shapes))
        coverage = replace(coverage, shapes=rounded(self.plane.from_map(coverage.shapes)))
        if spec.shares_nodes:
            coverage = replace(coverage, shapes=share_nodes(coverage.shapes))
        coverage = sieved(coverage, lambda polygons: pieces.kinds[polygons.labels] == STRIP, pieces.preference)
        if spec.options.dissolve:
            coverage, merged = pieces.dissolved(coverage)
            changed = np.union1d(changed, pieces.features[merged])
            coverage = coverage[np.isin(pieces.features[coverage.labels], changed)]
        old = rounded(self.plane.from_map(self._shapes[changed]))
        if spec.generalises and not spec.as_released:
            coverage = self._generalised(pieces, self._sieved(pieces, coverage, old), changed, old, progress)
        coverage = self._sieved(pieces, coverage, old)
        coverage = coverage[pieces.classes[coverage.labels] != self._gap]
        if spec.shares_nodes:
            needed = as_complex(shapely.get_coordinates(old[self._rows[changed] >= 0]))
            coverage = replace(coverage, shapes=without_spare_nodes(coverage.shapes, needed))
        return pieces, coverage, changed

    def _generalised(
        self, pieces: Pieces, coverage: Coverage, changed: np.ndarray, old: np.ndarray, progress: Progress
    ) -> Coverage:
        """Smooth and square the new edges. A feature that lies under another is done alone."""
        fixed = LineIndex(np.append(self._drawn, split_lines(old)))
        shapes = self._shapes[changed]
        under = changed[shapely.area(without_overlaps(shapes, progress.part(0, 0))) < shapely.area(shapes) * (1 - 1e-7)]
        features = pieces.features[coverage.labels]
        batches, result = np.where(np.isin(features, under), features, -1), coverage[:0]
        for batch, part in progress.shares(np.unique(batches).tolist()):
            own = coverage[batches == batch]
            result += self._spec.generalised(own, pieces.classes.__getitem__, fixed, self.plane, False, part)
        return replace(result, shapes=share_nodes(result.shapes))

    def _sieved(self, pieces: Pieces, coverage: Coverage, old: np.ndarray) -> Coverage:
        """Merge the pieces under the minimum mapping unit. A polygon that the old map had in that shape stays."""
        if not (min_area := self._spec.options.min_area):
            return coverage
        old_parts = shapely.STRtree(shapely.get_parts(old))

        def is_small(polygons: Coverage) -> np.ndarray:
            small = self.plane.are_under(polygons.shapes, min_area)
            small &= (pieces.classes[polygons.labels] != self._gap) | (pieces.kinds[polygons.labels] != KEPT)
            places = np.flatnonzero(small)
            own, other = old_parts.query(polygons.shapes[places])
            small[places[own[_are_same(polygons.shapes[places[own]], old_parts.geometries[other])]]] = False
            return small

        return sieved(coverage, is_small, pieces.preference)

    def _assign(self, pieces: Pieces, coverage: Coverage, changed: np.ndarray) -> None:
        """Make features of the polygons. Of each old feature, the largest part that kept its class keeps its id."""
        by_feature: dict[int, dict[int, list[shapely.Polygon]]] = {feature: {} for feature in changed.tolist()}
        for shape, label in zip(coverage.shapes, coverage.labels.tolist()):
            by_feature[pieces.features[label]].setdefault(label, []).append(shape)
        for (feature, labels), old in zip(by_feature.items(), self.plane.from_map(self._shapes[changed])):
            row, own = int(self._rows[feature]), self._indices[feature]
            is_multi = self._is_multi or (row >= 0 and old.geom_type == "MultiPolygon")
            found: list[tuple[int, shapely.Geometry]] = []
            for label, parts in labels.items():
                together = is_multi and (pieces.kinds[label] >= RELABELLED or not self._spec.options.specification)
                shapes = [shapely.MultiPolygon(parts)] if together else parts
                found += [(int(pieces.classes[label]), shape) for shape in shapes]
            found.sort(key=lambda piece: (piece[0] != own, -piece[1].area))
            # A feature whose main part has gone into a neighbour is removed, and what is left of it is new.
            has_heir = row >= 0 and bool(found) and (found[0][0] == own or sum(x.area for _, x in found) > old.area / 2)
            if row >= 0 and not has_heir:
                self.removed.append(row)
            for place, (index, shape) in enumerate(found):
                is_new = place > 0 or not has_heir
                is_reshaped = is_new or not (_are_same(shape, old) and _have_one_outline(shape, old))
                if is_reshaped or index != own:
                    self.features.append(
                        Feature(row if row >= 0 else None, is_new, index, shape if is_reshaped else old, is_reshaped)
                    )

    def _share_nodes(self) -> None:
        """Give the nodes of the reshaped features to the features around them."""
        reshaped = np.array([item.shape for item in self.features if item.is_reshaped], object)
        if not len(reshaped):
            return
        near = self._tree.query(self.in_queue_crs(grown_boxes(reshaped, 1)))[1]
        taken = [*self.removed, *(item.parent for item in self.features if not item.is_new)]
        near = np.setdiff1d(near, np.array(taken, np.int64))
        others = zip(near.tolist(), self.plane.from_map(self.old_shapes[near]))
        features = [
            *self.features,
            *(Feature(row, False, self.old_indices[row], shape, False) for row, shape in others),
        ]
        parts, owners = shapely.get_parts([item.shape for item in features], return_index=True)
        shared = share_nodes(parts, np.array([item.is_reshaped for item in features])[owners])
        starts = np.searchsorted(owners, np.arange(len(features) + 1))
        for owner in sorted({owner for owner, before, after in zip(owners, parts, shared) if before is not after}):
            own, item = shared[starts[owner] : starts[owner + 1]], features[owner]
            shape = shapely.MultiPolygon(list(own)) if item.shape.geom_type == "MultiPolygon" else own[0]
            features[owner] = replace(item, shape=shape, has_new_nodes=True)
        count = len(self.features)
        self.features = features[:count] + [item for item in features[count:] if item.has_new_nodes]


def _are_same(shapes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return whether polygons of the plane have the same area and centroid, but for rounding."""
    slack = TOLERANCE * shapely.length(others)
    shift = shapely.distance(shapely.centroid(shapes), shapely.centroid(others))
    areas = shapely.area(others)
    return np.asarray(
        (np.abs(shapely.area(shapes) - areas) <= slack) & (shift * areas <= slack * shapely.length(others))
    )


def _have_one_outline(one: shapely.Geometry, other: shapely.Geometry) -> bool:
    """Return whether each polygon's vertices lie on the other's outline, which shows a notch too small for its area."""
    outlines = shapely.boundary([one, other])
    shapely.prepare(outlines)
    vertices = (shapely.points(shapely.get_coordinates(shape)) for shape in (other, one))
    return all(shapely.dwithin(line, points, 10 * TOLERANCE).all() for line, points in zip(outlines, vertices))
