"""Fits a prediction source's temperature on the validation tiles, batch by batch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..datasets.labels import Labels
from ..datasets.tiles import Tile
from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..metrics.temperature import fit_temperature, sample, warn_at_bound
from ..progress import Progress
from ..rasters.reading import open_raster
from .batches import TileBatch, split_into_batches
from .eval_set import EvalSet
from .prediction_source import PredictionSource
from .runner import ModelRunner


def fitted_temperature(
    runner: ModelRunner, source: PredictionSource, tiles: Sequence[Tile], eval_set: EvalSet, progress: Progress
) -> float:
    """Return the temperature that is fitted to the pooled pixel samples of all batches of ``tiles``."""
    pixels = []
    for tile in progress.part(0, 0).over(tiles):
        with open_raster(tile.path) as base_raster:
            pixels.append(base_raster.width * base_raster.height)
    batches = [TileBatch(own) for own in split_into_batches(tiles, range(len(tiles)), pixels)]
    samples = runner.map_batches(partial(_sample, eval_set.legend, sum(pixels)), source, eval_set, batches, progress)
    log_p, reference = (np.concatenate(parts, axis=-1) for parts in zip(*samples))
    if not len(reference):
        raise MapTriageError("empty_partition", partition="val", path=tiles[0].label)
    temperature = fit_temperature(log_p, reference)
    warn_at_bound(temperature, progress)
    return temperature


def _sample(
    legend: Legend, pixels: int, source: PredictionSource, labels: Labels, batch: TileBatch, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Return a batch's sample of log-probabilities and labels. ``pixels`` is the size of the whole validation set."""
    order = source.class_order(legend)

    def labelled() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        yield np.empty((len(legend), 0), np.float32), np.empty(0, np.uint8)
        for tile, part in progress.shares(list(batch.tiles.values())):
            with labels.open(tile) as opened:
                for block in source.predict(tile, opened.base_raster, part):
                    if block.probabilities is not None:
                        reference = opened.labels(block.window)
                        scored = block.valid & (reference != NO_CLASS)
                        yield block.probabilities[order][:, scored], reference[scored]

    return sample(labelled(), pixels)
