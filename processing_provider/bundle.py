"""The Processing algorithm ``maptriage:bundle``, which makes an offline bundle of the engine."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingOutputNumber, QgsProcessingParameterFileDestination

from ..engine.options import BundleOptions
from ..ui.i18n import tr
from .algorithm import EngineAlgorithm


class BundleAlgorithm(EngineAlgorithm):
    """The "Make an offline bundle" entry of the Processing toolbox."""

    job = "bundle"
    section = "engine"
    options = BundleOptions

    def displayName(self) -> str:
        return tr("Make an offline bundle")

    def shortHelpString(self) -> str:
        return tr(
            "Downloads a Python, the engine's packages and its models into one file. “Set up engine” installs that "
            "on a computer with no network and no administrator.\n"
            "A bundle for Windows can be made on any system, and the others on Linux or macOS. This computer needs "
            "the engine and a connection."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_options(main=("system", "build", "without_sam"))
        self.addParameter(QgsProcessingParameterFileDestination("OUTPUT", tr("Offline bundle"), "ZIP (*.zip)"))
        self.addOutput(QgsProcessingOutputNumber("MEGABYTES", tr("Size in MB")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {"out": self.parameterAsFileOutput(parameters, "OUTPUT", context)}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {"OUTPUT": result["bundle"], "MEGABYTES": result["megabytes"]}
