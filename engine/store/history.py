"""The union of a queue's journals: what stands after undo and redo, and where reviewers disagree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ..errors import MapTriageError
from ..files.paths import unreadable
from .journal import CORRECTIONS, PATTERN, Decision, Journal, is_named_for, journal_path, queue_stem


class History:
    """Journals belong to a queue by its id, so renaming the queue or copying a journal loses and doubles nothing."""

    def __init__(self, queue: Path, queue_id: str) -> None:
        self._queue, self._queue_id = queue, queue_id
        self.journals: dict[Path, Journal] = {}
        self.refresh()

    def refresh(self) -> None:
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
                # One that names no queue here may be this queue's, from before it was renamed.
                if named_for_queue or path in self.journals or not path.with_name(f"{queue_stem(path)}.gpkg").exists():
                    raise
                continue
            if journal.queue_id == self._queue_id:
                self.journals[path] = journal
            elif journal.queue_id and named_for_queue:
                raise MapTriageError("foreign_journal", path=path)

    def journal_of(self, reviewer: str) -> Journal:
        """The reviewer's journal, which may not exist yet. Letter case does not make another reviewer."""
        path = journal_path(self._queue, reviewer)
        own = [item for item in self.journals.values() if (item.reviewer or "").casefold() == reviewer.casefold()]
        return self.journals.get(path) or next(iter(own), None) or self.journals.setdefault(path, Journal(path))

    def rows(self, wanted: Callable[[Decision], object] | None = None) -> list[Decision]:
        unique = {row.decision_id: row for journal in self.journals.values() for row in filter(wanted, journal.rows)}
        return sorted(unique.values(), key=lambda row: (row.time, row.reviewer))

    def latest_time(self) -> str:
        return max((journal.rows[-1].time for journal in self.journals.values() if journal.rows), default="")


def replay(rows: Iterable[Decision]) -> tuple[list[Decision], list[Decision]]:
    """The decisions that stand, in order, and those undone since the last new one, which redo takes from the end."""
    made: dict[str, Decision] = {}
    undone: set[str] = set()
    redoable: list[str] = []
    for row in rows:
        if row.target is None:
            made[row.decision_id] = row
            redoable.clear()
        elif row.kind == "undo":
            undone.add(row.target)
            redoable.append(row.target)
        else:
            undone.discard(row.target)
            redoable = [key for key in redoable if key != row.target]
    return [row for key, row in made.items() if key not in undone], [made[key] for key in redoable if key in made]


@dataclass(frozen=True)
class Conflict:
    """Reviewers who disagree on a unit, on an audit point or, with neither, where their corrections overlap."""

    unit_id: int | None
    point_id: int | None
    decisions: list[Decision]


def _by_reviewer(decisions: Iterable[Decision], key: str) -> dict[int, list[list[Decision]]]:
    grouped: dict[int, dict[str, list[Decision]]] = defaultdict(lambda: defaultdict(list))
    for decision in decisions:
        grouped[getattr(decision, key)][decision.reviewer.casefold()].append(decision)
    return {item: list(rows.values()) for item, rows in grouped.items()}


def is_on_unit(row: Decision) -> bool:
    """A fix at an audit point is no review of the unit around it."""
    return row.unit_id is not None and row.point_id is None


def verdict_of(rows: Sequence[Decision]) -> str:
    """Calling a unit correct after fixing it leaves it corrected."""
    fixed = rows[-1].verdict == "correct" and any(row.kind in CORRECTIONS for row in rows)
    return "corrected" if fixed else str(rows[-1].verdict)


def unit_verdicts(decisions: Iterable[Decision]) -> dict[int, str]:
    """The latest verdict on each reviewed unit, in the order in which they were first reviewed."""
    rows: dict[int, list[Decision]] = defaultdict(list)
    for row in filter(is_on_unit, decisions):
        rows[row.unit_id or 0].append(row)
    return {unit_id: verdict_of(own) for unit_id, own in rows.items()}


def audit_answers(decisions: Iterable[Decision]) -> dict[int, int | None]:
    """The class seen at each answered point. It is None where the auditor was unsure, or two disagree."""
    answers = {}
    for point_id, reviewers in _by_reviewer((row for row in decisions if row.kind == "answer"), "point_id").items():
        seen = {rows[-1].new_class for rows in reviewers} - {None}
        answers[point_id] = seen.pop() if len(seen) == 1 else None
    return answers


def find_conflicts(decisions: Sequence[Decision]) -> list[Conflict]:
    """Being unsure conflicts with nothing, and nor does finding a unit wrong that another has fixed."""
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
