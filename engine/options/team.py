"""The options that divide a queue among people, and those of a team lead's jobs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import MapTriageError
from ..option_specs import Options, option

ASSIGNMENTS = ("turn", "sheet", "block")
MAX_NAME = 60


def check_team(reviewers: Sequence[str], auditors: Sequence[str], assign: str) -> None:
    """Refuse a division of the work that cannot be made."""
    if assign != "turn" and not reviewers:
        raise MapTriageError("assign_needs_reviewers", value=assign)
    editors = {name.strip().casefold() for name in reviewers}
    for name in auditors:
        if checked_name(name).casefold() in editors:
            raise MapTriageError("auditor_also_reviews", name=name)


def checked_name(name: str) -> str:
    """Return a person's name without the spaces around it, or raise ``MapTriageError`` if no journal can have it."""
    if not 0 < len(name.strip()) <= MAX_NAME or not name.strip().isprintable():
        raise MapTriageError("reviewer_name", value=name[:MAX_NAME], limit=MAX_NAME)
    return name.strip()


@dataclass(frozen=True)
class LeadOptions(Options):
    """The options of every job that a team lead runs on a review."""

    lead: str = option("lead", "Your name. The change is saved in that person's journal.")
    note: str = option("", "Why you do this. It is saved with the change.")
    undo: bool = option(False, "Take back the latest such change instead, or the latest about the reviewer.")


@dataclass(frozen=True)
class ReassignOptions(LeadOptions):
    """The options of ``reassign``."""

    reviewer: str = option("", "Whose open items to move. Default: anyone's.")
    to: tuple[str, ...] = option((), "Who gets the items. Several people get equal parts.", str)
    sheet: tuple[str, ...] = option((), "Move only the items on these sheets.", str)
    items: str = option("all", "Which kind of item to move.", choices=("all", "units", "points"))
    share: float = option(1.0, "The share of those items to move, such as 0.5 for half.", limits=(0.001, 1))
    count: int | None = option(None, "How many of those items to move, in place of a share.", int, (1, 10_000_000))
    new: bool = option(False, "Allow names that are new to this review.")

    def check(self) -> None:
        super().check()
        if not (self.to or self.undo):
            raise MapTriageError("nobody_named", option="to")
        if self.count is not None and self.share != 1:
            raise MapTriageError("share_and_count")


@dataclass(frozen=True)
class ReopenOptions(LeadOptions):
    """The options of ``reopen``."""

    reviewer: str = option("", "Whose decided items to open again.")
    only: str = option(
        "units",
        "What to reopen: every unit, those called correct, those under a concern, or the audit answers.",
        choices=("units", "correct", "concern", "answers"),
    )
    sheet: tuple[str, ...] = option((), "Reopen only the items on these sheets.", str)
    corrections: str = option(
        "keep", "Whether the corrections of reopened units stay on the map.", choices=("keep", "withdraw")
    )
    to: tuple[str, ...] = option((), "Who gets the reopened items. Default: they stay whose they are.", str)
    new: bool = option(False, "Allow names that are new to this review.")

    def check(self) -> None:
        super().check()
        if not (self.reviewer.strip() or self.undo):
            raise MapTriageError("nobody_named", option="reviewer")
