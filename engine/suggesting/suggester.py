"""``Suggester``, which finds the correction to suggest at a unit from a queue, its journals and its photos."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from ..active_learning.repeats import is_check_queue
from ..errors import MapTriageError
from ..geometry.boxes import widened, within
from ..progress import Progress
from ..rasters.pixel_area import pixel_areas
from ..rasters.reading import box_of, gdal_settings, window_of
from ..review.suggestions import Suggestion, stored_suggestion, suggestion_basis
from ..similar.evidence import Evidence, EvidenceCache
from ..similar.finder import SimilarFinder
from ..similar.sheet_photos import SheetPhoto
from ..similar.sheets import ReviewSheet
from ..store.queue_items import Unit
from ..teaching.view import View
from .candidates import promise, scored_patches
from .disputes import disputed_patches
from .like_fixes import patches_like_fixes
from .patches import Patch, outline_patch
from .photo_scores import photo_scores
from .rejections import Rejections
from .signals import UnitSignals, considered_classes, recent_changes
from .surroundings import DISPUTE_MARGIN, MARGIN, Surroundings, read_surroundings, unit_box

_DOUBT, _MOST_DOUBT = 0.04, 2.0
"""n rejections in a row take n² times these log-odds from the suggestions of their class, up to this limit."""
_PROPOSED = ("suggested", "similar")
"""The origins of corrections that are no examples. Learning from its own proposals makes the scorer ever bolder."""
_NEW_DECISIONS = 12
"""How many decisions a suggestion waits to learn. After a restart, ``prepare`` learns the older ones."""


@dataclass(frozen=True)
class Observation:
    """What is known around a unit.

    Attributes:
        around: Its surroundings, in which the unit has only the pixels that the photo shows.
        view: Their features.
        evidence: What the reviewer's decisions and rejections teach.
        changes: The old and new class index of each change that the reviewer has recently made by hand.
        signals: The inputs of the fitted scorer.
    """

    around: Surroundings
    view: View
    evidence: list[Evidence]
    changes: list[tuple[int, int]]
    signals: UnitSignals


class Suggester:
    """Suggests one correction at a time for a unit. It reads the journals at each call, and writes nothing.

    It shares the photos' features and the evidence of the decisions with ``finder``, whose reviewer it learns from. Any
    call can be cancelled through its ``progress`` and repeated.

    Example:
        >>> rules, suggester = SuggestionRules(session), Suggester(SimilarFinder(queue, "ana"))
        >>> if suggestion := suggester.suggest(session.unit.unit_id):
        ...     rules.accept(suggestion)
    """

    def __init__(self, finder: SimilarFinder) -> None:
        self._finder, self._review, self._open_photos = finder, finder.review, 0
        self._rejections, self._rejected = Rejections(finder.review), EvidenceCache(finder.sheets, finder.photos)
        pixels = {stratum.code: stratum.pixels for stratum in self._review.info.strata}
        counts = np.array([pixels.get(code, 0) for code in self._review.info.legend.codes], float)
        self._shares = counts / max(counts.sum(), 1)

    def suggest(self, unit_id: int, progress: Progress | None = None) -> Suggestion | None:
        """Return the best correction for a unit that is likely to be right, or None.

        Raises:
            MapTriageError: The queue has no such unit, or it, a journal or the unit's class raster cannot be read.
        """
        progress, review = progress or Progress.of(None), self._review
        with gdal_settings(), torch.no_grad():
            self._refresh()
            unit = review.unit(unit_id)
            if is_check_queue(review.info):
                return stored_suggestion(review, unit)
            if not (box := unit_box(self._finder.sheets, unit)):
                return None
            around = read_surroundings(self._finder.sheets, unit, box, MARGIN)
            doubt = {new: min(_DOUBT * count**2, _MOST_DOUBT) for new, count in self._rejections.in_a_row().items()}
            if around.is_disputed:
                around = read_surroundings(self._finder.sheets, unit, box, DISPUTE_MARGIN)
                patches = disputed_patches(around, self._rejections.ruled_out(around), doubt)
            else:
                patches = self._likely_patches(around, doubt, progress)
            return next(filter(None, (self._suggestion(unit, around, patch) for patch in patches)), None)

    def prepare(self, unit_ids: Sequence[int], progress: Progress | None = None) -> None:
        """Compute ahead of time the features around some units, and the evidence of all decisions and rejections."""
        progress, sheets = progress or Progress.of(None), self._finder.sheets
        if is_check_queue(self._review.info):
            return
        with gdal_settings(), torch.no_grad():
            self._refresh()
            for unit_id, part in progress.part(0, 0.6).shares(unit_ids):
                unit = self._review.unit(unit_id)
                if (box := unit_box(sheets, unit)) and (photo := self._photo(sheets[unit.sheet], part.part(0, 0.5))):
                    window = window_of(widened(box, MARGIN, sheets[unit.sheet].sheet.grid.shape))
                    photo.features.view(photo.position, window, part.part(0.5, 1))
            self._finder.evidence.of_decisions(progress.part(0.6, 0.9))
            self._rejected.of_dropped(self._rejections.examples(), progress.part(0.9, 1), None)

    def observe(self, around: Surroundings, progress: Progress) -> Observation | None:
        """Return what is known around a unit, or None if no change can be judged there.

        That needs the photo. The model's second choice alone is wrong too often to suggest.
        """
        has_cause = (around.risk > 0).any() or self._review.fixes.rows
        photo = has_cause and (around.in_unit & around.free).any() and self._photo(around.sheet, progress.part(0, 0.3))
        if not isinstance(photo, SheetPhoto):
            return None
        rows = self._finder.evidence.of_decisions(progress.part(0.3, 0.5), _NEW_DECISIONS)
        decided = [each for row, each in rows if row.origin not in _PROPOSED and each.features is photo.features]
        rejected = self._rejected.of_dropped(self._rejections.examples(), progress.part(0.5, 0.6), _NEW_DECISIONS)
        changes = recent_changes(decided)
        if len(classes := considered_classes(around, changes)) < 2:
            return None
        view = photo.features.view(photo.position, window_of(around.box), progress.part(0.6, 1))
        evidence = [*decided, *(each for each in rejected if each.features is photo.features)]
        around = replace(around, in_unit=around.in_unit & view.valid[within(around.box, box_of(view.outer))])
        scores = photo_scores(around, view, photo.features, evidence, classes)
        signals = UnitSignals.of(around, classes, self._shares, changes, scores)
        return Observation(around, view, evidence, list(changes), signals)

    def _likely_patches(self, around: Surroundings, doubt: Mapping[int, float], progress: Progress) -> Iterator[Patch]:
        """Yield the patches that are likely to improve the map, the most promising first."""
        if seen := self.observe(around, progress):
            ruled_out = self._rejections.ruled_out(around)
            likely = [
                *scored_patches(around, seen.signals, ruled_out, doubt),
                *patches_like_fixes(seen.around, seen.view, seen.evidence, seen.changes, ruled_out, doubt),
            ]
            likely.sort(key=lambda pair: -promise(pair[0], pair[1].mask))
            yield from (patch for _, patch in likely)

    def _suggestion(self, unit: Unit, around: Surroundings, patch: Patch) -> Suggestion | None:
        if not (outlined := outline_patch(around, patch)):
            return None
        (wkb, only, changed), codes = outlined, self._review.info.legend.codes
        return Suggestion(
            unit.unit_id,
            unit.sheet,
            wkb,
            codes[patch.new],
            None if only is None else codes[only],
            int(changed.sum()),
            float(pixel_areas(around.sheet.sheet.grid, window_of(around.box))[changed].sum()),
            patch.source,
            suggestion_basis(self._review, unit.unit_id, wkb),
        )

    def _photo(self, sheet: ReviewSheet, progress: Progress) -> SheetPhoto | None:
        try:
            return self._finder.photos.of(sheet, progress)
        except MapTriageError:
            return None

    def _refresh(self) -> None:
        """Read the journals again, and forget the rejections' evidence if the finder has closed its photos."""
        self._finder.refresh()
        if len(self._finder.photos) < self._open_photos:
            self._rejected.clear()
        self._open_photos = len(self._finder.photos)
