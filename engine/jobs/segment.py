"""The ``segment`` job: from photos to rasters of classes and uncertainty, on this machine or on a Dask cluster."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..cluster.executor import Executor, WorkerSetup
from ..cluster.factory import open_executor
from ..errors import MapTriageError
from ..files.atomic import check_targets, clear_abandoned, folder_for_outputs, staging_dir, staging_inside
from ..files.paths import AnyPath, AnyPaths, absolute, path_list, unique_names
from ..files.replacement import require_closed
from ..models.sources import HubSource, locate_model
from ..options import SegmentOptions
from ..progress import Feedback, Progress
from ..rasters.grid import Grid
from ..rasters.missing_crs import no_crs_notice
from ..rasters.reading import gdal_settings, open_raster
from ..rasters.tags import KINDS
from ..runtime.garbage_collector import collector_paused
from .signatures import takes_options

if TYPE_CHECKING:
    from ..inference.segmenter import Segmenter, SheetResult


@dataclass(frozen=True)
class Failure:
    """The error that stopped one photo of a batch.

    Attributes:
        image: The photo.
        code: The error's message code, as in ``MapTriageError.code``.
        params: The values that fill in the message.
        message: The message in English.
    """

    image: Path
    code: str
    params: dict[str, Any]
    message: str


@dataclass(frozen=True)
class SegmentResult:
    """The result of ``segment``.

    Attributes:
        sheets: The rasters of each photo that succeeded, in the order of the photos.
        failed: The photos that failed. Those outside the extent or mask are in neither list.
    """

    sheets: list[SheetResult]
    failed: list[Failure]


@takes_options(SegmentOptions)
def segment(images: AnyPaths, out: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> SegmentResult:
    """Segment photos, and write each one's class, runner-up and uncertainty rasters.

    Rasters that already hold the result for the same photo, model and options are kept, so running an interrupted batch
    again completes it. A photo that fails causes a warning and is listed in ``failed``, and the batch goes on. A photo
    outside the extent or mask causes only a warning.

    Args:
        images: The path of a photo, or several paths. Their file names must differ in more than the extension.
        out: The folder for the rasters, which are named like ``<photo>_classes.tif``. It is created if needed.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The paths of the rasters, and the photos that failed.

    Raises:
        MapTriageError: An option, the model or the output folder cannot be used, or no photo succeeded. In the last
            case it is the first photo's error.
        Cancelled: ``feedback`` cancelled the job.
    """
    progress = Progress.of(feedback)
    result = segment_batch(path_list(images), absolute(out), SegmentOptions(**options), progress)
    _warn_of_no_crs(result.sheets, progress)
    progress.finish()
    return result


def segment_to(image: AnyPath, targets: Mapping[str, AnyPath], *, feedback: Feedback, **options: Any) -> SheetResult:
    """Segment one photo into ``targets``, a path for each kind of raster, as the Processing algorithm needs."""
    progress = Progress.of(feedback)
    paths = {kind: absolute(path) for kind, path in targets.items()}
    for folder in {path.parent for path in paths.values()}:
        clear_abandoned(folder)
    with gdal_settings():
        result = _segmenter(SegmentOptions(**options), progress).segment(absolute(image), paths, progress)
    _warn_of_no_crs([result], progress)
    progress.finish()
    return result


def _warn_of_no_crs(sheets: Sequence[SheetResult], progress: Progress) -> None:
    """Warn of the first newly segmented photo that has no CRS. In ``run``, the queue gives this warning instead."""
    for sheet in sheets:
        if not sheet.skipped:
            with gdal_settings(), open_raster(sheet.classes) as classes:
                if not Grid.of(classes).crs:
                    progress.warn(no_crs_notice(sheet.image))
                    return


def segment_batch(images: Sequence[Path], folder: Path, options: SegmentOptions, progress: Progress) -> SegmentResult:
    """Segment ``images`` into ``folder``. This is ``segment`` with parsed arguments, which ``run`` uses too."""
    if not images:
        raise MapTriageError("no_inputs")
    unique_names((image.stem, image) for image in images)
    kinds = [kind for kind in KINDS if options.probabilities or kind != "probabilities"]
    check_targets([path for image in images for path in _targets(image, folder, kinds).values()], images, (".tif",))
    if options.overwrite:
        require_closed(path for image in images for path in _targets(image, folder, KINDS).values())
    result = SegmentResult([], [])
    unreported: list[MapTriageError] = []
    with (
        gdal_settings(),
        folder_for_outputs(folder),
        _open_executor(images, folder, options, progress) as (executor, staging),
    ):
        for image, outcome in zip(images, executor.map(partial(_segment, folder, kinds, staging), images, progress)):
            if isinstance(outcome, MapTriageError):
                if outcome.code == "output_in_use":  # The photo is sound, so a queue must not go on without it.
                    raise outcome
                if outcome.code != "outside_area":
                    result.failed.append(Failure(image, outcome.code, outcome.params, str(outcome)))
                unreported.append(outcome)
            else:
                result.sheets.append(outcome)
            # The first error is held back until a photo succeeds, because it is raised if none does.
            while len(unreported) > (0 if result.sheets else 1):
                progress.warn(unreported.pop())
    if unreported:
        raise unreported[0]
    return result


@contextmanager
def _open_executor(
    images: Sequence[Path], folder: Path, options: SegmentOptions, progress: Progress
) -> Iterator[tuple[Executor[Segmenter], Path | None]]:
    """Yield an executor whose workers each hold a ``Segmenter``, and on a cluster also a staging folder.

    Workers write their temporary files in the staging folder. A worker that can see it shares ``folder`` with this
    machine.
    """
    with ExitStack() as stack:
        staging, shared = None, []
        if options.scheduler:
            staging = stack.enter_context(staging_dir(folder))
            with suppress(OSError):
                shutil.copymode(folder, staging)
            shared = [*path_list(options.model), *images]
            mask = options.mask
            if mask:
                from ..vectors.reading import split_source  # It imports pyogrio, which only a mask needs.

                file, layer = split_source(mask)
                mask, shared = f"{file}|layername={layer or ''}", [file, *shared]
            options = replace(options, model=tuple(map(resolve_model_path, options.model)), mask=mask)
        setup = WorkerSetup(partial(_segmenter, options), _model_hash, shared, staging)
        yield stack.enter_context(open_executor(options.scheduler, setup, progress)), staging


def resolve_model_path(model: str) -> str:
    """Return a model's name in a form that a worker can use: its hub id, or else its absolute path."""
    return model if isinstance(locate_model(model), HubSource) else str(absolute(model))


def _segmenter(options: SegmentOptions, progress: Progress) -> Segmenter:
    with collector_paused():
        from ..inference.segmenter import Segmenter  # Imported late, as a Dask scheduler needs no network.

    return Segmenter(options, progress)


def _model_hash(segmenter: Segmenter) -> str:
    return segmenter.model.hash


def _targets(image: Path, folder: Path, kinds: Sequence[str]) -> dict[str, Path]:
    return {kind: folder / f"{image.stem}_{kind}.tif" for kind in kinds}


def _segment(
    folder: Path, kinds: Sequence[str], staging: Path | None, segmenter: Segmenter, image: Path, progress: Progress
) -> SheetResult:
    with staging_inside(staging):
        return segmenter.segment(image, _targets(image, folder, kinds), progress)
