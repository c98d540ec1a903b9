"""The ``segment`` job."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..inputs import AnyPath, AnyPaths, absolute, path_list, unique_names
from ..options import SegmentOptions
from ..outputs import check_targets, folder_for_outputs
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from ..tags import KINDS
from .sheet import Segmenter, SheetResult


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
    with gdal_settings():
        result = Segmenter(SegmentOptions(**options), progress).segment(absolute(image), paths, progress)
    progress.finish()
    return result


def segment_batch(images: Sequence[Path], folder: Path, options: SegmentOptions, progress: Progress) -> SegmentResult:
    if not images:
        raise MapTriageError("no_inputs")
    unique_names((image.stem, image) for image in images)
    kinds = [kind for kind in KINDS if options.probabilities or kind != "probabilities"]
    targets = {image: {kind: folder / f"{image.stem}_{kind}.tif" for kind in kinds} for image in images}
    check_targets([path for paths in targets.values() for path in paths.values()], images, (".tif",))
    result = SegmentResult([], [])
    unreported: list[MapTriageError] = []
    with gdal_settings(), folder_for_outputs(folder):
        segmenter = Segmenter(options, progress)
        for image, part in progress.shares(images):
            try:
                result.sheets.append(segmenter.segment(image, targets[image], part))
            except MapTriageError as error:
                if error.code != "outside_area":
                    result.failed.append(Failure(image, error.code, error.params, str(error)))
                unreported.append(error)
            # Until a photo succeeds, the first error is held back, since it may be the job's own.
            while len(unreported) > (0 if result.sheets else 1):
                progress.warn(unreported.pop())
    if unreported:
        raise unreported[0]
    return result
