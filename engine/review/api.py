"""``Review``, the public API that reads a queue's units and audit points and records a reviewer's decisions."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..errors import MapTriageError
from ..geometry.polygons import Shape
from ..store import queue_items
from ..store.decision import ORIGINS, VERDICTS, Decision
from ..store.queue_items import Unit
from .reader import MAX_NAME, ReviewReader, require_event_kind

__all__ = ["MAX_NAME", "Review"]

MAX_NOTE = 10_000


class Review(ReviewReader):
    """One reviewer's access to a queue: its units and audit points, and every decision that can be made on them.

    Decisions are appended to the reviewer's journal, a file beside the queue. Outside ``batch`` and ``group``, a
    decision is on the disk when its method returns. The queue and its rasters are never changed; ``apply`` writes the
    corrected map. If the queue's file is replaced by another queue, every further decision is refused.

    A class is given by its legend code or its name. Every decision accepts these optional keywords as ``details``:
    ``seconds``, the time spent on it; ``note``, up to 10,000 characters; and ``changed_pixels``, the number of pixels
    that a correction changes, which the dock's chart adds up.

    A correction's ``origin`` is ``drawn`` (made by hand), ``outlined`` (by a tool, from a click), ``suggested`` (by a
    model) or ``similar`` (found by its likeness to another correction). Only the unit that a correction names is
    marked as reviewed, whatever its origin.

    Args:
        queue: The path of the queue's GeoPackage.
        reviewer: The reviewer's name, of 1 to 60 printable characters. Letter case is ignored.

    Attributes:
        queue: The absolute path of the queue.
        reviewer: The name, spelled as in the reviewer's journal if there already is one.

    Raises:
        MapTriageError: The name is invalid, or the queue or one of its journals cannot be read.
    """

    def decide(self, unit_id: int, verdict: str, **details: Any) -> None:
        """Record a verdict on a unit. The map does not change.

        Args:
            unit_id: The unit's id.
            verdict: ``correct``, ``corrected``, ``wrong`` (but not fixed) or ``unsure``.
            **details: ``seconds`` and ``note``, as described for the class.

        Raises:
            MapTriageError: The unit or the verdict is unknown, a detail is invalid, or the journal cannot be written.
        """
        if verdict not in VERDICTS:
            raise MapTriageError("unknown_verdict", value=verdict, choices=", ".join(VERDICTS))
        unit = self._unit(unit_id)
        self._record("verdict", verdict, details, unit_id=unit.unit_id, sheet=unit.sheet, old_class=unit.mapped)

    def answer(
        self,
        point_id: int,
        seen: int | str | None,
        *,
        map_seen: bool = False,
        out_of_turn: bool = False,
        **details: Any,
    ) -> None:
        """Record the class seen in the photo at an audit point. The map does not change.

        Args:
            point_id: The point's id.
            seen: The class that the auditor sees, or None if they are unsure.
            map_seen: Whether the auditor has seen the map at the point, so that the answer is not blind. It is also
                recorded as true if this reviewer's journal has a decision on the point's unit.
            out_of_turn: Whether the point is answered ahead of the audit's order. The answer then counts only once that
                order reaches it.
            **details: ``seconds`` and ``note``, as described for the class.

        Raises:
            MapTriageError: The point or the class is unknown, a detail is invalid, or the journal cannot be written.
        """
        point, code = self._point(point_id), self._code(seen)
        verdict = "unsure" if code is None else "correct" if code == point.stratum else "wrong"
        item_fields = {"point_id": point.point_id, "sheet": point.sheet}
        if point.unit_id is not None:
            map_seen = map_seen or point.unit_id in self._journal.unit_ids
        flags = {"map_seen": bool(map_seen), "out_of_turn": bool(out_of_turn)}
        self._record("answer", verdict, details, **item_fields, **flags, old_class=point.stratum, new_class=code)

    def relabel(
        self, unit_id: int, to: int | str, *, only: int | str | None = None, origin: str = "drawn", **details: Any
    ) -> None:
        """Give a whole unit another class, and mark it as corrected.

        Args:
            unit_id: The unit's id.
            to: The new class.
            only: Change only the pixels that have this class after the corrections so far. None changes all of them.
            origin: How the correction came about, as described for the class.
            **details: ``seconds``, ``note`` and ``changed_pixels``, as described for the class.

        Raises:
            MapTriageError: The unit or a class is unknown, a detail is invalid, or the journal cannot be written.
        """
        unit = self._unit(unit_id)
        self._correct("unit", queue_items.unit_geometry(self.queue, unit), to, only, origin, unit, details)

    def relabel_object(
        self, unit_id: int, to: int | str, *, only: int | str | None = None, origin: str = "drawn", **details: Any
    ) -> None:
        """Give another class to the whole object that a polygon unit is a piece of.

        Only the unit ``unit_id`` is marked as corrected. The object's other pieces keep their verdicts.

        Args:
            unit_id: The id of any piece of the object.
            to: The new class.
            only: Change only the pixels that have this class after the corrections so far. None changes all of them.
            origin: How the correction came about, as described for the class.
            **details: ``seconds``, ``note`` and ``changed_pixels``, as described for the class.

        Raises:
            MapTriageError: The queue's units are not the map's objects, the unit or a class is unknown, a detail is
                invalid, or the journal cannot be written.
        """
        unit = self._unit(unit_id)
        if unit.object_id is None:
            raise MapTriageError("no_object", path=self.queue)
        geometry = queue_items.object_geometry(self.queue, unit.object_id)
        self._correct("object", geometry, to, only, origin, unit, details, object_id=unit.object_id)

    def draw(
        self,
        geometry: Any,
        to: int | str,
        *,
        only: int | str | None = None,
        unit_id: int | None = None,
        point_id: int | None = None,
        origin: str = "drawn",
        **details: Any,
    ) -> None:
        """Relabel the pixels whose centres lie in a polygon.

        Args:
            geometry: A polygon or multipolygon in the queue's CRS, as WKB or as an object with a ``wkb`` attribute,
                such as a shapely geometry.
            to: The new class.
            only: Change only the pixels that have this class after the corrections so far. None changes all of them.
            unit_id: The unit to mark as corrected. The polygon may extend beyond it.
            point_id: The audit point that prompted the correction. The correction is then in the corrected map, but is
                left out of the accuracy after correction, and marks no unit.
            origin: How the correction came about, as described for the class.
            **details: ``seconds``, ``note`` and ``changed_pixels``, as described for the class.

        Raises:
            MapTriageError: The geometry is not a polygon; the unit, the point or a class is unknown; a detail is
                invalid; the journal cannot be written; or the queue has several sheets without georeferencing, and
                neither a unit nor a point says which one is meant.
        """
        wkb = _polygon_wkb(geometry)
        unit = None if unit_id is None else self._unit(unit_id)
        item_fields = {}
        if point_id is not None:
            point = self._point(point_id)
            item_fields = {"point_id": point.point_id, "sheet": point.sheet}
        elif unit is None and len(self._info.sources) > 1 and not self._info.georeferenced:
            raise MapTriageError("which_sheet", path=self.queue)
        self._correct("shape", wkb, to, only, origin, unit, details, **item_fields)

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
        fields: dict[str, Any] = {"sheet": sheet, "geometry": None if geometry is None else _polygon_wkb(geometry)}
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
        return self._recorder.reverse("revoke", decision_id, _details(note=note))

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
        return self._recorder.reverse("restore", decision_id, _details(note=note))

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

    def _code(self, label: int | str | None) -> int | None:
        return None if label is None else self._info.legend.code_of(label)

    def _class_now(self, unit: Unit) -> int:
        """Return the unit's class code after the relabelling of whole units and objects so far."""
        code = unit.mapped
        for row in self._history.relabellings(unit.unit_id, unit.object_id):
            if row.from_class in (None, code):
                code = code if row.new_class is None else row.new_class
        return code

    def _correct(
        self,
        kind: str,
        wkb: bytes,
        to: Any,
        only: Any,
        origin: str,
        unit: Unit | None,
        details: dict[str, Any],
        **more: int | str,
    ) -> None:
        """Record a correction of the kind ``unit``, ``object`` or ``shape``. ``more`` has further journal fields."""
        if origin not in ORIGINS:
            raise MapTriageError("unknown_origin", value=origin, choices=", ".join(ORIGINS))
        old = from_class = self._code(only)
        if old is None and unit and kind != "shape":
            old = self._class_now(unit)
        item_fields = {"unit_id": unit.unit_id, "sheet": unit.sheet} if unit else {}
        classes = {"old_class": old, "from_class": from_class, "new_class": self._info.legend.code_of(to)}
        self._record(kind, "corrected", details, geometry=wkb, origin=origin, **classes, **{**item_fields, **more})

    def _record(self, kind: str, verdict: str | None, details: dict[str, Any], **fields: Any) -> None:
        self._recorder.record({"kind": kind, "verdict": verdict, **fields, **_details(**details)})


def _polygon_wkb(geometry: Any) -> bytes:
    """Return the WKB of a polygon or multipolygon that is given as WKB or has a ``wkb`` attribute."""
    wkb = getattr(geometry, "wkb", geometry)
    if isinstance(wkb, (str, int)) or wkb is None:
        raise MapTriageError("bad_shape")
    Shape.from_wkb(bytes(wkb))
    return bytes(wkb)


def _details(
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
