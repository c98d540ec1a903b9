"""The options of the jobs that measure a map's accuracy."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import MapTriageError
from ..option_specs import Options, option
from .common import JobOptions
from .queues import MAX_AUDIT_POINTS

TARGET_LIMITS = (0.01, 0.9999)


@dataclass(frozen=True)
class AcceptanceOptions(Options):
    """The accuracy that a map and each of its sheets must have to be accepted."""

    target: float = option(0.85, "The overall accuracy that the corrected map must reach.", limits=TARGET_LIMITS)
    class_targets: tuple[str, ...] = option(
        (), "The accuracy that single classes must reach as well, as in Building=0.9,Road=0.8.", str, added=True
    )
    class_accuracy: str = option(
        "users",
        "The accuracy that a class's target applies to: the user's, the producer's or both.",
        choices=("users", "producers", "both"),
        added=True,
    )


@dataclass(frozen=True)
class ReportOptions(AcceptanceOptions, JobOptions):
    """The options of ``report``."""

    margin: float = option(0.05, "The half-width that the overall accuracy's interval should have.", limits=(1e-3, 0.5))
    title: str = option("Accuracy report", "The page's heading.")
    language: str = option("en", "The language of the report's page.", choices=("en", "ko"), added=True)


@dataclass(frozen=True)
class AuditOptions(AcceptanceOptions):
    """The options of ``audit``. The targets tell which sheets are undecided, and which classes need more points."""

    add: int | None = option(None, "How many points to add in all.", int, (1, MAX_AUDIT_POINTS))
    sheet: tuple[str, ...] = option((), "The sheets that get the points. Default: the whole map.", str)
    undecided: bool = option(False, "Give the points to the sheets that are undecided against the target.")
    lead: str = option("lead", "Your name. The change is saved in that person's journal.")

    def check(self) -> None:
        super().check()
        if self.add is None:
            raise MapTriageError("audit_count_missing")
        if self.sheet and self.undecided:
            raise MapTriageError("audit_sheets_twice")
