"""The question and the answer of Fix similar, as they pass between the dock and the engine."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

AMOUNTS = (0.95, 0.9, 0.8, 0.7, 0.6, 0.45, 0.3, 0.18, 0.1)
"""For each amount from less to more, the estimated probability of being right that a pixel's change must have."""
DEFAULT_AMOUNT = 4
ALL_FIXES, ACCEPTED_FIXES = "all", "accepted"


@dataclass(frozen=True)
class SimilarRequest:
    """What to propose, and where.

    Attributes:
        view: The area on the screen, as a polygon in WKB in the queue's CRS. Nothing outside it is proposed.
        sheets: The indices of the sheets in view.
        like: Whose changes of class to repeat: the ``decision_id`` of one correction, ``ALL_FIXES`` for all of the
            reviewer's corrections, or ``ACCEPTED_FIXES`` for the proposals that they have accepted.
        amount: An index into ``AMOUNTS``.
        most: The amount to go up to if a smaller one gives nothing.
        dropped: The dropped proposals, each as a sheet's index and the x and y of some of its points.
    """

    view: bytes
    sheets: Sequence[int]
    like: str = ALL_FIXES
    amount: int = DEFAULT_AMOUNT
    most: int = 0
    dropped: Sequence[Sequence[Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Patch:
    """A connected area that would change from one class to another.

    Attributes:
        sheet: The sheet's index.
        old: The code of the class that all its pixels have now.
        new: The code of the class that they would get.
        wkb: Its outline along the pixels' edges, in the queue's CRS.
        pixels: The number of its pixels.
        area: Their area, in the queue's area unit.
    """

    sheet: int
    old: int
    new: int
    wkb: bytes
    pixels: int
    area: float


@dataclass(frozen=True)
class Proposal:
    """What Fix similar would change in a view.

    Attributes:
        patches: The areas that would change. No two share a pixel.
        amount: The index into ``AMOUNTS`` that gave them.
        view: The view of the request.
        basis: The ``decisions_digest`` of that view. The proposal holds only while it stays the same.
    """

    patches: list[Patch]
    amount: int
    view: bytes
    basis: str

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Proposal:
        """Rebuild a proposal from the result of ``dataclasses.asdict``."""
        return cls(**{**values, "patches": [Patch(**patch) for patch in values["patches"]]})

    def areas(self) -> dict[tuple[int, int], float]:
        """Return the area of each change, by old and new class code, the largest first."""
        totals: dict[tuple[int, int], float] = defaultdict(float)
        for patch in self.patches:
            totals[patch.old, patch.new] += patch.area
        return dict(sorted(totals.items(), key=lambda item: -item[1]))
