"""The base class of the algorithms that read a dataset of labelled tiles."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from qgis.core import QgsProcessing, QgsProcessingContext, QgsProcessingException, QgsProcessingParameterVectorLayer

from ..ui.engine_strings import labels
from ..ui.i18n import tr
from .algorithm import EngineAlgorithm
from .parameters import advanced, input_folder, legend_file, table_file


class DatasetAlgorithm(EngineAlgorithm):
    """An algorithm whose input is a dataset, given as a folder or as a manifest.

    QGIS has no parameter that browses for both, so there are two.
    """

    section = "models"

    def add_dataset(self) -> None:
        self.addParameter(input_folder("DATASET", tr("Dataset folder"), optional=True))
        self.addParameter(table_file("MANIFEST", tr("Or a manifest"), optional=True))

    def add_legend(self, optional: bool) -> None:
        legend = legend_file(optional)
        legend.setHelp(tr("A CSV with code and name, a QGIS style or a colour map. Type aihub for the paper's legend."))
        self.addParameter(legend)

    def add_options(self, main: Collection[str], omitted: Collection[str] = ()) -> None:
        polygons = [QgsProcessing.SourceType.TypeVectorPolygon]
        self.addParameter(
            advanced(QgsProcessingParameterVectorLayer("LABELS", labels()["labels"], polygons, None, True))
        )
        super().add_options(main, (*omitted, "labels"))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        given = [path for name in ("DATASET", "MANIFEST") if (path := self.parameterAsFile(parameters, name, context))]
        if len(given) != 1:
            raise QgsProcessingException(tr("Choose either a dataset folder or a manifest."))
        layer = self.vector_layer("LABELS", parameters, context)
        field = self.parameterAsString(parameters, "LABEL_FIELD", context)
        arguments = {
            "dataset": given[0],
            "labels": None if layer is None else self.vector_source(layer, context, field),
        }
        if self.parameterDefinition("LEGEND"):
            arguments["legend"] = self.parameterAsFile(parameters, "LEGEND", context) or None
        self.target = self.parameterAsFileOutput(parameters, "OUTPUT", context)
        return {**arguments, "out": self.target}
