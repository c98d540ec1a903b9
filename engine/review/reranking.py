"""Keeping one reviewer's walk in the learner's order, as the journals grow and shrink."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..active_learning.observed_errors import ObservedError, RepeatedConfusion, repeated_confusion
from ..active_learning.ranker import GPRanker, Ranking
from ..store.queue_items import UnitTable
from ..store.unit_features import read_unit_features
from .state import ReviewState

LOOK_ALIKES = 10
"""How many units a reviewer gets who asks for more like a pattern."""


class Reranker:
    """It learns from every reviewer's decisions on units, and never sees an audit point. ``units`` are all of them."""

    def __init__(self, review: ReviewState, units: UnitTable) -> None:
        self._review, self._units = review, units
        self._learner = GPRanker(read_unit_features(review.queue, review.info, units))
        self._among_mine = np.cumsum(units.mine) - 1
        self._taken: dict[int, tuple[int, str]] = {}
        self._findings: dict[int, ObservedError | None] = {}
        self._reviewed = self._asked_for = np.zeros(0, np.int64)
        self._ranking = Ranking(self._reviewed)

    def order(self) -> np.ndarray:
        """Positions in this reviewer's share: the reviewed units as they came, and then the others, best first."""
        self._catch_up()
        mine, waiting = self._units.mine, self._waiting()
        asked_for = self._asked_for[waiting[self._asked_for]]
        waiting[asked_for] = False
        self._ranking = self._learner.rank(waiting)
        order = np.concatenate([self._reviewed[mine[self._reviewed]], asked_for, self._ranking.order])
        return order if len(order) == len(mine) else self._among_mine[order]

    @property
    def decided(self) -> int:
        """How many units of this reviewer's share led the last order, as reviewed."""
        return int(self._units.mine[self._reviewed].sum())

    def expectation(self, unit_id: int) -> tuple[float | None, bool]:
        """The share of a unit that is now expected to be wrong, and whether it comes next for what it may teach."""
        position, ranking = int(self._units.find([unit_id])[0]), self._ranking
        return None if ranking.shares is None else float(ranking.shares[position]), position == ranking.probe

    def pattern(self, unit_id: int) -> RepeatedConfusion | None:
        """The pattern that a unit's errors belong to, if it was the last of its class and more are waiting."""
        code = int(self._units.codes[self._units.find([unit_id])[0]])
        for position, _ in self._latest(code):
            if self._units.ids[position] == unit_id and (self._waiting() & (self._units.codes == code)).any():
                return repeated_confusion(code, (finding for _, finding in self._latest(code)))
            break
        return None

    def bring_forward(self, pattern: RepeatedConfusion) -> None:
        """The next order starts with the units that are most like those of the pattern."""
        recent = zip(range(pattern.count), self._latest(pattern.mapped))
        examples = [position for _, (position, finding) in recent if finding.became.get(pattern.found)]
        among = self._waiting() & (self._units.codes == pattern.mapped)
        found = self._review.info.legend.codes.index(pattern.found)
        self._asked_for = self._learner.look_alikes(examples, found, among)[:LOOK_ALIKES]

    def _waiting(self) -> np.ndarray:
        waiting = self._units.mine.copy()
        waiting[self._reviewed] = False
        return waiting

    def _latest(self, code: int) -> Iterator[tuple[int, ObservedError]]:
        for position in self._reviewed[self._units.codes[self._reviewed] == code][::-1].tolist():
            if finding := self._findings[position]:
                yield position, finding

    def _catch_up(self) -> None:
        """Only the units whose standing rows have changed are read again."""
        on_unit = self._review.on_unit
        now = {key: (len(rows), rows[-1].decision_id) for key, rows in on_unit.items() if rows}
        changed = [key for key, state in now.items() if self._taken.get(key) != state]
        changed += self._taken.keys() - now.keys()
        for key, position in zip(changed, self._units.find(changed).tolist()):
            self._findings[position] = self._learner.learn(position, on_unit.get(key, ()))
        self._taken, self._reviewed = now, self._units.find(list(now))
