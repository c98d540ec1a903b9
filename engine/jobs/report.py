"""The ``report`` job."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from ... import __version__
from ..auditing.accuracy import UNSURE, Accuracy
from ..auditing.answers import AuditRow, assess_audit
from ..export.changes import Change, find_changes
from ..export.corrected_map import CorrectedMap
from ..files.atomic import signature
from ..files.csv_tables import write_table
from ..files.output_set import OutputSet
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..options import ReportOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from ..reporting.audit_status import AuditStatus, audit_rows, audit_status
from ..reporting.effort import Effort, measure_effort
from ..reporting.page import render
from .signatures import takes_options

FORMAT_VERSION = 1
_FILES = ("report.html", "report.json", "accuracy.csv", "sheets.csv", "sample.csv", "strata.csv")


@dataclass(frozen=True)
class ReportResult:
    """``mapped_areas`` has each class's area on the map, by name, under before and after."""

    page: Path
    before: Accuracy
    after: Accuracy
    audit: AuditStatus
    effort: Effort
    mapped_areas: dict[str, dict[str, float]]
    area_unit: str
    conflicts: list[dict[str, Any]]
    skipped: bool


@takes_options(ReportOptions)
def report(
    queue: AnyPath, out: AnyPath, *, classes: AnyPaths | None = None, feedback: Feedback | None = None, **options: Any
) -> ReportResult:
    """Write the accuracy statement of a queue's map into the folder ``out``, as a page with JSON and CSV beside it.

    ``classes`` names class rasters that have moved. ``options`` are the flags of ``maptriage report``.
    """
    settings, progress, folder = ReportOptions(**options), Progress.of(feedback), absolute(out)
    with gdal_settings():
        reviewed = CorrectedMap(absolute(queue), path_list(classes), progress.part(0, 0.4))
        changes = find_changes(reviewed, False, progress.part(0.4, 0.9, "Measuring the corrections"))
        rows = audit_rows(reviewed)
    info = reviewed.info
    before, after = assess_audit(info, rows)
    wanted = signature(info.queue_id, [row.decision_id for row in reviewed.rows], settings.without("overwrite"))
    bundle = OutputSet(folder, "report", wanted, settings.overwrite, reviewed.files)
    result = ReportResult(
        page=folder / _FILES[0],
        before=before,
        after=after,
        audit=audit_status(reviewed, after, settings.target, settings.margin),
        effort=measure_effort(reviewed, changes),
        mapped_areas=_mapped_areas(reviewed, changes),
        area_unit=info.area_unit,
        conflicts=list(_conflicts(reviewed)),
        skipped=bundle.finished,
    )
    if not bundle.finished:
        with bundle.staged(folder / name for name in _FILES) as stage:
            progress.part(0.9, 1, "Writing the report").report(0)
            _write(stage, result, reviewed, settings)
            _write_tables(stage, result, reviewed, rows)
    progress.finish()
    return result


def _mapped_areas(reviewed: CorrectedMap, changes: list[Change]) -> dict[str, dict[str, float]]:
    name = reviewed.legend.name_of
    before = dict.fromkeys(reviewed.legend.names, 0.0) | {name(x.code): x.area for x in reviewed.info.strata}
    after = dict(before)
    for change in changes:
        after[name(change.old_class)] -= change.area
        after[name(reviewed.fixes[change.fix].new_class or 0)] += change.area
    return {"before": before, "after": {key: max(0.0, area) for key, area in after.items()}}


def _conflicts(reviewed: CorrectedMap) -> Iterator[dict[str, Any]]:
    for conflict in reviewed.conflicts():
        sides = [
            {
                **{key: getattr(row, key) for key in ("reviewer", "time", "verdict", "unit_id", "note")},
                "class": None if row.new_class is None else reviewed.legend.name_of(row.new_class),
            }
            for row in conflict.decisions
        ]
        yield {"unit_id": conflict.unit_id, "point_id": conflict.point_id, "decisions": sides}


def _write(stage: Path, result: ReportResult, reviewed: CorrectedMap, settings: ReportOptions) -> None:
    info = reviewed.info
    about: dict[str, Any] = {
        "title": settings.title,
        "software": f"MapTriage {__version__}",
        "date": date.today().isoformat(),
        "queue": reviewed.queue.name,
        "queue_id": info.queue_id,
        "simulated": info.simulated,
    }
    figures = {key: value for key, value in asdict(result).items() if key not in ("page", "skipped")}
    record = json.dumps({"format_version": FORMAT_VERSION, **about, **figures}, indent=1, ensure_ascii=False)
    (stage / "report.json").write_text(record + "\n", encoding="utf-8")
    total_area = sum(stratum.area for stratum in info.strata)
    page = render(**vars(result), **about, total_area=total_area, info=info, corrections=len(reviewed.fixes))
    (stage / "report.html").write_text(page, encoding="utf-8")


def _write_tables(stage: Path, result: ReportResult, reviewed: CorrectedMap, rows: list[AuditRow]) -> None:
    """``sample.csv`` and ``strata.csv`` are what ``estimate`` reads, so anyone can check the figures."""
    figures = []
    for state, accuracy in (("before", result.before), ("after", result.after)):
        found = [("", key, getattr(accuracy, key)) for key in ("overall_accuracy", "background_omission")]
        for name, item in accuracy.classes.items():
            found += [(name, key, value) for key, value in vars(item).items() if key != "points"]
        figures += [(state, name, key, *astuple(value)) for name, key, value in found if value]
    write_table(stage / "accuracy.csv", ("map", "class", "figure", "estimate", "se", "low", "high"), figures)

    sheets = [{**vars(work), **work.verdicts} for work in result.effort.sheets]
    columns = [key for key in sheets[0] if key != "verdicts"]
    write_table(stage / "sheets.csv", columns, ([sheet[key] for key in columns] for sheet in sheets))

    names = dict(enumerate(reviewed.legend.names)) | {UNSURE: ""}
    sample = [
        (
            row.point.point_id,
            row.point.x,
            row.point.y,
            *map(names.get, (row.before, row.before, row.after, row.reference)),
        )
        for row in rows
    ]
    write_table(stage / "sample.csv", ("point_id", "x", "y", "stratum", "original", "mapped", "reference"), sample)
    strata = [(reviewed.legend.name_of(x.code), x.pixels, f"{x.area:.12e}") for x in reviewed.info.strata]
    write_table(stage / "strata.csv", ("stratum", "pixels", "ground_area"), strata)
