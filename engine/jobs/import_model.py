"""The ``import-model`` job."""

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
    """``classes`` are the legend's names. ``dropout`` is ``None`` for a model without MC passes."""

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
    """Save the model that another library saved in ``source`` as the model folder ``out``.

    ``source`` is a folder of transformers or segmentation-models-pytorch, a hub id as ``org/name@revision``, a bare
    state dict, or a Deepness ONNX file. ``legend`` is a CSV or a ``class_mappings.json`` with the classes in the order
    of the network's outputs. ``options`` are the flags of ``maptriage import-model``, with underscores.
    """
    settings = ImportOptions(**options)
    progress = Progress.of(feedback)
    folder = absolute(out)
    with folder_for_outputs(folder):
        progress.part(0, 0.7, "Loading the model").report(0)
        found = locate_model(source, settings.revision)
        if found.is_ours():
            raise MapTriageError("already_imported", path=found.required(CARD).parent)
        model = foreign_model(found, legend or None, settings)
        model.protect_from(folder, model.card)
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
