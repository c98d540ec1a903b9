"""The ``check`` job: from an existing map and a photo to a queue of suspected changes, with no model needed."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..checking.checked_map import CheckedMap
from ..checking.class_pairing import model_source
from ..checking.suspects import SheetShift
from ..errors import MapTriageError
from ..external.queue_inputs import QueueInputs, source_texts
from ..files.atomic import folder_for_outputs
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..inference.devices import memory_guard
from ..legend import find_legend
from ..options.checking import CheckOptions
from ..progress import Feedback, Progress
from ..queues.building import build_queue, refuse_other_queue
from ..queues.carrying.summary import CarryResult
from ..rasters.reading import gdal_settings
from .signatures import takes_options

__all__ = ["CheckResult", "SheetShift", "check", "check_keeping_features"]


@dataclass(frozen=True)
class CheckResult:
    """The result of ``check``: the queue, and what was found.

    Attributes:
        queue: The path of the queue file.
        queue_id: The UUID that ties the reviewers' journals to this queue.
        units: The number of review units.
        pixels: The number of mapped pixels in all units.
        expected_errors: The sum of the risk of those pixels.
        audit_points: The number of points in the audit sample, which covers the whole map.
        skipped: Whether the same queue already existed and was left as it is.
        carried: What became of the decisions of the queue that ``carry`` names, or None.
        changes: The GeoPackage with the layer ``suspected_changes``.
        suspected: The number of suspected changes. If it is 0, the units are the least confirmed objects.
        unclear_classes: The names of the classes that the photo does not tell apart.
        shifts: The sheets that lie far off their photos.
    """

    queue: Path
    queue_id: str
    units: int
    pixels: int
    expected_errors: float | None
    audit_points: int
    skipped: bool
    carried: CarryResult | None
    changes: Path
    suspected: int
    unclear_classes: list[str]
    shifts: list[SheetShift]


@takes_options(CheckOptions)
def check(
    maps: AnyPaths,
    image: AnyPaths,
    out: AnyPath,
    *,
    legend: AnyPath | None = None,
    model: AnyPath | None = None,
    legend_map: AnyPath | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> CheckResult:
    """Check a map in any legend against photos, and write a queue of suspected changes with an audit of the whole map.

    What each class looks like is learned from the map itself, and no place is judged by a fit that saw it. A unit is a
    whole object with its own outline, or a part of one with a smooth outline. Its runner-up is the suggested class, and
    its score is the likelihood of the change. Findings that are up to date are not computed again.

    Args:
        maps: Either class rasters or polygon layers (``file`` or ``file|layername=name``), read as by ``queue``.
        image: The photos. They may have any CRS, grid and extent. A polygon layer gets a sheet on each photo.
        out: The folder for ``queue.gpkg``, ``suspected_changes.gpkg`` and the folder ``queue_rasters``.
        legend: The map's legend. By default it is read from the map or its style, or inferred.
        model: A model whose opinion is combined with what the map teaches, or ``starter``. By default there is none.
        legend_map: A CSV table with the columns ``map`` and ``model``, which pairs the map's classes with those of
            ``model``. The classes that it leaves out are paired by name.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The queue, the layer of suspected changes, the unclear classes and the large shifts.

    Raises:
        MapTriageError: An option or an input cannot be used, or ``out`` holds a different check and either
            ``overwrite`` is off or its queue has decisions.
        Cancelled: The job was cancelled through ``feedback``.
    """
    return check_keeping_features(None, maps, image, out, legend, model, legend_map, feedback, **options)


def check_keeping_features(
    features: Path | None,
    maps: AnyPaths,
    image: AnyPaths,
    out: AnyPath,
    legend: AnyPath | None = None,
    model: AnyPath | None = None,
    legend_map: AnyPath | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> CheckResult:
    """Run ``check``, and keep the photos' features in the folder ``features`` for other maps on the very same grids."""
    settings, progress, target = (
        CheckOptions.of(options),
        Progress.of(feedback).unrepeated(),
        absolute(out) / "queue.gpkg",
    )
    sources, photos = source_texts(maps), list(dict.fromkeys(path_list(image)))
    if not sources:
        raise MapTriageError("no_inputs")
    if not photos:
        raise MapTriageError("check_needs_photo")
    if legend_map and not model:
        raise MapTriageError("check_legend_map_unused", path=absolute(legend_map))
    known_legend = None if legend is None else find_legend(legend, settings.encoding)
    inputs = QueueInputs([], photos, known_legend, absolute(legend_map) if legend_map else None)
    with gdal_settings(), folder_for_outputs(target.parent), memory_guard():
        source = model_source(os.fspath(model)) if model else None
        checked = CheckedMap(sources, inputs, source, target, settings, progress.part(0, 0.05))
        for_queue = settings.for_queue(str(checked.layer))
        refuse_other_queue(target, checked.classes, for_queue)
        with checked.sheets(progress.part(0.05, 0.92), features) as (sheets, temporaries, findings):
            built = build_queue(sheets, target, for_queue, progress.part(0.92, 1), temporaries=temporaries)
    progress.finish()
    return CheckResult(
        queue=built.queue,
        queue_id=built.queue_id,
        units=built.units,
        pixels=built.pixels,
        expected_errors=built.expected_errors,
        audit_points=built.audit_points,
        skipped=built.skipped,
        carried=built.carried,
        changes=checked.layer,
        suspected=findings.suspected,
        unclear_classes=findings.unclear_classes,
        shifts=findings.shifts,
    )
