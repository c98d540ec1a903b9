"""A photo with its labels, and the partitions that it can be in."""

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
    """A tile may be a whole scene. Texts that are not known are empty.

    ``image`` and ``label`` are None where that file is lacking. ``layer`` names a layer of polygon labels.
    ``x`` and ``y`` are as a manifest gives them.
    """

    image: Path | None
    label: Path | None
    partition: str = ""
    sheet: str = ""
    region: str = ""
    x: float | None = None
    y: float | None = None
    layer: str | None = None
    own_name: str = ""
    """Outlives a photo that is not there."""

    @property
    def path(self) -> Path:
        """The file that names the tile."""
        return self.image or self.label or Path()

    @property
    def name(self) -> str:
        return self.own_name or pairing_name(self.path)


def pairing_name(path: Path) -> str:
    """AI Hub marks some labels with _FGT, which their photos lack."""
    return re.sub(r"(?i)_FGT(?=$|_)", "", path.stem)


def spelled(word: str) -> str:
    """The usual name of a partition or a subfolder."""
    return _SPELLINGS.get(word.lower(), word.lower())
