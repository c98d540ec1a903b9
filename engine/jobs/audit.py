"""The ``audit`` job, which adds points to the audit of a queue."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..auditing.acceptance import Acceptance
from ..auditing.adding import undecided_weights
from ..auditing.targets import parse_targets
from ..errors import MapTriageError
from ..export.corrected_map import CorrectedMap
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..options.queues import MAX_AUDIT_POINTS
from ..options.reporting import AuditOptions
from ..progress import Feedback, Progress
from ..queues.added_points import AuditDraw
from ..rasters.reading import gdal_settings
from ..reporting.audit_status import audit_rows
from ..review.api import Review
from ..store.audit_plan import read_plan
from ..store.queue_info import read_info
from ..store.shares import Shares
from .signatures import takes_options

_NAMES_SHOWN = 30


@dataclass(frozen=True)
class AuditResult:
    """The result of ``audit``.

    Attributes:
        queue: The path of the queue.
        added: The number of points that were added.
        points: The number of points that the audit has now.
        point_ids: The ids of the added points, in the order in which to answer them.
        sheets: The number of added points in each sheet that got any, by name.
    """

    queue: Path
    added: int
    points: int
    point_ids: list[int]
    sheets: dict[str, int]


@takes_options(AuditOptions)
def audit(
    queue: AnyPath, *, classes: AnyPaths | None = None, feedback: Feedback | None = None, **options: Any
) -> AuditResult:
    """Add random points to a queue's audit, for the whole map, for some sheets or for the undecided sheets.

    The points are saved in a journal, and the queue file is not changed. The old points keep their ids and answers. The
    verdicts allow for any number of additions, and ``report`` advises how many points to add.

    Args:
        queue: The queue file.
        classes: The queue's class rasters, if they have moved.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The ids of the new points, and how many each sheet got.

    Raises:
        MapTriageError: An option or a sheet's name is invalid, no sheet is undecided, too few pixels are left, the
            queue's rasters are missing or have changed, or a journal cannot be read or written.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, progress, path = AuditOptions(**options), Progress.of(feedback), absolute(queue)
    info, count = read_info(path), settings.add or 0
    names, named = info.sheet_names, _find_sheets(path, info.sheet_names, settings.sheet)
    targeted = [x.index for x in parse_targets(settings, info.legend) if x.figure == "users_accuracy"]
    review = Review(path, settings.lead)
    review.require_known_points()
    with gdal_settings():
        corrected = CorrectedMap(path, path_list(classes), progress.part(0, 0.3), warn=False)
        plan, weights = read_plan(path, info, corrected.rows), dict.fromkeys(named, 1.0)
        if settings.undecided:
            weights = undecided_weights(Acceptance(info, plan, audit_rows(corrected, plan), settings).sheets, count)
            if not weights:
                raise MapTriageError("no_undecided_sheets", path=path, target=f"{settings.target:g}")
        drawing = progress.part(0.3, 0.95, "Drawing the audit")
        draw = AuditDraw(path, info, corrected.mosaic, weights if len(names) > 1 else {}, targeted)
        # The slow draw is made without the lock. If someone has added points meanwhile, it is made again after theirs.
        while True:
            if (total := len(plan.points) + count) > MAX_AUDIT_POINTS:
                raise MapTriageError("audit_too_large", count=total, limit=MAX_AUDIT_POINTS)
            addition = draw.add(plan, count, Shares(info.settings, review.events("assignment")).point_takers, drawing)
            drawing.report(1)
            with review.exclusive():
                review.require_known_points()
                plan = read_plan(path, info, review.events("points"))
                if plan.last_event == addition.after:
                    review.record_event("points", addition.to_json())
                    break
            drawing = drawing.part(1, 1)
    progress.finish()
    by_sheet = Counter(point.sheet for point in addition.points)
    ids = list(range(addition.first_id, total + 1))
    return AuditResult(path, count, total, ids, {names[sheet]: by_sheet[sheet] for sheet in sorted(by_sheet)})


def _find_sheets(queue: Path, names: Sequence[str], given: Sequence[str]) -> list[int]:
    """Return the positions of the sheets with the ``given`` names, or with class rasters of those names."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold().replace(", ", ",").strip()

    known = {key(name + suffix): i for suffix in ("_classes", "") for i, name in enumerate(names)}
    # A list may be given as one text with commas, so a name with a comma arrives in pieces.
    if len(given) > 1 and key(",".join(given)) in known:
        given = [",".join(given)]
    found = set()
    for name in given:
        index = known.get(key(name), known.get(key(Path(name).stem)) if name.lower().endswith(".tif") else None)
        if index is None:
            choices = ", ".join(names[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")
            raise MapTriageError("audit_unknown_sheet", path=queue, value=name, choices=choices)
        found.add(index)
    return sorted(found)
