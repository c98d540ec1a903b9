"""The ``simulate`` job: a simulated reviewer works through a copy of a queue."""

from __future__ import annotations

import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..export.corrected_map import CorrectedMap
from ..files.atomic import signature
from ..files.csv_tables import write_table
from ..files.output_set import OutputSet
from ..files.paths import AnyPath, AnyPaths, absolute, path_list, relative
from ..options import QueueOptions, SimulateOptions
from ..progress import Feedback, Progress
from ..queues.writing import copy_queue
from ..rasters.reading import gdal_settings
from ..reporting.charts import effort_chart
from ..review.api import Review
from ..simulation.ground_truth import ReferenceComparison, compare_with_reference, pair_references
from ..simulation.reviewer import REVIEWER, Rows, learning_order, record_decisions, simulate_decisions
from ..store.journal import journal_path
from ..store.overwrite_guard import journals
from ..store.queue_info import SheetRecord
from ..store.queue_items import Unit, read_points, read_units
from .signatures import takes_options

HEADLINE_EFFORT = 0.2
_SHUFFLES = 200
_EFFORTS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class SimulateResult:
    """Shares are of all wrong pixels. ``capture_at_20`` has those met, and ``repair_at_20`` those fixed.

    Each has the orders ``fixed`` (as stored), ``random`` (a mean), ``oracle`` (by true errors per cost) and
    ``learning`` (as the dock reorders it after each decision).
    """

    queue: Path
    capture_at_20: dict[str, float]
    repair_at_20: dict[str, float]
    wrong_pixels: int
    reviewed_units: int
    met_pixels: int
    fixed_pixels: int
    skipped: bool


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
    """Answer a copy of the queue and its audit from the label rasters ``reference``, in the folder ``out``.

    ``classes`` names class rasters that have moved. ``options`` are the flags of ``maptriage simulate``.
    """
    settings, progress, folder = SimulateOptions(**options), Progress.of(feedback), absolute(out)
    with gdal_settings():
        reviewed = CorrectedMap(absolute(queue), path_list(classes), progress.part(0, 0.05))
        references = pair_references(reviewed.mosaic.sheets, path_list(reference), progress)
        copy = folder / reviewed.queue.name
        units, points = read_units(reviewed.queue), read_points(reviewed.queue)
        found = compare_with_reference(
            reviewed, references, units, points, progress.part(0.05, 0.6, "Comparing with the reference")
        )
    decided = simulate_decisions(units, found.findings, reviewed.info, settings.mistakes)
    learned = learning_order(reviewed.queue, reviewed.info, decided, progress.part(0.6, 0.7, "Learning"))
    counts = {
        "wrong": np.array([found.findings[unit.unit_id].wrong for unit in units]),
        "fixed": np.array([sum(row.changed_pixels or 0 for row in rows if row.geometry) for rows in decided]),
    }
    efforts, order = _efforts(reviewed, units, found), learned if settings.learning else np.arange(len(units))
    curves = _curves(efforts, counts, found.wrong, learned)
    reached = np.searchsorted(np.cumsum(efforts[order]), settings.budget + 1e-12, side="right")
    done = order if settings.budget == 1 else order[:reached]
    met, fixed = (int(values[done].sum()) for values in counts.values())
    headlines = [
        {name: float(np.interp(HEADLINE_EFFORT, _EFFORTS, curve)) for name, curve in lines.items()}
        for lines in curves.values()
    ]
    outcome = [(key, x.wrong, [(wkb.hex(), code) for wkb, code, _ in x.fixes]) for key, x in found.findings.items()]
    # Left out at their defaults, so that the first release's folders stay up to date.
    manner = [settings.mistakes, settings.learning] if settings.mistakes or settings.learning else []
    wanted = signature(reviewed.info.queue_id, outcome, list(found.seen.items()), settings.budget, *manner)
    bundle = OutputSet(folder, "simulate", wanted, settings.overwrite, [*reviewed.files, *references])
    result = SimulateResult(copy, headlines[0], headlines[1], found.wrong, len(done), met, fixed, bundle.finished)
    if not bundle.finished:
        journal = journal_path(copy, REVIEWER)
        with bundle.staged([copy, journal]) as stage:
            for other in set(journals(copy)) - {journal}:
                raise MapTriageError("has_decisions", path=copy, journal=other)
            sources = [_moved(reviewed, index, folder) for index in range(len(references))]
            info = replace(reviewed.info, queue_id=str(uuid.uuid4()), signature=wanted, sources=sources, simulated=True)
            copy_queue(reviewed.queue, stage / copy.name, copy, info)
            work = [(units[index], decided[index]) for index in done]
            _review(Review(stage / copy.name, REVIEWER), work, found, progress.part(0.7, 0.95, "Reviewing"))
            _write_results(stage, result, curves)
    progress.finish()
    return result


def _efforts(reviewed: CorrectedMap, units: Sequence[Unit], found: ReferenceComparison) -> np.ndarray:
    """Each unit's share of the effort of a full review by tiles.

    For tiles that is their share of the area. Other units, which may be tiny, also pay the default fixed charge, and
    are measured against what tiles of the default size would cost under it.
    """
    pixels, settings = np.array([unit.pixels for unit in units], float), reviewed.info.settings
    mapped = sum(stratum.pixels for stratum in reviewed.info.strata)
    if settings["unit"] == "tile" and not settings["units"]:
        return np.asarray(pixels / mapped)
    return np.asarray((pixels + QueueOptions.unit_cost) / (mapped + found.tiles * QueueOptions.unit_cost))


def _curves(
    efforts: np.ndarray, counts: dict[str, np.ndarray], wrong: int, learned: np.ndarray
) -> dict[str, dict[str, np.ndarray]]:
    """The shares of wrong pixels met and fixed at ``_EFFORTS``. The unit that crosses one counts in proportion."""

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
            "learning": curve(values, learned),
        }
        for key, values in counts.items()
    }


def _moved(reviewed: CorrectedMap, index: int, folder: Path) -> SheetRecord:
    """A sheet as the copy in ``folder`` refers to it."""
    source = reviewed.info.sources[index]
    uncertainty, photo = (
        file and relative(absolute(reviewed.queue.parent / file), folder) for file in (source.uncertainty, source.photo)
    )
    classes = relative(reviewed.mosaic.sheets[index].classes, folder)
    return replace(source, classes=classes, uncertainty=uncertainty, photo=photo)


def _review(review: Review, work: Sequence[tuple[Unit, Rows]], found: ReferenceComparison, progress: Progress) -> None:
    with review.batch():
        for point_id, code in sorted(found.seen.items()):
            review.answer(point_id, code)
        for unit, rows in progress.over(work):
            record_decisions(review, unit, rows)


def _write_results(stage: Path, result: SimulateResult, curves: dict[str, dict[str, np.ndarray]]) -> None:
    figures = {key: value for key, value in asdict(result).items() if key not in ("queue", "skipped")}
    (stage / "simulation.json").write_text(json.dumps({"format_version": 1, **figures}, indent=1), encoding="utf-8")
    names = {"wrong": "met", "fixed": "repaired"}
    cells = sorted(((key, order) for key in curves for order in curves[key]), key=lambda cell: cell[1] == "learning")
    columns = {f"{names[key]}_{order}": curves[key][order] for key, order in cells}
    write_table(stage / "curves.csv", ("effort", *columns), np.column_stack([_EFFORTS, *columns.values()]).tolist())
    labels = {"fixed": "Stored order", "oracle": "Oracle", "random": "Random order", "learning": "Learning order"}
    panels = {
        title: {label: curves[key][order].tolist() for order, label in labels.items()}
        for key, title in (("wrong", "Wrong area met (simulated)"), ("fixed", "Wrong area fixed (simulated)"))
    }
    (stage / "curves.svg").write_bytes(effort_chart(_EFFORTS.tolist(), panels, shares=True))
