"""The error that the journal rows on a unit describe, and confusions between two classes that keep recurring."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ..geometry.polygons import Shape
from ..store.journal import CORRECTIONS, Decision

RECENT_UNITS, MIN_HITS = 9, 4
"""A confusion is repeated if it is in more than half of a class's recent units, and in at least ``MIN_HITS``."""
MOSTLY, PARTLY = 0.5, 0.2
"""The shares of a unit that must be corrected for it to count as mostly, or as partly, another class."""


@dataclass(frozen=True)
class ObservedError:
    """What a reviewer found wrong in one unit.

    Attributes:
        corrected_shares: The share of the unit that was corrected to each class code.
        is_lower_bound: Whether more may be wrong than those shares.
    """

    corrected_shares: dict[int, float]
    is_lower_bound: bool

    @property
    def share(self) -> float:
        """The share of the unit that was corrected, up to 1."""
        return min(1.0, sum(self.corrected_shares.values()))


def measured_error(rows: Sequence[Decision], changed: Mapping[int, int], pixels: float) -> ObservedError | None:
    """Return the error of a unit from its net change, or None if the reviewer was unsure and nothing has changed.

    Args:
        rows: The decisions in effect on the unit, in order. There must be at least one.
        changed: The unit's pixels that differ from the original map, by the code of their new class.
        pixels: The size of the unit.
    """
    shares, verdict = {code: min(1.0, count / pixels) for code, count in changed.items() if count}, rows[-1].verdict
    if not shares and verdict == "unsure":
        return None
    is_fixed = bool(shares) or any(row.kind in CORRECTIONS for row in rows)
    return ObservedError(shares, verdict == "wrong" or (verdict == "corrected" and not is_fixed))


def observed_error(rows: Sequence[Decision], pixels: float, pixel_area: float) -> ObservedError | None:
    """Return the error that the decisions on one unit describe, or None if the reviewer was unsure and fixed nothing.

    This goes by the rows alone, and stands in for ``measured_error`` where the map's pixels are not at hand.

    Args:
        rows: The decisions in effect on the unit, in order. There must be at least one.
        pixels: The size of the unit.
        pixel_area: The area of a pixel in the units of the queue's CRS. It measures a drawn correction that has no
            ``changed_pixels``.
    """
    corrected_shares: dict[int, float] = {}
    is_lower_bound = rows[-1].verdict == "wrong"
    for row in rows:
        if row.kind not in CORRECTIONS or row.new_class is None:
            continue
        if corrected_shares and row.kind != "shape" and row.from_class is None:
            # Relabelling the whole unit overwrites the earlier corrections.
            corrected_shares = {} if row.new_class == row.old_class else {row.new_class: 1.0}
            continue
        if row.changed_pixels is not None:
            changed = float(max(0, row.changed_pixels))
        elif row.kind == "shape" and row.from_class is None:
            changed = Shape.from_wkb(row.geometry or b"").area() / pixel_area
        elif row.from_class is None and row.new_class != row.old_class:
            changed = pixels
        else:
            changed, is_lower_bound = 0, True
        corrected_shares[row.new_class] = min(1.0, corrected_shares.get(row.new_class, 0) + changed / pixels)
    if not corrected_shares and rows[-1].verdict == "unsure":
        return None
    no_correction_stored = rows[-1].verdict == "corrected" and not any(row.kind in CORRECTIONS for row in rows)
    return ObservedError(corrected_shares, is_lower_bound or no_correction_stored)


@dataclass(frozen=True)
class RepeatedConfusion:
    """A mapped class whose recent units were repeatedly corrected to the same other class.

    Attributes:
        mapped: The code of the class on the map.
        found: The code of the class that the units were corrected to.
        hits: How many of the recent units had that correction.
        count: How many recent units of the mapped class were considered.
        mostly: Whether the hits count units of which at least half was corrected, rather than at least a fifth.
    """

    mapped: int
    found: int
    hits: int
    count: int
    mostly: bool


def repeated_confusion(mapped: int, latest: Iterable[ObservedError]) -> RepeatedConfusion | None:
    """Return the repeated confusion that the newest error belongs to, if there is one.

    ``latest`` has the errors of the reviewed units of the class ``mapped``, newest first.
    """
    recent = list(islice(latest, RECENT_UNITS))
    for threshold in (MOSTLY, PARTLY):
        codes_by_unit = [
            [code for code, share in error.corrected_shares.items() if share >= threshold and code != mapped]
            for error in recent
        ]
        hits = Counter(code for codes in codes_by_unit for code in codes if code in codes_by_unit[0])
        for found, count in hits.most_common(1):
            if count >= MIN_HITS and 2 * count > len(recent):
                return RepeatedConfusion(mapped, found, count, len(recent), threshold == MOSTLY)
    return None
