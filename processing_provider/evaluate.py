"""The Processing algorithm ``maptriage:evaluate``, which scores models on a labelled dataset."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingOutputFile,
    QgsProcessingOutputHtml,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFolderDestination,
)

from ..engine.options import EvaluateOptions
from ..ui.i18n import tr
from .base_dataset import DatasetAlgorithm
from .parameters import input_folder, model_list


class EvaluateAlgorithm(DatasetAlgorithm):
    """The "Evaluate models" entry of the Processing toolbox."""

    job = "evaluate"
    options = EvaluateOptions

    def displayName(self) -> str:
        return tr("Evaluate models")

    def shortHelpString(self) -> str:
        return tr(
            "Scores models, or stored probability rasters, on the dataset's test partition: classification, error "
            "detection, calibration and review queues, with bootstrap intervals.\n"
            "It writes one page with the figures, a CSV for each table, and metrics.json. With no model and no "
            "predictions, it scores the starter model."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_dataset()
        self.addParameter(model_list("MODEL", tr("Models (choose the card.json of each)")))
        self.addParameter(input_folder("PREDICTIONS", tr("Folder of probability rasters"), optional=True))
        self.add_legend(optional=True)
        self.add_options(main=("partition",))
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", tr("Output folder")))
        self.addOutput(QgsProcessingOutputHtml("PAGE", tr("Evaluation report")))
        self.addOutput(QgsProcessingOutputFile("METRICS", tr("Metrics")))
        self.addOutput(QgsProcessingOutputNumber("MIOU", tr("mIoU of the first model")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        models = list(filter(None, self.parameterAsFileList(parameters, "MODEL", context)))
        predictions = self.parameterAsFile(parameters, "PREDICTIONS", context) or None
        return {**super().arguments(parameters, context), "model": models, "predictions": predictions}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        files = {"OUTPUT": self.target, "PAGE": result["page"], "METRICS": result["metrics"]}
        return {**files, "MIOU": result["models"][0]["miou_all"]}
