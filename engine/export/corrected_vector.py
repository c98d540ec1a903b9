"""Writing a copy of a third-party polygon map with the corrections applied to its features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely
from pyproj import Transformer
from scipy.spatial import KDTree

from ..errors import MapTriageError
from ..progress import Progress
from ..rasters.reading import read_tags
from ..vectors.attributes import BYTE_FOR_BYTE, LayerText
from ..vectors.gpkg_edit import LayerCopy, copied_layer
from ..vectors.polygon_map import MAP_FILE, PolygonMap
from ..vectors.reading import crs_transformer, polygonal, source_encoding, split_source
from .class_attributes import ClassAttributes
from .corrected_map import CorrectedMap
from .feature_edits import Edit, find_edits

_ENCODING_ERRORS = ("layer_not_utf8", "layer_not_western", "wrong_encoding", "unknown_encoding")


@dataclass(frozen=True)
class SourcePolygonMap:
    """The polygon map that some class rasters were rasterized from, as their tags describe it.

    Attributes:
        path: Where the vector file is expected.
        layer: The layer's name.
        field: The name of the class field.
        digest: The ``PolygonMap.digest`` that the map had then.
        stem: The base name for the corrected copy.
        sheets: The positions of those class rasters in the mosaic.
        encoding: The text encoding that was given for it, which may be empty. Release 0.2.0 recorded none.
        declared: The text encoding that the file declared then.
        nodata: The values of the class field whose features were left out.
    """

    path: Path
    layer: str
    field: str
    digest: str
    stem: str
    sheets: list[int]
    encoding: str | None = None
    declared: str = ""
    nodata: tuple[str, ...] = ()

    def open(self, moved: Sequence[str], queue: Path) -> PolygonMap:
        """Read the map from one of the ``moved`` sources, or else from its recorded path.

        The map is recognised by its ids, geometries and classes. If it is missing or those have changed, the
        ``MapTriageError`` names ``queue``.
        """
        places = [(*split_source(source), source_encoding(source)) for source in moved]
        places += [(self.path, self.layer, "")] * self.path.exists()
        if not places:
            raise MapTriageError("map_moved", path=self.path, queue=queue)
        problem = MapTriageError("map_changed", path=places[0][0], queue=queue)
        for path, name, given in places:
            # The only layer of a shapefile or GeoJSON is named after the file, so its name may have changed too.
            for layer in dict.fromkeys((name or self.layer, None)):
                try:
                    if found := self._read(path, layer, given):
                        return found
                except MapTriageError as error:
                    problem = error if error.code in _ENCODING_ERRORS else problem
        raise problem

    def _read(self, path: Path, layer: str | None, given: str) -> PolygonMap | None:
        """Return the layer if it is this map. ``given`` is an encoding that wins over the recorded one."""
        declared = LayerText.of(path, layer or self.layer, "").declared
        # A file that has come to declare another encoding has been saved again in that one.
        encoding = given or ("" if declared not in ("", self.declared) else self.encoding or self.declared)
        try:
            if (found := PolygonMap(path, layer, self.field, encoding, self.nodata)).digest == self.digest:
                return found
        except MapTriageError:
            if given or self.encoding is not None:
                raise
        if given or self.encoding is not None:
            return None
        # Release 0.2.0 read undeclared text as Latin-1, and its queues know the map's classes only in that form.
        found = PolygonMap(path, layer, self.field, BYTE_FOR_BYTE)
        found.layer = replace(found.layer, text=replace(found.layer.text, encoding=BYTE_FOR_BYTE, assumed=True))
        return found if found.digest == self.digest else None


def source_polygon_maps(corrected: CorrectedMap) -> list[SourcePolygonMap]:
    """Return the polygon maps that a queue was built on. The list is empty for a queue built on rasters."""
    found: dict[str, SourcePolygonMap] = {}
    for index, sheet in enumerate(corrected.mosaic.sheets):
        tags = read_tags(sheet.classes)
        if tags and (record := tags.settings.get(MAP_FILE)):
            beside = tags.locate(MAP_FILE, sheet.classes)
            try:
                path = beside if beside and beside.exists() else Path(record["path"])
                layer, field, digest, stem = (str(record[key]) for key in ("layer", "field", "digest", "stem"))
                reading = record.get("encoding"), record.get("declared", ""), tuple(record.get("nodata", ()))
            except (KeyError, TypeError) as error:
                raise MapTriageError("bad_tags", path=sheet.classes) from error
            source = found.setdefault(stem, SourcePolygonMap(path, layer, field, digest, Path(stem).name, [], *reading))
            source.sheets.append(index)
    return list(found.values())


def write_corrected_copy(
    corrected: CorrectedMap,
    polygons: PolygonMap,
    sheets: Sequence[int],
    min_area: float,
    temp_path: Path,
    target: Path,
    progress: Progress,
) -> None:
    """Write a GeoPackage copy of a polygon map with the corrections applied.

    Only the class fields of corrected features change, and the geometries of those that a correction splits.

    Args:
        corrected: The corrections and the class rasters.
        polygons: The map to copy.
        sheets: The positions in the mosaic of the class rasters that were rasterized from it.
        min_area: The area in square metres below which a piece of a feature is not split off.
        temp_path: The temporary file to write. The caller moves it to ``target``.
        target: The final path, which error messages name.
        progress: Receives the progress, and warnings about split features and about other fields.
    """
    layer, indices = polygons.layer, polygons.indices(corrected.legend)
    attributes = ClassAttributes(polygons, indices, corrected.legend)
    to_queue_crs = crs_transformer(layer.crs, corrected.mosaic.crs, polygons.path, corrected.queue)
    split_count, written = 0, set[int]()
    with copied_layer(layer, temp_path, target) as copy:
        for edit in find_edits(corrected, polygons, sheets, min_area, progress):
            fid = int(layer.ids[edit.row])
            if edit.index is not None:
                copy.update(fid, attributes[edit.index])
                written.add(edit.index)
                continue
            old_index = int(indices[edit.row])
            pieces = _split_geometries(edit, layer.shapes[edit.row], copy, fid, to_queue_crs)
            # The largest piece that keeps its class keeps the id too.
            pieces.sort(key=lambda piece: (piece[0] != old_index, -piece[1].area))
            ids = [fid, *(copy.duplicate(fid) for _ in pieces[1:])]
            for piece_id, (index, shape) in zip(ids, pieces):
                copy.update(piece_id, {} if index == old_index else attributes[index], shape)
            written.update(index for index, _ in pieces if index != old_index)
            split_count += len(pieces) > 1
    for notice in (*polygons.encoding_notices(), *attributes.notices(written)):
        progress.warn(notice)
    if split_count:
        progress.warn(MapTriageError("features_split", path=polygons.path, count=split_count))


def _split_geometries(
    edit: Edit, shape_2d: shapely.Geometry, copy: LayerCopy, fid: int, to_queue_crs: Transformer | None
) -> list[tuple[int, shapely.Geometry]]:
    """Return the class index and geometry of each part of a split feature, in the layer's CRS and geometry type.

    Vertices that the feature already had get their exact coordinates back. In a layer with heights, a new vertex takes
    the height of the nearest old one.
    """
    stored = copy.geometry(fid)
    old = shapely.get_coordinates(stored if stored.has_z else shape_2d, include_z=True)
    tree = KDTree(np.column_stack(to_queue_crs.transform(*old.T[:2])) if to_queue_crs else old[:, :2])

    def restore(points: np.ndarray) -> np.ndarray:
        distances, nearest = tree.query(points[:, :2])
        result, new = old[nearest], distances > 2 * edit.precision
        xs, ys = points[new, :2].T
        result[new, 0], result[new, 1] = (
            to_queue_crs.transform(xs, ys, direction="INVERSE") if to_queue_crs else (xs, ys)
        )
        return np.asarray(result[:, : points.shape[1]])

    pieces = []
    for index, part in edit.parts.items():
        placed = shapely.transform(shapely.force_3d(part) if stored.has_z else part, restore, include_z=stored.has_z)
        singles = [single for single in shapely.get_parts(polygonal(np.array([placed]))) if single.area]
        as_multipart = copy.is_multi or stored.geom_type == "MultiPolygon"
        pieces += [(index, shape) for shape in ([shapely.MultiPolygon(singles)] if as_multipart else singles)]
    return pieces
