"""Painting the preview and the samples into an image of the canvas's view."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.PyQt.QtCore import QPointF, QSize, Qt
from qgis.PyQt.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from ....engine.legend import NO_CLASS
from ...canvas.class_style import display_colours, translucent
from ...canvas.overlay import ITEM_COLOUR, draw_between, stroke

SAMPLE_RADIUS = 5


def class_picture(
    size: QSize, tiles: Sequence[tuple[np.ndarray, list[QPointF]]], colours: Sequence[str], opacity: float
) -> QImage:
    """Return an image of class indices, each array between its four corners, drawn as the review draws a map."""
    image = QImage(size, QImage.Format.Format_ARGB32)
    image.fill(0)
    table = [QColor(colour).rgb() for colour in display_colours(tuple(colours), opacity)]
    table += [0] * (NO_CLASS + 1 - len(colours))
    painter = QPainter(image)
    for indices, corners in reversed(tiles):
        pixels, (height, width) = indices.tobytes(), indices.shape
        tile = QImage(pixels, width, height, width, QImage.Format.Format_Indexed8)
        tile.setColorTable(table)
        draw_between(painter, tile.convertToFormat(QImage.Format.Format_ARGB32), corners)
    painter.end()
    return translucent(image, opacity) if tiles else image


def paint_samples(image: QImage, samples: Sequence[tuple[list[QPointF], str, bool]]) -> None:
    """Paint samples, each given by its screen points, its colour and whether it has a problem, which adds a ring."""
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for points, colour, has_problem in samples:
        path = QPainterPath()
        if len(points) > 1:
            path.addPolygon(QPolygonF(points))
            for ink, width in (("black", 6), (colour, 3)):
                pen = QPen(QColor(ink), width, cap=Qt.PenCapStyle.RoundCap, join=Qt.PenJoinStyle.RoundJoin)
                painter.strokePath(path, pen)
        else:
            painter.setPen(QPen(QColor("black"), 2))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(points[0], SAMPLE_RADIUS, SAMPLE_RADIUS)
        if has_problem:
            ring = QPainterPath()
            ring.addEllipse(points[len(points) // 2], 2.5 * SAMPLE_RADIUS, 2.5 * SAMPLE_RADIUS)
            stroke(painter, ring, ITEM_COLOUR, 2)
    painter.end()
