"""Checks of whether and how the engine can read a QGIS raster layer directly."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterDataProvider, QgsRasterLayer

from ..engine.errors import MapTriageError
from ..engine.rasters.prj_file import prj_text
from ..engine.rasters.tags import PHOTO_TAG
from .layer_nodata import LayerNodata

# The engine's GDAL has these. QGIS's may have more, such as ECW, MrSID and JPEG XL, also behind a VRT.
_DRIVERS = re.compile(r"GTiff|COG|PNG|JPEG|JP2.*|VRT|GPKG|HFA|ENVI|EHdr|BMP|GIF|WEBP")
_SOURCES_CHECKED = 4


def engine_file(layer: QgsRasterLayer) -> Path | None:
    """Return the layer's file if the engine can read it and georeferences it as QGIS does, else None."""
    with suppress(OSError, RuntimeError, AttributeError):
        if layer.providerType() == "gdal" and (path := Path(layer.source())).exists():
            dataset = gdal.Open(str(path))
            if dataset.GetMetadata("RPC") and not dataset.GetGeoTransform(can_return_null=True):
                return None
            return path.absolute() if _is_common(dataset) else None
    return None


def needs_export(layer: QgsRasterLayer) -> bool:
    """Return whether a photo must be exported, as the engine cannot read its file or be told its nodata setting."""
    return engine_file(layer) is None or not LayerNodata.of(layer).fits_option


def _is_common(dataset: Any, depth: int = 0) -> bool:
    """Return whether the engine's GDAL supports a dataset's format, and those of a VRT's first sources."""
    driver = dataset.GetDriver().ShortName
    if driver == "VRT" and depth < _SOURCES_CHECKED:
        sources = [name for name in dataset.GetFileList()[1 : 1 + _SOURCES_CHECKED] if gdal.IdentifyDriver(name)]
        return all(_is_common(gdal.Open(name), depth + 1) for name in sources)
    return bool(_DRIVERS.fullmatch(driver)) and dataset.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") != "JXL"


def crs_is_overridden(layer: QgsRasterLayer) -> bool:
    """Return whether the project gives the layer another CRS than its file does. The engine sees only the file's."""
    return bool(layer.crs().isValid() and layer.crs() != file_crs(layer) and engine_file(layer))


def file_crs(layer: QgsRasterLayer) -> QgsCoordinateReferenceSystem:
    """Return the CRS of a layer's file, or else that of a ``.prj`` beside it, which only the engine reads."""
    crs = layer.dataProvider().crs()
    with suppress(MapTriageError):
        if not crs.isValid() and (path := engine_file(layer)) and (text := prj_text(path)):
            return QgsCoordinateReferenceSystem.fromWkt(text)
    return crs


def has_own_grid(layer: QgsRasterLayer) -> bool:
    """Return whether the layer has a fixed size in pixels, which a web map has not."""
    return bool(layer.dataProvider().capabilities() & QgsRasterDataProvider.Capability.Size) and layer.width() > 0


def file_stem(layer: Any) -> str:
    """Return a stem for the names of a layer's results, from its file or else from its name."""
    if isinstance(layer, QgsRasterLayer) and (path := engine_file(layer)):
        return path.stem
    return re.sub(r"\W+", "_", layer.name()).strip("_")[:60] or "photo"


def is_export(path: Path) -> bool:
    """Return whether a raster is a photo that ``LayerExport`` wrote."""
    with suppress(RuntimeError, AttributeError):
        return bool(gdal.Open(str(path)).GetMetadataItem(PHOTO_TAG))
    return False
