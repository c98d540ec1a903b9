"""The Processing algorithm ``maptriage:segment``, which maps the land cover of one raster layer."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCsException,
    QgsFeatureRequest,
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingOutputRasterLayer,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
)

from ..engine.errors import MapTriageError
from ..engine.options import SegmentOptions
from ..engine.rasters.tags import KINDS, sibling
from ..ui.canvas.crs_transform import bounds_of
from ..ui.engine_strings import labels
from ..ui.i18n import tr
from ..ui.layer_export import LayerExport, with_export
from ..ui.layer_inputs.vector_sources import copy_features
from ..ui.layer_nodata import LayerNodata
from ..ui.layer_sources import is_export, needs_export
from ..ui.setup.engine import job
from ..ui.styles import raster_tags
from .algorithm import EngineAlgorithm
from .feedback import ProcessingFeedback
from .layers import destination, load_styled, raster_files
from .parameters import advanced, model_list

_BOTTOM_TO_TOP = ("probabilities", "runner_up", "classes", "uncertainty")
_UNCHECKED = QgsFeatureRequest.InvalidGeometryCheck.GeometryNoCheck


class SegmentAlgorithm(EngineAlgorithm):
    """The "Segment orthophoto" entry of the Processing toolbox."""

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
            "Any raster layer will do. A web map (WMS, WMTS, XYZ) needs an extent or a mask layer, and that part of it "
            "is saved beside the classes.\n"
            "The starter model is for trying the tool. For production, train a model on your own imagery."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.addParameter(QgsProcessingParameterRasterLayer("INPUT", tr("Orthophoto")))
        self.addParameter(QgsProcessingParameterExtent("EXTENT", labels()["extent"], None, True))
        polygons = [QgsProcessing.SourceType.TypeVectorPolygon]
        self.addParameter(QgsProcessingParameterFeatureSource("MASK", labels()["mask"], polygons, None, True))
        self.add_options(main=("model", "resolution"), omitted=("probabilities", "extent", "mask"))
        self.addParameter(advanced(model_list("MORE_MODELS", tr("Models to average it with (their card.json)"))))
        self.addOutput(QgsProcessingOutputRasterLayer("PHOTO", tr("Orthophoto")))
        for name, label in (("CLASSES", tr("Classes")), ("UNCERTAINTY", tr("Uncertainty"))):
            self.addParameter(QgsProcessingParameterRasterDestination(name, label))
        for name, label in (("RUNNER_UP", tr("Runner-up classes")), ("PROBABILITIES", tr("Class probabilities"))):
            self.addParameter(QgsProcessingParameterRasterDestination(name, label, None, True, False))

    def option_values(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        values = super().option_values(parameters, context)
        more = self.parameterAsFileList(parameters, "MORE_MODELS", context)
        return {**values, "model": [model for model in (values["model"], *more) if model]}

    def prepareAlgorithm(self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: Any) -> bool:
        """Read the layers, which is safe only here, in their own thread.

        An error is kept and raised later by ``arguments``, since QGIS would garble one that is raised here.
        """
        self._export: LayerExport | None = None
        self._error: MapTriageError | None = None
        try:
            self._prepare(parameters, context)
        except MapTriageError as error:
            self._error = error
        return True

    def _prepare(self, parameters: dict[str, Any], context: QgsProcessingContext) -> None:
        """Convert the extent and mask to the photo's CRS, and plan an export if the engine cannot read the layer."""
        layer = self.parameterAsRasterLayer(parameters, "INPUT", context)
        crs = QgsCoordinateReferenceSystem() if layer is None else layer.crs()
        box = None
        self._area: dict[str, Any] = {}
        try:
            if parameters.get("EXTENT"):
                box = self.parameterAsExtent(parameters, "EXTENT", context, crs)
                self._area["extent"] = bounds_of(box)
            if (mask := self.parameterAsSource(parameters, "MASK", context)) is not None:
                request = QgsFeatureRequest().setDestinationCrs(crs, context.transformContext()).setNoAttributes()
                polygons = mask.materialize(request.setInvalidGeometryCheck(_UNCHECKED))
                # They are in the photo's coordinates now, even where only QGIS knows its CRS.
                polygons.setCrs(QgsCoordinateReferenceSystem())
                self._area["mask"] = copy_features(polygons, context)
                box = polygons.extent() if box is None else box.intersect(polygons.extent())
            elif parameters.get("MASK"):
                raise MapTriageError("not_polygons", path=parameters["MASK"])
        except QgsCsException as error:
            raise MapTriageError("crs_unreachable", path=labels()["extent"], other=layer.name()) from error
        options = SegmentOptions(**self.option_values(parameters, context), **self._area)
        nodata = None if layer is None else LayerNodata.of(layer)
        self._notices = nodata.notices() if nodata else []
        self._nodata = nodata.option(options.nodata) if nodata else list(options.nodata)
        if layer is not None and layer.isValid() and needs_export(layer):
            self._export = LayerExport(layer, box, options.resolution, next(iter(options.model), None))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        if self._error:
            raise self._error
        photo = self.parameterDefinition("INPUT")
        images = [self._export.path] if self._export else raster_files(photo, parameters, context)
        if not images:
            raise MapTriageError("no_inputs")
        self._targets = {
            kind: destination(self.parameterDefinition(kind.upper()), parameters, context, f"{images[0].stem}_{kind}")
            for kind in KINDS
        }
        for kind in ("runner_up", "uncertainty"):
            if not self._targets[kind]:
                self._put_beside_classes(kind, raster_tags)
        if self._export:
            self._put_beside_classes("photo", is_export)
        self._photo = self._targets.get("photo", str(images[0]))
        self.feedback.inform(*self._notices)
        targets = {key: path for key, path in self._targets.items() if path}
        return {"image": images[0], "targets": targets, "nodata": self._nodata, **self._area}

    def _put_beside_classes(self, kind: str, is_ours: Callable[[Path], object]) -> None:
        """Place the output ``kind`` beside the class raster.

        No dialog has asked the user about this file, so it replaces only a file for which ``is_ours`` is true.
        """
        path = sibling(Path(self._targets["classes"]), kind)
        if os.path.lexists(path) and not is_ours(path):
            raise MapTriageError("in_the_way", path=path)
        self._targets[kind] = str(path)

    def launch(self, arguments: dict[str, Any], feedback: ProcessingFeedback) -> dict[str, Any]:
        return dict(with_export(self._export, job(self.job, arguments))(feedback))

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        for order, kind in enumerate(_BOTTOM_TO_TOP):
            load_styled(self._targets[kind], context, order)
        return {**{kind.upper(): path for kind, path in self._targets.items() if path}, "PHOTO": self._photo}
