"""What journal rows say was wrong in a unit, and the patterns in that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from ..geometry.polygons import Shape
from ..store.journal import CORRECTIONS, Decision

RECENT, LEAST_HITS = 9, 4
"""A pattern is more than half of a class's last units, and at least this many."""
MOSTLY, PARTLY = 0.5, 0.2


@dataclass(frozen=True)
class ObservedError:
    """``became`` has the share of the unit that was corrected to each code. If ``vague``, more may be wrong."""

    became: dict[int, float]
    vague: bool

    @property
    def share(self) -> float:
        return min(1.0, sum(self.became.values()))


def observed_error(rows: Sequence[Decision], pixels: float, pixel_area: float) -> ObservedError | None:
    """From the standing rows on one unit, in order. A reviewer who is unsure and fixed nothing has found nothing.

    ``pixel_area`` is in the units of the queue's CRS. It measures a correction that has no ``changed_pixels``.
    """
    became: dict[int, float] = {}
    vague = rows[-1].verdict == "wrong"
    for row in rows:
        if row.kind not in CORRECTIONS or row.new_class is None:
            continue
        if became and row.kind != "shape" and row.from_class is None:  # It paints over the earlier corrections.
            became = {} if row.new_class == row.old_class else {row.new_class: 1.0}
            continue
        if row.changed_pixels is not None:
            changed = float(max(0, row.changed_pixels))
        elif row.kind == "shape" and row.from_class is None:
            changed = Shape.from_wkb(row.geometry or b"").area() / pixel_area
        elif row.from_class is None and row.new_class != row.old_class:
            changed = pixels
        else:
            changed, vague = 0, True
        became[row.new_class] = min(1.0, became.get(row.new_class, 0) + changed / pixels)
    if not became and rows[-1].verdict == "unsure":
        return None
    return ObservedError(
        became, vague or (rows[-1].verdict == "corrected" and not any(x.kind in CORRECTIONS for x in rows))
    )


@dataclass(frozen=True)
class RepeatedConfusion:
    """``hits`` of the last ``count`` units of the class ``mapped`` were ``found``, either ``mostly`` or in part."""

    mapped: int
    found: int
    hits: int
    count: int
    mostly: bool


def repeated_confusion(mapped: int, latest: Iterable[ObservedError]) -> RepeatedConfusion | None:
    """The pattern that the first of one class's findings, which is the newest, belongs to."""
    recent = list(islice(latest, RECENT))
    for least in (MOSTLY, PARTLY):
        codes = [[code for code, share in x.became.items() if share >= least and code != mapped] for x in recent]
        hits = Counter(code for each in codes for code in each if code in codes[0])
        for found, count in hits.most_common(1):
            if count >= LEAST_HITS and 2 * count > len(recent):
                return RepeatedConfusion(mapped, found, count, len(recent), least == MOSTLY)
    return None
