"""The base class of the algorithms that read a review queue."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterVectorLayer,
)

from ..engine.errors import MapTriageError
from ..ui.i18n import tr
from ..ui.layer_inputs.vector_sources import differs_from_file
from .algorithm import EngineAlgorithm
from .layers import raster_files
from .parameters import advanced, raster_list


class QueueInputAlgorithm(EngineAlgorithm):
    """An algorithm that reads a review queue and writes its results to a folder."""

    def add_queue(self) -> None:
        """Add the parameters for the queue and for class rasters that have moved."""
        self.addParameter(QgsProcessingParameterVectorLayer("QUEUE", tr("Review queue")))
        self.addParameter(advanced(raster_list("CLASSES")))

    def add_folder(self) -> None:
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", tr("Output folder")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        layer = self.parameterAsVectorLayer(parameters, "QUEUE", context)
        if layer is None:
            raise QgsProcessingException(self.invalidSourceError(parameters, "QUEUE"))
        if differs_from_file(layer):
            self.feedback.warn(MapTriageError("layer_queue_whole", name=layer.name()))
        self.folder = self.parameterAsFileOutput(parameters, "OUTPUT", context)
        moved = raster_files(self.parameterDefinition("CLASSES"), parameters, context)
        return {"queue": layer.source().partition("|")[0], "out": self.folder, "classes": moved}
