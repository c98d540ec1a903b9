"""Base classes of the algorithms, which turn options into parameters and run jobs in the engine's process."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from qgis.core import (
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
from ..ui.layer_inputs.vector_sources import vector_source
from ..ui.layer_nodata import LayerNodata
from ..ui.layer_sources import crs_is_overridden, needs_export
from ..ui.open_layers import run_releasing_layers
from ..ui.setup.engine import job
from .feedback import ProcessingFeedback
from .layers import raster_layers
from .parameters import advanced, option_parameter, option_value

_INPUTS_WITHOUT_NODATA = ("UNCERTAINTY", "PROBABILITY_RASTER", "CONFIDENCE", "IMAGE")
_RASTER_INPUTS = ("INPUT", "CLASSES", "REFERENCE", *_INPUTS_WITHOUT_NODATA)


class Algorithm(QgsProcessingAlgorithm):
    """The base of all MapTriage algorithms. It translates errors, and returns no outputs when cancelled.

    ``job`` is the job's name and by default the algorithm's id. ``section`` is the id of its group in the toolbox.
    """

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

    def run_job(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: ProcessingFeedback
    ) -> dict[str, Any]:
        """Do the algorithm's work and return its outputs. It may raise ``MapTriageError`` or ``Cancelled``."""
        raise NotImplementedError

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        try:
            return self.run_job(parameters, context, ProcessingFeedback(feedback))
        except MapTriageError as error:
            raise QgsProcessingException(message_text(error.code, error.params)) from None
        except Cancelled:
            return {}


class EngineAlgorithm(Algorithm):
    """An algorithm that runs one engine job in a child process.

    A subclass sets ``job`` and ``options``, and implements ``arguments`` and ``outputs``. Both can write to the log
    through ``feedback``.
    """

    feedback: ProcessingFeedback
    options: ClassVar[type[Options]]
    overwrite_by_default: ClassVar[bool] = True
    """QGIS's algorithms replace their outputs without asking. This is false where an output can take hours to make."""

    def add_options(self, main: Collection[str], omitted: Collection[str] = ()) -> None:
        """Add a parameter for each option that is not ``omitted``. Those not in ``main`` are advanced.

        ``scheduler`` is always left out, because QGIS does not run jobs on a cluster.
        """
        specs = self.options.specs()
        if "overwrite" in specs:
            specs["overwrite"] = replace(specs.pop("overwrite"), default=self.overwrite_by_default)
        self._option_names = (*main, *(name for name in specs if name not in (*main, *omitted, "scheduler")))
        for name in self._option_names:
            parameter = option_parameter(name, specs[name])
            self.addParameter(parameter if name in main else advanced(parameter))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        """Return the job's keyword arguments. They are added to the options, and replace any of the same name."""
        raise NotImplementedError

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        """Return the algorithm's outputs, given the fields of the job's result."""
        raise NotImplementedError

    def option_values(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        """Return the values of the parameters that ``add_options`` added, by option name."""
        return {
            name: option_value(parameter, spec, parameters, context)
            for name, spec in self.options.specs().items()
            if name in self._option_names and (parameter := self.parameterDefinition(name.upper()))
        }

    def run_job(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: ProcessingFeedback
    ) -> dict[str, Any]:
        self.feedback, options = feedback, self.option_values(parameters, context)
        # Checked here too, so that a typing error does not wait for the engine to start.
        self.options(**options)
        arguments = {**options, **self.arguments(parameters, context)}
        self._warn_of_unused_settings(parameters, context)
        return self.outputs(run_releasing_layers(lambda _: self.launch(arguments, feedback), feedback), context)

    def launch(self, arguments: dict[str, Any], feedback: ProcessingFeedback) -> dict[str, Any]:
        """Run the job in the engine's Python, and return the fields of its result."""
        return dict(job(self.job, arguments)(feedback))

    def raster_layers(self, name: str, parameters: dict[str, Any], context: QgsProcessingContext) -> list[Any]:
        """Return the raster layers of the input ``name``. There are none if the algorithm has no such input."""
        parameter = self.parameterDefinition(name)
        return [] if not parameter or parameter.isDestination() else raster_layers(parameter, parameters, context)

    def vector_layer(self, name: str, parameters: dict[str, Any], context: QgsProcessingContext) -> Any:
        """Return the vector layer of the input ``name``, or None if it is empty. One that does not open is refused."""
        layer = self.parameterAsVectorLayer(parameters, name, context)
        if layer is None and parameters.get(name):
            raise QgsProcessingException(self.invalidSourceError(parameters, name))
        return layer

    def vector_source(
        self, layer: Any, context: QgsProcessingContext, class_field: str | None = None, lasting: Path | None = None
    ) -> str:
        """Return a vector layer as ``vector_sources.vector_source`` does, and log how it is handed over."""
        return vector_source(layer, context, self.feedback, class_field, lasting)

    def _warn_of_unused_settings(self, parameters: dict[str, Any], context: QgsProcessingContext) -> None:
        """Warn of each raster layer's CRS or nodata setting that only QGIS has, and that the job does not get."""
        for name in _RASTER_INPUTS:
            for layer in self.raster_layers(name, parameters, context):
                if crs_is_overridden(layer) and not (name == "INPUT" and needs_export(layer)):
                    self.feedback.warn(MapTriageError("layer_crs", name=layer.name()))
                if name in _INPUTS_WITHOUT_NODATA and LayerNodata.of(layer):
                    self.feedback.warn(MapTriageError("layer_nodata_unused", name=layer.name()))
