"""The controller of the Team tab, which follows the journals while the tab is visible and saves the lead's changes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ....engine.auditing.acceptance import Acceptance
from ....engine.errors import MapTriageError
from ....engine.review.progress_stats import audit_acceptance
from ....engine.review.session import ReviewSession
from ....engine.team.changes import LeadChange, lead_changes
from ....engine.team.concerns import Concern
from ....engine.team.figures import TeamFigures, team_figures
from ....engine.team.lead import Team
from ....engine.team.open_items import OpenItem, find_open_items
from ....engine.team.overlaps import OverlapFinder
from ....engine.team.records import ReviewRecords
from ...i18n import tr
from ...widgets.basic import number
from ...widgets.message_bar import MessageBar
from .audit_jobs import AuditDialog, AuditJobs
from .dialogs import LeadDialog, ReassignDialog, ReopenDialog
from .stepper import Stepper, item_key
from .tab import TeamTab
from .texts import change_text, verdict_text

_WATCH_MS = 400
_OVERLAP_SECONDS = 0.1
"""The longest that the search for overlapping work may hold QGIS up at a time."""


class TeamController(QObject):
    """Fills a ``TeamTab`` from a ``ReviewSession``. While the tab is hidden, it does nothing.

    Attributes:
        tab: The widget.
        jobs: The background jobs of the audit's buttons.
        dialog: The dialog that was opened last, if any.
        frozen: Whether changes are refused, because the review is being exported.
        visit: A signal with the key of an item to show.
        show_area: A signal with the WKB of a shape to zoom to.
        sync_wanted: A signal that the colleagues' journals should be read now.
        changed: A signal that the journal has been written to.
        verdicts_shown: A signal with the layer of the sheets' verdicts to show in the map's place, or None to end that.
        said: A signal with a text for the status line.
    """

    visit = pyqtSignal(int)
    show_area = pyqtSignal(bytes)
    sync_wanted = pyqtSignal()
    changed = pyqtSignal()
    verdicts_shown = pyqtSignal(object)
    said = pyqtSignal(str)

    def __init__(self, session: ReviewSession, message_bar: MessageBar, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._session, self._message_bar, self._team = session, message_bar, Team.of(session.review)
        self.tab, self._stepper, self._overlaps = TeamTab(session.info.legend), Stepper(session), OverlapFinder()
        self.jobs = AuditJobs(session, message_bar, self)
        self.jobs.points_added.connect(self.sync_wanted)
        self.jobs.layer_added.connect(self._show_verdicts)
        self.dialog: LeadDialog | None = None
        self.frozen = False
        self._revision: object = None
        self._records: ReviewRecords | None = None
        self._figures = TeamFigures([], [], frozenset())
        self._open: list[OpenItem] = []
        self._judged: tuple[object, Acceptance] | None = None
        self._visited: tuple[OpenItem, int] | None = None
        self._verdicts_at: int | None = None
        self._checked: set[int] = set()
        self._timer = QTimer(self, interval=_WATCH_MS, timeout=self.refresh)
        tab = self.tab
        tab.shown.connect(self._set_watching)
        tab.sheets.introduce = self._verdict_of
        tab.chosen.connect(self._choose)
        tab.pressed.connect(self._press)
        for view in (tab.people, tab.sheets):
            view.check.connect(self._check)
            view.reopen.connect(self._reopen_concern)
            view.clear.connect(lambda concern: self._attempt(partial(self._team.clear, concern)))
        tab.settle.stepped.connect(self._step)
        tab.settle.show_wanted.connect(partial(self._visit_item, True))
        tab.settle.settled.connect(self._settle)
        tab.changes.take_back.connect(self._take_back)

    def close(self) -> None:
        """Stop following the journals, and close any dialog. A running job ends without adding a layer."""
        self._timer.stop()
        self._verdicts_at = None
        self.jobs.close()
        if self.dialog is not None:
            self.dialog.reject()

    def refresh(self) -> None:
        """Show the review as the session now knows it, if the tab is visible. A timer calls this meanwhile."""
        if not self.tab.isVisible():
            return
        if self._verdicts_at != self._session.bookmark.key:
            self._end_verdicts()
        review = self._session.review
        try:
            if is_new := review.revision != self._revision:
                self._revision, self._records = review.revision, ReviewRecords(review.queue, review.info, review.rows())
                self._figures = team_figures(self._records)
            if self._records and (is_new or not self._overlaps.finished):
                self._open = find_open_items(self._records, self._overlaps.find(self._records, _OVERLAP_SECONDS))
                self._fill()
                self._message_bar.withdraw("team")
        except MapTriageError as error:
            self._message_bar.post("team", error)
        self._show_item()

    def _set_watching(self, shown: bool) -> None:
        if shown:
            self._timer.start()
            self.sync_wanted.emit()
            self.refresh()
            self.tab.sheets.choose(self.tab.sheets.chosen_name)  # The target may have changed on the Progress tab.
        else:
            self._timer.stop()
            self._end_verdicts()

    def _choose(self) -> None:
        self._fill()
        if self.tab.view == "settle":
            self._visit_item()
        self.tab.setFocus()

    def _fill(self) -> None:
        """Fill the views, with what is about the reviewer of the filter if there is one."""
        tab, figures = self.tab, self._figures
        if (records := self._records) is None:
            return
        tab.offer_people(records.people)
        name = tab.reviewer.currentData()
        people = [person for person in figures.reviewers if name in (None, person.name)]
        tab.people.show_rows(people)
        tab.sheets.show_rows(figures.sheets if name is None else [x for person in people for x in person.sheets])
        person = records.person(name)
        items = [x for x in self._open if name is None or any(records.person(y.reviewer) == person for y in x.sides)]
        self._stepper.set_items(records, items)
        tab.show_count(len(items))
        if tab.view == "changes":
            changes = lead_changes(records.events)
            tab.changes.show_changes(
                [x for x in changes if name in (None, x.lead, x.reviewer, *x.to)], self._session.units
            )

    def _verdict_of(self, sheet: str) -> str:
        """Describe a sheet's verdict. It is worked out only for the chosen sheet, and only while that is in view."""
        review, targets = self._session.review, self._session.bookmark.targets
        if self.tab.view != "sheets":
            return ""
        if self._judged is None or self._judged[0] != (review.revision, targets):
            self._judged = (review.revision, targets), audit_acceptance(review, **targets)
        return verdict_text(self._judged[1].of_sheet(review.info.sheet_names.index(sheet)), **targets)

    def _show_item(self) -> None:
        stepper = self._stepper
        if self.tab.view == "settle":
            item = stepper.item
            on_map = self._visited == (item, self._session.bookmark.key)
            on_map |= bool(item and item.reason != "overlap" and item_key(item) == self._session.bookmark.key)
            held = not on_map and item is not None and stepper.hides(item)
            self.tab.settle.show_item(item, (stepper.position, len(stepper.items)), on_map, held)

    def _step(self, step: int) -> None:
        self._stepper.step(step)
        self.tab.settle.note.clear()
        self._visit_item()

    def _visit_item(self, anyway: bool = False) -> None:
        """Show the current open item on the map, unless that would spoil one of the viewer's audit points."""
        if (item := self._stepper.item) and (anyway or not self._stepper.hides(item)):
            self._end_verdicts()
            outline = self._stepper.outline(item)
            if key := item_key(item) or (self._stepper.unit_at(outline, item.sheet) if outline else 0):
                self.visit.emit(key)
            if outline:
                self.show_area.emit(outline)
            self._visited = item, self._session.bookmark.key
        self._show_item()

    def _settle(self, how: dict[str, Any]) -> None:
        if item := self._stepper.item:
            seen = item.point_id in self._session.bookmark.seen
            if change := self._attempt(partial(self._team.settle, item, map_seen=seen, **how)):
                self.tab.settle.note.clear()
                self._visit_item()
                self.said.emit(change_text(change, self._session.units))

    def _check(self, concern: Concern) -> None:
        """Go to the next unit of a concern that has not been shown yet."""
        if not (unit_ids := [key for key in concern.unit_ids if not self._stepper.hides_unit(key)]):
            self.said.emit(tr("Each of these units holds one of your audit points. Answer those first."))
            return
        if self._checked.issuperset(unit_ids):
            self._checked.difference_update(unit_ids)
        key = next(key for key in unit_ids if key not in self._checked)
        self._checked.add(key)
        self.visit.emit(key)
        counts = {"number": number(len(self._checked.intersection(unit_ids))), "count": number(len(unit_ids))}
        self.said.emit(
            tr("Unit {number} of {count} that {name} called correct.").format(name=concern.reviewer, **counts)
        )

    def _take_back(self, change: LeadChange) -> None:
        def take_back() -> LeadChange:
            self._team.take_back(change.change_id)
            return change

        if self._attempt(take_back):
            self.said.emit(tr("Taken back: {change}").format(change=change_text(change, self._session.units)))

    def _press(self, name: str) -> None:
        view, reviewer = self.tab.view, self.tab.reviewer.currentData()
        if view == "people" and self.tab.people.chosen:
            reviewer = self.tab.people.chosen.name
        sheet = self.tab.sheets.chosen.name if view == "sheets" and self.tab.sheets.chosen else None
        try:
            if name == "verdicts":
                self.jobs.show_verdicts()
            elif name == "audit":
                self.sync_wanted.emit()
                self._open_dialog(AuditDialog(self.tab, self._session, self.jobs.add_points))
            else:
                self._ask(name, reviewer=reviewer, sheet=sheet and [sheet])
        except MapTriageError as error:
            self._message_bar.post("job", error)

    def _show_verdicts(self, layer: Any) -> None:
        """Show all sheets' verdicts in place of the map, unless the lead has gone back to reviewing meanwhile."""
        self._verdicts_at = self._session.bookmark.key
        if self.tab.isVisible():
            self.verdicts_shown.emit(layer)
        else:
            self._end_verdicts()

    def _end_verdicts(self) -> None:
        """Bring the map back, and switch off the layer of verdicts, which would tint the photo."""
        if self._verdicts_at is not None:
            self._verdicts_at = None
            self.jobs.hide_verdicts()
            self.verdicts_shown.emit(None)

    def _reopen_concern(self, concern: Concern) -> None:
        sheet = concern.sheets if self.tab.view == "sheets" else None
        self._ask("reopen", reviewer=concern.reviewer, only="concern", sheet=sheet)

    def _ask(self, name: str, **values: Any) -> None:
        """Open the dialog for ``reassign`` or ``reopen``, with those of its choices set that are in ``values``."""
        self.sync_wanted.emit()
        self.refresh()
        if self._records:
            kind, method = (
                (ReassignDialog, self._team.reassign) if name == "reassign" else (ReopenDialog, self._team.reopen)
            )
            dialog = kind(
                self.tab, self._records, self._session.review.reviewer, lambda x: self._save(partial(method, **x))
            )
            for key, value in values.items():
                choices = [dialog.fields[key].itemData(index) for index in range(dialog.fields[key].count())]
                dialog.fields[key].setCurrentIndex(choices.index(value) if value in choices else 0)
            self._open_dialog(dialog)

    def _open_dialog(self, dialog: LeadDialog) -> None:
        if self.dialog is not None:
            self.dialog.deleteLater()
        self.dialog = dialog
        dialog.update_preview()
        dialog.open()

    def _save(self, action: Callable[[], LeadChange]) -> LeadChange:
        """Make a change and show its effects. Another lead's change that made it fail is shown too."""
        if self.frozen:
            raise MapTriageError("lead_must_wait")
        try:
            change = action()
        finally:
            self._session.refresh()
            self.changed.emit()
            self.refresh()
        self.said.emit(change_text(change, self._session.units))
        return change

    def _attempt(self, action: Callable[[], LeadChange]) -> LeadChange | None:
        try:
            change = self._save(action)
        except MapTriageError as error:
            self._message_bar.post("saving", error)
            return None
        self._message_bar.withdraw("saving")
        return change
