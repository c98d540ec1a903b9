"""The audit's rules in a review: when a point is due, how its answer is flagged, and when its class is revealed.

Points are asked in the sample's random order, whichever units have been reviewed. The answers so far are therefore a
random sample at any moment. An answer that is not blind is flagged but still counts: the reviewed places are the
riskiest ones, so leaving them out would bias the sample.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice, takewhile

from ..store.decision import Decision
from ..store.queue_items import AuditPoint
from .progress_stats import fixes_at
from .state import ReviewState

MAX_SKIPPED_POINTS = 3
"""How many audit points in a row may be skipped. An answer after more than these is out of turn."""


def point_is_due(review: ReviewState, every: int, counted_from: str) -> bool:
    """Return whether this reviewer has reviewed ``every`` - 1 units since their last answer.

    Only their own latest work counts, so neither a colleague's decisions nor a long run of units builds up a backlog of
    points. Units that were reviewed until the time ``counted_from`` are left out.
    """
    answers = (row.time for row in reversed(review.answer_rows) if row.reviewer == review.reviewer)
    start = max(next(answers, ""), counted_from)
    first_rows = (review.on_unit[unit_id][0] for unit_id in reversed(review.unit_verdicts))
    own = (row for row in takewhile(lambda row: row.time > start, first_rows) if row.reviewer == review.reviewer)
    return len(list(islice(own, every - 1))) == every - 1


def is_out_of_turn(
    review: ReviewState, point_ids: Iterable[int], point_id: int, is_open: Callable[[int], bool], strict: bool
) -> bool:
    """Return whether an answer at a point would be ahead of the audit's order.

    Args:
        review: The decisions so far.
        point_ids: The reviewer's points, in the audit's order.
        point_id: The point that is being answered.
        is_open: Tells by its key, which is the negative of its id, whether a point is still waiting for an answer.
        strict: Whether the point was reached in a way that depends on its place, such as a filter. It is then out of
            turn while any earlier point is open. Otherwise a few may be skipped: that is the auditor's choice, and
            must not delay every later answer.
    """
    earlier = [-key for key in takewhile(lambda key: key != point_id, point_ids)]
    if strict:
        return any(map(is_open, earlier))
    in_turn = {row.point_id for row in review.answer_rows if not row.out_of_turn}
    return sum(map(is_open, takewhile(lambda key: -key not in in_turn, reversed(earlier)))) > MAX_SKIPPED_POINTS


def points_to_reveal(row: Decision, held: list[int], unit_is_open: bool) -> list[int]:
    """Return the ids of the audit points whose mapped class may be revealed after the decision ``row``.

    ``held`` are the answered points that wait for the decision's unit, or for the unit of its point.
    """
    is_part = row.kind == "shape"
    if row.point_id is None:  # After a correction of a part, the unit is not finished yet.
        return [] if is_part else held
    if row.point_id not in held:
        return [row.point_id] if row.kind == "answer" else []
    return [] if unit_is_open else held[held.index(row.point_id) + is_part :]


def has_corrected(review: ReviewState, point: AuditPoint) -> bool:
    """Return whether one of this reviewer's corrections covers a point, whichever unit it was made for."""
    fixes = fixes_at(review, point, lambda row: row.reviewer == review.reviewer)
    return any(fix.shape.cover((0, 0, 1, 1)).any() for fix in fixes)
