"""Sets of output files that appear in a folder together or not at all."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from .atomic import check_targets, commit_file, staging_dir, writing


class OutputSet:
    """The output files of one job in a folder, with a hidden manifest that lets an unchanged run be skipped.

    Args:
        folder: Where the files go.
        job: The job's name, which is part of the manifest's file name.
        signature: A digest of everything that the files are made from.
        overwrite: Whether existing files may be replaced.
        inputs: Files that are never replaced or deleted.
    """

    def __init__(self, folder: Path, job: str, signature: str, overwrite: bool, inputs: Sequence[Path]) -> None:
        self.folder, self._signature, self._overwrite, self._inputs = folder, signature, overwrite, inputs
        self._manifest = folder / f".maptriage-{job}.json"
        self.facts: dict[str, Any] = {}
        """JSON values that the job stores in the manifest, so that a skipped run can still report them."""
        self.finished = False
        """Whether the folder already has all the files, at their recorded sizes and with this signature."""
        self._previous_files: list[Path] = []
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            stored = json.loads(self._manifest.read_text(encoding="utf-8"))
            sizes = {folder / name: size for name, size in stored["files"].items()}
            self._previous_files = [path for path, size in sizes.items() if self._is_intact(path, size)]
            self.finished = stored["signature"] == signature and len(self._previous_files) == len(sizes)
            self.facts = dict(stored["facts"]) if self.finished else {}

    def _is_intact(self, path: Path, size: int) -> bool:
        return path.resolve().is_relative_to(self.folder.resolve()) and path.is_file() and path.stat().st_size == size

    def check(self, targets: Iterable[Path]) -> None:
        """Refuse to replace an input or a folder, or any existing file without ``overwrite``."""
        for target in targets:
            if target.exists():
                check_targets([target], self._inputs, (target.suffix.lower(),))
                if target.is_dir():
                    raise MapTriageError("unwritable", path=target, cause="it is a folder")
                if not self._overwrite:
                    raise MapTriageError("output_exists", path=target)

    @contextmanager
    def staged(self, expected: Iterable[Path]) -> Iterator[Path]:
        """Yield a staging folder, whose files move to the output folder if the block succeeds.

        The ``expected`` targets are checked first, so that no work is wasted.
        """
        with writing(self.folder):
            self.check(expected)
        with staging_dir(self.folder) as stage, writing(self.folder):
            yield stage
            temporaries = {self.folder / path.relative_to(stage): path for path in stage.rglob("*") if path.is_file()}
            self.check(temporaries)
            sizes = {path.relative_to(stage).as_posix(): path.stat().st_size for path in temporaries.values()}
            temporaries[self._manifest] = stage / self._manifest.name
            record = {"format_version": 1, "signature": self._signature, "files": sizes, "facts": self.facts}
            temporaries[self._manifest].write_text(json.dumps(record), encoding="utf-8")
            for target in temporaries:
                target.parent.mkdir(parents=True, exist_ok=True)
            for target, temporary in temporaries.items():
                commit_file(temporary, target)
            # Files that only the previous run wrote would be mistaken for current results.
            for path in set(self._previous_files) - set(temporaries) - set(self._inputs):
                path.unlink()
