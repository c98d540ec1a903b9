"""The Processing algorithm ``maptriage:calibrate``, which fits a model's temperature."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingOutputNumber, QgsProcessingParameterFolderDestination

from ..engine.options import CalibrateOptions
from ..ui.i18n import tr
from .base_dataset import DatasetAlgorithm
from .parameters import input_folder


class CalibrateAlgorithm(DatasetAlgorithm):
    """The "Calibrate a model" entry of the Processing toolbox."""

    job = "calibrate"
    options = CalibrateOptions
    overwrite_by_default = False

    def displayName(self) -> str:
        return tr("Calibrate a model")

    def shortHelpString(self) -> str:
        return tr(
            "Fits a model's temperature on the dataset's validation partition, so that its risk is the probability "
            "that a pixel is wrong."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_dataset()
        self.addParameter(input_folder("MODEL", tr("Model folder"), optional=False))
        self.add_options(main=("passes",))
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", tr("New model folder")))
        self.addOutput(QgsProcessingOutputNumber("TEMPERATURE", tr("Temperature")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {**super().arguments(parameters, context), "model": self.parameterAsFile(parameters, "MODEL", context)}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {"OUTPUT": result["model"], "TEMPERATURE": result["temperature"]}
