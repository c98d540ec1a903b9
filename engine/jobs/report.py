"""The ``report`` job, which writes the accuracy report of a reviewed map."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

from ... import __version__
from ..auditing.acceptance import Acceptance
from ..auditing.answers import assess_audit
from ..auditing.targets import parse_targets
from ..delivery.final_check import recorded_check
from ..errors import MapTriageError
from ..export.changes import Change, find_changes
from ..export.corrected_map import CorrectedMap
from ..files.atomic import signature
from ..files.output_set import OutputSet
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..options import ReportOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from ..reporting.audit_status import audit_rows, audit_status
from ..reporting.effort import measure_effort
from ..reporting.page import render
from ..reporting.provenance import provenance_of
from ..reporting.result import ReportResult
from ..reporting.sheet_layer import write_sheet_layer
from ..reporting.sheet_results import sheet_results
from ..reporting.tables import write_figures, write_sample, write_sheets
from ..store.absent_journals import without_folder
from ..store.audit_plan import read_plan
from ..store.history import Conflict
from ..store.queue_info import read_info
from ..team.figures import measure_team
from ..team.open_items import open_items
from .signatures import takes_options

FORMAT_VERSION = 1
_METHOD = "stratified score intervals, alpha spending"
_SHEET_LAYER = "sheets.gpkg"
_FILES = ("report.html", "report.json", "accuracy.csv", "sheets.csv", "sample.csv", "strata.csv", _SHEET_LAYER)


@takes_options(ReportOptions)
def report(
    queue: AnyPath, out: AnyPath, *, classes: AnyPaths | None = None, feedback: Feedback | None = None, **options: Any
) -> ReportResult:
    """Write the accuracy report of a queue's map, before and after its corrections.

    Accuracy is estimated from the answers to the queue's audit, and the map and each sheet get a verdict against the
    targets. The files are ``report.html``, ``report.json``, ``accuracy.csv``, ``sheets.csv``, ``sheets.gpkg``,
    ``sample.csv`` and ``strata.csv``. The last two can be passed to ``estimate``. If ``apply`` has delivered the same
    state of the map into the same folder, the page states that delivery's specification and final check.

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
    parse_targets(settings, read_info(absolute(queue)).legend)
    with gdal_settings():
        corrected = CorrectedMap(absolute(queue), path_list(classes), progress.part(0, 0.4))
        changes = find_changes(corrected, False, progress.part(0.4, 0.9, "Measuring the corrections"))
    info, plan = corrected.info, read_plan(corrected.queue, corrected.info, corrected.rows)
    rows = audit_rows(corrected, plan)
    before, after = assess_audit(info, plan, rows)
    acceptance, team = Acceptance(info, plan, rows, settings), measure_team(corrected.queue, info, corrected.rows)
    corrected.notices += plan.notices
    concerns = [MapTriageError(x.code, **x.params) for reviewer in team.reviewers for x in reviewer.concerns]
    for warning in (*plan.notices, *concerns):
        progress.warn(warning)
    run_signature = signature(info.queue_id, [row.decision_id for row in corrected.rows], settings.without("overwrite"))
    delivery = recorded_check(folder, corrected)
    revision = signature(_METHOD, [(x.code, without_folder(x).params) for x in corrected.notices], delivery)
    outputs = OutputSet(folder, "report", run_signature, settings.overwrite, corrected.files, revision=revision)
    conflicts = corrected.conflicts()
    overlaps = [conflict for conflict in conflicts if conflict.unit_id is None and conflict.point_id is None]
    result = ReportResult(
        page=folder / _FILES[0],
        before=before,
        after=after,
        audit=audit_status(corrected, plan, acceptance, after, settings),
        effort=measure_effort(corrected, changes, team.doubted_units),
        mapped_areas=_mapped_areas(corrected, changes),
        area_unit=info.area_unit,
        conflicts=list(_described(conflicts, corrected)),
        skipped=outputs.finished,
        sheets=sheet_results(corrected, acceptance),
        sheet_layer=folder / _SHEET_LAYER,
        reviewers=team.reviewers,
        sheet_work=team.sheets,
        open_items=open_items(corrected.queue, info, corrected.rows, overlaps),
    )
    if not outputs.finished:
        with outputs.staged(folder / name for name in _FILES) as stage:
            progress.part(0.9, 1, "Writing the report").report(0)
            _write_page_and_json(stage, result, corrected, changes, settings, delivery)
            write_figures(stage / "accuracy.csv", before, after)
            write_sheets(stage / "sheets.csv", result.effort.sheets, result.sheets)
            write_sample(stage / "sample.csv", stage / "strata.csv", info.legend, plan, rows)
            write_sheet_layer(stage / _SHEET_LAYER, folder / _SHEET_LAYER, corrected, result.sheets)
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


def _described(conflicts: list[Conflict], corrected: CorrectedMap) -> Iterator[dict[str, Any]]:
    """Yield the reviewers' disagreements as plain dictionaries for JSON."""
    for conflict in conflicts:
        sides = [
            {
                **{key: getattr(row, key) for key in ("reviewer", "time", "verdict", "unit_id", "note")},
                "class": None if row.new_class is None else corrected.legend.name_of(row.new_class),
            }
            for row in conflict.decisions
        ]
        yield {"unit_id": conflict.unit_id, "point_id": conflict.point_id, "decisions": sides}


def _write_page_and_json(
    stage: Path,
    result: ReportResult,
    corrected: CorrectedMap,
    changes: list[Change],
    settings: ReportOptions,
    delivery: dict[str, Any] | None,
) -> None:
    info = corrected.info
    about: dict[str, Any] = {
        "title": settings.title,
        "software": f"MapTriage {__version__}",
        "date": date.today().isoformat(),
        "queue": corrected.queue.name,
        "queue_id": info.queue_id,
        "simulated": info.simulated,
        "warnings": [{"code": item.code, "message": str(without_folder(item))} for item in corrected.notices],
        "provenance": asdict(provenance_of(corrected)),
        "delivery": delivery,
    }
    figures = {key: value for key, value in asdict(result).items() if key not in ("page", "skipped", "sheet_layer")}
    record = json.dumps({"format_version": FORMAT_VERSION, **about, **figures}, indent=1, ensure_ascii=False)
    (stage / "report.json").write_text(record + "\n", encoding="utf-8")
    (stage / "report.html").write_text(render(result, corrected, changes, settings, about), encoding="utf-8")
