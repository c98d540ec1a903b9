"""Saves a reviewer's rows to their journal, one at a time, in batches or in groups, and appends their reversals."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..store.decision import DECISIONS, Decision
from ..store.history import History
from ..store.journal_files import file_stamp
from ..store.journals_lock import journals_lock
from ..store.queue_info import read_info
from ..store.reversals import Reversals, group_of, next_to_redo, next_to_undo


class Recorder:
    """The writing side of a ``Review``. A row is given as a dictionary of ``Decision`` fields.

    Attributes:
        journal: The reviewer's journal, whose file may not exist yet.
        reviewer: The reviewer's name, spelled as in that journal.
    """

    def __init__(self, queue: Path, queue_id: str, history: History, reviewer: str) -> None:
        self._queue, self._queue_id, self._history = queue, queue_id, history
        self.journal = history.journal_of(reviewer)
        self.reviewer = self.journal.reviewer or reviewer
        self._checked_stamp: tuple[int, ...] | None = None
        self._unsaved: list[dict[str, Any]] | None = None
        self._group_id: str | None = None

    def check_queue(self) -> None:
        """Raise ``MapTriageError`` unless the queue's file is still the queue that was opened."""
        stamp = file_stamp(self._queue)
        if stamp is None or stamp != self._checked_stamp:
            if read_info(self._queue).queue_id != self._queue_id:
                raise MapTriageError("queue_replaced", path=self._queue)
            self._checked_stamp = stamp

    def record(self, row: dict[str, Any]) -> None:
        """Save a row, or keep it for the end of the open batch or group."""
        with self.batch() as rows:
            rows.append({**row, "group_id": self._group_id})

    @contextmanager
    def batch(self) -> Iterator[list[dict[str, Any]]]:
        """Yield the list of unsaved rows, and save them when the outermost block ends without an exception."""
        rows: list[dict[str, Any]] = [] if self._unsaved is None else self._unsaved
        outer, self._unsaved = self._unsaved, rows
        try:
            yield rows
        finally:
            self._unsaved = outer
        if rows and outer is None:
            self.check_queue()
            self.journal.append(self._queue_id, self.reviewer, lambda: self._stamped(rows))

    @contextmanager
    def group(self) -> Iterator[None]:
        """Give the rows of a block one group id. An exception drops them, even if an outer block catches it."""
        with self.batch() as rows:
            outer, start = self._group_id, len(rows)
            self._group_id = outer or str(uuid.uuid4())
            try:
                yield
            except BaseException:
                del rows[start:]
                raise
            finally:
                self._group_id = outer

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Hold the lock on the queue's journals, read them again, and save the block's rows before letting go."""
        self._require_saved()
        with journals_lock(self._queue):
            self.check_queue()
            self._history.refresh()
            with self.batch():
                yield

    @property
    def in_group(self) -> bool:
        """Whether a row that is recorded now becomes part of a group."""
        return self._group_id is not None

    def step(self, kind: str) -> Decision | None:
        """Append an ``undo`` or a ``redo`` row for the next row in turn, or for each row of its group.

        Returns:
            That row, or the last decision of that group, or None if there is nothing to undo or redo.
        """
        self._require_saved()
        self.check_queue()
        with suppress(MapTriageError):  # A colleague may have revoked something, but their journal never blocks undo.
            self._history.refresh()
        targets: list[Decision] = []

        def make_rows() -> list[Decision]:
            journals = self._history.journals.values()
            others = [row for item in journals if item is not self.journal for row in item.rows if row.target]
            targets[:] = (next_to_redo if kind == "redo" else next_to_undo)(self.journal.rows, others)
            return self._stamped([{"kind": kind, "target": row.decision_id} for row in targets])

        if self.journal.rows or self.journal.path.exists():
            self.journal.append(self._queue_id, self.reviewer, make_rows)
        return ([row for row in targets if row.kind in DECISIONS] or targets)[-1] if targets else None

    def reverse(self, kind: str, decision_id: str, details: dict[str, Any]) -> list[Decision]:
        """Append the ``revoke`` or ``restore`` rows for a row and the rest of its group, and return that group."""
        self._require_saved()
        self.check_queue()
        self._history.refresh()
        rows = self._history.rows()
        chosen = next((row for row in rows if row.decision_id == decision_id and not row.target), None)
        if chosen is None:
            raise MapTriageError("unknown_decision", path=self._queue, value=str(decision_id)[:60])
        if chosen.kind == "points":
            raise MapTriageError("points_are_final")
        step, state = group_of(chosen, rows), Reversals(rows)
        if decision_id in state.undone:
            raise MapTriageError("already_undone", value=decision_id, name=chosen.reviewer)
        if kind == "restore":
            if decision_id not in state.revoked:
                raise MapTriageError("not_revoked", value=decision_id)
            targets = [revocation for row in step for revocation in state.revoked.get(row.decision_id, ())]
        elif decision_id in state.revoked:
            raise MapTriageError("already_revoked", value=decision_id, name=state.revoked[decision_id][0].reviewer)
        else:
            targets = [row for row in step if state.in_effect(row)]
        with self.group():
            for row in targets:
                item = {"unit_id": row.unit_id, "point_id": row.point_id, "sheet": row.sheet}
                self.record({"kind": kind, "target": row.decision_id, **item, **details})
        return step

    def _require_saved(self) -> None:
        if self._unsaved is not None:
            raise MapTriageError("step_in_batch")

    def _stamped(self, rows: list[dict[str, Any]]) -> list[Decision]:
        """Turn rows into decisions with an id, the reviewer and a time.

        Corrections apply in order of time, so each time is later than all known ones, even if the clock went back.
        """
        self.check_queue()  # The wait for the journal's lock may have been long.
        tick, time = timedelta(microseconds=1), datetime.now(timezone.utc)
        if latest := self._history.latest_time():
            time = max(time, datetime.fromisoformat(latest) + tick)
        return [
            Decision(str(uuid.uuid4()), self.reviewer, (time + index * tick).isoformat("T", "microseconds"), **row)
            for index, row in enumerate(rows)
        ]
