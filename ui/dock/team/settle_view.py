"""The Team tab's view of one open item at a time, with each person's decision and note, and the ways to settle it."""

from __future__ import annotations

from functools import partial

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QLineEdit, QPushButton, QToolButton, QWidget

from ....engine.legend import Legend
from ....engine.review.writer import MAX_NOTE
from ....engine.team.open_items import OpenItem
from ...i18n import tr
from ...widgets.basic import button, column, combo, label, number, row, scrolling, tip
from .texts import reason_text, side_text


class SettleView(QWidget):
    """Shows an ``OpenItem``. It can be settled only while it is on the map, so that nothing changes unseen.

    The signal ``stepped`` gives 1 or -1, and ``show_wanted`` asks for the item on the map. ``settled`` gives the
    keyword arguments of ``Team.settle``.
    """

    stepped = pyqtSignal(int)
    show_wanted = pyqtSignal()
    settled = pyqtSignal(dict)

    def __init__(self, legend: Legend) -> None:
        super().__init__()
        self._legend = legend
        self.previous, self.next = (
            tip(QToolButton(arrowType=arrow, focusPolicy=Qt.FocusPolicy.NoFocus), text)
            for arrow, text in (
                (Qt.ArrowType.LeftArrow, tr("The previous item to settle.")),
                (Qt.ArrowType.RightArrow, tr("The next item to settle.")),
            )
        )
        self.previous.clicked.connect(lambda: self.stepped.emit(-1))
        self.next.clicked.connect(lambda: self.stepped.emit(1))
        self.title, self.hint = label(bold=True), label()
        self.show_button = button(tr("Show it"), tr("Go to this item on the map."), self.show_wanted.emit)
        self.keep_buttons: dict[str, QPushButton] = {}
        self.side_labels: list[QWidget] = []
        self._sides, self._shown = column(), object()
        explanation = tr("The unit is right as the map now shows it.")
        self.correct = button(tr("Correct"), explanation, partial(self._settle, correct=True))
        self.leave = button(
            tr("Leave it"), tr("Nobody can tell. It stays as it is, and leaves this list."), self._settle
        )
        classes = [(tr("Class…"), None), *((item.name, item.code) for item in legend.classes)]
        self.classes = combo(classes, tr("The class of the whole unit, or the class that you see at the point."))
        self.classes.activated.connect(self._give_class)
        self.note = QLineEdit(placeholderText=tr("Your reason (optional)"), maxLength=MAX_NOTE)
        self._choices = QWidget()
        self._choices.setLayout(column(row(self.correct, self.classes, self.leave), self.note))
        top = row(self.title, self.previous, self.next)
        top.setStretch(0, 1)
        content = column(self._sides, self._choices, self.hint, row(self.show_button, None), None)
        self.setLayout(column(top, scrolling(content)))

    def show_item(self, item: OpenItem | None, place: tuple[int, int], on_map: bool, held: bool) -> None:
        """Show an item, or that there is none.

        Args:
            item: The item.
            place: Its position in the list, and the list's length.
            on_map: Whether the map shows it now.
            held: Whether it lies at one of the viewer's unanswered audit points. Its decisions are then hidden.
        """
        for arrow in (self.previous, self.next):
            arrow.setEnabled(place[1] > 1)
        title = tr("{number} of {count}: {reason}")
        values = {"number": number(place[0] + 1), "count": number(place[1])}
        self.title.setText(title.format(**values, reason=reason_text(item)) if item else tr("Nothing to settle."))
        if (shown := None if held else item) != self._shown:
            self._shown = shown
            self._show_sides(shown)
        hint = tr("One of your unanswered audit points lies here. If you look first, your answer will not be blind.")
        self.hint.setText(hint if held else "")
        self.hint.setVisible(held)
        self.show_button.setText(tr("Show it anyway") if held else tr("Show it"))
        self.show_button.setVisible(item is not None and not on_map)
        self._choices.setVisible(on_map)
        for keep in self.keep_buttons.values():
            keep.setEnabled(on_map)
        if item:
            is_disputed = item.reason in ("conflict", "overlap")
            self.correct.setVisible(item.reason != "overlap" and item.point_id is None)
            self.leave.setVisible(not is_disputed)
            self.classes.setVisible(item.reason != "overlap")

    def _show_sides(self, item: OpenItem | None) -> None:
        while (old := self._sides.takeAt(0)) is not None:
            old.widget().hide()
            old.widget().deleteLater()
        self.keep_buttons, self.side_labels = {}, []
        if item is None:
            return
        for side in item.sides:
            note = tr("“{note}”").format(note=side.note) if side.note else ""
            self.side_labels.append(label(f"{side_text(item, side, self._legend)}\n{note}".strip()))
            line, holder = row(self.side_labels[-1]), QWidget()
            line.setStretch(0, 1)
            if item.reason in ("conflict", "overlap") and side.verdict != "unsure":
                explanation = tr("This decision holds. What contradicts it is set aside, and can be brought back.")
                self.keep_buttons[side.reviewer] = button(
                    tr("Keep"), explanation, partial(self._settle, keep=side.reviewer)
                )
                line.addWidget(self.keep_buttons[side.reviewer], 0, Qt.AlignmentFlag.AlignTop)
            holder.setLayout(line)
            self._sides.addWidget(holder)

    def _give_class(self, _: int) -> None:
        code = self.classes.currentData()
        self.classes.setCurrentIndex(0)
        if code is not None:
            self._settle(to=code)

    def _settle(self, **how: object) -> None:
        self.settled.emit({**how, "note": self.note.text().strip()})
