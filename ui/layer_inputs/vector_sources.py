"""Handing a QGIS vector layer to the engine: as its own file where that holds the same, or else as a copy."""

from __future__ import annotations

import codecs
import itertools
import re
from pathlib import Path

from qgis.core import (
    QgsFeature,
    QgsFields,
    QgsFileUtils,
    QgsProcessingContext,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ...engine.errors import MapTriageError
from ...engine.files.atomic import unused_folder, writing
from .feedback import LayerFeedback

_REPLACEMENT_CHARACTER = "\ufffd"


def vector_source(
    layer: QgsVectorLayer,
    context: QgsProcessingContext,
    feedback: LayerFeedback,
    class_field: str | None = None,
    lasting: Path | None = None,
) -> str:
    """Return a vector layer as the engine takes it: its own file if that holds the same, or else a copy.

    Args:
        layer: The layer.
        context: The context in which a copy is written.
        feedback: Is told of a copy, and of an encoding that the user chose.
        class_field: The field that the job reads, "" if the job finds it, or None if it needs no attributes.
        lasting: If given, a copy goes in a new folder that is named after this path, and not in a temporary one.
    """
    if source := file_source(layer, class_field or ""):
        if encoding := source.partition("|encoding=")[2]:
            feedback.inform(MapTriageError("layer_encoding", name=layer.name(), encoding=encoding))
        return source
    path = copy_features(layer, context, class_field is not None, lasting)
    feedback.inform(MapTriageError("layer_copied", name=layer.name(), path=path))
    return path


def differs_from_file(layer: QgsVectorLayer) -> bool:
    """Return whether a layer has a filter, unsaved edits or a CRS that its file lacks."""
    return bool(layer.subsetString() or layer.isModified() or layer.crs() != layer.dataProvider().crs())


def file_source(layer: QgsVectorLayer, field: str = "") -> str | None:
    """Return a layer as ``file|layername=name|encoding=name``, or None if no file holds it as QGIS has it.

    The name and the encoding are there only where the layer has them. ``field`` is a field that the file must have,
    which a joined or virtual field does not.
    """
    if layer.providerType() != "ogr" or differs_from_file(layer):
        return None
    parts = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    if any(map(parts.get, ("layerId", "geometryType", "openOptions"))) or not Path(parts.get("path", "")).is_file():
        return None
    if layer.fields().lookupField(field) >= 0 > layer.dataProvider().fields().lookupField(field):
        return None
    source = str(parts["path"]) + (f"|layername={parts['layerName']}" if parts.get("layerName") else "")
    if not (encoding := _chosen_encoding(layer)):
        return source
    try:
        codecs.lookup(encoding)
    except LookupError:
        # Only QGIS knows which encoding this is, as with "System".
        return None
    return f"{source}|encoding={encoding}" if layer.dataProvider().storageType() == "ESRI Shapefile" else None


def _chosen_encoding(layer: QgsVectorLayer) -> str:
    """Return the encoding that the user chose for a layer, or "" if it has the one that QGIS gives its file anyway.

    QGIS's own choice is what the file declares or else UTF-8, as in the engine. It must not overrule ``--encoding``.
    """
    provider = layer.dataProvider()
    if provider.storageType() in ("GPKG", "GeoJSON", "FlatGeobuf", "SQLite", "OpenFileGDB"):
        return ""
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    untouched = QgsVectorLayer(layer.source(), "", "ogr", options)
    if not untouched.isValid() or provider.encoding() == untouched.dataProvider().encoding():
        return ""
    return re.sub(r"(?i)^windows-", "CP", provider.encoding())


def _copy_path(layer: QgsVectorLayer, lasting: Path | None) -> Path:
    """Return a path for a copy of a layer, in a new folder that is named after ``lasting``, or else a temporary one."""
    name = f"{QgsFileUtils.stringToSafeFilename(layer.name())[:60] or 'map'}.gpkg"
    if lasting is None:
        return Path(QgsProcessingUtils.generateTempFilename("polygons.gpkg")).with_name(name)
    folder = unused_folder(lasting.parent, lasting.name)
    with writing(folder):
        folder.mkdir(parents=True)
    return folder / name


def copy_features(
    layer: QgsVectorLayer, context: QgsProcessingContext, fields: bool = False, lasting: Path | None = None
) -> str:
    """Copy a layer to a GeoPackage as QGIS has it now, and return the copy's path.

    Args:
        layer: The layer. Its features keep their ids, and unsaved new ones get the next free ids.
        context: The algorithm's context.
        fields: Whether the copy keeps the attributes too.
        lasting: If given, the copy goes in a new folder that is named after this path, and not in a temporary one.

    Raises:
        MapTriageError: The copy cannot be written, or QGIS reads the layer's text with the wrong encoding.
    """
    kept = [field for field in layer.fields() if fields and field.name().lower() != "fid"]
    if kept and layer.providerType() in ("ogr", "delimitedtext") and layer.dataProvider().storageType() != "GPKG":
        _require_readable_text(layer)
    path, columns = str(_copy_path(layer, lasting)), QgsFields()
    for field in (QgsVectorLayer("None?field=fid:long", "", "memory").fields()[0], *kept):
        columns.append(field)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = "GPKG"
    writer = QgsVectorFileWriter.create(
        path, columns, layer.wkbType(), layer.crs(), context.transformContext(), options
    )
    free_ids = itertools.count(max([0, *layer.allFeatureIds()]) + 1)
    for feature in layer.getFeatures():
        copy = QgsFeature(columns)
        copy.setGeometry(feature.geometry())
        feature_id = feature.id() if feature.id() >= 0 else next(free_ids)
        copy.setAttributes([feature_id, *(feature[field.name()] for field in kept)])
        if not writer.addFeature(copy):
            raise MapTriageError("unwritable", path=path, cause=writer.lastError())
    del writer
    return path


def _require_readable_text(layer: QgsVectorLayer) -> None:
    """Refuse a layer with text that QGIS could not decode, since a copy would keep it garbled."""
    names = layer.fields().names()
    for row in itertools.chain([names], (feature.attributes() for feature in layer.getFeatures())):
        for name, value in zip(names, row):
            if isinstance(value, str) and _REPLACEMENT_CHARACTER in value:
                raise MapTriageError("layer_garbled", name=layer.name(), field=name)
