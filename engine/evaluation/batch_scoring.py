"""Predicting and scoring one lot. What comes back adds up over the lots, and is small enough to travel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rasterio.windows import Window
from scipy import ndimage

from ..datasets.labels import Labels, OpenTile
from ..geometry.boxes import Box, widened, within
from ..legend import NO_CLASS, Legend
from ..metrics import calibration, error_detection
from ..options import EvaluateOptions
from ..progress import Progress
from ..queues.policies import class_boundaries
from ..rasters.reading import window_of
from .accumulators import Accumulator, PixelStats, ScoredPixels, Sparse
from .batches import TileBatch
from .eval_set import Cell
from .prediction_source import Prediction, PredictionSource
from .rechunk import regroup
from .review_tiles import PixelPredictions, TileCollector

SWEEP = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


@dataclass(frozen=True)
class BatchScores:
    """All but the counts. ``losses`` has the sums of NLL and Brier score, before and after the temperature."""

    losses: np.ndarray
    leaders: dict[str, error_detection.TopK]
    collectors: list[TileCollector]
    pictures: dict[Cell, tuple[np.ndarray, np.ndarray]]

    def merge(self, other: BatchScores) -> None:
        self.losses[...] += other.losses
        for name, leaders in self.leaders.items():
            leaders.merge(other.leaders[name])
        for collector, theirs in zip(self.collectors, other.collectors):
            collector.merge(theirs)
        self.pictures.update(other.pictures)


class Scorer:
    def __init__(self, legend: Legend, measures: Sequence[str], review_measure: str, options: EvaluateOptions) -> None:
        self.legend, self.options = legend, options
        self._measures, self._review_measure = measures, review_measure
        thresholds = tuple(sorted({*SWEEP, options.background_threshold}))
        self.counter = Accumulator(len(legend), legend.background, thresholds, len(measures))
        self._spare: PixelStats | None = None
        """Empty counts from the last lot. New ones of this size are slow to touch."""

    def no_findings(self) -> BatchScores:
        sizes = (self.options.tile_size, True), (self.options.tile_size // 2, False)
        collectors = [TileCollector(size, self.legend, self._review_measure, detailed) for size, detailed in sizes]
        return BatchScores(np.zeros((2, 2)), {name: error_detection.TopK() for name in self._measures}, collectors, {})

    def score(
        self, source: PredictionSource, labels: Labels, lot: TileBatch, progress: Progress
    ) -> tuple[Sparse, dict[int, Sparse], BatchScores]:
        """The lot's counts, the coarse ones of each unit of resampling, and the rest."""
        sums, self._spare = _Sums(self, source, lot, self._spare or self.counter.empty()), None
        for (index, tile), part in progress.shares(list(lot.tiles.items())):
            with labels.open(tile) as opened:
                blocks = (sums.layers(block, opened) for block in source.predict(tile, opened.frame, part))
                for box, outer, layers in regroup(blocks, opened.frame.shape, self.options.tile_size):
                    inner = within(box, outer)
                    classes = layers[0].astype(np.uint8)
                    mapped = PixelPredictions(classes, class_boundaries(classes), dict(zip(self._measures, layers[3:])))
                    sums.add((index, box), mapped.part(inner), layers[(slice(1, 3), *inner)], opened)
        counts, self._spare = sums.counts.drain(), sums.counts
        return counts, {group: coarse.drain() for group, coarse in sums.groups.items()}, sums.findings


class _Sums:
    def __init__(self, scorer: Scorer, source: PredictionSource, lot: TileBatch, counts: PixelStats) -> None:
        self._scorer, self._source, self._lot = scorer, source, lot
        self._order = source.order(scorer.legend)
        self.counts, self.findings = counts, scorer.no_findings()
        self.groups: dict[int, PixelStats] = defaultdict(lambda: scorer.counter.empty(coarse=True))

    def layers(self, block: Prediction, opened: OpenTile) -> tuple[Window, np.ndarray]:
        """The class, the confidence before and after the temperature, and the measures."""
        source = self._source
        layers = np.zeros((3 + len(source.measures), *block.valid.shape), np.float32)
        layers[0] = NO_CLASS
        if block.probabilities is None:
            return block.window, layers
        before = block.probabilities[self._order]
        after = calibration.tempered(before, source.temperature) if source.temperature else before
        classes, labels = before.argmax(axis=0), opened.labels(block.window)
        self.findings.losses[...] += [
            calibration.losses(each, labels, block.valid & (labels != NO_CLASS)) for each in (before, after)
        ]
        layers[:3] = np.where(block.valid, classes, NO_CLASS), before.max(axis=0), after.max(axis=0)
        measures = block.measures
        if "risk" not in measures:
            # The sum of the other classes, which unlike 1 - p stays exact for a confident pixel.
            np.put_along_axis(after, classes[None], 0, axis=0)
            measures = {**measures, "risk": after.sum(axis=0)}
        for layer, name in zip(layers[3:], source.measures):
            layer[...] = measures[name]
        return block.window, layers

    def add(self, cell: Cell, mapped: PixelPredictions, confidence: np.ndarray, opened: OpenTile) -> None:
        labels, zone = _reference(opened, cell[1], self._scorer.options.boundary_width)
        scored = (mapped.classes != NO_CLASS) & (labels != NO_CLASS)
        group = self._lot.groups[cell]
        sureness, measures = ([layer[scored] for layer in part] for part in (confidence, mapped.measures.values()))
        pixels = ScoredPixels(labels[scored], mapped.classes[scored], sureness, measures, zone[scored])
        self._scorer.counter.add(pixels, self.counts, self.groups[group])
        wrong = pixels.reference != pixels.predicted
        for leaders, values in zip(self.findings.leaders.values(), measures):
            leaders.add(values, wrong)
        for collector in self.findings.collectors:
            collector.add((cell[0], *cell[1][:2]), group, mapped, labels, zone)
        if cell in self._lot.pictured:
            self.findings.pictures[cell] = mapped.classes.copy(), mapped.measures["risk"].copy()


def _reference(opened: OpenTile, box: Box, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A cell's labels, and which of them lie within ``width`` pixels of another class."""
    outer = widened(box, width, opened.frame.shape)
    labels = opened.labels(window_of(outer))
    zone = ndimage.maximum_filter(class_boundaries(labels), 2 * width - 1, mode="constant")
    return labels[within(box, outer)], zone[within(box, outer)]
