"""The merged history of a queue's journals: the decisions in effect after all reversals, and conflicts among them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ..errors import MapTriageError
from ..files.paths import unreadable
from ..files.review_guard import may_belong_to
from .decision import DECISIONS, EVENTS
from .journal import CORRECTIONS, PATTERN, Decision, Journal, is_named_for, journal_path
from .queue_info import QueueInfo
from .queue_items import largest_ids
from .reversals import rows_in_effect
from .team_events import apply_team_events


class History:
    """All journals of one queue, which are found in the queue's folder.

    A journal belongs to a queue by the queue's id, so renaming the queue loses no decision and copying a journal
    doubles none. With the queue's ``info``, a row about something that the queue lacks counts as damage.
    """

    def __init__(self, queue: Path, queue_id: str, info: QueueInfo | None = None) -> None:
        self._queue, self._queue_id, self._info = queue, queue_id, info
        self._checked_rows: dict[Path, int] = {}
        self.journals: dict[Path, Journal] = {}
        self.refresh()

    def refresh(self) -> None:
        """Find new journals, and read the rows that were added to the known ones.

        Raises:
            MapTriageError: The folder or a journal that may be this queue's cannot be read, or a journal that is named
                for this queue belongs to another.
        """
        queue = self._queue
        try:
            paths = sorted(
                path for path in queue.parent.iterdir() if fnmatch(path.name, PATTERN) and path.name[:2] != "._"
            )
        except OSError as error:
            raise unreadable(queue.parent, error) from error
        for path in paths:
            journal = self.journals.get(path) or Journal(path)
            named_for_queue = is_named_for(path, queue)
            try:
                journal.refresh()
            except MapTriageError:
                found = journal.queue_id
                may_be_own = found == self._queue_id if found else may_belong_to(path, queue, self._queue_id)
                if named_for_queue or path in self.journals or may_be_own:
                    raise
                continue
            if journal.queue_id == self._queue_id:
                self._check_against_queue(journal)
                self.journals[path] = journal
            elif journal.queue_id and named_for_queue:
                raise MapTriageError("foreign_journal", path=path)

    def _check_against_queue(self, journal: Journal) -> None:
        """Refuse new rows that cannot be about this queue, which is how some damage to format version 1 shows.

        A later version may name audit points that were added in another journal, which need not be here.
        """
        start = self._checked_rows.get(journal.path, 0)
        if self._info is None or start == len(journal.rows):
            return
        last_unit, last_point = largest_ids(self._queue)
        codes, sheets = {None, *self._info.legend.codes}, {None, *range(len(self._info.sources))}
        for number, row in enumerate(journal.rows[start:], start + 1):
            has_point = (row.point_id or 0) >= 0 and (journal.has_checksums or (row.point_id or 0) <= last_point)
            has_item = 0 <= (row.unit_id or 0) <= last_unit and has_point
            if not (has_item and {row.new_class, row.from_class} <= codes and row.sheet in sheets):
                cause = f"row {number} names a unit, point, class or sheet that the queue does not have"
                raise MapTriageError("bad_journal", path=journal.path, cause=cause)
        self._checked_rows[journal.path] = len(journal.rows)

    def journal_of(self, reviewer: str) -> Journal:
        """Return a reviewer's journal, whose file may not exist yet. Names are compared without letter case."""
        path = journal_path(self._queue, reviewer)
        own = [item for item in self.journals.values() if (item.reviewer or "").casefold() == reviewer.casefold()]
        return self.journals.get(path) or next(iter(own), None) or self.journals.setdefault(path, Journal(path))

    def rows(self) -> list[Decision]:
        """Return the rows of all journals, once each and in order of time."""
        return _merged(journal.rows for journal in self.journals.values())

    def relabellings(self, unit_id: int, object_id: int | None) -> list[Decision]:
        """Return the decisions in effect that relabel this whole unit or its object, without a search of all rows."""
        rows = [row for journal in self.journals.values() for row in journal.relabellings(unit_id, object_id)]
        if not rows:
            return []
        return apply_team_events(replay(self._with_reversals(rows))[0], self.events("reopening", "settlement"))

    def events(self, *kinds: str) -> list[Decision]:
        """Return the events of these kinds that are in effect, in order of time and without a search of all rows."""
        rows = [row for journal in self.journals.values() for kind in kinds for row in journal.events(kind)]
        return replay(self._with_reversals(rows))[1]

    def _with_reversals(self, rows: list[Decision]) -> list[Decision]:
        """Return ``rows`` and every row of any journal that bears on whether they are in effect, in order of time."""
        found = {row.decision_id: row for row in rows}
        while rows:
            steps = (x for row in rows for item in self.journals.values() for x in item.reversals_of(row.decision_id))
            rows = [step for step in steps if step.decision_id not in found]
            found.update((row.decision_id, row) for row in rows)
        return _merged([found.values()])

    @property
    def revision(self) -> tuple[tuple[int, str], ...]:
        """A value that changes whenever a row is read or written."""
        return tuple((len(item.rows), item.rows[-1].decision_id) for item in self.journals.values() if item.rows)

    def latest_time(self) -> str:
        """Return the time of the newest row, or an empty string if there is none."""
        return max((journal.rows[-1].time for journal in self.journals.values() if journal.rows), default="")


def _merged(journals: Iterable[Iterable[Decision]]) -> list[Decision]:
    unique = {row.decision_id: row for rows in journals for row in rows}
    return sorted(unique.values(), key=lambda row: (row.time, row.reviewer))


def replay(rows: Iterable[Decision]) -> tuple[list[Decision], list[Decision]]:
    """Apply the reversals and a team lead's reopening and settling among ``rows``, which are in order of time.

    Returns:
        The decisions in effect and the events in effect, each in order.
    """
    standing = rows_in_effect(rows)
    events = [row for row in standing if row.kind in EVENTS]
    return apply_team_events([row for row in standing if row.kind in DECISIONS], events), events


def events_in(rows: Iterable[Decision], *kinds: str) -> list[Decision]:
    """Return the events of these kinds that are in effect among all rows of a review, in order of time."""
    return [row for row in rows_in_effect(rows) if row.kind in kinds]


@dataclass(frozen=True)
class Conflict:
    """A disagreement between reviewers.

    It is about a unit or an audit point. If both ids are None, it is about a correction that overlaps another
    reviewer's work.

    Attributes:
        unit_id: The unit that they disagree on, or None.
        point_id: The audit point that they disagree on, or None.
        decisions: For a unit or a point, the last decision on it of each reviewer. Otherwise, the decisions that
            overlap.
    """

    unit_id: int | None
    point_id: int | None
    decisions: list[Decision]


def _by_reviewer(decisions: Iterable[Decision], key: str) -> dict[int, list[list[Decision]]]:
    """Group decisions by their field ``key``, and then into one list for each reviewer."""
    grouped: dict[int, dict[str, list[Decision]]] = defaultdict(lambda: defaultdict(list))
    for decision in decisions:
        grouped[getattr(decision, key)][decision.reviewer.casefold()].append(decision)
    return {item: list(rows.values()) for item, rows in grouped.items()}


def is_on_unit(row: Decision) -> bool:
    """Return whether a row reviews a unit. A fix at an audit point does not, and nor does a reopened correction."""
    return row.unit_id is not None and row.point_id is None and row.verdict is not None


def suggested_for(row: Decision) -> int | None:
    """Return the unit at which an accepted suggestion was shown. Such a row names no unit, since it reviews none."""
    unit_id = row.data.get("for_unit") if row.origin == "suggested" and row.unit_id is None else None
    return unit_id if isinstance(unit_id, int) else None


def verdict_of(rows: Sequence[Decision], has_suggestion: bool = False) -> str:
    """Return the verdict of the rows on one unit.

    A unit that is called correct stays corrected if it has a fix, or if a suggestion was accepted there.
    """
    fixed = rows[-1].verdict == "correct" and (has_suggestion or any(row.kind in CORRECTIONS for row in rows))
    return "corrected" if fixed else str(rows[-1].verdict)


def unit_verdicts(decisions: Iterable[Decision]) -> dict[int, str]:
    """Return the latest verdict on each reviewed unit, by id, in the order in which they were first reviewed."""
    rows: dict[int, list[Decision]] = defaultdict(list)
    with_suggestion = set()
    for row in decisions:
        if is_on_unit(row):
            rows[row.unit_id or 0].append(row)
        else:
            with_suggestion.add(suggested_for(row))
    return {unit_id: verdict_of(own, unit_id in with_suggestion) for unit_id, own in rows.items()}


def audit_answers(decisions: Iterable[Decision]) -> dict[int, int | None]:
    """Return the class code that was seen at each answered audit point, by id.

    Each reviewer's last answer counts. The code is None if all of them were unsure, or if two gave different classes.
    """
    answers = {}
    for point_id, reviewers in _by_reviewer((row for row in decisions if row.kind == "answer"), "point_id").items():
        classes = {rows[-1].new_class for rows in reviewers} - {None}
        answers[point_id] = classes.pop() if len(classes) == 1 else None
    return answers


def find_conflicts(decisions: Sequence[Decision]) -> list[Conflict]:
    """Return the units and audit points on which reviewers disagree.

    A unit is in conflict if one reviewer calls it correct and another does not, or if two correct it to different
    classes. Being unsure conflicts with nothing, and nor does calling a unit wrong that another reviewer has fixed.
    """
    conflicts = []
    for unit_id, reviewers in _by_reviewer(filter(is_on_unit, decisions), "unit_id").items():
        verdicts = {verdict_of(rows) for rows in reviewers}
        fixes = {frozenset(row.new_class for row in rows if row.kind in CORRECTIONS) for rows in reviewers}
        if ("correct" in verdicts and verdicts & {"corrected", "wrong"}) or len(fixes - {frozenset()}) > 1:
            conflicts.append(Conflict(unit_id, None, [rows[-1] for rows in reviewers]))
    for point_id, reviewers in _by_reviewer((row for row in decisions if row.kind == "answer"), "point_id").items():
        if len({rows[-1].new_class for rows in reviewers} - {None}) > 1:
            conflicts.append(Conflict(None, point_id, [rows[-1] for rows in reviewers]))
    return conflicts
