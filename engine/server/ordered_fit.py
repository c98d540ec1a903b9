"""An interactive fit that takes new samples one at a time, so that the same samples give the same map."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from ..models.taught.classifier import Classifier
from ..progress import Progress
from ..teaching.examples import Examples, Pool
from ..teaching.interactive import InteractiveFit
from ..teaching.task import Task

_REPLAYED = 60
"""The most samples that are taken one at a time. Each costs a fit, so any before them are taken together."""


class OrderedFit:
    """Feeds an ``InteractiveFit``, whose map depends on the steps in which it gets its samples.

    Several samples come at once after quick clicks, and all of them after a reopening or a restart of the server.
    """

    def __init__(self, task: Task, pool: Pool) -> None:
        self._fit = InteractiveFit(task, pool)
        self._keys: list[Hashable] = []

    def update(self, samples: Mapping[Hashable, Examples], progress: Progress) -> Classifier | None:
        """Refit as ``InteractiveFit.update`` does. If it is cancelled, the next call goes on from where it was."""
        keys, known = list(samples), len(self._keys)
        if keys[:known] == self._keys:
            for count in progress.over(range(max(known + 1, len(keys) - _REPLAYED), len(keys))):
                self._keys = keys[:count]
                self._fit.update({key: samples[key] for key in self._keys})
        self._keys = keys
        return self._fit.update(samples)
