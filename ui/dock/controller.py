"""The controller of an open review, which acts on the dock's keys and buttons and updates the page and canvas.

The keys are defined in ``shortcuts``. What a verdict or a class records is in ``engine.review.decision_rules``.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.core import QgsPointXY
from qgis.PyQt.QtCore import QObject, QTimer

from ...engine.active_learning.observed_errors import RepeatedConfusion
from ...engine.errors import MapTriageError
from ...engine.review.decision_rules import DecisionRules, Outcome, PendingInput
from ...engine.review.session import AuditDisagreement, ReviewSession
from ...engine.store.journal import Decision
from ...engine.store.queue_items import AuditPoint
from ..canvas.map_tool import Tool
from ..canvas.review_canvas import ReviewCanvas
from ..i18n import tr
from ..setup.server import EngineServer
from ..widgets.basic import number
from ..widgets.message_bar import MessageBar
from .canvas_errors import CanvasErrorHandler
from .history.wording import describe_row
from .item_panel import pattern_text
from .journal_notices import JournalNotices
from .outcome_texts import refusal_text
from .review_page import ReviewPage
from .review_previews import ReviewPreviews
from .review_tabs import ReviewTabs
from .shortcuts import Shortcuts
from .view_controls import ViewControls

_SYNC_MS = 10_000
_READ_ONLY_COMMANDS = ("previous", "next", "peek", "risk", "frame", "get_sam")


class ReviewController(QObject):
    """Connects the commands of ``Shortcuts`` to a ``ReviewSession``, its ``ReviewPage`` and its ``ReviewCanvas``.

    ``_commands`` maps each command's name to its action.

    Attributes:
        previews: The controllers of the selection, the suggestion and Fix similar.
        similar: The controller of Fix similar.
        history: The controller of the History tab.
        team: The controller of the Team tab.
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
        self.previews = previews = ReviewPreviews(session, server, review_canvas, page, keys, message_bar)
        self._tabs = ReviewTabs(session, review_canvas, page, message_bar, self)
        self._view = ViewControls(session, review_canvas, page.decide_tab)
        self.similar, self.history, self.team = previews.similar, self._tabs.history, self._tabs.team
        self._disputed: AuditPoint | None = None
        self._pattern: RepeatedConfusion | None = None
        self._choice_to_confirm: str | int | None = None
        self._exporting, self._shown_key = False, 0
        self._commands: dict[str, Callable[[], object]] = {
            **{name: partial(self._press_verdict, name) for name in ("correct", "wrong", "unsure")},
            **{f"class_{index}": partial(self._press_class, code) for index, code in enumerate(self._legend.codes)},
            "previous": partial(self._move, session.step, -1),
            "next": partial(self._move, session.step, 1),
            "undo": self._undo,
            "redo": lambda: self._step(session.redo(), tr("Redone: {decision}"), tr("There is nothing to redo.")),
            "spot": self._fix_spot,
            "more": self._prioritise_similar,
            "note": self._write_note,
            "accept": self._accept,
            **previews.commands,
            **self._view.commands,
        }
        keys.pressed.connect(self._command)
        keys.released.connect(self._view.end_peek)
        for part in (previews, self._tabs, self._view):
            part.said.connect(self._set_status)
        self._tabs.visit.connect(partial(self._move, session.visit))
        self.team.sync_wanted.connect(self.sync_other_reviewers)
        self._tabs.changed.connect(self._show_change)
        review_canvas.selected.connect(self._explain_selection)
        review_canvas.tool.deactivated.connect(self._explain_tool)
        page.audit_ratio.activated.connect(
            lambda _: self._move(session.set_audit_ratio, page.audit_ratio.currentData())
        )
        page.list_tab.chosen.connect(partial(self._move, session.go))
        page.list_tab.filter_changed.connect(partial(self._move, session.set_filter))
        page.list_tab.learning.clicked.connect(partial(self._move, session.set_active_learning))
        self._sync_timer = QTimer(self, interval=_SYNC_MS, timeout=self.sync_other_reviewers)
        self._sync_timer.start()
        self._journal_notices.update()
        self._show()

    @property
    def exporting(self) -> bool:
        """Whether a job is reading the journals, so that only the commands that move or change the display work."""
        return self._exporting

    @exporting.setter
    def exporting(self, exporting: bool) -> None:
        self._exporting = exporting
        self._tabs.freeze(exporting)

    def close(self) -> None:
        """Disconnect from the shortcuts, and remove the page and everything on the canvas."""
        self._sync_timer.stop()
        self._keys.pressed.disconnect(self._command)
        self._keys.released.disconnect(self._view.end_peek)
        self.previews.close()
        self._tabs.close()
        self.review_canvas.close()
        self.page.hide()
        self.page.deleteLater()

    def sync_other_reviewers(self) -> None:
        """Read and show the other reviewers' new decisions. A timer calls this."""
        try:
            before = self.session.bookmark.key
            if self.session.refresh():
                self.page.refresh()
                self.review_canvas.redraw()
            if self.session.bookmark.key != before:  # The item has been assigned to someone else.
                self._show()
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
        """Show the current item on the page and the canvas, which ends every preview."""
        self._shown_key = self.session.bookmark.key
        self.page.refresh()
        self.review_canvas.show_item(zoom)

    def _show_change(self) -> None:
        """Show the review after a tab has written to the journal, which may have led to another item."""
        self._attempt(partial(self._show, zoom=self.session.bookmark.key != self._shown_key))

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
            self._set_status(describe_row(self.session, self.session.last_decision))

    def _press_verdict(self, verdict: str) -> None:
        suggestion = self.previews.suggestions.seen
        outcome = self._rules.press_verdict(verdict, self._pending_input(verdict))
        self._show_outcome(outcome, verdict)
        if outcome is Outcome.SAVED:
            self.previews.suggestions.passed_over(suggestion)

    def _press_class(self, code: int) -> None:
        """Relabel the selection or the item. The class of a suggestion accepts it, as that is what the key means."""
        suggestion = self.previews.suggestions.seen
        if suggestion and suggestion.new_class == code and self.page.decide_tab.tools.only is None:
            self._accept()
        elif self.previews.selection.is_seen(code):
            self._show_outcome(self._rules.press_class(code, self._pending_input(code)), code)

    def _accept(self) -> None:
        """Accept what is previewed: a selection whose class is held, the proposal of Fix similar, or the suggestion."""
        if (code := self.previews.selection.held) is not None:
            self._press_class(code)
        elif self.similar.accept():
            self.page.refresh()
            self.review_canvas.redraw()
        elif suggestion := self.previews.suggestions.accept(self.page.decide_tab.note.text()):
            if suggestion.source == "check":
                self._show_saved(Outcome.SAVED)
            else:
                self._show(zoom=False)
                self._set_status(describe_row(self.session, self.session.last_decision))

    def _pending_input(self, choice: str | int) -> PendingInput:
        """Collect the unsaved input from the widgets. ``choice`` is the verdict or the class code that was pressed."""
        entered = PendingInput(note=self.page.decide_tab.note.text(), confirmed=choice == self._choice_to_confirm)
        return self.previews.selection.pending(entered)

    def _show_outcome(self, outcome: Outcome, choice: str | int) -> None:
        session = self.session
        if outcome in (Outcome.SAVED, Outcome.SAVED_PART):
            self._show_saved(outcome)
        elif outcome is Outcome.GO_TO_NEXT and session.position is not None:
            self._move(session.go, session.next_open(session.position))
        elif text := refusal_text(outcome, self.review_canvas.tool.kind, self._keys):
            self._set_status(text)
            if outcome is Outcome.CONFIRM_REPLACEMENT:
                self._choice_to_confirm = choice

    def _fix_spot(self) -> None:
        """Go to the audit point in the status line and outline what is there, or start drawing if nothing can."""
        if point := self._disputed:
            self._move(self.session.go_to, -point.point_id)
            selection = self.previews.selection
            reads_photo = selection.requests.has_photo(point.sheet) and selection.requests.answers_soon
            if reads_photo or self._rules.lies_on_object(point):
                selection.builder.click(QgsPointXY(point.x, point.y))
            else:
                selection.choose(Tool.POLYGON)

    def _prioritise_similar(self) -> None:
        if pattern := self._pattern:
            self._move(self.session.prioritise_similar, pattern)
            text = tr("Next come the {name} items that are most like those.")
            self._set_status(text.format(name=self._legend.name_of(pattern.mapped)))

    def _undo(self) -> None:
        """Take back the last change of a preview, or else undo a decision."""
        if not self.previews.undo():
            self._step(self.session.undo(), tr("Undone: {decision}"), tr("There is nothing to undo."))

    def _step(self, row: Decision | None, done: str, nothing: str) -> None:
        """Show the result of an undo or a redo: the text ``done`` for the decision ``row``, or else ``nothing``."""
        if row:
            self._show(zoom=self.similar.return_to(row) if row.origin == "similar" else True)
            self.page.decide_tab.note.setText(row.note or "")
        self._set_status(done.format(decision=describe_row(self.session, row)) if row else nothing)

    def _explain_selection(self) -> None:
        text = tr("Press the class of the selection. {key} deselects it.").format(key=self._keys.text("deselect"))
        if self.previews.selection.held is not None or self.review_canvas.tool.corners:
            return
        if self.review_canvas.selection or self.page.status.text() == text:
            self._set_status(text if self.review_canvas.selection else "")

    def _explain_tool(self) -> None:
        self._set_status(
            tr("Clicks now go to another tool. {key} takes them back.").format(key=self._keys.text("deselect"))
        )

    def _write_note(self) -> None:
        self.page.tabs.setCurrentWidget(self.page.decide_tab)
        self.page.decide_tab.note.setFocus()
