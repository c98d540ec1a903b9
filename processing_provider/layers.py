"""Finding the files of raster layers and of outputs, and loading the files that the engine writes as styled layers."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingParameterDefinition,
    QgsProcessingParameters,
    QgsProcessingUtils,
    QgsRasterLayer,
)

from ..engine.errors import MapTriageError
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


def raster_layers(
    parameter: QgsProcessingParameterDefinition, values: dict[str, Any], context: Any
) -> list[QgsRasterLayer]:
    """Return those of a parameter's raster layers that QGIS can open."""
    layers = QgsProcessingParameters.parameterAsLayerList(parameter, values, context)
    return [layer for layer in layers if isinstance(layer, QgsRasterLayer) and layer.isValid()]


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
