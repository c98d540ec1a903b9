"""Saves a team lead's word on an open item: whose decision holds, the lead's own, or that it may stay as it is."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import MapTriageError
from ..review.api import Review
from ..store.decision import CORRECTIONS, Decision
from ..store.history import Conflict, find_conflicts, verdict_of
from ..store.reversals import group_of
from ..store.team_events import named_ids
from .open_items import OpenItem, find_open_items
from .records import ReviewRecords, listed


class Settlement:
    """The ways to settle one item. Each must be used inside ``Review.exclusive`` and ``Review.group``.

    Raises:
        MapTriageError: The item is no longer as the lead saw it.
    """

    def __init__(self, review: Review, records: ReviewRecords, item: OpenItem, note: str) -> None:
        self._review, self._records, self._item, self._note = review, records, item, note
        ids = set(item.decision_ids)
        self._rows = [row for row in records.decisions if row.decision_id in ids]
        overlaps = [Conflict(None, None, self._rows)] if item.reason == "overlap" and len(self._rows) == 2 else []
        if item not in find_open_items(records, overlaps):
            raise MapTriageError("item_changed")

    def keep(self, name: str) -> None:
        """Let one person's decisions hold, and overrule those that differ.

        A later correction that overlaps earlier work already applies there, so keeping it overrules nothing.
        """
        sides = {side.reviewer.casefold(): self._rows_of(side.reviewer) for side in self._item.sides}
        if (kept := sides.get(name.strip().casefold())) is None:
            raise MapTriageError("unknown_side", name=name, names=listed([x.reviewer for x in self._item.sides]))
        if self._item.reason == "overlap":
            differing = [] if kept[0] is self._rows[-1] else self._rows[-1:]
        else:
            others = (x for x in sides.values() if verdict_of(x) != verdict_of(kept) or find_conflicts([*kept, *x]))
            differing = [row for rows in others for row in rows]
        self._record(self._with_their_groups(differing), accept=not differing)

    def leave(self) -> None:
        """Accept that an item stays unsure or wrong."""
        self._refuse_disagreement()
        self._record([], accept=True)

    def call_correct(self) -> None:
        """Call a unit correct as the map now shows it, with all sides' corrections, and overrule other verdicts."""
        if self._item.reason == "overlap":
            raise MapTriageError("overlap_needs_choice")
        if self._item.unit_id is None:
            raise MapTriageError("settle_how")
        fixes = [row for row in self._rows if row.kind in CORRECTIONS]
        self._review.decide(self._item.unit_id, "corrected" if fixes else "correct", note=self._note)
        if self._item.reason == "conflict":
            verdicts = [row for row in self._rows if row.kind == "verdict" and row.verdict != "unsure"]
            self._record(verdicts, accept=False, unmarked=fixes)
        else:
            self._record([row for row in self._rows if row.verdict == "wrong"], accept=False)

    def give_class(self, label: int | str, map_seen: bool) -> None:
        """Relabel a whole unit or answer a point, and overrule every other sure decision on it.

        A shape or an object may reach beyond the unit, so its correction stays on the map, beneath the new class.
        """
        item, code = self._item, self._records.info.legend.code_of(label)
        if item.reason == "overlap":
            raise MapTriageError("overlap_needs_choice")
        staying = [row for row in self._rows if row.kind in ("shape", "object")]
        overruled = [row for row in self._rows if row.verdict != "unsure" and row not in staying]
        if item.point_id is not None:
            # The answer takes the place in the audit's order of those that it settles.
            early = all(row.out_of_turn for row in self._rows)
            self._review.answer(item.point_id, code, map_seen=map_seen, out_of_turn=early, note=self._note)
        else:
            self._review.relabel(item.unit_id or 0, code, note=self._note)
        self._record(overruled, accept=False, unmarked=staying)

    def _with_their_groups(self, rows: list[Decision]) -> list[Decision]:
        """Add the rest of each correction that was saved as several rows, as replacing an outline is.

        The patches of Fix similar are a group too, but each stands on its own.
        """
        grouped = (row for row in rows if row.kind in CORRECTIONS and row.origin != "similar")
        mates = (mate for row in grouped for mate in group_of(row, self._records.corrections))
        return list({row.decision_id: row for row in (*rows, *mates)}.values())

    def _rows_of(self, name: str) -> list[Decision]:
        return [row for row in self._rows if row.reviewer.casefold() == name.casefold()]

    def _refuse_disagreement(self) -> None:
        if self._item.reason in ("conflict", "overlap"):
            raise MapTriageError("conflict_needs_choice" if self._item.reason == "conflict" else "overlap_needs_choice")

    def _record(self, overruled: list[Decision], accept: bool, unmarked: Sequence[Decision] = ()) -> None:
        item, out = self._item, {row.decision_id for row in (*overruled, *unmarked)}
        kept = [row.decision_id for row in self._rows if row.decision_id not in out]
        earlier = (event for event in self._records.events if event.kind == "settlement")
        data = {
            "overruled": sorted(row.decision_id for row in overruled),
            "unmarked": sorted(row.decision_id for row in unmarked),
            "corrections": sum(row.kind in CORRECTIONS for row in overruled),
            "kept": kept if out or item.reason == "overlap" else [],
            "accepted": kept if accept else [],
            "replaces": [event.decision_id for event in earlier if out & named_ids([event], "kept")],
        }
        self._review.record_event("settlement", data, unit_id=item.unit_id, point_id=item.point_id, note=self._note)
