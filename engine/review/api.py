"""Reviewing a queue: every decision that a reviewer can make."""

from __future__ import annotations

import math
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from typing import Any

from ..errors import MapTriageError
from ..files.paths import AnyPath, absolute
from ..geometry.polygons import Shape
from ..store import queue_items
from ..store.history import Conflict, History, audit_answers, find_conflicts, replay, unit_verdicts
from ..store.journal import Decision
from ..store.queue_info import read_info
from ..store.queue_items import AuditPoint, Unit

VERDICTS = ("correct", "corrected", "wrong", "unsure")
MAX_NAME = 60
MAX_NOTE = 10_000


class Review:
    """A queue as one reviewer works on it. A method that returns has put its decision on the disk.

    Classes are given by code or name. Every decision takes ``seconds`` spent and a ``note``, and a correction its
    ``changed_pixels``, for the dock's chart. Geometries are WKB, or have it as ``.wkb``, in the queue's CRS. Neither
    the queue nor its rasters are ever changed.
    """

    def __init__(self, queue: AnyPath, reviewer: str) -> None:
        self.queue = absolute(queue)
        name = reviewer.strip()
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise MapTriageError("reviewer_name", value=reviewer[:MAX_NAME], limit=MAX_NAME)
        self._info = read_info(self.queue)
        self._history = History(self.queue, self._info.queue_id)
        self._journal = self._history.journal_of(name)
        self.reviewer = self._journal.reviewer or name
        self._points = {point.point_id: point for point in queue_items.read_points(self.queue)}
        self._batch: list[dict[str, Any]] | None = None

    def units(self, everyone: bool = False) -> list[Unit]:
        """By rank. Of a shared queue, this reviewer's share, unless they were dealt none or ask for ``everyone``'s."""
        return [unit for unit in queue_items.read_units(self.queue) if everyone or self._is_mine(unit.reviewer)]

    def points(self, everyone: bool = False) -> list[AuditPoint]:
        """The audit, in the order that keeps a half-finished one valid."""
        return [point for point in self._points.values() if everyone or self._is_mine(point.reviewer)]

    def geometry(self, unit_id: int) -> bytes:
        return queue_items.unit_geometry(self.queue, queue_items.read_unit(self.queue, unit_id))

    def decisions(self) -> list[Decision]:
        """All reviewers' decisions that have not been undone, in order of time."""
        self._history.refresh()
        return replay(self._history.rows())[0]

    def verdicts(self) -> dict[int, str]:
        return unit_verdicts(self.decisions())

    def answers(self) -> dict[int, int | None]:
        return audit_answers(self.decisions())

    def conflicts(self) -> list[Conflict]:
        """On units and audit points. The report adds corrections that reach into another reviewer's work."""
        return find_conflicts(self.decisions())

    def decide(self, unit_id: int, verdict: str, **details: Any) -> None:
        """Call a unit ``correct``, ``corrected``, ``wrong`` (but not fixed) or ``unsure``."""
        if verdict not in VERDICTS:
            raise MapTriageError("unknown_verdict", value=verdict, choices=", ".join(VERDICTS))
        unit = queue_items.read_unit(self.queue, unit_id)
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
        """Give the class seen in the photo at an audit point, or None if unsure. The map does not change.

        ``map_seen`` says that the answer is not blind, which is also recorded if this reviewer has decided on the
        point's unit. An answer ``out_of_turn`` counts once the audit's order reaches it.
        """
        point, code = self._point(point_id), self._code(seen)
        verdict = "unsure" if code is None else "correct" if code == point.stratum else "wrong"
        item_fields = {"point_id": point.point_id, "sheet": point.sheet}
        if point.unit_id is not None:
            map_seen = map_seen or point.unit_id in self._journal.unit_ids
        flags = {"map_seen": bool(map_seen), "out_of_turn": bool(out_of_turn)}
        self._record("answer", verdict, details, **item_fields, **flags, old_class=point.stratum, new_class=code)

    def relabel(self, unit_id: int, to: int | str, *, only: int | str | None = None, **details: Any) -> None:
        """Give a whole unit the class ``to``, or ``only`` those of its pixels that now have that class."""
        unit = queue_items.read_unit(self.queue, unit_id)
        self._correct("unit", queue_items.unit_geometry(self.queue, unit), to, only, unit, details)

    def relabel_object(self, unit_id: int, to: int | str, *, only: int | str | None = None, **details: Any) -> None:
        """As ``relabel``, for all pieces of the object that a polygon unit belongs to."""
        unit = queue_items.read_unit(self.queue, unit_id)
        if unit.object_id is None:
            raise MapTriageError("no_object", path=self.queue)
        geometry = queue_items.object_geometry(self.queue, unit.object_id)
        self._correct("object", geometry, to, only, unit, details, object_id=unit.object_id)

    def draw(
        self,
        geometry: Any,
        to: int | str,
        *,
        only: int | str | None = None,
        unit_id: int | None = None,
        point_id: int | None = None,
        **details: Any,
    ) -> None:
        """Relabel the pixels whose centres a polygon covers, and mark the unit ``unit_id`` as corrected.

        Give ``point_id`` if an audit point prompted the fix. It is then left out of the accuracy after correction.
        """
        wkb = getattr(geometry, "wkb", geometry)
        if isinstance(wkb, (str, int)) or wkb is None:
            raise MapTriageError("bad_shape")
        Shape.from_wkb(bytes(wkb))
        unit = None if unit_id is None else queue_items.read_unit(self.queue, unit_id)
        item_fields = {}
        if point_id is not None:
            point = self._point(point_id)
            item_fields = {"point_id": point.point_id, "sheet": point.sheet}
        elif unit is None and len(self._info.sources) > 1 and not self._info.georeferenced:
            raise MapTriageError("which_sheet", path=self.queue)
        self._correct("shape", bytes(wkb), to, only, unit, details, **item_fields)

    def undo(self) -> Decision | None:
        """Take back this reviewer's last decision, and return it. The journal keeps both."""
        return self._step("undo", 0)

    def redo(self) -> Decision | None:
        return self._step("redo", 1)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Save the decisions made in the block together at its end, or none of them if it fails."""
        rows: list[dict[str, Any]] = [] if self._batch is None else self._batch
        outer, self._batch = self._batch, rows
        try:
            yield
        finally:
            self._batch = outer
        if rows and outer is None:
            self._save(rows)

    def _is_mine(self, assigned: str | None) -> bool:
        names = [name.casefold() for name in self._info.settings["reviewers"]]
        return self.reviewer.casefold() not in names or (assigned or "").casefold() == self.reviewer.casefold()

    def _point(self, point_id: int) -> AuditPoint:
        if point_id not in self._points:
            raise MapTriageError("unknown_point", path=self.queue, value=point_id)
        return self._points[point_id]

    def _code(self, label: int | str | None) -> int | None:
        return None if label is None else self._info.legend.code_of(label)

    def _class_now(self, unit: Unit) -> int:
        """The unit's class after the relabelling of whole units and objects so far."""
        code = unit.mapped
        rows = self._history.rows(lambda row: row.target or row.unit_id == unit.unit_id or row.kind == "object")
        for row in replay(rows)[0]:
            whole = row.unit_id == unit.unit_id if row.kind == "unit" else row.kind == "object"
            if whole and row.object_id in (None, unit.object_id) and row.from_class in (None, code):
                code = code if row.new_class is None else row.new_class
        return code

    def _correct(
        self, kind: str, wkb: bytes, to: Any, only: Any, unit: Unit | None, details: dict[str, Any], **more: int
    ) -> None:
        old = from_class = self._code(only)
        if old is None and unit and kind != "shape":
            old = self._class_now(unit)
        item_fields = {"unit_id": unit.unit_id, "sheet": unit.sheet} if unit else {}
        classes = {"old_class": old, "from_class": from_class, "new_class": self._info.legend.code_of(to)}
        self._record(kind, "corrected", details, geometry=wkb, **classes, **{**item_fields, **more})

    def _record(self, kind: str, verdict: str, details: dict[str, Any], **fields: Any) -> None:
        row = {"kind": kind, "verdict": verdict, **fields, **_details(**details)}
        if self._batch is None:
            self._save([row])
        else:
            self._batch.append(row)

    def _save(self, rows: list[dict[str, Any]]) -> None:
        self._journal.append(self._info.queue_id, self.reviewer, lambda: self._stamped(rows))

    def _step(self, kind: str, stack: int) -> Decision | None:
        if self._batch is not None:
            raise MapTriageError("step_in_batch")
        found: list[Decision] = []

        def make() -> list[Decision]:
            found.extend(replay(self._journal.rows)[stack][-1:])
            return self._stamped([{"kind": kind, "target": row.decision_id} for row in found])

        if self._journal.rows or self._journal.path.exists():
            self._journal.append(self._info.queue_id, self.reviewer, make)
        return next(iter(found), None)

    def _stamped(self, rows: list[dict[str, Any]]) -> list[Decision]:
        """Corrections apply in order of time, so a row is later than all known ones even if the clock went back."""
        tick, time = timedelta(microseconds=1), datetime.now(timezone.utc)
        if latest := self._history.latest_time():
            time = max(time, datetime.fromisoformat(latest) + tick)
        return [
            Decision(str(uuid.uuid4()), self.reviewer, (time + index * tick).isoformat("T", "microseconds"), **row)
            for index, row in enumerate(rows)
        ]


def _details(
    seconds: float | None = None, note: str | None = None, changed_pixels: int | None = None
) -> dict[str, Any]:
    if seconds is not None and not 0 <= seconds < math.inf:
        raise MapTriageError("bad_seconds", value=seconds)
    if note and len(note) > MAX_NOTE:
        raise MapTriageError("note_too_long", limit=MAX_NOTE)
    return {
        "seconds": None if seconds is None else float(seconds),
        "note": note or None,
        "changed_pixels": None if changed_pixels is None else int(changed_pixels),
    }
