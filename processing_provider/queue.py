"""``maptriage:queue``."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterVectorDestination,
)

from ..engine.options import QueueOptions
from ..ui.texts import tr
from .algorithm import EngineAlgorithm
from .layers import destination, load_styled, raster_files
from .parameters import advanced, labels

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
            "Cuts one or many class rasters into tiles and ranks them for review. Rank 1 comes first.\n"
            "expected-error ranks by the wrong area that a tile is expected to hold, per unit of effort. paper ranks "
            "by an uncertainty measure over the foreground. boundary ranks by class boundaries, and needs no "
            "uncertainty. random is a baseline.\n"
            "Rasters from “Segment orthophoto” know their uncertainty raster, photo and legend, so those can stay "
            "empty. A queue that has review decisions is never replaced."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        names, raster = labels(), QgsProcessing.SourceType.TypeRaster
        self.addParameter(QgsProcessingParameterMultipleLayers("CLASSES", tr("Class rasters"), raster))
        self.addParameter(QgsProcessingParameterMultipleLayers("UNCERTAINTY", names["uncertainty"], raster, None, True))
        self.add_options(main=("policy", "tile_size"))
        self.addParameter(advanced(QgsProcessingParameterMultipleLayers("IMAGE", names["image"], raster, None, True)))
        tables = tr("CSV files (*.csv *.CSV *.txt);;All files (*.*)")
        self.addParameter(
            advanced(QgsProcessingParameterFile("LEGEND", names["legend"], optional=True, fileFilter=tables))
        )
        polygons = QgsProcessing.SourceType.TypeVectorPolygon
        self.addParameter(QgsProcessingParameterVectorDestination("OUTPUT", tr("Review queue"), polygons))
        self.addOutput(QgsProcessingOutputNumber("UNITS", tr("Units in the queue")))
        self.addOutput(QgsProcessingOutputNumber("EXPECTED_ERRORS", tr("Expected wrong pixels")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        self._target = destination(self.parameterDefinition("OUTPUT"), parameters, context, "queue")
        rasters = {
            name: raster_files(self.parameterDefinition(name.upper()), parameters, context)
            for name in ("classes", "uncertainty", "image")
        }
        return {**rasters, "out": self._target, "legend": self.parameterAsFile(parameters, "LEGEND", context) or None}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        load_styled(self._target, context, _ABOVE_RASTERS)
        return {"OUTPUT": self._target, "UNITS": result["units"], "EXPECTED_ERRORS": result["expected_errors"]}
