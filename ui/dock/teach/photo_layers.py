"""The project's layers while the Teach page is open."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsRasterLayer

from ....engine.errors import MapTriageError
from ...layer_sources import file_crs
from ...styles import file_of, raster_tags


def photo_layers(photos: Sequence[Path]) -> list[Any]:
    """Return the visible layer of each photo, after adding those that the project lacks.

    If a photo cannot be loaded, this raises ``missing_file`` and adds none.
    """
    project = QgsProject.instance()
    rasters = [layer for layer in project.mapLayers().values() if isinstance(layer, QgsRasterLayer)]
    known = {path.resolve(): layer for layer in rasters if (path := file_of(layer))}
    layers = [known.get(photo.resolve()) or _load(photo) for photo in photos]
    for layer in layers:
        if project.mapLayer(layer.id()) is None:
            project.addMapLayer(layer)
        if node := project.layerTreeRoot().findLayer(layer.id()):
            node.setItemVisibilityCheckedParentRecursive(True)
    return layers


def _load(photo: Path) -> QgsRasterLayer:
    options = QgsRasterLayer.LayerOptions()
    options.skipCrsValidation = True
    layer = QgsRasterLayer(str(photo), photo.stem, "gdal", options) if photo.exists() else None
    if layer is None or not layer.isValid():
        raise MapTriageError("missing_file", path=photo)
    return layer


def crs_name(layer: QgsRasterLayer) -> str:
    """Return the CRS of a layer's file as GeoJSON names it: an OGC URN, else WKT, or "" if it has none."""
    crs = file_crs(layer)
    authority, _, code = crs.authid().partition(":")
    if authority == "EPSG":
        return f"urn:ogc:def:crs:EPSG::{code}"
    return str(crs.toWkt(crs.WktVariant.WKT_PREFERRED)) if crs.isValid() else ""


def hide_maps() -> list[str]:
    """Hide MapTriage's own rasters, which would cover the photo and mix with the preview, and return their ids."""
    hidden = []
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        with suppress(MapTriageError, RuntimeError):
            if node.isVisible() and node.layer() and (path := file_of(node.layer())) and raster_tags(path):
                node.setItemVisibilityChecked(False)
                hidden.append(node.layerId())
    return hidden


def show_layers(layer_ids: Sequence[str]) -> None:
    """Show those of the layers that are still in the project."""
    for layer_id in layer_ids:
        if node := QgsProject.instance().layerTreeRoot().findLayer(layer_id):
            node.setItemVisibilityChecked(True)
