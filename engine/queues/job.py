"""The ``queue`` job."""

from __future__ import annotations

import hashlib
import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ... import __version__
from ..errors import MapTriageError
from ..inputs import AnyPath, AnyPaths, absolute, path_list, relative
from ..legend import find_legend
from ..options import QueueOptions
from ..outputs import check_targets, folder_for_outputs, signature, staged, writing
from ..progress import Feedback, Progress
from ..rasters.ground import area_unit
from ..rasters.polygon_files import split_source
from ..rasters.reading import gdal_settings, open_raster, pixel_digest
from ..rasters.vectors import Columns
from ..review.protection import journals, protect_queue
from ..review.queue_file import QueueInfo, Source, read_info
from .audit import draw_audit
from .geopackage import write_queue
from .layers import audit_columns, unit_columns
from .mosaic import Mosaic
from .sheets import Sheet, gather_sheets

_LATER_OPTIONS = ("class_field",)
"""The first release's queues lack these. At their defaults they are left out, so that those queues stay up to date."""


@dataclass(frozen=True)
class QueueResult:
    """``expected_errors`` is in pixels. It is None if a sheet has no ``risk``."""

    queue: Path
    queue_id: str
    units: int
    pixels: int
    expected_errors: float | None
    audit_points: int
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
    """Rank the units of one or many class rasters, draw the audit, and write both to the GeoPackage ``out``.

    Rasters from ``segment`` name their own uncertainty raster, photo and legend. ``uncertainty``, ``image`` and
    ``legend`` are for files that have moved or were made elsewhere. ``options`` are the flags of
    ``maptriage queue``, with underscores.
    """
    settings = QueueOptions(**options)
    progress = Progress.of(feedback)
    given = None if legend is None else find_legend(legend)
    with gdal_settings():
        sheets = gather_sheets(path_list(classes), path_list(uncertainty), path_list(image), given)
        result = build_queue(sheets, absolute(out), settings, progress)
    progress.finish()
    return result


def build_queue(
    sheets: Sequence[Sheet], target: Path, options: QueueOptions, progress: Progress, missing: Sequence[Path] = ()
) -> QueueResult:
    folder, legend = target.parent, sheets[0].legend
    inputs = [path for sheet in sheets for path in (sheet.classes, sheet.uncertainty, sheet.photo) if path]
    check_targets([target], [*inputs, *split_source(options.units)[:1]] if options.units else inputs, (".gpkg",))
    refuse_other_queue(target, [sheet.classes for sheet in sheets], options)
    mosaic = Mosaic(sheets)
    paths = [relative(sheet.classes, folder) for sheet in sheets]
    with folder_for_outputs(folder):
        units = unit_columns(mosaic, paths, options, progress.part(0, 0.7))
        sample, strata = draw_audit(mosaic, options, progress.part(0.7, 0.9, "Drawing the audit"))
        points = audit_columns(sample, units, legend, paths, options)
        pixels, mapped = int(units["pixels"].sum()), sum(stratum.pixels for stratum in strata)
        if pixels < mapped:
            progress.warn(MapTriageError("units_partial", pixels=mapped - pixels, mapped=mapped))
        sources = [_source(sheet, folder, part) for sheet, part in progress.part(0.9, 0.95).shares(sheets)]
        settings = _settings(options)
        maps = [(source.classes, source.run_id, source.digest) for source in sources]
        info = QueueInfo(
            queue_id=str(uuid.uuid4()),
            signature=signature(settings, legend.to_json(), maps, [x.grid.describe() for x in sheets], _digest(units)),
            software=f"MapTriage {__version__}",
            settings=settings,
            legend=legend,
            sources=sources,
            missing=[relative(path, folder) for path in missing],
            area_unit=area_unit(sheets[0].grid),
            strata=strata,
            georeferenced=sheets[0].grid.transform is not None,
        )
        kept = _kept(target, info, options.overwrite)
        if not kept:
            progress.part(0.95, 1, f"Writing {target.name}").report(0)
            with staged(target) as draft:
                write_queue(draft, target, units, points, mosaic.crs, info)
                # A review may have begun while this queue was being built.
                protect_queue(target)
    expected = float(units["expected_errors"].sum())
    counts = len(units["rank"]), pixels, None if np.isnan(expected) else expected, len(points["order"])
    return QueueResult(target, (kept or info).queue_id, *counts, skipped=kept is not None)


def _settings(options: QueueOptions) -> dict[str, Any]:
    """As a queue stores them."""
    unset = [name for name in _LATER_OPTIONS if getattr(options, name) == options.specs()[name].default]
    values = {**options.without("overwrite", *unset), "units": options.units and Path(options.units).name}
    return dict(json.loads(json.dumps(values)))


def refuse_other_queue(target: Path, classes: Sequence[Path], options: QueueOptions) -> None:
    """Before any work is done: refuse a ``target`` that is plainly another queue and may not be replaced."""
    with writing(target):
        if not target.exists():
            return
    with suppress(MapTriageError):
        old = read_info(target)
        had, wanted = {source.classes for source in old.sources}, {relative(x, target.parent) for x in classes}
        if old.settings == _settings(options) and (had == wanted or (old.missing and had < wanted)):
            return
    protect_queue(target)
    if not options.overwrite:
        raise MapTriageError("output_exists", path=target)


def _source(sheet: Sheet, folder: Path, progress: Progress) -> Source:
    with open_raster(sheet.classes) as dataset:
        digest = pixel_digest(dataset, progress)
    uncertainty, photo = (relative(path, folder) if path else None for path in (sheet.uncertainty, sheet.photo))
    transform = list(sheet.grid.placement.to_gdal())
    return Source(relative(sheet.classes, folder), uncertainty, photo, sheet.run_id, digest, transform)


def _digest(units: Columns) -> str:
    """Of what the uncertainty and a user's layer contribute. Areas are left out, as PROJ's last digits vary."""
    digest = hashlib.sha256()
    for name in ("score", "expected_errors", "pixels", "runner_up", "feature_id", "col_off", "row_off"):
        digest.update(units[name].tobytes())
    return digest.hexdigest()


def _kept(target: Path, new: QueueInfo, overwrite: bool) -> QueueInfo | None:
    """The queue at ``target`` if it equals the new one, and None if the new one may be written."""
    try:
        old = read_info(target)
    except MapTriageError:
        old = None
    # The same queue with its photos or uncertainty in a new place is written again only if that is wanted and safe.
    if old and old.signature == new.signature and (old.sources == new.sources or not overwrite or journals(target)):
        return old
    protect_queue(target)
    # A queue that lacks the failed sheets of a batch is completed by the next try.
    completes = old and old.missing and old.settings == new.settings and all(x in new.sources for x in old.sources)
    if target.exists() and not (overwrite or completes):
        raise MapTriageError("output_exists", path=target)
    return None
