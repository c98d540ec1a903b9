"""A suggested correction for the current unit, and the rules of accepting and rejecting it.

``engine.suggesting`` computes suggestions. The dock and the simulated reviewer both go through ``SuggestionRules``.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..active_learning.repeats import is_check_queue
from ..files.atomic import signature
from ..geometry.boxes import overlap
from ..geometry.polygons import Shape
from ..store.queue_items import Unit
from .decided_areas import decisions_digest
from .session import ReviewSession
from .state import ReviewState


@dataclass(frozen=True)
class Suggestion:
    """A part of a unit that is probably wrong, and the class that it should have.

    Attributes:
        unit_id: The unit.
        sheet: The position of the unit's class raster in the queue.
        wkb: The outline, as a polygon or multipolygon in WKB in the queue's CRS.
        new_class: The legend code of the suggested class.
        only: The code of the only class that it changes, or None for every class. Pass it on to ``Review.draw``.
        pixels: The number of pixels that would change.
        area: Their ground area in m², or in pixels if the map has no CRS.
        source: What points to it: the ``model`` that made the map, the reviewer's earlier ``fixes``, a
            ``second opinion`` from another model, or ``check``.
        basis: A digest of the decisions around it. The suggestion holds only while they stay the same.
    """

    unit_id: int
    sheet: int
    wkb: bytes
    new_class: int
    only: int | None
    pixels: int
    area: float
    source: str
    basis: str

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Suggestion:
        """Rebuild a suggestion from the result of ``dataclasses.asdict``.

        Args:
            values: The fields by name.

        Returns:
            The suggestion.
        """
        return cls(**values)


def suggestion_basis(review: ReviewState, unit_id: int, wkb: bytes) -> str:
    """Return a digest of the decisions around a suggested outline, and of the rejections at its unit."""
    rejected = [row.decision_id for row in review.rejections(unit_id)]
    return signature(decisions_digest(review, Shape.from_wkb(wkb).bounds()), rejected)


def stored_suggestion(review: ReviewState, unit: Unit) -> Suggestion | None:
    """Return the suggestion that ``check`` has stored as a unit's outline and runner-up.

    There is none once someone has decided on the unit or rejected it, or has corrected a part of it.
    """
    if unit.runner_up is None or review.on_unit.get(unit.unit_id) or review.rejections(unit.unit_id):
        return None
    wkb = review.geometry(unit.unit_id)
    if _is_corrected(review, unit, Shape.from_wkb(wkb)):
        return None
    basis = suggestion_basis(review, unit.unit_id, wkb)
    return Suggestion(unit.unit_id, unit.sheet, wkb, unit.runner_up, None, unit.pixels, unit.area, "check", basis)


def _is_corrected(review: ReviewState, unit: Unit, shape: Shape) -> bool:
    """Return whether a correction that was made elsewhere has decided on any pixel of a unit."""
    left, width, across, top, down, height = review.info.sources[unit.sheet].transform
    inverse = np.linalg.inv([[width, across], [down, height]])

    def to_pixels(xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cols, rows = inverse @ [xs - left, ys - top]
        return cols, rows

    placed, mapped = shape.transformed(to_pixels), review.info.legend.codes.index(unit.mapped)
    return any(
        (fix.shape.cover(box) & placed.cover(box)).any()
        for fix in review.fixes.near(shape.bounds(), unit.sheet, to_pixels)
        if fix.from_class in (None, mapped) and (box := overlap(fix.shape.box(), placed.box()))
    )


class SuggestionRules:
    """One reviewer's answers to suggestions in a session."""

    def __init__(self, session: ReviewSession) -> None:
        self._session, self._review = session, session.review

    @property
    def needs_engine(self) -> bool:
        """Whether suggestions must be computed. In a queue from ``check`` they are ``stored``."""
        return not is_check_queue(self._session.info)

    def stored(self) -> Suggestion | None:
        """Return the suggestion that the queue itself holds for the current item, if any."""
        unit = self._session.unit
        return stored_suggestion(self._review, unit) if unit and not self.needs_engine else None

    def is_current(self, suggestion: Suggestion) -> bool:
        """Return whether a suggestion is for the current item, and for the decisions that are known."""
        unit = self._session.unit
        if unit is None or unit.unit_id != suggestion.unit_id:
            return False
        return suggestion.basis == suggestion_basis(self._review, unit.unit_id, suggestion.wkb)

    def accept(self, suggestion: Suggestion, note: str = "") -> bool:
        """Save a suggestion as a correction.

        One from ``check`` is the whole item, so the unit is finished and the session moves on. Any other marks no unit
        as reviewed, and the session stays.

        Returns:
            False if nothing was saved, because the item has changed or someone has since decided something there.

        Raises:
            MapTriageError: The journals cannot be read, or the correction cannot be saved.
        """
        session = self._session
        session.refresh()
        if not (session.unit and self.is_current(suggestion)):
            return False
        if suggestion.source == "check":
            session.relabel(session.unit, suggestion.new_class, None, suggestion.pixels, note, origin="suggested")
        else:
            session.accept_suggestion(suggestion.wkb, suggestion.new_class, suggestion.only, suggestion.pixels)
        return True

    def reject(self, suggestion: Suggestion) -> None:
        """Record that a suggestion for the current unit is wrong, so that it never returns. The session stays.

        Raises:
            MapTriageError: The journal cannot be written.
        """
        if self._session.unit and self._session.unit.unit_id == suggestion.unit_id:
            self._session.reject_suggestion(suggestion.wkb, suggestion.new_class)
