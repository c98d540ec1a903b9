"""Runs prediction sources over batches of tiles, in this process or on the workers of a Dask cluster.

With a cluster, only the workers load the networks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..cluster.executor import Executor, LocalExecutor, WorkerSetup
from ..cluster.factory import open_executor
from ..datasets.labels import Labels
from ..datasets.tiles import Tile
from ..files.atomic import signature
from ..legend import Legend
from ..options import EvaluateOptions
from ..progress import Progress
from ..runtime.garbage_collector import collector_paused
from .batches import TileBatch
from .eval_set import EvalSet
from .picture_labels import PictureLabels
from .prediction_source import PredictionSource
from .variants import Variant

Result = TypeVar("Result")
Networks = dict[int, PredictionSource]
"""The state of each worker: a prediction source for each variant, keyed by the variant's index."""
_COPIED_ATTRIBUTES = ("path", "name", "legend", "temperature", "measures", "metadata")


@dataclass(frozen=True)
class ModelRunner:
    """Runs each model variant over batches of tiles, locally or on Dask.

    ``sources`` has a proxy for each variant, whose network is loaded wherever ``executor`` runs its tasks.
    """

    executor: Executor[Networks]
    sources: list[PredictionSource]
    options: EvaluateOptions

    def map_batches(
        self,
        task: Callable[[PredictionSource, Labels, TileBatch, Progress], Result],
        source: PredictionSource,
        eval_set: EvalSet,
        batches: Sequence[TileBatch],
        progress: Progress,
    ) -> Iterator[Result]:
        """Yield the result of ``task`` for each batch in order, with ``source`` at its current temperature."""
        labels = (
            eval_set.labels
            if isinstance(self.executor, LocalExecutor)
            else PictureLabels(eval_set.legend, self.options)
        )
        source_or_index = source.index if isinstance(source, _RemoteSource) else source
        return self.executor.results(
            partial(_run_batch, task, source_or_index, source.temperature, labels), batches, progress
        )


@contextmanager
def open_runner(
    variants: Sequence[Variant], options: EvaluateOptions, shared: Sequence[Path], progress: Progress
) -> Iterator[ModelRunner]:
    """Load the variants' models, locally or on the cluster of ``options.scheduler``, and yield their runner.

    ``shared`` are the input files that the workers must be able to read.
    """
    with open_executor(
        options.scheduler, WorkerSetup(partial(_load, variants, options), _identify, shared), progress
    ) as executor:
        loading = progress.part(0, 0, "Loading the model")
        described = list(executor.results(_describe, range(len(variants)), loading))
        yield ModelRunner(
            executor,
            [_RemoteSource(executor, index, attributes) for index, attributes in enumerate(described)],
            options,
        )


class _RemoteSource(PredictionSource):
    """A proxy for a model that a worker has loaded, with a copy of its attributes.

    Its calls go to the executor's first worker, which keeps the timings of different models comparable.
    """

    def __init__(self, executor: Executor[Networks], index: int, attributes: dict[str, Any]) -> None:
        self._executor, self.index = executor, index
        vars(self).update(attributes)

    def prepare(self, tiles: Sequence[Tile], legend: Legend, progress: Progress) -> str:
        (digest,) = self._executor.results(partial(_prepare, self.index, tiles, legend), [self.path], progress)
        return digest

    def time(self, tile: Tile, progress: Progress) -> dict[str, Any] | None:
        """Call ``finish`` on the worker, and return the timing."""
        (timing,) = self._executor.results(partial(_finish, self.index, tile), [self.path], progress)
        return timing


def finish(source: PredictionSource, tile: Tile, progress: Progress) -> dict[str, Any] | None:
    """Call ``source.finish``, on the worker if the source is a proxy, and return the timing."""
    return source.time(tile, progress) if isinstance(source, _RemoteSource) else source.finish(tile)


def _load(variants: Sequence[Variant], options: EvaluateOptions, progress: Progress) -> Networks:
    if not variants:
        return {}
    with collector_paused():
        from .model_source import ModelPredictions  # Stored predictions are scored without torch.

    return {index: ModelPredictions(x.models, options, progress, x.flips) for index, x in enumerate(variants)}


def _identify(networks: Networks) -> str:
    """Return a hash of a worker's models. With no tiles to check, ``prepare`` only returns a model's hash."""
    return signature(
        [source.prepare([], source.legend, Progress.of(None)) for source in networks.values() if source.legend]
    )


def _describe(networks: Networks, index: int, progress: Progress) -> dict[str, Any]:
    return {name: getattr(networks[index], name) for name in _COPIED_ATTRIBUTES}


def _prepare(
    index: int, tiles: Sequence[Tile], legend: Legend, networks: Networks, path: Path, progress: Progress
) -> str:
    return networks[index].prepare(tiles, legend, progress)


def _finish(index: int, tile: Tile, networks: Networks, path: Path, progress: Progress) -> dict[str, Any] | None:
    return _activate(networks, index).finish(tile)


def _run_batch(
    task: Callable[[PredictionSource, Labels, TileBatch, Progress], Result],
    source_or_index: int | PredictionSource,
    temperature: float | None,
    labels: Labels,
    networks: Networks,
    batch: TileBatch,
    progress: Progress,
) -> Result:
    """Run ``task`` on a worker. A loaded model is passed by its index, and stored predictions as the source itself."""
    source = _activate(networks, source_or_index) if isinstance(source_or_index, int) else source_or_index
    source.temperature = temperature
    return task(source, labels, batch, progress)


def _activate(networks: Networks, index: int) -> PredictionSource:
    """Return a variant's source, and drop the earlier ones to free GPU memory. The variants are scored in order."""
    for earlier in range(index):
        networks.pop(earlier, None)
    return networks[index]
