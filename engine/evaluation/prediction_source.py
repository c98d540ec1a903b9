"""The interface of what is evaluated: a model or a folder of rasters that gives class probabilities for a tile."""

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
    """The prediction for one block of a tile.

    Attributes:
        window: The block's position in the tile.
        valid: A mask of the pixels that have a prediction.
        probabilities: Classes × rows × columns, before temperature scaling. It may be None if no pixel is valid.
        measures: The values of each of the source's uncertainty measures, except that ``risk`` may be left out.
    """

    window: Window
    valid: np.ndarray
    probabilities: np.ndarray | None
    measures: dict[str, np.ndarray]


class PredictionSource:
    """The base class of everything that can be evaluated.

    Attributes:
        path: The folder of the model or of the rasters.
        name: What the report calls the source.
        legend: The classes in the order of the probabilities, or None if the source uses the evaluation's legend.
        temperature: The temperature that calibrates the probabilities, if there is one.
        measures: The names of the uncertainty measures that the source gives.
        metadata: Facts about the source that are copied into ``metrics.json``.
    """

    path: Path
    name: str
    legend: Legend | None
    temperature: float | None
    measures: tuple[str, ...]
    metadata: dict[str, Any]

    def prepare(self, tiles: Sequence[Tile], legend: Legend, progress: Progress) -> str:
        """Check that ``tiles`` can be predicted, and return a hash of what determines the predictions."""
        raise NotImplementedError

    def covers(self, tiles: Sequence[Tile]) -> bool:
        """Return whether the source can also predict these tiles, which are from another partition."""
        return True

    def digest(self, tiles: Sequence[Tile]) -> list[str]:
        """Return hashes of what determines the predictions for these tiles, beyond what ``prepare`` has hashed."""
        return []

    def predict(self, tile: Tile, base_raster: DatasetReader, progress: Progress) -> Iterator[Prediction]:
        """Yield blocks that cover the tile exactly once, row by row. ``base_raster`` is the open file of its grid."""
        raise NotImplementedError

    def finish(self, tile: Tile) -> dict[str, Any] | None:
        """Free what the predictions needed. A source with a network also returns its timing on ``tile``."""
        return None

    def class_order(self, legend: Legend) -> list[int]:
        """Return the index of each class of ``legend`` among the source's probabilities.

        A source with other class codes raises a ``MapTriageError``.
        """
        codes = (self.legend or legend).codes
        if sorted(codes) != sorted(legend.codes):
            raise MapTriageError("legend_differs", path=self.path, found=sorted(codes), wanted=sorted(legend.codes))
        return [codes.index(code) for code in legend.codes]


def compare_names(source: PredictionSource, legend: Legend, progress: Progress) -> None:
    """Check that the source and ``legend`` mean the same class by the same code.

    A name that ``legend`` has under another code raises a ``MapTriageError``. A name that it lacks may be a synonym,
    so it only gives a warning.
    """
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
    """Return the SHA-256 of a file, in hexadecimal."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise unreadable(path, error) from error


def raster_hash(dataset: DatasetReader) -> list[str]:
    """Return the hashes of a raster's files, including the sources of a VRT.

    Overviews and ``.aux.xml`` files are left out, because viewing a raster can create them.
    """
    files = [Path(name) for name in dataset.files if not name.endswith((".aux.xml", ".ovr"))]
    return [file_hash(path) for path in files if path.is_file()]
