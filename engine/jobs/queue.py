"""The ``queue`` job."""

from __future__ import annotations

import hashlib
import json
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from ... import __version__
from ..auditing.sampling import draw_audit
from ..errors import MapTriageError
from ..external.class_scan import scan_classes
from ..external.ingest import ExternalMapImport, QueueInputs
from ..external.legend_matching import infer_legend
from ..files.atomic import check_targets, commit_file, folder_for_outputs, signature, staged, writing
from ..files.paths import AnyPath, AnyPaths, absolute, path_list, relative
from ..legend import find_legend
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet, class_tags, gather_sheets
from ..options import QueueOptions
from ..progress import Feedback, Progress
from ..queues.columns import audit_columns, unit_columns
from ..queues.writing import write_queue
from ..rasters.pixel_area import area_unit
from ..rasters.reading import gdal_settings, open_raster, pixel_digest
from ..store.overwrite_guard import journals, protect_queue
from ..store.queue_info import QueueInfo, SheetRecord, read_info
from ..vectors.reading import split_source
from ..vectors.writing import Columns
from .signatures import takes_options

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


@takes_options(QueueOptions)
def queue(
    classes: AnyPaths | None,
    out: AnyPath,
    *,
    uncertainty: AnyPaths | None = None,
    image: AnyPaths | None = None,
    legend: AnyPath | None = None,
    probability_raster: AnyPaths | None = None,
    legend_map: AnyPath | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> QueueResult:
    """Rank the units of one or many maps, draw the audit, and write both to the GeoPackage ``out``.

    Rasters from ``segment`` name their own uncertainty raster, photo and legend. ``uncertainty``, ``image`` and
    ``legend`` are for files that have moved or were made elsewhere. ``classes`` may also be polygon layers, or be
    empty. ``probability_raster`` is any model's opinion on them, and ``legend_map`` pairs their classes with the
    model's. ``options`` are the flags of ``maptriage queue``, with underscores.
    """
    settings, progress, target = QueueOptions(**options), Progress.of(feedback), absolute(out)
    unasked = {name for name in ("policy", "unit") if options.get(name) is None}
    known = None if legend is None else find_legend(legend)
    with gdal_settings():
        given = QueueInputs.sort(classes, path_list(probability_raster), path_list(image), known, legend_map)
        if given.need_deriving:
            for path in path_list(uncertainty):
                raise MapTriageError("uncertainty_unused", path=path)
            result = _of_derived(given, target, settings, unasked, progress)
        else:
            rasters = [Path(path) for path in given.maps]
            if known is None and rasters and not any(map(class_tags, rasters)):
                found = scan_classes(rasters, progress.part(0, 0, "Checking the class rasters"))
                known = infer_legend(found, None, None, rasters[0], progress)
            sheets = gather_sheets(rasters, path_list(uncertainty), given.photos, known)
            if "policy" in unasked and all(sheet.stands_alone for sheet in sheets):
                settings = _by_boundary(settings, rasters[0], progress)
            result = build_queue(sheets, target, settings, progress)
    progress.finish()
    return result


def _by_boundary(options: QueueOptions, path: Path, progress: Progress) -> QueueOptions:
    progress.warn(MapTriageError("ranked_by_boundary", path=path))
    return replace(options, policy="boundary")


def _of_derived(
    given: QueueInputs, target: Path, options: QueueOptions, unasked: set[str], progress: Progress
) -> QueueResult:
    layers = [source for source in given.maps if isinstance(source, str)]
    by_feature = bool(layers) and not options.units and ("unit" in unasked or options.unit == "polygon")
    if by_feature:
        options = replace(options, unit="polygon", units=layers[0])
    if "policy" in unasked and not given.probabilities:
        options = _by_boundary(options, split_source(layers[0])[0], progress)
    prepared = ExternalMapImport(given, target, options, progress.part(0, 0.5))
    check_targets([target], prepared.inputs, (".gpkg",))
    refuse_other_queue(target, prepared.classes, options)
    with prepared.sheets(by_feature) as (sheets, drafts):
        return build_queue(sheets, target, options, progress.part(0.5, 1), drafts=drafts)


def build_queue(
    sheets: Sequence[Sheet],
    target: Path,
    options: QueueOptions,
    progress: Progress,
    missing: Sequence[Path] = (),
    drafts: Mapping[Path, Path] = MappingProxyType({}),
) -> QueueResult:
    """``drafts`` has the targets of those of the sheets' rasters that are put in place together with the queue."""
    folder, legend = target.parent, sheets[0].legend

    def stored(path: Path) -> str:
        return relative(drafts.get(path, path), folder)

    inputs = [path for sheet in sheets for path in (sheet.classes, sheet.uncertainty, sheet.photo) if path]
    check_targets([target], [*inputs, *split_source(options.units)[:1]] if options.units else inputs, (".gpkg",))
    refuse_other_queue(target, [drafts.get(sheet.classes, sheet.classes) for sheet in sheets], options)
    mosaic = Mosaic(sheets)
    paths = [stored(sheet.classes) for sheet in sheets]
    with folder_for_outputs(folder):
        units = unit_columns(mosaic, paths, options, progress.part(0, 0.7))
        _count_features(sheets, units, progress)
        sample, strata = draw_audit(mosaic, options, progress.part(0.7, 0.9, "Drawing the audit"))
        points = audit_columns(sample, units, legend, paths, options)
        pixels, mapped = int(units["pixels"].sum()), sum(stratum.pixels for stratum in strata)
        if pixels < mapped and not sheets[0].features:
            progress.warn(MapTriageError("units_partial", pixels=mapped - pixels, mapped=mapped))
        sources = [_source(sheet, stored, part) for sheet, part in progress.part(0.9, 0.95).shares(sheets)]
        settings = _settings(options)
        maps = [(source.classes, source.run_id, source.digest) for source in sources]
        grids, derived = [x.grid.describe() for x in sheets], filter(None, (x.derived_from for x in sheets))
        info = QueueInfo(
            queue_id=str(uuid.uuid4()),
            signature=signature(settings, legend.to_json(), maps, grids, _digest(units), *derived),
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
        with ExitStack() as staging:
            if not kept:
                progress.part(0.95, 1, f"Writing {target.name}").report(0)
                write_queue(staging.enter_context(staged(target)), target, units, points, mosaic.crs, info)
                # A review may have begun while this queue was being built.
                protect_queue(target)
            for draft, raster in drafts.items():
                commit_file(draft, raster)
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


def _count_features(sheets: Sequence[Sheet], units: Columns, progress: Progress) -> None:
    """Say how many features of a polygon map did not become units."""
    maps = [sheet.features.map if sheet.features else None for sheet in sheets]
    for polygons in filter(None, dict.fromkeys(maps)):
        own = np.array([other is polygons for other in maps])[units["sheet"]]
        total = len(polygons.layer.ids)
        if count := total - len(np.unique(units["feature_id"][own])):
            progress.warn(MapTriageError("features_left_out", path=polygons.path, count=count, total=total))


def _source(sheet: Sheet, stored: Callable[[Path], str], progress: Progress) -> SheetRecord:
    with open_raster(sheet.classes) as dataset:
        digest = pixel_digest(dataset, progress)
    uncertainty, photo = (stored(path) if path else None for path in (sheet.uncertainty, sheet.photo))
    transform = list(sheet.grid.placement.to_gdal())
    return SheetRecord(stored(sheet.classes), uncertainty, photo, sheet.run_id, digest, transform)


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
