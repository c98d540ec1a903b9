"""The two charts of the Progress tab, drawn in the theme's text colour and two colour-blind-safe Okabe-Ito colours."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QPainter, QPalette, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QLabel

from ...engine.auditing.estimators import Estimate
from ...engine.review.progress_stats import ReviewYield
from ..i18n import tr
from ..widgets.basic import area_text, percent

_MEASURED, _EXPECTED = QColor("#3a9ad9"), QColor("#e69f00")
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class _Chart(QLabel):
    """A chart that is ``lines`` lines of text high.

    It is a label, because QGIS's themes give their text colour to labels and not to plain widgets.
    """

    def __init__(self, lines: int) -> None:
        super().__init__()
        self.line = self.fontMetrics().height()
        self.setFixedHeight(lines * self.line)

    def paintEvent(self, event: Any) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(self.palette().color(QPalette.ColorRole.WindowText))
        self.draw(painter, QRectF(self.rect()).adjusted(2, 0, -2, 0))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError


class YieldChart(_Chart):
    """A line chart of the corrected area and the model's expected error area against effort."""

    def __init__(self) -> None:
        super().__init__(7)
        self.stats: ReviewYield | None = None
        self.unit = "m2"

    def draw(self, painter: QPainter, area: QRectF) -> None:
        plot, stats = area.adjusted(0, self.line, 0, -self.line), self.stats
        painter.drawPolyline(QPolygonF([plot.topLeft(), plot.bottomLeft(), plot.bottomRight()]))
        if stats is None or not stats.reviewed:
            painter.drawText(plot, Qt.AlignmentFlag.AlignCenter, tr("No unit is reviewed yet."))
            return
        curves = [(stats.corrected, tr("Area corrected"), QPen(_MEASURED, 2))]
        if stats.expected is not None:
            curves.append((stats.expected, tr("Model's expectation"), QPen(_EXPECTED, 2, Qt.PenStyle.DashLine)))
        top = max(values[-1] for values, _, _ in curves)
        painter.drawText(area, _LEFT, area_text(top, self.unit))
        effort = tr("{share} of the queue's effort").format(share=percent(stats.effort[-1], 1))
        painter.drawText(area, _RIGHT | Qt.AlignmentFlag.AlignBottom, effort)
        for index, (_, name, _) in enumerate(curves):
            painter.drawText(plot.adjusted(34, index * self.line, 0, 0), _LEFT, name)
        for index, (values, _, pen) in enumerate(curves):
            painter.setPen(pen)
            key = plot.topLeft() + QPointF(8, (index + 0.5) * self.line)
            painter.drawLine(key, key + QPointF(20, 0))
            xs = plot.left() + plot.width() * stats.effort / stats.effort[-1]
            ys = plot.bottom() - plot.height() * values / (top or 1)
            painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist())]))


class IntervalChart(_Chart):
    """A chart of the audit's confidence interval on a scale that ends at 100%, with a tick at the target."""

    def __init__(self) -> None:
        super().__init__(2)
        self.estimate: Estimate | None = None
        self.target = 0.0

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self.estimate is None:
            return
        start = max(0, int(10 * min(self.estimate.low, self.target) - 0.3)) / 10

        def at(share: float, lift: float = 0) -> QPointF:
            return QPointF(area.left() + area.width() * (share - start) / (1 - start), self.line / 2 + lift)

        ink = painter.pen().color()
        painter.drawLine(at(start), at(1))
        for share, side in ((start, _LEFT), (1, _RIGHT)):
            painter.drawText(area, side | Qt.AlignmentFlag.AlignBottom, percent(share))
        painter.fillRect(QRectF(at(self.estimate.low, -4), at(self.estimate.high, 4)), _MEASURED)
        painter.setBrush(ink)
        painter.drawEllipse(at(self.estimate.estimate), 3, 3)
        painter.setPen(QPen(ink, 2))
        painter.drawLine(at(self.target, -self.line / 2), at(self.target, self.line / 2))
        width, edge = (self.fontMetrics().horizontalAdvance(text) for text in (tr("Target"), percent(1)))
        left = min(max(at(self.target).x() - width / 2, edge + 6), area.right() - edge - width - 6)
        painter.drawText(QRectF(left, self.line, width + 2, self.line), _LEFT, tr("Target"))
