"""The Processing algorithm ``maptriage:estimate``, which estimates accuracy and areas from a stratified sample."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingParameterFileDestination

from ..engine.files.atomic import check_targets, staged, writing
from ..engine.files.paths import absolute
from ..engine.options import TextOptions
from ..ui.i18n import tr
from .accuracy_outputs import accuracy_outputs, accuracy_values
from .algorithm import EngineAlgorithm
from .parameters import table_file


class EstimateAlgorithm(EngineAlgorithm):
    """The "Estimate accuracy from a sample" entry of the Processing toolbox."""

    job = "estimate"
    options = TextOptions

    def displayName(self) -> str:
        return tr("Estimate accuracy from a sample")

    def shortHelpString(self) -> str:
        return tr(
            "Estimates overall, user's and producer's accuracy and class areas from any stratified random sample.\n"
            "The sample has the columns mapped and reference, and stratum if the strata are not the mapped classes. "
            "The strata have stratum and pixels."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.addParameter(table_file("SAMPLE", tr("Sample")))
        self.addParameter(table_file("STRATA", tr("Strata")))
        self.add_options(main=())
        self.addParameter(QgsProcessingParameterFileDestination("OUTPUT", tr("Estimates"), "JSON (*.json)"))
        for output in accuracy_outputs():
            self.addOutput(output)

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        files = {
            name: absolute(self.parameterAsFile(parameters, name.upper(), context)) for name in ("sample", "strata")
        }
        self._target: Path = absolute(self.parameterAsFileOutput(parameters, "OUTPUT", context))
        check_targets([self._target], files.values(), (".json",))
        return files

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        with staged(self._target) as temporary, writing(self._target):
            temporary.write_text(json.dumps(result, indent=1), encoding="utf-8")
        return {"OUTPUT": str(self._target), **accuracy_values(result)}
