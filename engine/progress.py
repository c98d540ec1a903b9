"""Progress reporting, warnings and cancellation for jobs."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .errors import Cancelled, MapTriageError

T = TypeVar("T")


class Feedback:
    """The callbacks through which a job reports progress and warnings, and asks whether to stop.

    Subclass it, override any of the three methods, and pass an instance to a job as ``feedback``. The methods are
    called often, so they should return quickly. By default, progress is ignored, warnings go to the ``maptriage``
    logger, and the job is never cancelled.

    Example:
        >>> class Printer(Feedback):
        ...     def progress(self, fraction, message):
        ...         print(f"{fraction:.0%} {message}")
    """

    def progress(self, fraction: float, message: str) -> None:
        """Receive the job's progress.

        Args:
            fraction: How much of the whole job is done, from 0 to 1.
            message: The current step, in English.
        """

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        """Receive a problem that does not stop the job.

        Args:
            code: The key of the message, as in ``MapTriageError.code``.
            params: The values of the message's placeholders.
            message: The whole message, in English.
        """
        logging.getLogger("maptriage").warning(message)

    def cancelled(self) -> bool:
        """Return true to make the job raise ``Cancelled`` at its next step."""
        return False


class _Unrepeated(Feedback):
    """A ``Feedback`` that wraps another, and drops repeated warnings."""

    def __init__(self, outer: Feedback) -> None:
        self._outer = outer
        self._seen: set[str] = set()

    def progress(self, fraction: float, message: str) -> None:
        self._outer.progress(fraction, message)

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        if message not in self._seen:
            self._seen.add(message)
            self._outer.warning(code, params, message)

    def cancelled(self) -> bool:
        return self._outer.cancelled()


@dataclass(frozen=True)
class Progress:
    """A section of a job's progress bar, which the code that receives it fills from 0 to 1.

    ``start`` and ``length`` are fractions of the whole job, and ``message`` names the current step.
    """

    feedback: Feedback
    message: str = ""
    start: float = 0.0
    length: float = 1.0

    @classmethod
    def of(cls, feedback: Feedback | None) -> Progress:
        """Return the whole bar for ``feedback``, or for a default ``Feedback`` if it is None."""
        return cls(feedback or Feedback())

    def part(self, start: float, end: float, message: str = "") -> Progress:
        """Return the subsection between two fractions of this one. An empty ``message`` keeps the current one."""
        return replace(
            self,
            message=message or self.message,
            start=self.start + start * self.length,
            length=(end - start) * self.length,
        )

    def unrepeated(self) -> Progress:
        """Return the same section with a feedback that gives each warning only once."""
        return replace(self, feedback=_Unrepeated(self.feedback))

    def shares(self, items: Sequence[T]) -> Iterator[tuple[T, Progress]]:
        """Yield each item with its own equal part of this section."""
        for index, item in enumerate(items):
            yield item, self.part(index / len(items), (index + 1) / len(items))

    def over(self, items: Sequence[T]) -> Iterator[T]:
        """Yield each item, reporting progress and checking for cancellation before it."""
        for index, item in enumerate(items):
            self.report(index / len(items))
            yield item

    def report(self, fraction: float) -> None:
        """Report that ``fraction`` of this section is done, or raise ``Cancelled`` if the caller has asked to stop."""
        if self.feedback.cancelled():
            raise Cancelled
        self.feedback.progress(min(1.0, self.start + fraction * self.length), self.message)

    def finish(self) -> None:
        """Report the end. It is too late to cancel, since the outputs are in place."""
        self.feedback.progress(min(1.0, self.start + self.length), "Done")

    def warn(self, problem: MapTriageError) -> None:
        """Report ``problem`` as a warning instead of raising it."""
        self.feedback.warning(problem.code, problem.params, str(problem))
