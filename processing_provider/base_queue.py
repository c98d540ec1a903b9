"""What the algorithms share that take a queue and fill a folder."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterVectorLayer,
)

from ..ui.i18n import tr
from .algorithm import EngineAlgorithm
from .layers import raster_files
from .parameters import advanced, raster_list


class QueueInputAlgorithm(EngineAlgorithm):
    def add_queue(self) -> None:
        self.addParameter(QgsProcessingParameterVectorLayer("QUEUE", tr("Review queue")))
        self.addParameter(advanced(raster_list("CLASSES")))

    def add_folder(self) -> None:
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", tr("Output folder")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        layer = self.parameterAsVectorLayer(parameters, "QUEUE", context)
        if layer is None:
            raise QgsProcessingException(self.invalidSourceError(parameters, "QUEUE"))
        self.folder = self.parameterAsFileOutput(parameters, "OUTPUT", context)
        moved = raster_files(self.parameterDefinition("CLASSES"), parameters, context)
        return {"queue": layer.source().partition("|")[0], "out": self.folder, "classes": moved}
