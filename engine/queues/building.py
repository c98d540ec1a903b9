"""Building a queue file from sheets, unless an equal one exists."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from ... import __version__
from ..auditing.risk_cells import has_risk
from ..auditing.sampling import draw_audit, planned_points
from ..errors import MapTriageError
from ..files.atomic import check_targets, folder_for_outputs, signature, writing
from ..files.paths import absolute, relative
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheet_records import sheet_record
from ..mosaic.sheets import Sheet
from ..options import QueueOptions
from ..progress import Progress
from ..rasters.missing_crs import no_crs_notice
from ..rasters.pixel_area import area_unit
from ..store.overwrite_guard import protect_queue
from ..store.queue_info import QueueInfo, SheetRecord, read_info, sheet_names
from ..vectors.reading import split_source
from ..vectors.writing import Columns
from .carrying.old_review import OldReview
from .carrying.summary import CarryResult
from .columns import audit_columns, unit_columns
from .new_queue import NewQueue
from .publishing import publish_queue, unattached_journals
from .queue_ids import new_queue_id
from .released_design import DESIGN, answers_to_carry, is_rerun, rebuilt_for_journals, same_settings


@dataclass(frozen=True)
class QueueResult:
    """The result of ``queue``: where the queue file is and what it holds.

    Attributes:
        queue: The path of the GeoPackage.
        queue_id: The UUID that ties the reviewers' journals to this queue.
        units: The number of review units.
        pixels: The number of mapped pixels in all units.
        expected_errors: The expected number of wrong pixels in all units, which is the sum of their risk. It is None if
            a sheet has no ``risk`` band.
        audit_points: The number of points in the audit sample.
        skipped: Whether the same queue already existed and was left as it is.
        carried: What became of the decisions of the queue that ``carry`` names, or of a lost queue that was rebuilt.
            It is None if there is neither.
    """

    queue: Path
    queue_id: str
    units: int
    pixels: int
    expected_errors: float | None
    audit_points: int
    skipped: bool
    carried: CarryResult | None = None


def build_queue(
    sheets: Sequence[Sheet],
    target: Path,
    options: QueueOptions,
    progress: Progress,
    missing: Sequence[Path] = (),
    temporaries: Mapping[Path, Path] = MappingProxyType({}),
) -> QueueResult:
    """Rank the units of ``sheets``, draw the audit sample, and write the queue file unless it is up to date.

    Args:
        sheets: The sheets, in order of precedence where they overlap.
        target: The path of the queue file.
        options: The options of the ``queue`` job.
        progress: Receives progress and warnings.
        missing: The photos of a ``run`` that failed. They are recorded so that a later run may complete the queue.
        temporaries: The final path of each sheet raster that is still a temporary file. These files are committed
            together with the queue.
    """
    folder = target.parent

    def stored(path: Path) -> str:
        return relative(temporaries.get(path, path), folder)

    inputs = [path for sheet in sheets for path in (sheet.classes, sheet.uncertainty, sheet.photo) if path]
    check_targets([target], [*inputs, *split_source(options.units)[:1]] if options.units else inputs, (".gpkg",))
    refuse_other_queue(target, [temporaries.get(sheet.classes, sheet.classes) for sheet in sheets], options)
    audit_size, mosaic = planned_points(options, len(sheets)), Mosaic(sheets)
    if not mosaic.crs:
        progress.warn(no_crs_notice(sheets[0].features.path if sheets[0].features else sheets[0].classes))
    paths = [stored(sheet.classes) for sheet in sheets]
    with folder_for_outputs(folder):
        units = unit_columns(mosaic, paths, options, progress.part(0, 0.55))
        _warn_of_omitted_features(sheets, units, progress)
        sources = [sheet_record(sheet, stored, part) for sheet, part in progress.part(0.55, 0.6).shares(sheets)]
        draft = _Draft(target, mosaic, sources, units, options, [relative(path, folder) for path in missing])
        has_risks = audit_size and all(map(has_risk, sheets))
        design = options.audit_design if has_risks or options.audit_design == "class" else None
        new = draft.choose_audit(design, progress.part(0.6, 0.95, "Drawing the audit"))
        pixels, mapped = int(units["pixels"].sum()), sum(stratum.pixels for stratum in new.info.strata)
        if pixels < mapped and not sheets[0].features:
            progress.warn(MapTriageError("units_partial", pixels=mapped - pixels, mapped=mapped))
        queue_id, skipped, carried = publish_queue(new, options, temporaries, progress.part(0.95, 1))
    expected = float(units["expected_errors"].sum())
    return QueueResult(
        queue=target,
        queue_id=queue_id,
        units=len(units["rank"]),
        pixels=pixels,
        expected_errors=None if np.isnan(expected) else expected,
        audit_points=len(new.points["order"]),
        skipped=skipped,
        carried=carried,
    )


@dataclass(frozen=True)
class _Draft:
    """A queue that has its units, and lacks its audit. ``missing`` is as in ``QueueInfo``."""

    target: Path
    mosaic: Mosaic
    sources: list[SheetRecord]
    units: Columns
    options: QueueOptions
    missing: list[str]

    def choose_audit(self, design: str | None, progress: Progress) -> NewQueue:
        """Return the queue with an audit of this ``design``, unless an earlier review needs the released one."""
        options, progress = self.options, progress.unrepeated()
        if design is None or is_rerun(self.target, _stored_settings(options), self.sources, options):
            return self.with_audit(None, progress)
        if design == "risk" and (old := answers_to_carry(options, self.sources)):
            progress.warn(MapTriageError("audit_design_kept", path=old))
            return self.with_audit(None, progress)
        rebuilt = rebuilt_for_journals(self.target, options, lambda: self.with_audit(None, progress.part(0, 0)))
        return rebuilt or self.with_audit(design, progress)

    def with_audit(self, design: str | None, progress: Progress) -> NewQueue:
        """Draw the audit, and return the whole queue. With no ``design``, it is by class, as released."""
        sheets, sources, units, options = self.mosaic.sheets, self.sources, self.units, self.options
        legend, paths = sheets[0].legend, [source.classes for source in sources]
        sample = draw_audit(self.mosaic, sheet_names(paths), options, design == "risk", progress)
        points = audit_columns(sample.points, units, legend, paths, options)
        settings = _stored_settings(options) | ({DESIGN: design} if design == "class" else {})
        maps = [(source.classes, source.run_id, source.digest) for source in sources]
        grids = [sheet.grid.describe() for sheet in sheets]
        derived = [sheet.derived_from for sheet in sheets if sheet.derived_from]
        by_risk = [design] if design == "risk" else []
        info = QueueInfo(
            queue_id=_content_id(sheets, sources, settings, units, points),
            signature=signature(settings, legend.to_json(), maps, grids, _units_digest(units), *derived, *by_risk),
            software=f"MapTriage {__version__}",
            settings=settings,
            legend=legend,
            sources=sources,
            missing=self.missing,
            area_unit=area_unit(sheets[0].grid),
            strata=sample.classes,
            georeferenced=sheets[0].grid.transform is not None,
            audit_design=sample.design,
        )
        return NewQueue(self.target, info, self.mosaic, units, points)


def _stored_settings(options: QueueOptions) -> dict[str, Any]:
    """Return the options in the JSON form in which a queue file stores them, without the audit's design."""
    values = {**options.without("overwrite", "carry", DESIGN), "units": options.units and Path(options.units).name}
    return dict(json.loads(json.dumps(values)))


def refuse_other_queue(target: Path, classes: Sequence[Path], options: QueueOptions) -> None:
    """Raise an error if ``target`` is clearly a different queue and may not be replaced.

    This quick check runs before the slow work, and compares only the settings and the paths of the class rasters.
    ``build_queue`` compares the contents later. It also refuses an option ``carry`` that names no review.
    """
    try:
        old_queue = OldReview.open(absolute(options.carry)).queue if options.carry else None
    except MapTriageError as error:
        if error.code == "carry_mixed":
            return  # Only the new queue's id shows whether some of the journals are those of a carry that was cut off.
        raise
    with writing(target):
        if not target.exists() or (old_queue and old_queue.exists() and old_queue.samefile(target)):
            return
    if unattached_journals(target):
        return
    with suppress(MapTriageError):
        old = read_info(target)
        had, wanted = {source.classes for source in old.sources}, {relative(x, target.parent) for x in classes}
        is_same = same_settings(old, _stored_settings(options), options.audit_design)
        if is_same and (had == wanted or (old.missing and had < wanted)):
            return
    protect_queue(target)
    if not options.overwrite:
        raise MapTriageError("output_exists", path=target)


def _warn_of_omitted_features(sheets: Sequence[Sheet], units: Columns, progress: Progress) -> None:
    """Warn of how many features of each polygon map did not become units."""
    maps = [sheet.features.map if sheet.features else None for sheet in sheets]
    for polygons in filter(None, dict.fromkeys(maps)):
        own = np.array([other is polygons for other in maps])[units["sheet"]]
        total = len(polygons.layer.ids)
        if count := total - len(np.unique(units["feature_id"][own])) - sum(polygons.fill_counts.values()):
            progress.warn(MapTriageError("features_left_out", path=polygons.path, count=count, total=total))


def _units_digest(units: Columns) -> str:
    """Return a hash of the unit columns that depend on the uncertainty and on the user's layer.

    Areas are left out, because PROJ's last digits vary.
    """
    digest = hashlib.sha256()
    for name in ("score", "expected_errors", "pixels", "runner_up", "feature_id", "col_off", "row_off"):
        digest.update(units[name].tobytes())
    return digest.hexdigest()


def _content_id(
    sheets: Sequence[Sheet], sources: Sequence[SheetRecord], settings: dict[str, Any], units: Columns, points: Columns
) -> str:
    """Return a new queue id with digests of the map and of the queue. Neither depends on where the files are."""
    legend = sheets[0].legend
    readings = [x.reading and (asdict(x.reading.coding), x.reading.palette, x.reading.mask) for x in sources]
    grids, pixels = [sheet.grid.describe() for sheet in sheets], [source.digest for source in sources]
    map_digest = signature(legend.codes, legend.names, [x.aliases for x in legend.classes], grids, pixels, readings)
    sample = [points[name].tolist() for name in ("sheet", "row", "col")]
    return new_queue_id(map_digest, signature(map_digest, settings, _units_digest(units), sample))
