"""The report's result for each sheet."""

from __future__ import annotations

from dataclasses import dataclass

from ..auditing.acceptance import Acceptance, ClassVerdict
from ..auditing.advice import Advice
from ..auditing.estimators import Estimate
from ..export.corrected_map import CorrectedMap
from .map_state import MapState, states_of_sheets


@dataclass(frozen=True)
class SheetVerdict:
    """The verdict on one sheet, with the figures that it rests on.

    Attributes:
        name: The sheet's name, which is that of its class raster without ``_classes``.
        verdict: ``pass`` if it meets every target, ``fail`` if it misses one, and otherwise ``undecided``. It is None
            if the sheet has no audit point or some are unanswered, and for an audit of the background.
        overall_accuracy: Its accuracy after correction. It is None while it has too few sure answers.
        planned: The number of its audit points.
        answered: The number of those whose answers count.
        unsure: The number of those answers that are unsure.
        class_targets: The results against the targets of the classes that it has.
        look: The number of the planned look that the verdict rests on, from 1, or None.
        confidence: The level of the two-sided interval that had to clear the target at that look, or None.
        advice: What its audit needs next.
        map_state: The state of the sheet that was judged.
    """

    name: str
    verdict: str | None
    overall_accuracy: Estimate | None
    planned: int
    answered: int
    unsure: int
    class_targets: list[ClassVerdict]
    look: int | None
    confidence: float | None
    advice: Advice
    map_state: MapState


def sheet_results(corrected_map: CorrectedMap, acceptance: Acceptance) -> list[SheetVerdict]:
    """Return the result of each sheet, in the queue's order."""
    sheets = zip(corrected_map.info.sheet_names, acceptance.sheets, states_of_sheets(corrected_map))
    return [SheetVerdict(name=name, **vars(judgement), map_state=state) for name, judgement, state in sheets]
