"""One pass of one source over the cohort. It keeps counts by sheet and sums by review tile, and no pixels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from rasterio.windows import Window
from scipy import ndimage

from ..datasets.labels import Labels, OpenTile
from ..datasets.tiles import Tile
from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..options import EvaluateOptions
from ..progress import Progress
from ..queues.policies import class_boundaries
from ..rasters.reading import open_raster, window_of
from ..review.shapes import within
from ..training.temperature import fit_temperature, sample, warn_at_bound
from . import agreement, detection, reliability
from .cells import Box, regroup, widened
from .cohort import Cell, Cohort
from .counts import Counter, Counts, Pixels
from .review_tiles import Mapped, TileCollector
from .sources import Prediction, Source

SWEEP = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


def fitted_temperature(
    source: Source, tiles: Sequence[Tile], labels: Labels, legend: Legend, progress: Progress
) -> float:
    order, pixels, scored_pixels = source.order(legend), 0, 0
    for tile in tiles:
        with open_raster(tile.path) as frame:
            pixels += frame.width * frame.height

    def labelled() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        nonlocal scored_pixels
        for tile, part in progress.shares(tiles):
            with labels.open(tile) as opened:
                for block in source.predict(tile, opened.frame, part):
                    reference = opened.labels(block.window)
                    scored = block.valid & (reference != NO_CLASS)
                    if block.probabilities is not None:
                        scored_pixels += scored.sum()
                        yield block.probabilities[order][:, scored], reference[scored]
        if not scored_pixels:
            raise MapTriageError("empty_partition", partition="val", path=tiles[0].label)

    temperature = fit_temperature(*sample(labelled(), pixels))
    warn_at_bound(temperature, progress)
    return temperature


class Scores:
    """``losses`` has the sums of NLL and Brier score, before and after the temperature.

    ``regions`` and ``far`` hold finished figures, since exact counts are too large to keep for each subset.
    """

    def __init__(self, source: Source, cohort: Cohort, options: EvaluateOptions) -> None:
        self.source, self.cohort, self.options = source, cohort, options
        legend, measures = cohort.legend, source.measures
        self.entropy = "mc_entropy" if "mc_entropy" in measures else "entropy"
        self.msp = "mc_msp" if "mc_msp" in measures else "msp"
        self.review_measure = options.measure if options.measure in measures else self.entropy
        self.thresholds = tuple(sorted({*SWEEP, options.background_threshold}))
        self._order = source.order(legend)
        self._counter = Counter(len(legend), legend.background, self.thresholds, len(measures))
        self.pooled = self._counter.empty()
        self.groups = [self._counter.empty(coarse=True) for _ in range(cohort.group_count)]
        self.leaders = {name: detection.Leaders() for name in measures}
        self.losses = np.zeros((2, 2))
        self.regions: dict[str, dict[str, Any]] = {}
        self.far: dict[str, Any] | None = None
        self.pictures: dict[Cell, tuple[np.ndarray, np.ndarray]] = {}
        sizes = (options.tile_size, True), (options.tile_size // 2, False)
        self.collectors = [TileCollector(size, legend, self.review_measure, detailed) for size, detailed in sizes]

    def run(self, progress: Progress) -> None:
        cohort, counter = self.cohort, self._counter
        far = counter.empty()
        order = sorted(range(len(cohort.tiles)), key=lambda index: (cohort.tiles[index].region, cohort.far[index]))
        for region, members in groupby(progress.shares(order), lambda step: cohort.tiles[step[0]].region):
            total = counter.empty()
            for is_far, steps in groupby(members, lambda step: cohort.far[step[0]]):
                counts = counter.empty() if is_far else total
                for index, part in steps:
                    self._score_tile(index, counts, part)
                if is_far:
                    total.merge(counts)
                    far.merge(counts)
            self.regions[region] = {**self.subset(total), "miou_present": agreement.miou_present(total.matrix)}
            self.pooled.merge(total)
        if not self.pooled.confusion.any():
            raise MapTriageError("no_reference_labels", path=cohort.tiles[0].label)
        self.far = self.subset(far) if any(cohort.far) else None

    def subset(self, counts: Counts) -> dict[str, Any]:
        return {
            "pixels": counts.confusion.sum(),
            **agreement.overall(counts.matrix, self.cohort.legend.background),
            "ece": reliability.ece(counts.bins(calibrated=False)),
            "auroc": {name: detection.auroc(counts.histogram(i)) for i, name in enumerate(self.source.measures)},
        }

    def _score_tile(self, index: int, counts: Counts, progress: Progress) -> None:
        tile = self.cohort.tiles[index]
        with self.cohort.labels.open(tile) as opened:
            blocks = (self._layers(block, opened) for block in self.source.predict(tile, opened.frame, progress))
            for box, outer, layers in regroup(blocks, opened.frame.shape, self.options.tile_size):
                inner = within(box, outer)
                classes = layers[0].astype(np.uint8)
                mapped = Mapped(classes, class_boundaries(classes), dict(zip(self.source.measures, layers[3:])))
                self._score_cell((index, box), mapped.part(inner), layers[(slice(1, 3), *inner)], opened, counts)

    def _layers(self, block: Prediction, opened: OpenTile) -> tuple[Window, np.ndarray]:
        """The class, the confidence before and after the temperature, and the measures."""
        layers = np.zeros((3 + len(self.source.measures), *block.valid.shape), np.float32)
        layers[0] = NO_CLASS
        if block.probabilities is None:
            return block.window, layers
        before = block.probabilities[self._order]
        after = reliability.tempered(before, self.source.temperature) if self.source.temperature else before
        classes, labels = before.argmax(axis=0), opened.labels(block.window)
        self.losses += [
            reliability.losses(each, labels, block.valid & (labels != NO_CLASS)) for each in (before, after)
        ]
        layers[:3] = np.where(block.valid, classes, NO_CLASS), before.max(axis=0), after.max(axis=0)
        measures = block.measures
        if "risk" not in measures:
            # The sum of the other classes, which unlike 1 - p stays exact for a confident pixel.
            np.put_along_axis(after, classes[None], 0, axis=0)
            measures = {**measures, "risk": after.sum(axis=0)}
        for layer, name in zip(layers[3:], self.source.measures):
            layer[...] = measures[name]
        return block.window, layers

    def _score_cell(self, cell: Cell, mapped: Mapped, confidence: np.ndarray, opened: OpenTile, counts: Counts) -> None:
        labels, zone = _reference(opened, cell[1], self.options.boundary_width)
        scored = (mapped.classes != NO_CLASS) & (labels != NO_CLASS)
        group = self.cohort.groups[cell]
        sureness, measures = ([layer[scored] for layer in part] for part in (confidence, mapped.measures.values()))
        pixels = Pixels(labels[scored], mapped.classes[scored], sureness, measures, zone[scored])
        self._counter.add(pixels, counts, self.groups[group])
        wrong = pixels.reference != pixels.predicted
        for leaders, values in zip(self.leaders.values(), measures):
            leaders.add(values, wrong)
        for collector in self.collectors:
            collector.add((cell[0], *cell[1][:2]), group, mapped, labels, zone)
        if cell in self.cohort.pictured.values():
            self.pictures[cell] = mapped.classes.copy(), mapped.measures["risk"].copy()


def _reference(opened: OpenTile, box: Box, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A cell's labels, and which of them lie within ``width`` pixels of another class."""
    outer = widened(box, width, opened.frame.shape)
    labels = opened.labels(window_of(outer))
    zone = ndimage.maximum_filter(class_boundaries(labels), 2 * width - 1, mode="constant")
    return labels[within(box, outer)], zone[within(box, outer)]
