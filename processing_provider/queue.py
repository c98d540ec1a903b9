"""The Processing algorithm ``maptriage:queue``, which ranks the units of a map for review."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterVectorDestination,
    QgsProcessingParameterVectorLayer,
)

from ..engine.options import MapQueueOptions, QueueOptions
from ..ui.engine_strings import labels
from ..ui.i18n import tr
from ..ui.layer_inputs.map_arguments import map_arguments
from .algorithm import EngineAlgorithm
from .carry_outputs import carry_notice, carry_outputs, carry_values
from .layers import destination, load_styled, raster_files
from .parameters import advanced, legend_file, raster_list, table_file

_ABOVE_RASTERS = 10


class QueueAlgorithm(EngineAlgorithm):
    """The "Build review queue" entry of the Processing toolbox."""

    job = "queue"
    options = MapQueueOptions

    def displayName(self) -> str:
        return tr("Build review queue")

    def tags(self) -> list[str]:
        return tr("quality control,review,rank,triage,uncertainty,tiles").split(",")

    def shortHelpString(self) -> str:
        ours = tr(
            "Cuts one or many class rasters into tiles or polygons, ranks them for review, and draws the audit.\n"
            "expected-error ranks by the wrong area that a unit is expected to hold, per unit of effort. paper ranks "
            "by an uncertainty measure over the foreground. boundary ranks by class boundaries, and needs no "
            "uncertainty. random is a baseline.\n"
            "Rasters from “Segment orthophoto” know their uncertainty raster, photo and legend, so those can stay "
            "empty. A queue that has review decisions is never replaced."
        )
        others = tr(
            "A third-party map may be class rasters or a polygon layer. With probability rasters, from “Segment "
            "orthophoto” or any other tool, it is ranked by how far the model disagrees. Without any, it is ranked by "
            "boundary. Probability rasters alone give the map of their likeliest classes."
        )
        layers = tr(
            "Without a legend file, the names and colours in the map's paletted or categorised style are its legend. "
            "The layer's no data values, encoding, filter and unsaved edits are used too."
        )
        return f"{ours}\n{others}\n{layers}"

    def initAlgorithm(self, config: Any = None) -> None:
        raster, polygons = QgsProcessing.SourceType.TypeRaster, QgsProcessing.SourceType.TypeVectorPolygon
        self.addParameter(QgsProcessingParameterMultipleLayers("CLASSES", tr("Class rasters"), raster, None, True))
        self.addParameter(raster_list("UNCERTAINTY"))
        self.addParameter(QgsProcessingParameterVectorLayer("MAP", tr("Or a polygon map"), [polygons], None, True))
        self.addParameter(raster_list("PROBABILITY_RASTER"))
        main = "unit", "policy", "tile_size", "audit", "audit_per_sheet", "reviewers", "assign", "auditors", "carry"
        self.add_options(main=main, omitted=("units",))
        self.addParameter(QgsProcessingParameterVectorLayer("UNITS", labels()["units"], [polygons], None, True))
        self.addParameter(advanced(raster_list("CONFIDENCE")))
        band = QgsProcessingParameterNumber("CONFIDENCE_BAND", labels()["confidence_band"], minValue=1)
        self.addParameter(advanced(band))
        self.addParameter(advanced(raster_list("IMAGE")))
        self.addParameter(advanced(legend_file()))
        self.addParameter(advanced(table_file("LEGEND_MAP", labels()["legend_map"], optional=True)))
        by_feature = QgsProcessingParameterBoolean("BY_FEATURE", tr("Review a polygon map feature by feature"), True)
        self.addParameter(advanced(by_feature))
        self.addParameter(QgsProcessingParameterVectorDestination("OUTPUT", tr("Review queue"), polygons))
        self.addOutput(QgsProcessingOutputNumber("UNIT_COUNT", tr("Units in the queue")))
        self.addOutput(QgsProcessingOutputNumber("EXPECTED_ERRORS", tr("Expected wrong pixels")))
        for output in carry_outputs():
            self.addOutput(output)

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        options = MapQueueOptions(**self.option_values(parameters, context))
        self._target = destination(self.parameterDefinition("OUTPUT"), parameters, context, "queue")
        arguments: dict[str, Any] = {
            name: raster_files(self.parameterDefinition(name.upper()), parameters, context)
            for name in ("classes", "uncertainty", "image", "probability_raster", "confidence")
        }
        if band := self.parameterAsInt(parameters, "CONFIDENCE_BAND", context):
            arguments["confidence"] = [f"{path}|band={band}" for path in arguments["confidence"]]
        for name in ("legend", "legend_map"):
            arguments[name] = self.parameterAsFile(parameters, name.upper(), context) or None
        units = self.vector_layer("UNITS", parameters, context)
        arguments["units"] = None if units is None else self.vector_source(units, context)
        rasters, polygons = (
            self.raster_layers("CLASSES", parameters, context),
            self.vector_layer("MAP", parameters, context),
        )
        given, copies = {**vars(options), **arguments}, Path(self._target).with_name(f"{Path(self._target).stem}_map")
        sources, reading = map_arguments(given, arguments["classes"], rasters, polygons, copies, context, self.feedback)
        arguments.update(reading, classes=sources)
        if polygons is not None and self.parameterAsBoolean(parameters, "BY_FEATURE", context):
            arguments["unit"] = None
        # The dialog cannot leave the policy open, so its default counts as no choice.
        if options.policy == QueueOptions.policy:
            arguments["policy"] = None
        return {**arguments, "out": self._target}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        load_styled(self._target, context, _ABOVE_RASTERS)
        if carried := result["carried"]:
            self.feedback.inform(carry_notice(carried))
        counts = {"UNIT_COUNT": result["units"], "EXPECTED_ERRORS": result["expected_errors"]}
        return {"OUTPUT": self._target, **counts, **carry_values(carried)}
