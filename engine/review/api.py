"""``Review``, the public API that reads a queue's units and audit points and records a reviewer's decisions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import MapTriageError
from ..files.paths import AnyPath, absolute
from ..geometry.polygons import Shape
from ..store import queue_items
from ..store.decision import ORIGINS, VERDICTS, Decision
from ..store.history import Conflict, History, audit_answers, find_conflicts, replay, unit_verdicts
from ..store.queue_info import read_info
from ..store.queue_items import AuditPoint, Unit
from .recorder import Recorder

MAX_NAME = 60
MAX_NOTE = 10_000


class Review:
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

    def __init__(self, queue: AnyPath, reviewer: str) -> None:
        self.queue = absolute(queue)
        name = reviewer.strip()
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise MapTriageError("reviewer_name", value=reviewer[:MAX_NAME], limit=MAX_NAME)
        self._info = read_info(self.queue)
        self._history = History(self.queue, self._info.queue_id, self._info)
        self._recorder = Recorder(self.queue, self._info.queue_id, self._history, name)
        self._journal, self.reviewer = self._recorder.journal, self._recorder.reviewer
        self._points = {point.point_id: point for point in queue_items.read_points(self.queue)}

    def units(self, everyone: bool = False) -> list[Unit]:
        """Return the queue's units in order of rank, whether or not they have been decided.

        Args:
            everyone: Include the units that are assigned to other reviewers. A reviewer who is not named in the queue
                always gets all units.

        Returns:
            The units, with the most urgent first.

        Raises:
            MapTriageError: The queue cannot be read.
        """
        self._recorder.check_queue()
        return [unit for unit in queue_items.read_units(self.queue) if everyone or self._is_mine(unit.reviewer)]

    def points(self, everyone: bool = False) -> list[AuditPoint]:
        """Return the audit points, whether or not they have been answered.

        Args:
            everyone: Include the points that are assigned to other reviewers. A reviewer who is not named in the queue
                always gets all points.

        Returns:
            The points in the order in which to answer them, which keeps an unfinished audit a valid sample.
        """
        return [point for point in self._points.values() if everyone or self._is_mine(point.reviewer)]

    def geometry(self, unit_id: int) -> bytes:
        """Return the outline of a unit.

        Args:
            unit_id: The unit's id.

        Returns:
            A polygon or multipolygon as WKB, in the queue's CRS.

        Raises:
            MapTriageError: The queue has no such unit, or cannot be read.
        """
        return queue_items.unit_geometry(self.queue, self._unit(unit_id))

    def decisions(self) -> list[Decision]:
        """Read the journals again, and return the decisions of all reviewers that are in effect.

        Returns:
            The decisions that have not been undone, oldest first. The undo and redo rows themselves are left out.

        Raises:
            MapTriageError: A journal cannot be read or belongs to another queue, or the queue has been replaced.
        """
        self._recorder.check_queue()
        self._history.refresh()
        return replay(self._history.rows())[0]

    def verdicts(self) -> dict[int, str]:
        """Return the latest verdict, by any reviewer, on each reviewed unit.

        Returns:
            ``correct``, ``corrected``, ``wrong`` or ``unsure`` by unit id, in the order in which the units were first
            reviewed. A unit that is called correct after a correction stays ``corrected``.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        return unit_verdicts(self.decisions())

    def answers(self) -> dict[int, int | None]:
        """Return the class that was seen at each answered audit point, from each reviewer's latest answer.

        Returns:
            The class code by point id. It is None if every auditor was unsure, or two of them disagree.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        return audit_answers(self.decisions())

    def conflicts(self) -> list[Conflict]:
        """Return the units and audit points on which reviewers disagree.

        ``report`` also lists corrections that overlap another reviewer's work, which this method does not find.

        Returns:
            One conflict for each such unit or point, with each reviewer's latest decision on it.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        return find_conflicts(self.decisions())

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
        wkb = getattr(geometry, "wkb", geometry)
        if isinstance(wkb, (str, int)) or wkb is None:
            raise MapTriageError("bad_shape")
        Shape.from_wkb(bytes(wkb))
        unit = None if unit_id is None else self._unit(unit_id)
        item_fields = {}
        if point_id is not None:
            point = self._point(point_id)
            item_fields = {"point_id": point.point_id, "sheet": point.sheet}
        elif unit is None and len(self._info.sources) > 1 and not self._info.georeferenced:
            raise MapTriageError("which_sheet", path=self.queue)
        self._correct("shape", bytes(wkb), to, only, origin, unit, details, **item_fields)

    def undo(self) -> Decision | None:
        """Undo this reviewer's last decision or group that is in effect. The journal keeps it, and adds the undo.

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

    def _is_mine(self, assigned: str | None) -> bool:
        """Return whether an item that is ``assigned`` to that name is this reviewer's to review."""
        names = [name.casefold() for name in self._info.settings["reviewers"]]
        return self.reviewer.casefold() not in names or (assigned or "").casefold() == self.reviewer.casefold()

    def _unit(self, unit_id: int) -> Unit:
        self._recorder.check_queue()
        return queue_items.read_unit(self.queue, unit_id)

    def _point(self, point_id: int) -> AuditPoint:
        if point_id not in self._points:
            raise MapTriageError("unknown_point", path=self.queue, value=point_id)
        return self._points[point_id]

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

    def _record(self, kind: str, verdict: str, details: dict[str, Any], **fields: Any) -> None:
        self._recorder.record({"kind": kind, "verdict": verdict, **fields, **_details(**details)})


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
