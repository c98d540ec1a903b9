"""The executor interface, which lets a job run the same tasks in this process or on a Dask cluster."""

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
_MAX_CHECKED_PATHS = 200


@dataclass(frozen=True)
class WorkerSetup(Generic[WorkerState]):
    """How to prepare each worker for a job. Its functions are pickled by name, so workers must be able to import them.

    Attributes:
        build: Makes the state, such as a loaded model, that all of a worker's tasks use.
        identify: Returns a fingerprint of that state. A worker whose fingerprint differs from the first is left out.
        shared: The input files that the tasks read.
        staging_folder: A folder that the tasks write to.
    """

    build: Callable[[Progress], WorkerState]
    identify: Callable[[WorkerState], str]
    shared: Iterable[Path]
    staging_folder: Path | None = None

    def paths_to_check(self) -> list[Path]:
        """Return the paths that a worker must be able to read: one input from each folder, and the staging folder.

        Inputs that this machine cannot read either are skipped.
        """
        by_folder: dict[Path, Path] = {}
        for path in self.shared:
            if path.parent not in by_folder and len(by_folder) < _MAX_CHECKED_PATHS and os.access(path, os.R_OK):
                by_folder[path.parent] = path
        return [*by_folder.values(), *filter(None, [self.staging_folder])]


class Executor(Generic[WorkerState]):
    """Runs a task function over a sequence of items, using the state that a ``WorkerSetup`` built."""

    def map(
        self,
        task: Callable[[WorkerState, Item, Progress], Result],
        items: Sequence[Item],
        progress: Progress,
        large: bool = False,
    ) -> Iterator[Result | MapTriageError]:
        """Yield each item's result, or the error that it failed with, in the order of ``items``.

        Args:
            task: Called as ``task(state, item, progress)``. A worker receives it once, and does one item at a time.
            items: The inputs. An error message names an item by its ``str``.
            progress: Covers all items, each with an equal share.
            large: Whether results take much memory. If so, only a few for each worker are computed ahead.
        """
        raise NotImplementedError

    def results(
        self, task: Callable[[WorkerState, Item, Progress], Result], items: Sequence[Item], progress: Progress
    ) -> Iterator[Result]:
        """Like ``map`` with ``large``, but raise the first failure. This suits work that needs every item."""
        for outcome in self.map(task, items, progress, large=True):
            if isinstance(outcome, MapTriageError):
                raise outcome
            yield outcome


class LocalExecutor(Executor[WorkerState]):
    """An executor that runs the tasks one after another in the calling thread."""

    def __init__(self, state: WorkerState) -> None:
        self._state = state

    def map(
        self,
        task: Callable[[WorkerState, Item, Progress], Result],
        items: Sequence[Item],
        progress: Progress,
        large: bool = False,
    ) -> Iterator[Result | MapTriageError]:
        for item, part in progress.shares(items):
            yield attempt(item, task, self._state, item, part)


def attempt(subject: object, function: Callable[..., Result], *arguments: Any) -> Result | MapTriageError:
    """Return ``function(*arguments)``, or its failure as a ``MapTriageError``.

    Any other exception becomes the error ``unexpected``, which names ``subject``. Only ``Cancelled`` and exceptions
    from the caller's own ``Feedback`` are raised.
    """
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
    """Return an exception's type and text as one line of at most 200 characters."""
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":")[:200]
