"""Where sources predict: in this process, or on a cluster's workers, whose client then loads no network."""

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
from .batches import TileBatch
from .eval_set import EvalSet
from .prediction_source import PredictionSource
from .variants import Variant

Result = TypeVar("Result")
Networks = dict[int, PredictionSource]
"""What each member of the crew holds: a source for each variant, by its position."""
_FACTS = ("path", "name", "legend", "temperature", "measures", "about")


@dataclass(frozen=True)
class ModelRunner:
    """``sources`` stand for the variants."""

    crew: Executor[Networks]
    sources: list[PredictionSource]
    options: EvaluateOptions

    def over(
        self,
        task: Callable[[PredictionSource, Labels, TileBatch, Progress], Result],
        source: PredictionSource,
        cohort: EvalSet,
        lots: Sequence[TileBatch],
        progress: Progress,
    ) -> Iterator[Result]:
        """``task`` for each lot in order, with the source at its present temperature."""
        labels = cohort.labels if isinstance(self.crew, LocalExecutor) else Labels(cohort.legend, self.options)
        place = source.index if isinstance(source, _RemoteSource) else source
        return self.crew.results(partial(_on_lot, task, place, source.temperature, labels), lots, progress)


@contextmanager
def open_runner(
    variants: Sequence[Variant], options: EvaluateOptions, shared: Sequence[Path], progress: Progress
) -> Iterator[ModelRunner]:
    with open_executor(
        options.scheduler, WorkerSetup(partial(_load, variants, options), _identify, shared), progress
    ) as crew:
        loading = progress.part(0, 0, "Loading the model")
        described = list(crew.results(_describe, range(len(variants)), loading))
        yield ModelRunner(crew, [_RemoteSource(crew, index, facts) for index, facts in enumerate(described)], options)


class _RemoteSource(PredictionSource):
    """Has a network's facts, and passes its calls on to the crew's first member. That keeps timings comparable."""

    def __init__(self, crew: Executor[Networks], index: int, facts: dict[str, Any]) -> None:
        self._crew, self.index = crew, index
        vars(self).update(facts)

    def prepare(self, tiles: Sequence[Tile], legend: Legend, progress: Progress) -> str:
        (digest,) = self._crew.results(partial(_prepare, self.index, tiles, legend), [self.path], progress)
        return digest

    def time(self, tile: Tile, progress: Progress) -> dict[str, Any] | None:
        (timing,) = self._crew.results(partial(_finish, self.index, tile), [self.path], progress)
        return timing


def finish(source: PredictionSource, tile: Tile, progress: Progress) -> dict[str, Any] | None:
    """``source.finish``, wherever that is."""
    return source.time(tile, progress) if isinstance(source, _RemoteSource) else source.finish(tile)


def _load(variants: Sequence[Variant], options: EvaluateOptions, progress: Progress) -> Networks:
    if not variants:
        return {}
    from .model_source import ModelPredictions  # Stored predictions are scored without torch.

    return {index: ModelPredictions(x.models, options, progress, x.flips) for index, x in enumerate(variants)}


def _identify(networks: Networks) -> str:
    """With no tiles to check, ``prepare`` only gives the hash."""
    return signature(
        [source.prepare([], source.legend, Progress.of(None)) for source in networks.values() if source.legend]
    )


def _describe(networks: Networks, index: int, progress: Progress) -> dict[str, Any]:
    return {name: getattr(networks[index], name) for name in _FACTS}


def _prepare(
    index: int, tiles: Sequence[Tile], legend: Legend, networks: Networks, path: Path, progress: Progress
) -> str:
    return networks[index].prepare(tiles, legend, progress)


def _finish(index: int, tile: Tile, networks: Networks, path: Path, progress: Progress) -> dict[str, Any] | None:
    return _in_turn(networks, index).finish(tile)


def _on_lot(
    task: Callable[[PredictionSource, Labels, TileBatch, Progress], Result],
    place: int | PredictionSource,
    temperature: float | None,
    labels: Labels,
    networks: Networks,
    lot: TileBatch,
    progress: Progress,
) -> Result:
    source = _in_turn(networks, place) if isinstance(place, int) else place
    source.temperature = temperature
    return task(source, labels, lot, progress)


def _in_turn(networks: Networks, index: int) -> PredictionSource:
    """The variants are scored in order, so the earlier ones can leave the card."""
    for earlier in range(index):
        networks.pop(earlier, None)
    return networks[index]
