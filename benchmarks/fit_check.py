"""Fit the coefficients in ``engine/checking/likelihood.py``, on the train and val scenes and FLAIR.

Each draw gives one in twenty objects a wrong class and erases three in twenty. The starter was trained on all these
photos but scene 2, so its features would know their labels. Their colour bands are therefore rotated, which makes them
as strange to it as a user's photo.
"""

from __future__ import annotations

import argparse
import logging
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import rasterio
from rasterio import features
from rasterio.windows import Window
from sklearn.linear_model import LogisticRegression

from maptriage.engine.checking import checker
from maptriage.engine.checking.comparison import Comparison, compare
from maptriage.engine.checking.likelihood import PART_WEIGHTS, WHOLE_WEIGHTS, Candidates
from maptriage.engine.errors import Cancelled
from maptriage.engine.jobs.check import check_keeping_features

from .changed_maps import ERASED, WRONG, ChangedMap, Scene
from .scenes import require_data

CROPS = {"scene2": (0, 0), "scene1": (0, 0), "scene4": (200, 600), "flair": (0, 0)}
"""The top and left of the part of each scene that is used."""
_SIDE = 2048


@dataclass(frozen=True)
class Draw:
    """The candidates of one changed map.

    Attributes:
        comparison: The candidates.
        overlaps: For the whole objects and for the parts, the pixels that each shares with each change.
        sizes: The pixels of each change.
        kinds: The kind of each change.
    """

    comparison: Comparison
    overlaps: tuple[np.ndarray, np.ndarray]
    sizes: np.ndarray
    kinds: np.ndarray

    def examples(self, of_parts: bool) -> tuple[Candidates, np.ndarray, np.ndarray]:
        """Return the whole objects or the parts, whether each finds a change, and whether it is to be learned from."""
        wholes, parts = self.comparison.wholes, self.comparison.parts
        hits = [
            ((shared / self.sizes).max(axis=1) >= 0.4) & (shared.sum(axis=1) > purity * own.sums.pixels)
            for own, shared, purity in zip((wholes, parts), self.overlaps, (0.6, 0.2))
        ]
        if of_parts:
            return parts, hits[1], ~np.isin(parts.objects, wholes.objects[hits[0]])
        return wholes, hits[0], np.ones(len(hits[0]), bool)


def tuning_scene(name: str, folder: Path) -> Scene:
    """Return a crop of a scene in three bands, whose photos are written into ``folder``."""
    scene, (top, left) = Scene.load(name), CROPS[name]
    for photo in scene.photos:
        with rasterio.open(photo) as source:
            window = Window(left, top, _SIDE, _SIDE).intersection(Window(0, 0, source.width, source.height))
            place = {"crs": source.crs, "transform": source.window_transform(window), "tiled": True, "dtype": "uint8"}
            with rasterio.open(folder / photo.name, "w", "GTiff", window.width, window.height, 3, **place) as out:
                out.write(source.read([1, 2, 3] if name == "scene2" else [2, 3, 1], window=window))
    return Scene(name, [folder / photo.name for photo in scene.photos], [x[window.toslices()] for x in scene.labels])


def draw(scene: Scene, seed: int, cache: Path) -> Draw:
    """Run ``check`` on one changed map as far as its candidates."""
    changed, draws = ChangedMap.draw(scene, [WRONG, ERASED, ERASED, ERASED], seed), []

    def record(sheets: Any, objects: Any, *others: Any) -> None:
        comparison = compare(sheets, objects, *others)
        assert comparison is not None
        count = len(changed.kinds) + 1
        by_object, by_part = (
            np.zeros((len(objects.classes) + 1, count)),
            np.zeros((len(comparison.part_pieces) + 1, count)),
        )
        for number, ((sheet, _), changes) in enumerate(zip(sheets, changed.changes)):
            np.add.at(
                by_object,
                (sheet.objects.read(Window(0, 0, *changes.shape[::-1]))[changes > 0], changes[changes > 0]),
                1,
            )
            own = [
                (x, part)
                for part in np.flatnonzero(comparison.part_sheets == number)
                for x in comparison.part_pieces[part]
            ]
            parts = (
                features.rasterize(own, changes.shape, fill=-1, dtype="int32") if own else np.full(changes.shape, -1)
            )
            np.add.at(by_part, (parts[changes > 0], changes[changes > 0]), 1)
        overlaps = by_object[comparison.wholes.objects, 1:], by_part[:-1, 1:]
        draws.append(Draw(comparison, overlaps, changed.sizes, changed.kinds))
        raise Cancelled

    with tempfile.TemporaryDirectory() as work, mock.patch.object(checker, "compare", record), suppress(Cancelled):
        check_keeping_features(cache, changed.write(Path(work)), scene.photos, Path(work, "out"), collar="keep")
    return draws[0]


def fitted(draws: Sequence[Draw], names: Sequence[str], of_parts: bool) -> dict[str, float]:
    """Return the coefficients of the evidence ``names``, of which the first is the intercept."""
    examples = [each.examples(of_parts) for each in draws]
    values = np.vstack([np.column_stack([own.evidence[x] for x in names[1:]])[used] for own, _, used in examples])
    model = LogisticRegression(C=0.5, max_iter=1000).fit(
        values, np.concatenate([hits[used] for _, hits, used in examples])
    )
    return dict(zip(names, np.append(model.intercept_, model.coef_).round(2).tolist()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=2)
    require_data(parser)
    logging.getLogger("maptriage").setLevel(logging.ERROR)
    found = []
    for scene_name in CROPS:
        with tempfile.TemporaryDirectory() as kept:
            cropped = tuning_scene(scene_name, Path(kept))
            found += [draw(cropped, 100 + seed, Path(kept)) for seed in range(parser.parse_args().draws)]
    print("WHOLE_WEIGHTS =", fitted(found, list(WHOLE_WEIGHTS), False))
    print("PART_WEIGHTS =", fitted(found, list(PART_WEIGHTS), True))
