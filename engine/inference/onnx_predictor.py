"""Predicting windows on the CPU without torch: the trunks in ONNX Runtime, and the MC passes in numpy.

Each thread computes a window of its own, which wastes less time than dividing every layer among the threads.
"""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import numpy as np

from ..models.layer_graph import LayerGraph
from ..options import InferenceOptions
from .cpu_passes import HeadPasses, WindowStatistics
from .devices import Device, cpu_threads
from .int8 import can_quantise
from .onnx_trunk import OnnxTrunk
from .uncertainty import entropy
from .window_predictor import FLIPS, Corner, Pending, WindowPredictor

_PIXELS_AT_ONCE = 4 * 512**2
"""The most pixels that are computed at once for every eight cores, which bounds the memory."""


class OnnxModels:
    """The trunks of one or more models in ONNX Runtime, in int8 if that is wanted and possible, or else in fp32.

    Attributes:
        workers: How many windows are computed at once.
        threads: The threads that a window's trunk may use.
    """

    def __init__(self, graphs: Sequence[LayerGraph], options: InferenceOptions) -> None:
        quantised = options.precision == "int8" and all(map(can_quantise, graphs))
        self.graphs, self.device = graphs, Device("cpu", "int8" if quantised else "fp32")
        cores = cpu_threads()
        fitting = _PIXELS_AT_ONCE * (2 if cores > 8 else 1) // options.window**2
        self.workers = max(1, min(cores, options.batch_size or fitting))
        self.threads = cores - self.workers + 1
        self.trunks = [OnnxTrunk(graph, self.device.precision, self.threads) for graph in graphs]

    def predictor(self, passes: int, flips: bool) -> OnnxPredictor:
        """Return a predictor that makes ``passes`` MC passes for each model and flip."""
        return OnnxPredictor(self, passes, flips)


class OnnxPredictor(WindowPredictor):
    """The ``WindowPredictor`` for ``OnnxModels``. Results have the class order of the first model."""

    def __init__(self, models: OnnxModels, passes: int, flips: bool) -> None:
        self.device, self.threads = models.device, models.threads
        codes = [[item["code"] for item in graph.card.legend] for graph in models.graphs]
        self._members = [
            (trunk, HeadPasses(graph.head, graph.card.dropout, passes), [own.index(code) for code in codes[0]])
            for trunk, graph, own in zip(models.trunks, models.graphs, codes)
        ]
        self._passes, self._flips = passes, FLIPS if flips else FLIPS[:1]
        self._pool = ThreadPoolExecutor(models.workers) if models.workers > 1 else None
        self.lookahead = models.workers if self._pool else 0

    def start(self, windows: np.ndarray, corners: Sequence[Corner] = ()) -> Pending:
        tasks = list(zip(windows, corners if corners and len(self._flips) == 1 else repeat((0, 0))))
        if not self._pool:
            return lambda: [self._summary(*task) for task in tasks]
        futures = [self._pool.submit(self._summary, *task) for task in tasks]
        return lambda: [future.result() for future in futures]

    def _summary(self, window: np.ndarray, corner: Corner) -> np.ndarray:
        """Return the channels of ``moments.summarise`` for one window, from ``corner`` on."""
        views = []
        for trunk, head, order in self._members:
            for axes in self._flips:
                *by_class, entropies = head(trunk(np.flip(window, axes)), window.shape[1:], corner)
                ordered = by_class if order == sorted(order) else [each[order] for each in by_class]
                views.append(WindowStatistics(*(np.flip(each, axes) for each in (*ordered, entropies))))
        single, mean, variance, mean_entropy = _pooled(views)
        channels = np.empty((2 * len(single) + 2 if self._passes else len(single), *window.shape[1:]), np.float32)
        wanted = channels[:, corner[0] :, corner[1] :]
        wanted[: len(single)] = single
        if self._passes:
            mean = mean.clip(np.float32(0), np.float32(1), out=wanted[len(single) : -2])
            wanted[-2:] = (entropy(mean) - mean_entropy).clip(0), np.sqrt(variance.max(axis=0).clip(0))
        return channels


def _pooled(views: Sequence[WindowStatistics]) -> WindowStatistics:
    """Combine the statistics of several flips or models with equally many passes, by the law of total variance."""
    if len(views) == 1:
        return views[0]
    single, mean, variance, entropies = (np.asarray(sum(parts) / len(views)) for parts in zip(*views))
    return WindowStatistics(single, mean, variance + sum((x.mean - mean) ** 2 for x in views) / len(views), entropies)
