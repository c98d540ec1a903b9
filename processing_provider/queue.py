"""``maptriage:queue``."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingOutputNumber,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterVectorDestination,
    QgsProcessingParameterVectorLayer,
)

from ..engine.options import QueueOptions
from ..ui.texts import tr
from ..ui.wording import labels
from .algorithm import EngineAlgorithm
from .layers import destination, load_styled, raster_files, vector_source
from .parameters import advanced, raster_list, table_file

_ABOVE_RASTERS = 10


class QueueAlgorithm(EngineAlgorithm):
    job = "queue"
    options = QueueOptions

    def displayName(self) -> str:
        return tr("Build review queue")

    def tags(self) -> list[str]:
        return tr("quality control,review,rank,triage,uncertainty,tiles").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Cuts one or many class rasters into tiles or polygons, ranks them for review, and draws the audit.\n"
            "expected-error ranks by the wrong area that a unit is expected to hold, per unit of effort. paper ranks "
            "by an uncertainty measure over the foreground. boundary ranks by class boundaries, and needs no "
            "uncertainty. random is a baseline.\n"
            "Rasters from “Segment orthophoto” know their uncertainty raster, photo and legend, so those can stay "
            "empty. A queue that has review decisions is never replaced."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        raster, polygons = QgsProcessing.SourceType.TypeRaster, QgsProcessing.SourceType.TypeVectorPolygon
        self.addParameter(QgsProcessingParameterMultipleLayers("CLASSES", tr("Class rasters"), raster))
        self.addParameter(raster_list("UNCERTAINTY"))
        self.add_options(main=("unit", "policy", "tile_size", "audit"), omitted=("units",))
        self.addParameter(QgsProcessingParameterVectorLayer("UNITS", labels()["units"], [polygons], None, True))
        self.addParameter(advanced(raster_list("IMAGE")))
        self.addParameter(advanced(table_file("LEGEND", labels()["legend"], optional=True)))
        self.addParameter(QgsProcessingParameterVectorDestination("OUTPUT", tr("Review queue"), polygons))
        self.addOutput(QgsProcessingOutputNumber("UNIT_COUNT", tr("Units in the queue")))
        self.addOutput(QgsProcessingOutputNumber("EXPECTED_ERRORS", tr("Expected wrong pixels")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        self._target = destination(self.parameterDefinition("OUTPUT"), parameters, context, "queue")
        rasters = {
            name: raster_files(self.parameterDefinition(name.upper()), parameters, context)
            for name in ("classes", "uncertainty", "image")
        }
        layer = self.parameterAsVectorLayer(parameters, "UNITS", context)
        legend = self.parameterAsFile(parameters, "LEGEND", context) or None
        units = None if layer is None else vector_source(layer, context)
        return {**rasters, "out": self._target, "legend": legend, "units": units}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        load_styled(self._target, context, _ABOVE_RASTERS)
        return {"OUTPUT": self._target, "UNIT_COUNT": result["units"], "EXPECTED_ERRORS": result["expected_errors"]}
