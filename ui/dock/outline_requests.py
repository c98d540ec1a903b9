"""The outline tool's requests to the engine server: outlines at a click now, and the next items' photos in advance."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ...engine.errors import MapTriageError
from ...engine.geometry.polygons import Shape
from ...engine.outlining.prompts import Outlines, Prompt
from ...engine.review.session import ReviewSession
from ...engine.store import queue_items
from ..canvas.sheet_reader import SheetReaders
from ..setup.server import EngineServer, Priority, ServerState
from .review_requests import review_argument, upcoming_units

_AT, _REFINE, _PREPARE = "outlines.at", "outlines.refine", "outlines.prepare"
_UNITS_AHEAD = 3


class OutlineRequests:
    """Sends the requests of one review. No method waits for the server. ``on_warning`` gets the server's warnings."""

    def __init__(
        self,
        server: EngineServer,
        session: ReviewSession,
        sheets: SheetReaders,
        on_warning: Callable[[MapTriageError], None],
    ) -> None:
        self._server, self._session, self._sheets, self._on_warning = server, session, sheets, on_warning
        self._numbers = itertools.count()

    @property
    def answers_soon(self) -> bool:
        """Whether the server is running, so that an answer is worth a short wait."""
        return self._server.state in (ServerState.READY, ServerState.BUSY)

    def has_photo(self, sheet: int | None) -> bool:
        """Return whether a sheet has a photo to read outlines from."""
        return sheet is not None and bool(self._session.info.sources[sheet].photo)

    def ask(
        self, prompt: Prompt, on_result: Callable[[Outlines], None], on_error: Callable[[MapTriageError], None]
    ) -> None:
        """Ask for the outlines at a click. ``on_result`` is called again if better ones follow the first."""
        arguments = {"review": review_argument(self._session, self._sheets), "prompt": vars(prompt)}

        def receive(result: dict[str, Any], may_refine: bool) -> None:
            outlines = Outlines.from_json(result)
            if may_refine and not outlines.final:
                self._server.request(
                    _REFINE,
                    arguments,
                    lambda better: receive(better, may_refine=False),
                    key=_REFINE,
                    priority=Priority.NORMAL,
                    on_warning=self._on_warning,
                )
            on_result(outlines)

        self._server.cancel(_REFINE)
        key = f"{_AT} {next(self._numbers)}"
        self._server.request(
            _AT, arguments, lambda first: receive(first, True), on_error, key=key, on_warning=self._on_warning
        )

    def prepare(self) -> None:
        """Have the photo read and encoded at the current unit and at the next ones, if the server is running."""
        session = self._session
        if not self._server.is_running:
            return
        ids = [*([session.unit.unit_id] if session.unit else []), *upcoming_units(session, _UNITS_AHEAD)]
        with suppress(MapTriageError):  # The next key reports a queue that cannot be read.
            sheets = session.units.sheets[session.units.find(ids)].tolist()
            outlines = zip(sheets, queue_items.geometries_of(session.review.queue, ids))
            if places := [[sheet, Shape.from_wkb(wkb).bounds()] for sheet, wkb in outlines if self.has_photo(sheet)]:
                arguments = {"review": review_argument(session, self._sheets), "places": places}
                self._server.request(
                    _PREPARE, arguments, key=_PREPARE, priority=Priority.PREFETCH, on_warning=self._on_warning
                )

    def cancel(self, everything: bool = False) -> None:
        """Cancel the requests for outlines, or ``everything`` of the outline tool."""
        for prefix in (_AT, _REFINE, _PREPARE) if everything else (_AT, _REFINE):
            self._server.cancel(prefix)
