"""The ``import-model`` job: converts another library's model into a MapTriage model folder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.atomic import folder_for_outputs
from ..files.paths import AnyPath, absolute
from ..models.save_load import finished_card, foreign_model, save_model, weights_name
from ..models.sources import CARD, locate_model
from ..options import ImportOptions
from ..progress import Feedback, Progress
from .signatures import takes_options


@dataclass(frozen=True)
class ImportResult:
    """The result of ``import_model``.

    Attributes:
        model: The model folder.
        architecture: The network's architecture, such as ``unet``, ``segformer`` or ``onnx``.
        backbone: The name of the encoder. It is empty for an ONNX model.
        classes: The names of the legend's classes, in the order of the network's outputs.
        bands: The number of input bands.
        dropout: The rate of the MC dropout, or None for a model without MC passes.
        resolution: The pixel size that the model expects, in metres, or None if it is unknown.
        skipped: True if the folder already held this imported model, so that nothing was written.
    """

    model: Path
    architecture: str
    backbone: str
    classes: list[str]
    bands: int
    dropout: float | None
    resolution: float | None
    skipped: bool


@takes_options(ImportOptions)
def import_model(
    source: AnyPath, out: AnyPath, *, legend: AnyPath | None = None, feedback: Feedback | None = None, **options: Any
) -> ImportResult:
    """Convert a model that another library saved into a MapTriage model folder.

    No code from the source is run. Anything that had to be assumed, such as the normalisation, causes a warning and is
    noted in the model card.

    Args:
        source: A folder that transformers or segmentation-models-pytorch saved, a Hugging Face hub id as
            ``org/name@revision``, a bare state dict, or a Deepness ONNX file.
        out: The model folder to write.
        legend: A legend file, such as a CSV or a QGIS style, or the name of a built-in legend, with the classes in the
            order of the network's outputs. If its names are the source's own, they are matched by name. By default, the
            source's classes are used.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The folder, and a description of the model.

    Raises:
        MapTriageError: The source cannot be read, is not supported or is already a MapTriage model, the legend does not
            fit it, or ``out`` holds another model and ``overwrite`` is not set.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings = ImportOptions(**options)
    progress = Progress.of(feedback)
    folder = absolute(out)
    with folder_for_outputs(folder):
        progress.part(0, 0.7, "Loading the model").report(0)
        located = locate_model(source, settings.revision)
        if located.is_maptriage_model():
            raise MapTriageError("already_imported", path=located.required(CARD).parent)
        model = foreign_model(located, legend or None, settings)
        model.require_not_overwritten(folder, model.card)
        card = model.card.model_copy(update={"importing": {**model.card.importing, "signature": model.hash}})
        saving = progress.part(0.7, 1, f"Writing {folder.name}")
        saving.report(0)
        finished = finished_card(folder, "importing", model.hash, settings.overwrite, weights_name(card))
        for notice in model.notices:
            progress.warn(notice)
        if not finished:
            saving.report(0.5)
            save_model(folder, card, model.weights())
    progress.finish()
    dropout = card.dropout if model.network.has_passes else None
    facts = card.architecture, card.backbone, model.legend.names, len(card.bands), dropout, card.resolution
    return ImportResult(folder, *facts, skipped=finished is not None)
