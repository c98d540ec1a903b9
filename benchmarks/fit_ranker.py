"""``python -m benchmarks.fit_ranker``: a search for better hyperparameters of the active-learning ranker.

A setting's score is the share of the wrong pixels that a simulated reviewer finds with 20% of the effort. It is the
mean over the scenes, the kinds of unit and two reviewers, of whom one makes mistakes. Only the train and val scenes
can be used, so that the test scenes stay a fair measure.

The search is coordinate ascent from the defaults: each value in turn is multiplied and divided by a factor, and the
best setting is kept. The script only prints its trials. With four scenes a small gain may be chance, so confirm a new
setting on other maps before making it the default.
"""

from __future__ import annotations

import argparse
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from operator import attrgetter
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from maptriage.engine import queue
from maptriage.engine.active_learning.hyperparameters import DEFAULTS, Hyperparameters
from maptriage.engine.active_learning.ranker import GPRanker
from maptriage.engine.export.corrected_map import CorrectedMap
from maptriage.engine.jobs.simulate import HEADLINE_EFFORT, unit_efforts
from maptriage.engine.progress import Progress
from maptriage.engine.simulation.ground_truth import compare_with_reference
from maptriage.engine.simulation.reviewer import REVIEWER, Rows, follow_ranker, simulate_decisions
from maptriage.engine.store.queue_items import read_unit_table, read_units
from maptriage.engine.store.unit_features import UnitFeatures, read_unit_features

from .held_out import mapped
from .learning import MISTAKES, capture
from .markdown import table
from .scenes import DATA, require_data

PARTITIONS = ("train", "val")
NOT_SEARCHED = (
    # These limit the time that a key press takes, which the score does not measure.
    *("clusters", "cluster_sample", "neighbourhood_grids", "exact_max_observations", "exact_candidates"),
    # The manual promises this rate to the reviewer.
    "spot_check_every",
    # The simulated reviewer never leaves an error unmeasured, and never asks for similar units.
    *("unmeasured_excess", "unmeasured_extra_variance", "similarity_exponent", "similarity_runner_up_bonus"),
    # These act only on a queue without risk.
    *("fallback_error_rate", "max_fallback_error_rate"),
)


@dataclass(frozen=True)
class SimulatedReview:
    """All that is needed to repeat one simulated review without reading a raster. Units are in order of rank.

    ``efforts`` has each unit's share of the effort, and ``errors`` has its share of the map's wrong pixels.
    """

    features: UnitFeatures
    decisions: list[Rows]
    efforts: np.ndarray
    errors: np.ndarray

    def score(self, params: Hyperparameters) -> float:
        """Return the share of the wrong pixels found with 20% of the effort. The last unit counts in proportion."""
        effort_left, found = HEADLINE_EFFORT, 0.0
        for unit in follow_ranker(GPRanker(self.features, params), self.decisions, Progress.of(None)):
            found += self.errors[unit] * min(1, effort_left / self.efforts[unit])
            effort_left -= self.efforts[unit]
            if effort_left <= 0:
                break
        return float(found)


def prepare(classes: Path, labels: Path, unit: str) -> list[SimulatedReview]:
    """Return a review of one class raster without mistakes, and one with them. ``labels`` is the folder of labels."""
    progress, reference = Progress.of(None), labels / classes.name.replace("_classes", "")
    with tempfile.TemporaryDirectory() as folder:
        path = queue(classes, Path(folder, "queue.gpkg"), unit=unit, audit=0).queue
        corrected, units = CorrectedMap(path, [], progress), read_units(path)
        comparison = compare_with_reference(corrected, [reference], units, [], progress)
        features = read_unit_features(path, corrected.info, read_unit_table(path, (), REVIEWER))
    truths, efforts = comparison.unit_truths, unit_efforts(corrected, units, comparison)
    errors = np.array([truths[item.unit_id].wrong for item in units]) / max(comparison.wrong, 1)
    reviews = [
        SimulatedReview(features, simulate_decisions(units, truths, corrected.info, mistakes), efforts, errors)
        for mistakes in (0, MISTAKES)
    ]
    if not math.isclose(reviews[0].score(DEFAULTS), capture([classes], labels, unit)["learning"], abs_tol=1e-9):
        raise RuntimeError(f"This script and `simulate` disagree on the score of the defaults for {classes}.")
    return reviews


def searchable() -> list[str]:
    """Return the names of the values to search, such as ``ucb_beta`` and ``exact_kernel.risk``. Zeros are left out."""
    names = []
    for name, value in asdict(DEFAULTS).items():
        if isinstance(value, dict):
            names += [f"{name}.{term}" for term, amplitude in value.items() if amplitude]
        elif name not in NOT_SEARCHED:
            names.append(name)
    return names


def with_value(params: Any, name: str, value: float) -> Any:
    """Return a copy of a dataclass with one field changed. A dotted ``name`` reaches into a nested dataclass."""
    field, _, nested = name.partition(".")
    return replace(params, **{field: with_value(getattr(params, field), nested, value) if nested else value})


def search(
    score: Callable[[Hyperparameters], float], names: Sequence[str], factor: float, rounds: int, min_gain: float
) -> Iterator[tuple[str, float, bool]]:
    """Yield each trial's change, its score, and whether it was kept. The first trial is the defaults."""
    best, best_score = DEFAULTS, score(DEFAULTS)
    yield "The defaults", best_score, True
    for _ in range(rounds):
        round_start = best
        for name in names:
            current = attrgetter(name)(best)
            for value in (current * factor, current / factor):
                candidate = with_value(best, name, value)
                candidate_score = score(candidate)
                if kept := candidate_score > best_score + min_gain:
                    best, best_score = candidate, candidate_score
                yield f"`{name}` = {value:.4g}", candidate_score, kept
        if best == round_start:
            break


def main() -> None:
    """Run the search, and print each trial as a row of a Markdown table as soon as it is scored."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partition", nargs="+", choices=PARTITIONS, default=PARTITIONS)
    parser.add_argument("--unit", nargs="+", choices=("polygon", "tile"), default=("polygon", "tile"))
    parser.add_argument("--only", nargs="+", choices=searchable(), default=searchable(), metavar="NAME")
    parser.add_argument("--factor", type=float, default=1.5, help="what each value is multiplied and divided by")
    parser.add_argument("--rounds", type=int, default=1, help="the most passes over the values; 0 scores the defaults")
    parser.add_argument("--min-gain", type=float, default=0.001, help="the gain in score that a change must exceed")
    arguments = parser.parse_args()
    if not arguments.factor > 1:
        parser.error("--factor must be greater than 1.")
    require_data(parser)
    reviews = [
        review
        for partition in arguments.partition
        for classes in mapped(partition)
        for unit in arguments.unit
        for review in prepare(classes, DATA / "dubai" / partition / "label", unit)
    ]

    def score(params: Hyperparameters) -> float:
        return mean(review.score(params) for review in reviews)

    print(*table(["Change", "Found at 20%", "Kept"]), sep="\n", end="")
    for change, found, kept in search(score, arguments.only, arguments.factor, arguments.rounds, arguments.min_gain):
        print(f"| {change} | {found:.2%} | {'yes' if kept else 'no'} |", flush=True)


if __name__ == "__main__":
    main()
