"""The Processing algorithm ``maptriage:doctor``, which runs the engine's self-test."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingOutputString

from ..ui.i18n import tr
from ..ui.setup.engine import job
from .algorithm import Algorithm
from .feedback import ProcessingFeedback


class DoctorAlgorithm(Algorithm):
    """The "Check engine" entry of the Processing toolbox."""

    job = "doctor"
    section = "engine"

    def displayName(self) -> str:
        return tr("Check engine")

    def shortHelpString(self) -> str:
        return tr(
            "Maps a small photo as a self-test, and reports the engine's versions and its device. If CUDA is not in "
            "use, it says why."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.addOutput(QgsProcessingOutputString("REPORT", tr("Report")))
        self.addOutput(QgsProcessingOutputString("DEVICE", tr("Device")))

    def run_job(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: ProcessingFeedback
    ) -> dict[str, Any]:
        result = job("doctor", {})(feedback)
        feedback.log(result["report"])
        return {"REPORT": result["report"], "DEVICE": result["device"]}
