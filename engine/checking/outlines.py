"""The outlines of suspected changes: a whole object's own outline, or a smooth one inside the object for a part."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ..mosaic.mosaic import Mosaic
from ..progress import Progress
from ..rasters.reading import blocks
from ..vectors.polygon_map import ProjectedFeatures
from ..vectors.polygonize import Polygonizer
from ..vectors.reading import clipped, polygon_parts, without_overlaps
from .map_objects import MapSheet, NumberedMap
from .sheet import TILE, ObjectRaster

_REACH = 8
"""The pixels around a disputed part that its outline may depend on."""
_CLOSING, _SNAP, _TOLERANCE = 4.0, 2.5, 1.0
"""In pixels: the radius of the bays that are filled, that of the gaps to the object's edge, and the tolerance."""
_SMALLEST_HOLE = 100
_CLIPPED_AT_ONCE, _BATCH = 4, 200


class SheetOutlines:
    """The maker of outlines in the queue's CRS for one sheet. ``raster`` has its objects."""

    def __init__(self, mosaic: Mosaic, sheet: MapSheet, numbered: NumberedMap, raster: ObjectRaster) -> None:
        self._mosaic, self._sheet, self._numbered, self._raster = mosaic, sheet, numbered, raster
        self._footprint = mosaic.footprint(mosaic.sheets[sheet.index])
        self._pixel = float(self._footprint.area / np.prod(raster.pieces.shape)) ** 0.5

    def of(
        self,
        wholes: np.ndarray,
        hosts: np.ndarray,
        pieces: Sequence[list[shapely.Polygon]],
        shift: tuple[int, int],
        progress: Progress,
    ) -> np.ndarray:
        """Return the outlines of whole objects and then those of parts. Any of them may be empty.

        Args:
            wholes: The whole objects, which must lie on this sheet.
            hosts: The object that each part lies in.
            pieces: Each part's polygons in the photo's pixels.
            shift: The rows and columns by which the map was moved to fit the photo. The outlines are moved back.
            progress: Receives progress and allows cancelling.
        """
        joined = np.array([own[0] if len(own) == 1 else shapely.union_all(own) for own in pieces], object)
        parts = shapely.transform(joined, lambda points: points - shift[::-1])
        boxes = shapely.bounds(parts).astype(np.int64).reshape(-1, 4) + _REACH * np.array([-1, -1, 1, 1])
        parts, frames = self._placed(parts), self._placed(shapely.box(*boxes.T))
        finding, grounds = progress.part(0, 0.4), np.empty(len(parts), object)
        if layer := self._sheet.layer:
            placed = layer.projected(self._mosaic.sheets[0].legend, self._mosaic.crs, layer.path)
            shapes = self._features(placed, np.union1d(wholes, hosts), finding)
            if (in_gaps := hosts == self._numbered.objects.background).any():
                grounds[in_gaps] = _between(placed.shapes, clipped(frames[in_gaps], self._footprint))
        else:
            shapes = self._traced(wholes, hosts, boxes, finding)
        order = np.argsort(hosts, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(hosts[order])) + 1):
            if len(own) and hosts[own[0]] in shapes:
                grounds[own] = _within_each(shapes[hosts[own[0]]], frames[own])
        starts = progress.part(0.4, 1).over(range(0, len(parts), _BATCH))
        smooth = [_smoothed(parts[x : x + _BATCH], grounds[x : x + _BATCH], self._pixel) for x in starts]
        return np.concatenate([np.array([shapes[number] for number in wholes.tolist()], object), *smooth])

    def _placed(self, shapes: np.ndarray) -> np.ndarray:
        """Convert shapes from the pixels of the comparison to the queue's CRS."""
        in_sheet = shapely.transform(shapes, lambda points: points / self._sheet.factor)
        return self._mosaic.geometries_to_map(self._mosaic.sheets[self._sheet.index], in_sheet)

    def _features(
        self, placed: ProjectedFeatures, objects: np.ndarray, progress: Progress
    ) -> dict[int, shapely.Geometry]:
        """Return the shape of each of the objects that is a feature, as far as it shows on this sheet."""
        objects = objects[np.isin(self._numbered.rows[objects], placed.rows)]
        order = np.argsort(placed.rows)
        positions = order[np.searchsorted(placed.rows, self._numbered.rows[objects], sorter=order)]
        return dict(
            zip(objects.tolist(), clipped(without_overlaps(placed.shapes, progress, positions), self._footprint))
        )

    def _traced(
        self, wholes: np.ndarray, hosts: np.ndarray, boxes: np.ndarray, progress: Progress
    ) -> dict[int, shapely.Geometry]:
        """Trace objects along their pixels: ``wholes`` entirely, and each of ``hosts`` within its part's box."""
        polygons, is_whole = Polygonizer(), np.zeros(len(self._numbered.rows) + 1, bool)
        is_whole[wholes] = True
        for window in progress.over(blocks((self._raster.pieces.shape[0], self._raster.pieces.shape[1]), TILE, TILE)):
            objects = self._raster.read(window)
            wanted, local = is_whole[objects], (boxes - [window.col_off, window.row_off] * 2).clip(0, TILE)
            near = (local[:, :2] < local[:, 2:]).all(axis=1)
            for host, (left, top, right, bottom) in zip(hosts[near], local[near]):
                wanted[top:bottom, left:right] |= objects[top:bottom, left:right] == host
            polygons.add(window, np.where(wanted, objects, -1))
        numbers = list(polygons.parts)
        return dict(zip(numbers, self._placed(np.array([polygons.take(number) for number in numbers], object))))


def _within_each(shape: shapely.Geometry, frames: np.ndarray) -> np.ndarray:
    """Return the part of a shape in each frame. They are halved, so that a long outline is not clipped for each."""
    if len(frames) <= _CLIPPED_AT_ONCE:
        return polygon_parts(shapely.intersection(shape, frames))
    corners, result = shapely.bounds(frames)[:, :2], np.empty(len(frames), object)
    for half in np.array_split(np.argsort(corners[:, np.ptp(corners, axis=0).argmax()]), 2):
        (part,) = _within_each(shape, np.array([shapely.box(*shapely.total_bounds(frames[half]))]))
        result[half] = _within_each(part, frames[half])
    return result


def _between(features: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Return the ground in each frame that no feature covers."""
    tree = shapely.STRtree(features)
    return polygon_parts(np.array([x.difference(shapely.union_all(features[tree.query(x)])) for x in frames], object))


def _smoothed(parts: np.ndarray, grounds: np.ndarray, pixel: float) -> np.ndarray:
    """Return each part without its staircase, bays and small holes, and within its object's ``grounds``.

    Where a part comes close to the object's edge it is taken up to that edge, so that accepting it leaves no sliver.
    """

    def grown(shapes: np.ndarray, radius: float) -> np.ndarray:
        return np.asarray(shapely.buffer(shapes, radius * pixel, quad_segs=3))

    def closed(shapes: np.ndarray, radius: float) -> np.ndarray:
        return grown(grown(shapes, radius), -radius)

    blobs = closed(shapely.simplify(parts, _TOLERANCE * pixel), _CLOSING)
    blobs = shapely.simplify([_without_holes(blob, _SMALLEST_HOLE * pixel**2) for blob in blobs], _TOLERANCE * pixel)
    # The other objects are shrunk first, so that the closing never runs along their edges, where it would leave hairs.
    others = grown(shapely.difference(grown(blobs, _REACH - 2), grounds), -0.25)
    snapped, touching = blobs.copy(), ~shapely.is_empty(others)
    snapped[touching] = closed(shapely.union(blobs[touching], others[touching]), _SNAP)
    snapped[touching] = shapely.buffer(shapely.simplify(snapped[touching], pixel / 8), 0)
    polygons, owners = shapely.get_parts(polygon_parts(shapely.intersection(snapped, grounds)), return_index=True)
    kept = shapely.intersects(polygons, parts[owners]) & (shapely.area(polygons) > shapely.area(parts)[owners] / 10)
    result = np.full(len(parts), shapely.Polygon(), object)
    return np.asarray(shapely.multipolygons(polygons[kept], indices=owners[kept], out=result)) if kept.any() else result


def _without_holes(shape: shapely.Geometry, area: float) -> shapely.Geometry:
    """Return a polygon or multipolygon without its holes of less than ``area``."""
    filled = [
        shapely.Polygon(part.exterior, [ring for ring in part.interiors if shapely.Polygon(ring).area >= area])
        for part in shapely.get_parts(shape)
    ]
    return filled[0] if len(filled) == 1 else shapely.union_all([shapely.Polygon(), *filled])
