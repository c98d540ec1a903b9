"""Sets of output files that appear in a folder together or not at all."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from .atomic import (
    check_targets,
    created_folder,
    file_identity,
    move_into_place,
    protect_fresh_outputs,
    replacing,
    staging_dir,
    writing,
)
from .drafts import LOCK_FILE, clear_abandoned
from .path_limits import require_short_path
from .paths import read_text
from .replacement import require_closed
from .review_guard import protect_reviews, reviewed_files

_SQLITE_MAGIC = b"SQLite format 3\0"
_SQLITE_HEADER_BYTES = 100
_MANIFEST_LIMIT_MB = 200
_SHAPEFILE_EXTRAS = (".prj", ".qix", ".sbn", ".sbx")
_COPY_SECONDS = 1
"""How much newer than its manifest a file may be, because both were copied, and still count as unedited."""


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file's content.

    The header of an SQLite file is left out, because QGIS changes it merely by opening a GeoPackage. Edits that are
    still in its write-ahead log are included.
    """
    digest = hashlib.sha256()
    for part in (path, *filter(Path.is_file, [path.with_name(f"{path.name}-wal")])):
        with part.open("rb") as file:
            file.seek(_SQLITE_HEADER_BYTES if file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC else 0)
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def _leftovers(written: set[Path]) -> set[Path]:
    """Return the old files that would be read as part of a new shapefile or geodatabase."""
    databases = {path.parent for path in written if path.parent.suffix == ".gdb"}
    found = {path for database in databases for path in database.iterdir() if path.is_file()}
    found.update(path.with_suffix(extra) for path in written if path.suffix == ".shp" for extra in _SHAPEFILE_EXTRAS)
    return found - written


class OutputSet:
    """The output files of one job in a folder, with a hidden manifest that lets an unchanged run be skipped.

    Args:
        folder: Where the files go.
        job: The job's name, which is part of the manifest's file name.
        signature: A digest of everything that the files are made from.
        overwrite: Whether existing files may be replaced.
        inputs: Files that are never replaced or deleted.
        sources: Inputs whose content ``signature`` does not cover. The outputs are out of date once one is changed.
        revision: What else shapes the files, such as the version of a method. If only this differs, unedited files are
            written again without ``overwrite``.
    """

    def __init__(
        self,
        folder: Path,
        job: str,
        signature: str,
        overwrite: bool,
        inputs: Sequence[Path],
        sources: Sequence[Path] = (),
        revision: str = "",
    ) -> None:
        self.folder, self._signature, self._overwrite, self._inputs = folder, signature, overwrite, inputs
        clear_abandoned(folder)
        self._manifest = folder / f".maptriage-{job}.json"
        self._manifest_at_start = file_identity(self._manifest)
        self.facts: dict[str, Any] = {}
        """JSON values that the job stores in the manifest, so that a skipped run can still report them."""
        self.finished = False
        """Whether the folder already has all the files, unedited and with this signature."""
        self._revision = revision
        self._previous_files: list[Path] = []
        self._superseded: set[Path] = set()
        self._source_digests: list[str] = []
        with suppress(OSError):
            self._source_digests = [file_digest(path) for path in sources]
        with suppress(MapTriageError, OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            stored = json.loads(read_text(self._manifest, _MANIFEST_LIMIT_MB))
            self._previous_files = [folder / name for name in stored["files"] if self._is_intact(name, stored)]
            if "digests" in stored:
                current = stored["sources"] == self._source_digests
            else:  # Without digests an edit can go unnoticed, so ``overwrite`` always writes the files again.
                current = not overwrite and all(map(self._is_older_than_manifest, sources))
            if current and stored["signature"] == signature and len(self._previous_files) == len(stored["files"]):
                if stored.get("revision", "") == revision:
                    self.facts, self.finished = dict(stored["facts"]), True
                else:
                    self._superseded = set(self._previous_files)

    def _is_intact(self, name: str, stored: dict[str, Any]) -> bool:
        """Return whether a file that the manifest lists is as it was written. The first release stored no digests."""
        path = self.folder / name
        if not (path.resolve().is_relative_to(self.folder.resolve()) and path.is_file()):
            return False
        if path.stat().st_size != stored["files"][name]:
            return False
        if "digests" not in stored:
            return self._is_older_than_manifest(path)
        return bool(file_digest(path) == stored["digests"][name])

    def _is_older_than_manifest(self, path: Path) -> bool:
        return path.stat().st_mtime <= self._manifest.stat().st_mtime + _COPY_SECONDS

    def check(self, targets: Iterable[Path]) -> None:
        """Refuse to replace an input, a folder or a review's file, or any existing file without ``overwrite``."""
        targets = list(targets)
        for target in targets:
            require_short_path(target)
        existing = [target for target in targets if target.exists()]
        check_targets(existing, self._inputs, [target.suffix.lower() for target in existing])
        for target in filter(Path.is_dir, existing):
            raise MapTriageError("unwritable", path=target, cause="it is a folder")
        protect_reviews(targets)
        for target in () if self._overwrite else existing:
            if target not in self._superseded:
                raise MapTriageError("output_exists", path=target)

    @contextmanager
    def staged(self, expected: Iterable[Path]) -> Iterator[Path]:
        """Yield a staging folder, whose files move to the output folder if the block succeeds.

        The ``expected`` targets are checked first, so that no work is wasted.
        """
        before = {target: file_identity(target) for target in expected}
        with writing(self.folder):
            self.check(before)
        before[self._manifest] = self._manifest_at_start
        with staging_dir(self.folder) as stage, writing(self.folder):
            require_closed(before)
            yield stage
            files = sorted(path for path in stage.rglob("*") if path.is_file() and path != stage / LOCK_FILE)
            temporaries = {self.folder / path.relative_to(stage): path for path in files}
            record = self._record({path.relative_to(stage).as_posix(): path for path in temporaries.values()})
            self.check(temporaries)
            protect_fresh_outputs(temporaries)
            for target, identity in before.items():
                if file_identity(target) not in (identity, None):
                    raise MapTriageError("output_appeared", path=target)
            temporaries[self._manifest] = stage / self._manifest.name
            temporaries[self._manifest].write_text(json.dumps(record), encoding="utf-8")
            self._replace(temporaries)

    def _replace(self, temporaries: dict[Path, Path]) -> None:
        """Move the temporary file of each target into place, and delete what only the previous run wrote."""
        # Such files would be mistaken for current results.
        stale = set(self._previous_files) - set(temporaries) - set(self._inputs)
        stale -= {path for path, _ in reviewed_files(stale)}
        moves = {temporary: target for target, temporary in temporaries.items()}
        with ExitStack() as folders:
            for folder in sorted({target.parent for target in temporaries}):
                folders.enter_context(created_folder(folder))
            with replacing(moves, stale | _leftovers(set(temporaries)), self.folder):
                for temporary, target in moves.items():
                    move_into_place(temporary, target)
        for database in {path.parent for path in stale if path.parent.suffix == ".gdb"}:
            with suppress(OSError):
                database.rmdir()

    def _record(self, files: dict[str, Path]) -> dict[str, Any]:
        """Return the manifest of ``files``, which are given by their names in the output folder."""
        return {
            "format_version": 1,
            "signature": self._signature,
            "revision": self._revision,
            "files": {name: path.stat().st_size for name, path in files.items()},
            "digests": {name: file_digest(path) for name, path in files.items()},
            "sources": self._source_digests,
            "facts": self.facts,
        }
