"""The Processing algorithm ``maptriage:report``, which writes the accuracy report from a queue's audit."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingOutputHtml,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingOutputVectorLayer,
)

from ..engine.options import ReportOptions
from ..ui.i18n import tr
from .accuracy_outputs import accuracy_outputs, accuracy_values
from .base_queue import QueueInputAlgorithm
from .layers import load_layer

_ABOVE_MAPS = 20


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
            "The map and each sheet pass, fail or are undecided once their audit points are answered. A layer shows "
            "the sheets by verdict."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_queue()
        self.add_options(main=("target", "title"))
        self.add_folder()
        self.addOutput(QgsProcessingOutputHtml("PAGE", tr("Accuracy report")))
        self.addOutput(QgsProcessingOutputString("VERDICT", tr("Result against the target")))
        self.addOutput(QgsProcessingOutputVectorLayer("SHEETS", tr("Sheets by verdict")))
        self.addOutput(QgsProcessingOutputNumber("ADVISED_POINTS", tr("Audit points to add")))
        for output in accuracy_outputs():
            self.addOutput(output)

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        audit, layer = result["audit"], result["sheet_layer"]
        if len(result["sheets"]) > 1:
            load_layer(layer, tr("Sheets by verdict"), context, _ABOVE_MAPS)
        return {
            "OUTPUT": self.folder,
            "PAGE": result["page"],
            "VERDICT": audit["verdict"],
            "SHEETS": layer,
            "ADVISED_POINTS": audit["advice"]["points"] if audit["advice"]["code"].startswith("add_") else 0,
            **accuracy_values(result["after"]),
        }
