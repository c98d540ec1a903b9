"""What a click asks for, and the outlines that answer it. QGIS loads this module too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

MAX_OUTLINES = 4
"""The most outlines that are ranked for one click."""
SAM, SIMILAR, MAP = "sam", "similar", "map"


@dataclass(frozen=True)
class Prompt:
    """A click on the photo, in the queue's CRS.

    Attributes:
        x: The click's x coordinate. For a box without a click, it is that of the box's centre.
        y: The click's y coordinate.
        sheet: The sheet's index. It is needed only if the queue has several sheets without georeferencing.
        include: More points on the same thing, as pairs of x and y.
        exclude: Points that are not on it.
        box: The left, bottom, right and top of a box that the thing lies in.
    """

    x: float
    y: float
    sheet: int | None = None
    include: Sequence[Sequence[float]] = ()
    exclude: Sequence[Sequence[float]] = ()
    box: Sequence[float] | None = None


@dataclass(frozen=True)
class Outline:
    """One outline that is offered for a click.

    Attributes:
        wkb: A valid polygon or multipolygon in the queue's CRS.
        source: ``SAM`` if SAM helped to find it, ``SIMILAR`` if the offline tool did, or ``MAP`` for the map's own
            object, which follows the pixels exactly.
        pixels: Its area in the map's pixels.
    """

    wkb: bytes
    source: str
    pixels: int


@dataclass(frozen=True)
class Outlines:
    """The answer to a click.

    Attributes:
        outlines: Up to ``MAX_OUTLINES`` from the photo, the likeliest first. One more may follow, which is not limited
            to the clicked class where they are, and then the map's own object. There is always at least one.
        mapped: The code of the class that the corrected map has at the click.
        final: False if waiting would give a better answer, for example because SAM has not encoded the place yet.
        large_object: True if the map's own object is left out, because it is too large to trace at once.
    """

    outlines: list[Outline]
    mapped: int
    final: bool
    large_object: bool

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Outlines:
        """Build the answer from the fields that the engine server sends."""
        return cls(**{**fields, "outlines": [Outline(**outline) for outline in fields["outlines"]]})
