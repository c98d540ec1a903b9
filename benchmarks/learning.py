"""``make benchmark-learning``: what a simulated reviewer meets in the order that learns, beside the fixed orders."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from maptriage.engine import queue, simulate

from .held_out import mapped
from .markdown import table
from .scenes import DATA, require_data

MISTAKES, SEEDS = 0.1, 3
COLUMNS = ("Fixed", "Learning", "With mistakes", "boundary", "boundary, learning", "Oracle")


def measure(classes: Sequence[Path], labels: Path, unit: str, seeds: int = SEEDS) -> dict[str, float]:
    """The share of the wrong pixels met at 20% of the effort, for each of ``COLUMNS``, in one queue of ``classes``."""
    references = [labels / path.name.replace("_classes", "") for path in classes]

    def met(policy: str = "expected-error", seed: int = 0, mistakes: float = 0) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            built = queue(classes, Path(folder, "queue.gpkg"), unit=unit, policy=policy, seed=seed, audit=0)
            return simulate(built.queue, references, Path(folder, "out"), budget=0, mistakes=mistakes).capture_at_20

    ours, boundary = met(), met("boundary")
    misled = float(np.mean([met(seed=seed, mistakes=MISTAKES)["learning"] for seed in range(seeds)]))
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partition", choices=("train", "val", "test"), default="test", help="never tune on test")
    parser.add_argument("--unit", nargs="+", choices=("polygon", "tile"), default=("polygon", "tile"))
    arguments = parser.parse_args()
    require_data(parser)
    print("\n".join(report(arguments.partition, arguments.unit)))
