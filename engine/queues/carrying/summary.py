"""What became of an earlier review's decisions, as a result and as warnings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import MapTriageError
from ...progress import Progress
from ...store.history import audit_answers, replay, unit_verdicts
from ...store.journal import CORRECTIONS, Decision, is_named_for
from ...store.queue_items import read_unit_table
from ..new_queue import NewQueue
from .old_review import OldReview


@dataclass(frozen=True)
class CarryResult:
    """What a new queue took over from an earlier review. Whatever was left is still in that review's journals.

    Attributes:
        source: The earlier queue, which may be missing or damaged.
        corrections: The number of corrections that were carried over.
        corrections_left: The number of those that were not, because they would change nothing on the new map.
        verdicts: The number of reviewed units whose verdict was carried over.
        verdicts_left: The number of those whose verdict was not, because the unit or its mapped pixels differ.
        answers: The number of answered audit points that were carried over.
        answers_left: The number of those that were not, because they are no sample of the new map.
        assignments: ``none`` if neither queue is divided among reviewers, ``kept`` if both are divided alike,
            ``changed`` if they are not, and ``unknown`` if the earlier queue is lost.
        damaged_journals: The journals that could be read only in part.
        moved_to: The new path of the earlier queue, if its files had to make room for the new ones.
    """

    source: Path
    corrections: int
    corrections_left: int
    verdicts: int
    verdicts_left: int
    answers: int
    answers_left: int
    assignments: str
    damaged_journals: list[Path]
    moved_to: Path | None = None


def summarise(old: OldReview, new: NewQueue, rows: Sequence[Decision], identical: bool) -> CarryResult:
    """Count what ``rows`` keep of the review ``old``. ``identical`` says that the queues are known to be the same."""
    before, after = _counts(old.decisions), _counts(replay(rows)[0])
    left = [had - kept for had, kept in zip(before, after)]
    assignments = _assignments(old, new, identical, keeps_all=list(rows) == old.rows)
    counts = after[0], left[0], after[1], left[1], after[2], left[2]
    return CarryResult(old.queue, *counts, assignments, old.damaged_journals)


def _counts(decisions: Sequence[Decision]) -> tuple[int, int, int]:
    corrections = sum(row.kind in CORRECTIONS for row in decisions)
    return corrections, len(unit_verdicts(decisions)), len(audit_answers(decisions))


def _assignments(old: OldReview, new: NewQueue, identical: bool, keeps_all: bool) -> str:
    if not (old.info or identical):
        return "unknown"
    if any(row.kind == "assignment" for row in old.events):
        return "kept" if keeps_all else "changed"
    if not new.info.settings["reviewers"] and not (old.info and old.info.settings["reviewers"]):
        return "none"
    if identical or not old.info:
        return "kept"
    if not (old.intact and keeps_all and old.info.settings == new.info.settings):
        return "changed"
    # Units are dealt by rank, so the shares are the same only if the ranking is.
    ranking = read_unit_table(old.queue, (), "").ids
    return "kept" if np.array_equal(ranking, new.units["unit_id"]) else "changed"


def warn_of_losses(result: CarryResult, old: OldReview, attached: Sequence[Path], progress: Progress) -> None:
    """Warn of every verdict, answer, assignment and journal that did not pass to the new queue.

    ``attached`` are the journals that were the new queue's already.
    """
    path = result.source
    for journal in result.damaged_journals:
        found = old.journals[journal]
        progress.warn(MapTriageError("carry_damaged", path=journal, cause=found.problem, count=len(found.rows)))
    for journal in old.stamps:
        if journal not in (*old.journals, *attached) and is_named_for(journal, path):
            progress.warn(MapTriageError("foreign_journal", path=journal))
    present = {(found.reviewer or "").casefold() for found in old.journals.values()}
    if absent := [x for x in (old.info.settings["reviewers"] if old.info else ()) if x.casefold() not in present]:
        progress.warn(MapTriageError("carry_no_journal", path=path, names=", ".join(absent)))
    if result.verdicts_left:
        progress.warn(MapTriageError("carry_verdicts", path=path, count=result.verdicts_left, kept=result.verdicts))
    if result.answers_left:
        progress.warn(MapTriageError("carry_answers", path=path, count=result.answers_left, kept=result.answers))
    if result.assignments in ("changed", "unknown"):
        progress.warn(MapTriageError("carry_assignments", path=path))
    if result.moved_to:
        progress.warn(MapTriageError("carry_moved", path=path, other=result.moved_to))
