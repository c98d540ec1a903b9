"""Suggestions in the dock: asks for one at each unit, shows its shape and class, and accepts or rejects it.

What accepting and rejecting save is in ``engine.review.suggestions``.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from qgis.PyQt.QtCore import QObject

from ...engine.errors import MapTriageError
from ...engine.review.selection import GLANCE_SECONDS, REACTION_SECONDS
from ...engine.review.session import ReviewSession
from ...engine.review.suggestions import Suggestion, SuggestionRules
from ..canvas.crs_transform import geometry_of
from ..canvas.review_canvas import ReviewCanvas
from ..canvas.shape_effect import ShapeEffect
from ..canvas.shape_preview import ShapePreviews
from ..i18n import tr
from ..setup.server import EngineServer, Priority, ServerState
from ..widgets.basic import area_text
from .preview_bars import SuggestionBar
from .review_requests import review_argument, upcoming_units
from .selection_texts import warning_text
from .shortcuts import Shortcuts

_NEXT, _PREPARE = "suggest.next", "suggest.prepare"
_UNITS_AHEAD = 2


class SuggestionController(QObject):
    """The suggestion for the current unit. It is hidden while the reviewer selects or previews something else.

    Attributes:
        suggestion: The suggestion, whether or not it is shown, or None.
        waiting: Whether the server has been asked and has not answered.
        is_busy: Tells whether the reviewer is selecting or previewing something else. The review's controller sets it.
    """

    def __init__(
        self,
        session: ReviewSession,
        server: EngineServer,
        review_canvas: ReviewCanvas,
        bar: SuggestionBar,
        keys: Shortcuts,
    ) -> None:
        super().__init__()
        self._session, self._server, self._canvas, self._bar, self._keys = session, server, review_canvas, bar, keys
        self._rules, self._previews = SuggestionRules(session), ShapePreviews(session, review_canvas)
        self.suggestion: Suggestion | None = None
        self.waiting, self._is_due = False, True
        self._shown_at: float | None = None
        self._effect = ShapeEffect()
        self.is_busy: Callable[[], bool] = lambda: False
        review_canvas.item_shown.connect(self._forget)
        review_canvas.painted.connect(self._follow_view)
        review_canvas.hidden.connect(self._hide)
        review_canvas.selected.connect(self.update)

    def close(self) -> None:
        """Hide the suggestion, and cancel all requests."""
        self._forget()
        self._server.cancel(_PREPARE)

    @property
    def shown(self) -> Suggestion | None:
        """The suggestion if it is on the screen."""
        return self.suggestion if self._shown_at is not None else None

    @property
    def seen(self) -> Suggestion | None:
        """The suggestion if it has been on the screen for long enough that any key may be an answer to it."""
        return self._shown_for(REACTION_SECONDS)

    def accept(self, note: str) -> Suggestion | None:
        """Save the suggestion that is shown and return it, or return None if nothing was saved.

        One that lies outside the view is brought into it instead, and one that is out of date is asked for again.

        Raises:
            MapTriageError: It cannot be saved. The suggestion then stays.
        """
        if (suggestion := self._shown_for(GLANCE_SECONDS)) is None:
            return None
        if self._effect.is_out_of_view(self._session.info.legend.codes.index(suggestion.new_class)):
            self._canvas.reveal(geometry_of(suggestion.wkb))
            return None
        is_saved = self._rules.accept(suggestion, note)
        self._forget()
        self._canvas.redraw()
        return suggestion if is_saved else None

    def reject(self) -> bool:
        """Record that the suggestion that is shown is wrong, and return whether there was one.

        Raises:
            MapTriageError: The journal cannot be written.
        """
        if suggestion := self._shown_for(GLANCE_SECONDS):
            self._rules.reject(suggestion)
            self._forget()
            self._canvas.redraw()
        return suggestion is not None

    def passed_over(self, suggestion: Suggestion | None) -> None:
        """Record as rejected a suggestion that was ``seen`` when its unit got a verdict.

        A verdict on an item from ``check`` says that already. The verdict is saved, so a failure here is ignored.
        """
        if suggestion and self._rules.needs_engine:
            with suppress(MapTriageError):
                self._session.review.reject_suggestion(suggestion.unit_id, suggestion.wkb, suggestion.new_class)
                self._session.review.catch_up()

    def update(self) -> None:
        """Show the suggestion, or hide it while the reviewer is busy with something else."""
        if self.suggestion is None or self.is_busy() or not self._canvas.view():
            self._hide()
        elif self._shown_at is None:
            if self._canvas.view().contains(self._canvas.item):  # Else the reviewer has chosen another view.
                self._canvas.reveal(geometry_of(self.suggestion.wkb))
            self._draw(self.suggestion)

    def _shown_for(self, seconds: float) -> Suggestion | None:
        """Return the suggestion if it has been shown for this long. One from ``check`` is the item itself."""
        if self._shown_at is None or (self._rules.needs_engine and time.monotonic() - self._shown_at < seconds):
            return None
        return self.suggestion

    def _forget(self) -> None:
        if self.waiting:
            self._server.cancel(_NEXT)
        self._hide()
        self.suggestion, self.waiting, self._is_due = None, False, True

    def _hide(self) -> None:
        if self._shown_at is not None:
            self._shown_at = None
            self._previews.clear_suggestion()
            self._bar.describe("")
            self._keys.allow_accept(self, False)

    def _follow_view(self) -> None:
        """After the map was drawn, get the unit's suggestion if that is due or the decisions there have changed."""
        with suppress(MapTriageError):  # The canvas has reported the queue that cannot be read.
            if self.suggestion and not self._rules.is_current(self.suggestion):
                self._forget()
            if self._is_due and self._session.unit:
                self._is_due = False
                self._ask(self._session.unit.unit_id)
        if self.shown:
            self._draw(self.shown)
        self.update()

    def _ask(self, unit_id: int) -> None:
        if not self._rules.needs_engine:
            self.suggestion = self._rules.stored()
            return
        if self._server.state in (ServerState.MISSING, ServerState.DEAD):
            return
        review, self.waiting = review_argument(self._session, self._canvas.sheets), True
        self._server.request(
            _NEXT,
            {"review": review, "unit_id": unit_id},
            self._receive,
            lambda _: self._receive({"suggestion": None}),
            key=_NEXT,
            priority=Priority.NORMAL,
        )

    def _receive(self, result: dict[str, Any]) -> None:
        self.waiting = False
        with suppress(MapTriageError):
            found = result["suggestion"] and Suggestion.from_json(result["suggestion"])
            self.suggestion = found if found and self._rules.is_current(found) else None
        self.update()
        if self._server.is_running and (unit_ids := upcoming_units(self._session, _UNITS_AHEAD)):
            arguments = {"review": review_argument(self._session, self._canvas.sheets), "unit_ids": unit_ids}
            self._server.request(_PREPARE, arguments, key=_PREPARE, priority=Priority.PREFETCH)

    def _draw(self, suggestion: Suggestion) -> None:
        info = self._session.info
        effect = self._previews.show_suggestion(geometry_of(suggestion.wkb), suggestion.new_class, suggestion.only)
        if effect is None:
            self._hide()
            return
        texts = {
            "fixes": tr("Your earlier fixes suggest {new} for {area} of {old}."),
            "second opinion": tr("The second opinion is {new} for {area} of {old}."),
        }
        text = texts.get(suggestion.source, tr("The model suggests {new} for {area} of {old}."))
        counts = effect.counts.copy()
        counts[info.legend.codes.index(suggestion.new_class)] = 0
        names = {"new": info.legend.name_of(suggestion.new_class), "old": info.legend.names[int(counts.argmax())]}
        area = area_text(suggestion.area, info.area_unit)
        self._bar.describe(text.format(area=area, **names), warning_text(self._session, effect))
        self._bar.text.setVisible(self._rules.needs_engine)  # The item panel describes an item from check.
        self._keys.allow_accept(self, True)
        self._effect, self._shown_at = effect, self._shown_at or time.monotonic()
