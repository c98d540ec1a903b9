"""``ReviewWriter``, the part of ``Review`` that saves rows together, records events and takes rows back."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..errors import MapTriageError
from ..geometry.polygons import Shape
from ..store.decision import Decision
from .reader import ReviewReader, require_event_kind

MAX_NOTE = 10_000


class ReviewWriter(ReviewReader):
    """A ``ReviewReader`` that appends to its reviewer's journal, whatever the rows are about."""

    def record_event(
        self,
        kind: str,
        data: Mapping[str, Any],
        *,
        geometry: Any = None,
        unit_id: int | None = None,
        point_id: int | None = None,
        sheet: int | None = None,
        **details: Any,
    ) -> None:
        """Record something that is no decision. The map does not change, and no unit is marked as reviewed.

        Args:
            kind: ``attributes`` or ``settlement``, which ``undo`` takes back; ``rejection``, ``assignment`` or
                ``reopening``, which only ``revoke`` does; or ``points``, which nothing does.
            data: The event's values, which must be valid JSON.
            geometry: A polygon that the event is about, as for ``draw``.
            unit_id: The unit that it is about.
            point_id: The audit point that it is about.
            sheet: The position of the sheet that it is about. A unit or a point gives its own.
            **details: ``seconds`` and ``note``, as described for the class.

        Raises:
            MapTriageError: An argument is invalid, ``points`` is recorded in a group, or the journal cannot be written.
        """
        require_event_kind(kind)
        if kind == "points" and self._recorder.in_group:
            raise MapTriageError("points_are_final")
        if sheet is not None and sheet not in range(count := len(self._info.sources)):
            raise MapTriageError("unknown_sheet_index", path=self.queue, value=sheet, limit=count - 1)
        try:
            extra = json.dumps(dict(data), allow_nan=False, separators=(",", ":"))
        except (TypeError, ValueError) as error:
            raise MapTriageError("bad_event", cause=error) from error
        fields: dict[str, Any] = {"sheet": sheet, "geometry": None if geometry is None else polygon_wkb(geometry)}
        if unit_id is not None:
            unit = self._unit(unit_id)
            fields.update(unit_id=unit.unit_id, sheet=unit.sheet)
        if point_id is not None:
            point = self._point(point_id)
            fields.update(point_id=point.point_id, sheet=point.sheet)
        self._record(kind, None, details, extra=extra, **fields)

    def revoke(self, decision_id: str, *, note: str | None = None) -> list[Decision]:
        """Take back one earlier decision, or its whole group, whatever came after it and whoever made it.

        The review is then as if the decision had never been made, and later corrections apply to that map. The decision
        stays in its journal, and this reviewer's journal records the revoking, which ``undo`` takes back like any step.

        Args:
            decision_id: The id of a row from ``decisions`` or ``events``.
            note: The reason, of up to 10,000 characters.

        Returns:
            The rows that were taken back: the decision, or all of its group.

        Raises:
            MapTriageError: The id is unknown, the decision is already revoked or undone, it is called inside ``batch``
                or ``group``, or the journal cannot be written.
        """
        return self._recorder.reverse("revoke", decision_id, checked_details(note=note))

    def restore(self, decision_id: str, *, note: str | None = None) -> list[Decision]:
        """Put a revoked decision, or its whole group, in effect again, at its original place in the order of time.

        Args:
            decision_id: The id of the decision, whoever revoked it.
            note: The reason, of up to 10,000 characters.

        Returns:
            The rows that were brought back.

        Raises:
            MapTriageError: The id is unknown, the decision is not revoked, it is called inside ``batch`` or ``group``,
                or the journal cannot be written.
        """
        return self._recorder.reverse("restore", decision_id, checked_details(note=note))

    def undo(self) -> Decision | None:
        """Undo this reviewer's last decision or group that is in effect. The journal keeps it, and adds the undo.

        Revoking, restoring, editing attributes and settling are undone too. Other events are passed over.

        Returns:
            The decision that was undone, which for a group is its last one, or None if there is none.

        Raises:
            MapTriageError: It is called inside ``batch`` or ``group``, or the journal cannot be written.
        """
        return self._recorder.step("undo")

    def redo(self) -> Decision | None:
        """Restore the decision or group that this reviewer undid last, unless they have made a new decision since.

        Returns:
            The decision that was restored, which for a group is its last one, or None if there is none.

        Raises:
            MapTriageError: It is called inside ``batch`` or ``group``, or the journal cannot be written.
        """
        return self._recorder.step("redo")

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Save the decisions of a ``with`` block in one transaction, which is much faster than one by one.

        They are saved when the block ends, and cannot be read before that. If an exception leaves the block, none is
        saved. A nested batch is part of the outermost one. Each decision is still undone on its own.

        Raises:
            MapTriageError: The journal cannot be written at the end of the block.
        """
        with self._recorder.batch():
            yield

    @contextmanager
    def group(self) -> Iterator[None]:
        """Save the decisions of a ``with`` block as one step, which ``undo`` and ``redo`` take as a whole.

        They are saved as in ``batch``, and share a ``group_id``. A nested group is part of the outermost one, and a
        batch may hold many groups.

        Raises:
            MapTriageError: The journal cannot be written at the end of the block.
        """
        with self._recorder.group():
            yield

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Save rows that depend on what the journals hold, so that two people who act at once lose nothing.

        The block waits until no other ``exclusive`` block is open in the queue's folder, in any process, and starts
        with the journals read again. Its rows are saved as in ``batch``. Ordinary decisions never wait for it.

        Raises:
            MapTriageError: Another block stays open for a minute, it is called inside ``batch`` or ``group``, or a
                journal cannot be read or written.
        """
        with self._recorder.exclusive():
            yield

    def _record(self, kind: str, verdict: str | None, details: dict[str, Any], **fields: Any) -> None:
        self._recorder.record({"kind": kind, "verdict": verdict, **fields, **checked_details(**details)})


def polygon_wkb(geometry: Any) -> bytes:
    """Return the WKB of a polygon or multipolygon that is given as WKB or has a ``wkb`` attribute."""
    wkb = getattr(geometry, "wkb", geometry)
    if isinstance(wkb, (str, int)) or wkb is None:
        raise MapTriageError("bad_shape")
    Shape.from_wkb(bytes(wkb))
    return bytes(wkb)


def checked_details(
    seconds: float | None = None, note: str | None = None, changed_pixels: int | None = None
) -> dict[str, Any]:
    """Validate the optional keywords of a decision, and return them as journal fields."""
    if seconds is not None and not 0 <= seconds < math.inf:
        raise MapTriageError("bad_seconds", value=seconds)
    if note and len(note) > MAX_NOTE:
        raise MapTriageError("note_too_long", limit=MAX_NOTE)
    return {
        "seconds": None if seconds is None else float(seconds),
        "note": note or None,
        "changed_pixels": None if changed_pixels is None else int(changed_pixels),
    }
