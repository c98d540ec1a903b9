"""The Processing algorithm ``maptriage:report``, which writes the accuracy report from a queue's audit."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingOutputHtml, QgsProcessingOutputString

from ..engine.options import ReportOptions
from ..ui.i18n import tr
from .accuracy_outputs import accuracy_outputs, accuracy_values
from .base_queue import QueueInputAlgorithm


class ReportAlgorithm(QueueInputAlgorithm):
    """The "Accuracy report" entry of the Processing toolbox."""

    job = "report"
    options = ReportOptions

    def displayName(self) -> str:
        return tr("Accuracy report")

    def shortHelpString(self) -> str:
        return tr(
            "States the map's accuracy and class areas from the queue's audit, before and after correction, with 95% "
            "intervals. It writes one page to attach to a delivery, with JSON and CSV beside it.\n"
            "Pass, fail or undecided is stated only once every audit point is answered."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_queue()
        self.add_options(main=("target", "title"))
        self.add_folder()
        self.addOutput(QgsProcessingOutputHtml("PAGE", tr("Accuracy report")))
        self.addOutput(QgsProcessingOutputString("VERDICT", tr("Result against the target")))
        for output in accuracy_outputs():
            self.addOutput(output)

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        verdict = result["audit"]["verdict"]
        return {"OUTPUT": self.folder, "PAGE": result["page"], "VERDICT": verdict, **accuracy_values(result["after"])}
