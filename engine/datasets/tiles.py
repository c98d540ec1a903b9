"""The ``Tile`` record of a dataset, and the naming rules that pair photos with labels."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

PARTITIONS = ("train", "val", "test")
MAX_TILES = 500_000
_SPELLINGS = {
    "training": "train",
    "valid": "val",
    "validation": "val",
    "testing": "test",
    "images": "image",
    "labels": "label",
}


@dataclass(frozen=True)
class Tile:
    """One photo of a dataset with its label file. It may be of any size, up to a whole scene.

    Attributes:
        image: The photo, or None if the tile has none.
        label: The label raster or polygon file, or None if the tile has none.
        partition: One of ``PARTITIONS``, or empty if it is not known.
        sheet: The name of the map sheet, or empty if it is not known.
        region: The name of the region, or empty if it is not known.
        x: The easting or longitude as a manifest gives it.
        y: The northing or latitude as a manifest gives it.
        layer: The name of the layer in a file of polygon labels.
        explicit_name: Keeps the tile's name after the path of a missing photo has been removed.
    """

    image: Path | None
    label: Path | None
    partition: str = ""
    sheet: str = ""
    region: str = ""
    x: float | None = None
    y: float | None = None
    layer: str | None = None
    explicit_name: str = ""

    @property
    def path(self) -> Path:
        """The file that identifies the tile: its photo, or else its labels."""
        return self.image or self.label or Path()

    @property
    def name(self) -> str:
        """The name by which the tile is paired with its labels and with stored predictions."""
        return self.explicit_name or pairing_name(self.path)


def pairing_name(path: Path) -> str:
    """Return a file's stem without ``_FGT``, which AI Hub adds to some labels and not to their photos."""
    return re.sub(r"(?i)_FGT(?=$|_)", "", path.stem)


def canonical_name(word: str) -> str:
    """Return the standard lower-case name of a partition or subfolder, such as ``val`` for ``Validation``."""
    return _SPELLINGS.get(word.lower(), word.lower())
