"""Writing ``map.gpkg``, the polygons of a corrected raster map, and telling which of them the corrections changed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import shapely
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS
from ..mosaic.reader import BLOCK_SIDE, open_mosaic_sheet
from ..mosaic.region_merging import component_labels
from ..options import ApplyOptions
from ..progress import Progress
from ..vectors.writing import Columns
from .area_field import rounded_areas
from .change_areas import ChangeAreas
from .change_layers import CHANGE_FIELDS, FeatureChange, id_column
from .final_check import Inspection
from .geopackage import write_layers
from .raster_polygons import RasterPolygons, raster_polygons
from .specification import Specification

_OWN_FIELDS = ("class", "class_name", "source", "geom", "geometry", *CHANGE_FIELDS)
_WHOLE = 0.85
"""A polygon is new if at least this share of it was changed. Smoothing moves its border a little."""


def check_new_fields(options: ApplyOptions) -> None:
    """Refuse an id field or area field whose name ``map.gpkg`` uses for something else."""
    for option, name, other in (("id-field", options.id_field, "area"), ("area-field", options.area_field, "fid")):
        if name and (name.casefold() in (*_OWN_FIELDS, other) or name != name.strip() or not name.isprintable()):
            raise MapTriageError("reserved_field", field=name, option=option)


def write_raster_map(
    spec: Specification, areas: ChangeAreas, inspection: Inspection, temp_path: Path, target: Path, progress: Progress
) -> list[FeatureChange]:
    """Write the polygons to ``temp_path``, have them inspected, and return the changes to them.

    ``target`` is the final path, which names the layer.
    """
    corrected, options, changes = spec.corrected, spec.options, list[FeatureChange]()
    codes, names = np.array(corrected.legend.codes), np.array(corrected.legend.names, object)
    sources = np.array([sheet.classes.name for sheet in corrected.mosaic.sheets], object)

    def batches() -> Iterator[Columns]:
        count = 0
        for polygons in raster_polygons(spec, progress):
            polygons.checking.report(0)
            ids, count = np.arange(count + 1, count + 1 + len(polygons.shapes)), count + len(polygons.shapes)
            own = _feature_changes(spec, areas, polygons, ids, target.name)
            changes.extend(own)
            is_gap = partial(_has_class, spec, polygons.sheets)
            inspection.inspect(target.name, polygons.shapes, ids.tolist(), polygons.plane, is_gap)
            sizes = rounded_areas(polygons.areas) if options.specification else polygons.areas
            columns = {"class": codes[polygons.classes], "class_name": names[polygons.classes], "area": sizes}
            columns |= {"geometry": polygons.shapes, "source": sources[polygons.sources]}
            if options.id_field.casefold() not in ("", "fid"):
                columns[options.id_field] = ids
            if options.area_field.casefold() not in ("", "area"):
                columns[options.area_field] = sizes
            if options.id_field or options.change_fields:
                values = np.full((len(CHANGE_FIELDS), len(ids)), None, object)
                for item in (item for item in own if item.feature_id is not None):
                    values[:, item.feature_id - ids[0]] = item.field_values
                columns |= dict(zip(CHANGE_FIELDS, [*values[:-1], id_column(values[-1].tolist())]))
            yield columns

    write_layers(corrected, temp_path, target, {target.stem: ("Polygon", batches())})
    return changes


def _feature_changes(
    spec: Specification, areas: ChangeAreas, polygons: RasterPolygons, ids: np.ndarray, file: str
) -> list[FeatureChange]:
    """Return the changes to the map's objects, which are the connected areas of one class.

    An old object is gone if no polygon of its class is left beside it. It was reclassed if a polygon is made of it
    alone, and otherwise removed.
    """
    own = np.flatnonzero(np.isin(areas.sheets[areas.owners], polygons.sheets))
    if not len(own):
        return []
    parts, old = areas.parts[own], areas.old_indices[areas.owners[own]]
    tree, size = shapely.STRtree(parts), polygons.plane.pixel_size
    one, other = tree.query(parts, "intersects")
    objects = component_labels(len(own), one[old[one] == old[other]], other[old[one] == old[other]])
    # Smoothing may have moved what is left of an object away from the change.
    reach = size * (1 + spec.options.simplify / polygons.plane.pixel_area**0.5 if spec.generalises else 0.01)
    loser, lost = shapely.STRtree(shapely.buffer(parts, reach, quad_segs=1)).query(polygons.shapes, "intersects")
    loser, lost = (each[polygons.classes[loser] == old[lost]] for each in (loser, lost))
    is_gone = ~np.isin(objects, objects[lost])
    gainer, gained = areas.within(polygons.shapes, polygons.classes, polygons.sheets, were=False)
    gained = np.searchsorted(own, gained)
    gains: dict[int, list[int]] = {}
    causes: dict[int, list[int]] = {}
    for polygon, part in zip(gainer.tolist(), gained.tolist()):
        gains.setdefault(polygon, []).append(part)
        areas.feature_ids[areas.owners[own[part]]].append(int(ids[polygon]))
    for polygon, part in zip(np.append(gainer, loser).tolist(), np.append(gained, lost).tolist()):
        causes.setdefault(polygon, []).append(int(areas.owners[own[part]]))
    found, reclassed = [], set()
    for polygon, changes in sorted(causes.items()):
        shape, index, new = polygons.shapes[polygon], int(polygons.classes[polygon]), gains.get(polygon, [])
        kind, before = "reshaped", index
        if (
            shapely.area(parts[new]).sum() >= _WHOLE * shape.area
            and shapely.area(shapely.intersection(parts[new], shape)).sum() >= _WHOLE * shape.area
        ):
            kind, before = "added", int(old[max(new, key=lambda part: parts[part].area)])
            sources = set(objects[new].tolist())
            if len(sources) == 1 and is_gone[new[0]] and len(new) == (objects == objects[new[0]]).sum():
                kind = "reclassed"
                reclassed |= sources
        found.append(FeatureChange(kind, file, int(ids[polygon]), None, before, index, areas.latest(changes), shape))
    gone: dict[int, list[int]] = {}
    for part in np.flatnonzero(is_gone & ~np.isin(objects, list(reclassed))).tolist():
        gone.setdefault(objects[part], []).append(part)
    for members in gone.values():
        author, shape = areas.latest(areas.owners[own[members]].tolist()), shapely.union_all(parts[members])
        found.append(FeatureChange("removed", file, None, None, int(old[members[0]]), None, author, shape))
    return found


def _has_class(spec: Specification, sheets: list[int], points: np.ndarray) -> np.ndarray:
    """Return whether one of the sheets has a class at each of ``points``, which are in the queue's CRS."""
    found = np.zeros(len(points), bool)
    for index in sheets if len(points) else ():
        pixels = np.floor(spec.plane(index).points_from_map(points)).astype(np.int64)
        with open_mosaic_sheet(spec.corrected.mosaic, index) as reader:
            size = np.array(reader.sheet.grid.shape[::-1])
            inside = np.flatnonzero(((pixels >= 0) & (pixels < size)).all(axis=1))
            corners, block = np.unique(pixels[inside] // BLOCK_SIDE * BLOCK_SIDE, axis=0, return_inverse=True)
            for number, corner in enumerate(corners):
                own = inside[block.ravel() == number]
                indices = reader.raster.read(Window(*corner.tolist(), *np.minimum(size - corner, BLOCK_SIDE).tolist()))
                found[own] |= indices[tuple((pixels[own] - corner).T[::-1])] != NO_CLASS
    return found
