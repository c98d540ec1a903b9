"""The Processing algorithm ``maptriage:teach``, which makes a model from photos and a few samples."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterVectorLayer,
)

from ..engine.options import TeachOptions
from ..ui.i18n import tr
from ..ui.layer_inputs.class_rasters import nodata_values
from .algorithm import EngineAlgorithm
from .layers import raster_files
from .parameters import input_folder, legend_file, raster_list


class TeachAlgorithm(EngineAlgorithm):
    """The "Teach a model from samples" entry of the Processing toolbox.

    QGIS has no parameter for a vector layer, a raster layer and a file alike, so each kind of samples has its own.
    """

    job = "teach"
    section = "models"
    options = TeachOptions

    def displayName(self) -> str:
        return tr("Teach a model from samples")

    def shortHelpString(self) -> str:
        return tr(
            "Learns your own legend from a few samples on one or more photos, in a minute or so and without a GPU.\n"
            "Samples are points, lines or polygons with a class field, a class raster, or a reviewed queue. Twenty "
            "points for each class, spread over the photo, are a good start. Give the new model to "
            "“Segment orthophoto” next."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        types = QgsProcessing.SourceType
        self.addParameter(raster_list("IMAGE", optional=False))
        self.addParameter(
            QgsProcessingParameterVectorLayer("SAMPLES", tr("Samples"), [types.TypeVectorAnyGeometry], None, True)
        )
        self.addParameter(
            QgsProcessingParameterMultipleLayers("LABELS", tr("Or class rasters"), types.TypeRaster, None, True)
        )
        self.addParameter(
            QgsProcessingParameterFile(
                "QUEUE", tr("Or a reviewed queue"), optional=True, fileFilter=tr("Queues (*.gpkg *.GPKG)")
            )
        )
        self.addParameter(legend_file())
        self.addParameter(input_folder("MODEL", tr("Model folder to build on"), optional=True))
        self.add_options(main=("class_field",))
        self.parameterDefinition("CLASS_FIELD").setDescription(tr("Class field of the samples"))
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", tr("New model folder")))
        self.addOutput(QgsProcessingOutputNumber("MEAN_F1", tr("Cross-validated mean F1 score")))
        self.addOutput(QgsProcessingOutputString("NEEDS_SAMPLES", tr("Classes that need more samples")))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        options = TeachOptions(**self.option_values(parameters, context))
        images, rasters = (raster_files(self.parameterDefinition(x), parameters, context) for x in ("IMAGE", "LABELS"))
        samples = list(map(str, rasters))
        if (layer := self.vector_layer("SAMPLES", parameters, context)) is not None:
            samples.append(self.vector_source(layer, context, options.class_field))
        queue, legend, model = (self.parameterAsFile(parameters, x, context) for x in ("QUEUE", "LEGEND", "MODEL"))
        if not (samples or queue):
            raise QgsProcessingException(tr("Choose samples, class rasters or a reviewed queue."))
        unlabelled = nodata_values(self.raster_layers("LABELS", parameters, context), None, self.feedback)
        return {
            "images": images,
            "samples": [*samples, *filter(None, [queue])],
            "out": self.parameterAsFileOutput(parameters, "OUTPUT", context),
            "legend": legend or None,
            "model": model or None,
            "nodata": [*options.nodata, *unlabelled],
        }

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        lines = [tr("F1 scores from spatial cross-validation on the samples. This is no audit of the map.")]
        lines += [f"{x['name']}: {'–' if x['f1'] is None else format(x['f1'], '.2f')}" for x in result["classes"]]
        self.feedback.log("\n".join(lines))
        needs = ", ".join(result["needs_samples"])
        return {"OUTPUT": result["model"], "MEAN_F1": result["mean_f1"], "NEEDS_SAMPLES": needs}
