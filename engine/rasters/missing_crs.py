"""Rasters that state no CRS: taking it from a ``.prj`` file, and the warning for those that still have none."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

import rasterio
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.io import DatasetReader

from ..errors import MapTriageError
from .prj_file import prj_path, prj_text


def adopt_prj(dataset: DatasetReader, path: Path) -> None:
    """Give an open raster the CRS of its ``.prj`` file, if it has a geotransform but no CRS on the Earth.

    A CRS in degrees is not taken for coordinates that cannot be degrees, since that file belongs to something else.
    """
    own = dataset.crs
    if dataset.transform.is_identity or (own and (own.is_projected or own.is_geographic)):
        return
    crs = _parse(text) if (text := prj_text(path)) else None
    if crs and not (crs.is_geographic and max(map(abs, dataset.bounds)) > 361):
        dataset._crs = crs  # The public setter would write to the file, and inputs are never changed.


def no_crs_notice(path: Path) -> MapTriageError:
    """Return the warning for a raster that has no CRS, which names its ``.prj`` file if that was of no use."""
    prj = prj_path(path)
    return MapTriageError("unusable_prj", path=path, prj=prj) if prj else MapTriageError("no_crs", path=path)


@lru_cache(maxsize=64)
def _parse(wkt: str) -> CRS | None:
    """Return the CRS of any dialect of WKT, or None if the text is not WKT.

    ESRI's dialect has no codes, so the equivalent EPSG system is looked up. One with its own datum shift is kept.
    """
    with rasterio.Env():
        try:
            crs = CRS.from_wkt(wkt)
        except CRSError:
            return None
        code = None if "TOWGS84" in wkt.upper() else crs.to_epsg()
        return CRS.from_epsg(code) if code else crs
