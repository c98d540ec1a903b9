"""The Processing algorithm ``maptriage:check``, which finds where a photo contradicts an existing map."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingOutputVectorLayer,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterVectorLayer,
)

from ..engine.options import CheckOptions
from ..ui.engine_strings import labels
from ..ui.i18n import tr
from ..ui.layer_inputs.map_arguments import map_arguments
from .algorithm import EngineAlgorithm
from .carry_outputs import carry_notice, carry_outputs, carry_values
from .layers import load_layer, raster_files
from .parameters import advanced, input_folder, legend_file, raster_list, table_file


class CheckAlgorithm(EngineAlgorithm):
    """The "Check a map against a photo" entry of the Processing toolbox."""

    job = "check"
    options = CheckOptions

    def displayName(self) -> str:
        return tr("Check a map against a photo")

    def tags(self) -> list[str]:
        return tr("change detection,update,quality control,acceptance,land cover").split(",")

    def shortHelpString(self) -> str:
        job = tr(
            "Learns from a map what each of its classes looks like in the photo, and finds the places that look like "
            "another class. No model is needed. It writes a review queue of those suspected changes, with an audit of "
            "the whole map, and a layer of them."
        )
        layers = tr(
            "Without a legend file, the names and colours in the map's paletted or categorised style are its legend. "
            "The layer's no data values, encoding, filter and unsaved edits are used too."
        )
        return f"{job}\n{layers}"

    def initAlgorithm(self, config: Any = None) -> None:
        raster, polygons = QgsProcessing.SourceType.TypeRaster, QgsProcessing.SourceType.TypeVectorPolygon
        self.addParameter(QgsProcessingParameterVectorLayer("MAP", tr("Polygon map"), [polygons], None, True))
        self.addParameter(QgsProcessingParameterMultipleLayers("CLASSES", tr("Or class rasters"), raster, None, True))
        self.addParameter(raster_list("IMAGE", optional=False))
        self.add_options(
            main=("class_field", "min_change", "audit", "audit_per_sheet", "reviewers", "assign", "auditors")
        )
        self.addParameter(advanced(legend_file()))
        self.addParameter(advanced(input_folder("MODEL", tr("Model folder for a second opinion"), optional=True)))
        self.addParameter(advanced(table_file("LEGEND_MAP", labels()["legend_map"], optional=True)))
        self.addParameter(QgsProcessingParameterBoolean("LOAD", tr("Open the results in the project"), True))
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", tr("Folder for the queue")))
        self.addOutput(QgsProcessingOutputVectorLayer("QUEUE", tr("Review queue")))
        self.addOutput(QgsProcessingOutputVectorLayer("CHANGES", tr("Suspected changes")))
        self.addOutput(QgsProcessingOutputNumber("SUSPECTED", tr("Number of suspected changes")))
        self.addOutput(QgsProcessingOutputString("UNCLEAR_CLASSES", tr("Classes that the photo does not tell apart")))
        for output in carry_outputs():
            self.addOutput(output)

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        options = CheckOptions(**self.option_values(parameters, context))
        self._folder = self.parameterAsFileOutput(parameters, "OUTPUT", context)
        self._load = self.parameterAsBoolean(parameters, "LOAD", context)
        files, photos = (raster_files(self.parameterDefinition(x), parameters, context) for x in ("CLASSES", "IMAGE"))
        names = ("legend", "legend_map", "model")
        given = {name: self.parameterAsFile(parameters, name.upper(), context) or None for name in names}
        layers = self.raster_layers("CLASSES", parameters, context), self.vector_layer("MAP", parameters, context)
        copies = Path(self._folder, "map")
        maps, reading = map_arguments({**vars(options), **given}, files, *layers, copies, context, self.feedback)
        return {**given, **reading, "maps": maps, "image": photos, "out": self._folder}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        if self._load:
            load_layer(result["queue"], tr("Review queue"), context, 10)
            load_layer(result["changes"], tr("Suspected changes"), context, 9)
        if carried := result["carried"]:
            self.feedback.inform(carry_notice(carried))
        found = {"SUSPECTED": result["suspected"], "UNCLEAR_CLASSES": ", ".join(result["unclear_classes"])}
        layers = {"QUEUE": result["queue"], "CHANGES": result["changes"]}
        return {"OUTPUT": self._folder, **layers, **found, **carry_values(carried)}
