"""Saves a reviewer's decisions to their journal, one at a time, in batches or in groups, and undoes and redoes them."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..store.history import History, replay
from ..store.journal import Decision
from ..store.journal_files import file_stamp
from ..store.queue_info import read_info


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

    def step(self, kind: str) -> Decision | None:
        """Append an ``undo`` or a ``redo`` row for the next decision in turn, or for each decision of its group.

        Returns:
            That decision, or the last one of that group, or None if there is nothing to undo or redo.
        """
        if self._unsaved is not None:
            raise MapTriageError("step_in_batch")
        self.check_queue()
        targets: list[Decision] = []

        def make_rows() -> list[Decision]:
            stack = replay(self.journal.rows)[kind == "redo"]
            group_id = stack[-1].group_id if stack else None
            targets[:] = [row for row in stack if row.group_id == group_id] if group_id else stack[-1:]
            return self._stamped([{"kind": kind, "target": row.decision_id} for row in targets])

        if self.journal.rows or self.journal.path.exists():
            self.journal.append(self._queue_id, self.reviewer, make_rows)
        return targets[-1] if targets else None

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
