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
from ..store.attribute_edits import AttributeEdit
from ..store.decision import Decision
from ..vectors.gpkg_edit import Column, LayerCopy
from ..vectors.polygon_map import PolygonMap
from .area_field import are_projected, are_right, rounded_areas
from .change_areas import ChangeAreas
from .change_layers import CHANGE_FIELDS, FeatureChange
from .class_attributes import ClassAttributes
from .corrected_features import CorrectedFeatures, Feature
from .edit_writer import EditWriter
from .feature_ids import IdSource, is_missing
from .heights import old_heights, with_heights
from .specification import Specification

_AREA_SAMPLE = 200
"""How many of the largest features show whether a map's areas are those of its projection."""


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
        in_projection = bool(options.area_field) and self._has_projected_areas(corrected)
        edits = EditWriter(self._spec.corrected.rows, self._sheets, copy, self._polygons.field)
        edits.write_old_features(set(self._fids) - {self._fids[row] for row in corrected.removed})
        attributes = ClassAttributes(self._polygons, corrected.old_indices, self._spec.corrected.legend)
        fids = self._write_features(corrected, attributes, edits.written)
        new_shapes = corrected.in_queue_crs(np.array([item.shape for item in features], object))
        edits.write_new_parts(corrected, fids, new_shapes)
        if edits.unused:
            self._progress.warn(MapTriageError("edits_unused", count=edits.unused, path=self._polygons.path))
        self._warn_of_fields(corrected, attributes, fids, edits.written)
        shapes = dict(zip(self._fids, corrected.old_shapes)) | dict(zip(fids, new_shapes))
        for row in corrected.removed:
            copy.delete(self._fids[row])
            del shapes[self._fids[row]]
        added = [fid for fid, item in zip(fids, features) if item.is_new]
        new_ids, renumbered = self._write_ids(shapes, added, edits.written, ids)
        changes = self._listed(corrected, areas, fids, shapes, new_ids, edits.written, renumbered)
        if options.area_field:
            reshaped = {fid for fid, item in zip(fids, features) if item.is_reshaped}
            self._write_areas(corrected, shapes, reshaped, in_projection)
        if options.id_field or options.change_fields:
            names = self._change_columns()
            for fid, item in changes.items():
                if item.change != "removed":
                    copy.update(fid, dict(zip(names, item.field_values)))
        split = Counter(item.parent for item in features if item.is_new and item.parent is not None)
        if split and not options.id_field:
            self._progress.warn(MapTriageError("features_split", path=self._polygons.path, count=len(split)))
        return list(changes.values())

    def _write_features(
        self, corrected: CorrectedFeatures, attributes: ClassAttributes, edits: dict[int, AttributeEdit]
    ) -> list[int]:
        """Write the classes and geometries of the changed and new features, and return their fids."""
        copy, features = self._copy, corrected.features
        geometries, fids = self._geometries(corrected), [0] * len(features)
        # New features come first, so that they inherit their parents' attributes from before the correction.
        for place in self._progress.over(sorted(range(len(features)), key=lambda place: not features[place].is_new)):
            item = features[place]
            values = attributes[item.index] if corrected.is_reclassed(item) else {}
            if item.parent is None or self._starts_empty(corrected, item):
                fids[place] = copy.insert(attributes.of_new_feature(item.index), geometries[place], None)
            elif item.is_new:
                fids[place] = copy.insert(values, geometries[place], self._fids[item.parent])
            else:
                fids[place] = self._fids[item.parent]
                if values and fids[place] in edits:
                    values = attributes.of_edited_feature(item.index, edits[fids[place]].values)
                copy.update(fids[place], values, geometries[place])
        if any(item.parent is None for item in features):
            copy.include_in_extent(tuple(shapely.total_bounds(geometries).tolist()))
        return fids

    def _starts_empty(self, corrected: CorrectedFeatures, item: Feature) -> bool:
        """Return whether a feature inherits no attributes."""
        has_ids = bool(self._spec.options.id_field)
        return item.parent is None or (has_ids and item.is_new and corrected.is_reclassed(item))

    def _warn_of_fields(
        self,
        corrected: CorrectedFeatures,
        attributes: ClassAttributes,
        fids: list[int],
        edits: dict[int, AttributeEdit],
    ) -> None:
        """Name the fields that followed a new class, and those that keep a value which that class has nowhere else."""
        polygons, options, followed, stale = self._polygons, self._spec.options, set[str](), []
        reclassed = {fid: item for fid, item in zip(fids, corrected.features) if corrected.is_reclassed(item)}
        heirs = {fid: item.index for fid, item in reclassed.items() if not self._starts_empty(corrected, item)}
        for fid, item in reclassed.items():
            followed.update(attributes[item.index] if fid in heirs else attributes.of_new_feature(item.index))
        rewritten = options.id_field.casefold(), options.area_field.casefold()
        for name in (*polygons.linked_fields, *polygons.doubtful_fields) if heirs else ():
            if name.casefold() not in rewritten and (column := self._copy.columns.get(name.casefold())):
                values, old = self._copy.values(column.name), zip(self._fids, corrected.old_indices.tolist())
                usual = {(index, values[fid]) for fid, index in old if fid not in reclassed}
                kept = (fid for fid in heirs if fid not in edits or column.name not in edits[fid].values)
                if any(name not in attributes[heirs[fid]] and (heirs[fid], values[fid]) not in usual for fid in kept):
                    stale.append(name)
        notices, path, field = polygons.encoding_notices(), polygons.path, polygons.field
        if names := [name for name in polygons.linked_fields if name in followed]:
            notices.append(MapTriageError("fields_followed", path=path, field=field, fields=", ".join(names)))
        if stale:
            notices.append(MapTriageError("fields_stale", path=path, field=field, fields=", ".join(stale)))
        for notice in notices:
            self._progress.warn(notice)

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
        self, shapes: dict[int, shapely.Geometry], added: list[int], edits: dict[int, AttributeEdit], ids: IdSource
    ) -> tuple[dict[int, Any], list[int]]:
        """Give new ids to the ``added`` features, and to old ones whose id is missing or is a larger feature's too.

        An added feature keeps an id that its reviewer typed, unless that is taken.

        Returns:
            Every feature's id by its fid, and the fids of the old features that got a new one.
        """
        if (column := self._id_column) is None:
            return {fid: fid for fid in shapes}, []
        values, is_added, renumbered = self._copy.values(column.name), set(added), []
        old = [fid for fid in shapes if fid not in is_added]
        ids.reserve(values[fid] for fid in old)
        added = [fid for fid in added if not (fid in edits and ids.claim(edits[fid].values.get(column.name)))]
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

    def _has_projected_areas(self, corrected: CorrectedFeatures) -> bool:
        """Return whether the old map's area field holds the areas in its own projection."""
        if not self._spec.corrected.mosaic.crs:
            return False
        projected = np.nan_to_num(shapely.area(self._polygons.layer.shapes))
        rows, plane = np.argsort(-projected)[:_AREA_SAMPLE], corrected.plane
        ground = plane.ground_areas(plane.from_map(corrected.old_shapes[rows]))
        return are_projected(self._stored_areas([self._fids[row] for row in rows]), projected[rows], ground)

    def _stored_areas(self, fids: list[int]) -> np.ndarray:
        """Return the features' values in the area field, with NaN for one that is no number."""
        values = self._copy.values(self._copy.columns[self._spec.options.area_field.casefold()].name)
        return np.array([values[fid] if isinstance(values[fid], (int, float)) else np.nan for fid in fids], float)

    def _write_areas(
        self, corrected: CorrectedFeatures, shapes: dict[int, shapely.Geometry], reshaped: set[int], in_projection: bool
    ) -> None:
        """Write the area of each ``reshaped`` feature, and of each other one whose stored area is wrong.

        It is the area on the ground, unless it is to be that ``in_projection`` or the map has no CRS.
        """
        column, plane = self._copy.columns[self._spec.options.area_field.casefold()], corrected.plane
        fids, geometries, path = list(shapes), np.array(list(shapes.values()), object), self._polygons.path
        if in_projection or not self._spec.corrected.mosaic.crs:
            areas = np.nan_to_num(shapely.area(shapely.transform(geometries, corrected.points_to_layer)))
        else:
            areas = plane.ground_areas(plane.from_map(geometries))
        stored, is_reshaped = self._stored_areas(fids), np.isin(fids, list(reshaped))
        is_wrong, values = ~is_reshaped & (areas > 0) & ~are_right(stored, areas), rounded_areas(areas).tolist()
        for place in np.flatnonzero(is_reshaped | is_wrong).tolist():
            if not column.takes(value := round(values[place]) if column.largest else values[place]):
                raise MapTriageError("unsuitable_field", field=column.name, path=path, option="area-field")
            self._copy.update(fids[place], {column.name: value})
        if count := int((is_wrong & (np.nan_to_num(stored) != 0)).sum()):
            self._progress.warn(MapTriageError("areas_replaced", count=count, path=path, field=column.name))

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
            gains.setdefault(place, []).append(part)
            areas.feature_ids[areas.owners[part]].append(ids[fids[place]])
        losses: dict[int | None, list[int]] = {}
        rows = sorted({*corrected.removed, *(item.parent for item in corrected.features if item.parent is not None)})
        for place, part in zip(*areas.within(corrected.old_shapes[rows], old_indices[rows], self._sheets, were=True)):
            losses.setdefault(rows[place], []).append(part)
            areas.parent_ids[areas.owners[part]].append(self._old_ids[rows[place]])

        def listed(kind: str, fid: int, row: int | None, index: int | None, causes: list[int] | None) -> FeatureChange:
            shape = shapes[fid] if row is None or kind != "removed" else corrected.old_shapes[row]
            authors: list[Decision | AttributeEdit] = [edits[fid]] if fid in edits else []
            if causes is not None and (causes := causes or areas.nearest(shape)):
                authors.append(areas.latest(areas.owners[causes].tolist()))
            old_id, old = (None, None) if row is None else (self._old_ids[row], int(old_indices[row]))
            old, index = (None if value == NO_CLASS else value for value in (old, index))
            own_id, author = old_id if kind == "removed" else ids[fid], max(authors, key=lambda x: x.time, default=None)
            return FeatureChange(kind, file, own_id, old_id, old, index, author, shape)

        changes = {}
        for place, (fid, item) in enumerate(zip(fids, corrected.features)):
            if (is_reclassed := corrected.is_reclassed(item)) or item.is_reshaped:
                kind = "added" if item.is_new else "reclassed" if is_reclassed else "reshaped"
                lost = [] if is_reclassed else losses.get(item.parent, [])
                # A piece was cut off by the corrections along it, and not by a later one elsewhere on its parent.
                causes = gains.get(place, []) + (areas.beside(shapes[fid], lost) if item.is_new else lost)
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
