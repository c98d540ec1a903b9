"""``SimilarFinder``, which answers the requests of Fix similar from a queue, its journals and its photos."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import ndimage

from ..errors import MapTriageError
from ..geometry.boxes import Box, overlap, within
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..models.taught.features import CELL
from ..progress import Progress
from ..rasters.reading import box_of, gdal_settings, window_of
from ..review.decided_areas import decisions_digest
from ..review.proposal import ACCEPTED_FIXES, ALL_FIXES, AMOUNTS, Proposal, SimilarRequest
from ..review.state import ReviewState
from ..teaching.view import View
from .evidence import Evidence, EvidenceCache
from .patches import ScoredView
from .scoring import ChangeScorer, MapCells
from .sheet_photos import SheetPhotos
from .sheets import ReviewSheet, ReviewSheets

MAX_VIEW_PIXELS = 4_000_000
"""The most pixels of the map in a view. Beyond it, the screen no longer shows what would change."""
_NEW_DECISIONS = 12
"""How many decisions a proposal waits to learn. After a restart, ``prepare`` learns the older ones."""
_MAX_OPEN_PHOTOS = 64
_BLUR = 1.0
"""The standard deviation in pixels of the blur that keeps the photo's noise out of the outlines."""


@dataclass(frozen=True)
class SheetInView:
    """The part of one sheet that is in view, ready to be scored.

    Attributes:
        sheet: The sheet.
        view: The features of its pixels in view.
        changeable: The class index of each of those pixels that a proposal may change, or ``NO_CLASS``.
        scorer: Scores a change there.
        changes: The old and new class index of each change to propose.
    """

    sheet: ReviewSheet
    view: View
    changeable: np.ndarray
    scorer: ChangeScorer
    changes: list[tuple[int, int]]


class SimilarFinder:
    """Proposes what else would change as a reviewer's corrections did. It reads the journals, and writes nothing.

    It keeps features and examples between calls. Any call can be cancelled through its ``progress`` and repeated.

    Args:
        queue: The queue file.
        reviewer: Whose decisions to learn from. Those of all reviewers are protected.
        moved: The current path of each file that has moved, by the path that the queue stores for it.

    Attributes:
        review: The decisions, as of the last ``refresh``.
        sheets: The review's sheets.
        photos: Their photos' features.
        evidence: What the decisions teach.

    Example:
        >>> rules, finder = FixSimilar(session, folder), SimilarFinder(queue, "ana")
        >>> rules.accept(finder.propose(rules.ask(view, sheets=[0])))
    """

    def __init__(self, queue: Path, reviewer: str, moved: Mapping[str, str] | None = None) -> None:
        self.review = ReviewState(queue, reviewer)
        self.sheets = ReviewSheets(self.review, moved or {})
        self.photos = SheetPhotos(self.sheets)
        self.evidence = EvidenceCache(self.sheets, self.photos)
        self._scored: tuple[SimilarRequest, list[ScoredView]] | None = None
        weakref.finalize(self, self.photos.close)

    def propose(self, request: SimilarRequest, progress: Progress | None = None) -> Proposal:
        """Return the proposal for a view. Asking again for another amount is quick.

        Raises:
            MapTriageError: The view is too large, or the review or the photo of a sheet in view cannot be read.
        """
        question = replace(request, amount=0, most=0)
        with gdal_settings(), torch.no_grad():
            self.refresh()
            if self._scored is None or self._scored[0] != question:
                self._scored = question, list(map(_scored, self.sheets_in_view(request, progress or Progress.of(None))))
            for amount in range(request.amount, max(request.amount, request.most) + 1):
                if patches := [patch for view in self._scored[1] for patch in view.patches(AMOUNTS[amount])]:
                    break
        basis = decisions_digest(self.review, Shape.from_wkb(request.view).bounds())
        return Proposal(patches, amount if patches else request.amount, request.view, basis)

    def prepare(
        self, views: Sequence[tuple[int, bytes]], dropped: Sequence[Sequence[Any]], progress: Progress | None = None
    ) -> None:
        """Compute ahead of time the features of ``views``, each a sheet's index and a polygon, and all the evidence."""
        progress = progress or Progress.of(None)
        with gdal_settings(), torch.no_grad():
            self.refresh()
            for index, wkb in views:
                if (box := self.sheets[index].placed(wkb)[1]) and _size(box) <= MAX_VIEW_PIXELS:
                    photo = self.photos.of(self.sheets[index], progress)
                    photo.features.view(photo.position, window_of(box), progress)
            self.evidence.of_decisions(progress)
            self.evidence.of_dropped(dropped, progress, None)

    def sheets_in_view(self, request: SimilarRequest, progress: Progress) -> Iterator[SheetInView]:
        """Yield each sheet in view on which the request may change something, from the decisions read so far."""
        placed = [(self.sheets[index], *self.sheets[index].placed(request.view)) for index in request.sheets]
        if sum(_size(box) for _, _, box in placed if box) > MAX_VIEW_PIXELS:
            raise MapTriageError("view_too_large")
        photos = {sheet.index: self.photos.of(sheet, progress.part(0, 0.3)) for sheet, _, box in placed if box}
        decided = self.evidence.of_decisions(progress.part(0.3, 0.5), _NEW_DECISIONS)
        dropped = self.evidence.of_dropped(request.dropped, progress.part(0.5, 0.6), _NEW_DECISIONS)
        wanted = {
            change
            for row, evidence in decided
            if request.like in (ALL_FIXES, row.decision_id, ACCEPTED_FIXES if row.origin == "similar" else None)
            for change in evidence.main_changes()
        }
        for (sheet, shape, box), part in progress.part(0.6, 1).shares(placed):
            if not (box and wanted):
                continue
            mapped, photo = sheet.mapped(box), photos[sheet.index]
            is_free = shape.cover(box) & ~sheet.decided(box, mapped, prompted=True)[1]
            is_free &= ~self.sheets.hidden(sheet.index, box, request.sheets)
            present = np.bincount(mapped[is_free], minlength=NO_CLASS + 1)
            changes = sorted(change for change in wanted if present[change[0]])
            evidence = [x for x in (*(each for _, each in decided), *dropped) if x.features is photo.features]
            if changes and evidence:
                view = photo.features.view(photo.position, window_of(box), part)
                is_free &= view.valid[within(box, box_of(view.outer))]
                changeable = np.where(is_free, mapped, np.uint8(NO_CLASS))
                yield SheetInView(sheet, view, changeable, self._scorer(sheet, view, evidence), changes)

    def refresh(self) -> None:
        """Read the journals again, and close the photos if too many are open."""
        if self.review.refresh():
            self._scored = None
        if len(self.photos) > _MAX_OPEN_PHOTOS:
            self.photos.close()
            self.evidence.clear()

    def _scorer(self, sheet: ReviewSheet, view: View, evidence: list[Evidence]) -> ChangeScorer:
        outer = box_of(view.outer)
        box = overlap(outer, sheet.box) or outer
        mapped = sheet.mapped(box)
        classes, decided = sheet.decided(box, mapped, prompted=False)
        undecided = ~decided & (mapped != NO_CLASS) & view.valid[within(box, outer)]
        # The last cells may reach beyond the sheet.
        middles = np.ix_(
            *(np.arange(CELL // 2, side, CELL).clip(max=have - 1) for side, have in zip(view.valid.shape, mapped.shape))
        )
        cells = MapCells(*(values[middles] for values in (classes, undecided, *sheet.doubts(box))))
        return ChangeScorer(view, cells, evidence, len(self.review.info.legend))


def _scored(part: SheetInView) -> ScoredView:
    """Give each changeable pixel its likeliest change. The cells' log-odds are upsampled along the photo's edges."""
    best, new_classes = np.full(part.changeable.shape, -np.inf, np.float32), np.zeros_like(part.changeable)
    for old, new in part.changes:
        if (cells := part.scorer.log_odds(old, new)) is not None:
            log_odds = ndimage.gaussian_filter(part.view.upsampled(cells[:, :, None])[0], _BLUR, radius=2)
            better = (part.changeable == old) & (log_odds > best)
            best[better], new_classes[better] = log_odds[better], new
    return ScoredView(part.sheet, box_of(part.view.window), part.changeable, new_classes, best, part.changes)


def _size(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])
