"""What is evaluated: anything that gives class probabilities for a tile."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..datasets.tiles import Tile
from ..errors import MapTriageError
from ..files.paths import unreadable
from ..legend import Legend
from ..progress import Progress


@dataclass(frozen=True)
class Prediction:
    """One block. ``probabilities`` are before any temperature, and may be None where nothing is valid.

    ``measures`` has all of the source's, but need not have ``risk``.
    """

    window: Window
    valid: np.ndarray
    probabilities: np.ndarray | None
    measures: dict[str, np.ndarray]


class PredictionSource:
    """``legend`` orders the probabilities. A source has none if it takes the evaluation's."""

    path: Path
    name: str
    legend: Legend | None
    temperature: float | None
    measures: tuple[str, ...]
    about: dict[str, Any]

    def prepare(self, tiles: Sequence[Tile], legend: Legend, progress: Progress) -> str:
        """Find what would stop the work on ``tiles``, and give a hash of what decides the predictions."""
        raise NotImplementedError

    def covers(self, tiles: Sequence[Tile]) -> bool:
        """Whether it can predict the tiles of another partition too."""
        return True

    def digest(self, tiles: Sequence[Tile]) -> list[str]:
        """Hashes of what decides the predictions for those tiles, beyond what ``prepare`` has covered."""
        return []

    def predict(self, tile: Tile, frame: DatasetReader, progress: Progress) -> Iterator[Prediction]:
        """Blocks that cover the tile once, row by row."""
        raise NotImplementedError

    def finish(self, tile: Tile) -> dict[str, Any] | None:
        """Time the network on ``tile``, if there is one, and free what the predictions needed."""
        return None

    def order(self, legend: Legend) -> list[int]:
        """Where each class of ``legend`` is among the probabilities."""
        codes = (self.legend or legend).codes
        if sorted(codes) != sorted(legend.codes):
            raise MapTriageError("legend_differs", path=self.path, found=sorted(codes), wanted=sorted(legend.codes))
        return [codes.index(code) for code in legend.codes]


def compare_names(source: PredictionSource, legend: Legend, progress: Progress) -> None:
    """Equal codes must mean equal classes. A name at another code is an error, and another name may be a synonym."""
    codes = {item.name.casefold(): item.code for item in legend.classes}
    own = source.legend.classes if source.legend else ()
    differing = [item for item in own if item.code in legend.codes and codes.get(item.name.casefold()) != item.code]
    for item in sorted(differing, key=lambda item: item.name.casefold() not in codes)[:1]:
        other = legend.name_of(item.code)
        problem = MapTriageError("class_differs", path=source.path, value=item.code, name=item.name, other=other)
        if item.name.casefold() in codes:
            raise problem
        progress.warn(problem)


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise unreadable(path, error) from error


def raster_hash(dataset: DatasetReader) -> list[str]:
    """Of the file and, for a VRT, its sources. Sidecars come and go as a raster is looked at."""
    files = [Path(name) for name in dataset.files if not name.endswith((".aux.xml", ".ovr"))]
    return [file_hash(path) for path in files if path.is_file()]
