"""Keeps one reviewer's units in the active-learning order as decisions are made and undone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..active_learning.observed_errors import ObservedError, RepeatedConfusion, repeated_confusion
from ..active_learning.ranker import GPRanker, Ranking
from ..store.decision import Decision
from ..store.queue_items import UnitTable
from ..store.unit_features import read_unit_features
from .state import ReviewState
from .unit_overlaps import changed_in_units

SIMILAR_UNITS = 10
"""How many units a reviewer gets who asks for more units like those of a repeated confusion."""


class Reranker:
    """Passes the decisions on units to a ``GPRanker``, and turns its ranking into one reviewer's order.

    It learns from every reviewer's decisions on units, and never from audit points. ``units`` must be all units of the
    queue, and not only this reviewer's share.

    What accepted proposals have changed in a unit counts as an error that was found there, so that calling the unit
    correct afterwards does not teach that such units are right. An open unit moves back by as much as was repaired.
    """

    def __init__(self, review: ReviewState, units: UnitTable) -> None:
        self._review, self._units = review, units
        self._ranker = GPRanker(read_unit_features(review.queue, review.info, units))
        self._position_in_share = np.cumsum(units.mine) - 1
        # By unit id, the number of rows and the id of the last row that the ranker was given.
        self._learned_rows: dict[int, tuple[int, str]] = {}
        self._errors: dict[int, ObservedError | None] = {}
        self._reviewed = self._requested = np.zeros(0, np.int64)
        self._ranking = Ranking(self._reviewed)
        # By unit id, the accepted proposals' rows with the pixels that each changed in that unit.
        self._proposed: dict[int, list[Decision]] = defaultdict(list)
        self._repaired: np.ndarray | None = None
        self._replays, self._fixes_read = review.replays, 0

    def order(self) -> np.ndarray:
        """Learn from any changed decisions, and return the order as positions in this reviewer's share.

        The reviewed units come first, in the order of their review. Then come those that ``bring_forward`` chose, and
        then the other open units, best first.
        """
        self._learn_changes()
        mine, is_open = self._units.mine, self._open_mask()
        requested = self._requested[is_open[self._requested]]
        is_open[requested] = False
        self._ranking = self._ranker.rank(is_open, self._repaired)
        order = np.concatenate([self._reviewed[mine[self._reviewed]], requested, self._ranking.order])
        return order if len(order) == len(mine) else self._position_in_share[order]

    @property
    def decided(self) -> int:
        """The number of reviewed units at the start of the last order."""
        return int(self._units.mine[self._reviewed].sum())

    def expectation(self, unit_id: int) -> tuple[float | None, bool]:
        """Return a unit's expected error rate in the last order, if there is one, and whether it is the spot check."""
        position, ranking = int(self._units.find([unit_id])[0]), self._ranking
        return None if ranking.error_rates is None else float(
            ranking.error_rates[position]
        ), position == ranking.spot_check

    def repeated_confusion(self, unit_id: int) -> RepeatedConfusion | None:
        """Return the repeated confusion that a unit's errors belong to, if any.

        There is one only if the unit is the latest observed one of its class, and open units of that class remain.
        """
        code = int(self._units.codes[self._units.find([unit_id])[0]])
        for position, _ in self._latest_errors(code):
            if self._units.ids[position] == unit_id and (self._open_mask() & (self._units.codes == code)).any():
                return repeated_confusion(code, (error for _, error in self._latest_errors(code)))
            break
        return None

    def bring_forward(self, pattern: RepeatedConfusion) -> None:
        """Put the open units that are most similar to those of ``pattern`` first, from the next order on."""
        recent = zip(range(pattern.count), self._latest_errors(pattern.mapped))
        examples = [position for _, (position, error) in recent if error.corrected_shares.get(pattern.found)]
        among = self._open_mask() & (self._units.codes == pattern.mapped)
        true_class = self._review.info.legend.codes.index(pattern.found)
        self._requested = self._ranker.most_similar(examples, true_class, among)[:SIMILAR_UNITS]

    def _open_mask(self) -> np.ndarray:
        """Return a mask of the units in this reviewer's share that nobody has reviewed."""
        is_open = self._units.mine.copy()
        is_open[self._reviewed] = False
        return is_open

    def _latest_errors(self, code: int) -> Iterator[tuple[int, ObservedError]]:
        """Yield the position and the error of each observed unit of a class, newest first."""
        for position in self._reviewed[self._units.codes[self._reviewed] == code][::-1].tolist():
            if error := self._errors[position]:
                yield position, error

    def _read_proposals(self) -> None:
        """Share out the newly accepted proposals among their units, or all of them after an undo or a redo."""
        review = self._review
        if review.replays != self._replays:
            self._proposed.clear()
            self._repaired, self._replays, self._fixes_read = None, review.replays, 0
        for row in review.fixes.rows[self._fixes_read :]:
            changed = changed_in_units(row, review.info.queue_id) if row.origin == "similar" else {}
            for (key, pixels), position in zip(
                changed.items(), self._units.find(list(changed)).tolist() if changed else ()
            ):
                self._proposed[key].append(replace(row, changed_pixels=pixels))
                self._repaired = np.zeros(len(self._units.ids)) if self._repaired is None else self._repaired
                self._repaired[position] += pixels / max(1, self._units.pixels[position])
        self._fixes_read = len(review.fixes.rows)

    def _learn_changes(self) -> None:
        """Give the ranker the units whose decisions in effect have changed since the last call."""
        self._read_proposals()
        on_unit: dict[int, list[Decision]] = self._review.on_unit
        if self._proposed:
            on_unit = {key: [*self._proposed.get(key, ()), *rows] for key, rows in on_unit.items() if rows}
        current = {key: (len(rows), rows[-1].decision_id) for key, rows in on_unit.items() if rows}
        changed = [key for key, state in current.items() if self._learned_rows.get(key) != state]
        changed += self._learned_rows.keys() - current.keys()
        for key, position in zip(changed, self._units.find(changed).tolist()):
            self._errors[position] = self._ranker.learn(position, on_unit.get(key, ()))
        self._learned_rows, self._reviewed = current, self._units.find(list(current))
