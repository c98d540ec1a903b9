"""How a job reports to its caller and learns that it should stop."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .errors import Cancelled, MapTriageError

T = TypeVar("T")


class Feedback:
    """Subclass this and pass it to a job to follow or cancel it. By default, warnings go to ``logging``."""

    def progress(self, fraction: float, message: str) -> None:
        """The job is ``fraction`` (0 to 1) done, and ``message`` says what it is doing."""

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        """Something deserves the user's attention, and the job goes on."""
        logging.getLogger("maptriage").warning(message)

    def cancelled(self) -> bool:
        """Return true to make the job raise ``Cancelled`` at its next step."""
        return False


class _Unrepeated(Feedback):
    def __init__(self, outer: Feedback) -> None:
        self._outer = outer
        self._told: set[str] = set()

    def progress(self, fraction: float, message: str) -> None:
        self._outer.progress(fraction, message)

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._outer.warning(code, params, message)

    def cancelled(self) -> bool:
        return self._outer.cancelled()


@dataclass(frozen=True)
class Progress:
    """A stretch of a job's progress bar, which the code that fills it sees as running from 0 to 1."""

    feedback: Feedback
    message: str = ""
    start: float = 0.0
    length: float = 1.0

    @classmethod
    def of(cls, feedback: Feedback | None) -> Progress:
        return cls(feedback or Feedback())

    def part(self, start: float, end: float, message: str = "") -> Progress:
        return replace(
            self,
            message=message or self.message,
            start=self.start + start * self.length,
            length=(end - start) * self.length,
        )

    def unrepeated(self) -> Progress:
        """The same stretch, which gives each warning only once."""
        return replace(self, feedback=_Unrepeated(self.feedback))

    def shares(self, items: Sequence[T]) -> Iterator[tuple[T, Progress]]:
        """Each item with an equal part of this stretch."""
        for index, item in enumerate(items):
            yield item, self.part(index / len(items), (index + 1) / len(items))

    def over(self, items: Sequence[T]) -> Iterator[T]:
        """Each item, reporting before it."""
        for index, item in enumerate(items):
            self.report(index / len(items))
            yield item

    def report(self, fraction: float) -> None:
        """Report, or raise ``Cancelled`` if the caller has asked to stop."""
        if self.feedback.cancelled():
            raise Cancelled
        self.feedback.progress(min(1.0, self.start + fraction * self.length), self.message)

    def finish(self) -> None:
        """Report the end. It is too late to cancel, since the outputs are in place."""
        self.feedback.progress(min(1.0, self.start + self.length), "Done")

    def warn(self, problem: MapTriageError) -> None:
        self.feedback.warning(problem.code, problem.params, str(problem))
