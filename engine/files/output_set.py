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
    """The files of one ``job``. A hidden manifest lists them, with the signature of what they were made from."""

    def __init__(self, folder: Path, job: str, signature: str, overwrite: bool, inputs: Sequence[Path]) -> None:
        self.folder, self._signature, self._overwrite, self._inputs = folder, signature, overwrite, inputs
        self._manifest = folder / f".maptriage-{job}.json"
        self.facts: dict[str, Any] = {}
        """What the job wants to remember beside its files."""
        self.finished = False
        self._old: list[Path] = []
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            stored = json.loads(self._manifest.read_text(encoding="utf-8"))
            sizes = {folder / name: size for name, size in stored["files"].items()}
            self._old = [path for path, size in sizes.items() if self._is_intact(path, size)]
            self.finished = stored["signature"] == signature and len(self._old) == len(sizes)
            self.facts = dict(stored["facts"]) if self.finished else {}

    def _is_intact(self, path: Path, size: int) -> bool:
        return path.resolve().is_relative_to(self.folder.resolve()) and path.is_file() and path.stat().st_size == size

    def check(self, targets: Iterable[Path]) -> None:
        """Refuse to replace an input, or anything else without ``overwrite``."""
        for target in targets:
            if target.exists():
                check_targets([target], self._inputs, (target.suffix.lower(),))
                if target.is_dir():
                    raise MapTriageError("unwritable", path=target, cause="it is a folder")
                if not self._overwrite:
                    raise MapTriageError("output_exists", path=target)

    @contextmanager
    def staged(self, expected: Iterable[Path]) -> Iterator[Path]:
        """A folder to write the files in. ``expected`` are checked at once, so that no work is wasted."""
        with writing(self.folder):
            self.check(expected)
        with staging_dir(self.folder) as stage, writing(self.folder):
            yield stage
            drafts = {self.folder / path.relative_to(stage): path for path in stage.rglob("*") if path.is_file()}
            self.check(drafts)
            sizes = {path.relative_to(stage).as_posix(): path.stat().st_size for path in drafts.values()}
            drafts[self._manifest] = stage / self._manifest.name
            record = {"format_version": 1, "signature": self._signature, "files": sizes, "facts": self.facts}
            drafts[self._manifest].write_text(json.dumps(record), encoding="utf-8")
            for target in drafts:
                target.parent.mkdir(parents=True, exist_ok=True)
            for target, draft in drafts.items():
                commit_file(draft, target)
            # What the last run wrote and this one did not would pass for current.
            for path in set(self._old) - set(drafts) - set(self._inputs):
                path.unlink()
