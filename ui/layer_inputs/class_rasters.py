"""Handing the class rasters of a map or of labels to the engine, with the nodata setting that QGIS has for them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from osgeo import gdal
from qgis.core import QgsRasterLayer

from ...engine.errors import MapTriageError
from ...engine.files.atomic import unused_folder, writing
from ...engine.progress import Progress
from ..layer_nodata import LayerNodata, value_text
from ..raster_values import distinct_values
from .feedback import LayerFeedback

_MAX_NODATA_VALUES = 256


def nodata_values(layers: Sequence[QgsRasterLayer], band: int | None, feedback: LayerFeedback) -> list[str]:
    """Return the additional nodata values of all ``layers`` for the option ``nodata``, and log what they are.

    ``band`` is the band with the classes, if one is chosen. A setting that the option cannot state causes a warning.
    """
    stated = []
    for layer in layers:
        setting = LayerNodata.of(layer, band)
        values = _listed_values(setting, Path(layer.source()), Progress.of(feedback).part(0, 0))
        if values is None:
            feedback.warn(MapTriageError("layer_nodata_unused", name=layer.name()))
        else:
            feedback.inform(*setting.notices())
        stated.append((setting, values or set()))
    shared = sorted({value for _, values in stated for value in values})
    for setting, _ in stated:
        ranges = [item for ranges in setting.ranges.values() for item in ranges]
        if others := [value for value in shared if not any(low <= value <= high for low, high in ranges)]:
            texts = ", ".join(map(value_text, others))
            feedback.warn(MapTriageError("layer_nodata_shared", name=setting.name, values=texts))
    return list(map(value_text, shared))


def _listed_values(setting: LayerNodata, path: Path, progress: Progress) -> set[float] | None:
    """Return a setting as single values, or None if that cannot be done. A range gives those that the raster holds."""
    if setting.values is not None:
        return set(setting.values)
    if len(setting.ranges) > 1:
        return None
    (band,) = setting.ranges
    found = distinct_values(path, band, partial(setting.covers, band), _MAX_NODATA_VALUES, progress)
    return found if len(found) <= _MAX_NODATA_VALUES else None


def with_source_nodata_as_set(files: Sequence[Path], layers: Sequence[QgsRasterLayer], lasting: Path) -> list[Path]:
    """Return ``files``, with a VRT that has no nodata value in place of each whose layer has that value switched off.

    The VRTs go in a new folder that is named after ``lasting``, because later jobs read them again.
    """
    switched = {Path(x.source()).absolute() for x in layers if LayerNodata.of(x).switched_off is not None}
    if not switched:
        return list(files)
    folder = unused_folder(lasting.parent, lasting.name)
    with writing(folder):
        folder.mkdir(parents=True)
    return [_without_nodata(path, folder / f"{path.stem}.vrt") if path in switched else path for path in files]


def _without_nodata(source: Path, target: Path) -> Path:
    try:
        if gdal.Translate(str(target), str(source), format="VRT", noData="none") is None:
            raise RuntimeError(gdal.GetLastErrorMsg())
    except RuntimeError as error:
        raise MapTriageError("unwritable", path=target, cause=error) from error
    return target
