"""Where tiles lie, in metres on one plane."""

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
    """Each tile's centre, or NaN. It is from the manifest, else the georeferencing, else an AI Hub sheet number.

    The plane is the tiles' own CRS if they share one whose unit is a ground metre, and else one centred on them.
    """
    given = np.array([(tile.x, tile.y) for tile in tiles], float)
    if not np.isnan(given).all():
        for tile in (tile for tile in tiles if tile.x is None and _grid(tile)):
            raise MapTriageError("some_places", path=tile.path)
        if (np.nanmax(np.abs(given), axis=0) > (180, 90)).any():
            return given
        if np.nanmax(given % 1) > 0:
            return _centred(given)
        progress.warn(MapTriageError("places_are_indices"))
    places = np.full((len(tiles), 2), np.nan)
    systems: dict[str, list[int]] = defaultdict(list)
    metric = True
    for index, tile in enumerate(progress.over(tiles)):
        grid = _grid(tile)
        centre = sheet_centre(tile.name)
        if grid and (grid.crs or not centre):
            places[index] = grid.to_map(*np.array(grid.shape[::-1]) / 2)
            system = grid.crs.to_wkt() if grid.crs and (grid.crs.is_projected or grid.crs.is_geographic) else ""
            if system not in systems:
                ground = pixel_areas(grid, Window(0, 0, 1, 1))[0, 0] / abs(grid.placement.determinant)
                metric = not system or abs(ground - 1) < 0.02
            systems[system].append(index)
        elif centre:
            places[index], metric = centre, False
            systems[_DEGREES].append(index)
    if len(systems) <= 1 and metric:
        return places
    places[systems.pop("", [])] = np.nan
    for system, members in systems.items():
        places[members] = np.transpose(
            Transformer.from_crs(system, _DEGREES, always_xy=True).transform(*places[members].T)
        )
    return _centred(places)


def _grid(tile: Tile) -> Grid | None:
    for path in filter(None, (tile.image, tile.label)):
        # A file that cannot be opened is reported by whoever needs its pixels.
        with suppress(MapTriageError), open_raster(path) as dataset:
            if (grid := Grid.of(dataset)).transform is not None:
                return grid
    return None


def _centred(degrees: np.ndarray) -> np.ndarray:
    known = degrees[np.isfinite(degrees).all(axis=1)]
    if not len(known):
        return np.full_like(degrees, np.nan)
    # The median tile's own place, since a mean of longitudes fails across the date line.
    lon, lat = known[np.argsort(known[:, 0])[len(known) // 2]]
    plane = CRS.from_dict({"proj": "aeqd", "lon_0": lon, "lat_0": lat, "datum": "WGS84"})
    metres = np.transpose(Transformer.from_crs(_DEGREES, plane, always_xy=True).transform(*degrees.T))
    # A false origin keeps these metres from passing for degrees when a manifest hands them back.
    return np.where(np.isfinite(metres), metres + 1e6, np.nan)


def sheet_centres(tiles: Sequence[Tile], places: np.ndarray) -> dict[str, np.ndarray]:
    """The mean place of each sheet's located tiles, or NaN."""
    members: dict[str, list[np.ndarray]] = {tile.sheet: [] for tile in tiles}
    for tile, place in zip(tiles, places):
        if np.isfinite(place).all():
            members[tile.sheet].append(place)
    return {sheet: np.mean(found or [np.full(2, np.nan)], axis=0) for sheet, found in members.items()}
