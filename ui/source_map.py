"""The user's own polygon layer that a sheet's class raster was made from."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from qgis.core import QgsCoordinateReferenceSystem, QgsFeatureRequest, QgsProject, QgsRectangle, QgsVectorLayer

from ..engine.errors import MapTriageError
from ..engine.geometry.boxes import Bounds
from ..engine.geometry.polygons import Shape
from .styles import raster_tags

_MAP_FILE = "map"
_MOST_FEATURES = 5000


def source_map(classes: Path) -> tuple[Path, str] | None:
    """Return the file and the layer name of the polygon map behind a class raster, or None if there is none."""
    with suppress(MapTriageError, RuntimeError, KeyError, TypeError):
        if (tags := raster_tags(classes)) and (record := tags.settings.get(_MAP_FILE)):
            beside = tags.locate(_MAP_FILE, classes)
            return beside if beside and beside.exists() else Path(record["path"]), str(record["layer"])
    return None


def source_polygons(classes: Path, bounds: Bounds, crs: QgsCoordinateReferenceSystem) -> list[Shape]:
    """Return that map's polygons near ``bounds``, in ``crs``. The list is empty if the map cannot be read."""
    source = source_map(classes)
    if source is None or not source[0].exists():
        return []
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    layer = QgsVectorLayer(f"{source[0]}|layername={source[1]}", "", "ogr", options)
    request = QgsFeatureRequest().setNoAttributes().setLimit(_MOST_FEATURES).setFilterRect(QgsRectangle(*bounds))
    request.setDestinationCrs(crs, QgsProject.instance().transformContext())
    shapes = []
    for feature in layer.getFeatures(request) if layer.isValid() else ():
        geometry = feature.geometry()
        geometry.convertToStraightSegment()
        with suppress(MapTriageError):
            shapes.append(Shape.from_wkb(bytes(geometry.asWkb())))
    return shapes
