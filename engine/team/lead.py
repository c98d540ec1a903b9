"""``Team``, the public API with which a team lead follows a review, and reassigns, reopens and settles its items."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..errors import MapTriageError
from ..files.paths import AnyPath, absolute
from ..options.team import ReassignOptions, ReopenOptions
from ..review.state import ReviewState
from .changes import KINDS, LeadChange, lead_changes
from .concerns import Concern
from .figures import TeamFigures, team_figures
from .open_items import OpenItem, find_open_items
from .overlaps import OverlapFinder
from .reassigning import Takers, plan_reassignment
from .records import ReviewRecords
from .reopening import plan_reopening
from .settling import Settlement


class Team:
    """A team lead's access to a review: everyone's figures, the items that wait for the lead, and the lead's changes.

    Every change is appended to the lead's own journal, deletes nothing, and can be taken back. It is worked out from
    all journals as they are at that moment, while other leads wait, so two leads who act at once lose nothing.

    Args:
        queue: The path of the queue's GeoPackage.
        lead: The lead's name, as for ``Review``.

    Raises:
        MapTriageError: The name is invalid, or the queue or one of its journals cannot be read.
    """

    def __init__(self, queue: AnyPath, lead: str = "lead") -> None:
        self._review = ReviewState(absolute(queue), lead)
        self._overlaps = OverlapFinder()

    @classmethod
    def of(cls, review: ReviewState) -> Team:
        """Return the team of a review that is already open, with its reviewer as the lead.

        Args:
            review: The open review. Its journals are shared, and not read a second time.

        Returns:
            The team.
        """
        team = cls.__new__(cls)
        team._review, team._overlaps = review, OverlapFinder()
        return team

    def figures(self) -> TeamFigures:
        """Read the journals again, and return the progress, pace, yield and concerns of each person and sheet.

        Returns:
            The same figures as the report has.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        self._review.refresh()
        return team_figures(self._records())

    def open_items(self) -> list[OpenItem]:
        """Read the journals again, and return the items that wait for a lead.

        Returns:
            The conflicts, then the overlaps, then the unsure items, and then the units that are wrong and not fixed.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        self._review.refresh()
        records = self._records()
        return find_open_items(records, self._overlaps.find(records))

    def changes(self) -> list[LeadChange]:
        """Read the journals again, and return the changes of all leads that are in effect.

        Returns:
            The changes, oldest first.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        return lead_changes(self._review.events(*KINDS))

    def reassign(self, **options: Any) -> LeadChange:
        """Move open items to other people.

        Args:
            **options: ``to``, ``reviewer``, ``sheet``, ``items``, ``share``, ``count``, ``new`` and ``note``, as for
                the job ``reassign``.

        Returns:
            What was moved.

        Raises:
            MapTriageError: A name or a sheet is unknown, no item or too few match, or the journal cannot be written.
        """
        settings = ReassignOptions(lead=self._review.reviewer, undo=False, **options)
        with self._change() as records:
            source = {"reviewer": records.require_person(settings.reviewer)} if settings.reviewer.strip() else {}
            for data in plan_reassignment(records, settings):
                self._review.record_event("assignment", data | source, note=settings.note)
        return self._last_change()

    def reopen(self, reviewer: str, **options: Any) -> LeadChange:
        """Open one person's decided items again. Their verdicts stay in their journal, but are no longer in effect.

        Args:
            reviewer: The person's name.
            **options: ``only``, ``sheet``, ``corrections``, ``to``, ``new`` and ``note``, as for the job ``reopen``.

        Returns:
            What was reopened.

        Raises:
            MapTriageError: A name or a sheet is unknown, no decision matches, or the journal cannot be written.
        """
        settings = ReopenOptions(lead=self._review.reviewer, undo=False, reviewer=reviewer, **options)
        with self._change() as records:
            takers = Takers(records, settings.to, settings.new, settings.lead, settings.only == "answers")
            data = plan_reopening(records, settings)
            self._review.record_event("reopening", data, note=settings.note)
            for moved in takers.deal(data["units"], data["points"]) if settings.to else ():
                self._review.record_event("assignment", moved)
        return self._last_change()

    def settle(
        self,
        item: OpenItem,
        *,
        keep: str | None = None,
        correct: bool = False,
        to: int | str | None = None,
        map_seen: bool = False,
        note: str = "",
    ) -> LeadChange:
        """Settle an open item in one of three ways. With none of them, an unsure or wrong item is accepted as it is.

        Overruled decisions stay in their journals but are no longer in effect, so their corrections leave the map.

        Args:
            item: One of ``open_items``.
            keep: The name of the person whose decision holds.
            correct: Call a unit correct as the map now shows it. In a conflict, this keeps all sides' corrections.
            to: The class of the whole unit, or the class that you see at the audit point. Shapes that were drawn at the
                unit stay on the map outside it.
            map_seen: Whether you have seen the map at that audit point.
            note: Your reason.

        Returns:
            The change.

        Raises:
            MapTriageError: The item has been settled or decided again meanwhile, the way does not suit it, or the
                journal cannot be written.
        """
        if (keep is not None) + bool(correct) + (to is not None) > 1:
            raise MapTriageError("settle_how")
        with self._change() as records:
            settlement = Settlement(self._review, records, item, note)
            if keep is not None:
                settlement.keep(keep)
            elif to is not None:
                settlement.give_class(to, map_seen)
            else:
                (settlement.call_correct if correct else settlement.leave)()
        return self._last_change()

    def clear(self, concern: Concern, note: str = "") -> LeadChange:
        """Record that the work under a concern is sound. It then counts again, and only later work is tested.

        Args:
            concern: A concern from ``figures``.
            note: What you checked.

        Returns:
            The change.

        Raises:
            MapTriageError: That work has been reopened meanwhile, or the journal cannot be written.
        """
        with self._change() as records:
            person, unit_ids = records.person(concern.reviewer), set(concern.unit_ids)
            work = [item for item in records.work if item.person == person and item.unit_id in unit_ids]
            if not work:
                raise MapTriageError("item_changed")
            cleared = {"cleared": [x.rows[-1].decision_id for x in work], "units": [x.unit_id for x in work]}
            self._review.record_event("settlement", {"reviewer": concern.reviewer, **cleared}, note=note)
        return self._last_change()

    def take_back(self, change_id: str, note: str = "") -> None:
        """Take back a change by any lead. What was decided since stays, and may then conflict with what comes back.

        Args:
            change_id: The id of one of ``changes``.
            note: Your reason.

        Raises:
            MapTriageError: No such change is in effect, or the journal cannot be written.
        """
        if change_id not in [change.change_id for change in self.changes()]:
            raise MapTriageError("nothing_to_take_back")
        self._review.revoke(change_id, note=note)

    def take_back_latest(self, kind: str, reviewer: str = "", note: str = "") -> LeadChange:
        """Take back the latest change of a kind.

        Args:
            kind: ``assignment``, ``reopening`` or ``settlement``.
            reviewer: Consider only the changes to this person's items.
            note: Your reason.

        Returns:
            The change that was taken back.

        Raises:
            MapTriageError: The name is unknown, no such change is in effect, or the journal cannot be written.
        """
        changes = [change for change in self.changes() if change.kind == kind]
        if reviewer.strip():
            name = self._records().require_person(reviewer).casefold()
            changes = [change for change in changes if (change.reviewer or "").casefold() == name]
        if not changes:
            raise MapTriageError("nothing_to_take_back")
        self.take_back(changes[-1].change_id, note)
        return replace(changes[-1], taken_back=True)

    def _records(self) -> ReviewRecords:
        return ReviewRecords(self._review.queue, self._review.info, self._review.rows())

    @contextmanager
    def _change(self) -> Iterator[ReviewRecords]:
        """Yield the review as it is now, and save the block's rows as one group before another lead can act."""
        with self._review.exclusive(), self._review.group():
            yield self._records()

    def _last_change(self) -> LeadChange:
        rows = self._review.own_rows
        return lead_changes(row for row in rows if row.group_id == rows[-1].group_id)[-1]
