"""An earlier review as far as it can still be read: its journals, and its queue unless that is lost."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from ...errors import MapTriageError
from ...files.review_guard import id_in_journal, journals, journals_in, may_belong_to, named_queue, queues_in
from ...files.sqlite_files import is_intact
from ...store.history import replay
from ...store.journal import PATTERN, Decision
from ...store.journal_salvage import Salvaged, salvage
from ...store.queue_info import QueueInfo, read_info
from ..queue_ids import names_same_queue


def info_or_none(queue: Path) -> QueueInfo | None:
    """Return a queue's metadata, or None if the file is missing or damaged. Any other failure is raised."""
    try:
        return read_info(queue)
    except MapTriageError as error:
        if error.code in ("newer_format", "unreadable_file") and queue.is_file():
            raise
        return None


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return path.stat().st_size, path.stat().st_mtime_ns
    return None


@dataclass(frozen=True)
class OldReview:
    """The files of an earlier review.

    Attributes:
        queue: The path of its queue, which may be missing or damaged.
        queue_id: The queue's id, or None if neither the queue nor a journal gives it.
        info: The queue's metadata, or None if that cannot be read.
        intact: Whether the queue's units and audit points can be read too.
        journals: What can be read of each journal.
        stamps: The size and time of each journal in the folder, when it was read.
    """

    queue: Path
    queue_id: str | None
    info: QueueInfo | None
    intact: bool
    journals: dict[Path, Salvaged]
    stamps: dict[Path, tuple[int, int] | None]

    @classmethod
    def open(cls, path: Path, new_id: str = "") -> OldReview:
        """Read the review that ``path`` belongs to, which is its queue or any one of its journals.

        ``new_id`` is the id of a queue that is being built at ``path``. It tells a lost queue's journals from those
        that a carry wrote in their place before it was cut off.

        Raises:
            MapTriageError: There is no such review, or the journals of a lost queue belong to several.
        """
        stamps = {journal: _stamp(journal) for journal in journals_in(path.parent)}
        is_journal = fnmatch(path.name, PATTERN)
        if is_journal and path not in stamps:
            raise MapTriageError("missing_file", path=path)
        queue = named_queue(path) if is_journal else path
        named = {journal: salvage(journal) for journal in journals(queue) if journal in stamps}
        info = info_or_none(queue)
        if is_journal and named[path].queue_id:
            queue_id = named[path].queue_id
        elif info:
            queue_id = info.queue_id
        else:
            ids = {found.queue_id for found in named.values()} - {None}
            if len(ids) > 1:
                ids = {found for found in ids if not names_same_queue(found, new_id)} or ids
            if len(ids) > 1:
                raise MapTriageError("carry_mixed", path=queue)
            if not named:
                raise MapTriageError("carry_no_review", path=path)
            queue_id = next(iter(ids), None)
        if not info or info.queue_id != queue_id:
            renamed = next((other for other, found in queues_in(path.parent).items() if found == queue_id), None)
            queue, info = renamed or queue, info_or_none(renamed) if renamed else None
        others = {x: salvage(x) for x in stamps if x not in named}
        own = {
            journal: found
            for journal, found in {**named, **others}.items()
            if (found.queue_id == queue_id if found.queue_id else may_belong_to(journal, queue, queue_id or ""))
        }
        return cls(queue, queue_id, info, info is not None and is_intact(queue), own, stamps)

    @cached_property
    def rows(self) -> list[Decision]:
        """Every readable row, once each and in order of time."""
        unique = {row.decision_id: row for found in self.journals.values() for row in found.rows}
        return sorted(unique.values(), key=lambda row: (row.time, row.reviewer))

    @cached_property
    def decisions(self) -> list[Decision]:
        """The decisions that are in effect, in order of time."""
        return replay(self.rows)[0]

    @cached_property
    def events(self) -> list[Decision]:
        """The events that are in effect, in order of time."""
        return replay(self.rows)[1]

    @property
    def damaged_journals(self) -> list[Path]:
        """The journals that may have had more rows than can be read."""
        return [path for path, found in self.journals.items() if found.problem]

    def require_unchanged(self) -> None:
        """Raise an error if a reviewer has decided something since the journals were read."""
        for path in journals_in(self.queue.parent):
            is_own = path in self.journals or (self.queue_id and id_in_journal(path) == self.queue_id)
            if is_own and _stamp(path) != self.stamps.get(path):
                raise MapTriageError("carry_in_use", path=path)
