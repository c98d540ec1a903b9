"""The ``run`` job, which goes from photos to a review queue by running ``segment`` and then ``queue``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..auditing.sampling import planned_points
from ..errors import MapTriageError
from ..files.atomic import check_targets
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..files.replacement import require_closed
from ..mosaic.mosaic import require_same_georeferencing
from ..mosaic.sheets import gather_sheets
from ..options import QueueOptions, SegmentOptions
from ..progress import Feedback, Progress
from ..queues.building import QueueResult, build_queue, refuse_other_queue
from ..queues.publishing import unattached_journals
from ..rasters.grid import Grid
from ..rasters.reading import gdal_settings, open_raster
from ..rasters.tags import KINDS
from ..store.queue_info import read_info
from .segment import SegmentResult, segment_batch
from .signatures import takes_options

QUEUE_NAME = "queue.gpkg"


@dataclass(frozen=True)
class RunResult(QueueResult, SegmentResult):
    """The result of ``run``, which has the fields of both ``SegmentResult`` and ``QueueResult``.

    Attributes:
        sheets: The rasters of each photo that was segmented, or whose rasters were already up to date.
        failed: The photos that could not be segmented, with the reason for each.
        queue: The path of the queue's GeoPackage.
        queue_id: The UUID that ties the reviewers' journals to the queue.
        units: The number of review units.
        pixels: The number of mapped pixels in all units.
        expected_errors: The expected number of wrong pixels in all units, or None if a sheet has no ``risk`` band.
        audit_points: The number of points in the audit sample.
        skipped: Whether the same queue already existed and was left as it is. Each of ``sheets`` has its own
            ``skipped``.
        carried: What became of the decisions of the queue that ``carry`` names, or of a lost queue that was rebuilt.
            It is None if there is neither.
    """


@takes_options(SegmentOptions, QueueOptions)
def run(images: AnyPaths, out: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> RunResult:
    """Segment photos, and rank the units of all the resulting maps in one review queue.

    This is ``segment`` followed by ``queue``, and it takes the options of both. A photo that fails is left out of the
    queue with a warning, and a later run with the same arguments completes the queue.

    Args:
        images: The photo or photos to map.
        out: The folder for each photo's rasters and for ``queue.gpkg``.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The rasters of each photo, the photos that failed, and the path and size of the queue.

    Raises:
        MapTriageError: An option or the model cannot be used, no photo could be segmented, only some photos are
            georeferenced, or ``out`` holds other results that may not be replaced.
        Cancelled: The job was cancelled through ``feedback``.
    """
    queue_options = QueueOptions(**QueueOptions.own(options))
    segment_options = SegmentOptions(
        **{name: value for name, value in options.items() if name == "overwrite" or name not in queue_options.specs()}
    )
    # The policy's measure is requested by name, so that a model that cannot give it is refused at once.
    if queue_options.needed_measure not in (None, "risk"):
        measures = dict.fromkeys((*segment_options.written_measures, str(queue_options.needed_measure)))
        segment_options = replace(segment_options, measures=tuple(measures))
    progress = Progress.of(feedback)
    photos, target = path_list(images), absolute(out) / QUEUE_NAME
    planned_points(queue_options, len(photos))
    check_targets([target], photos, (".gpkg",))
    refuse_other_queue(target, [_raster_path(target, photo) for photo in photos], queue_options)
    if queue_options.overwrite:  # New rasters must not end up beside an old queue that is open.
        require_closed([target, *(_raster_path(target, photo, kind) for photo in photos for kind in KINDS)])
    require_same_georeferencing(list(_grids(photos)))
    segmented = _segment_beside(target, photos, segment_options, progress.part(0, 0.95))
    failed = [failure.image for failure in segmented.failed]
    earlier = _already_queued(target, failed) if failed and not queue_options.overwrite else set()
    mapped = {sheet.image for sheet in segmented.sheets} | earlier
    done, missing = [photo for photo in photos if photo in mapped], [photo for photo in failed if photo not in mapped]
    with gdal_settings():
        classes = [_raster_path(target, photo) for photo in done]
        uncertainty = [_raster_path(target, photo, "uncertainty") for photo in done]
        sheets = gather_sheets(classes, uncertainty, [] if earlier else done, None)
        ranked = build_queue(sheets, target, queue_options, progress.part(0.95, 1), missing)
    progress.finish()
    return RunResult(**vars(segmented), **vars(ranked))


def _segment_beside(queue: Path, photos: list[Path], options: SegmentOptions, progress: Progress) -> SegmentResult:
    """Segment the photos into the queue's folder. If the queue is lost, its journals still protect the rasters."""
    stranded = unattached_journals(queue)
    try:
        return segment_batch(photos, queue.parent, replace(options, overwrite=False) if stranded else options, progress)
    except MapTriageError as error:
        if stranded and error.code == "output_exists":
            raise MapTriageError("has_decisions", path=error.params["path"], journal=stranded[0]) from error
        raise


def _raster_path(queue: Path, photo: Path, kind: str = "classes") -> Path:
    return queue.with_name(f"{photo.stem}_{kind}.tif")


def _already_queued(queue: Path, photos: Sequence[Path]) -> set[Path]:
    """Return those of ``photos`` whose class raster exists and is in the queue already.

    A photo that has become unreadable since it was mapped keeps its place in the queue.
    """
    with suppress(MapTriageError):
        names = {source.classes for source in read_info(queue).sources}
        return {photo for photo in photos if (path := _raster_path(queue, photo)).name in names and path.exists()}
    return set()


def _grids(photos: Sequence[Path]) -> Iterator[tuple[Path, Grid]]:
    """Yield the path and grid of each photo that opens. The others are reported when they are segmented."""
    for photo in photos:
        with suppress(Exception), gdal_settings(), open_raster(photo) as dataset:
            yield photo, Grid.of(dataset)
