"""An open review: it turns each key into a decision, and keeps the page and the canvas in step with the sitting."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.core import QgsGeometry, QgsPointXY
from qgis.PyQt.QtCore import QObject, QTimer

from ...engine.active_learning.observed_errors import RepeatedConfusion
from ...engine.errors import MapTriageError
from ...engine.review.session import ReviewSession
from ...engine.store.journal import Decision
from ...engine.store.queue_items import AuditPoint, Unit
from ..canvas.review_canvas import ReviewCanvas
from ..i18n import tr
from ..widgets.basic import number
from ..widgets.message_bar import MessageBar
from .canvas_errors import CanvasErrorHandler
from .item_panel import pattern_text, state_names
from .review_page import ReviewPage
from .shortcuts import Shortcuts

_OTHERS_MS = 10_000
_LOOKING = ("previous", "next", "peek", "risk", "frame")


class ReviewController(QObject):
    def __init__(self, iface: Any, keys: Shortcuts, notices: MessageBar, sitting: ReviewSession) -> None:
        super().__init__()
        self.sitting, self._keys, self._notices = sitting, keys, notices
        self._legend = sitting.info.legend
        self.view = view = ReviewCanvas(iface, sitting)
        self.page = page = ReviewPage(keys, sitting)
        self._troubles = CanvasErrorHandler(view, notices)
        self._disputed: AuditPoint | None = None
        self._pattern: RepeatedConfusion | None = None
        self._replacing: list[int | None] = []
        self.exporting = False
        self._commands: dict[str, Callable[[], object]] = {
            **{name: partial(self._verdict, name) for name in ("correct", "wrong", "unsure")},
            **{f"class_{index}": partial(self._give, code) for index, code in enumerate(self._legend.codes)},
            "previous": partial(self._move, sitting.step, -1),
            "next": partial(self._move, sitting.step, 1),
            "undo": self._undo,
            "redo": lambda: self._step(sitting.redo(), tr("Redone: {decision}"), tr("There is nothing to redo.")),
            "peek": view.overlay.hide,
            "risk": self._toggle_risk,
            "frame": view.frame,
            "draw": lambda: self._draw(not view.tool.drawing),
            "corner": view.tool.drop_corner,
            "deselect": self._deselect,
            "spot": self._fix_spot,
            "more": self._more_like_it,
            "note": self._write_note,
        }
        keys.pressed.connect(self._command)
        keys.released.connect(self._end_peek)
        view.selected.connect(self._explain_selection)
        view.tool.deactivated.connect(self._explain_tool)
        page.mix.activated.connect(lambda _: self._move(sitting.mix, page.mix.currentData()))
        page.items.chosen.connect(partial(self._move, sitting.go))
        page.items.narrowed.connect(partial(self._move, sitting.narrow))
        page.items.learning.clicked.connect(partial(self._move, sitting.learn))
        page.deciding.fill.valueChanged.connect(self._set_fill)
        self._others = QTimer(self, interval=_OTHERS_MS, timeout=self.take_in_others)
        self._others.start()
        self._show()

    def close(self) -> None:
        self._others.stop()
        self._keys.pressed.disconnect(self._command)
        self._keys.released.disconnect(self._end_peek)
        self.view.close()
        self.page.hide()
        self.page.deleteLater()

    def take_in_others(self) -> None:
        try:
            if self.sitting.refresh():
                self.page.follow()
                self.view.redraw()
            self._notices.withdraw("others")
        except MapTriageError as error:
            self._notices.post("others", error)

    def _command(self, name: str) -> None:
        if name in self._commands and self.exporting and name not in _LOOKING:
            self._say(tr("Decisions wait for the export, so that the map and its report agree."))
        elif name in self._commands:
            self._attempt(self._commands[name])

    def _attempt(self, action: Callable[[], object]) -> None:
        """If it fails, the item, the selection and the note stay, so that the same key can be pressed again."""
        rows = len(self.sitting.review.own_rows)
        try:
            action()
        except MapTriageError as error:
            self._notices.post("saving", error)
            saved = len(self.sitting.review.own_rows) > rows
            self.page.say(tr("Saved, but the next item cannot be read.") if saved else tr("Nothing was saved."))
        else:
            if len(self.sitting.review.own_rows) > rows:
                self._notices.withdraw("saving")

    def _show(self, frame: bool = True) -> None:
        self.page.deciding.only.setCurrentIndex(0)
        self.page.deciding.buttons["draw"].setChecked(False)
        self.page.follow()
        self.view.show_item(frame)

    def _move(self, how: Callable[[Any], None], where: Any) -> None:
        def move() -> None:
            before = self.sitting.bookmark.key
            how(where)
            if self.sitting.bookmark.key == before:
                self.page.follow()
                return
            # A note that was typed and not saved is about the item that is left.
            self.page.deciding.note.clear()
            self._show()
            self._say("")

        self._attempt(move)

    def _say(self, text: str, disputed: AuditPoint | None = None, pattern: RepeatedConfusion | None = None) -> None:
        self._disputed, self._pattern, self._replacing = disputed, pattern, []
        self.page.say(text, disputed is not None, pattern is not None)

    def _saved(self, frame: bool = True) -> None:
        self.page.deciding.note.clear()
        self._show(frame)
        if dispute := self.sitting.dispute():
            point, (seen, mapped) = dispute[0], map(self._legend.name_of, dispute[1:])
            text = tr("At point {number} you saw {seen}. The map has {mapped}.")
            self._say(text.format(number=number(point.point_id), seen=seen, mapped=mapped), point)
        elif frame and not self.sitting.blind and (pattern := self.sitting.pattern()):
            self._say(pattern_text(pattern, self._legend), pattern=pattern)
        else:
            self._say(self._describe(self.sitting.review.own_rows[-1]))

    def _describe(self, row: Decision) -> str:
        if row.point_id:
            item = tr("Audit point {number}").format(number=number(row.point_id))
        else:
            units = self.sitting.units
            item = tr("Rank {first}").format(first=number(units.ranks[units.find([row.unit_id or 0])[0]]))
        if row.new_class is None:
            return f"{item}: {state_names()[str(row.verdict)]}"
        texts = {"answer": tr("{item}: you saw {name}"), "shape": tr("{item}: a part relabelled as {name}")}
        text = texts.get(row.kind, tr("{item}: relabelled as {name}"))
        return text.format(item=item, name=self._legend.name_of(row.new_class))

    def _verdict(self, verdict: str) -> None:
        sitting, tool = self.sitting, self.view.tool
        if tool.drawing and (tool.corners or self.view.selection):
            self._say(tr("Press the class of your shape, or {key} to drop it.").format(key=self._keys.text("deselect")))
        elif sitting.unit:
            sitting.decide(sitting.unit, verdict, self.page.deciding.note.text())
            self._saved()
        elif sitting.point and verdict == "unsure":
            self._answer(sitting.point, None)
        elif sitting.point and sitting.blind:
            self._say(tr("This is an audit point. Press the class that you see, or Unsure."))
        elif sitting.point and sitting.place is not None:
            self._move(sitting.go, sitting.onward(sitting.place))

    def _give(self, code: int) -> None:
        self.view.tool.finish()
        if self.view.tool.corners or (self.view.tool.drawing and not self.view.selection):
            self._say(tr("A shape needs three corners."))
        elif self.view.selection:
            self._fix(bytes(self.view.selection.asWkb()), code)
        elif self.sitting.unit:
            self._relabel(self.sitting.unit, code)
        elif self.sitting.point:
            self._answer(self.sitting.point, code)

    def _changes(self, wkb: bytes, code: int, around: bool = False) -> int | None:
        """The pixels that a correction would change."""
        counts, only = self.view.census(wkb, around), self.page.deciding.only.currentData()
        if counts is None:
            return None
        counts[self._legend.codes.index(code)] = 0
        return int(counts.sum() if only is None else counts[self._legend.codes.index(only)])

    def _fix(self, wkb: bytes, code: int) -> None:
        changed, deciding = self._changes(wkb, code, around=True), self.page.deciding
        if changed == 0:
            self._say(tr("That would change no pixel."))
            return
        self.sitting.fix(wkb, code, deciding.only.currentData(), changed, deciding.note.text())
        self._saved(frame=False)

    def _relabel(self, unit: Unit, code: int) -> None:
        """Naming the class that a unit has already is calling it correct."""
        changed, deciding = self._changes(self.sitting.review.geometry(unit.unit_id), code), self.page.deciding
        only = deciding.only.currentData()
        untouched = unit.object_id is not None and not self.sitting.review.on_unit.get(unit.unit_id)
        if only is not None and changed == 0:
            self._say(tr("That would change no pixel."))
        elif changed == 0 or (only is None and untouched and code == unit.mapped and 2 * (changed or 0) < unit.pixels):
            self._verdict("correct")
        else:
            self.sitting.relabel(unit, code, only, changed, deciding.note.text())
            self._saved()

    def _answer(self, point: AuditPoint, code: int | None) -> None:
        if self.sitting.blind or self._replacing == [code]:
            self.sitting.answer(point, code, self.page.deciding.note.text())
            self._saved()
        else:
            self._say(tr("Select what to fix first. Or press again to replace your answer, which is then not blind."))
            self._replacing = [code]

    def _fix_spot(self) -> None:
        """A missed building is no object of the map: around it lies all the background. It has to be drawn."""
        if point := self._disputed:
            self._move(self.sitting.go_to, -point.point_id)
            if self._legend.codes.index(point.stratum) != self._legend.background:
                self.view.select_object(QgsPointXY(point.x, point.y))
            if not self.view.selection or self.view.selection_is_cut():
                self._draw(True)

    def _more_like_it(self) -> None:
        if pattern := self._pattern:
            self._move(self.sitting.more_like, pattern)
            text = tr("Next come the {name} items that are most like those.")
            self._say(text.format(name=self._legend.name_of(pattern.mapped)))

    def _undo(self) -> None:
        """What is not saved yet goes first."""
        if self.view.tool.corners:
            self.view.tool.drop_corner()
        elif self.view.selection:
            self.view.select(QgsGeometry())
        else:
            self._step(self.sitting.undo(), tr("Undone: {decision}"), tr("There is nothing to undo."))

    def _step(self, row: Decision | None, done: str, nothing: str) -> None:
        if row:
            self._show()
            self.page.deciding.note.setText(row.note or "")
        self._say(done.format(decision=self._describe(row)) if row else nothing)

    def _draw(self, drawing: bool) -> None:
        if not self.sitting.blind and self.sitting.place is not None:
            self.view.canvas.setMapTool(self.view.tool)
            self.view.select(QgsGeometry())
            self.view.tool.set_drawing(drawing)
            self.page.deciding.buttons["draw"].setChecked(drawing)
            self._say(tr("Click the corners, then press the class.") if drawing else "")

    def _deselect(self) -> None:
        self.view.tool.take_over()
        self._draw(False)

    def _explain_selection(self) -> None:
        text = tr("Press the class of the selection. {key} deselects it.").format(key=self._keys.text("deselect"))
        if self.view.selection or self.page.status.text() == text:
            self._say(text if self.view.selection else "")

    def _explain_tool(self) -> None:
        self._say(tr("Clicks now go to another tool. {key} takes them back.").format(key=self._keys.text("deselect")))

    def _toggle_risk(self) -> None:
        if self.sitting.blind or self.view.sheet is None:
            return
        if not self.view.with_risk and self.sitting.info.sources[self.view.sheet].uncertainty is None:
            self._say(tr("This sheet has no uncertainty raster."))
            return
        self.view.with_risk = not self.view.with_risk
        self.page.deciding.buttons["risk"].setChecked(self.view.with_risk)
        self.view.redraw()

    def _set_fill(self, percent: int) -> None:
        self.view.fill = percent / 100
        self.view.redraw()

    def _end_peek(self) -> None:
        self.view.overlay.show()

    def _write_note(self) -> None:
        self.page.tabs.setCurrentWidget(self.page.deciding)
        self.page.deciding.note.setFocus()
