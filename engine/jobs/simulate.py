"""The ``simulate`` job, in which a simulated reviewer works through a copy of a queue using reference labels."""

from __future__ import annotations

import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..export.corrected_map import CorrectedMap
from ..files.atomic import signature
from ..files.csv_tables import write_table
from ..files.output_set import OutputSet
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..options import QueueOptions, SimulateOptions
from ..progress import Feedback, Progress
from ..queues.writing import copy_queue
from ..rasters.reading import gdal_settings
from ..reporting.charts import effort_chart
from ..review.api import Review
from ..simulation.action_curves import PaidTrial, sheet_records_in, write_action_curves
from ..simulation.ground_truth import ReferenceComparison, compare_with_reference, pair_references
from ..simulation.reviewer import REVIEWER, Rows, learning_order, record_decisions, simulate_decisions
from ..store.journal import journal_path
from ..store.overwrite_guard import journals
from ..store.queue_items import Unit, read_points, read_units
from .signatures import takes_options

HEADLINE_EFFORT = 0.2
_SHUFFLES = 200
_ACTION_FILES = ("actions.csv", "actions.svg")
_EFFORTS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class SimulateResult:
    """The outcome of a simulated review, as ``simulate`` returns it.

    Attributes:
        queue: The path of the reviewed copy of the queue.
        capture_at_20: The share of all wrong pixels that lie in the units reviewed with 20% of the effort, by review
            order. The orders are ``fixed`` (as stored in the queue), ``random`` (the mean of 200 shuffles), ``oracle``
            (by true errors per cost) and ``learning`` (the dock's active-learning order).
        repair_at_20: The share of all wrong pixels that are corrected with 20% of the effort, for the same orders.
        wrong_pixels: The number of pixels in the whole map that differ from the reference.
        reviewed_units: The number of units that were reviewed within the budget.
        met_pixels: The number of wrong pixels in those units.
        fixed_pixels: The number of those pixels that were corrected.
        skipped: Whether the files were already up to date, so that nothing was written.
        tools: The tools that the reviewer who pays for each key and click had. They are ``objects``, ``unit keys``,
            ``drawing`` and ``lasso``, and where the photo, the machine and the options allow, ``outlines``,
            ``fix similar``, ``suggestions`` and ``sam``. It is empty if ``actions`` is 0.
        removed_by_actions: The share of all wrong pixels that this reviewer has removed after 0, 1, 2 and up to
            ``actions`` keys and clicks. The keys are ``current`` (with those tools), ``released`` (with the tools of
            release 0.2.0) and ``random`` (with those tools, in a random order). Spoiled pixels count against it.
    """

    queue: Path
    capture_at_20: dict[str, float]
    repair_at_20: dict[str, float]
    wrong_pixels: int
    reviewed_units: int
    met_pixels: int
    fixed_pixels: int
    skipped: bool
    tools: list[str] = field(default_factory=list)
    removed_by_actions: dict[str, list[float]] = field(default_factory=dict)


@takes_options(SimulateOptions)
def simulate(
    queue: AnyPath,
    reference: AnyPaths,
    out: AnyPath,
    *,
    classes: AnyPaths | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> SimulateResult:
    """Review a copy of a queue with simulated reviewers, to measure what finding and fixing its errors takes.

    One reviewer measures the order. It answers the units and the audit points from reference labels, and within a unit
    corrects each connected error of at least 64 pixels for free. Its files are the copy of the queue with its journal,
    ``curves.csv`` and ``curves.svg``. Another uses the dock's tools and pays for each key and click, which gives
    ``actions.csv`` and ``actions.svg``. The figures of both are in ``simulation.json``. The original queue is not
    changed.

    Args:
        queue: The queue file.
        reference: A label raster for each sheet, on that sheet's grid. They are paired with the sheets by position on
            the ground, or else by name, or else in order.
        out: The folder to write into. It must not be the queue's own folder.
        classes: The queue's class rasters, if they have moved.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The errors found and corrected, and the path of the copy, which ``apply`` and ``report`` accept.

    Raises:
        MapTriageError: An option is invalid, an input cannot be used, the references do not match the sheets, or the
            outputs cannot be written. Outputs that are out of date are replaced only with ``overwrite``, and never if
            another reviewer has a journal for the copy.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, whole, folder = SimulateOptions(**options), Progress.of(feedback).unrepeated(), absolute(out)
    progress, paying = whole.part(0, 0.2 if settings.actions else 1), whole.part(0.2, 0.98, "Reviewing")
    with gdal_settings():
        corrected = CorrectedMap(absolute(queue), path_list(classes), progress.part(0, 0.05), warn=False)
        references = pair_references(corrected.mosaic.sheets, path_list(reference), progress)
        copy = folder / corrected.queue.name
        units, points = read_units(corrected.queue), read_points(corrected.queue)
        comparing = progress.part(0.05, 0.6, "Comparing with the reference")
        comparison = compare_with_reference(corrected, references, units, points, comparing, settings.nodata)
        trial = PaidTrial(corrected, references, settings.nodata, units, comparison)
        loading = progress.part(0.6, 0.6)
        tools = trial.available_tools(settings.sam, loading, settings.proposals) if settings.actions else []
    decided = simulate_decisions(units, comparison.unit_truths, corrected.info, settings.mistakes)
    learning = learning_order(corrected.queue, corrected.info, decided, progress.part(0.6, 0.7, "Learning"))
    counts = {
        "wrong": np.array([comparison.unit_truths[unit.unit_id].wrong for unit in units]),
        "fixed": np.array([sum(row.changed_pixels or 0 for row in rows if row.geometry) for rows in decided]),
    }
    efforts = unit_efforts(corrected, units, comparison)
    order = learning if settings.learning else np.arange(len(units))
    curves = _effort_curves(efforts, counts, comparison.wrong, learning)
    reached = np.searchsorted(np.cumsum(efforts[order]), settings.budget + 1e-12, side="right")
    done = order if settings.budget == 1 else order[:reached]
    found_pixels, fixed_pixels = (int(values[done].sum()) for values in counts.values())
    capture, repair = [
        {name: float(np.interp(HEADLINE_EFFORT, _EFFORTS, curve)) for name, curve in lines.items()}
        for lines in curves.values()
    ]
    outcome = [
        (key, x.wrong, [(wkb.hex(), code) for wkb, code, _ in x.fixes]) for key, x in comparison.unit_truths.items()
    ]
    # These two options are left out of the signature at their defaults, so that outputs without them stay up to date.
    optional_settings = [settings.mistakes, settings.learning] if settings.mistakes or settings.learning else []
    run_signature = signature(
        corrected.info.queue_id, outcome, list(comparison.point_classes.items()), settings.budget, *optional_settings
    )
    revision = signature(settings.actions, tools) if settings.actions else ""
    inputs = [*corrected.files, *references]
    outputs = OutputSet(folder, "simulate", run_signature, settings.overwrite, inputs, revision=revision)
    result = SimulateResult(
        queue=copy,
        capture_at_20=capture,
        repair_at_20=repair,
        wrong_pixels=comparison.wrong,
        reviewed_units=len(done),
        met_pixels=found_pixels,
        fixed_pixels=fixed_pixels,
        skipped=outputs.finished,
        tools=tools,
        removed_by_actions=outputs.facts.get("removed_by_actions", {}),
    )
    if not outputs.finished:
        journal = journal_path(copy, REVIEWER)
        with outputs.staged([copy, journal, *(folder / name for name in _ACTION_FILES if tools)]) as stage:
            for other in set(journals(copy)) - {journal}:
                raise MapTriageError("has_decisions", path=copy, journal=other)
            sources = sheet_records_in(corrected, folder)
            info = replace(
                corrected.info, queue_id=str(uuid.uuid4()), signature=run_signature, sources=sources, simulated=True
            )
            copy_queue(corrected.queue, stage / copy.name, copy, info)
            work = [(units[index], decided[index]) for index in done]
            _write_journal(Review(stage / copy.name, REVIEWER), work, comparison, progress.part(0.7, 0.95, "Reviewing"))
            if tools:
                outputs.facts["removed_by_actions"] = removed = trial.curves(tools, settings.actions, paying)
                result = replace(result, removed_by_actions=removed)
                write_action_curves(stage, removed, tools)
            _write_results(stage, result, curves)
    whole.finish()
    return result


def unit_efforts(corrected: CorrectedMap, units: Sequence[Unit], comparison: ReferenceComparison) -> np.ndarray:
    """Return each unit's share of the effort of a full review by tiles.

    For tiles that is their share of the area. Other units may be tiny, so each also costs the default ``unit_cost``.
    Their effort is relative to what tiles of the default size would cost under the same rule.
    """
    pixels, settings = np.array([unit.pixels for unit in units], float), corrected.info.settings
    mapped = sum(stratum.pixels for stratum in corrected.info.strata)
    if settings["unit"] == "tile" and not settings["units"]:
        return np.asarray(pixels / mapped)
    return np.asarray((pixels + QueueOptions.unit_cost) / (mapped + comparison.tiles * QueueOptions.unit_cost))


def _effort_curves(
    efforts: np.ndarray, counts: dict[str, np.ndarray], wrong: int, learning: np.ndarray
) -> dict[str, dict[str, np.ndarray]]:
    """Return the share of all ``wrong`` pixels reached at each of ``_EFFORTS``, by key of ``counts`` and by order.

    ``counts`` has each unit's wrong and fixed pixels, and ``learning`` is the active-learning order. A unit that is
    only partly within an effort counts in proportion.
    """

    def curve(values: np.ndarray, order: np.ndarray) -> np.ndarray:
        spent, gained = (np.append(0, np.cumsum(steps[order])) for steps in (efforts, values))
        return np.asarray(np.interp(_EFFORTS, spent, gained / max(wrong, 1)))

    def shuffled(values: np.ndarray) -> np.ndarray:
        rng = np.random.default_rng(0)
        return np.asarray(np.mean([curve(values, rng.permutation(len(efforts))) for _ in range(_SHUFFLES)], axis=0))

    stored, best = np.arange(len(efforts)), np.argsort(-counts["wrong"] / efforts, kind="stable")
    return {
        key: {
            "fixed": curve(values, stored),
            "random": shuffled(values),
            "oracle": curve(values, best),
            "learning": curve(values, learning),
        }
        for key, values in counts.items()
    }


def _write_journal(
    review: Review, work: Sequence[tuple[Unit, Rows]], comparison: ReferenceComparison, progress: Progress
) -> None:
    """Record the answers to all audit points, and then the decisions on the units in ``work``."""
    with review.batch():
        for point_id, code in sorted(comparison.point_classes.items()):
            review.answer(point_id, code)
        for unit, rows in progress.over(work):
            record_decisions(review, unit, rows)


def _write_results(stage: Path, result: SimulateResult, curves: dict[str, dict[str, np.ndarray]]) -> None:
    """Write ``simulation.json``, ``curves.csv`` and ``curves.svg`` into ``stage``."""
    figures = {key: value for key, value in asdict(result).items() if key not in ("queue", "skipped")}
    (stage / "simulation.json").write_text(json.dumps({"format_version": 1, **figures}, indent=1), encoding="utf-8")
    names = {"wrong": "met", "fixed": "repaired"}
    # The file's format has the columns of the active-learning order last.
    cells = sorted(((key, order) for key in curves for order in curves[key]), key=lambda cell: cell[1] == "learning")
    columns = {f"{names[key]}_{order}": curves[key][order] for key, order in cells}
    write_table(stage / "curves.csv", ("effort", *columns), np.column_stack([_EFFORTS, *columns.values()]).tolist())
    labels = {"fixed": "Stored order", "oracle": "Oracle", "random": "Random order", "learning": "Learning order"}
    panels = {
        title: {label: curves[key][order].tolist() for order, label in labels.items()}
        for key, title in (("wrong", "Wrong area met (simulated)"), ("fixed", "Wrong area fixed (simulated)"))
    }
    (stage / "curves.svg").write_bytes(effort_chart(_EFFORTS.tolist(), panels, shares=True))
