"""Writing the copy of a polygon map with its corrections, attribute edits, ids and areas."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import MapTriageError
from ..legend import NO_CLASS
from ..progress import Progress
from ..store.attribute_edits import AttributeEdit, attribute_edits
from ..store.decision import Decision
from ..vectors.gpkg_edit import Column, LayerCopy
from ..vectors.polygon_map import PolygonMap
from .change_areas import ChangeAreas
from .change_layers import CHANGE_FIELDS, FeatureChange
from .class_attributes import ClassAttributes
from .corrected_features import CorrectedFeatures
from .feature_ids import IdSource, is_missing
from .heights import old_heights, with_heights
from .specification import Specification

_AREA_AGREEMENT = 0.005
"""A feature that nobody changed keeps a stored area that is this close, such as one measured in the map's projection."""


class CopyWriter:
    """A writer that brings the copy of one polygon map up to date.

    Args:
        spec: The corrections and the options.
        polygons: The old map.
        sheets: The positions in the mosaic of the class rasters that were rasterized from it.
        copy: The copy.
        target: The copy's final path.
        progress: Receives progress and warnings.
    """

    def __init__(
        self,
        spec: Specification,
        polygons: PolygonMap,
        sheets: list[int],
        copy: LayerCopy,
        target: Path,
        progress: Progress,
    ) -> None:
        self._spec, self._polygons, self._sheets, self._copy = spec, polygons, sheets, copy
        self._target, self._progress = target, progress
        self._fids: list[int] = polygons.layer.ids.tolist()
        self._id_column = copy.columns.get(spec.options.id_field.casefold())
        stored = copy.values(self._id_column.name) if self._id_column else None
        self._old_ids = [stored[fid] for fid in self._fids] if stored else self._fids

    def write(self, corrected: CorrectedFeatures, areas: ChangeAreas, ids: IdSource) -> list[FeatureChange]:
        """Write the changes, and return what happened to each feature."""
        copy, options, features = self._copy, self._spec.options, corrected.features
        edits = self._write_attribute_edits(corrected.removed)
        fids = self._write_features(corrected)
        for row in corrected.removed:
            copy.delete(self._fids[row])
        shapes = dict(zip(self._fids, corrected.old_shapes))
        shapes.update(zip(fids, corrected.in_queue_crs(np.array([item.shape for item in features], object))))
        for row in corrected.removed:
            del shapes[self._fids[row]]
        added = [fid for fid, item in zip(fids, features) if item.is_new]
        new_ids, renumbered = self._write_ids(shapes, added, ids)
        if options.area_field:
            self._write_areas(corrected, shapes, {fid for fid, item in zip(fids, features) if item.is_reshaped})
        changes = self._listed(corrected, areas, fids, shapes, new_ids, edits, renumbered)
        if options.id_field or options.change_fields:
            names = self._change_columns()
            for fid, item in changes.items():
                if item.change != "removed":
                    copy.update(fid, dict(zip(names, item.field_values)))
        split = Counter(item.parent for item in features if item.is_new and item.parent is not None)
        if split and not options.id_field:
            self._progress.warn(MapTriageError("features_split", path=self._polygons.path, count=len(split)))
        return list(changes.values())

    def _write_attribute_edits(self, removed: list[int]) -> dict[int, AttributeEdit]:
        """Write the reviewers' attribute edits, which the pieces of a split feature inherit. Return them by fid."""
        found = attribute_edits(self._spec.corrected.rows).items()
        present, written, unused = set(self._fids) - {self._fids[row] for row in removed}, {}, 0
        for (sheet, fid), edit in sorted(found, key=lambda item: item[1].time):
            if sheet in self._sheets:
                values = {}
                for name, value in edit.values.items() if fid in present else ():
                    column = self._copy.columns.get(name.casefold())
                    if column and column.name != self._polygons.field and column.takes(value):
                        values[column.name] = value
                self._copy.update(fid, values)
                written.update({fid: edit} if values else {})
                unused += len(edit.values) - len(values)
        if unused:
            self._progress.warn(MapTriageError("edits_unused", count=unused, path=self._polygons.path))
        return written

    def _write_features(self, corrected: CorrectedFeatures) -> list[int]:
        """Write the classes and geometries of the changed and new features, and return their fids."""
        copy, polygons, features = self._copy, self._polygons, corrected.features
        attributes = ClassAttributes(polygons, corrected.old_indices, self._spec.corrected.legend)
        geometries, fids, written = self._geometries(corrected), [0] * len(features), set()
        # New features come first, so that they inherit their parents' attributes from before the correction.
        for place in self._progress.over(sorted(range(len(features)), key=lambda place: not features[place].is_new)):
            item = features[place]
            parent = None if item.parent is None else self._fids[item.parent]
            keeps_class = item.parent is not None and item.index == corrected.old_indices[item.parent]
            values = {} if keeps_class else attributes[item.index]
            written.update([] if keeps_class else [item.index])
            if parent is None or item.is_new:
                inherits = keeps_class or not self._spec.options.id_field
                fids[place] = copy.insert(values, geometries[place], parent if inherits else None)
            else:
                copy.update(parent, values, geometries[place])
                fids[place] = parent
        if any(item.parent is None for item in features):
            copy.include_in_extent(tuple(shapely.total_bounds(geometries).tolist()))
        for notice in (*polygons.encoding_notices(), *attributes.notices(written)):
            self._progress.warn(notice)
        return fids

    def _geometries(self, corrected: CorrectedFeatures) -> np.ndarray:
        """Return each feature's new geometry in the layer's CRS and with its heights, or None if the old one stays."""
        features = corrected.features
        places = [place for place, item in enumerate(features) if item.is_reshaped or item.has_new_nodes]
        geometries = np.full(len(features), None, object)
        geometries[places] = corrected.to_layer(np.array([features[place].shape for place in places], object))
        heights = shapely.STRtree(old_heights(self._polygons) if places else [])
        for place in places if len(heights) or self._copy.has_z else ():
            parent, shape = features[place].parent, geometries[place]
            sources = [] if parent is None else [parent]
            if parent is None or self._spec.options.dissolve:
                sources += heights.query_nearest(shape).tolist()
            known = [x for x in heights.geometries[sources] if x is not None] if len(heights) else []
            if known or self._copy.has_z:
                geometries[place] = with_heights(shape, known) if known else shapely.force_3d(shape)
        return geometries

    def _write_ids(
        self, shapes: dict[int, shapely.Geometry], added: list[int], ids: IdSource
    ) -> tuple[dict[int, Any], list[int]]:
        """Give new ids to the ``added`` features, and to old ones whose id is missing or is a larger feature's too.

        Returns:
            Every feature's id by its fid, and the fids of the old features that got a new one.
        """
        if (column := self._id_column) is None:
            return {fid: fid for fid in shapes}, []
        values, is_added, renumbered = self._copy.values(column.name), set(added), []
        ids.reserve(values.values())
        old = [fid for fid in shapes if fid not in is_added]
        for place in np.argsort(-shapely.area(np.array([shapes[fid] for fid in old], object)), kind="stable").tolist():
            if is_missing(value := values[old[place]]) or value in ids.delivered:
                renumbered.append(old[place])
            ids.delivered.add(value)
        for fid, value in zip([*added, *sorted(renumbered)], ids.new_ids(column, self._polygons.path)):
            self._copy.update(fid, {column.name: value})
            values[fid] = value
        if renumbered:
            path, count = self._polygons.path, len(renumbered)
            self._progress.warn(MapTriageError("ids_replaced", count=count, path=path, field=column.name))
        return values, renumbered

    def _write_areas(
        self, corrected: CorrectedFeatures, shapes: dict[int, shapely.Geometry], reshaped: set[int]
    ) -> None:
        """Write each feature's ground area, or without a CRS its area in the layer's own units."""
        column, plane = self._copy.columns[self._spec.options.area_field.casefold()], corrected.plane
        geometries, stored, replaced = np.array(list(shapes.values()), object), self._copy.values(column.name), 0
        has_crs = self._spec.corrected.mosaic.crs
        areas = plane.ground_areas(plane.from_map(geometries)) if has_crs else shapely.area(geometries)
        for fid, area in zip(shapes, areas.tolist()):
            value, old = round(area) if column.largest else area, stored[fid]
            agrees = isinstance(old, (int, float)) and abs(old - value) <= _AREA_AGREEMENT * area
            if fid in reshaped or (area and not agrees):
                if not column.takes(value):
                    path = self._polygons.path
                    raise MapTriageError("unsuitable_field", field=column.name, path=path, option="area-field")
                self._copy.update(fid, {column.name: value})
                replaced += fid not in reshaped and bool(old)
        if replaced:
            path = self._polygons.path
            self._progress.warn(MapTriageError("areas_replaced", count=replaced, path=path, field=column.name))

    def _listed(
        self,
        corrected: CorrectedFeatures,
        areas: ChangeAreas,
        fids: list[int],
        shapes: dict[int, shapely.Geometry],
        ids: dict[int, Any],
        edits: dict[int, AttributeEdit],
        renumbered: list[int],
    ) -> dict[int, FeatureChange]:
        """Return what happened to each feature by its fid, and note the features' ids in ``areas``."""
        old_indices, file = corrected.old_indices, self._target.name
        indices = np.array([item.index for item in corrected.features], np.int64)
        gains: dict[int, list[int]] = {}
        own = np.array([shapes[fid] for fid in fids], object)
        for place, part in zip(*areas.within(own, indices, self._sheets, were=False)):
            gains.setdefault(place, []).append(areas.owners[part])
            areas.feature_ids[areas.owners[part]].append(ids[fids[place]])
        losses: dict[int | None, list[int]] = {}
        rows = sorted({*corrected.removed, *(item.parent for item in corrected.features if item.parent is not None)})
        for place, part in zip(*areas.within(corrected.old_shapes[rows], old_indices[rows], self._sheets, were=True)):
            losses.setdefault(rows[place], []).append(areas.owners[part])
            areas.parent_ids[areas.owners[part]].append(self._old_ids[rows[place]])

        def listed(kind: str, fid: int, row: int | None, index: int | None, causes: list[int] | None) -> FeatureChange:
            shape = shapes[fid] if row is None or kind != "removed" else corrected.old_shapes[row]
            authors: list[Decision | AttributeEdit] = [edits[fid]] if fid in edits else []
            if causes is not None and (causes := causes or areas.nearest(shape)):
                authors.append(areas.latest(causes))
            old_id, old = (None, None) if row is None else (self._old_ids[row], int(old_indices[row]))
            old, index = (None if value == NO_CLASS else value for value in (old, index))
            own_id, author = old_id if kind == "removed" else ids[fid], max(authors, key=lambda x: x.time, default=None)
            return FeatureChange(kind, file, own_id, old_id, old, index, author, shape)

        changes = {}
        for place, (fid, item) in enumerate(zip(fids, corrected.features)):
            is_reclassed = item.parent is None or item.index != old_indices[item.parent]
            if item.is_reshaped or is_reclassed:
                kind = "added" if item.is_new else "reclassed" if is_reclassed else "reshaped"
                causes = gains.get(place, []) + ([] if is_reclassed else losses.get(item.parent, []))
                changes[fid] = listed(kind, fid, item.parent, item.index, causes)
        for row in corrected.removed:
            changes[self._fids[row]] = listed("removed", self._fids[row], row, None, losses.get(row, []))
        row_of = {fid: row for row, fid in enumerate(self._fids)}
        for fid in (fid for fid in (*edits, *renumbered) if fid not in changes):
            kind, row = "edited" if fid in edits else "renumbered", row_of[fid]
            changes[fid] = listed(kind, fid, row, int(old_indices[row]), None)
        return changes

    def _change_columns(self) -> list[str]:
        """Return the names of the fields that say what changed, which are added unless an earlier delivery did so."""
        copy, parent = self._copy, self._id_column or Column("", "INTEGER", None, False)
        kinds = dict(zip(CHANGE_FIELDS, ("TEXT", "TEXT", "TEXT", parent.kind)))
        if self._id_column is None and max(self._fids) < 2**31:
            kinds["parent_id"] = "MEDIUMINT"
        found = [copy.columns.get(name) for name in kinds]
        if all(column and (column.kind == "TEXT") == (kind == "TEXT") for column, kind in zip(found, kinds.values())):
            return [column.name for column in found if column]
        return [copy.add_column(name, kind) for name, kind in kinds.items()]
