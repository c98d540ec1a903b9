"""Converting QGIS layers to files that the engine reads, and loading the files that it writes as styled layers."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from qgis.core import (
    QgsFeature,
    QgsFields,
    QgsFileUtils,
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingParameterDefinition,
    QgsProcessingParameters,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ..engine.errors import MapTriageError
from ..engine.files.atomic import unused_folder, writing
from ..ui.styles import style_layer


def raster_files(parameter: QgsProcessingParameterDefinition, values: dict[str, Any], context: Any) -> list[Path]:
    """Return the files behind a parameter's raster layers, refusing a layer that is not a local file.

    QGIS silently drops a layer that it cannot open from a list, so each one is resolved separately.
    """
    value = values.get(parameter.name())
    files = []
    for item in value if isinstance(value, (list, tuple)) else [value] if value else []:
        layers = QgsProcessingParameters.parameterAsLayerList(parameter, {parameter.name(): item}, context)
        if not layers:
            # The engine says what is wrong with it.
            files.append(Path(str(item)).absolute())
        for layer in layers:
            if layer.providerType() != "gdal" or not Path(layer.source()).exists():
                raise MapTriageError("layer_not_a_file", name=layer.name())
            files.append(Path(layer.source()).absolute())
    return files


def vector_source(
    layer: QgsVectorLayer, context: QgsProcessingContext, fields: bool = False, lasting: Path | None = None
) -> str:
    """Return a vector layer as the engine takes it: a path, with ``|layername=`` if the layer has one.

    A layer that is not simply a file, such as a filtered, edited or scratch layer, is copied to a GeoPackage.

    Args:
        layer: The layer. A copy keeps its feature ids.
        context: The algorithm's context.
        fields: Whether a copy keeps the attributes too.
        lasting: If given, the copy goes in a new folder that is named after this path, and not in a temporary one.
    """
    parts = QgsProviderRegistry.instance().decodeUri("ogr", layer.source()) if layer.providerType() == "ogr" else {}
    plain = not (layer.subsetString() or layer.isModified() or parts.get("layerId") or parts.get("geometryType"))
    if plain and Path(parts.get("path", "")).is_file() and layer.crs() == layer.dataProvider().crs():
        return str(parts["path"]) + (f"|layername={parts['layerName']}" if parts.get("layerName") else "")
    path = str(QgsProcessingUtils.generateTempFilename("polygons.gpkg"))
    if lasting:
        folder = unused_folder(lasting.parent, lasting.name)
        with writing(folder):
            folder.mkdir(parents=True)
        path = str(folder / f"{QgsFileUtils.stringToSafeFilename(layer.name())[:60] or 'map'}.gpkg")
    kept = [field for field in layer.fields() if fields and field.name().lower() != "fid"]
    columns = QgsFields()
    for field in (QgsVectorLayer("None?field=fid:long", "", "memory").fields()[0], *kept):
        columns.append(field)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = "GPKG"
    writer = QgsVectorFileWriter.create(
        path, columns, layer.wkbType(), layer.crs(), context.transformContext(), options
    )
    for feature in layer.getFeatures():
        copy = QgsFeature(columns)
        copy.setGeometry(feature.geometry())
        copy.setAttributes([feature.id(), *(feature[field.name()] for field in kept)])
        if not writer.addFeature(copy):
            raise MapTriageError("unwritable", path=path, cause=writer.lastError())
    del writer
    return path


def destination(
    parameter: QgsProcessingParameterDefinition, values: dict[str, Any], context: QgsProcessingContext, stem: str
) -> str:
    """Return the path of an output layer, or "" if the user skipped it.

    A temporary file gets the name ``stem``. QGIS would name it after the parameter, the same for every sheet.
    """
    path = str(QgsProcessingParameters.parameterAsOutputLayer(parameter, values, context))
    if Path(path).stem != parameter.name() or not Path(path).is_relative_to(QgsProcessingUtils.tempFolder()):
        return path
    renamed = Path(path).with_stem(stem).as_posix()
    loading = context.layersToLoadOnCompletion()
    context.setLayersToLoadOnCompletion({renamed if key == path else key: value for key, value in loading.items()})
    return renamed


class _Styler(QgsProcessingLayerPostProcessorInterface):
    """A post-processor that gives a loaded result MapTriage's style."""

    kept: ClassVar[list[_Styler]] = []
    """QGIS holds only the C++ half of a post-processor, and does nothing if Python has dropped the other."""

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        # QGIS reuses a layer that is already open on the file, and would show what it held before.
        layer.reload()
        style_layer(layer)


def load_styled(path: str, context: QgsProcessingContext, order: int) -> None:
    """If QGIS is going to load ``path``, have it styled. From QGIS 3.32, a higher ``order`` is drawn on top."""
    if context.willLoadLayerOnCompletion(path):
        details = context.layerToLoadOnCompletionDetails(path)
        details.layerSortKey = order
        styler = _Styler()
        _Styler.kept.append(styler)
        details.setPostProcessor(styler)


def load_layer(path: str, name: str, context: QgsProcessingContext, order: int) -> None:
    """Have QGIS load and style a file that is not a destination parameter, under the layer name ``name``."""
    if context.project():
        details = QgsProcessingContext.LayerDetails(name, context.project(), name)
        details.forceName = True
        context.addLayerToLoadOnCompletion(path, details)
        load_styled(path, context, order)
