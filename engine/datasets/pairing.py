"""Pairing photos with labels by their file names, which may differ by a common prefix or suffix."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from os.path import commonprefix
from pathlib import Path
from string import digits

from ..errors import MapTriageError
from .tiles import Tile, pairing_name

_WORDS = "(?:mask|msk|label|lbl|gt|ann|annotation|seg|class)s?"
_LABEL_NAME = re.compile(rf"(?i)^{_WORDS}(?![a-z])|(?<![a-z]){_WORDS}$|_m$")


def is_named_as_label(path: Path) -> bool:
    """Return whether a file's name starts or ends with a word for labels, as in ``12_mask`` or ``MSK_12``."""
    return bool(_LABEL_NAME.search(path.stem))


def pair(images: Mapping[str, Path], labels: Mapping[str, Path], partition: str) -> list[Tile]:
    """Return a tile for each photo and label, both keyed by name. Those without a partner get a tile too.

    If no name is on both sides, the start and the end that all names of a side share are ignored, provided that this
    pairs most files of the smaller side.
    """
    if images and labels and not images.keys() & labels.keys():
        short_images, short_labels = _without_affixes(images), _without_affixes(labels)
        if 2 * len(short_images.keys() & short_labels.keys()) > min(len(images), len(labels)):
            images, labels = short_images, short_labels
    return [Tile(images.get(name), labels.get(name), partition) for name in {**images, **labels}]


def affix_notice(tiles: Iterable[Tile]) -> MapTriageError | None:
    """Return a warning if a photo was paired with a file of another name, and nothing in that name says label."""
    for image, label in ((tile.image, tile.label) for tile in tiles if tile.image and tile.label):
        if pairing_name(image).casefold() != pairing_name(label).casefold() and not is_named_as_label(label):
            return MapTriageError("paired_by_affix", image=image, label=label)
    return None


def _without_affixes(files: Mapping[str, Path]) -> dict[str, Path]:
    """Key the files by their names without the common prefix and suffix, which never end inside a number.

    A single name has nothing to be compared with, so its numbers identify it.
    """
    if len(files) == 1:
        return {" ".join(re.findall(r"\d+", name)): path for name, path in files.items()}
    start = len(commonprefix(list(files)).rstrip(digits))  # noqa: RUF071
    end = len(commonprefix([name[start:][::-1] for name in files]).rstrip(digits))  # noqa: RUF071
    return {name[start : len(name) - end]: path for name, path in files.items()}
