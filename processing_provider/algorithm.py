"""What the algorithms share: options from the engine's classes, and a job in the engine's process."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any, ClassVar

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
)
from qgis.PyQt.QtGui import QIcon

from ..engine.errors import Cancelled, MapTriageError
from ..engine.option_specs import Options
from ..ui.engine_strings import message_text
from ..ui.i18n import ICON, tr
from ..ui.layer_sources import crs_is_overridden
from ..ui.setup.engine import job
from .feedback import ProcessingFeedback
from .parameters import advanced, option_parameter, option_value


class Algorithm(QgsProcessingAlgorithm):
    job: ClassVar[str]
    section: ClassVar[str] = "review"

    def name(self) -> str:
        return self.job

    def groupId(self) -> str:
        return self.section

    def group(self) -> str:
        names = {"review": tr("Map and review"), "models": tr("Models and datasets"), "engine": tr("Engine")}
        return names[self.section]

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def createInstance(self) -> Algorithm:
        return type(self)()

    def work(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: ProcessingFeedback
    ) -> dict[str, Any]:
        raise NotImplementedError

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        try:
            return self.work(parameters, context, ProcessingFeedback(feedback))
        except MapTriageError as error:
            raise QgsProcessingException(message_text(error.code, error.params)) from None
        except Cancelled:
            return {}


class EngineAlgorithm(Algorithm):
    """A subclass names its job and options, turns parameters into arguments, and the result into outputs."""

    options: ClassVar[type[Options]]
    replaces: ClassVar[bool] = True
    """QGIS's algorithms replace their outputs. One whose output took hours must be told to."""

    def add_options(self, main: Collection[str], omitted: Collection[str] = ()) -> None:
        """Add every option as a parameter. Those not in ``main`` are advanced. A cluster is for the command alone."""
        specs = self.options.specs()
        specs["overwrite"] = replace(specs.pop("overwrite"), default=self.replaces)
        self._generated = (*main, *(name for name in specs if name not in (*main, *omitted, "scheduler")))
        for name in self._generated:
            parameter = option_parameter(name, specs[name])
            self.addParameter(parameter if name in main else advanced(parameter))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        """The job's arguments besides its options."""
        raise NotImplementedError

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        raise NotImplementedError

    def option_values(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {
            name: option_value(parameter, spec, parameters, context)
            for name, spec in self.options.specs().items()
            if name in self._generated and (parameter := self.parameterDefinition(name.upper()))
        }

    def work(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: ProcessingFeedback
    ) -> dict[str, Any]:
        options = self.option_values(parameters, context)
        # Checked here too, so that a typing error does not wait for the engine to start.
        self.options(**options)
        arguments = {**options, **self.arguments(parameters, context)}
        for layer in self._layers_with_own_crs(parameters, context):
            feedback.warning("layer_crs", {"name": layer.name()}, "")
        return self.outputs(self.launch(arguments, feedback), context)

    def launch(self, arguments: dict[str, Any], feedback: ProcessingFeedback) -> dict[str, Any]:
        return dict(job(self.job, arguments)(feedback))

    def _layers_with_own_crs(self, parameters: dict[str, Any], context: QgsProcessingContext) -> list[QgsMapLayer]:
        names = [
            name for name in ("INPUT", "CLASSES") if (x := self.parameterDefinition(name)) and not x.isDestination()
        ]
        layers = [layer for name in names for layer in self.parameterAsLayerList(parameters, name, context)]
        return list(filter(crs_is_overridden, layers))
