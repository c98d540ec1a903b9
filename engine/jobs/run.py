"""The ``run`` job: ``segment``, then ``queue``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.atomic import check_targets
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..mosaic.mosaic import require_alike
from ..mosaic.sheets import gather_sheets
from ..options import QueueOptions, SegmentOptions
from ..progress import Feedback, Progress
from ..rasters.grid import Grid
from ..rasters.reading import gdal_settings, open_raster
from ..store.queue_info import read_info
from .queue import QueueResult, build_queue, refuse_other_queue
from .segment import SegmentResult, segment_batch
from .signatures import takes_options

QUEUE_NAME = "queue.gpkg"


@dataclass(frozen=True)
class RunResult(QueueResult, SegmentResult):
    """The fields of both steps. ``skipped`` is the queue's, and each sheet has its own."""


@takes_options(SegmentOptions, QueueOptions)
def run(images: AnyPaths, out: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> RunResult:
    """Segment the photos into the folder ``out``, and rank them all in ``out/queue.gpkg``.

    The queue leaves out photos that fail, and a later run completes it. ``options`` are those of ``segment`` and
    ``queue``.
    """
    ranking = QueueOptions(**QueueOptions.own(options))
    segmenting = SegmentOptions(
        **{name: value for name, value in options.items() if name == "overwrite" or name not in ranking.specs()}
    )
    if ranking.needed_measure not in (None, "risk"):  # Named, so that a model that cannot give it is refused at once.
        measures = dict.fromkeys((*segmenting.written_measures, str(ranking.needed_measure)))
        segmenting = replace(segmenting, measures=tuple(measures))
    progress = Progress.of(feedback)
    photos, target = path_list(images), absolute(out) / QUEUE_NAME
    check_targets([target], photos, (".gpkg",))
    refuse_other_queue(target, [_raster(target, photo) for photo in photos], ranking)
    require_alike(list(_grids(photos)))
    segmented = segment_batch(photos, target.parent, segmenting, progress.part(0, 0.95))
    failed = [failure.image for failure in segmented.failed]
    earlier = _already_queued(target, failed) if failed and not ranking.overwrite else set()
    mapped = {sheet.image for sheet in segmented.sheets} | earlier
    done, missing = [photo for photo in photos if photo in mapped], [photo for photo in failed if photo not in mapped]
    with gdal_settings():
        classes, uncertainty = ([_raster(target, photo, kind) for photo in done] for kind in ("classes", "uncertainty"))
        sheets = gather_sheets(classes, uncertainty, [] if earlier else done, None)
        ranked = build_queue(sheets, target, ranking, progress.part(0.95, 1), missing)
    progress.finish()
    return RunResult(**vars(segmented), **vars(ranked))


def _raster(queue: Path, photo: Path, kind: str = "classes") -> Path:
    return queue.with_name(f"{photo.stem}_{kind}.tif")


def _already_queued(queue: Path, photos: Sequence[Path]) -> set[Path]:
    """A photo that has gone bad since it was mapped keeps its place in the queue."""
    with suppress(MapTriageError):
        names = {source.classes for source in read_info(queue).sources}
        return {photo for photo in photos if (path := _raster(queue, photo)).name in names and path.exists()}
    return set()


def _grids(photos: Sequence[Path]) -> Iterator[tuple[Path, Grid]]:
    """Of the photos that open. The others are reported when their turn comes."""
    for photo in photos:
        with suppress(Exception), gdal_settings(), open_raster(photo) as dataset:
            yield photo, Grid.of(dataset)
