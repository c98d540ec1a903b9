"""Fix similar in the dock: asks the engine server for a proposal, previews it, and accepts or drops it.

What may be proposed and what accepting saves is in ``engine.review.fix_similar``.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from qgis.core import QgsApplication, QgsGeometry, QgsPointXY
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine.errors import MapTriageError
from ...engine.review.fix_similar import MIN_OFFER_PIXELS, FixSimilar
from ...engine.review.proposal import AMOUNTS, Patch, Proposal, SimilarRequest
from ...engine.review.session import ReviewSession
from ...engine.review.unit_overlaps import changed_in_units
from ...engine.store.decision import Decision
from ..canvas.crs_transform import geometry_of
from ..canvas.review_canvas import ReviewCanvas
from ..engine_strings import message_text
from ..i18n import tr
from ..setup.engine import engine_signals
from ..setup.server import EngineServer, ServerState
from ..widgets.basic import area_text
from ..widgets.message_bar import MessageBar
from .shortcuts import Shortcuts
from .similar_bar import SimilarBar
from .similar_requests import SimilarRequests

_PREPARE_MS = 400
_CHANGES_LISTED = 2


class SimilarController(QObject):
    """The one preview of a review, which the reviewer has asked for with the key or is offered on arriving at a unit.

    A preview follows the view. Any decision, selection or move ends it, and only ``drop`` teaches that it was wrong.

    Attributes:
        proposal: What is previewed, without the patches that were left out, or None.
        waiting: Whether a request has not been answered yet. A preview cannot be accepted meanwhile.
        said: A signal with a text for the status line.
        toggled: A signal that ``active`` may have changed.
        is_selecting: Tells whether the reviewer is selecting or drawing. The review's controller sets it.
        is_suggesting: Tells whether a suggestion is on the screen, which an offer must not replace. Likewise.
    """

    said = pyqtSignal(str)
    toggled = pyqtSignal()

    def __init__(
        self,
        session: ReviewSession,
        server: EngineServer,
        review_canvas: ReviewCanvas,
        bar: SimilarBar,
        keys: Shortcuts,
        message_bar: MessageBar,
    ) -> None:
        super().__init__()
        self._session, self._server, self._canvas = session, server, review_canvas
        self._bar, self._keys, self._message_bar = bar, keys, message_bar
        self._rules = FixSimilar(session, Path(QgsApplication.qgisSettingsDirPath(), "maptriage", "bookmarks"))
        self._requests = SimilarRequests(server, session, review_canvas.sheets)
        self._request: SimilarRequest | None = None
        self._whole: Proposal | None = None
        self._left_out: list[Patch] = []
        self._asked = self._adjusted = self.waiting = False
        # The item and the view that have had their offer.
        self._offered_at: tuple[int, bytes] | None = None
        self.proposal: Proposal | None = None
        self.is_selecting: Callable[[], bool] = lambda: False
        self.is_suggesting: Callable[[], bool] = lambda: False
        self._prepare_timer = QTimer(self, singleShot=True, interval=_PREPARE_MS, timeout=self._prepare)
        review_canvas.painted.connect(self._follow_view)
        review_canvas.hidden.connect(self.interrupt)
        review_canvas.item_shown.connect(self.interrupt)
        review_canvas.selected.connect(self._yield_to_selection)
        bar.amount.valueChanged.connect(self._set_amount)

    def close(self) -> None:
        """End the preview and cancel all requests."""
        self._clear()
        self._prepare_timer.stop()
        self._requests.cancel(everything=True)

    @property
    def active(self) -> bool:
        """Whether the reviewer sees a preview, or is waiting for one that they asked for."""
        return self.proposal is not None or self._asked

    def ask(self) -> None:
        """Preview what else in view would change as the reviewer's corrections did, or say why that is not possible."""
        if not self._rules.allowed:
            self.said.emit(tr("Fix similar works at units, and not at audit points."))
        elif self._canvas.selection or self._canvas.tool.corners:
            self.said.emit(tr("Press the class of the selection first."))
        elif not self._rules.has_fixes:
            self.said.emit(tr("Make a correction first. Fix similar then finds more like it."))
        elif view := self._view():
            self._clear()
            self._asked, self._offered_at = True, (self._session.bookmark.key, view)
            self.said.emit("")
            self._send(self._rules.ask(view, self._canvas.sheets_in_view))

    def adjust(self, step: int) -> None:
        """Propose one step less (-1) or more (1)."""
        if self.active and self._request:
            self._set_amount(min(max(self._request.amount + step, 0), len(AMOUNTS) - 1))

    def accept(self) -> bool:
        """Save the preview, if it is complete and in view, and return whether it was saved.

        Raises:
            MapTriageError: It cannot be saved. The preview then stays.
        """
        proposal, request = self.proposal, self._request
        if not (proposal and request and proposal.patches) or self.waiting or proposal.view != self._view():
            return False
        if not self._rules.accept(proposal, self._left_out, self._adjusted):
            self.said.emit(tr("Another reviewer has just worked here, so nothing was saved. Look again."))
            self._canvas.redraw()
            self._send(request)
            return False
        self._clear()
        self.said.emit(tr("Fixed: {changes}").format(changes=self._changes_text(proposal)))
        return True

    def drop(self) -> None:
        """End the preview, and learn that what it showed should stay as it is."""
        if self._whole and self._whole.patches:
            self._rules.drop(self._whole.patches)
            self.said.emit(tr("The proposal was dropped."))
        self._clear()

    def leave_out(self, point: QgsPointXY) -> None:
        """Take the patch at a point in the queue's CRS out of the preview."""
        if self.proposal:
            place = QgsGeometry.fromPointXY(point)
            self._left_out += [patch for patch in self.proposal.patches if geometry_of(patch.wkb).intersects(place)][:1]
            self._display()

    def restore_patch(self) -> bool:
        """Put back the patch that was left out last, and return whether there was one."""
        if restored := bool(self._left_out):
            self._left_out.pop()
            self._display()
        return restored

    def return_to(self, row: Decision) -> bool:
        """After an undo or a redo of a proposal, go to the unit that it changed most, unless it is in view already.

        Returns:
            Whether the canvas must zoom to the item.
        """
        session = self._session
        if self._rules.allowed and self._canvas.view().intersects(geometry_of(row.geometry or b"")):
            return False
        if changed := changed_in_units(row, session.info.queue_id):
            session.go_to(max(changed, key=changed.__getitem__))
        return True

    def interrupt(self) -> None:
        """End the preview without learning from it. An offer that the reviewer has not answered is made again later."""
        if self._request and not self._asked:
            self._offered_at = None
        self._clear()

    def _clear(self) -> None:
        if had_request := self._request is not None:
            self._requests.cancel()
            self._canvas.show_patches([])
            self._bar.hide()
            self._keys.allow_accept(self, False)
        self._request = self._whole = self.proposal = None
        self._asked = self._adjusted = self.waiting = False
        self._left_out = []
        if had_request:
            self.toggled.emit()

    def _view(self) -> bytes:
        return bytes(self._canvas.view().asWkb())

    def _yield_to_selection(self) -> None:
        if self.is_selecting():
            self.interrupt()

    def _follow_view(self) -> None:
        """After the map was drawn, renew a preview whose view or decisions have changed, or make an offer."""
        if not (self._rules.allowed and self._rules.has_fixes and (view := self._view())):
            return
        self._prepare_timer.start()
        place, sheets = (self._session.bookmark.key, view), self._canvas.sheets_in_view
        if self._request:
            try:
                is_current = not self._whole or self.waiting or self._rules.is_current(self._whole)
            except MapTriageError:  # The canvas has reported the queue that cannot be read.
                is_current = True
            if self._request.view != view or not is_current:
                self._send(replace(self._request, view=view, sheets=sheets))
        elif place == self._offered_at or self.is_selecting() or self.is_suggesting():
            return
        elif self._rules.offers:
            self._send(self._rules.offer(view, sheets))
        self._offered_at = place

    def _prepare(self) -> None:
        if self._server.is_running and self._rules.allowed and (view := self._canvas.view()):
            self._requests.prepare(view, self._rules.dropped, ahead=self._rules.offers)

    def _set_amount(self, amount: int) -> None:
        if self._request and amount != self._request.amount:
            self._asked = self._adjusted = True
            self._send(replace(self._request, amount=amount, most=0))

    def _send(self, request: SimilarRequest) -> None:
        self._request, self.waiting = request, True
        self._requests.propose(request, self._asked, self._receive, self._fail)
        self.toggled.emit()
        if self.proposal:
            self._bar.display(self._bar.text.text(), request.amount, can_accept=False)
        elif self._asked:
            starting = self._server.state is ServerState.STARTING
            self._bar.display(ServerState.STARTING.text if starting else tr("Looking for more…"), request.amount, False)

    def _receive(self, proposal: Proposal) -> None:
        self._message_bar.withdraw("similar")
        is_small = sum(patch.pixels for patch in proposal.patches) < MIN_OFFER_PIXELS
        if not (self._request and self._rules.allowed) or (is_small and not self._asked):
            self._clear()
            return
        if not self._asked and self.is_suggesting():
            self.interrupt()
            return
        self._request, self._whole, self.waiting = replace(self._request, amount=proposal.amount), proposal, False
        self._display()

    def _fail(self, error: MapTriageError) -> None:
        asked = self._asked
        self._clear()
        if error.code == "view_too_large":
            if asked:
                self.said.emit(message_text(error.code, error.params))
        elif error.code == "server_died":
            text = tr("The engine stopped, so there is no proposal. {key} tries again, and all other keys still work.")
            self._message_bar.post("similar", text.format(key=self._keys.text("similar")))
        else:
            is_missing = error.code in ("no_engine", "engine_start")
            remedy = (tr("Set up the engine…"), engine_signals.engine_missing.emit) if is_missing else None
            self._message_bar.post("similar", error, remedy)

    def _display(self) -> None:
        """Draw the proposal without the patches that touch one that was left out, and describe it in the bar."""
        if self._whole is None:
            return
        unwanted = [(patch.new, geometry_of(patch.wkb)) for patch in self._left_out]
        kept = [
            patch
            for patch in self._whole.patches
            if not any(new == patch.new and shape.intersects(geometry_of(patch.wkb)) for new, shape in unwanted)
        ]
        self.proposal = replace(self._whole, patches=kept)
        self._canvas.show_patches(kept)
        if kept:
            text = tr("Change {changes}?").format(changes=self._changes_text(self.proposal))
        else:
            text = tr("Nothing else in view is alike enough. {key} proposes more.")
            text = text.format(key=self._keys.text("similar_more"))
        self._bar.display(text, (self._request or self._whole).amount, can_accept=bool(kept) and not self.waiting)
        self._keys.allow_accept(self, bool(kept))

    def _changes_text(self, proposal: Proposal) -> str:
        """Describe the largest changes with their areas, and sum up the others."""
        info, changes = self._session.info, list(proposal.areas().items())
        parts = [
            tr("{area} of {old} to {new}").format(
                area=area_text(area, info.area_unit), old=info.legend.name_of(old), new=info.legend.name_of(new)
            )
            for (old, new), area in changes[:_CHANGES_LISTED]
        ]
        if rest := sum(area for _, area in changes[_CHANGES_LISTED:]):
            parts.append(tr("{area} of other classes").format(area=area_text(rest, info.area_unit)))
        return ", ".join(parts)
