"""``Decision``, one row of a journal, and the words that its fields may hold."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

CORRECTIONS = ("unit", "object", "shape")
"""The kinds of row that change the map: a relabelled unit, a relabelled object, and a drawn or selected polygon."""
DECISIONS = ("verdict", "answer", *CORRECTIONS)
"""The kinds of row that judge or change the map."""
EVENTS = ("attributes", "rejection", "points", "assignment", "reopening", "settlement")
"""The kinds of row that record something else: an edit of a feature's attributes, a rejected suggestion, added audit
points, and a team lead's reassigning, reopening and settling. Their values are in ``Decision.data``."""
REVERSALS = ("undo", "redo", "revoke", "restore")
"""The kinds of row that take back or bring back the row that is their ``target``."""
KINDS = (*DECISIONS, *EVENTS, *REVERSALS)
"""Every kind of row that this release understands. A journal with any other kind is refused."""
VERDICTS = ("correct", "corrected", "wrong", "unsure")
ORIGINS = ("drawn", "outlined", "suggested", "similar")


@dataclass(frozen=True)
class Decision:
    """One row of a reviewer's journal: a verdict, a correction, an audit answer, an event or a reversal.

    Classes are legend codes. A field that does not apply to the kind of row is None.

    Attributes:
        decision_id: A UUID that identifies the row in all copies of the journal.
        reviewer: The name of the reviewer.
        time: When the row was saved, in UTC and ISO 8601. Corrections apply in this order.
        kind: ``verdict``, ``answer``, or one of the corrections ``unit``, ``object`` and ``shape``. A row that is no
            decision is an event (see ``Review.record_event``), or ``undo``, ``redo``, ``revoke`` or ``restore``.
        verdict: ``correct``, ``corrected``, ``wrong`` or ``unsure``. For an answer, it is about the mapped class.
        unit_id: The unit that was reviewed.
        object_id: The object that an ``object`` correction relabels.
        point_id: The audit point that was answered, or that prompted a correction.
        sheet: The position in the queue of the class raster that holds the unit or the point.
        old_class: The mapped class, for a verdict or an answer. For a correction it is ``from_class`` if that is set,
            and otherwise the class that the relabelled unit had until then.
        new_class: The class that a correction assigns, or that the auditor saw.
        from_class: The only class that a correction changes, or None if it changes every class.
        geometry: The outline of a correction, as WKB in the queue's CRS.
        seconds: The time that the reviewer spent on the decision.
        note: The reviewer's note.
        target: The ``decision_id`` of the row that is undone, redone or revoked. The target of ``restore`` is the
            ``revoke`` row that it cancels.
        changed_pixels: The number of pixels that a correction changed, if the caller gave it.
        out_of_turn: True if an answer was given ahead of the audit's order. It counts once the order reaches it.
        map_seen: True if an answer was not blind, because the reviewer had seen the map there.
        group_id: A UUID that is shared by the decisions of one ``Review.group``, which are undone and redone as one.
        origin: How a correction came about: ``drawn``, ``outlined``, ``suggested`` or ``similar``. It is None in rows
            that were saved in format version 1.
        extra: A JSON object with the values of a kind of row that have no column of their own.
    """

    decision_id: str
    reviewer: str
    time: str
    kind: str
    verdict: str | None = None
    unit_id: int | None = None
    object_id: int | None = None
    point_id: int | None = None
    sheet: int | None = None
    old_class: int | None = None
    new_class: int | None = None
    from_class: int | None = None
    geometry: bytes | None = None
    seconds: float | None = None
    note: str | None = None
    target: str | None = None
    changed_pixels: int | None = None
    out_of_turn: bool | None = None
    map_seen: bool | None = None
    group_id: str | None = None
    origin: str | None = None
    extra: str | None = None

    @property
    def data(self) -> dict[str, Any]:
        """The values in ``extra``, which are none if it is not a JSON object."""
        with suppress(ValueError, RecursionError):
            if isinstance(values := json.loads(self.extra or ""), dict):
                return values
        return {}
