"""The Processing algorithm ``maptriage:importmodel``, which makes a model folder from a third-party model."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
    QgsProcessingParameterFolderDestination,
)

from ..engine.options import ImportOptions
from ..ui.engine_strings import labels
from ..ui.i18n import tr
from .algorithm import EngineAlgorithm
from .parameters import input_folder, legend_file


class ImportModelAlgorithm(EngineAlgorithm):
    """The "Import a model" entry of the Processing toolbox.

    QGIS has no parameter that browses for both a file and a folder, so there are two. Either takes any source.
    """

    job = "import_model"
    section = "models"
    options = ImportOptions
    overwrite_by_default = False

    def name(self) -> str:
        return "importmodel"

    def displayName(self) -> str:
        return tr("Import a model")

    def shortHelpString(self) -> str:
        return tr(
            "Makes a model folder from a SegFormer or Mask2Former of Hugging Face, a model of "
            "segmentation-models-pytorch, a state dict of one of the paper's networks, or a Deepness ONNX file.\n"
            "Type a model on the hub as org/name@revision. No code in a model is ever run. Give the new model to "
            "“Calibrate a model” next."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        models = tr("Models (*.onnx *.pt *.pth *.ckpt *.bin *.safetensors);;All files (*)")
        self.addParameter(
            QgsProcessingParameterFile("SOURCE", tr("Model file or hub id"), optional=True, fileFilter=models)
        )
        self.addParameter(input_folder("FOLDER", tr("Or a folder from save_pretrained"), optional=True))
        legend = legend_file()
        legend.setHelp(tr("A CSV or a class_mappings.json, in the order of the model's outputs. Default: its own."))
        self.addParameter(legend)
        self.add_options(main=("resolution",))
        self.parameterDefinition("RESOLUTION").setDescription(tr("Resolution in metres"))
        self.parameterDefinition("REVISION").setDescription(tr("Revision on the hub"))
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", tr("New model folder")))
        self.addOutput(QgsProcessingOutputString("ARCHITECTURE", labels()["architecture"]))

    def arguments(self, parameters: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        given = [path for name in ("SOURCE", "FOLDER") if (path := self.parameterAsFile(parameters, name, context))]
        if len(given) != 1:
            raise QgsProcessingException(tr("Choose either a model file or hub id, or a folder."))
        legend = self.parameterAsFile(parameters, "LEGEND", context) or None
        return {"source": given[0], "out": self.parameterAsFileOutput(parameters, "OUTPUT", context), "legend": legend}

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {"OUTPUT": result["model"], "ARCHITECTURE": result["architecture"]}
