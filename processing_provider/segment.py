"""``maptriage:segment``."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingParameterRasterDestination, QgsProcessingParameterRasterLayer

from ..engine.errors import MapTriageError
from ..engine.options import SegmentOptions
from ..engine.tags import KINDS, sibling
from ..ui.styles import raster_tags
from ..ui.texts import tr
from .algorithm import EngineAlgorithm
from .layers import destination, load_styled, raster_files

_BOTTOM_TO_TOP = ("probabilities", "runner_up", "classes", "uncertainty")


class SegmentAlgorithm(EngineAlgorithm):
    job = "segment"
    options = SegmentOptions

    def displayName(self) -> str:
        return tr("Segment orthophoto")

    def tags(self) -> list[str]:
        return tr("land cover,classify,segmentation,uncertainty,neural network").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Maps the land cover of an orthophoto, and how uncertain each pixel is.\n"
            "The first band of the uncertainty raster is risk: the probability that the pixel's class is wrong. "
            "Give the results to “Build review queue” to find out where to look first.\n"
            "The runner-up raster holds the second most likely class. It is always written, beside the classes "
            "unless you name another place.\n"
            "The starter model is for trying the tool. For production, train a model on your own imagery."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.addParameter(QgsProcessingParameterRasterLayer("INPUT", tr("Orthophoto")))
        self.add_options(main=("model", "passes"), omitted=("probabilities",))
        for name, label in (("CLASSES", tr("Classes")), ("UNCERTAINTY", tr("Uncertainty"))):
            self.addParameter(QgsProcessingParameterRasterDestination(name, label))
        for name, label in (("RUNNER_UP", tr("Runner-up classes")), ("PROBABILITIES", tr("Class probabilities"))):
            self.addParameter(QgsProcessingParameterRasterDestination(name, label, None, True, False))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        images = raster_files(self.parameterDefinition("INPUT"), parameters, context)
        if not images:
            raise MapTriageError("no_inputs")
        self._targets = {
            kind: destination(self.parameterDefinition(kind.upper()), parameters, context, f"{images[0].stem}_{kind}")
            for kind in KINDS
        }
        for kind in ("runner_up", "uncertainty"):
            if not self._targets[kind]:
                path = sibling(Path(self._targets["classes"]), kind)
                # No dialog has asked about this file, so only an earlier result gives way.
                if os.path.lexists(path) and not raster_tags(path):
                    raise MapTriageError("in_the_way", path=path)
                self._targets[kind] = str(path)
        return {"image": images[0], "targets": {kind: path for kind, path in self._targets.items() if path}}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        for order, kind in enumerate(_BOTTOM_TO_TOP):
            load_styled(self._targets[kind], context, order)
        return {kind.upper(): path for kind, path in self._targets.items() if path}
