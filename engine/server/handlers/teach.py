"""The handlers of the dock's Teach page. Each takes ``document``, which is ``SampleDocument.to_request()``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .... import __version__
from ...errors import MapTriageError
from ...legend import Legend
from ...models.save_load import save_model
from ...progress import Progress
from ...teaching import suggestion
from ...teaching.cross_validation import ClassScore, class_scores, held_out_scores, spatial_folds
from ...teaching.examples import Examples
from ...teaching.task import Task
from ...teaching.taught_model import build_model
from ...teaching.tuning import tune
from ..context import Context
from ..dock_samples import DockSamples
from ..survey import Survey
from ..view_windows import windows_in_view

_CANDIDATES = 12
_AVOIDED_PIXELS = 24
"""A place this near to one that was offered already is not offered."""


def open_photos(context: Context, progress: Progress, document: Mapping[str, Any]) -> dict[str, Any]:
    """Open the photos, and return the ``resolution`` in metres at which they are taught, or None without a CRS.

    This reads them once, and would start over if it were part of a preview that is cancelled.
    """
    return {"resolution": DockSamples.of(context, document, progress).photos.session.photos.resolution}


def preview(
    context: Context,
    progress: Progress,
    document: Mapping[str, Any],
    bounds: Sequence[float],
    focus: Sequence[float] | None = None,
) -> dict[str, Any]:
    """Map what is within ``bounds``, as ``windows_in_view`` limits it. With nothing to map, only prepare its features.

    Returns:
        ``tiles``, with the ``classes`` and ``corners`` of each photo's window; ``limited``, which says whether the view
        was too large; and the positions of the ``unused`` and of the ``contradictory`` samples.
    """
    dock = DockSamples.of(context, document, progress.part(0, 0.1))
    windows, limited = windows_in_view(dock.placements, bounds, focus)
    views = {}
    for (photo, window), part in progress.part(0.1, 0.7).shares(list(windows.items())):
        compute = partial(dock.photos.session.features.view, photo, window, part)
        views[photo] = context.cache.get((dock.photos.key, "view", photo, window.flatten()), compute)
    fit, tiles = dock.fit(progress.part(0.7, 1)), []
    if fit.classifier is not None and fit.taught.sum() > 1:
        for photo, view in views.items():
            corners = dock.placements[photo].corners(view.window)
            tiles.append({"classes": view.classes(view.logits(fit.classifier)), "corners": corners})
    return {"tiles": tiles, "limited": limited, "unused": fit.unused, "contradictory": fit.contradictory}


def assess(context: Context, progress: Progress, document: Mapping[str, Any]) -> dict[str, Any]:
    """Return ``needs_more``, which says for each class whether ``teach`` would ask for more samples of it."""
    dock = DockSamples.of(context, document, progress)
    fit = dock.fit(progress)
    if fit.examples is None:
        return {"needs_more": ~fit.taught}
    return {"needs_more": [score.needs_samples for score in _scores(dock.legend, fit.task, fit.examples, progress)]}


def save(context: Context, progress: Progress, document: Mapping[str, Any], out: str) -> dict[str, Any]:
    """Save the classifier of the preview as the model folder ``out``, with the scores and warnings of ``teach``.

    Returns:
        The folder as ``model``, and the score of each class as ``classes``.
    """
    dock = DockSamples.of(context, document, progress.part(0, 0.4))
    fit, session = dock.fit(progress.part(0.4, 0.7, "Learning")), dock.photos.session
    if fit.examples is None or fit.classifier is None or fit.taught.sum() < 2:
        raise MapTriageError("teach_two_classes")
    scores = _scores(dock.legend, fit.task, fit.examples, progress.part(0.7, 1, "Learning"))
    record = {
        "software": f"MapTriage {__version__}",
        "photos": [item.path.name for item in session.photos.items],
        "base": session.base and session.base.hash,
        "examples": len(fit.examples),
        "cross_validation": [asdict(score) for score in scores],
    }
    card, weights = build_model(session, dock.legend, fit.classifier, fit.examples, record)
    progress.report(1)
    save_model(Path(out), card, weights)
    for code, names in (
        ("class_without_samples", [score.name for score, taught in zip(scores, fit.taught) if not taught]),
        ("needs_samples", [score.name for score in scores if score.needs_samples and score.samples]),
    ):
        if names:
            progress.warn(MapTriageError(code, names=", ".join(names)))
    return {"model": out, "classes": record["cross_validation"]}


def survey(context: Context, progress: Progress, document: Mapping[str, Any]) -> dict[str, Any]:
    """Compute features in many places of large photos, so that ``suggest`` can choose among them all."""
    _survey_of(DockSamples.of(context, document, progress)).complete(progress)
    return {}


def suggest(
    context: Context, progress: Progress, document: Mapping[str, Any], avoid: Sequence[Sequence[float]] = ()
) -> dict[str, Any]:
    """Return the ``place`` where a sample would help most, apart from the places to ``avoid``, or None."""
    dock = DockSamples.of(context, document, progress)
    pool, classifier = _survey_of(dock).pool, dock.fit(progress).classifier
    if classifier is None:
        ranked = pool.pixels[np.random.default_rng(len(avoid)).permutation(len(pool))[:_CANDIDATES]].tolist()
    else:
        ranked = suggestion.suggest(classifier, pool, _CANDIDATES + len(avoid))
    for photo, row, col in ranked:
        cols, rows = dock.placements[photo].to_pixels(*np.reshape(avoid, (-1, 2)).T)
        if not (np.hypot(cols - col, rows - row) < _AVOIDED_PIXELS).any():
            return {"place": dock.placements[photo].to_map([col + 0.5], [row + 0.5])[0]}
    return {"place": None}


def _scores(legend: Legend, task: Task, examples: Examples, progress: Progress) -> list[ClassScore]:
    """Cross-validate the classes on the examples that the fit uses."""
    examples = examples.at_most(task.settings.max_examples)
    logits = held_out_scores(task, examples, tune(task, examples), spatial_folds(examples), progress)
    return class_scores(task, examples, logits, legend)


def _survey_of(dock: DockSamples) -> Survey:
    return dock.photos.state("teach survey", None, partial(Survey, dock.photos.session.features))


HANDLERS = {
    "open": open_photos,
    "preview": preview,
    "assess": assess,
    "save": save,
    "survey": survey,
    "suggest": suggest,
}
