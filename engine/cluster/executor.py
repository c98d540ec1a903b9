"""Those who do a job's tasks: this process, or the workers of a cluster. A job is written once for both."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..errors import Cancelled, MapTriageError
from ..progress import Feedback, Progress

WorkerState = TypeVar("WorkerState")
Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_PROBES = 200


@dataclass(frozen=True)
class WorkerSetup(Generic[WorkerState]):
    """What each member of a crew needs. Its functions travel to the workers by name.

    ``build`` makes the kit, such as a loaded model, that all of a member's tasks use. ``identify`` must give the same
    for every member's. ``shared`` are the inputs that the tasks read, and ``stage`` is a folder that they write to.
    """

    build: Callable[[Progress], WorkerState]
    identify: Callable[[WorkerState], str]
    shared: Iterable[Path]
    stage: Path | None = None

    def probes(self) -> list[Path]:
        """What a worker must see: the stage and, of the inputs that this machine has, one from each folder."""
        by_folder: dict[Path, Path] = {}
        for path in self.shared:
            if path.parent not in by_folder and len(by_folder) < _MOST_PROBES and os.access(path, os.R_OK):
                by_folder[path.parent] = path
        return [*by_folder.values(), *filter(None, [self.stage])]


class Executor(Generic[WorkerState]):
    def map(
        self,
        task: Callable[[WorkerState, Item, Progress], Result],
        items: Sequence[Item],
        progress: Progress,
        large: bool = False,
    ) -> Iterator[Result | MapTriageError]:
        """Each item's result, or why it has none, in the items' order. A message calls an item by its ``str``.

        A member gets ``task`` once, and does one item at a time. If the results are ``large``, only a few for each
        member are made ahead of the one that is awaited.
        """
        raise NotImplementedError

    def results(
        self, task: Callable[[WorkerState, Item, Progress], Result], items: Sequence[Item], progress: Progress
    ) -> Iterator[Result]:
        """``map`` for work that needs every item: the first failure is raised."""
        for outcome in self.map(task, items, progress, large=True):
            if isinstance(outcome, MapTriageError):
                raise outcome
            yield outcome


class LocalExecutor(Executor[WorkerState]):
    def __init__(self, kit: WorkerState) -> None:
        self._kit = kit

    def map(
        self,
        task: Callable[[WorkerState, Item, Progress], Result],
        items: Sequence[Item],
        progress: Progress,
        large: bool = False,
    ) -> Iterator[Result | MapTriageError]:
        for item, part in progress.shares(items):
            yield attempt(item, task, self._kit, item, part)


def attempt(subject: object, function: Callable[..., Result], *arguments: Any) -> Result | MapTriageError:
    """The result or the failure, of whatever kind. Only cancelling and what the caller's feedback raises get out."""
    try:
        return function(*arguments)
    except MapTriageError as error:
        return error
    except Exception as error:
        owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
        if isinstance(error, Cancelled) or any(isinstance(owner, Feedback) for owner in owners):
            raise
        failure = MapTriageError("unexpected", path=subject, cause=cause_of(error))
        failure.__cause__ = error
        return failure


def cause_of(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":")[:200]
