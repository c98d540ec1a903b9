"""``make benchmark-learning``: what a simulated reviewer finds in the active-learning order and in the fixed ones."""

from __future__ import annotations

import argparse
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from maptriage.engine import queue, segment, simulate

from .held_out import mapped
from .markdown import table
from .scenes import DATA, require_data

MISTAKES, SEEDS = 0.1, 3
COLUMNS = ("Fixed", "Learning", "With mistakes", "boundary", "boundary, learning", "Oracle")
ORDERS = ("fixed", "learning")


def capture(
    classes: Sequence[Path], labels: Path, unit: str, policy: str = "expected-error", seed: int = 0, mistakes: float = 0
) -> dict[str, float]:
    """Build one queue of ``classes``, and return the share of wrong pixels found at 20% of the effort, by order."""
    references = [labels / path.name.replace("_classes", "") for path in classes]
    with tempfile.TemporaryDirectory() as folder:
        built = queue(classes, Path(folder, "queue.gpkg"), unit=unit, policy=policy, seed=seed, audit=0)
        return simulate(
            built.queue, references, Path(folder, "out"), budget=0, actions=0, mistakes=mistakes
        ).capture_at_20


def measure(classes: Sequence[Path], labels: Path, unit: str, seeds: int = SEEDS) -> dict[str, float]:
    """Return the share of the wrong pixels found at 20% of the effort, for each of ``COLUMNS``."""
    ours, boundary = capture(classes, labels, unit), capture(classes, labels, unit, "boundary")
    with_mistakes = [capture(classes, labels, unit, seed=seed, mistakes=MISTAKES) for seed in range(seeds)]
    misled = float(np.mean([found["learning"] for found in with_mistakes]))
    shares = ours["fixed"], ours["learning"], misled, boundary["fixed"], boundary["learning"], ours["oracle"]
    return dict(zip(COLUMNS, shares))


def report(partition: str, units: Sequence[str]) -> Iterator[str]:
    """Markdown, as the docs show it."""
    rasters, labels = mapped(partition), DATA / "dubai" / partition / "label"
    maps = {path.stem.removesuffix("_classes"): [path] for path in rasters}
    found = {
        (unit, name): measure(classes, labels, unit)
        for unit in units
        for name, classes in ({"pooled": rasters, **maps} if len(maps) > 1 else maps).items()
    }
    rows = [
        [*key, *(f"{share:.1%}" for share in shares.values()), f"{shares['Learning'] / shares['Fixed']:.2f}"]
        for key, shares in found.items()
    ]
    yield from table(["Unit", "Scene", *COLUMNS, "Learning ÷ fixed"], *rows)


def uncertainty_report(partition: str, units: Sequence[str]) -> Iterator[str]:
    """Yield a Markdown table of what is found with the uncertainty of a single pass, and with none at all.

    The learner uses a queue's risk and runner-up even under the ``boundary`` policy. To withhold them, the class
    rasters are copied away from the other rasters of their run.
    """
    scenes = DATA / "dubai" / partition
    photos = sorted((scenes / "image").glob("*.tif"))
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as apart:
        one_pass = segment(photos, Path(folder, "one"), passes=0, measures=["risk"], precision="fp32").sheets
        default = segment(photos, Path(folder, "default"), measures=["risk"], precision="fp32").sheets
        cases = (
            ("One pass", "expected-error", [sheet.classes for sheet in one_pass]),
            ("None", "boundary", [Path(shutil.copy(sheet.classes, apart)) for sheet in default]),
        )
        rows = []
        for name, policy, classes in cases:
            found = [capture(classes, scenes / "label", unit, policy) for unit in units]
            rows.append([f"{name}, `{policy}`", *(f"{shares[order]:.1%}" for shares in found for order in ORDERS)])
    yield from table(["Uncertainty", *(f"{unit.title()}s, {order}" for unit in units for order in ORDERS)], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partition", choices=("train", "val", "test"), default="test", help="never tune on test")
    parser.add_argument("--unit", nargs="+", choices=("polygon", "tile"), default=("polygon", "tile"))
    parser.add_argument("--uncertainty", action="store_true", help="measure with one pass, and with no uncertainty")
    arguments = parser.parse_args()
    require_data(parser)
    print("\n".join((uncertainty_report if arguments.uncertainty else report)(arguments.partition, arguments.unit)))
