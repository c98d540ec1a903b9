"""``maptriage:doctor``."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingOutputString

from ..ui.i18n import tr
from ..ui.setup.engine import job
from .algorithm import Algorithm
from .feedback import ProcessingFeedback


class DoctorAlgorithm(Algorithm):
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

    def work(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: ProcessingFeedback
    ) -> dict[str, Any]:
        result = job("doctor", {})(feedback)
        feedback.log(result["report"])
        return {"REPORT": result["report"], "DEVICE": result["device"]}
