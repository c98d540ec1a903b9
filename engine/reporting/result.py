"""``ReportResult``, the figures of an accuracy report."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..auditing.accuracy import Accuracy
from ..team.figures import ReviewerFigures, WorkFigures
from ..team.open_items import OpenItem
from .audit_status import AuditStatus
from .effort import Effort
from .sheet_results import SheetVerdict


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
        sheets: The verdict on each sheet and its accuracy, in the queue's order.
        sheet_layer: The path of ``sheets.gpkg``, which has the sheets' outlines with their verdicts.
        reviewers: Each reviewer's progress, pace and errors found, with the ``concerns`` about their work.
        sheet_work: The same figures for each sheet.
        open_items: The conflicts, and the items that are unsure or wrong and not fixed, with their notes.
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
    sheets: list[SheetVerdict] = field(default_factory=list)
    sheet_layer: Path | None = None
    reviewers: list[ReviewerFigures] = field(default_factory=list)
    sheet_work: list[WorkFigures] = field(default_factory=list)
    open_items: list[OpenItem] = field(default_factory=list)
