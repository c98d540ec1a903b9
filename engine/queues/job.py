"""The ``queue`` job."""

from __future__ import annotations

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ... import __version__
from ..errors import MapTriageError
from ..inputs import AnyPath, AnyPaths, absolute, path_list, relative
from ..legend import read_legend
from ..options import QueueOptions
from ..outputs import check_targets, folder_for_outputs, signature
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings, open_raster, pixel_digest
from ..review.protection import protect_queue
from ..review.queue_file import QueueInfo, Source, read_info
from .geopackage import write_queue
from .mosaic import Mosaic
from .policies import rank
from .sheets import Sheet, gather_sheets
from .tiles import tile_count, tile_units

MAX_UNITS = 2_000_000


@dataclass(frozen=True)
class QueueResult:
    """``expected_errors`` is in pixels. It is None if a sheet has no ``risk``."""

    queue: Path
    queue_id: str
    units: int
    pixels: int
    expected_errors: float | None
    skipped: bool


def queue(
    classes: AnyPaths,
    out: AnyPath,
    *,
    uncertainty: AnyPaths | None = None,
    image: AnyPaths | None = None,
    legend: AnyPath | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> QueueResult:
    """Rank the units of one or many class rasters, and write them to the GeoPackage ``out``.

    Rasters from ``segment`` name their own uncertainty raster, photo and legend. ``uncertainty``, ``image`` and
    ``legend`` are for files that have moved or were made elsewhere. ``options`` are the flags of
    ``maptriage queue``, with underscores.
    """
    settings = QueueOptions(**options)
    progress = Progress.of(feedback)
    given = None if legend is None else read_legend(absolute(legend))
    with gdal_settings():
        sheets = gather_sheets(path_list(classes), path_list(uncertainty), path_list(image), given)
        result = build_queue(sheets, absolute(out), settings, progress)
    progress.finish()
    return result


def build_queue(
    sheets: Sequence[Sheet], target: Path, options: QueueOptions, progress: Progress, missing: Sequence[Path] = ()
) -> QueueResult:
    inputs = [path for sheet in sheets for path in (sheet.classes, sheet.uncertainty, sheet.photo) if path]
    check_targets([target], inputs, (".gpkg",))
    count = sum(tile_count(sheet, options.tile_size) for sheet in sheets)
    if count > MAX_UNITS:
        raise MapTriageError("too_many_units", count=count, limit=MAX_UNITS)
    mosaic = Mosaic(sheets)
    with folder_for_outputs(target.parent):
        columns, sources = _ranked_units(mosaic, target.parent, options, progress.part(0, 0.95))
        settings, legend = options.without("overwrite"), sheets[0].legend
        content = hashlib.sha256(columns["score"].tobytes() + columns["expected_errors"].tobytes()).hexdigest()
        places = [sheet.grid.describe() for sheet in sheets]
        maps = [(source.classes, source.run_id, source.digest) for source in sources]
        wanted = signature(settings, legend.to_json(), maps, places, content)
        lacking = [relative(path, target.parent) for path in missing]
        info = QueueInfo(str(uuid.uuid4()), wanted, f"MapTriage {__version__}", settings, legend, sources, lacking)
        kept = _kept(target, info, options.overwrite)
        if not kept:
            progress.part(0.95, 1, f"Writing {target.name}").report(0)
            write_queue(target, columns, mosaic.crs, info)
    expected = float(columns["expected_errors"].sum())
    return QueueResult(
        target,
        (kept or info).queue_id,
        len(columns["rank"]),
        int(columns["pixels"].sum()),
        None if np.isnan(expected) else expected,
        skipped=kept is not None,
    )


def _ranked_units(
    mosaic: Mosaic, folder: Path, options: QueueOptions, progress: Progress
) -> tuple[dict[str, np.ndarray], list[Source]]:
    """The layer's columns in order of rank, and the sheets as the queue in ``folder`` refers to them."""
    tables, sources = [], []
    for (index, sheet), share in progress.shares(list(enumerate(mosaic.sheets))):
        part = share.part(0, 1, f"Ranking {sheet.classes.name}")
        tables.append(tile_units(mosaic, index, options, part.part(0, 0.9)))
        with open_raster(sheet.classes) as dataset:
            digest = pixel_digest(dataset, part.part(0.9, 1))
        uncertainty, photo = (relative(path, folder) if path else None for path in (sheet.uncertainty, sheet.photo))
        sources.append(Source(relative(sheet.classes, folder), uncertainty, photo, sheet.run_id, digest))
    units = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    if not len(units["pixels"]):
        raise MapTriageError("no_valid_pixels", path=mosaic.sheets[0].classes)
    scores, order = rank(units, options)
    legend = mosaic.sheets[0].legend
    paths = np.array([source.classes for source in sources], object)
    columns = {
        "unit_id": order + 1,
        "rank": np.arange(1, len(order) + 1),
        "score": scores[order],
        **{name: units[name][order] for name in ("expected_errors", "pixels")},
        "class": np.array(legend.codes)[units["index"][order]],
        "class_name": np.array(legend.names, object)[units["index"][order]],
        "source": np.repeat(paths, [len(table["pixels"]) for table in tables])[order],
        **{name: units[name][order] for name in ("col_off", "row_off", "width", "height", "geometry")},
    }
    return columns, sources


def _kept(target: Path, new: QueueInfo, overwrite: bool) -> QueueInfo | None:
    """The queue at ``target`` if it equals the new one, and None if the new one may be written."""
    try:
        old = read_info(target)
    except MapTriageError:
        old = None
    if old and old.signature == new.signature:
        return old
    protect_queue(target)
    # A queue that lacks the failed sheets of a batch is completed by the next try.
    completes = old and old.missing and old.settings == new.settings and set(old.sources) <= set(new.sources)
    if target.exists() and not (overwrite or completes):
        raise MapTriageError("output_exists", path=target)
    return None
