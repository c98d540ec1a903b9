"""The requests of Fix similar to the engine server: a proposal now, and the next units' features in advance."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from qgis.core import QgsGeometry

from ...engine.errors import MapTriageError
from ...engine.review.proposal import Proposal, SimilarRequest
from ...engine.review.session import ReviewSession
from ..canvas.crs_transform import geometry_of
from ..canvas.sheet_reader import SheetReaders
from ..setup.server import EngineServer, Priority
from .review_requests import review_argument, upcoming_units

_PROPOSE, _PREPARE = "similar.propose", "similar.prepare"
_UNITS_AHEAD = 2


class SimilarRequests:
    """Sends the requests of one review. No method waits for the server."""

    def __init__(self, server: EngineServer, session: ReviewSession, sheets: SheetReaders) -> None:
        self._server, self._session, self._sheets = server, session, sheets

    def propose(
        self,
        request: SimilarRequest,
        asked: bool,
        on_result: Callable[[Proposal], None],
        on_error: Callable[[MapTriageError], None],
    ) -> None:
        """Ask for a proposal in place of any earlier one. ``asked`` says that the reviewer is waiting for it."""
        self._server.request(
            _PROPOSE,
            {"review": review_argument(self._session, self._sheets), "request": vars(request)},
            lambda result: on_result(Proposal.from_json(result)),
            on_error,
            key=_PROPOSE,
            priority=Priority.INTERACTIVE if asked else Priority.NORMAL,
        )

    def prepare(self, view: QgsGeometry, dropped: list[Any], ahead: bool) -> None:
        """Have the features of the current view computed and, with ``ahead``, those of the next units' views."""
        views = [(self._session.sheet, bytes(view.asWkb()))]
        with suppress(MapTriageError):  # The next key reports a queue that cannot be read.
            for unit_id in upcoming_units(self._session, _UNITS_AHEAD) if ahead else ():
                review, moved = self._session.review, QgsGeometry(view)
                step = geometry_of(review.geometry(unit_id)).boundingBox().center() - view.boundingBox().center()
                moved.translate(step.x(), step.y())
                views.append((review.unit(unit_id).sheet, bytes(moved.asWkb())))
        arguments = {"review": review_argument(self._session, self._sheets), "views": views, "dropped": dropped}
        self._server.request(_PREPARE, arguments, key=_PREPARE, priority=Priority.PREFETCH)

    def cancel(self, everything: bool = False) -> None:
        """Cancel the pending proposal, or ``everything`` of Fix similar."""
        self._server.cancel("similar." if everything else _PROPOSE)
