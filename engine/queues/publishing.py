"""Putting a built queue in place: keeping an equal one, restoring a lost one, or adding an earlier review's decisions.

``_Plan`` is decided without changing any file, and ``_carry_out`` then makes all changes or none.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import MapTriageError
from ..files.atomic import (
    commit_file,
    file_identity,
    move_into_place,
    protect_fresh_outputs,
    replacing,
    staging_dir,
    writing,
)
from ..files.paths import absolute
from ..files.replacement import require_closed
from ..files.review_guard import id_in_journal, id_of_queue, journals, journals_in, protect_reviews, queues_in
from ..files.sqlite_files import is_intact
from ..options import QueueOptions
from ..progress import Progress
from ..store.history import History
from ..store.journal import Decision, is_named_for
from ..store.queue_info import QueueInfo
from .carrying.conversion import Conversion
from .carrying.events import revocations_of
from .carrying.identity import Identity, compare_with_lost
from .carrying.old_review import OldReview, info_or_none
from .carrying.set_aside import set_aside, unused_place
from .carrying.summary import CarryResult, summarise, warn_of_losses
from .new_queue import NewQueue
from .queue_ids import has_digests, names_same_queue
from .writing import write_queue


@dataclass
class _Plan:
    """The changes that put a queue in place.

    Attributes:
        queue_id: The id of the queue.
        writes_queue: Whether the queue file is written, as opposed to kept.
        attached: The journals that are already there and belong to the queue.
        displaced: The old files that are set aside.
        rows: The decisions that the queue's journals must have.
    """

    queue_id: str
    writes_queue: bool = True
    attached: list[Path] = field(default_factory=list)
    displaced: list[Path] = field(default_factory=list)
    rows: list[Decision] = field(default_factory=list)


def publish_queue(
    new: NewQueue, options: QueueOptions, temporaries: Mapping[Path, Path], progress: Progress
) -> tuple[str, bool, CarryResult | None]:
    """Write a queue with the decisions that it takes over, and commit the rasters ``temporaries`` together with it.

    Returns:
        The queue's id, whether it was up to date, and what became of an earlier review if there is one.

    Raises:
        MapTriageError: Another file is in the way, or the decisions cannot be carried over.
    """
    target, found_there = new.target, file_identity(new.target)
    source = absolute(options.carry) if options.carry else None
    old = OldReview.open(source, new.info.queue_id if source == target else "") if source else lost_review(new)
    result, identity = None, Identity.DIFFERENT
    if old is None:
        plan = _plan_new(new, options, [])
    else:
        # The release that wrote ids without digests had no finer strata, so its journals cannot be of such an audit.
        is_older = new.info.audit_design is not None and old.queue_id is not None and not has_digests(old.queue_id)
        identity = Identity.DIFFERENT if old.intact or is_older else compare_with_lost(old, new)
        if options.carry:
            plan, rows = _plan_carrying(old, new, identity, options, progress.part(0, 0.5, "Carrying the decisions"))
        elif identity >= Identity.FITTING and old.queue_id:
            plan, rows = _plan_restoring(old, old.queue_id, new, options), old.rows
        else:
            progress.warn(MapTriageError("not_same_queue", path=target))
            raise MapTriageError("has_decisions", path=target, journal=next(iter(old.journals)))
        result = summarise(old, new, rows, identity > Identity.DIFFERENT)
    beside = bool(old and old.intact and old.queue.name == target.name)
    place = unused_place(target, beside) if plan.displaced else target
    added = _carry_out(plan, new, old, place, found_there, temporaries, progress.part(0.5, 1, f"Writing {target.name}"))
    if old and result:
        result = replace(result, moved_to=place if plan.displaced else None)
        if identity in (Identity.POSSIBLE, Identity.FITTING):
            progress.warn(MapTriageError("identity_inferred", path=old.queue))
        if not options.carry:
            progress.warn(MapTriageError("decisions_restored", path=target, count=len(old.decisions)))
        warn_of_losses(result, old, plan.attached, progress)
    return plan.queue_id, not (plan.writes_queue or added), result


def unattached_journals(target: Path) -> list[Path]:
    """Return the journals of ``target`` if it cannot serve them, because it is missing, damaged or another queue."""
    found = journals(target)
    info = info_or_none(target) if found and is_intact(target) else None
    if info and any(id_in_journal(path) in (info.queue_id, None) for path in found):
        return []
    return found


def lost_review(new: NewQueue) -> OldReview | None:
    """Return the review of a lost queue that ``new`` is built in place of, or is proven to equal, if there is one."""
    target = new.target
    found = unattached_journals(target)
    if not (found or target.exists()):
        found = [x for x in journals_in(target.parent) if names_same_queue(id_in_journal(x), new.info.queue_id)]
        served = set(queues_in(target.parent).values()) if found else set()
        found = [path for path in found if id_in_journal(path) not in served]
        if len(set(map(id_in_journal, found))) > 1:
            return None
    old = OldReview.open(found[0]) if found else None
    return None if old is None or old.intact else old


def _plan_new(new: NewQueue, options: QueueOptions, leaving: Sequence[Path], carried: Collection[Path] = ()) -> _Plan:
    """Plan to keep an equal queue or to write ``new``.

    The files ``leaving`` are set aside. Neither they nor the journals ``carried``, which have another queue's name, are
    in the way.
    """
    target, info = new.target, new.info
    old = None
    if target not in leaving:
        with suppress(MapTriageError):
            old = info_or_none(target)
    staying = [path for path in journals(target) if path not in leaving and path not in carried]
    # If only the paths of photos or uncertainty differ, the queue is rewritten only with overwrite and no journals.
    if old and _is_equal(old, info) and (old.sources == info.sources or not options.overwrite or staying):
        if is_intact(target):
            return _Plan(old.queue_id, False, staying, list(leaving))
        old = None
    ids = {id_in_journal(path) for path in staying}
    found = ids.pop() if len(ids) == 1 and options.carry else None
    if found and names_same_queue(found, info.queue_id) and found not in queues_in(target.parent).values():
        # These are the journals of a carry that was cut off, or of this queue before it was lost.
        return _Plan(found, True, staying, list(dict.fromkeys([*leaving, *filter(Path.exists, [target])])))
    for journal in staying:
        raise MapTriageError("has_decisions", path=target, journal=journal)
    # A queue that lacks the failed sheets of a batch may be replaced by a later run that completes it.
    completes = old and old.missing and old.settings == info.settings and all(x in info.sources for x in old.sources)
    if target.exists() and target not in leaving and not (options.overwrite or completes):
        raise MapTriageError("output_exists", path=target)
    return _Plan(info.queue_id, True, [], list(leaving))


def _is_equal(old: QueueInfo, new: QueueInfo) -> bool:
    return old.signature == new.signature and new.reads_like(old)


def _plan_restoring(old: OldReview, queue_id: str, new: NewQueue, options: QueueOptions) -> _Plan:
    """Plan to write ``new`` under the id of the lost queue that it equals, so that the journals serve as they are."""
    target = new.target
    for journal in journals(target):
        if journal not in old.journals:
            raise MapTriageError("has_decisions", path=target, journal=journal)
    other = info_or_none(target)
    if other and other.queue_id != queue_id and not (options.overwrite or _is_equal(other, new.info)):
        raise MapTriageError("output_exists", path=target)
    return _Plan(queue_id, True, list(old.journals), [target] if target.exists() else [])


def _plan_carrying(
    old: OldReview, new: NewQueue, identity: Identity, options: QueueOptions, progress: Progress
) -> tuple[_Plan, list[Decision]]:
    """Plan the option ``carry``, and return the plan with all the rows that pass to the new queue."""
    target = new.target
    if old.info and old.info.simulated:
        raise MapTriageError("carry_simulated", path=old.queue)
    same_folder = old.queue.parent.samefile(target.parent)
    own = {target.with_name(path.name) for path in old.journals} if same_folder else set()
    named = sorted(path for path in own if is_named_for(path, target))
    is_target = same_folder and old.queue.stem == target.stem and id_of_queue(target) in (old.queue_id, None)
    if is_target and not old.damaged_journals:
        if old.intact and old.info and _is_equal(old.info, new.info):
            return _Plan(old.info.queue_id, False, sorted(own)), old.rows
        if identity > Identity.DIFFERENT and old.queue_id:
            return _plan_restoring(old, old.queue_id, new, options), old.rows
    rows = old.rows if identity > Identity.DIFFERENT else Conversion(old, new, progress).rows()
    if is_target:  # A journal that has lost its id would count as the new queue's too, whatever its name.
        named = sorted({*named, *(target.with_name(x.name) for x, found in old.journals.items() if not found.queue_id)})
    leaving = [*named, target] if is_target and target.exists() else named
    plan = _plan_new(new, options, leaving, own - set(named) if is_target else ())
    plan.rows = rows
    if not plan.writes_queue:
        plan.rows = _still_to_add(old, rows, History(target, plan.queue_id).rows() if not named else [])
    return plan, rows


def _still_to_add(old: OldReview, rows: Sequence[Decision], present: Sequence[Decision]) -> list[Decision]:
    """Return ``rows``, and the undo and redo rows by which the old review has since changed what was carried before."""
    carried = {row.decision_id for row in present}
    last_steps = {row.target: row for row in old.rows if row.target in carried}
    stepped = {row.target for row in old.rows if row.decision_id in carried}
    steps = [row for row in last_steps.values() if row.kind == "undo" or row.target in stepped]
    unique = {row.decision_id: row for row in (*revocations_of(carried, old.rows), *rows, *steps)}
    return sorted(unique.values(), key=lambda row: (row.time, row.reviewer))


def _carry_out(
    plan: _Plan,
    new: NewQueue,
    old: OldReview | None,
    place: Path,
    found_there: int | None,
    temporaries: Mapping[Path, Path],
    progress: Progress,
) -> int:
    """Make the planned changes, and return how many rows were added to journals. Displaced files go to ``place``."""
    target = new.target
    with staging_dir(target.parent) as stage, ExitStack() as undoing:
        progress.report(0)
        if plan.writes_queue:
            info = replace(new.info, queue_id=plan.queue_id)
            write_queue(stage / target.name, target, new.units, new.points, new.mosaic.crs, info)
        # Journals that may be in use are appended to. All others are written whole before any file is touched.
        is_fresh = plan.writes_queue and not plan.attached
        added = _add_rows(stage / target.name, plan.queue_id, plan.rows) if is_fresh else 0
        progress.report(1)
        if old:
            old.require_unchanged()
        if plan.writes_queue:
            _require_free(plan, target, found_there, old)
        protect_reviews(temporaries.values())
        protect_fresh_outputs(temporaries.values())
        require_closed({*plan.displaced, *temporaries.values(), *([target] if plan.writes_queue else [])})
        if plan.displaced:
            undoing.enter_context(set_aside(plan.displaced, target, place))
        undoing.enter_context(replacing(temporaries))
        for temporary, raster in temporaries.items():
            commit_file(temporary, raster)
        written = [target.with_name(path.name) for path in journals_in(stage)]
        with ExitStack() as removing, writing(target):
            for path in written:
                if path not in plan.displaced:
                    removing.callback(path.unlink, missing_ok=True)
                move_into_place(stage / path.name, path)
            for path in set(plan.displaced) - {target, *written}:
                path.unlink()
                path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            if not is_fresh:
                added = _add_rows(target, plan.queue_id, plan.rows)
            # The queue comes last, so that it is never there without its decisions.
            if plan.writes_queue:
                move_into_place(stage / target.name, target)
            removing.pop_all()
    return added


def _require_free(plan: _Plan, target: Path, found_there: int | None, old: OldReview | None) -> None:
    """Refuse to go on if a review has begun at ``target``, or another job has written it, while this job ran."""
    known = {path.name for path in (*plan.attached, *plan.displaced)}
    if old and target in plan.displaced:
        known.update(path.name for path in old.journals)
    for journal in journals(target):
        if journal.name not in known:
            raise MapTriageError("has_decisions", path=target, journal=journal)
    if target.is_dir():
        raise MapTriageError("unwritable", path=target, cause="it is a folder")
    if not known:
        protect_reviews([target])
    protect_fresh_outputs([target])
    if file_identity(target) not in (found_there, None):
        raise MapTriageError("output_appeared", path=target)


def _add_rows(queue: Path, queue_id: str, rows: Sequence[Decision]) -> int:
    """Append those of ``rows`` that the queue's journals lack, each to its reviewer's, and return their number."""
    if not rows:
        return 0
    history = History(queue, queue_id)
    present = {row.decision_id for row in history.rows()}
    by_reviewer: dict[str, list[Decision]] = defaultdict(list)
    for row in rows:
        if row.decision_id not in present:
            by_reviewer[row.reviewer.casefold()].append(row)
    for own in by_reviewer.values():
        history.journal_of(own[0].reviewer).append(queue_id, own[0].reviewer, own.copy)
    return sum(map(len, by_reviewer.values()))
