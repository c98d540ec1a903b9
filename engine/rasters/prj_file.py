"""The ``.prj`` file that states the CRS of a raster with a world file. GDAL reads none for TIFF, JPEG or PNG.

This module needs only the standard library, so QGIS and the engine share it.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

_LIMIT_CHARACTERS = 100_000


def prj_path(raster: Path) -> Path | None:
    """Return the ``.prj`` file beside a raster, named like ``map.prj`` or ``map.tif.prj``, or None."""
    names = [name + suffix for name in (raster.name, raster.stem) for suffix in (".prj", ".PRJ", ".Prj")]
    with suppress(OSError):
        return next((path for name in names if (path := raster.parent / name).is_file()), None)
    return None


def prj_text(raster: Path) -> str:
    """Return the WKT in a raster's ``.prj`` file, or an empty string if there is none that can be read.

    Only the names in WKT can be other than ASCII, and they do not affect coordinates, so the encoding does not matter.
    """
    if path := prj_path(raster):
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_LIMIT_CHARACTERS).strip()
    return ""
