"""The rules of Fix similar: where it may be used, what it asks the engine for, and what accepting or dropping saves.

``engine.similar`` computes the proposals. The dock and the benchmark both go through ``FixSimilar``.
"""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..files.atomic import signature
from ..geometry.polygons import Shape
from ..store.history import replay
from .decided_areas import decisions_digest, is_own_fix, is_unprompted
from .proposal import ACCEPTED_FIXES, ALL_FIXES, DEFAULT_AMOUNT, Patch, Proposal, SimilarRequest
from .session import ReviewSession
from .unit_overlaps import CoarseCover, overlaps_record

MIN_OFFER_PIXELS = 128
"""A smaller proposal is not worth the reviewer's attention unless they ask for it."""
_MOST_WHEN_ASKED = 6
"""The largest amount that is tried by itself when the reviewer asks and their own amount gives nothing."""
_DROPS_KEPT, _POINTS_PER_DROP = 60, 24


class FixSimilar:
    """One reviewer's use of Fix similar in a session.

    Args:
        session: The review.
        folder: Where to keep the dropped proposals. They are no decisions, so they are not in the journal.

    Attributes:
        amount: The index into ``AMOUNTS`` that the next proposal starts with.
        dropped: The latest dropped proposals, as ``SimilarRequest`` takes them.
    """

    def __init__(self, session: ReviewSession, folder: Path) -> None:
        self._session, self._review = session, session.review
        name = signature(session.info.queue_id, session.review.reviewer.casefold())[:32]
        self._file = folder / "dropped" / f"{name}.json"
        self.dropped = _read_dropped(self._file, len(session.info.sources))
        self.amount = DEFAULT_AMOUNT

    @property
    def allowed(self) -> bool:
        """Whether the item is a unit. At an audit point a proposal would reveal the map, or be prompted by it."""
        return self._session.unit is not None

    @property
    def has_fixes(self) -> bool:
        """Whether the reviewer has made a correction to learn from."""
        return any(is_own_fix(self._review, row) for row in reversed(self._review.fixes.rows))

    @property
    def offers(self) -> bool:
        """Whether units get a proposal on arrival, which they do while an accepted proposal is in effect."""
        rows = reversed(self._review.fixes.rows)
        return self.allowed and any(row.origin == "similar" and is_own_fix(self._review, row) for row in rows)

    def ask(self, view: bytes, sheets: Sequence[int]) -> SimilarRequest:
        """Return the request for the key. Right after a correction it repeats that one's change, and else every one."""
        own = (row for row in reversed(replay(self._review.rows())[0]) if row.reviewer == self._review.reviewer)
        last = next(filter(is_unprompted, own), None)
        like = last.decision_id if last and is_own_fix(self._review, last) and last.origin != "similar" else ALL_FIXES
        return SimilarRequest(view, sheets, like, self.amount, _MOST_WHEN_ASKED, self.dropped)

    def offer(self, view: bytes, sheets: Sequence[int]) -> SimilarRequest:
        """Return the request for arriving at a unit, which repeats the changes of the accepted proposals."""
        return SimilarRequest(view, sheets, ACCEPTED_FIXES, self.amount, 0, self.dropped)

    def is_current(self, proposal: Proposal) -> bool:
        """Return whether the known decisions in the proposal's view are those that it was made for."""
        return proposal.basis == decisions_digest(self._review, Shape.from_wkb(proposal.view).bounds())

    def accept(self, proposal: Proposal, left_out: Sequence[Patch] = (), adjusted: bool = False) -> bool:
        """Save a proposal as one group of corrections that mark no unit as reviewed.

        Args:
            proposal: What the reviewer has seen.
            left_out: The patches that the reviewer has taken out of it, which count as dropped.
            adjusted: Whether the reviewer chose its amount. Later proposals then start with it, but with at most one
                step more than the default, since larger amounts spoil more than they repair in most places.

        Returns:
            False if nothing was saved, because the item is no unit, or someone has since decided something in the view.

        Raises:
            MapTriageError: The journals cannot be read, or the group cannot be saved.
        """
        self._session.refresh()
        if not (self.allowed and proposal.patches and self.is_current(proposal)):
            return False
        changes: dict[tuple[int, int, int], list[Patch]] = defaultdict(list)
        for patch in proposal.patches:
            changes[patch.sheet, patch.old, patch.new].append(patch)
        with self._review.group():
            for (sheet, old, new), patches in changes.items():
                shape, pixels = _joined(patches), sum(patch.pixels for patch in patches)
                extra = overlaps_record(self._review.queue, self._review.info, sheet, shape, pixels)
                self._review.relabel_similar(shape.to_wkb(), sheet, old, new, pixels, extra)
        self._review.catch_up()
        self._remember(left_out)
        self.amount = min(proposal.amount, DEFAULT_AMOUNT + 1) if adjusted else self.amount
        return True

    def drop(self, patches: Sequence[Patch]) -> None:
        """Learn that these proposed patches should stay as they are, and go back to at most the default amount."""
        self._remember(patches)
        self.amount = min(self.amount, DEFAULT_AMOUNT)

    def _remember(self, patches: Sequence[Patch]) -> None:
        """Keep some points of dropped patches. A failure to write them is ignored, since they are no decisions."""
        if not patches:
            return
        added = []
        for sheet in sorted({patch.sheet for patch in patches}):
            points = CoarseCover(_joined([patch for patch in patches if patch.sheet == sheet])).points()
            added.append([sheet, np.random.default_rng(0).permutation(points)[:_POINTS_PER_DROP].tolist()])
        self.dropped = [*self.dropped, *added][-_DROPS_KEPT:]
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._file.with_suffix(".draft")
            draft.write_text(json.dumps(self.dropped), encoding="utf-8")
            draft.replace(self._file)


def _joined(patches: Sequence[Patch]) -> Shape:
    return Shape([polygon for patch in patches for polygon in Shape.from_wkb(patch.wkb).polygons])


def _read_dropped(path: Path, sheets: int) -> list[list[Any]]:
    """Read the dropped proposals, or none if the file is missing or damaged."""
    with suppress(OSError, ValueError, TypeError, OverflowError):
        stored: list[list[Any]] = [
            [int(sheet), [[float(x), float(y)] for x, y in points]] for sheet, points in json.loads(path.read_bytes())
        ]
        if all(0 <= sheet < sheets and math.isfinite(np.sum(points)) for sheet, points in stored):
            return stored
    return []
