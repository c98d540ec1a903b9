"""Settling how a queue reads its third-party class rasters, and reporting each value that is read by a guess."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..progress import Progress
from ..rasters.class_codes import ClassCoding
from ..rasters.classes import ClassRaster
from ..rasters.reading import open_raster, strips
from ..rasters.tags import Tags


def settle_codings(codings: Mapping[Path, ClassCoding], legend: Legend, progress: Progress) -> dict[Path, ClassCoding]:
    """Read each class raster once, and return its coding with the palette's meaning and the recoding decided.

    A map is recoded if it has a class only under aliases, because it then uses other codes than the legend. Aliases
    beside their class's own code are subclasses, and stay. What ``segment`` wrote with this legend is not read.

    Raises:
        MapTriageError: A value is neither in the legend nor fill.
    """
    settled, present = dict(codings), dict[int, Path]()
    has_aliases = any(item.aliases for item in legend.classes)
    for (path, coding), part in progress.shares(list(codings.items())):
        with open_raster(path) as dataset:
            tags = Tags.decode(dataset.tags(), path)
            if tags and tags.legend == legend and "uncertainty" in tags.files:
                continue
            raster = ClassRaster(dataset, legend, coding=coding, warn=progress.warn)
            for window in part.over(strips(dataset.shape)):
                mapped = raster.read(window) != NO_CLASS
                if has_aliases:
                    counts = np.bincount(raster.values(window)[mapped].astype(np.intp))
                    present.update(dict.fromkeys(np.flatnonzero(counts).tolist(), path))
        settled[path] = replace(coding, by_palette=raster.codes.palette_conflicts and raster.codes.by_colour)
    recoded = {alias: item.code for item in legend.classes for alias in item.aliases if alias in present}
    if set(recoded.values()) <= set(present):
        return settled
    pairs = ", ".join(f"{alias} → {code}" for alias, code in recoded.items())
    progress.warn(MapTriageError("aliases_recoded", path=present[next(iter(recoded))], pairs=pairs))
    return {path: replace(coding, recode=True) for path, coding in settled.items()}
