"""``make benchmark``: a model's accuracy, error detection, queues, seams, speed and audits on the Dubai scenes."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from maptriage.engine import queue, segment
from maptriage.engine.legend import read_legend
from maptriage.engine.options import MEASURES, SegmentOptions

from . import review, scoring
from .markdown import table
from .scenes import DATA, require_data

BUDGETS = (0.05, 0.1, 0.2, 0.3, 0.5)


@dataclass(frozen=True)
class Figures:
    """``captured`` has, for each order of the tiles, the share of errors found at each of ``BUDGETS``."""

    scenes: list[str]
    ious: dict[str, float]
    accuracy: float
    aurocs: dict[str, float]
    expected_error_rate: float
    captured: dict[str, dict[float, float]]
    seam_ratios: list[float]
    seconds_per_megapixel: float

    @property
    def miou(self) -> float:
        return float(np.mean(list(self.ious.values())))


def measure(
    data: Path, partition: str, out: Path, model: Path | None = None, measures: Sequence[str] = MEASURES
) -> Figures:
    """Run ``segment`` and ``queue`` with their defaults into the empty folder ``out``, and score what they write."""
    folder = data / "dubai" / partition
    legend = read_legend(data / "dubai" / "classes.csv")
    photos = sorted((folder / "image").glob("*.tif"))
    labels = [scoring.band(folder / "label" / photo.name) for photo in photos]
    start = time.perf_counter()
    sheets = segment(photos, out, model=model).sheets
    seconds = time.perf_counter() - start
    maps = [scoring.band(sheet.classes) for sheet in sheets]
    reference, predicted = scoring.pooled(labels, labels), scoring.pooled(maps, labels)

    def values(name: str) -> np.ndarray:
        return scoring.pooled([scoring.band(sheet.uncertainty, name) for sheet in sheets], labels)

    wrong = {
        sheet.classes: (codes != label) & (label != scoring.UNLABELLED)
        for sheet, codes, label in zip(sheets, maps, labels)
    }
    return Figures(
        scenes=[photo.name for photo in photos],
        ious=dict(zip(legend.names, scoring.class_ious(reference, predicted, legend.codes))),
        accuracy=float(np.mean(reference == predicted)),
        aurocs={name: scoring.auroc(reference != predicted, values(name)) for name in measures},
        expected_error_rate=float(values("risk").mean(dtype=np.float64)),
        captured=_queues(wrong, out),
        seam_ratios=[scoring.seam_ratio(codes, SegmentOptions.window, SegmentOptions.overlap) for codes in maps],
        seconds_per_megapixel=seconds / sum(codes.size for codes in maps) * 1e6,
    )


def _queues(wrong: dict[Path, np.ndarray], out: Path) -> dict[str, dict[float, float]]:
    captured = {}
    for policy in ("expected-error", "paper", "boundary"):
        path = queue(list(wrong), out / f"{policy}.gpkg", policy=policy).queue
        units = scoring.units_in_order(path, {classes.name: mask for classes, mask in wrong.items()})
        captured[policy] = {budget: scoring.captured(*units, budget) for budget in BUDGETS}
    for name, score in (("random", scoring.shuffled), ("oracle", scoring.oracle)):
        captured[name] = {budget: score(*units, budget) for budget in BUDGETS}
    return captured


def report(figures: Figures) -> Iterator[str]:
    """Markdown, as the docs show it."""
    yield f"Scenes: {', '.join(figures.scenes)}\n"
    rows = [[name, *(f"{share:.1%}" for share in shares.values())] for name, shares in figures.captured.items()]
    yield from table(["Order", *(f"{budget:.0%} of area" for budget in BUDGETS)], *rows)
    ours, chance, best = (figures.captured[name][scoring.BUDGET] for name in ("expected-error", "random", "oracle"))
    yield f"At 20%, expected-error finds {ours / chance:.2f} times random and {ours / best:.1%} of the oracle.\n"
    accuracies = {"mIoU": figures.miou, "Overall accuracy": figures.accuracy, **figures.ious}
    for scores in (accuracies, figures.aurocs):
        yield from table(list(scores), [f"{value:.3f}" for value in scores.values()])
    yield f"Wrong pixels: {figures.expected_error_rate:.1%} expected, {1 - figures.accuracy:.1%} found."
    yield f"Seam ratios: {', '.join(f'{ratio:.2f}' for ratio in figures.seam_ratios)}."
    yield f"segment took {figures.seconds_per_megapixel:.1f} s per megapixel."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partition", choices=("val", "test"), default="test", help="tune on val only")
    parser.add_argument("--model", type=Path, help="default: the starter model")
    arguments = parser.parse_args()
    require_data(parser)
    with tempfile.TemporaryDirectory() as folder:
        print("\n".join(report(measure(DATA, arguments.partition, Path(folder), arguments.model))), flush=True)
        print("\n".join(review.report(review.measure(Path(folder), DATA / "dubai" / arguments.partition / "label"))))
