"""Refitting the classifier after each click, fast enough to redraw the map and without sudden jumps."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..models.taught.classifier import Classifier
from .examples import Examples, Pool, balanced_subset
from .fitting import calibrate, prior_shift, regress
from .task import Task
from .tuning import Tuning, tune

_STEPS = (1.0, 0.5, 0.25, 0.1, 0.0)
"""The fractions of the way to the unrestricted fit that are tried after a click, in order."""
_LEAST_TRUST = 0.02
_TYPICAL_VARIANCE = 0.4
"""The GP's usual variance at a new sample. With this much extra noise, the sample has half of its effect."""
_ESTABLISHED = 3
"""A class with fewer samples is still being introduced, so its clicks may change any amount."""
_RETUNE_GROWTH = 1.15
_POOL_CELLS = 2000
_UNDO_DEPTH = 50


@dataclass(frozen=True)
class _State:
    """A fit, with all that the next one starts from. ``trust`` gives each sample's effect, from 0 to 1."""

    samples: Mapping[Hashable, Examples]
    trust: Mapping[Hashable, float]
    tuning: Tuning
    shift: Tensor
    classifier: Classifier | None
    pool_classes: Tensor | None


class InteractiveFit:
    """A classifier that follows a changing set of samples.

    A click on an error is a hard case, and fitting it in full can spoil more of the map than it mends. So once there
    are ``anchor_from`` samples, a single point may change the class of at most ``anchor_limit`` of the pool. It still
    acts around its own place, and gains its full effect over the next clicks. The fit therefore tends to the one that
    ``fitting.fit`` gives. Lines, polygons and the first points of a class are not held back.

    Args:
        task: The classes and features. Its settings should be ``hyperparameters.INTERACTIVE``.
        pool: Cells of all the photos, as in ``FeatureCache.pool``.
    """

    def __init__(self, task: Task, pool: Pool) -> None:
        self.task, self._pool = task, pool[:_POOL_CELLS]
        self._target, self._tuned_on = Tuning.initial(task), 0
        self._history: deque[_State] = deque(maxlen=_UNDO_DEPTH)
        self._history.append(self._fit({}, anchored=False))

    @property
    def classifier(self) -> Classifier | None:
        """The current classifier, or None if there is neither a sample nor a base model that keeps a class."""
        return self._history[-1].classifier

    def update(self, samples: Mapping[Hashable, Examples]) -> Classifier | None:
        """Refit to ``samples``, which holds each sample's examples under any id, and return the classifier.

        Pass all samples each time, in the order in which they were made. A sample that changes needs a new id. Going
        back to a recent set of samples, as undo does, restores exactly the map that it had.
        """
        samples = {key: examples for key, examples in samples.items() if len(examples)}
        state = next((state for state in reversed(self._history) if state.samples.keys() == samples.keys()), None)
        if state is not self._history[-1]:
            self._history.append(state or self._fit(samples, self._is_one_more_click(samples)))
        return self.classifier

    def _is_one_more_click(self, samples: Mapping[Hashable, Examples]) -> bool:
        earlier = self._history[-1].samples
        added = [examples for key, examples in samples.items() if key not in earlier]
        if len(added) != 1 or len(added[0]) != 1 or len(samples) != len(earlier) + 1:
            return False
        label = int(added[0].labels)
        of_class = sum(int(examples.labels[0]) == label for examples in earlier.values())
        is_established = of_class >= _ESTABLISHED or label in self.task.kept
        return is_established and len(earlier) >= self.task.settings.anchor_from

    def _fit(self, samples: Mapping[Hashable, Examples], anchored: bool) -> _State:
        task, pool = self.task, self._pool
        if not samples:
            nothing = Examples(pool.features[:0], pool.places[:0], *torch.zeros((2, 0), dtype=torch.long))
            base = regress(task, nothing, self._target) if task.inherited().any() else None
            return _State({}, {}, self._target, torch.zeros(task.classes), base, None)
        examples, owners = _joined(samples, task.settings.max_centres)
        if not self._tuned_on / _RETUNE_GROWTH < len(samples) < self._tuned_on * _RETUNE_GROWTH:
            self._target, self._tuned_on = tune(task, examples), len(samples)
        calibration, last = calibrate(task, examples, self._target), self._history[-1]
        trusted = torch.tensor([last.trust.get(key, _LEAST_TRUST) for key in samples])
        scale = last.classifier.scale if last.classifier else torch.tensor(calibration.scale)
        shift = None
        for step in _STEPS:
            trust, tuning = trusted + step * (1 - trusted), Tuning(last.tuning.logs.lerp(self._target.logs, step))
            classifier = regress(task, examples, tuning, _TYPICAL_VARIANCE * (1 / trust[owners] - 1).clamp(min=0))
            scores = classifier.scores(pool.features, pool.places)
            shift = prior_shift(task, examples, calibration, scores) if shift is None else shift
            moved = last.shift.lerp(shift, step)
            scaled = scale + step * (calibration.scale - scale)
            classifier = replace(classifier, scale=scaled, bias=classifier.bias + moved)
            classes = classifier.logits(scores).argmax(dim=1)
            if not anchored or last.pool_classes is None:
                break
            if (classes != last.pool_classes).float().mean() <= task.settings.anchor_limit:
                break
        return _State(samples, dict(zip(samples, trust.tolist())), tuning, moved, classifier, classes)


def _joined(samples: Mapping[Hashable, Examples], count: int) -> tuple[Examples, Tensor]:
    """Return up to ``count`` of the samples' examples, and the position of the sample that each comes from."""
    examples = Examples.join(list(samples.values()))
    owners = torch.repeat_interleave(torch.tensor([len(each) for each in samples.values()]))
    groups = owners * (int(examples.groups.max()) + 1) + examples.groups
    rows = balanced_subset(examples.labels.numpy(), groups.numpy(), count)
    return replace(examples, groups=groups)[rows], owners[rows]
