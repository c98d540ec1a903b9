"""The Processing algorithm ``maptriage:simulate``, which simulates a review from reference labels."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingOutputNumber,
    QgsProcessingOutputVectorLayer,
    QgsProcessingUtils,
)

from ..engine.options import SimulateOptions
from ..ui.i18n import tr
from ..ui.layer_inputs.class_rasters import nodata_values, with_source_nodata_as_set
from .base_queue import QueueInputAlgorithm
from .layers import raster_files
from .parameters import raster_list


class SimulateAlgorithm(QueueInputAlgorithm):
    """The "Simulate a review" entry of the Processing toolbox."""

    job = "simulate"
    options = SimulateOptions

    def displayName(self) -> str:
        return tr("Simulate a review")

    def shortHelpString(self) -> str:
        return tr(
            "A simulated reviewer answers a copy of the queue and its audit from reference labels, and fixes connected "
            "errors of at least 64 pixels. The results show how much wrong area the queue leads to for the effort.\n"
            "A second one uses the dock's tools and pays for each key and click. Its results show the errors that so "
            "many actions remove.\n"
            "The copy can go on to “Apply corrections” and “Accuracy report”."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_queue()
        self.addParameter(raster_list("REFERENCE", optional=False))
        self.add_options(main=("budget", "actions"))
        self.add_folder()
        self.addOutput(QgsProcessingOutputVectorLayer("REVIEWED", tr("The queue with the simulated decisions")))
        self.addOutput(QgsProcessingOutputNumber("CAPTURE_AT_20", tr("Share of errors found at 20% of the effort")))
        self.addOutput(QgsProcessingOutputNumber("LEARNING_AT_20", tr("The same share in active-learning order")))
        self.addOutput(QgsProcessingOutputNumber("REMOVED", tr("Share of errors removed by the keys and clicks")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        labels = raster_files(self.parameterDefinition("REFERENCE"), parameters, context)
        arguments, layers = super().arguments(parameters, context), self.raster_layers("REFERENCE", parameters, context)
        given = SimulateOptions(**self.option_values(parameters, context)).nodata
        nodata = list(dict.fromkeys([*given, *nodata_values(layers, None, self.feedback)]))
        labels = with_source_nodata_as_set(labels, layers, Path(QgsProcessingUtils.tempFolder(), "labels"))
        return {**arguments, "reference": labels, "nodata": nodata}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        captured = result["capture_at_20"]
        shares = {"CAPTURE_AT_20": captured["fixed"], "LEARNING_AT_20": captured["learning"]}
        removed = result["removed_by_actions"].get("current", [None])[-1]
        return {"OUTPUT": self.folder, "REVIEWED": result["queue"], **shares, "REMOVED": removed}
