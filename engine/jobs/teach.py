"""The ``teach`` job: from photos and a few samples in any legend to a model that ``segment`` runs."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ... import __version__
from ..errors import MapTriageError
from ..files.atomic import folder_for_outputs, signature
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..inference.devices import Device, memory_guard
from ..legend import Legend, find_legend
from ..models.card import ModelCard
from ..models.save_load import finished_card, save_model
from ..options import TeachOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from ..teaching.cross_validation import ClassScore, class_scores, held_out_scores, spatial_folds
from ..teaching.fitting import fit
from ..teaching.hyperparameters import DEFAULTS
from ..teaching.labelled_pixels import LabelledPixels
from ..teaching.photos import open_photos
from ..teaching.sample_files import labelled_pixels, legend_of, open_samples
from ..teaching.session import TeachingSession, load_base
from ..teaching.taught_model import build_model, with_earlier
from ..teaching.tuning import tune
from .signatures import takes_options

_CACHE_MB = 64
"""The size of the feature cache. The job visits each block about once, so it needs less than the dock."""


@dataclass(frozen=True)
class TeachResult:
    """The model that ``teach`` saved, and its spatially cross-validated scores.

    The scores are no audit. They say how well the samples predict each other, and the samples were not drawn at random.

    Attributes:
        model: The model folder, which ``segment`` takes as ``model``.
        classes: The score of each class of the legend.
        mean_f1: The mean F1 score of the classes that have one, or None if none has.
        needs_samples: The names of the classes that have few samples or a low score.
        skipped: Whether the folder already held a model from the same photos, samples and options.
    """

    model: Path
    classes: list[ClassScore]
    mean_f1: float | None
    needs_samples: list[str]
    skipped: bool


@takes_options(TeachOptions)
def teach(
    images: AnyPaths,
    samples: AnyPaths,
    out: AnyPath,
    *,
    legend: AnyPath | None = None,
    model: AnyPath | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> TeachResult:
    """Teach a model any legend from a few samples on one or more photos.

    A light classifier is fitted to the colours of all the photos' bands, to their texture and context, and to the
    features of the starter model. It needs no download, and no partitions, epochs or learning rates.

    Args:
        images: The path of a photo, or several paths. The first sets the model's bands and pixel size.
        samples: One or more files, each of which is a layer of points, lines or polygons with a class field, a class
            raster, or a reviewed queue. They may have any CRS. Name one of several layers as ``file|layername=name``.
        out: The folder for the model, which must not be that of ``model``.
        legend: A legend file, or the name of a built-in legend. By default the samples' values are the classes, added
            to those of ``model``.
        model: A model to build on. One of its classes is kept if the legend has its name, and merged into a class that
            has its code as an alias. The others are split or dropped, as the samples show. A taught model brings its
            own samples, so that teaching goes on.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The model folder, and each class's cross-validated score.

    Raises:
        MapTriageError: An input or an option is invalid, the samples teach fewer than two classes, or ``out`` holds a
            different model and ``overwrite`` is not set.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, progress, folder = TeachOptions(**options), Progress.of(feedback).unrepeated(), absolute(out)
    paths = list(dict.fromkeys(path_list(images)))
    sources = [os.fspath(x) for x in ([samples] if isinstance(samples, (str, os.PathLike)) else samples)]
    if not paths or not sources:
        raise MapTriageError("no_inputs")
    classes = None if legend is None else find_legend(legend, settings.encoding)
    progress.part(0, 0, "Loading the model").report(0)
    base, device = load_base(model), Device.choose(settings, progress)
    if base:
        base.require_not_overwritten(folder, base.card)
    with gdal_settings(), folder_for_outputs(folder), memory_guard():
        reading = progress.part(0, 0.03, "Checking the samples")
        files = open_samples(sources, settings, reading.part(0, 0.5))
        classes = classes or legend_of(files, base.legend if base else None, reading.part(0.5, 1))
        base_card = base.card if base else None
        with open_photos(paths, base_card, settings.for_photos(), progress.part(0.03, 0.1)) as photos:
            labelled = labelled_pixels(files, classes, photos.items, progress.part(0.1, 0.15, "Checking the samples"))
            wanted = signature(
                [(item.stats.digest, item.reader.photo.full_scale) for item in photos.items],
                [hashlib.sha256(column.tobytes()).hexdigest() for column in vars(labelled).values()],
                [classes.to_json(), base and base.hash],
                settings.without("overwrite", "device", "class_field", "encoding"),
            )
            card = finished = finished_card(folder, "training", wanted, settings.overwrite)
            if card is None:
                surveying = progress.part(0.15, 0.2, "Computing the features")
                session = TeachingSession.of(photos, base, device, surveying, _CACHE_MB)
                card, weights = _teach(session, classes, labelled, files[0].path, wanted, progress)
                progress.report(0.99)
                save_model(folder, card, weights)
    progress.finish()
    scores = [ClassScore(**fields) for fields in card.training["cross_validation"]]
    known = [score.f1 for score in scores if score.f1 is not None]
    weak = [score.name for score in scores if score.needs_samples]
    return TeachResult(folder, scores, float(np.mean(known)) if known else None, weak, finished is not None)


def _teach(
    session: TeachingSession, legend: Legend, labelled: LabelledPixels, source: Path, wanted: str, progress: Progress
) -> tuple[ModelCard, bytes]:
    """Fit and cross-validate the classifier, and return the model's card and weights."""
    task, computing = session.task(legend), progress.part(0.2, 0.85, "Computing the features")
    labelled = labelled.at_most(DEFAULTS.max_examples, DEFAULTS.max_squares)
    examples, valid = session.features.examples(labelled, computing.part(0, 0.7))
    if not valid.any():
        raise MapTriageError("samples_on_nodata_only", path=source)
    if lost := len(np.setdiff1d(labelled.samples, labelled.samples[valid])):
        progress.warn(MapTriageError("samples_on_nodata", count=lost))
    if session.base and (dropped := session.dropped_classes(legend)):
        progress.warn(MapTriageError("sample_classes_dropped", path=session.base.folder, names=", ".join(dropped)))
    examples = with_earlier(examples, session.earlier_examples(legend)).at_most(DEFAULTS.max_examples)
    _check_classes(legend, task.taught(examples).tolist(), source, progress)
    pool = session.features.wider_pool(DEFAULTS.pool_blocks, computing.part(0.7, 1))
    learning = progress.part(0.85, 0.98, "Learning")
    learning.report(0)
    tuning = tune(task, examples)
    learning.report(0.1)
    classifier = fit(task, examples, pool, tuning)
    logits = held_out_scores(task, examples, tuning, spatial_folds(examples), learning.part(0.3, 1))
    scores = class_scores(task, examples, logits, legend)
    if weak := [score.name for score in scores if score.needs_samples and score.samples]:
        progress.warn(MapTriageError("needs_samples", names=", ".join(weak)))
    record = {
        "software": f"MapTriage {__version__}",
        "signature": wanted,
        "photos": [item.path.name for item in session.photos.items],
        "base": session.base and session.base.hash,
        "examples": len(examples),
        "cross_validation": [asdict(score) for score in scores],
    }
    return build_model(session, legend, classifier, examples, record)


def _check_classes(legend: Legend, taught: Sequence[bool], source: Path, progress: Progress) -> None:
    """Raise an error unless two classes are taught, and warn of those that are not."""
    if sum(taught) < 2:
        raise MapTriageError("samples_one_class", path=source, name=legend.names[list(taught).index(True)])
    if missing := [name for name, is_taught in zip(legend.names, taught) if not is_taught]:
        progress.warn(MapTriageError("class_without_samples", names=", ".join(missing)))
