"""Predicts and scores one batch of tiles.

The results can be added up over the batches, and are small enough to send back from a cluster's worker.
"""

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
from .rechunk import rechunk
from .review_tiles import PixelPredictions, ReviewTileCollector

SWEEP = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
"""The confidence thresholds of the threshold sweep in Table 8."""


@dataclass(frozen=True)
class BatchScores:
    """The results of one batch or several, other than their ``PixelStats``.

    Attributes:
        losses: Sums with the axes temperature (before, after) and loss (NLL, Brier score).
        top_k: The most uncertain pixels by each measure.
        collectors: The review tiles at the full tile size, and at half of it.
        examples: The predicted classes and the risk of the cells that the example figures show.
    """

    losses: np.ndarray
    top_k: dict[str, error_detection.TopK]
    collectors: list[ReviewTileCollector]
    examples: dict[Cell, tuple[np.ndarray, np.ndarray]]

    def merge(self, other: BatchScores) -> None:
        """Add the results of ``other`` in place."""
        self.losses[...] += other.losses
        for name, top_k in self.top_k.items():
            top_k.merge(other.top_k[name])
        for collector, theirs in zip(self.collectors, other.collectors):
            collector.merge(theirs)
        self.examples.update(other.examples)


class Scorer:
    """Scores batches of tiles for one prediction source. ``score`` is the task that a worker runs.

    ``review_measure`` is the one of ``measures`` by which the paper's review analyses rank tiles.
    """

    def __init__(self, legend: Legend, measures: Sequence[str], review_measure: str, options: EvaluateOptions) -> None:
        self.legend, self.options = legend, options
        self._measures, self._review_measure = measures, review_measure
        thresholds = tuple(sorted({*SWEEP, options.background_threshold}))
        self.accumulator = Accumulator(len(legend), legend.background, thresholds, len(measures))
        self._spare: PixelStats | None = None
        """The previous batch's zeroed arrays. They are reused, because the first writes to new ones are slow."""

    def empty_scores(self) -> BatchScores:
        """Return the ``BatchScores`` of no pixels."""
        sizes = (self.options.tile_size, True), (self.options.tile_size // 2, False)
        collectors = [
            ReviewTileCollector(size, self.legend, self._review_measure, detailed) for size, detailed in sizes
        ]
        return BatchScores(np.zeros((2, 2)), {name: error_detection.TopK() for name in self._measures}, collectors, {})

    def score(
        self, source: PredictionSource, labels: Labels, batch: TileBatch, progress: Progress
    ) -> tuple[Sparse, dict[int, Sparse], BatchScores]:
        """Predict and score a batch.

        Returns its fine ``PixelStats`` and the coarse ones of each bootstrap group, all in sparse form, and its
        other results.
        """
        sums, self._spare = _BatchTotals(self, source, batch, self._spare or self.accumulator.empty()), None
        for (index, tile), part in progress.shares(list(batch.tiles.items())):
            with labels.open(tile) as opened:
                blocks = (sums.layers(block, opened) for block in source.predict(tile, opened.base_raster, part))
                for box, outer, layers in rechunk(blocks, opened.base_raster.shape, self.options.tile_size):
                    inner = within(box, outer)
                    classes = layers[0].astype(np.uint8)
                    predictions = PixelPredictions(
                        classes, class_boundaries(classes), dict(zip(self._measures, layers[3:]))
                    )
                    sums.add((index, box), predictions.part(inner), layers[(slice(1, 3), *inner)], opened)
        counts, self._spare = sums.counts.drain(), sums.counts
        return counts, {group: coarse.drain() for group, coarse in sums.groups.items()}, sums.batch_scores


class _BatchTotals:
    """The running totals of the batch that is being scored."""

    def __init__(self, scorer: Scorer, source: PredictionSource, batch: TileBatch, counts: PixelStats) -> None:
        self._scorer, self._source, self._lot = scorer, source, batch
        self._order = source.class_order(scorer.legend)
        self.counts, self.batch_scores = counts, scorer.empty_scores()
        self.groups: dict[int, PixelStats] = defaultdict(lambda: scorer.accumulator.empty(coarse=True))

    def layers(self, block: Prediction, opened: OpenTile) -> tuple[Window, np.ndarray]:
        """Add a block's losses to the totals, and return its window and its stacked layers.

        The layers are the class index, the confidence before and after temperature scaling, and then the measures.
        """
        source = self._source
        layers = np.zeros((3 + len(source.measures), *block.valid.shape), np.float32)
        layers[0] = NO_CLASS
        if block.probabilities is None:
            return block.window, layers
        before = block.probabilities[self._order]
        after = calibration.apply_temperature(before, source.temperature) if source.temperature else before
        classes, labels = before.argmax(axis=0), opened.labels(block.window)
        self.batch_scores.losses[...] += [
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

    def add(self, cell: Cell, predictions: PixelPredictions, confidence: np.ndarray, opened: OpenTile) -> None:
        """Compare a cell's predictions with its labels, and add the outcome to the totals."""
        labels, zone = _reference(opened, cell[1], self._scorer.options.boundary_width)
        scored = (predictions.classes != NO_CLASS) & (labels != NO_CLASS)
        group = self._lot.groups[cell]
        confidences, measures = (
            [layer[scored] for layer in part] for part in (confidence, predictions.measures.values())
        )
        pixels = ScoredPixels(labels[scored], predictions.classes[scored], confidences, measures, zone[scored])
        self._scorer.accumulator.add(pixels, self.counts, self.groups[group])
        wrong = pixels.reference != pixels.predicted
        for top_k, values in zip(self.batch_scores.top_k.values(), measures):
            top_k.add(values, wrong)
        for collector in self.batch_scores.collectors:
            collector.add((cell[0], *cell[1][:2]), group, predictions, labels, zone)
        if cell in self._lot.example_cells:
            self.batch_scores.examples[cell] = predictions.classes.copy(), predictions.measures["risk"].copy()


def _reference(opened: OpenTile, box: Box, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a cell's labels, and a mask of those that lie within ``width`` pixels of another class."""
    outer = widened(box, width, opened.base_raster.shape)
    labels = opened.labels(window_of(outer))
    zone = ndimage.maximum_filter(class_boundaries(labels), 2 * width - 1, mode="constant")
    return labels[within(box, outer)], zone[within(box, outer)]
