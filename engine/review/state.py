"""An in-memory index of the decisions in effect, updated incrementally so that a long review stays fast."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..store.absent_journals import misnamed_journals, missing_journals
from ..store.decision import CORRECTIONS, EVENTS, Decision
from ..store.history import is_on_unit, replay, suggested_for, verdict_of
from ..store.queue_items import Unit
from .api import Review
from .correction_index import CorrectionIndex
from .feature_attributes import MapFeature
from .net_change import NetChanges
from .writer import polygon_wkb


class ReviewState(Review):
    """A ``Review`` that keeps the decisions in effect, of all reviewers, indexed in memory.

    Attributes:
        info: The queue's record.
        fixes: The corrections, indexed by location.
        net_changes: What they have changed in each unit. A session gives it the reader of the original map.
        on_unit: The decisions on each unit, by unit id.
        unit_verdicts: The verdict on each reviewed unit, in the order in which they were first reviewed.
        answer_rows: The audit answers in order of time.
        indexed_rows: All rows as of the last ``catch_up``, in order of time. A rebuild replaces this list.
        replays: How often the index was rebuilt from the start, so that a caller can tell when to rebuild its own.
    """

    def __init__(self, queue: Path, reviewer: str) -> None:
        super().__init__(queue, reviewer)
        self.info = self._info
        self.fixes = CorrectionIndex(self.info)
        self.net_changes = NetChanges(self.queue, self.info, self.fixes, None)
        self.on_unit: dict[int, list[Decision]] = defaultdict(list)
        self.unit_verdicts: dict[int, str] = {}
        self.answer_rows: list[Decision] = []
        self.indexed_rows: list[Decision] = []
        self.replays = 0
        self._events: dict[str, list[Decision]] = defaultdict(list)
        self._with_suggestion: set[int] = set()
        self._read: dict[Path, tuple[int, str]] = {}
        self._latest = ""
        self.catch_up()

    @property
    def own_rows(self) -> list[Decision]:
        """Every row of this reviewer's journal, including events, reversals and what is no longer in effect."""
        return self._journal.rows

    @property
    def journal(self) -> Path:
        """The path of this reviewer's journal, which may not exist yet."""
        return self._journal.path

    @property
    def revision(self) -> object:
        """A value that changes whenever a row of any journal is read or written."""
        return self._history.revision

    def rows(self) -> list[Decision]:
        """Return every known row of all journals, in order of time. The disk is not read."""
        return self._history.rows()

    def reviewer_names(self) -> list[str]:
        """Return everyone who has a share of the queue or a journal, in alphabetical order."""
        journals = (journal.reviewer for journal in self._history.journals.values())
        names = {name.casefold(): name for name in (*journals, *self.shares.names) if name}
        return [names[key] for key in sorted(names)]

    def unit(self, unit_id: int) -> Unit:
        """Read one unit. ``MapTriageError`` is raised if the queue lacks it, or has been replaced by another."""
        return self._unit(unit_id)

    def feature(self, unit: Unit) -> MapFeature | None:
        """Return the polygon map's feature that a unit belongs to, with its known edits, or None if there is none."""
        return self._feature(unit, self._events["attributes"])

    def is_suspected_part(self, unit: Unit) -> bool:
        """Return whether a unit is a change that ``check`` suspects in only a part of one of the map's objects."""
        return self._is_suspected_part(unit)

    def edit_feature(self, unit_id: int, feature: MapFeature, values: Mapping[str, Any]) -> None:
        """Do as ``edit_attributes`` for the ``feature`` that the reviewer saw, whatever verdict has come since."""
        self._edit_feature(unit_id, feature, values, {})

    def relabel_similar(self, wkb: bytes, sheet: int, old: int, new: int, changed_pixels: int, extra: str) -> None:
        """Record one change of an accepted proposal. It names no unit, and so marks none as reviewed."""
        self._correct(
            "shape", wkb, new, old, "similar", None, {"changed_pixels": changed_pixels}, sheet=sheet, extra=extra
        )

    def relabel_suggested(self, unit: Unit, wkb: bytes, new: int, only: int | None, changed_pixels: int | None) -> None:
        """Record a suggestion that was accepted at a unit. It does not mark that unit as reviewed."""
        details, extra = {"changed_pixels": changed_pixels}, json.dumps({"for_unit": unit.unit_id})
        self._correct("shape", polygon_wkb(wkb), new, only, "suggested", None, details, sheet=unit.sheet, extra=extra)

    def refresh(self) -> bool:
        """Read the journals from the disk again, update the index, and return whether anything changed."""
        self._refresh()
        return self.catch_up()

    def known_events(self, *kinds: str) -> list[Decision]:
        """Return the events of these kinds that are in effect, oldest first, as of the last ``catch_up``."""
        return sorted((row for kind in kinds for row in self._events[kind]), key=lambda row: (row.time, row.reviewer))

    def rejections(self, unit_id: int) -> list[Decision]:
        """Return the events by which any reviewer has rejected a suggestion for a unit."""
        return [row for row in self._events["rejection"] if row.unit_id == unit_id]

    def journal_notices(self) -> list[MapTriageError]:
        """Return the warnings about colleagues' journals that are missing, that clash or that are misnamed."""
        missing = missing_journals(self.queue, self.info, self._history, besides=self.reviewer)
        return missing + self.audit_plan.notices + misnamed_journals(self.queue, self.info, self._history)

    def catch_up(self) -> bool:
        """Index the journal rows that are in memory but not yet indexed, and return whether anything changed.

        One new decision or group is simply added. Several, a reversal, a reopening or a settlement, a row out of time
        order or a replaced journal file cause the index to be rebuilt.
        """
        new: list[Decision] = []
        swapped = False
        for path, journal in self._history.journals.items():
            count, last = self._read.pop(path, (0, ""))
            swapped |= count > 0 and [row.decision_id for row in journal.rows[count - 1 : count]] != [last]
            new += journal.rows[count:]
            if journal.rows:
                self._read[path] = len(journal.rows), journal.rows[-1].decision_id
        if not (new or swapped):
            return False
        if (
            swapped
            or len({row.group_id or row.decision_id for row in new}) > 1
            or any(row.target or row.kind in ("reopening", "settlement") for row in new)
            or new[0].time <= self._latest
        ):
            indexes = (
                self.fixes,
                self.on_unit,
                self.unit_verdicts,
                self.answer_rows,
                self._events,
                self._with_suggestion,
            )
            for index in indexes:
                index.clear()
            self.indexed_rows = self._history.rows()
            decisions, events = replay(self.indexed_rows)
            new = decisions + events
            self.replays += 1
        else:
            self.indexed_rows += new
        self._latest = self._history.latest_time()
        for row in new:
            self._add(row)
        return True

    def _add(self, row: Decision) -> None:
        if row.kind == "answer":
            self.answer_rows.append(row)
        elif row.kind in CORRECTIONS:
            self.fixes.rows.append(row)
        elif row.kind in EVENTS:
            self._events[row.kind].append(row)
        if (unit_id := row.unit_id) is not None and is_on_unit(row):
            self.on_unit[unit_id].append(row)
        elif (unit_id := suggested_for(row)) is not None:
            self._with_suggestion.add(unit_id)
        if unit_id is not None and (rows := self.on_unit.get(unit_id)):
            self.unit_verdicts[unit_id] = verdict_of(rows, unit_id in self._with_suggestion)

    def _verdict_on(self, unit: Unit) -> str | None:
        return self.unit_verdicts.get(unit.unit_id)

    def _look_for_events(self) -> None:
        """Do nothing, since this class reads the disk only in ``refresh``."""
