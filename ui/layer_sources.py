"""What the engine can make of a raster layer as it is."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import QgsRasterDataProvider, QgsRasterLayer

from ..engine.rasters.tags import PHOTO_TAG

# The engine's GDAL has these. QGIS's may have more, such as ECW, MrSID and JPEG XL, also behind a VRT.
_DRIVERS = re.compile(r"GTiff|COG|PNG|JPEG|JP2.*|VRT|GPKG|HFA|ENVI|EHdr|BMP|GIF|WEBP")
_SOURCES_CHECKED = 4


def engine_file(layer: QgsRasterLayer) -> Path | None:
    """The layer's file, if the engine can read it and places it as QGIS does."""
    with suppress(OSError, RuntimeError, AttributeError):
        if layer.providerType() == "gdal" and (path := Path(layer.source())).exists():
            dataset = gdal.Open(str(path))
            if dataset.GetMetadata("RPC") and not dataset.GetGeoTransform(can_return_null=True):
                return None
            return path.absolute() if _is_common(dataset) else None
    return None


def _is_common(dataset: Any, depth: int = 0) -> bool:
    driver = dataset.GetDriver().ShortName
    if driver == "VRT" and depth < _SOURCES_CHECKED:
        sources = [name for name in dataset.GetFileList()[1 : 1 + _SOURCES_CHECKED] if gdal.IdentifyDriver(name)]
        return all(_is_common(gdal.Open(name), depth + 1) for name in sources)
    return bool(_DRIVERS.fullmatch(driver)) and dataset.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") != "JXL"


def crs_is_overridden(layer: QgsRasterLayer) -> bool:
    """Whether the layer's CRS in the project is not the one in its file, which is all that the engine sees."""
    return bool(layer.crs().isValid() and layer.crs() != layer.dataProvider().crs() and engine_file(layer))


def has_own_grid(layer: QgsRasterLayer) -> bool:
    return bool(layer.dataProvider().capabilities() & QgsRasterDataProvider.Capability.Size) and layer.width() > 0


def file_stem(layer: QgsRasterLayer) -> str:
    if path := engine_file(layer):
        return path.stem
    return re.sub(r"\W+", "_", layer.name()).strip("_")[:60] or "photo"


def is_export(path: Path) -> bool:
    with suppress(RuntimeError, AttributeError):
        return bool(gdal.Open(str(path)).GetMetadataItem(PHOTO_TAG))
    return False
