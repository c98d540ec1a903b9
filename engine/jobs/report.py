"""The ``report`` job, which writes the accuracy report of a reviewed map."""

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
from ..store.absent_journals import without_folder
from .signatures import takes_options

FORMAT_VERSION = 1
_INTERVAL_METHOD = "stratified score"
_FILES = ("report.html", "report.json", "accuracy.csv", "sheets.csv", "sample.csv", "strata.csv")


@dataclass(frozen=True)
class ReportResult:
    """The figures of an accuracy report, as ``report`` returns them.

    Attributes:
        page: The path of ``report.html``.
        before: The estimated accuracy of the original map.
        after: The estimated accuracy of the corrected map. Corrections that were prompted by audit points are left out,
            because they would bias the estimate.
        audit: How far the audit has come, and its verdict against the target.
        effort: How much was reviewed and corrected, and how long it took.
        mapped_areas: Each class's area on the map, by class name, under the keys ``before`` and ``after``.
        area_unit: The unit of all areas: ``m2``, or ``pixels`` for a map without a CRS.
        conflicts: The reviewers' disagreements. Each has a ``unit_id`` and a ``point_id``, which may be None, and the
            ``decisions`` that disagree.
        skipped: Whether the files were already up to date, so that nothing was written.
    """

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
    """Write the accuracy report of a queue's map, before and after its corrections.

    Accuracy is estimated from the answers to the queue's audit. The files are ``report.html``, ``report.json``,
    ``accuracy.csv``, ``sheets.csv``, ``sample.csv`` and ``strata.csv``. The last two can be passed to ``estimate``.

    Args:
        queue: The queue file. The journals of all its reviewers are read.
        out: The folder to write into.
        classes: The queue's class rasters, if they have moved.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The report's figures and the path of its page.

    Raises:
        MapTriageError: An option is invalid, the queue or its class rasters cannot be used, or the outputs cannot be
            written. Outputs that are out of date are replaced only with ``overwrite``.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, progress, folder = ReportOptions(**options), Progress.of(feedback), absolute(out)
    with gdal_settings():
        corrected = CorrectedMap(absolute(queue), path_list(classes), progress.part(0, 0.4))
        changes = find_changes(corrected, False, progress.part(0.4, 0.9, "Measuring the corrections"))
        rows = audit_rows(corrected)
    info = corrected.info
    before, after = assess_audit(info, rows)
    run_signature = signature(info.queue_id, [row.decision_id for row in corrected.rows], settings.without("overwrite"))
    revision = signature(_INTERVAL_METHOD, [(item.code, without_folder(item).params) for item in corrected.notices])
    outputs = OutputSet(folder, "report", run_signature, settings.overwrite, corrected.files, revision=revision)
    result = ReportResult(
        page=folder / _FILES[0],
        before=before,
        after=after,
        audit=audit_status(corrected, after, settings.target, settings.margin),
        effort=measure_effort(corrected, changes),
        mapped_areas=_mapped_areas(corrected, changes),
        area_unit=info.area_unit,
        conflicts=list(_conflicts(corrected)),
        skipped=outputs.finished,
    )
    if not outputs.finished:
        with outputs.staged(folder / name for name in _FILES) as stage:
            progress.part(0.9, 1, "Writing the report").report(0)
            _write_page_and_json(stage, result, corrected, settings)
            _write_tables(stage, result, corrected, rows)
    progress.finish()
    return result


def _mapped_areas(corrected: CorrectedMap, changes: list[Change]) -> dict[str, dict[str, float]]:
    """Return each class's area on the original and on the corrected map, by class name."""
    name_of = corrected.legend.name_of
    before = dict.fromkeys(corrected.legend.names, 0.0) | {name_of(x.code): x.area for x in corrected.info.strata}
    after = dict(before)
    for change in changes:
        after[name_of(change.old_class)] -= change.area
        after[name_of(corrected.corrections[change.correction].new_class or 0)] += change.area
    return {"before": before, "after": {key: max(0.0, area) for key, area in after.items()}}


def _conflicts(corrected: CorrectedMap) -> Iterator[dict[str, Any]]:
    """Yield the reviewers' disagreements as plain dictionaries for JSON."""
    for conflict in corrected.conflicts():
        sides = [
            {
                **{key: getattr(row, key) for key in ("reviewer", "time", "verdict", "unit_id", "note")},
                "class": None if row.new_class is None else corrected.legend.name_of(row.new_class),
            }
            for row in conflict.decisions
        ]
        yield {"unit_id": conflict.unit_id, "point_id": conflict.point_id, "decisions": sides}


def _write_page_and_json(stage: Path, result: ReportResult, corrected: CorrectedMap, settings: ReportOptions) -> None:
    info = corrected.info
    about: dict[str, Any] = {
        "title": settings.title,
        "software": f"MapTriage {__version__}",
        "date": date.today().isoformat(),
        "queue": corrected.queue.name,
        "queue_id": info.queue_id,
        "simulated": info.simulated,
        "warnings": [{"code": item.code, "message": str(without_folder(item))} for item in corrected.notices],
    }
    figures = {key: value for key, value in asdict(result).items() if key not in ("page", "skipped")}
    record = json.dumps({"format_version": FORMAT_VERSION, **about, **figures}, indent=1, ensure_ascii=False)
    (stage / "report.json").write_text(record + "\n", encoding="utf-8")
    total_area = sum(stratum.area for stratum in info.strata)
    page = render(**vars(result), **about, total_area=total_area, info=info, corrections=len(corrected.corrections))
    (stage / "report.html").write_text(page, encoding="utf-8")


def _write_tables(stage: Path, result: ReportResult, corrected: CorrectedMap, rows: list[AuditRow]) -> None:
    """Write the four CSV files.

    ``sample.csv`` and ``strata.csv`` are what ``estimate`` reads, so anyone can check the figures.
    """
    figures = []
    for state, accuracy in (("before", result.before), ("after", result.after)):
        found = [("", key, getattr(accuracy, key)) for key in ("overall_accuracy", "background_omission")]
        for name, item in accuracy.classes.items():
            found += [(name, key, value) for key, value in vars(item).items() if key != "points"]
        figures += [(state, name, key, *astuple(value)) for name, key, value in found if value]
    write_table(stage / "accuracy.csv", ("map", "class", "figure", "estimate", "se", "low", "high"), figures)

    sheets = [{**vars(effort), **effort.verdicts} for effort in result.effort.sheets]
    columns = [key for key in sheets[0] if key != "verdicts"]
    write_table(stage / "sheets.csv", columns, ([sheet[key] for key in columns] for sheet in sheets))

    names = dict(enumerate(corrected.legend.names)) | {UNSURE: ""}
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
    strata = [(corrected.legend.name_of(x.code), x.pixels, f"{x.area:.12e}") for x in corrected.info.strata]
    write_table(stage / "strata.csv", ("stratum", "pixels", "ground_area"), strata)
