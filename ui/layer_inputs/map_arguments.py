"""The arguments of ``queue`` and ``check`` that come from the layers of a map."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsRasterLayer, QgsVectorLayer

from .class_rasters import nodata_values, with_source_nodata_as_set
from .feedback import LayerFeedback
from .style_legend import raster_legend, style_band, vector_legend
from .vector_sources import vector_source


def map_arguments(
    given: dict[str, Any],
    files: Sequence[Path],
    rasters: Sequence[QgsRasterLayer],
    polygons: QgsVectorLayer | None,
    folder: Path,
    context: QgsProcessingContext,
    feedback: LayerFeedback,
) -> tuple[list[Path | str], dict[str, Any]]:
    """Return a map's sources for the engine, and the arguments that say how to read them.

    Args:
        given: The user's own ``legend``, ``class_field``, ``class_band`` and ``nodata``, which win over the layers'.
        files: The files of the class rasters.
        rasters: Their layers, whose nodata settings and styles are used.
        polygons: A polygon map, whose style, encoding, filter and unsaved edits are used.
        folder: The place for a copy of a layer. It must last, as ``apply`` reads it again, maybe weeks later.
        context: The context in which a copy is written.
        feedback: Receives what was taken from the layers, and what could not be.
    """
    legend, band = given.get("legend"), given.get("class_band")
    if not legend and band is None:
        band = style_band(rasters, feedback)
    nodata = list(dict.fromkeys([*(given.get("nodata") or ()), *nodata_values(rasters, band, feedback)]))
    legend = legend or raster_legend(rasters, band, nodata, feedback)
    field = given.get("class_field") or ""
    reading: dict[str, Any] = {"legend": legend, "class_field": field, "class_band": band, "nodata": nodata}
    sources: list[Path | str] = [*with_source_nodata_as_set(files, rasters, folder)]
    if polygons is not None:
        if not legend:
            reading.update(vector_legend(polygons, field, feedback))
        sources.append(vector_source(polygons, context, feedback, reading["class_field"], folder))
    return sources, reading
