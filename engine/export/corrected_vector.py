"""The corrected copy of a polygon map."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pyproj import Transformer
from scipy.spatial import KDTree

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..progress import Progress
from ..rasters.reading import read_tags
from ..vectors.gpkg_edit import LayerCopy, copied_layer
from ..vectors.polygon_map import MAP_FILE, PolygonMap
from ..vectors.reading import crs_transformer, polygonal, split_source
from .corrected_map import CorrectedMap
from .feature_edits import Edit, find_edits


@dataclass(frozen=True)
class SourcePolygonMap:
    """A polygon map, as the tags of the class rasters of ``sheets`` describe it."""

    path: Path
    layer: str
    field: str
    digest: str
    stem: str
    sheets: list[int]

    def open(self, moved: Sequence[str], queue: Path) -> PolygonMap:
        """Where it was, or among the files ``moved``. It is recognised by its ids, outlines and classes."""
        places = [split_source(source) for source in moved] + [(self.path, self.layer)] * self.path.exists()
        if not places:
            raise MapTriageError("map_moved", path=self.path, queue=queue)
        for path, name in places:
            # The only layer of a shapefile or GeoJSON is called after the file.
            for layer in dict.fromkeys((name or self.layer, None)):
                with suppress(MapTriageError):
                    if (found := PolygonMap(path, layer, self.field)).digest == self.digest:
                        return found
        raise MapTriageError("map_changed", path=places[0][0], queue=queue)


def source_polygon_maps(reviewed: CorrectedMap) -> list[SourcePolygonMap]:
    """The polygon maps that a queue was built on."""
    found: dict[str, SourcePolygonMap] = {}
    for index, sheet in enumerate(reviewed.mosaic.sheets):
        tags = read_tags(sheet.classes)
        if tags and (record := tags.settings.get(MAP_FILE)):
            beside = tags.locate(MAP_FILE, sheet.classes)
            try:
                path = beside if beside and beside.exists() else Path(record["path"])
                layer, field, digest, stem = (str(record[key]) for key in ("layer", "field", "digest", "stem"))
            except (KeyError, TypeError) as error:
                raise MapTriageError("bad_tags", path=sheet.classes) from error
            found.setdefault(stem, SourcePolygonMap(path, layer, field, digest, Path(stem).name, [])).sheets.append(
                index
            )
    return list(found.values())


def write_copy(
    reviewed: CorrectedMap,
    polygons: PolygonMap,
    sheets: Sequence[int],
    min_area: float,
    draft: Path,
    target: Path,
    progress: Progress,
) -> None:
    """Only the class fields of corrected features change, and the geometries of those that are split."""
    layer, indices = polygons.layer, polygons.indices(reviewed.legend)
    terms = _terms(polygons, indices, reviewed.legend)
    onward = crs_transformer(layer.crs, reviewed.mosaic.crs, polygons.path, reviewed.queue)
    split = 0
    with copied_layer(layer, draft, target) as copy:
        for edit in find_edits(reviewed, polygons, sheets, min_area, progress):
            fid = int(layer.ids[edit.row])
            if edit.index is not None:
                copy.update(fid, terms[edit.index])
                continue
            own = int(indices[edit.row])
            pieces = _pieces(edit, layer.shapes[edit.row], copy, fid, onward)
            # The largest piece that keeps its class keeps the id too.
            pieces.sort(key=lambda piece: (piece[0] != own, -piece[1].area))
            ids = [fid, *(copy.duplicate(fid) for _ in pieces[1:])]
            for number, (index, shape) in zip(ids, pieces):
                copy.update(number, {} if index == own else terms[index], shape)
            split += len(pieces) > 1
    if split:
        progress.warn(MapTriageError("features_split", path=polygons.path, count=split))


def _terms(polygons: PolygonMap, indices: np.ndarray, legend: Legend) -> list[dict[str, Any]]:
    """For each class, the values of the class fields: as the map writes that class, or else in its manner."""
    terms: list[dict[str, Any]] = [{} for _ in legend.classes]
    own = polygons.labels[polygons.field]
    # A feature that has the class's very code speaks before one that has an alias.
    examples = {int(indices[row]): row for row in reversed(range(len(own))) if indices[row] != NO_CLASS}
    examples.update(
        {legend.codes.index(x): row for row, x in enumerate(own) if isinstance(x, int) and x in legend.codes}
    )
    for field in (polygons.field, *polygons.twins):
        values, labels = polygons.layer.values[field], polygons.labels[field]
        coded = all(isinstance(labels[row], int) for row in examples.values())
        widths = {len(values[row]) if isinstance(values[row], str) else 0 for row in examples.values()}
        padded = any(str(values[row]).startswith("0") and labels[row] for row in examples.values())
        for index, item in enumerate(legend.classes):
            code = int(item.name) if item.name.isdecimal() else item.code
            new = item.name if not coded else code if widths == {0} else str(code).zfill(max(widths) * padded)
            terms[index][field] = values[examples[index]] if index in examples else new
    return terms


def _pieces(
    edit: Edit, flat: shapely.Geometry, copy: LayerCopy, fid: int, onward: Transformer | None
) -> list[tuple[int, shapely.Geometry]]:
    """A split feature's parts in the map's CRS and geometry type. Vertices that it had before are as they were.

    In a layer with heights, a new vertex takes that of the nearest old one.
    """
    stored = copy.geometry(fid)
    old = shapely.get_coordinates(stored if stored.has_z else flat, include_z=True)
    tree = KDTree(np.column_stack(onward.transform(*old.T[:2])) if onward else old[:, :2])

    def restore(points: np.ndarray) -> np.ndarray:
        distances, nearest = tree.query(points[:, :2])
        result, new = old[nearest], distances > 2 * edit.precision
        xs, ys = points[new, :2].T
        result[new, 0], result[new, 1] = onward.transform(xs, ys, direction="INVERSE") if onward else (xs, ys)
        return np.asarray(result[:, : points.shape[1]])

    pieces = []
    for index, part in edit.parts.items():
        placed = shapely.transform(shapely.force_3d(part) if stored.has_z else part, restore, include_z=stored.has_z)
        singles = [single for single in shapely.get_parts(polygonal(np.array([placed]))) if single.area]
        several = copy.is_multi or stored.geom_type == "MultiPolygon"
        pieces += [(index, shape) for shape in ([shapely.MultiPolygon(singles)] if several else singles)]
    return pieces
