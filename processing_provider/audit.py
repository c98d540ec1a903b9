"""The Processing algorithm ``maptriage:audit``, which adds points to a queue's audit."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingOutputNumber, QgsProcessingOutputVectorLayer

from ..engine.options.reporting import AuditOptions
from ..ui.i18n import tr
from .base_queue import QueueInputAlgorithm


class AuditAlgorithm(QueueInputAlgorithm):
    """The "Add audit points" entry of the Processing toolbox."""

    job = "audit"
    options = AuditOptions

    def displayName(self) -> str:
        return tr("Add audit points")

    def tags(self) -> list[str]:
        return tr("accuracy,acceptance,sample,sheet,sequential").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Adds random points to a queue's audit: for the whole map, for the sheets that you name, or for those that "
            "are undecided against the target. The accuracy report advises how many.\n"
            "The old points keep their answers, and the queue file is not changed. The verdicts allow for any number "
            "of additions."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_queue()
        self.add_options(main=("add", "sheet", "undecided", "target"))
        self.addOutput(QgsProcessingOutputVectorLayer("OUTPUT", tr("Review queue")))
        self.addOutput(QgsProcessingOutputNumber("ADDED", tr("Points added")))
        self.addOutput(QgsProcessingOutputNumber("POINTS", tr("Points in the audit")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {name: value for name, value in super().arguments(parameters, context).items() if name != "out"}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {"OUTPUT": f"{result['queue']}|layername=queue", "ADDED": result["added"], "POINTS": result["points"]}
