"""One pass of one source over the cohort. It keeps counts by sheet and sums by review tile, and no pixels."""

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
    """``losses``, ``leaders``, ``collectors`` and ``pictures`` are the whole cohort's ``BatchScores``.

    ``regions`` and ``far`` hold finished figures, since exact counts are too large to keep for each subset.
    """

    def __init__(self, source: PredictionSource, cohort: EvalSet, options: EvaluateOptions) -> None:
        self.source, self.cohort, self.options = source, cohort, options
        measures = source.measures
        self.entropy = "mc_entropy" if "mc_entropy" in measures else "entropy"
        self.msp = "mc_msp" if "mc_msp" in measures else "msp"
        self.review_measure = options.measure if options.measure in measures else self.entropy
        self._scorer = scorer = Scorer(cohort.legend, measures, self.review_measure, options)
        self.thresholds = scorer.counter.thresholds
        self.pooled = scorer.counter.empty()
        self.groups = [scorer.counter.empty(coarse=True) for _ in range(cohort.group_count)]
        self._findings = found = scorer.no_findings()
        self.losses, self.leaders = found.losses, found.leaders
        self.collectors, self.pictures = found.collectors, found.pictures
        self.regions: dict[str, dict[str, Any]] = {}
        self.far: dict[str, Any] | None = None

    def run(self, bench: ModelRunner, progress: Progress) -> None:
        cohort, counter = self.cohort, self._scorer.counter
        far, lots = counter.empty(), eval_set_batches(cohort)
        scored = zip(lots, bench.over(self._scorer.score, self.source, cohort, lots, progress))
        for region, members in groupby(scored, lambda pair: pair[0].region):
            total = counter.empty()
            for lot, (counts, groups, findings) in members:
                for subset in (total, far) if lot.far else (total,):
                    subset.add(counts)
                for group, coarse in groups.items():
                    self.groups[group].add(coarse)
                self._findings.merge(findings)
            self.regions[region] = {**self.subset(total), "miou_present": classification.miou_present(total.matrix)}
            self.pooled.merge(total)
        if not self.pooled.confusion.any():
            raise MapTriageError("no_reference_labels", path=cohort.tiles[0].label)
        self.far = self.subset(far) if any(cohort.far) else None

    def subset(self, counts: PixelStats) -> dict[str, Any]:
        return {
            "pixels": counts.confusion.sum(),
            **classification.overall(counts.matrix, self.cohort.legend.background),
            "ece": calibration.ece(counts.bins(calibrated=False)),
            "auroc": {name: error_detection.auroc(counts.histogram(i)) for i, name in enumerate(self.source.measures)},
        }
