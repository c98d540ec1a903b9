"""Runs of the paying reviewer on temporary copies of a queue, and their curves of errors removed against actions."""

from __future__ import annotations

import heapq
import uuid
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..active_learning.repeats import is_check_queue
from ..export.corrected_map import CorrectedMap
from ..files.atomic import writing
from ..files.csv_tables import write_table
from ..files.drafts import scratch_dir
from ..files.paths import absolute, relative
from ..html.svg import COLOURS, GREY, drawing, svg
from ..outlining.outliner import Outliner
from ..outlining.sam import SHARED
from ..progress import Progress
from ..queues.writing import copy_queue
from ..rasters.reading import gdal_settings
from ..review.item_order import QUEUE_ONLY
from ..review.session import ReviewSession
from ..review.state import ReviewState
from ..similar.sheets import ReviewSheets
from ..store.queue_info import SheetRecord
from ..store.queue_items import Unit
from ..suggesting.surroundings import MARGIN, read_surroundings, unit_box
from .compared_map import ComparedMap
from .ground_truth import ReferenceComparison
from .outline_clicks import TOOL as OUTLINES
from .outline_clicks import OutlineClicks
from .paid_review import PaidReview
from .paying_reviewer import HAND_TOOLS, LASSO, LEAST_PATIENCE, PayingReviewer
from .previews import FIX_SIMILAR, SUGGESTIONS, SimilarAnswers, SuggestionAnswers
from .reviewer import REVIEWER

SAM = "sam"
RELEASED_TOOLS = tuple(HAND_TOOLS.values())
"""The tools of release 0.2.0."""
LABELS = {"current": "Current tools", "released": "Tools of 0.2.0", "random": "Current tools, random order"}
_ACTIONS_PER_FIX = 6
"""About what one error takes, with the keys that move on and the tries that fail."""


@dataclass(frozen=True)
class PaidTrial:
    """A queue and its labels, which the paying reviewer can review any number of times.

    Attributes:
        corrected: The queue. Its own decisions play no part.
        references: A label raster for each sheet.
        nodata: The fill values of the labels.
        units: The queue's units in order of rank.
        comparison: Their errors.
    """

    corrected: CorrectedMap
    references: Sequence[Path]
    nodata: Sequence[str]
    units: Sequence[Unit]
    comparison: ReferenceComparison

    def available_tools(self, sam: bool, progress: Progress, proposals: bool = True) -> list[str]:
        """Return the tools that this queue and this machine allow. SAM is loaded if it is wanted and installed.

        Without ``proposals``, Fix similar and the suggestions that must be computed are left out.
        """
        info, folder = self.corrected.info, self.corrected.queue.parent
        has_photo = any(source.photo and absolute(folder / source.photo).exists() for source in info.sources)
        tools = [*RELEASED_TOOLS, LASSO, *[OUTLINES] * has_photo, *[FIX_SIMILAR] * (has_photo and proposals)]
        if is_check_queue(info) or (proposals and (has_photo or self._has_second_opinion())):
            tools.append(SUGGESTIONS)
        return [*tools, SAM] if has_photo and sam and SHARED.load(progress) else tools

    def patience(self, actions: int, finished: Container[int] = ()) -> float:
        """Return the pixels that an action must remove, which is what it gains on the smallest error worth fixing.

        The actions suffice for so many of the largest errors in the units whose ids are not ``finished``. Each unit
        takes one, so only the first are in reach.
        """
        ids = islice((unit.unit_id for unit in self.units if unit.unit_id not in finished), actions)
        truths = (self.comparison.unit_truths[unit_id] for unit_id in ids)
        sizes = heapq.nlargest(-(-actions // _ACTIONS_PER_FIX), (size for x in truths for *_, size in x.fixes))
        return max(min(sizes, default=0) / _ACTIONS_PER_FIX, LEAST_PATIENCE)

    def pace(self, review: PaidReview) -> float:
        """Return the patience at which a review's remaining actions last for its remaining units."""
        return self.patience(review.actions_left, review.session.review.unit_verdicts)

    @contextmanager
    def reviewer(self, tools: Sequence[str], actions: int, progress: Progress) -> Iterator[PayingReviewer]:
        """Yield a reviewer with some of the ``available_tools``, at the start of a temporary copy of the queue."""
        corrected = self.corrected
        with gdal_settings(), scratch_dir() as scratch:
            copy = absolute(scratch) / "queue.gpkg"
            sources = sheet_records_in(corrected, copy.parent)
            info = replace(corrected.info, queue_id=str(uuid.uuid4()), sources=sources, simulated=True)
            with writing(copy):
                copy_queue(corrected.queue, copy, copy, info)
            session = ReviewSession(copy, REVIEWER, copy.parent)
            session.set_audit_ratio(QUEUE_ONLY)
            with closing(ComparedMap(session.review, corrected.mosaic, self.references, self.nodata)) as compared:
                yield _equipped(PaidReview(session, compared, actions, self.patience(actions), progress), tools)

    def curves(self, tools: Sequence[str], actions: int, progress: Progress) -> dict[str, list[float]]:
        """Return for each key of ``LABELS`` the share of all errors that is gone after 0 to ``actions`` actions."""
        random = np.random.default_rng(self.corrected.info.settings["seed"])
        shuffled = random.permutation(sorted(unit.unit_id for unit in self.units)).tolist()
        runs = (
            ("current", tools, None, progress.part(0, 0.45)),
            ("released", RELEASED_TOOLS, None, progress.part(0.45, 0.55)),
            ("random", tools, shuffled, progress.part(0.55, 1)),
        )
        curves = {}
        for name, chosen, order, part in runs:
            with self.reviewer(chosen, actions, part) as reviewer:
                reviewer.work(order, self.pace)
            curves[name] = self.shares(reviewer.review, actions)
        return curves

    def shares(self, review: PaidReview, actions: int) -> list[float]:
        """Return the share of all errors that a review had removed after each number of actions, from 0."""
        spent, removed = np.transpose(review.curve)
        last = np.searchsorted(spent, np.arange(actions + 1), side="right") - 1
        return list((removed[last] / max(self.comparison.wrong, 1)).tolist())

    def _has_second_opinion(self) -> bool:
        """Return whether the first unit with a runner-up has it from a model that disputes the map."""
        corrected, unit = self.corrected, next((unit for unit in self.units if unit.runner_up is not None), None)
        if unit is None:
            return False
        moved = {corrected.info.sources[x].classes: str(corrected.mosaic.sheets[x].classes) for x in (0, unit.sheet)}
        sheets = ReviewSheets(ReviewState(corrected.queue, REVIEWER), moved)
        box = unit_box(sheets, unit)
        return box is not None and read_surroundings(sheets, unit, box, MARGIN).is_disputed


def _equipped(review: PaidReview, tools: Sequence[str]) -> PayingReviewer:
    """Return a reviewer with these tools. torch is imported only for those that need it."""
    queue, finder, suggester = review.session.review.queue, None, None
    needs_suggester = SUGGESTIONS in tools and not is_check_queue(review.session.info)
    if needs_suggester or FIX_SIMILAR in tools:
        from ..similar.finder import SimilarFinder
        from ..suggesting.suggester import Suggester

        finder = SimilarFinder(queue, REVIEWER)
        suggester = Suggester(finder) if needs_suggester else None
    return PayingReviewer(
        review,
        OutlineClicks(review, Outliner(queue, sam=SAM in tools)) if OUTLINES in tools else None,
        SuggestionAnswers(review, suggester) if SUGGESTIONS in tools else None,
        SimilarAnswers(review, finder) if finder and FIX_SIMILAR in tools else None,
        LASSO in tools,
    )


def sheet_records_in(corrected: CorrectedMap, folder: Path) -> list[SheetRecord]:
    """Return the sheets' records with their paths relative to ``folder``, for a copy of the queue there."""
    records = []
    for source, sheet in zip(corrected.info.sources, corrected.mosaic.sheets):
        uncertainty, photo = (
            file and relative(absolute(corrected.queue.parent / file), folder)
            for file in (source.uncertainty, source.photo)
        )
        records.append(replace(source, classes=relative(sheet.classes, folder), uncertainty=uncertainty, photo=photo))
    return records


def write_action_curves(folder: Path, curves: Mapping[str, Sequence[float]], tools: Sequence[str]) -> None:
    """Write ``actions.csv`` and ``actions.svg``."""
    rows = [[actions, *shares] for actions, shares in enumerate(zip(*curves.values()))]
    write_table(folder / "actions.csv", ("actions", *(f"removed_{name}" for name in curves)), rows)
    lacking = "" if SAM in tools else ", without SAM" if OUTLINES in tools else ", without a photo"
    with drawing(6, 3.6) as figure:
        lines = {LABELS[name]: curve for name, curve in curves.items()}
        plot_actions(figure.subplots(), f"Errors removed (simulated{lacking})", lines, (*COLOURS[:2], GREY))
        (folder / "actions.svg").write_bytes(svg(figure))


def plot_actions(axes: Axes, title: str, lines: Mapping[str, Sequence[float]], colours: Sequence[str]) -> None:
    """Draw curves of the share of errors removed after 0, 1, 2 and more actions, by their labels."""
    for (label, shares), colour in zip(lines.items(), colours):
        axes.plot(shares, label=label, color=colour, drawstyle="steps-post", clip_on=False)
    axes.set(title=title, xlabel="Keys and clicks", xlim=(0, len(shares) - 1), ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
