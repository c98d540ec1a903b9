"""Finds review work that a delivery would lack: assigned reviewers without a journal, and misnamed journals."""

from __future__ import annotations

from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from ..errors import MapTriageError
from ..files.sqlite_files import select_rows
from .audit_plan import read_plan
from .history import History, replay
from .journal import PATTERN, journal_path
from .journal_salvage import salvage
from .queue_info import QueueInfo
from .shares import Shares

_HINTS = (".sqlite", ".db", ".bak", "decision", "journal")
"""Parts of a file name that make it worth opening. A folder may hold thousands of rasters, so not all files are."""
_COMPANIONS = ("-journal", "-wal", "-shm", ".open", ".rmlock", ".gpkg")


def missing_journals(queue: Path, info: QueueInfo, history: History, besides: str = "") -> list[MapTriageError]:
    """Return a warning that names the assigned reviewers who have no row in any journal, and ``unknown_points``.

    The reviewer ``besides`` is never named, and a simulated review names nobody.
    """
    found = {besides.casefold()}
    found.update((journal.reviewer or "").casefold() for journal in history.journals.values() if journal.rows)
    active = Shares(info.settings, history.events("assignment")).active
    names = [name for name in active if name.casefold() not in found and not info.simulated]
    missing = [MapTriageError("missing_journal", path=queue, names=", ".join(names))] if names else []
    return missing + unknown_points(queue, info, history)


def unknown_points(queue: Path, info: QueueInfo, history: History) -> list[MapTriageError]:
    """Return a warning if decisions in effect name audit points that neither the queue nor a journal here has."""
    last_named = max((journal.last_point_id for journal in history.journals.values()), default=0)
    if last_named <= sum(stratum.points for stratum in info.strata):
        return []
    known = len(read_plan(queue, info, history.events("points")).points)
    count = sum((row.point_id or 0) > known for row in replay(history.rows())[0]) if last_named > known else 0
    return [MapTriageError("unknown_points", path=queue, count=count)] if count else []


def misnamed_journals(queue: Path, info: QueueInfo, history: History) -> list[MapTriageError]:
    """Return a warning for each file beside a queue that may hold its decisions, but is not read under its name.

    That is a journal of this queue with rows that no other has, or a file such as an archive whose name starts like
    that of a journal that is not there. A backup that adds nothing gets no warning.
    """
    reviewers = [name.casefold() for name in info.settings["reviewers"]]
    expected = [journal_path(queue, name) for name in info.settings["reviewers"]]
    absent = [path.name for path in expected if not path.exists()]
    warnings = []
    for path in _candidates(queue, reviewers):
        if select_rows(path, "SELECT queue_id FROM journal", "ro&immutable=1") == [(info.queue_id,)]:
            found, known = salvage(path), {row.decision_id for row in history.rows()}
            if any(row.decision_id not in known for row in found.rows):
                name = journal_path(queue, found.rows[0].reviewer).name
                # The usual name may be taken by an older copy, which must not be overwritten.
                name = name.replace(".sqlite", " (2).sqlite") if queue.with_name(name).exists() else name
                warnings.append(MapTriageError("misnamed_journal", path=path, name=name))
        else:
            starts = [name for name in absent if path.name.startswith(name.removesuffix(".sqlite"))]
            warnings += [MapTriageError("misnamed_journal", path=path, name=name) for name in starts]
    return warnings


def without_folder(notice: MapTriageError) -> MapTriageError:
    """Return one of these warnings with only the name of its file, for a report or the narrow dock."""
    return MapTriageError(notice.code, **{**notice.params, "path": Path(str(notice.params["path"])).name})


def _candidates(queue: Path, reviewers: list[str]) -> list[Path]:
    """Return the files beside a queue that are not read as journals, but whose names suggest that they are."""
    paths: list[Path] = []
    with suppress(OSError):
        paths = sorted(queue.parent.iterdir())
    return [
        path
        for path in paths
        if not (fnmatch(path.name, PATTERN) or path.name.startswith(".") or path.name.lower().endswith(_COMPANIONS))
        and (not path.suffix or any(hint in path.name.casefold() for hint in (*_HINTS, *reviewers)))
        and path.is_file()
    ]
