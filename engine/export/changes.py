"""The pixels that corrections changed, by correction and former class."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import shapely

from ..mosaic.reader import open_mosaic_sheet
from ..progress import Progress
from ..rasters.class_codes import compact
from ..rasters.pixel_area import pixel_areas
from ..vectors.polygonize import Polygonizer
from .corrected_map import CorrectedMap


@dataclass(frozen=True)
class Change:
    """``fix`` is a place in ``Reviewed.fixes``, and ``old_class`` the code that the pixels had on the original map."""

    fix: int
    sheet: int
    old_class: int
    pixels: int
    area: float
    geometry: shapely.Geometry | None


def find_changes(reviewed: CorrectedMap, outlined: bool, progress: Progress) -> list[Change]:
    """What differs between the original and the corrected map. A pixel counts for the last correction to change it."""
    changes = []
    for index, part in progress.shares(range(len(reviewed.mosaic.sheets))):
        corrector, outlines = reviewed.corrector(index), Polygonizer()
        pixels: Counter[int] = Counter()
        areas: Counter[int] = Counter()
        with open_mosaic_sheet(reviewed.mosaic, index) as owned:
            for window in part.over([window for window in owned.windows() if corrector.near(window)]):
                before = owned.read(window)
                labels = corrector(window, before)[1] * 256 + before
                present, local = compact(labels[labels >= 0])
                ground = pixel_areas(owned.sheet.grid, window)[labels >= 0]
                pixels.update(dict(zip(present.tolist(), np.bincount(local).tolist())))
                areas.update(dict(zip(present.tolist(), np.bincount(local, ground).tolist())))
                if outlined:
                    outlines.add(window, labels)
        labelled = sorted(pixels)
        shapes = np.array([outlines.take(label) if outlined else None for label in labelled], object)
        for label, shape in zip(labelled, reviewed.mosaic.place(owned.sheet, shapes)):
            old_class = reviewed.legend.codes[label % 256]
            changes.append(Change(label // 256, index, old_class, pixels[label], areas[label], shape))
    return changes
