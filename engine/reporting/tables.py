"""The report's CSV files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np

from ..auditing.accuracy import UNSURE, Accuracy
from ..auditing.answers import AuditRow
from ..auditing.looks import whole_map_sample
from ..files.csv_tables import write_table
from ..legend import Legend
from ..store.audit_plan import AuditPlan
from .effort import ReviewerEffort
from .sheet_layer import sheet_attributes
from .sheet_results import SheetVerdict


def write_figures(path: Path, before: Accuracy, after: Accuracy) -> None:
    """Write a row for each estimate, of the map before and after correction."""
    figures = []
    for state, accuracy in (("before", before), ("after", after)):
        found = [("", key, getattr(accuracy, key)) for key in ("overall_accuracy", "background_omission")]
        for name, item in accuracy.classes.items():
            found += [(name, key, value) for key, value in vars(item).items() if key != "points"]
        figures += [(state, name, key, *astuple(value)) for name, key, value in found if value]
    write_table(path, ("map", "class", "figure", "estimate", "se", "low", "high"), figures)


def write_sheets(path: Path, efforts: Sequence[ReviewerEffort], results: Sequence[SheetVerdict]) -> None:
    """Write a row for each sheet, with its review work and its verdict."""
    sheets = [{**vars(work), **work.verdicts, **sheet_attributes(result)} for work, result in zip(efforts, results)]
    columns = [key for key in sheets[0] if key != "verdicts"]
    write_table(path, columns, ([sheet[key] for key in columns] for sheet in sheets))


def write_sample(sample: Path, strata: Path, legend: Legend, plan: AuditPlan, rows: Sequence[AuditRow]) -> None:
    """Write the answers and the design strata as ``estimate`` reads them, so that anyone can check the figures.

    If the whole map's figures leave some points out, these have 0 in the column ``count``.
    """
    names, (used, audit_round) = dict(enumerate(legend.names)) | {UNSURE: ""}, whole_map_sample(plan)
    point_strata, counts = plan.strata_in(audit_round), np.bincount(used, minlength=len(plan.points)).tolist()
    columns = ["point_id", "x", "y", "stratum", "original", "mapped", "reference", *["count"] * (0 in counts)]
    points = []
    for row in rows:
        point, classes = row.point, (names[index] for index in (row.before, row.after, row.reference))
        stratum, count = audit_round.strata[point_strata[point.point_id - 1]], counts[point.point_id - 1]
        points.append((point.point_id, point.x, point.y, stratum.name, *classes, count)[: len(columns)])
    write_table(sample, columns, points)
    sizes = [(stratum.name, stratum.pixels, f"{stratum.area:.12e}") for stratum in audit_round.strata]
    write_table(strata, ("stratum", "pixels", "ground_area"), sizes)
