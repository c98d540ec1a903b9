"""The ``segment`` job."""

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
from ..models.sources import HubSource, locate_model
from ..options import SegmentOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from ..rasters.tags import KINDS
from ..vectors.reading import split_source
from .signatures import takes_options

if TYPE_CHECKING:
    from ..inference.segmenter import Segmenter, SheetResult


@dataclass(frozen=True)
class Failure:
    """Why one photo of a batch has no rasters."""

    image: Path
    code: str
    params: dict[str, Any]
    message: str


@dataclass(frozen=True)
class SegmentResult:
    sheets: list[SheetResult]
    failed: list[Failure]


@takes_options(SegmentOptions)
def segment(images: AnyPaths, out: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> SegmentResult:
    """Write the class, runner-up and uncertainty rasters of each photo into the folder ``out``.

    A batch goes on past a bad photo, which is warned of and listed in ``failed``. One outside the extent or mask
    is only warned of. If no photo succeeds, the first error is raised. ``options`` are the flags of
    ``maptriage segment``, with underscores.
    """
    progress = Progress.of(feedback)
    result = segment_batch(path_list(images), absolute(out), SegmentOptions(**options), progress)
    progress.finish()
    return result


def segment_to(image: AnyPath, targets: Mapping[str, AnyPath], *, feedback: Feedback, **options: Any) -> SheetResult:
    """``segment`` for Processing, where there is one photo and the user names each raster."""
    progress = Progress.of(feedback)
    paths = {kind: absolute(path) for kind, path in targets.items()}
    for folder in {path.parent for path in paths.values()}:
        clear_abandoned(folder)
    with gdal_settings():
        result = _segmenter(SegmentOptions(**options), progress).segment(absolute(image), paths, progress)
    progress.finish()
    return result


def segment_batch(images: Sequence[Path], folder: Path, options: SegmentOptions, progress: Progress) -> SegmentResult:
    if not images:
        raise MapTriageError("no_inputs")
    unique_names((image.stem, image) for image in images)
    kinds = [kind for kind in KINDS if options.probabilities or kind != "probabilities"]
    check_targets([path for image in images for path in _targets(image, folder, kinds).values()], images, (".tif",))
    result = SegmentResult([], [])
    unreported: list[MapTriageError] = []
    with gdal_settings(), folder_for_outputs(folder), _crew(images, folder, options, progress) as (crew, stage):
        for image, outcome in zip(images, crew.map(partial(_segment, folder, kinds, stage), images, progress)):
            if isinstance(outcome, MapTriageError):
                if outcome.code != "outside_area":
                    result.failed.append(Failure(image, outcome.code, outcome.params, str(outcome)))
                unreported.append(outcome)
            else:
                result.sheets.append(outcome)
            # Until a photo succeeds, the first error is held back, since it may be the job's own.
            while len(unreported) > (0 if result.sheets else 1):
                progress.warn(unreported.pop())
    if unreported:
        raise unreported[0]
    return result


@contextmanager
def _crew(
    images: Sequence[Path], folder: Path, options: SegmentOptions, progress: Progress
) -> Iterator[tuple[Executor[Segmenter], Path | None]]:
    """A cluster's crew comes with a stage for its drafts. Seeing that proves that a worker has the same ``folder``."""
    with ExitStack() as held:
        stage, shared = None, []
        if options.scheduler:
            stage = held.enter_context(staging_dir(folder))
            with suppress(OSError):
                shutil.copymode(folder, stage)
            shared = [*path_list(options.model), *images]
            mask = options.mask
            if mask:
                file, layer = split_source(mask)
                mask, shared = f"{file}|layername={layer or ''}", [file, *shared]
            options = replace(options, model=tuple(map(resolve_model_path, options.model)), mask=mask)
        outfit = WorkerSetup(partial(_segmenter, options), _model_hash, shared, stage)
        yield held.enter_context(open_executor(options.scheduler, outfit, progress)), stage


def resolve_model_path(model: str) -> str:
    """A model as a worker must be told it: by its hub id, or else by its full path on this machine."""
    return model if isinstance(locate_model(model), HubSource) else str(absolute(model))


def _segmenter(options: SegmentOptions, progress: Progress) -> Segmenter:
    from ..inference.segmenter import Segmenter  # A scheduler loads this module, and has no use for torch.

    return Segmenter(options, progress)


def _model_hash(segmenter: Segmenter) -> str:
    return segmenter.model.hash


def _targets(image: Path, folder: Path, kinds: Sequence[str]) -> dict[str, Path]:
    return {kind: folder / f"{image.stem}_{kind}.tif" for kind in kinds}


def _segment(
    folder: Path, kinds: Sequence[str], stage: Path | None, segmenter: Segmenter, image: Path, progress: Progress
) -> SheetResult:
    with staging_inside(stage):
        return segmenter.segment(image, _targets(image, folder, kinds), progress)
