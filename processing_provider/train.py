"""The Processing algorithm ``maptriage:train``, which trains a model on a labelled dataset."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingOutputFile,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFolderDestination,
)

from ..engine.options import TrainOptions
from ..ui.i18n import tr
from .base_dataset import DatasetAlgorithm


class TrainAlgorithm(DatasetAlgorithm):
    """The "Train a model" entry of the Processing toolbox."""

    job = "train"
    options = TrainOptions
    overwrite_by_default = False

    def displayName(self) -> str:
        return tr("Train a model")

    def shortHelpString(self) -> str:
        return tr(
            "Trains a network on the dataset's training partition, and keeps the epoch that is best on validation.\n"
            "The defaults are the paper's, and take days without a CUDA GPU. If you cancel, the same settings and "
            "folder go on from the last whole epoch. Give the model to “Calibrate a model” next."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_dataset()
        self.add_legend(optional=False)
        self.add_options(main=("architecture", "backbone", "init", "epochs"))
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", tr("New model folder")))
        self.addOutput(QgsProcessingOutputNumber("VALIDATION_MIOU", tr("Validation mIoU")))
        self.addOutput(QgsProcessingOutputFile("CURVE", tr("Learning curve")))

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {"OUTPUT": result["model"], "VALIDATION_MIOU": result["validation_miou"], "CURVE": result["curve"]}
