"""``make benchmark-second-opinion``: how early a model's second opinion finds a map's wrongly classified objects.

The map is the reference with some objects changed to another class, so every error in it is known.
"""

from __future__ import annotations

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import rasterio
import shapely
from rasterio import features
from scipy import ndimage

from maptriage.engine import queue
from maptriage.engine.options import QueueOptions
from maptriage.engine.vectors.writing import write_geopackage

from . import scoring
from .held_out import mapped
from .markdown import table
from .scenes import DATA, require_data

CHANGED_SHARE = 0.05
WAYS = ("Class raster, polygons", "Class raster, tiles", "Polygon map, features")


@dataclass(frozen=True)
class Trial:
    """The scores of one queue on one changed map. The early units are those in the first 20% of the queue's cost.

    Attributes:
        changed_share: The share of the labelled pixels that was changed.
        found: The share of the changed pixels that lies in the early units.
        found_by_tile_budget: The same within 20% of the cost of the scene's 256-pixel tiles, which is a smaller budget.
        oracle: The value of ``found`` for the best possible order.
        suggested_rightly: The share of the early units' changed pixels whose unit suggests their true class.
        unchanged_cost: The share of the early units' cost that goes to units without a change.
        unchanged_disputed: The share of those units' pixels where the model disagrees with the map.
        unchanged_disputed_later: The same for the later units without a change.
        unchanged_pairs: The number of early units without a change, by mapped class and suggested class.
    """

    changed_share: float
    found: float
    found_by_tile_budget: float
    oracle: float
    suggested_rightly: float
    unchanged_cost: float
    unchanged_disputed: float
    unchanged_disputed_later: float
    unchanged_pairs: Counter[tuple[str, str]]


Results = dict[tuple[str, str], list[Trial]]
"""The trials of all seeds, by scene and by entry of ``WAYS``."""


def change_objects(labels: np.ndarray, seed: int) -> np.ndarray:
    """Return ``labels`` with ``CHANGED_SHARE`` of its 4-connected objects, of any size, in a random other class."""
    rng, codes = np.random.default_rng(seed), np.unique(labels[labels != scoring.UNLABELLED])
    objects, classes = np.zeros(labels.shape, np.int32), [scoring.UNLABELLED]
    for code in codes:
        numbers, count = ndimage.label(labels == code)
        objects += np.where(numbers, numbers + len(classes) - 1, 0)
        classes += [code] * count
    for number in 1 + rng.choice(len(classes) - 1, round(CHANGED_SHARE * (len(classes) - 1)), replace=False):
        classes[number] = rng.choice(codes[codes != classes[number]])
    return np.asarray(np.array(classes, np.uint8)[objects])


def measure(rasters: Sequence[Path], labels: Path, seeds: int, ways: Sequence[str] = WAYS) -> Results:
    """Run the trials of every scene and seed.

    ``rasters`` are the model's class rasters, with its probability rasters beside them. ``labels`` is the folder of
    references.
    """
    results: Results = {}
    for classes, seed in product(rasters, range(seeds)):
        scene = classes.stem.removesuffix("_classes")
        with tempfile.TemporaryDirectory() as work:
            for way, trial in zip(ways, trials(labels / f"{scene}.tif", classes, seed, Path(work), ways)):
                results.setdefault((scene, way), []).append(trial)
    return results


def trials(label: Path, model_classes: Path, seed: int, out: Path, ways: Sequence[str]) -> Iterator[Trial]:
    """Change one scene's reference, and yield a trial for each of ``ways``. Files go in the empty folder ``out``."""
    probabilities = model_classes.with_name(f"{label.stem}_probabilities.tif")
    with rasterio.open(label) as source:
        truth, place = source.read(1), {"crs": source.crs, "transform": source.transform}
    changed = change_objects(truth, seed)
    with rasterio.open(out / "map.tif", "w", "GTiff", *truth.shape[::-1], 1, dtype="uint8", **place) as target:
        target.write(changed, 1)
    shapes, codes = zip(*features.shapes(changed, changed != scoring.UNLABELLED, transform=place["transform"]))
    columns = {"class": np.array(codes, int), "geometry": np.array([shapely.geometry.shape(x) for x in shapes])}
    write_geopackage(out / "map.gpkg", out / "map.gpkg", {"map": ("Polygon", columns)}, place["crs"].to_wkt(), {})
    for way in ways:
        name, unit = dict(zip(WAYS, (("map.tif", "polygon"), ("map.tif", "tile"), ("map.gpkg", None))))[way]
        files: dict[str, Any] = {"probability_raster": probabilities, "legend": DATA / "dubai" / "classes.csv"}
        built = queue(out / name, out / f"queue{WAYS.index(way)}.gpkg", **files, unit=unit, audit=0)
        yield _score(built.queue, place["transform"], truth, changed, scoring.band(model_classes))


def _score(path: Path, transform: rasterio.Affine, truth: np.ndarray, given: np.ndarray, model: np.ndarray) -> Trial:
    units = pyogrio.read_dataframe(path, layer="queue").sort_values("rank")
    ranks = features.rasterize(zip(units.geometry, units["rank"]), truth.shape, transform=transform, dtype="int32")

    def count(mask: np.ndarray) -> np.ndarray:
        return np.bincount(ranks[mask], minlength=len(units) + 1)[1:]

    wrong, labelled, pixels = given != truth, truth != scoring.UNLABELLED, units["pixels"].to_numpy()
    changed, disputed, cost = count(wrong), count(labelled & (model != given)), pixels + QueueOptions.unit_cost
    suggested = np.append(-1, units["runner_up"].fillna(-1))[ranks]
    first, untouched = np.cumsum(cost) <= scoring.BUDGET * cost.sum(), changed == 0
    tiles = np.ceil(np.divide(truth.shape, QueueOptions.tile_size)).prod()
    tile_budget = scoring.BUDGET * (pixels.sum() + tiles * QueueOptions.unit_cost) / cost.sum()
    early, late = first & untouched, ~first & untouched
    return Trial(
        changed_share=wrong.sum() / labelled.sum(),
        found=scoring.captured(cost, changed),
        found_by_tile_budget=scoring.captured(cost, changed, tile_budget),
        oracle=scoring.oracle(cost, changed),
        suggested_rightly=count(wrong & (suggested == truth))[first].sum() / max(changed[first].sum(), 1),
        unchanged_cost=cost[early].sum() / cost[first].sum(),
        unchanged_disputed=disputed[early].sum() / max(pixels[early].sum(), 1),
        unchanged_disputed_later=disputed[late].sum() / max(pixels[late].sum(), 1),
        unchanged_pairs=Counter(zip(units["class_name"][early], units["runner_up_name"][early].fillna("none"))),
    )


def report(results: Results) -> Iterator[str]:
    """Yield the results as lines of Markdown."""

    def mean(found: list[Trial], *names: str) -> list[str]:
        return [f"{np.mean([getattr(trial, name) for trial in found]):.1%}" for name in names]

    def span(found: list[Trial], name: str) -> str:
        values = [getattr(trial, name) for trial in found]
        return f"{np.mean(values):.1%} ({min(values):.1%} to {max(values):.1%})"

    def pairs(found: list[Trial]) -> str:
        counts = sum((trial.unchanged_pairs for trial in found), Counter[tuple[str, str]]())
        return ", ".join(f"{old} → {new} {n / counts.total():.0%}" for (old, new), n in counts.most_common(2))

    header = ["Scene", "Map and units", "Changed area found", "Oracle", "At the tile budget", "Suggested rightly"]
    others = "oracle", "found_by_tile_budget", "suggested_rightly"
    yield from table(header, *([*key, span(x, "found"), *mean(x, *others)] for key, x in results.items()))
    header = [
        "Scene",
        "Map and units",
        "Share of the cost",
        "Model disagrees",
        "In later units",
        "Commonest suggestions",
    ]
    others = "unchanged_cost", "unchanged_disputed", "unchanged_disputed_later"
    yield from table(header, *([*key, *mean(x, *others), pairs(x)] for key, x in results.items()))
    for (scene, way), found in results.items():
        if way == WAYS[0]:
            seeds = ", ".join(f"{trial.found:.1%} of {trial.changed_share:.1%}" for trial in found)
            yield f"{scene}, by seed, found of the changed share of the map: {seeds}."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partition", choices=("val", "test"), default="test", help="tune on val only")
    parser.add_argument("--seeds", type=int, default=5, help="changed maps for each scene")
    arguments = parser.parse_args()
    scenes = DATA / "dubai" / arguments.partition
    require_data(parser)
    print("\n".join(report(measure(mapped(arguments.partition), scenes / "label", arguments.seeds))))
