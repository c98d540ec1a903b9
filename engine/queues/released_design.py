"""Telling when a queue must be built with the audit of a release that stratified by class alone.

Such a queue names no design. Nor does the command that built it, which therefore now asks for
strata of risk. Running it again must still find its queue up to date, or rebuild it for its journals.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.paths import absolute
from ..files.review_guard import id_in_journal, journals, journals_in, queues_in
from ..options import QueueOptions
from ..store.queue_info import QueueInfo, SheetRecord
from .carrying.identity import Identity, compare_with_lost
from .carrying.old_review import OldReview, info_or_none
from .new_queue import NewQueue
from .publishing import lost_review, unattached_journals

DESIGN = "audit_design"


def _design_asked_for(info: QueueInfo) -> str | None:
    """Return the design that a queue was built with, or None if it is by class without that having been asked for."""
    by_risk = info.audit_design is not None and info.audit_design.method == "risk"
    return "risk" if by_risk else info.settings.get(DESIGN)


def same_settings(old: QueueInfo, settings: Mapping[str, Any], design: str) -> bool:
    """Return whether a queue was built with these settings, and with this ``design`` unless it names none."""
    return {**old.settings, DESIGN: _design_asked_for(old) or design} == {**settings, DESIGN: design}


def _has_class_design(old: QueueInfo | None, sources: Sequence[SheetRecord]) -> bool:
    """Return whether ``old`` names no design, and its sheets are among ``sources``."""
    digests = {source.digest for source in sources}
    return old is not None and not _design_asked_for(old) and all(x.digest in digests for x in old.sources)


def is_rerun(target: Path, settings: Mapping[str, Any], sources: Sequence[SheetRecord], options: QueueOptions) -> bool:
    """Return whether ``target`` is such a queue of the same map and settings, and may not be replaced."""
    with suppress(MapTriageError):
        old = info_or_none(target)
        if old and _has_class_design(old, sources) and same_settings(old, settings, options.audit_design):
            return not options.overwrite or bool(journals(target))
    return False


def answers_to_carry(options: QueueOptions, sources: Sequence[SheetRecord]) -> Path | None:
    """Return the queue that ``carry`` names, if it is such a queue of the same map and has audit answers."""
    old = _carried(options)
    if old and old.intact and _has_class_design(old.info, sources) and any(row.point_id for row in old.rows):
        return old.queue
    return None


def rebuilt_for_journals(target: Path, options: QueueOptions, build: Callable[[], NewQueue]) -> NewQueue | None:
    """Return the queue that ``build`` gives with the released audit, if a lost queue's journals were made on it."""
    old = _carried(options)
    if not options.carry and _has_stray_journals(target):
        new = build()
        old = lost_review(new)
    elif old and not old.intact:
        new = build()
    else:
        return None
    return new if old and compare_with_lost(old, new) > Identity.DIFFERENT else None


def _carried(options: QueueOptions) -> OldReview | None:
    """Return the review that ``carry`` names. One that cannot be opened is refused later, when it is carried."""
    with suppress(MapTriageError):
        return OldReview.open(absolute(options.carry)) if options.carry else None
    return None


def _has_stray_journals(target: Path) -> bool:
    """Return whether the folder has journals without their queue, which ``target`` may be built for."""
    if target.exists():
        return bool(unattached_journals(target))
    ids = set(map(id_in_journal, journals_in(target.parent)))
    return bool(journals(target) or (ids and ids - set(queues_in(target.parent).values())))
