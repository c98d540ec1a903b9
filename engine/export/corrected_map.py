"""The corrected map: a queue's class rasters with the corrections from its journals applied as they are read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import shapely
from rasterio.windows import Window

from ..geometry.polygons import Shape
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheet_records import find_sheets
from ..progress import Progress
from ..rasters.reading import box_of
from ..store.absent_journals import misnamed_journals, missing_journals
from ..store.corrections import Correction, correct
from ..store.history import Conflict, History, events_in, find_conflicts, replay
from ..store.journal import CORRECTIONS, Decision
from ..store.queue_info import read_info
from ..store.team_events import is_settled
from .overlaps import find_overlaps


class CorrectedMap:
    """A queue with its decisions and its class rasters, which are checked to belong to it.

    Args:
        queue: The queue file.
        classes: Class rasters that have moved. Each is recognised by its pixel values and its geotransform.
        progress: Receives the progress of checking the rasters, which reads all their pixels.
        warn: Whether ``progress`` also receives ``notices``, as it should whenever the map is delivered.
        mosaic: The sheets, if they have been checked already.

    Attributes:
        notices: The warnings about journals that are missing or misnamed, whose work the map lacks.
        rows: Every row of every journal, including those that were undone.
        decisions: The decisions that are in effect.
        corrections: The corrections among those decisions, in the order in which they were made.
        shapes: The shape of each correction, in the queue's CRS.
        mosaic: The sheets.
        files: The paths of the queue, its journals and its class rasters.

    Raises:
        MapTriageError: A journal is damaged, or a class raster is missing or not one that the queue was built on.
    """

    def __init__(
        self, queue: Path, classes: Sequence[Path], progress: Progress, warn: bool = True, mosaic: Mosaic | None = None
    ) -> None:
        self.queue, self.info = queue, read_info(queue)
        self.legend = self.info.legend
        history = History(queue, self.info.queue_id, self.info)
        self.notices = missing_journals(queue, self.info, history) + misnamed_journals(queue, self.info, history)
        for notice in self.notices if warn else ():
            progress.warn(notice)
        self.rows = history.rows()
        self.decisions = replay(self.rows)[0]
        self.corrections = [row for row in self.decisions if row.kind in CORRECTIONS]
        self.shapes = [Shape.from_wkb(row.geometry or b"") for row in self.corrections]
        self._tree = shapely.STRtree([shapely.box(*shape.bounds()) for shape in self.shapes])
        checking = progress.part(0, 1, "Checking the class rasters")
        self.mosaic = mosaic or Mosaic(find_sheets(queue, self.info, classes, checking))
        self.files = [queue, *history.journals, *(sheet.classes for sheet in self.mosaic.sheets)]

    def corrector(self, index: int, include: Callable[[Decision], bool] = lambda _: True) -> Corrector:
        """Return the ``Corrector`` of the sheet ``index``, with the corrections for which ``include`` is true.

        With georeferencing, a correction applies to every sheet that it overlaps. Without it, a correction applies only
        to the sheet that it names.
        """
        sheet, codes = self.mosaic.sheets[index], self.legend.codes
        to_pixels = self.mosaic.pixel_transform(sheet)
        corrections = []
        for number in self._tree.query(self.mosaic.footprint(sheet)).tolist():
            row = self.corrections[number]
            if include(row) and (self.info.georeferenced or row.sheet in (None, index)):
                shape = self.shapes[number].transformed(to_pixels)
                corrections.append(Correction.of(number, row, shape, codes))
        return Corrector(corrections)

    def conflicts(self) -> list[Conflict]:
        """Return the reviewers' disagreements on units and points, and those where their work overlaps.

        The latter are corrections that overlap another reviewer's earlier work: a correction to a different class, or a
        unit that was called correct. Those that a lead has settled are left out.
        """
        conflicts = find_conflicts(self.decisions)
        conflicts += find_overlaps(self.queue, self.decisions, conflicts, self.info.georeferenced)
        settlements = events_in(self.rows, "settlement")
        return [conflict for conflict in conflicts if not is_settled(conflict.decisions, settlements)]

    def has_irregular_shapes(self) -> bool:
        """Return whether a correction has an outline that overlaps itself, or WKB that only ``Shape`` can read."""
        if shapely.is_missing(shapely.from_wkb([row.geometry for row in self.corrections], on_invalid="ignore")).any():
            return True
        drawn = (shape for row, shape in zip(self.corrections, self.shapes) if row.kind == "shape")
        return not all(shapely.Polygon(shell, holes).is_valid for shape in drawn for shell, *holes in shape.polygons)

    def count_off_map(self) -> int:
        """Return how many corrections lie outside every sheet."""
        footprints = [self.mosaic.footprint(sheet) for sheet in self.mosaic.sheets]
        return len(self.corrections) - len(set(self._tree.query(footprints)[1]))


class Corrector:
    """A callable that applies one sheet's corrections to windows of class indices."""

    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._corrections = corrections
        boxes = np.array([item.shape.box() for item in corrections], float).reshape(-1, 4)
        self._tree = shapely.STRtree(shapely.box(*boxes.T))

    @property
    def corrections(self) -> list[Correction]:
        """All the sheet's corrections, in the order in which they were made."""
        return sorted(self._corrections, key=lambda item: item.number)

    def near(self, window: Window) -> list[Correction]:
        """Return the corrections whose bounding boxes touch ``window``."""
        return [self._corrections[index] for index in self._tree.query(shapely.box(*box_of(window)))]

    def __call__(self, window: Window, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the corrected class indices, and for each pixel the correction that changed it.

        A correction is given by its position in ``CorrectedMap.corrections``. An unchanged pixel has -1.
        """
        return correct(indices, box_of(window), self.near(window))
