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

_SYNC_MS = 10_000
_READ_ONLY_COMMANDS = ("previous", "next", "peek", "risk", "frame")


class ReviewController(QObject):
    def __init__(self, iface: Any, keys: Shortcuts, message_bar: MessageBar, session: ReviewSession) -> None:
        super().__init__()
        self.session, self._keys, self._message_bar = session, keys, message_bar
        self._legend = session.info.legend
        self.review_canvas = review_canvas = ReviewCanvas(iface, session)
        self.page = page = ReviewPage(keys, session)
        self._canvas_errors = CanvasErrorHandler(review_canvas, message_bar)
        self._disputed: AuditPoint | None = None
        self._pattern: RepeatedConfusion | None = None
        self._replacing: list[int | None] = []
        self.exporting = False
        self._commands: dict[str, Callable[[], object]] = {
            **{name: partial(self._verdict, name) for name in ("correct", "wrong", "unsure")},
            **{f"class_{index}": partial(self._give, code) for index, code in enumerate(self._legend.codes)},
            "previous": partial(self._move, session.step, -1),
            "next": partial(self._move, session.step, 1),
            "undo": self._undo,
            "redo": lambda: self._step(session.redo(), tr("Redone: {decision}"), tr("There is nothing to redo.")),
            "peek": review_canvas.overlay.hide,
            "risk": self._toggle_risk,
            "frame": review_canvas.zoom_to_item,
            "draw": lambda: self._draw(not review_canvas.tool.drawing),
            "corner": review_canvas.tool.drop_corner,
            "deselect": self._deselect,
            "spot": self._fix_spot,
            "more": self._prioritise_similar,
            "note": self._write_note,
        }
        keys.pressed.connect(self._command)
        keys.released.connect(self._end_peek)
        review_canvas.selected.connect(self._explain_selection)
        review_canvas.tool.deactivated.connect(self._explain_tool)
        page.audit_ratio.activated.connect(
            lambda _: self._move(session.set_audit_ratio, page.audit_ratio.currentData())
        )
        page.list_tab.chosen.connect(partial(self._move, session.go))
        page.list_tab.filter_changed.connect(partial(self._move, session.set_filter))
        page.list_tab.learning.clicked.connect(partial(self._move, session.learn))
        page.decide_tab.fill.valueChanged.connect(self._set_fill)
        self._sync_timer = QTimer(self, interval=_SYNC_MS, timeout=self.sync_other_reviewers)
        self._sync_timer.start()
        self._show()

    def close(self) -> None:
        self._sync_timer.stop()
        self._keys.pressed.disconnect(self._command)
        self._keys.released.disconnect(self._end_peek)
        self.review_canvas.close()
        self.page.hide()
        self.page.deleteLater()

    def sync_other_reviewers(self) -> None:
        try:
            if self.session.refresh():
                self.page.refresh()
                self.review_canvas.redraw()
            self._message_bar.withdraw("others")
        except MapTriageError as error:
            self._message_bar.post("others", error)

    def _command(self, name: str) -> None:
        if name in self._commands and self.exporting and name not in _READ_ONLY_COMMANDS:
            self._set_status(tr("Decisions wait for the export, so that the map and its report agree."))
        elif name in self._commands:
            self._attempt(self._commands[name])

    def _attempt(self, action: Callable[[], object]) -> None:
        """If it fails, the item, the selection and the note stay, so that the same key can be pressed again."""
        rows = len(self.session.review.own_rows)
        try:
            action()
        except MapTriageError as error:
            self._message_bar.post("saving", error)
            saved = len(self.session.review.own_rows) > rows
            self.page.set_status(tr("Saved, but the next item cannot be read.") if saved else tr("Nothing was saved."))
        else:
            if len(self.session.review.own_rows) > rows:
                self._message_bar.withdraw("saving")

    def _show(self, zoom: bool = True) -> None:
        self.page.decide_tab.only.setCurrentIndex(0)
        self.page.decide_tab.buttons["draw"].setChecked(False)
        self.page.refresh()
        self.review_canvas.show_item(zoom)

    def _move(self, how: Callable[[Any], None], where: Any) -> None:
        def move() -> None:
            before = self.session.bookmark.key
            how(where)
            if self.session.bookmark.key == before:
                self.page.refresh()
                return
            # A note that was typed and not saved is about the item that is left.
            self.page.decide_tab.note.clear()
            self._show()
            self._set_status("")

        self._attempt(move)

    def _set_status(
        self, text: str, disputed: AuditPoint | None = None, pattern: RepeatedConfusion | None = None
    ) -> None:
        self._disputed, self._pattern, self._replacing = disputed, pattern, []
        self.page.set_status(text, disputed is not None, pattern is not None)

    def _saved(self, zoom: bool = True) -> None:
        self.page.decide_tab.note.clear()
        self._show(zoom)
        if dispute := self.session.audit_disagreement():
            point, (seen, mapped) = dispute[0], map(self._legend.name_of, dispute[1:])
            text = tr("At point {number} you saw {seen}. The map has {mapped}.")
            self._set_status(text.format(number=number(point.point_id), seen=seen, mapped=mapped), point)
        elif zoom and not self.session.blind and (pattern := self.session.pattern()):
            self._set_status(pattern_text(pattern, self._legend), pattern=pattern)
        else:
            self._set_status(self._describe(self.session.review.own_rows[-1]))

    def _describe(self, row: Decision) -> str:
        if row.point_id:
            item = tr("Audit point {number}").format(number=number(row.point_id))
        else:
            units = self.session.units
            item = tr("Rank {first}").format(first=number(units.ranks[units.find([row.unit_id or 0])[0]]))
        if row.new_class is None:
            return f"{item}: {state_names()[str(row.verdict)]}"
        texts = {"answer": tr("{item}: you saw {name}"), "shape": tr("{item}: a part relabelled as {name}")}
        text = texts.get(row.kind, tr("{item}: relabelled as {name}"))
        return text.format(item=item, name=self._legend.name_of(row.new_class))

    def _verdict(self, verdict: str) -> None:
        session, tool = self.session, self.review_canvas.tool
        if tool.drawing and (tool.corners or self.review_canvas.selection):
            self._set_status(
                tr("Press the class of your shape, or {key} to drop it.").format(key=self._keys.text("deselect"))
            )
        elif session.unit:
            session.decide(session.unit, verdict, self.page.decide_tab.note.text())
            self._saved()
        elif session.point and verdict == "unsure":
            self._answer(session.point, None)
        elif session.point and session.blind:
            self._set_status(tr("This is an audit point. Press the class that you see, or Unsure."))
        elif session.point and session.position is not None:
            self._move(session.go, session.next_open(session.position))

    def _give(self, code: int) -> None:
        self.review_canvas.tool.finish()
        if self.review_canvas.tool.corners or (self.review_canvas.tool.drawing and not self.review_canvas.selection):
            self._set_status(tr("A shape needs three corners."))
        elif self.review_canvas.selection:
            self._fix(bytes(self.review_canvas.selection.asWkb()), code)
        elif self.session.unit:
            self._relabel(self.session.unit, code)
        elif self.session.point:
            self._answer(self.session.point, code)

    def _changes(self, wkb: bytes, code: int, around: bool = False) -> int | None:
        """The pixels that a correction would change."""
        counts, only = self.review_canvas.class_counts(wkb, around), self.page.decide_tab.only.currentData()
        if counts is None:
            return None
        counts[self._legend.codes.index(code)] = 0
        return int(counts.sum() if only is None else counts[self._legend.codes.index(only)])

    def _fix(self, wkb: bytes, code: int) -> None:
        changed, decide_tab = self._changes(wkb, code, around=True), self.page.decide_tab
        if changed == 0:
            self._set_status(tr("That would change no pixel."))
            return
        self.session.fix(wkb, code, decide_tab.only.currentData(), changed, decide_tab.note.text())
        self._saved(zoom=False)

    def _relabel(self, unit: Unit, code: int) -> None:
        """Naming the class that a unit has already is calling it correct."""
        changed, decide_tab = self._changes(self.session.review.geometry(unit.unit_id), code), self.page.decide_tab
        only = decide_tab.only.currentData()
        untouched = unit.object_id is not None and not self.session.review.on_unit.get(unit.unit_id)
        if only is not None and changed == 0:
            self._set_status(tr("That would change no pixel."))
        elif changed == 0 or (only is None and untouched and code == unit.mapped and 2 * (changed or 0) < unit.pixels):
            self._verdict("correct")
        else:
            self.session.relabel(unit, code, only, changed, decide_tab.note.text())
            self._saved()

    def _answer(self, point: AuditPoint, code: int | None) -> None:
        if self.session.blind or self._replacing == [code]:
            self.session.answer(point, code, self.page.decide_tab.note.text())
            self._saved()
        else:
            self._set_status(
                tr("Select what to fix first. Or press again to replace your answer, which is then not blind.")
            )
            self._replacing = [code]

    def _fix_spot(self) -> None:
        """A missed building is no object of the map: around it lies all the background. It has to be drawn."""
        if point := self._disputed:
            self._move(self.session.go_to, -point.point_id)
            if self._legend.codes.index(point.stratum) != self._legend.background:
                self.review_canvas.select_object(QgsPointXY(point.x, point.y))
            if not self.review_canvas.selection or self.review_canvas.selection_is_cut():
                self._draw(True)

    def _prioritise_similar(self) -> None:
        if pattern := self._pattern:
            self._move(self.session.prioritise_similar, pattern)
            text = tr("Next come the {name} items that are most like those.")
            self._set_status(text.format(name=self._legend.name_of(pattern.mapped)))

    def _undo(self) -> None:
        """What is not saved yet goes first."""
        if self.review_canvas.tool.corners:
            self.review_canvas.tool.drop_corner()
        elif self.review_canvas.selection:
            self.review_canvas.select(QgsGeometry())
        else:
            self._step(self.session.undo(), tr("Undone: {decision}"), tr("There is nothing to undo."))

    def _step(self, row: Decision | None, done: str, nothing: str) -> None:
        if row:
            self._show()
            self.page.decide_tab.note.setText(row.note or "")
        self._set_status(done.format(decision=self._describe(row)) if row else nothing)

    def _draw(self, drawing: bool) -> None:
        if not self.session.blind and self.session.position is not None:
            self.review_canvas.canvas.setMapTool(self.review_canvas.tool)
            self.review_canvas.select(QgsGeometry())
            self.review_canvas.tool.set_drawing(drawing)
            self.page.decide_tab.buttons["draw"].setChecked(drawing)
            self._set_status(tr("Click the corners, then press the class.") if drawing else "")

    def _deselect(self) -> None:
        self.review_canvas.tool.take_over()
        self._draw(False)

    def _explain_selection(self) -> None:
        text = tr("Press the class of the selection. {key} deselects it.").format(key=self._keys.text("deselect"))
        if self.review_canvas.selection or self.page.status.text() == text:
            self._set_status(text if self.review_canvas.selection else "")

    def _explain_tool(self) -> None:
        self._set_status(
            tr("Clicks now go to another tool. {key} takes them back.").format(key=self._keys.text("deselect"))
        )

    def _toggle_risk(self) -> None:
        if self.session.blind or self.review_canvas.sheet is None:
            return
        if not self.review_canvas.with_risk and self.session.info.sources[self.review_canvas.sheet].uncertainty is None:
            self._set_status(tr("This sheet has no uncertainty raster."))
            return
        self.review_canvas.with_risk = not self.review_canvas.with_risk
        self.page.decide_tab.buttons["risk"].setChecked(self.review_canvas.with_risk)
        self.review_canvas.redraw()

    def _set_fill(self, percent: int) -> None:
        self.review_canvas.fill = percent / 100
        self.review_canvas.redraw()

    def _end_peek(self) -> None:
        self.review_canvas.overlay.show()

    def _write_note(self) -> None:
        self.page.tabs.setCurrentWidget(self.page.decide_tab)
        self.page.decide_tab.note.setFocus()
