"""The ``run`` job: ``segment``, then ``queue``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .inference.job import SegmentResult, segment_batch
from .inputs import AnyPath, AnyPaths, absolute, path_list
from .options import QueueOptions, SegmentOptions
from .outputs import check_targets
from .progress import Feedback, Progress
from .queues.job import QueueResult, build_queue, refuse_other_queue
from .queues.mosaic import require_alike
from .queues.sheets import gather_sheets
from .rasters.grid import Grid
from .rasters.reading import gdal_settings, open_raster

QUEUE_NAME = "queue.gpkg"


@dataclass(frozen=True)
class RunResult(QueueResult, SegmentResult):
    """The fields of both steps. ``skipped`` is the queue's, and each sheet has its own."""


def run(images: AnyPaths, out: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> RunResult:
    """Segment the photos into the folder ``out``, and rank them all in ``out/queue.gpkg``.

    The queue leaves out photos that fail, and a later run completes it. ``options`` are those of ``segment`` and
    ``queue``.
    """
    ranking = QueueOptions(**QueueOptions.own(options))
    segmenting = SegmentOptions(
        **{name: value for name, value in options.items() if name == "overwrite" or name not in ranking.specs()}
    )
    if ranking.needed_measure and ranking.needed_measure not in segmenting.written_measures:
        segmenting = replace(segmenting, measures=(*segmenting.written_measures, ranking.needed_measure))
    progress = Progress.of(feedback)
    photos, target = path_list(images), absolute(out) / QUEUE_NAME
    check_targets([target], photos, (".gpkg",))
    refuse_other_queue(target, [target.with_name(f"{photo.stem}_classes.tif") for photo in photos], ranking)
    require_alike(list(_grids(photos)))
    segmented = segment_batch(photos, target.parent, segmenting, progress.part(0, 0.95))
    done = segmented.sheets
    with gdal_settings():
        sheets = gather_sheets(
            [sheet.classes for sheet in done], [sheet.uncertainty for sheet in done], [x.image for x in done], None
        )
        missing = [failure.image for failure in segmented.failed]
        ranked = build_queue(sheets, target, ranking, progress.part(0.95, 1), missing)
    progress.finish()
    return RunResult(**vars(segmented), **vars(ranked))


def _grids(photos: Sequence[Path]) -> Iterator[tuple[Path, Grid]]:
    """Of the photos that open. The others are reported when their turn comes."""
    for photo in photos:
        with suppress(Exception), gdal_settings(), open_raster(photo) as dataset:
            yield photo, Grid.of(dataset)
