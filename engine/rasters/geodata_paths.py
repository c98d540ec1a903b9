"""Making rasterio use its own PROJ and GDAL data, whatever other programs have left in the environment."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import rasterio
from rasterio.env import set_gdal_config, set_proj_data_search_path

_VARIABLES = ("PROJ_DATA", "PROJ_LIB", "GDAL_DATA", "GDAL_DRIVER_PATH")


def use_bundled_data() -> None:
    """Remove the variables that name another program's PROJ or GDAL files, if rasterio brings its own.

    Installers such as PostGIS's set them for the whole machine. With a ``proj.db`` of another version, looking up a
    CRS fails or finds nothing. rasterio reads the variables again whenever it opens a file, so they have to go. They
    stay inside QGIS, which needs them, and for a rasterio from conda or a distribution, which shares those files.
    """
    package = Path(rasterio.__file__).parent
    if "qgis.core" in sys.modules or not (package / "proj_data" / "proj.db").is_file():
        return
    if [name for name in _VARIABLES if os.environ.pop(name, None) is not None]:
        set_proj_data_search_path(str(package / "proj_data"))
        set_gdal_config("GDAL_DATA", str(package / "gdal_data"))
