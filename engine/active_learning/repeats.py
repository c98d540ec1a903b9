"""The order of a queue from ``check``, in which repeats of one kind of false alarm sink after the first is rejected.

Two suspected changes are of one kind if they have the same mapped class and the same suggested class, and the more so
the more alike they look in the photo.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..store.queue_info import QueueInfo
from ..store.queue_items import UnitTable, reading
from ..store.unit_features import STORED_AS

APPEARANCE = tuple(f"appearance_{number}" for number in range(1, 7))
"""The unit features that say what a suspected change looks like. Two that are less than 1 apart look alike."""
WHOLE = "whole_object"
"""The unit feature that is 1 for a whole object of the map, and 0 for a part of one."""
_UNLIKE = 0.1
"""How much a decision counts for an item with the same two classes that looks quite different."""
_REJECTION_WEIGHT = 9.0
"""One rejection leaves an item that looks the same a tenth of its priority."""
_ACCEPTANCE_WEIGHT = 4.0
_LATEST = 200
"""The number of latest rejections, and of latest acceptances, that count. It bounds the time of a key press."""


def is_check_queue(info: QueueInfo) -> bool:
    """Return whether a queue was written by ``check``, so that its units are suspected changes."""
    return "min_change" in info.settings


def whole_object_units(queue: Path) -> set[int]:
    """Return the ids of the units of a queue from ``check`` that are whole objects of the map."""
    return set((np.flatnonzero(_stored(queue, [WHOLE])[0]) + 1).tolist())


class RepeatedAlarms:
    """The priorities of the suspected changes, given which of them reviewers have rejected and accepted.

    ``units`` must be all units of a queue from ``check``, in order of rank.
    """

    def __init__(self, queue: Path, info: QueueInfo, units: UnitTable) -> None:
        scores, suggested, *appearance = _stored(queue, ["score", "runner_up", *APPEARANCE])[:, units.ids - 1]
        self._scores, self._appearance = scores.astype(float), np.transpose(appearance)
        self._kinds = units.codes * (max(info.legend.codes) + 2) + suggested.astype(np.int64)

    def priorities(self, rejected: Sequence[int] | np.ndarray, accepted: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return each unit's priority, which is its stored score or less. The highest comes first.

        Args:
            rejected: The positions of the units where the map was right, oldest first.
            accepted: The positions of the units where it was wrong. They restore the priority of their kind.
        """
        if not len(rejected):
            return np.asarray(self._scores)
        support = 1 + _ACCEPTANCE_WEIGHT * self._likeness(accepted)
        return np.asarray(self._scores * support / (support + _REJECTION_WEIGHT * self._likeness(rejected)))

    def _likeness(self, positions: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return each unit's summed likeness to the units at ``positions``, which is up to 1 for each of them."""
        latest, total = np.asarray(positions, np.int64)[-_LATEST:], np.zeros(len(self._scores))
        for kind in np.unique(self._kinds[latest]):
            members = np.flatnonzero(self._kinds == kind)
            own, decided = self._appearance[members], self._appearance[latest[self._kinds[latest] == kind]]
            squares = (own**2).sum(axis=1)[:, None] + (decided**2).sum(axis=1) - 2 * own @ decided.T
            total[members] = _UNLIKE * len(decided) + (1 - _UNLIKE) * np.exp(-squares.clip(0, 20)).sum(axis=1)
        return total


def _stored(queue: Path, names: Sequence[str]) -> np.ndarray:
    """Return unit features of shape (name, unit), in order of unit id."""
    with reading(queue) as connection:
        stored = dict(connection.execute("SELECT name, data FROM unit_traits"))
    zeros = bytes(len(stored["score"]))
    return np.stack([np.frombuffer(stored.get(name, zeros), STORED_AS) for name in names])
