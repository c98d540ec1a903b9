"""The rules of a selection: stepping through outlines, adding, taking away, and when an outline may be swapped.

The dock and the simulated reviewer share them. Geometries are WKB in the queue's CRS.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ..geometry.polygons import Shape

REACTION_SECONDS = 0.35
"""A key that comes sooner than this after an outline was swapped was meant for the outline before."""
GLANCE_SECONDS = 0.1
"""A shape that has been on the screen for less than this has not been seen."""
MOST_OFF_SCREEN = 0.2
"""If a larger share of a shape lies outside the view, it is shown whole before it is saved."""
_ALIKE = 0.04
"""Two outlines count as one if their areas and their bounds differ by less than this share."""


class Mode(Enum):
    """How a part changes the parts before it: by their union, their difference or their intersection."""

    ADD = auto()
    TAKE_AWAY = auto()
    NARROW = auto()


@dataclass(frozen=True)
class Outline:
    """One shape that a click or a drawing tool offers.

    Attributes:
        wkb: The polygon or multipolygon.
        area: Its area, in any unit that the outlines of one choice share.
        source: ``sam`` or ``similar`` if it was read from the photo, ``map`` for the map's object, or ``drawn``.
    """

    wkb: bytes
    area: float
    source: str

    @classmethod
    def of(cls, wkb: bytes, source: str) -> Outline:
        """Make an outline whose area is in the square of the coordinates' unit."""
        return cls(wkb, Shape.from_wkb(wkb).area(), source)

    def covers(self, point: tuple[float, float]) -> bool:
        """Return whether a point lies inside."""
        around = Shape.from_wkb(self.wkb).transformed(lambda xs, ys: (xs - point[0] + 0.5, ys - point[1] + 0.5))
        return bool(around.cover((0, 0, 1, 1)).all())

    def is_like(self, other: Outline) -> bool:
        """Return whether a step from this outline to ``other`` would hardly show."""
        if abs(self.area - other.area) > _ALIKE * max(self.area, other.area):
            return False
        own, theirs = Shape.from_wkb(self.wkb).bounds(), Shape.from_wkb(other.wkb).bounds()
        return max(abs(a - b) for a, b in zip(own, theirs)) <= _ALIKE * max(own[2] - own[0], own[3] - own[1])


class OutlineChoice:
    """The outlines that are on offer at one click, and the one that is shown.

    Args:
        spared: A point that the outline shown first should not cover. An outline that is taken away would otherwise
            often be the whole selection.

    Attributes:
        outlines: The outlines from small to large.
        current: The outline that is shown, or None until one has been offered.
        is_settled: Whether the reviewer has stepped or moved on, so that no later offer replaces ``current``.
    """

    def __init__(self, spared: tuple[float, float] | None = None) -> None:
        self.outlines: list[Outline] = []
        self.current: Outline | None = None
        self.is_settled = False
        self._spared = spared
        self._swap: tuple[Outline, float] | None = None

    @property
    def index(self) -> int:
        """The position of ``current`` in ``outlines``."""
        return self.outlines.index(self.current) if self.current else 0

    def offer(self, outlines: Sequence[Outline], now: float = 0.0) -> None:
        """Take better outlines than those so far, the likeliest first, and show that one unless the choice is settled.

        The earlier outlines stay on offer if they were shown, or are not from the photo. ``now`` is in seconds.
        """
        if not outlines:
            return
        before = self.current
        kept = [outline for outline in self.outlines if outline.source in ("map", "drawn") or outline == before]
        if before is None or not self.is_settled:
            sparing = (outline for outline in outlines if not (self._spared and outline.covers(self._spared)))
            self.current = next(sparing, min(outlines, key=lambda outline: outline.area))
            self._swap = (before, now) if before else None
        self.outlines = [self.current] if self.current else []
        self.include([*outlines, *kept])

    def include(self, outlines: Sequence[Outline]) -> None:
        """Add outlines to step to, except those that are like one on offer. What is shown does not change."""
        for outline in outlines:
            if not any(outline.is_like(other) for other in self.outlines):
                self.outlines.append(outline)
        self.outlines.sort(key=lambda outline: outline.area)

    def step(self, step: int) -> bool:
        """Show the next smaller (-1) or larger (1) outline, and return whether there is one."""
        if self.current is None or not 0 <= self.index + step < len(self.outlines):
            return False
        self.current, self.is_settled, self._swap = self.outlines[self.index + step], True, None
        return True

    def settle(self, now: float) -> bool:
        """Keep the outline that the reviewer has seen when they act at the time ``now``, and return whether it changed.

        That is the outline before a swap which they have had no time to notice.
        """
        swap, self._swap, self.is_settled = self._swap, None, True
        if swap is None or now - swap[1] >= REACTION_SECONDS:
            return False
        others, self.current, self.outlines = self.outlines, swap[0], [swap[0]]
        self.include(others)
        return True


@dataclass(eq=False)
class SelectionPart:
    """One click, box or drawn shape of a selection. ``point`` is where it was clicked, if it was."""

    mode: Mode
    choice: OutlineChoice = field(default_factory=OutlineChoice)
    point: tuple[float, float] | None = None


class Selection:
    """What a class key would relabel, as parts that apply in order."""

    def __init__(self) -> None:
        self.parts: list[SelectionPart] = []

    @property
    def waiting(self) -> bool:
        """Whether a part has no outline yet, so that the reviewer has not seen the whole selection."""
        return any(part.choice.current is None for part in self.parts)

    @property
    def first_click(self) -> tuple[float, float] | None:
        """Where the first part was clicked, or None if it was drawn or there is none."""
        return self.parts[0].point if self.parts else None

    @property
    def origin(self) -> str:
        """The origin to record: ``outlined`` if a tool found any of the added parts, and else ``drawn``."""
        added = (part.choice.current for part in self.parts if part.mode is Mode.ADD)
        return "outlined" if any(outline and outline.source != "drawn" for outline in added) else "drawn"

    def begin(self, mode: Mode | None, point: tuple[float, float] | None, now: float = 0.0) -> SelectionPart:
        """Append a part that has no outline yet, and return it. Without a ``mode``, it starts a new selection."""
        if mode is None:
            self.parts = []
        self.settle(now)
        spared = self.first_click if mode is Mode.TAKE_AWAY else None
        self.parts.append(SelectionPart(mode or Mode.ADD, OutlineChoice(spared), point))
        return self.parts[-1]

    def settle(self, now: float) -> bool:
        """Settle every part as ``OutlineChoice.settle`` does, and return whether any has changed."""
        changed = [part.choice.settle(now) for part in self.parts]
        return any(changed)

    def combined(self, overlay: Callable[[Mode, bytes, bytes], bytes | None]) -> bytes | None:
        """Return the selected area, or None if it is empty.

        ``overlay`` returns the union, difference or intersection of two shapes, or None if that has no area. The caller
        supplies it, because QGIS has its own geometry library and the engine has shapely.
        """
        result = None
        for part in self.parts:
            if (outline := part.choice.current) and result:
                result = overlay(part.mode, result, outline.wkb)
            elif outline and part.mode is Mode.ADD:
                result = outline.wkb
        return result
