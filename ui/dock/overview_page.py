"""The page that the dock shows after mapping: the legend with each class's share, and what to do next."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QGridLayout, QLabel, QSizePolicy, QSlider, QWidget

from ...engine.review.state import ReviewState
from ...engine.store.queue_info import QueueInfo
from ..canvas.overview_canvas import FILL
from ..i18n import tr
from ..widgets.basic import GAP, area_text, button, column, heading, label, number, percent, row, scrolling, swatch, tip
from .key_button import KeyButton
from .shortcuts import Shortcuts

_LEAST_SHARE = 0.001


class OverviewPage(QWidget):
    """The legend of a queue's map, and the buttons ``teach``, ``review`` and ``audit``.

    The buttons send the commands ``teach``, ``review``, ``audit`` and ``close`` of ``Shortcuts``. ``fill`` is the
    opacity of the map's colours, in percent. With ``by_starter``, the page says that the map is only a demonstration.
    """

    def __init__(self, keys: Shortcuts, review: ReviewState, by_starter: bool) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._keys, info, points = keys, review.info, len(review.points())
        area = area_text(sum(stratum.area for stratum in info.strata), info.area_unit)
        summary = tr("{area}, before your corrections") if review.fixes.rows else "{area}"
        self.summary, self.legend = label(summary.format(area=area)), _legend(info)
        self.fill = tip(QSlider(Qt.Orientation.Horizontal), tr("How strongly the map's colours cover the photo."))
        self.fill.setRange(0, 100)
        self.fill.setValue(round(100 * FILL))
        self.fill.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.fill.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.note = label(tr("The starter model is only a demonstration. Teach it if this map is poor."), bold=True)
        self._choices = QGridLayout(spacing=2 * GAP)
        self._choices.setColumnStretch(1, 1)
        teach = tr("Click examples of your own classes, and map again.")
        if review.unit_verdicts or review.answer_rows:
            teach = tr("Click examples, and make a new map. Your decisions stay with this one.")
        self.teach = self._add_choice("teach", tr("Teach"), teach)
        self.review = self._add_choice("review", tr("Review"), tr("Fix the likeliest errors first."))
        audit = tr("Measure the accuracy at {count} random points, with the map hidden.").format(count=number(points))
        self.audit = self._add_choice("audit", tr("Audit"), audit if points else tr("You have no audit points."))
        self.teach.setEnabled(any(source.photo for source in info.sources))
        self.audit.setEnabled(points > 0)
        close = KeyButton(keys, "close", tr("The map is saved. Return to the start page."), tr("Close"))
        peek = KeyButton(keys, "peek", tr("Show the bare photo for as long as you hold this."))
        for widget in (close, peek):
            widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        classes, caption = scrolling(column(self.legend, None)), label(tr("Map colours"))
        classes.setMaximumHeight(self.legend.sizeHint().height() + 2 * GAP)
        caption.setWordWrap(False)
        layout = column(row(heading(tr("Your map")), close), self.summary, classes, row(caption, self.fill, peek))
        layout.setStretch(2, 1)
        layout.itemAt(3).setStretch(1, 1)
        layout.addSpacing(4 * GAP)
        for part in (column(self.note), self._choices):
            layout.addLayout(part)
        layout.addStretch()
        self.setLayout(layout)
        self.note.setVisible(by_starter)

    def _add_choice(self, command: str, text: str, explanation: str) -> QWidget:
        """Add a button with its explanation beside it, and return the button."""
        choice = button(text, explanation, lambda: self._keys.pressed.emit(command))
        choice.setMinimumSize(11 * self.fontMetrics().horizontalAdvance("0"), 2 * self.fontMetrics().height())
        line = self._choices.count() // 2
        self._choices.addWidget(choice, line, 0)
        self._choices.addWidget(label(explanation), line, 1)
        return choice


def _legend(info: QueueInfo) -> QGridLayout:
    """Return a table with each class's colour, name, area and share of the map."""
    areas = {stratum.code: stratum.area for stratum in info.strata}
    table, total = QGridLayout(spacing=GAP), sum(areas.values()) or 1.0
    table.setHorizontalSpacing(2 * GAP)
    table.setColumnStretch(1, 1)
    for line, item in enumerate(info.legend.classes):
        mark, area = QLabel(), areas.get(item.code, 0.0)
        mark.setPixmap(swatch(item.color).pixmap(16))
        table.addWidget(mark, line, 0)
        table.addWidget(label(item.name), line, 1)
        share = "< " + percent(_LEAST_SHARE, 1) if 0 < area / total < _LEAST_SHARE else percent(area / total, 1)
        for place, text in enumerate((area_text(area, info.area_unit), share), 2):
            figure = QLabel(text, textFormat=Qt.TextFormat.PlainText)
            table.addWidget(figure, line, place, Qt.AlignmentFlag.AlignRight)
    return table
