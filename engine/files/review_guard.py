"""The guard that keeps every job from replacing a reviewed queue, its journals or its rasters.

It is part of the writing mechanism, which lies below ``store``, so it reads the few values that it needs itself. They
are the same in every version of the formats.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from .sqlite_files import is_intact, select_rows

JOURNAL_PATTERN = "*.decisions*.sqlite"
"""A glob for journals. It also matches the names that browsers and file managers give to copies."""
_NEVER_REVIEWED = (".json", ".csv", ".html", ".svg", ".safetensors", ".onnx")
_MAX_SUBFOLDERS = 200
_SETTLED_SECONDS = 3


def _queue_value(queue: Path, key: str) -> Any:
    """Return one value of a queue's metadata, or None if the file is no readable queue."""
    stored = dict(select_rows(queue, "SELECT key, value FROM maptriage"))
    with suppress(KeyError, ValueError, TypeError):
        # A delivery has such a table too, with the id of the queue that it came from.
        return json.loads(stored[key]) if "strata" in stored else None
    return None


def id_of_queue(queue: Path) -> str | None:
    """Return the id of a queue, or None if the file is no readable queue."""
    return str(_queue_value(queue, "queue_id") or "") or None


def id_in_journal(journal: Path) -> str | None:
    """Return the id of the queue that a journal belongs to, or None if it cannot be read."""
    # A commit that was cut off stops an ordinary reader. It never changes the id, so it need not be rolled back.
    rows = (
        row for mode in ("ro", "ro&immutable=1") for row in select_rows(journal, "SELECT queue_id FROM journal", mode)
    )
    return next((str(value) for (value,) in rows), None)


def named_queue(journal: Path) -> Path:
    """Return the path of the queue that a journal is named for, which need not exist."""
    return journal.with_name(journal.name.rpartition(".decisions")[0].rpartition(".")[0] + ".gpkg")


def journals_in(folder: Path) -> list[Path]:
    """Return the journals of all queues in a folder."""
    with suppress(OSError):
        changed = folder.stat().st_mtime_ns
        # A folder's time is coarse, so the listing of one that has just changed is not cached.
        settled = time.time() - changed / 1e9 > _SETTLED_SECONDS
        return list((_list_journals if settled else _list_journals.__wrapped__)(folder, changed))
    return []


@lru_cache(maxsize=4 * _MAX_SUBFOLDERS)
def _list_journals(folder: Path, changed: int) -> list[Path]:
    return sorted(path for path in folder.glob(JOURNAL_PATTERN) if path.name[:2] != "._")


def queues_in(folder: Path) -> dict[Path, str]:
    """Return the id of each readable queue in a folder, by its path."""
    return {path: found for path in sorted(folder.glob("*.[gG][pP][kK][gG]")) if (found := id_of_queue(path))}


def may_belong_to(journal: Path, queue: Path, queue_id: str) -> bool:
    """Return whether a journal whose id cannot be read may be this queue's, which may have been renamed or copied.

    It is not if the queue that it is named for, or that queue's other journals, show another id.
    """
    named = named_queue(journal)
    if named.stem == queue.stem:
        return True
    siblings = [path for path in journals_in(journal.parent) if path != journal and named_queue(path) == named]
    ids = {id_of_queue(named), *map(id_in_journal, siblings)} - {None}
    return queue_id in ids if ids else not named.exists()


def journals(queue: Path) -> list[Path]:
    """Return the journals beside a queue that are named for it or, if it was renamed, may be its own.

    A queue that is too damaged to give its id is taken to own every journal that no other queue does.
    """
    nearby = journals_in(queue.parent)
    named = [path for path in nearby if named_queue(path).stem == queue.stem]
    ids = {path: id_in_journal(path) for path in nearby if path not in named}
    if ids and (queue_id := id_of_queue(queue)):
        own = [x for x, found in ids.items() if found == queue_id or (not found and may_belong_to(x, queue, queue_id))]
        return sorted(named + own)
    orphans = [path for path in ids if not named_queue(path).exists()]
    if named or not orphans or not queue.is_file() or is_intact(queue):
        return named
    served = set(queues_in(queue.parent).values())
    return [path for path in orphans if ids[path] not in served]


def protect_reviews(targets: Iterable[Path]) -> None:
    """Raise ``has_decisions`` if review decisions depend on one of ``targets``, which are replaced together."""
    for path, journal in reviewed_files(list(targets)):
        raise MapTriageError("has_decisions", path=path, journal=journal)


def reviewed_files(targets: Collection[Path]) -> Iterator[tuple[Path, Path]]:
    """Yield each of ``targets`` that exists and that review decisions depend on, with a journal that holds them.

    Those are journals, queues that have one, and the rasters and photos of such queues. A simulated review may be
    replaced as a whole. A raster's queue is looked for in its folder, in the folder above, and in their subfolders.
    """
    existing = [path for path in targets if path.suffix.lower() not in _NEVER_REVIEWED and os.path.lexists(path)]
    own = {path for path in existing if fnmatch(path.name, JOURNAL_PATTERN)}
    simulated = {path for path in own if named_queue(path) in targets and _is_simulated(named_queue(path))}
    yield from ((path, path) for path in sorted(own - simulated))
    for path in existing:
        if path.suffix.lower() == ".gpkg":
            yield from ((path, journal) for journal in journals(path) if journal not in simulated)
    by_real_path = {os.path.realpath(path): path for path in existing}
    for folder in _search_folders({path.parent for path in existing}):
        for queue in queues_in(folder) if journals_in(folder) else ():
            for needed in _sources_of(queue) & by_real_path.keys():
                yield from ((by_real_path[needed], journal) for journal in journals(queue)[:1])


def _is_simulated(queue: Path) -> bool:
    return bool(_queue_value(queue, "simulated")) or not queue.exists()


def _search_folders(folders: set[Path]) -> list[Path]:
    """Return the folders, their parents, and a limited number of the subfolders of each."""
    found = folders | {folder.parent for folder in folders}
    for folder in list(found):
        with suppress(OSError), os.scandir(folder) as entries:
            subfolders = (Path(x.path) for x in entries if x.is_dir(follow_symlinks=False) and x.name[0] != ".")
            found.update(islice(subfolders, _MAX_SUBFOLDERS))
    return sorted(found)


def _sources_of(queue: Path) -> set[str]:
    """Return the real paths of a queue's class rasters, uncertainty rasters and photos."""
    with suppress(TypeError, KeyError):
        files = [x[key] for x in _queue_value(queue, "sources") for key in ("classes", "uncertainty", "photo")]
        return {os.path.realpath(queue.parent / file) for file in files if file}
    return set()
