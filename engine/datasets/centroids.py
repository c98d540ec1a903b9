"""The centroids of tiles and map sheets, in metres in one planar coordinate system."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from pyproj import CRS, Transformer
from rasterio.windows import Window

from ..errors import MapTriageError
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.pixel_area import pixel_areas
from ..rasters.reading import open_raster
from .aihub import sheet_centre
from .tiles import Tile

_DEGREES = "EPSG:4326"


def tile_centroids(tiles: Sequence[Tile], progress: Progress) -> np.ndarray:
    """Return the x and y of each tile's centre in metres, as tiles × 2, with NaN where it is unknown.

    The position comes from the manifest, else from the georeferencing, else from an AI Hub sheet number. If the
    tiles share a CRS whose unit is a metre on the ground, that CRS is used. Otherwise they are projected to a local
    one.
    """
    given = np.array([(tile.x, tile.y) for tile in tiles], float)
    if not np.isnan(given).all():
        for tile in (tile for tile in tiles if tile.x is None and _grid(tile)):
            raise MapTriageError("some_places", path=tile.path)
        # Large values are metres and small fractions are degrees. Small whole numbers are taken to be grid indices.
        if (np.nanmax(np.abs(given), axis=0) > (180, 90)).any():
            return given
        if np.nanmax(given % 1) > 0:
            return _to_local_metres(given)
        progress.warn(MapTriageError("places_are_indices"))
    centroids = np.full((len(tiles), 2), np.nan)
    tiles_by_crs: dict[str, list[int]] = defaultdict(list)
    metric = True
    for index, tile in enumerate(progress.over(tiles)):
        grid = _grid(tile)
        centre = sheet_centre(tile.name)
        if grid and (grid.crs or not centre):
            centroids[index] = grid.to_map(*np.array(grid.shape[::-1]) / 2)
            system = grid.crs.to_wkt() if grid.crs and (grid.crs.is_projected or grid.crs.is_geographic) else ""
            if system not in tiles_by_crs:
                ground = pixel_areas(grid, Window(0, 0, 1, 1))[0, 0] / abs(grid.placement.determinant)
                metric = not system or abs(ground - 1) < 0.02
            tiles_by_crs[system].append(index)
        elif centre:
            centroids[index], metric = centre, False
            tiles_by_crs[_DEGREES].append(index)
    if len(tiles_by_crs) <= 1 and metric:
        return centroids
    centroids[tiles_by_crs.pop("", [])] = np.nan
    for system, members in tiles_by_crs.items():
        centroids[members] = np.transpose(
            Transformer.from_crs(system, _DEGREES, always_xy=True).transform(*centroids[members].T)
        )
    return _to_local_metres(centroids)


def _grid(tile: Tile) -> Grid | None:
    """Return the grid of the tile's photo or else of its labels, or None if neither is georeferenced."""
    for path in filter(None, (tile.image, tile.label)):
        # A file that cannot be opened is reported later, by the code that needs its pixels.
        with suppress(MapTriageError), open_raster(path) as dataset:
            if (grid := Grid.of(dataset)).transform is not None:
                return grid
    return None


def _to_local_metres(degrees: np.ndarray) -> np.ndarray:
    """Project longitudes and latitudes to an azimuthal equidistant plane that is centred on one of them."""
    known = degrees[np.isfinite(degrees).all(axis=1)]
    if not len(known):
        return np.full_like(degrees, np.nan)
    # Centre on the tile with the median longitude, because a mean of longitudes is wrong across the date line.
    lon, lat = known[np.argsort(known[:, 0])[len(known) // 2]]
    plane = CRS.from_dict({"proj": "aeqd", "lon_0": lon, "lat_0": lat, "datum": "WGS84"})
    metres = np.transpose(Transformer.from_crs(_DEGREES, plane, always_xy=True).transform(*degrees.T))
    # A false origin keeps these metres from being mistaken for degrees when they are read back from a manifest.
    return np.where(np.isfinite(metres), metres + 1e6, np.nan)


def sheet_centres(tiles: Sequence[Tile], centroids: np.ndarray) -> dict[str, np.ndarray]:
    """Return the mean centroid of each sheet's tiles, or NaN for a sheet in which no tile has a centroid."""
    members: dict[str, list[np.ndarray]] = {tile.sheet: [] for tile in tiles}
    for tile, centroid in zip(tiles, centroids):
        if np.isfinite(centroid).all():
            members[tile.sheet].append(centroid)
    return {sheet: np.mean(found or [np.full(2, np.nan)], axis=0) for sheet, found in members.items()}
