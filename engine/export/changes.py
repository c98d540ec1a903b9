"""The differences between the original and the corrected map, grouped by correction and former class."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import shapely

from ..mosaic.reader import open_mosaic_sheet
from ..progress import Progress
from ..rasters.class_codes import unique_with_inverse
from ..rasters.pixel_area import pixel_areas
from ..vectors.polygonize import Polygonizer
from .corrected_map import CorrectedMap


@dataclass(frozen=True)
class Change:
    """The pixels of one sheet that one correction changed from one class.

    Attributes:
        correction: The correction's position in ``CorrectedMap.corrections``.
        sheet: The sheet's position in the mosaic.
        old_class: The class code that the pixels have on the original map.
        pixels: The number of pixels.
        area: Their ground area in square metres, or in pixels without a CRS.
        geometry: Their outline in the queue's CRS, or None if it was not asked for.
    """

    correction: int
    sheet: int
    old_class: int
    pixels: int
    area: float
    geometry: shapely.Geometry | None


def find_changes(corrected: CorrectedMap, with_geometry: bool, progress: Progress) -> list[Change]:
    """Return what differs between the original and the corrected map, with outlines if ``with_geometry`` is set.

    A pixel counts for the last correction that changed it.
    """
    changes = []
    for index, part in progress.shares(range(len(corrected.mosaic.sheets))):
        corrector, polygonizer = corrected.corrector(index), Polygonizer()
        pixels: Counter[int] = Counter()
        areas: Counter[int] = Counter()
        with open_mosaic_sheet(corrected.mosaic, index) as reader:
            for window in part.over([window for window in reader.windows() if corrector.near(window)]):
                before = reader.read(window)
                _, changed_by = corrector(window, before)
                # One label packs the correction and the old class. It is negative where nothing changed.
                labels = changed_by * 256 + before
                present, local = unique_with_inverse(labels[labels >= 0])
                ground_areas = pixel_areas(reader.sheet.grid, window)[labels >= 0]
                pixels.update(dict(zip(present.tolist(), np.bincount(local).tolist())))
                areas.update(dict(zip(present.tolist(), np.bincount(local, ground_areas).tolist())))
                if with_geometry:
                    polygonizer.add(window, labels)
        changed_labels = sorted(pixels)
        shapes = np.array([polygonizer.take(label) if with_geometry else None for label in changed_labels], object)
        for label, shape in zip(changed_labels, corrected.mosaic.geometries_to_map(reader.sheet, shapes)):
            old_class = corrected.legend.codes[label % 256]
            changes.append(Change(label // 256, index, old_class, pixels[label], areas[label], shape))
    return changes
