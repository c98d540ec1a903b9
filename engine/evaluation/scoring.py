"""Scores one prediction source on the whole evaluation set, by adding up the results of its batches."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from ..errors import MapTriageError
from ..metrics import calibration, classification, error_detection
from ..options import EvaluateOptions
from ..progress import Progress
from .accumulators import PixelStats
from .batch_scoring import Scorer
from .batches import eval_set_batches
from .eval_set import EvalSet
from .prediction_source import PredictionSource
from .runner import ModelRunner


class Scores:
    """The accumulated results of one source, which ``run`` fills in. Only the example cells keep their pixels.

    ``losses``, ``top_k``, ``collectors`` and ``examples`` are as in ``BatchScores``, for the whole evaluation set.

    Attributes:
        entropy: The name of the entropy measure to report, which is the MC dropout one if the source has it.
        msp: The name of the maximum softmax probability measure to report, chosen likewise.
        review_measure: The measure that the paper's review analyses rank by.
        pooled: The fine statistics of all pixels.
        groups: The coarse statistics of each bootstrap group.
        regions: The finished metrics of each region. Fine statistics are too large to keep for each.
        far: The finished metrics of the sheets that are far from the training sheets, if there are any.
    """

    def __init__(self, source: PredictionSource, eval_set: EvalSet, options: EvaluateOptions) -> None:
        self.source, self.eval_set, self.options = source, eval_set, options
        measures = source.measures
        self.entropy = "mc_entropy" if "mc_entropy" in measures else "entropy"
        self.msp = "mc_msp" if "mc_msp" in measures else "msp"
        self.review_measure = options.measure if options.measure in measures else self.entropy
        self._scorer = scorer = Scorer(eval_set.legend, measures, self.review_measure, options)
        self.thresholds = scorer.accumulator.thresholds
        self.pooled = scorer.accumulator.empty()
        self.groups = [scorer.accumulator.empty(coarse=True) for _ in range(eval_set.group_count)]
        self._batch_scores = found = scorer.empty_scores()
        self.losses, self.top_k = found.losses, found.top_k
        self.collectors, self.examples = found.collectors, found.examples
        self.regions: dict[str, dict[str, Any]] = {}
        self.far: dict[str, Any] | None = None

    def run(self, runner: ModelRunner, progress: Progress) -> None:
        """Score every batch. If no pixel has both a label and a prediction, raise a ``MapTriageError``."""
        eval_set, accumulator = self.eval_set, self._scorer.accumulator
        far, batches = accumulator.empty(), eval_set_batches(eval_set)
        scored = zip(batches, runner.map_batches(self._scorer.score, self.source, eval_set, batches, progress))
        for region, members in groupby(scored, lambda pair: pair[0].region):
            total = accumulator.empty()
            for batch, (counts, groups, batch_scores) in members:
                for subset in (total, far) if batch.far else (total,):
                    subset.add(counts)
                for group, coarse in groups.items():
                    self.groups[group].add(coarse)
                self._batch_scores.merge(batch_scores)
            self.regions[region] = {**self.subset(total), "miou_present": classification.miou_present(total.matrix)}
            self.pooled.merge(total)
        if not self.pooled.confusion.any():
            raise MapTriageError("no_reference_labels", path=eval_set.tiles[0].label)
        self.far = self.subset(far) if any(eval_set.far) else None

    def subset(self, counts: PixelStats) -> dict[str, Any]:
        """Return the main metrics of the pixels in ``counts``."""
        return {
            "pixels": counts.confusion.sum(),
            **classification.overall(counts.matrix, self.eval_set.legend.background),
            "ece": calibration.ece(counts.bins(calibrated=False)),
            "auroc": {name: error_detection.auroc(counts.histogram(i)) for i, name in enumerate(self.source.measures)},
        }
