"""Rendering of the corrected map, its risk and the decided units for the canvas's current view."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from qgis.PyQt.QtCore import QLineF, QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QImage, QPainter

from ...engine.geometry.boxes import Box
from ...engine.legend import NO_CLASS
from ...engine.review.state import ReviewState
from ...engine.store import queue_items
from ..styles import RISK_RAMP, VERDICT_MARKS
from .class_style import display_colours, translucent
from .crs_transform import CanvasTransform, geometry_of
from .overlay import draw_between, screen_path, screen_point, stroke
from .sheet_reader import SheetReader

_MAX_OUTLINES = 400
_BADGE = 8


class MapRenderer:
    """Paints into ``image``, a transparent image that covers the canvas's current view."""

    def __init__(self, crs_transform: CanvasTransform, review: ReviewState) -> None:
        self._crs_transform, self._review = crs_transform, review
        self._size = crs_transform.canvas.mapSettings().outputSize()
        self._bounds = crs_transform.visible()
        self.image = self._blank()

    def _blank(self) -> QImage:
        image = QImage(self._size, QImage.Format.Format_ARGB32)
        image.fill(0)
        return image

    def paint_classes(self, sheets: Sequence[SheetReader], opacity: float) -> None:
        """Paint the classes with a fill of this ``opacity`` and opaque boundaries. Call it first.

        Where sheets overlap, the one that is first in the queue is on top.
        """
        for sheet in sorted(sheets, key=lambda sheet: -sheet.index):
            self.paint_sheet(sheet, opacity)
        self.image = translucent(self.image, opacity)

    def paint_sheet(self, sheet: SheetReader, opacity: float) -> None:
        """Paint one sheet's classes opaque, in the colours that suit a fill of this ``opacity``."""
        if box := sheet.box_of(self._bounds):
            legend = tuple(item.color for item in self._review.info.legend.classes)
            colours = [QColor(colour).rgb() for colour in display_colours(legend, opacity)]
            self._draw(sheet, box, sheet.classes(box, self._decimated_size(sheet, box)), colours)

    def paint_risk(self, sheets: Sequence[SheetReader]) -> None:
        """Paint the risk of those sheets that have an uncertainty raster."""
        stops = [stop for stop, _ in RISK_RAMP]
        channels = np.array([QColor(colour).getRgb() for _, colour in RISK_RAMP]).T
        ramp = np.column_stack([np.interp(np.linspace(0, 1, NO_CLASS), stops, channel) for channel in channels])
        colours = [QColor(*row).rgba() for row in ramp.round().astype(int).tolist()]
        for sheet in sheets:
            box = sheet.box_of(self._bounds)
            if box and (risk := sheet.risk(box, self._decimated_size(sheet, box))) is not None:
                self._draw(sheet, box, (np.nan_to_num(risk).clip(0, 1) * (NO_CLASS - 1)).astype(np.uint8), colours)

    def paint_decided(self, sheet: int | None, besides: int) -> None:
        """Paint each decided unit's outline and verdict mark, or only a dot if many are in view.

        The unit with the id ``besides`` is left out. If ``sheet`` is given, so are the units of other sheets.
        """
        verdicts, canvas = self._review.unit_verdicts, self._crs_transform.canvas
        near = queue_items.units_in(self._review.queue, self._bounds) if verdicts else []
        done = [row for row in near if row[0] in verdicts and row[0] != besides and sheet in (None, row[1])]
        shapes = (
            queue_items.geometries_of(self._review.queue, [x[0] for x in done]) if len(done) <= _MAX_OUTLINES else []
        )
        painter = QPainter(self.image)
        try:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, wkb in zip(done, shapes):
                geometry = self._crs_transform.to_canvas(geometry_of(wkb))
                path, (colour, mark) = screen_path(canvas, geometry), VERDICT_MARKS[verdicts[row[0]]]
                stroke(painter, path, colour, 1)
                if min(path.boundingRect().width(), path.boundingRect().height()) > 3 * _BADGE:
                    _badge(painter, screen_point(canvas, geometry.pointOnSurface().asPoint()), colour, mark, _BADGE)
            if not shapes:
                for row, point in zip(done, self._crs_transform.canvas_points(row[2:] for row in done)):
                    _badge(painter, screen_point(canvas, point), VERDICT_MARKS[verdicts[row[0]]][0], "", 3)
        finally:
            painter.end()

    def _decimated_size(self, sheet: SheetReader, box: Box) -> tuple[int, int]:
        """Return the height and width at which to read ``box``, which are no more than the screen can show."""
        first, second, _, fourth = self._screen_corners(sheet, box)
        longest = math.hypot(self._size.width(), self._size.height())
        height, width = (
            max(1, math.ceil(min(pixels, longest, QLineF(first, corner).length())))
            for pixels, corner in ((box[2] - box[0], fourth), (box[3] - box[1], second))
        )
        return height, width

    def _screen_corners(self, sheet: SheetReader, box: Box) -> list[QPointF]:
        corners = self._crs_transform.canvas_points(sheet.corners(box))
        return [screen_point(self._crs_transform.canvas, corner) for corner in corners]

    def _draw(self, sheet: SheetReader, box: Box, indices: np.ndarray, colours: list[int]) -> None:
        table = np.zeros(NO_CLASS + 1, np.uint32)
        table[: len(colours)] = colours
        pixels = table[indices].tobytes()
        image = QImage(pixels, indices.shape[1], indices.shape[0], QImage.Format.Format_ARGB32)
        corners = self._screen_corners(sheet, box)
        painter = QPainter(self.image)
        draw_between(painter, image, corners)
        painter.end()


def _badge(painter: QPainter, centre: QPointF, colour: str, mark: str, radius: int) -> None:
    painter.setPen(QColor("black"))
    painter.setBrush(QColor(colour))
    painter.drawEllipse(centre, radius, radius)
    area = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, mark)
