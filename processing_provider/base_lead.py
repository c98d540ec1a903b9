"""The base class of the algorithms with which a team lead changes who reviews what."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputNumber,
    QgsProcessingOutputVectorLayer,
    QgsProcessingParameterVectorLayer,
)

from ..engine.errors import MapTriageError
from ..ui.i18n import tr
from ..ui.layer_inputs.vector_sources import differs_from_file
from .algorithm import EngineAlgorithm


class LeadAlgorithm(EngineAlgorithm):
    """An algorithm that appends a lead's change to a review. It passes the queue on, so that algorithms chain."""

    def add_parameters(self, main: Collection[str]) -> None:
        """Add the queue, the options and the outputs. The options that are not in ``main`` are advanced."""
        self.addParameter(QgsProcessingParameterVectorLayer("QUEUE", tr("Review queue")))
        self.add_options(main=main)
        self.addOutput(QgsProcessingOutputVectorLayer("OUTPUT", tr("Review queue")))
        self.addOutput(QgsProcessingOutputNumber("UNITS", tr("Number of units")))
        self.addOutput(QgsProcessingOutputNumber("POINTS", tr("Number of audit points")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        layer = self.parameterAsVectorLayer(parameters, "QUEUE", context)
        if layer is None:
            raise QgsProcessingException(self.invalidSourceError(parameters, "QUEUE"))
        if differs_from_file(layer):
            self.feedback.warn(MapTriageError("layer_queue_whole", name=layer.name()))
        self._queue = layer.source().partition("|")[0]
        return {"queue": self._queue}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {"OUTPUT": f"{self._queue}|layername=queue", "UNITS": result["units"], "POINTS": result["points"]}
