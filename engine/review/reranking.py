"""Keeps one reviewer's units in the active-learning order as decisions are made and undone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from ..active_learning.observed_errors import ObservedError, RepeatedConfusion, repeated_confusion
from ..active_learning.ranker import GPRanker, Ranking, Repairs
from ..active_learning.repeats import RepeatedAlarms, is_check_queue
from ..store.decision import Decision
from ..store.queue_items import UnitTable
from ..store.unit_features import read_unit_features
from .change_counts import UnitChange
from .state import ReviewState

SIMILAR_UNITS = 10
"""How many units a reviewer gets who asks for more units like those of a repeated confusion."""
_UNCHANGED = UnitChange()


class Reranker:
    """Passes the decisions on units to a ``GPRanker``, and turns its ranking into one reviewer's order.

    It learns from every reviewer's decisions on units, and never from audit points. ``units`` must be all units of the
    queue, and not only this reviewer's share.

    The error of a reviewed unit is its net change, whichever corrections made it. So a unit that a neighbour's fix has
    repaired, and that is then called correct, does not teach that such units are right. An open unit moves back by as
    much as was repaired.

    The units of a queue from ``check`` are suspected changes, which are ordered by ``RepeatedAlarms`` instead.
    """

    def __init__(self, review: ReviewState, units: UnitTable) -> None:
        self._review = review
        self._ranker = GPRanker(read_unit_features(review.queue, review.info, units))
        self._alarms = RepeatedAlarms(review.queue, review.info, units) if is_check_queue(review.info) else None
        self.set_share(units)
        # By unit id, the number of rows and the id of the last row that the ranker was given.
        self._learned_rows: dict[int, tuple[int, str]] = {}
        self._errors: dict[int, ObservedError | None] = {}
        self._reviewed = self._requested = np.zeros(0, np.int64)
        self._ranking = Ranking(self._reviewed)
        self._repairs = Repairs(np.zeros(len(units.ids)), np.zeros(len(units.ids)))
        self._followed: tuple[list[Decision], int] = [], 0
        self._touched_read = 0

    def set_share(self, units: UnitTable) -> None:
        """Take the same units with another mask of the reviewer's share."""
        self._units, self._position_in_share = units, np.cumsum(units.mine) - 1

    def order(self) -> np.ndarray:
        """Learn from any changed decisions, and return the order as positions in this reviewer's share.

        The reviewed units come first, in the order of their review. Then come those that ``bring_forward`` chose, and
        then the other open units, best first.
        """
        self._learn_changes()
        mine, is_open = self._units.mine, self._open_mask()
        requested = self._requested[is_open[self._requested]]
        is_open[requested] = False
        if self._alarms:
            self._ranking = self._rank_alarms(self._alarms, is_open)
        else:
            self._ranking = self._ranker.rank(is_open, self._repairs)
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
        In a queue from ``check`` there is none, since every unit is expected to be another class.
        """
        if self._alarms:
            return None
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

    def _rank_alarms(self, alarms: RepeatedAlarms, is_open: np.ndarray) -> Ranking:
        """Order the open suspected changes. Those that were called correct or rejected are the false alarms."""
        verdicts, find = self._review.unit_verdicts, self._units.find
        reviewed = np.array(list(verdicts.values()), object)
        is_real = (reviewed == "corrected") | (reviewed == "wrong") | (self._repairs.changed[self._reviewed] > 0)
        rejected = dict.fromkeys(row.unit_id or 0 for row in self._review.known_events("rejection"))
        undecided = find([key for key in rejected if key and key not in verdicts])
        false_alarms = np.concatenate([self._reviewed[(reviewed == "correct") & ~is_real], undecided])
        priorities = alarms.priorities(false_alarms, self._reviewed[is_real]) * (1 - self._repairs.covered)
        positions = np.flatnonzero(is_open)
        return Ranking(positions[np.argsort(-priorities[positions], kind="stable")])

    def _learn_changes(self) -> None:
        """Give the ranker the units whose decisions in effect or whose net change differ from the last call's."""
        on_unit, net = self._review.on_unit, self._review.net_changes
        net.measure()
        changed = list({*self._follow_decisions(), *net.touched[self._touched_read :]})
        unmeasured, self._touched_read = net.unmeasured() if changed else set(), len(net.touched)
        for key, position in zip(changed, self._units.find(changed).tolist()):
            change, pixels = net.units.get(key) or _UNCHANGED, max(1, int(self._units.pixels[position]))
            self._repairs.changed[position] = min(1, sum(change.classes.values()) / pixels)
            self._repairs.covered[position] = min(1, change.covered / pixels)
            measured = None if key in unmeasured else change.classes
            self._errors[position] = self._ranker.learn(position, on_unit.get(key, ()), measured)

    def _follow_decisions(self) -> list[int]:
        """Update the reviewed units, and return the ids of those whose rows differ from the last call's.

        Unless the review has rebuilt its index, only the new rows are looked at.
        """
        on_unit, rows, (known, count) = self._review.on_unit, self._review.indexed_rows, self._followed
        keys: Iterable[int] = [row.unit_id or 0 for row in rows[count:]] if rows is known else on_unit
        current = {key: (len(own), own[-1].decision_id) for key in keys if (own := on_unit.get(key))}
        changed = [key for key, state in current.items() if self._learned_rows.get(key) != state]
        if rows is known:
            new = self._units.find([key for key in current if key not in self._learned_rows])
            self._reviewed = np.concatenate([self._reviewed, new])
            self._learned_rows.update(current)
        else:
            changed += self._learned_rows.keys() - current.keys()
            self._learned_rows, self._reviewed = current, self._units.find(list(self._review.unit_verdicts))
        self._followed = rows, len(rows)
        return changed
