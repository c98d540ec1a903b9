"""The Processing algorithm ``maptriage:apply``, which writes the map with the reviewers' corrections."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingOutputFile,
    QgsProcessingOutputMultipleLayers,
    QgsProcessingOutputNumber,
    QgsProcessingOutputRasterLayer,
    QgsProcessingOutputVectorLayer,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterVectorLayer,
)

from ..engine.options import ApplyOptions
from ..ui.i18n import tr
from .base_queue import QueueInputAlgorithm
from .layers import load_layer, raster_files
from .parameters import advanced, raster_list

_MAX_RASTERS_LOADED = 20


class ApplyAlgorithm(QueueInputAlgorithm):
    """The "Apply corrections" entry of the Processing toolbox."""

    job = "apply"
    options = ApplyOptions

    def displayName(self) -> str:
        return tr("Apply corrections")

    def shortHelpString(self) -> str:
        files = tr(
            "Writes the map with all reviewers' corrections: a raster for each sheet, the same map as polygons without "
            "gaps, the changes with who made them and when, and a final check. The original rasters stay as they are."
        )
        polygons = tr("A polygon map gets a corrected copy instead, which keeps its ids, attributes and outlines.")
        options = tr(
            "The minimum mapping unit, the smoothing and the right angles affect the polygons only. Drawn edges stay "
            "as they were drawn."
        )
        return f"{files}\n{polygons}\n{options}"

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_queue()
        self.add_options(
            main=(
                "polygons",
                "min_area",
                "simplify",
                "square",
                "dissolve",
                "id_field",
                "area_field",
                "format",
                "dataset",
            )
        )
        self.addParameter(advanced(raster_list("IMAGE")))
        geometry_types = [QgsProcessing.SourceType.TypeVectorPolygon]
        moved = QgsProcessingParameterVectorLayer(
            "POLYGON_MAP", tr("Polygon map, if it has moved"), geometry_types, None, True
        )
        self.addParameter(advanced(moved))
        self.addParameter(QgsProcessingParameterBoolean("LOAD", tr("Open the results in the project"), True))
        self.add_folder()
        self.addOutput(QgsProcessingOutputRasterLayer("CORRECTED", tr("Corrected raster of the first sheet")))
        self.addOutput(QgsProcessingOutputMultipleLayers("RASTERS", tr("Corrected rasters")))
        self.addOutput(QgsProcessingOutputVectorLayer("MAP", tr("Corrected polygons")))
        self.addOutput(QgsProcessingOutputVectorLayer("CHANGES", tr("Changes")))
        self.addOutput(QgsProcessingOutputNumber("CHANGED_PIXELS", tr("Changed pixels")))
        self.addOutput(QgsProcessingOutputVectorLayer("EXPORT", tr("Polygons in the other format")))
        self.addOutput(QgsProcessingOutputFile("CHECK", tr("Final check")))
        self.addOutput(QgsProcessingOutputVectorLayer("FAULTS", tr("Faults")))
        self.addOutput(QgsProcessingOutputNumber("FAULT_COUNT", tr("Number of faults")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        self._load = self.parameterAsBoolean(parameters, "LOAD", context)
        photos = raster_files(self.parameterDefinition("IMAGE"), parameters, context)
        arguments = super().arguments(parameters, context)
        if (moved := self.vector_layer("POLYGON_MAP", parameters, context)) is not None:
            # The queue knows the encoding that the map was read with.
            arguments["classes"].append(self.vector_source(moved, context, "").partition("|encoding=")[0])
        return {**arguments, "image": photos}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        rasters, polygons, changes = result["rasters"], result["polygons"], result["changes"]
        copies = [f"{path}|layername={name}" for path, name in zip(result["copies"], result["copy_layers"])]
        polygons, check = next(iter(copies), polygons), result["check"] or {}
        if self._load:
            for path in rasters[:_MAX_RASTERS_LOADED]:
                load_layer(path, Path(path).stem, context, 0)
            for source in copies:
                load_layer(source, Path(source.partition("|")[0]).name, context, 1)
            if polygons and not copies:
                load_layer(polygons, tr("Corrected polygons"), context, 1)
            load_layer(changes, tr("Changes"), context, 2)
            if check.get("faults"):
                load_layer(check["layer"], tr("Faults"), context, 3)
        layers = {"CORRECTED": rasters[0], "RASTERS": rasters, "MAP": polygons, "CHANGES": changes}
        layers["EXPORT"] = next(iter(result["exports"]), None)
        checked = {"CHECK": check.get("page"), "FAULTS": check.get("layer"), "FAULT_COUNT": check.get("faults")}
        return {"OUTPUT": self.folder, **layers, **checked, "CHANGED_PIXELS": result["changed_pixels"]}
