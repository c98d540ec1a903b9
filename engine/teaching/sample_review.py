"""Reading samples from a reviewed queue: its corrections, and the units that a reviewer confirmed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ..errors import MapTriageError
from ..export.corrected_map import CorrectedMap
from ..external.class_scan import ClassScan
from ..external.stated_classes import ScannedClass
from ..geometry.polygons import Shape
from ..legend import NO_CLASS, Legend
from ..mosaic.reader import open_mosaic_sheet
from ..progress import Progress
from ..rasters.reading import box_of
from ..store.history import find_conflicts, unit_verdicts
from ..store.queue_items import geometries_of, read_units
from .labelled_pixels import LabelledPixels
from .photos import TeachingPhoto
from .sample_raster import RasterOnPhoto
from .task import match_classes


class SampleReview:
    """A reviewed queue as samples.

    The pixels that a correction changed count, and so do all pixels of a unit that is correct or corrected and that no
    reviewer disputes. Audit answers, and the fixes that an audit point prompted, are ignored as if they had never been
    made. Otherwise the audit would grade its own repairs.

    Attributes:
        legend: The queue's legend.
    """

    def __init__(self, path: Path, progress: Progress) -> None:
        self.path, self._map = path, CorrectedMap(path, [], progress)
        self.legend = self._map.legend

    def scan(self, scan: ClassScan, progress: Progress) -> None:
        """Add the queue's classes to ``scan``."""
        for item in self.legend.classes:
            scan.add(ScannedClass(item.code, item.name, item.color), self.path)

    def labelled(self, legend: Legend, photos: Sequence[TeachingPhoto], progress: Progress) -> LabelledPixels:
        """Return the labelled pixels. Corrected pixels are a sample of their own, so that no unit crowds them out."""
        confirmed, parts = self._confirmed_shapes(), []
        if not confirmed and all(row.point_id is not None for row in self._map.corrections):
            raise MapTriageError("nothing_reviewed", path=self.path)
        for (index, sheet), part in progress.shares(list(enumerate(self._map.mosaic.sheets))):
            corrector, shapes = self._map.corrector(index, lambda row: row.point_id is None), confirmed.get(index, [])
            tree = shapely.STRtree([shapely.box(*shape.box()) for shape in shapes])
            pairs = [
                RasterOnPhoto(sheet.grid, sheet.classes, number, photo)
                for number, photo in enumerate(photos)
                if sheet.grid.transform is not None or self._is_photo_of(index, number, photos)
            ]
            with open_mosaic_sheet(self._map.mosaic, index) as reader:
                for pair, window in part.over([(each, block) for each in pairs for block in each.windows]):
                    units = [shapes[number] for number in tree.query(shapely.box(*box_of(window)))]
                    if not units and not corrector.near(window):
                        continue
                    indices, changed_by = corrector(window, reader.read(window))
                    trusted = np.zeros(indices.shape, bool)
                    for shape in units:
                        trusted |= shape.cover(box_of(window))
                    for sample, mask in enumerate((trusted & (changed_by < 0), changed_by >= 0)):
                        parts.append(pair.labelled(window, np.where(mask, indices, NO_CLASS), sample))
        return self._in_legend(LabelledPixels.join(parts), legend, progress)

    def _in_legend(self, found: LabelledPixels, legend: Legend, progress: Progress) -> LabelledPixels:
        """Convert the pixels' classes from the queue's legend, and name those that ``legend`` lacks."""
        labels = np.array(match_classes(self.legend, legend), np.int64)[found.labels]
        if dropped := [self.legend.names[index] for index in np.unique(found.labels[labels < 0])]:
            notice = MapTriageError("sample_classes_dropped", path=self.path, names=", ".join(dropped))
            if (labels < 0).all():
                raise notice
            progress.warn(notice)
        return replace(found, labels=labels)[labels >= 0]

    def _is_photo_of(self, index: int, number: int, photos: Sequence[TeachingPhoto]) -> bool:
        """Return whether a sheet without georeferencing is the map of a photo: by name, or else by position."""
        sheets = self._map.mosaic.sheets
        name = (sheets[index].photo or Path()).name
        if any(photo.path.name == name for photo in photos):
            return photos[number].path.name == name
        return len(photos) == len(sheets) and number == index

    def _confirmed_shapes(self) -> dict[int, list[Shape]]:
        """Return the pixel shapes of the undisputed correct or corrected units, by sheet."""
        mosaic, verdicts = self._map.mosaic, unit_verdicts(self._map.decisions)
        disputed = {conflict.unit_id for conflict in find_conflicts(self._map.decisions)}
        units = [
            unit
            for unit in read_units(self.path)
            if verdicts.get(unit.unit_id) in ("correct", "corrected") and unit.unit_id not in disputed
        ]
        shapes = defaultdict(list)
        for unit, wkb in zip(units, geometries_of(self.path, [unit.unit_id for unit in units])):
            shapes[unit.sheet].append(
                Shape.from_wkb(wkb).transformed(mosaic.pixel_transform(mosaic.sheets[unit.sheet]))
            )
        return dict(shapes)
