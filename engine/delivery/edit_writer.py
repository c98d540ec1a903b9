"""Writing the reviewers' attribute edits into the copy of a polygon map."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ..store.attribute_edits import AttributeEdit, attribute_edits, part_edits
from ..store.decision import Decision
from ..vectors.gpkg_edit import LayerCopy
from .corrected_features import CorrectedFeatures

_LEAST_GAIN = 0.25
"""A feature is the edited part if it has gained this share of that part there, or of its own area if that is less."""


class EditWriter:
    """A writer of the attribute edits of one polygon map.

    Args:
        rows: Every row of the review's journals.
        sheets: The positions in the mosaic of the class rasters that were rasterized from the map.
        copy: The map's copy.
        class_field: The name of the class field, which no edit may change.

    Attributes:
        written: The values that were written and their last author, by the feature's fid.
        unused: The number of values that could not be written.
    """

    def __init__(self, rows: Sequence[Decision], sheets: Sequence[int], copy: LayerCopy, class_field: str) -> None:
        self._rows, self._sheets, self._copy, self._class_field = rows, sheets, copy, class_field
        self.written: dict[int, AttributeEdit] = {}
        self.unused = 0

    def write_old_features(self, present: set[int]) -> None:
        """Write the edits of the old features whose fids are ``present``, before any of them is split."""
        for (sheet, fid), edit in sorted(attribute_edits(self._rows).items(), key=lambda item: item[1].time):
            if sheet in self._sheets:
                self._write(fid if fid in present else None, edit)

    def write_new_parts(self, corrected: CorrectedFeatures, fids: Sequence[int], shapes: np.ndarray) -> None:
        """Write each edit of a suspected change to the feature that has gained its ground, if one has.

        ``fids`` and ``shapes`` are those of ``corrected.features``, in the queue's CRS.
        """
        tree = shapely.STRtree(shapes)
        for item in (item for item in part_edits(self._rows) if item.sheet in self._sheets):
            part, gains = shapely.make_valid(shapely.from_wkb(item.wkb)), {}
            for place in tree.query(part, "intersects").tolist():
                feature, gain = corrected.features[place], shapely.intersection(shapes[place], part).area
                if not corrected.is_reclassed(feature):
                    gain -= shapely.intersection(corrected.old_shapes[feature.parent], part).area
                if gain >= _LEAST_GAIN * min(part.area, shapes[place].area):
                    gains[fids[place]] = gain
            self._write(max(gains, key=gains.__getitem__, default=None), item.edit)

    def _write(self, fid: int | None, edit: AttributeEdit) -> None:
        values = {}
        for name, value in () if fid is None else edit.values.items():
            column = self._copy.columns.get(name.casefold())
            if column and column.name != self._class_field and column.takes(value):
                values[column.name] = value
        self.unused += len(edit.values) - len(values)
        if fid is not None and values:
            self._copy.update(fid, values)
            earlier = self.written[fid].values if fid in self.written else {}
            self.written[fid] = AttributeEdit({**earlier, **values}, edit.reviewer, edit.time)
