"""The controller of an open review, which acts on the dock's keys and buttons and updates the page and canvas.

The keys are defined in ``shortcuts``. What a verdict or a class records is in ``engine.review.decision_rules``.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.core import QgsGeometry, QgsPointXY
from qgis.PyQt.QtCore import QObject, QTimer

from ...engine.active_learning.observed_errors import RepeatedConfusion
from ...engine.errors import MapTriageError
from ...engine.review.decision_rules import DecisionRules, Outcome, PendingInput
from ...engine.review.session import AuditDisagreement, ReviewSession
from ...engine.store.journal import Decision
from ...engine.store.queue_items import AuditPoint
from ..canvas.review_canvas import ReviewCanvas
from ..i18n import tr
from ..setup.server import EngineServer
from ..widgets.basic import number
from ..widgets.message_bar import MessageBar
from .canvas_errors import CanvasErrorHandler
from .item_panel import pattern_text, state_names
from .journal_notices import JournalNotices
from .review_page import ReviewPage
from .shortcuts import Shortcuts
from .similar_controller import SimilarController

_SYNC_MS = 10_000
_READ_ONLY_COMMANDS = ("previous", "next", "peek", "risk", "frame")


class ReviewController(QObject):
    """Connects the commands of ``Shortcuts`` to a ``ReviewSession``, its ``ReviewPage`` and its ``ReviewCanvas``.

    ``_commands`` maps each command's name to its action. While ``exporting`` is true, only the commands that move or
    change the display are accepted. ``similar`` is the controller of Fix similar.
    """

    def __init__(
        self, iface: Any, keys: Shortcuts, message_bar: MessageBar, session: ReviewSession, server: EngineServer
    ) -> None:
        super().__init__()
        self.session, self._keys, self._message_bar = session, keys, message_bar
        self._legend = session.info.legend
        self.review_canvas = review_canvas = ReviewCanvas(iface, session)
        self.page = page = ReviewPage(keys, session)
        self._rules = DecisionRules(session, review_canvas.class_counts)
        self._canvas_errors = CanvasErrorHandler(review_canvas, message_bar)
        self._journal_notices = JournalNotices(session.review, message_bar)
        self.similar = SimilarController(session, server, review_canvas, page.similar_bar, keys, message_bar)
        self._disputed: AuditPoint | None = None
        self._pattern: RepeatedConfusion | None = None
        self._choice_to_confirm: str | int | None = None
        self.exporting = False
        self._commands: dict[str, Callable[[], object]] = {
            **{name: partial(self._press_verdict, name) for name in ("correct", "wrong", "unsure")},
            **{f"class_{index}": partial(self._press_class, code) for index, code in enumerate(self._legend.codes)},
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
            "similar": self.similar.ask,
            "similar_less": partial(self.similar.adjust, -1),
            "similar_more": partial(self.similar.adjust, 1),
            "accept": self._accept_proposal,
        }
        keys.pressed.connect(self._command)
        keys.released.connect(self._end_peek)
        self.similar.said.connect(self._set_status)
        review_canvas.selected.connect(self._explain_selection)
        review_canvas.tool.deactivated.connect(self._explain_tool)
        page.audit_ratio.activated.connect(
            lambda _: self._move(session.set_audit_ratio, page.audit_ratio.currentData())
        )
        page.list_tab.chosen.connect(partial(self._move, session.go))
        page.list_tab.filter_changed.connect(partial(self._move, session.set_filter))
        page.list_tab.learning.clicked.connect(partial(self._move, session.set_active_learning))
        page.decide_tab.fill.valueChanged.connect(self._set_fill)
        self._sync_timer = QTimer(self, interval=_SYNC_MS, timeout=self.sync_other_reviewers)
        self._sync_timer.start()
        self._journal_notices.update()
        self._show()

    def close(self) -> None:
        """Disconnect from the shortcuts, and remove the page and everything on the canvas."""
        self._sync_timer.stop()
        self._keys.pressed.disconnect(self._command)
        self._keys.released.disconnect(self._end_peek)
        self.similar.close()
        self.review_canvas.close()
        self.page.hide()
        self.page.deleteLater()

    def sync_other_reviewers(self) -> None:
        """Read and show the other reviewers' new decisions. A timer calls this."""
        try:
            if self.session.refresh():
                self.page.refresh()
                self.review_canvas.redraw()
            self._message_bar.withdraw("others")
            self._journal_notices.update()
        except MapTriageError as error:
            # A replaced queue also refuses each key, and one message is enough for both.
            self._message_bar.post("saving" if error.code == "queue_replaced" else "others", error)

    def _command(self, name: str) -> None:
        if name in self._commands and self.exporting and name not in _READ_ONLY_COMMANDS:
            self._set_status(tr("Decisions wait until the export or the remap has ended, so that none is left out."))
        elif name in self._commands:
            self._attempt(self._commands[name])

    def _attempt(self, action: Callable[[], object]) -> None:
        """Run an action, and show its error if it fails.

        The item, the selection and the note are then kept, so that the same key can be pressed again.
        """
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
        """Show the current item on the page and the canvas, and reset the correction tools."""
        self.similar.interrupt()
        self.page.decide_tab.only.setCurrentIndex(0)
        self.page.decide_tab.buttons["draw"].setChecked(False)
        self.page.refresh()
        self.review_canvas.show_item(zoom)

    def _move(self, how: Callable[[Any], None], where: Any) -> None:
        """Call the session's method ``how`` with ``where``, and show the item that it leads to."""

        def move() -> None:
            before = self.session.bookmark.key
            how(where)
            if self.session.bookmark.key == before:
                self.page.refresh()
                return
            # A note that was typed and not saved belongs to the previous item.
            self.page.decide_tab.note.clear()
            self._show()
            self._set_status("")

        self._attempt(move)

    def _set_status(
        self, text: str, disputed: AuditPoint | None = None, pattern: RepeatedConfusion | None = None
    ) -> None:
        """Show a status line, with a button to fix the ``disputed`` point or to see more of the ``pattern``.

        Any new status cancels a pending confirmation.
        """
        self._disputed, self._pattern, self._choice_to_confirm = disputed, pattern, None
        self.page.set_status(text, disputed is not None, pattern is not None)

    def _show_saved(self, outcome: Outcome) -> None:
        """Show the current item after a decision, with the decision or its follow-up in the status line."""
        self.page.decide_tab.note.clear()
        self._show(zoom=outcome is Outcome.SAVED)
        follow_up = self._rules.follow_up(outcome)
        if isinstance(follow_up, AuditDisagreement):
            text = tr("At point {number} you saw {seen}. The map has {mapped}.")
            seen, mapped = self._legend.name_of(follow_up.seen), self._legend.name_of(follow_up.mapped)
            text = text.format(number=number(follow_up.point.point_id), seen=seen, mapped=mapped)
            self._set_status(text, follow_up.point)
        elif follow_up:
            self._set_status(pattern_text(follow_up, self._legend), pattern=follow_up)
        else:
            self._set_status(self._describe(self.session.review.own_rows[-1]))

    def _describe(self, row: Decision) -> str:
        """Describe a saved decision for the status line."""
        if row.origin == "similar" and not row.unit_id:
            return tr("Fix similar")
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

    def _press_verdict(self, verdict: str) -> None:
        self._show_outcome(self._rules.press_verdict(verdict, self._pending_input(verdict)), verdict)

    def _press_class(self, code: int) -> None:
        self.review_canvas.tool.finish()
        self._show_outcome(self._rules.press_class(code, self._pending_input(code)), code)

    def _pending_input(self, choice: str | int) -> PendingInput:
        """Collect the unsaved input from the widgets. ``choice`` is the verdict or the class code that was pressed."""
        tool, selection, tab = self.review_canvas.tool, self.review_canvas.selection, self.page.decide_tab
        return PendingInput(
            selection=bytes(selection.asWkb()) if selection else None,
            drawing=tool.drawing,
            corners=len(tool.corners),
            only=tab.only.currentData(),
            note=tab.note.text(),
            confirmed=choice == self._choice_to_confirm,
        )

    def _show_outcome(self, outcome: Outcome, choice: str | int) -> None:
        session = self.session
        if outcome in (Outcome.SAVED, Outcome.SAVED_PART):
            self._show_saved(outcome)
        elif outcome is Outcome.GO_TO_NEXT and session.position is not None:
            self._move(session.go, session.next_open(session.position))
        elif text := self._refusal_text(outcome):
            self._set_status(text)
            if outcome is Outcome.CONFIRM_REPLACEMENT:
                self._choice_to_confirm = choice

    def _refusal_text(self, outcome: Outcome) -> str | None:
        needs_class = tr("Press the class of your shape, or {key} to drop it.")
        confirm = tr("Select what to fix first. Or press again to replace your answer, which is then not blind.")
        texts = {
            Outcome.SHAPE_NEEDS_CLASS: needs_class.format(key=self._keys.text("deselect")),
            Outcome.SHAPE_NEEDS_CORNERS: tr("A shape needs three corners."),
            Outcome.POINT_NEEDS_CLASS: tr("This is an audit point. Press the class that you see, or Unsure."),
            Outcome.NO_CHANGE: tr("That would change no pixel."),
            Outcome.CONFIRM_REPLACEMENT: confirm,
        }
        return texts.get(outcome)

    def _fix_spot(self) -> None:
        """Go to the audit point in the status line and select its object, or start drawing if that is not possible."""
        if point := self._disputed:
            self._move(self.session.go_to, -point.point_id)
            if self._rules.lies_on_object(point):
                self.review_canvas.select_object(QgsPointXY(point.x, point.y))
            if not self.review_canvas.selection or self.review_canvas.selection_is_cut():
                self._draw(True)

    def _prioritise_similar(self) -> None:
        if pattern := self._pattern:
            self._move(self.session.prioritise_similar, pattern)
            text = tr("Next come the {name} items that are most like those.")
            self._set_status(text.format(name=self._legend.name_of(pattern.mapped)))

    def _accept_proposal(self) -> None:
        if self.similar.accept():
            self.page.refresh()
            self.review_canvas.redraw()

    def _undo(self) -> None:
        """Put back a patch of the preview, else remove a corner, else clear the selection, else undo a decision."""
        if self.similar.restore_patch():
            return
        if self.review_canvas.tool.corners:
            self.review_canvas.tool.drop_corner()
        elif self.review_canvas.selection:
            self.review_canvas.select(QgsGeometry())
        else:
            self._step(self.session.undo(), tr("Undone: {decision}"), tr("There is nothing to undo."))

    def _step(self, row: Decision | None, done: str, nothing: str) -> None:
        """Show the result of an undo or a redo: the text ``done`` for the decision ``row``, or else ``nothing``."""
        if row:
            self._show(zoom=self.similar.return_to(row) if row.origin == "similar" else True)
            self.page.decide_tab.note.setText(row.note or "")
        self._set_status(done.format(decision=self._describe(row)) if row else nothing)

    def _draw(self, drawing: bool) -> None:
        """Start or stop drawing a shape, if the item can be corrected."""
        if self.session.can_correct:
            self.similar.interrupt()
            self.review_canvas.canvas.setMapTool(self.review_canvas.tool)
            self.review_canvas.select(QgsGeometry())
            self.review_canvas.tool.set_drawing(drawing)
            self.page.decide_tab.buttons["draw"].setChecked(drawing)
            self._set_status(tr("Click the corners, then press the class.") if drawing else "")

    def _deselect(self) -> None:
        self.review_canvas.tool.take_over()
        if self.similar.active:
            self.similar.drop()
        else:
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
