"""Adding the results of the dock's jobs to the project."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsRasterLayer, QgsVectorLayer

from .source_map import source_map
from .styles import style_layer

SHOWS_MAP = "maptriage/shows_map"
"""The custom property of a layer that shows a map's classes, and must therefore be hidden during a review."""


def add_result(source: str, name: str) -> Any:
    """Add a GeoTIFF or a vector layer at the top of the project in MapTriage's style, and return the layer.

    A layer that already shows the same source is replaced.
    """
    project, is_raster = QgsProject.instance(), Path(source).suffix == ".tif"
    project.removeMapLayers([key for key, layer in project.mapLayers().items() if layer.source() == source])
    kind, provider = (QgsRasterLayer, "gdal") if is_raster else (QgsVectorLayer, "ogr")
    options = kind.LayerOptions()
    options.skipCrsValidation = True
    layer = kind(source, name, provider, options)
    layer.setCustomProperty(SHOWS_MAP, True)
    style_layer(layer)
    project.addMapLayer(layer, False)
    project.layerTreeRoot().insertLayer(0, layer)
    return layer


def source_polygons(classes: Path) -> str | None:
    """Return the polygon layer that a queue's class raster was made from, or None if it was made from none."""
    source = source_map(classes)
    return None if source is None else f"{source[0]}|layername={source[1]}"
