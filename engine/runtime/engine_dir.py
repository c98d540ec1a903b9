"""The folder in the QGIS profile that holds the engine's environment, and the record of which Python is in use."""

from __future__ import annotations

import hashlib
import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ..errors import MapTriageError
from ..files.atomic import staged, writing

FORMAT_VERSION = 1
REQUIREMENTS = Path(__file__).parents[2] / "resources" / "requirements.txt"


def pins() -> str:
    return hashlib.sha256(" ".join(REQUIREMENTS.read_text(encoding="utf-8").split()).encode()).hexdigest()


@dataclass(frozen=True)
class EngineRecord:
    """``pins`` is empty for a Python that the user keeps. The rest is what was asked for, for a repair."""

    python: str
    pins: str = ""
    build: str = "auto"
    base: str = ""
    wheels: str = ""

    @property
    def outdated(self) -> bool:
        return self.pins not in ("", pins())


@dataclass(frozen=True)
class EngineDir:
    folder: Path

    def record(self) -> EngineRecord | None:
        """None also for a damaged one: setting up again mends that."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads((self.folder / "engine.json").read_bytes())
            return EngineRecord(**{name: str(stored[name]) for name in vars(EngineRecord(""))})
        return None

    def adopt(self, record: EngineRecord) -> None:
        with staged(self.folder / "engine.json") as draft, writing(draft):
            draft.write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(record)}), encoding="utf-8")

    def sweep(self, *patterns: str) -> None:
        """Delete the folders that match, unless the Python in use is in them."""
        record = self.record()
        for folder in (path for pattern in patterns for path in self.folder.glob(pattern)):
            if not (record and Path(record.python).is_relative_to(folder)):
                shutil.rmtree(folder, ignore_errors=True)

    def remove(self) -> None:
        """A Python that the user keeps is only forgotten."""
        with self.locked():
            with writing(self.folder):
                (self.folder / "engine.json").unlink(missing_ok=True)
            self.sweep("env-*", "downloads", "python")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """SQLite's lock works on every system, and ends with its process."""
        with writing(self.folder, sqlite3.Error):
            self.folder.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(self.folder / "lock", timeout=0, isolation_level=None)
        with closing(connection):
            try:
                connection.execute("BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                if "locked" in str(error):
                    raise MapTriageError("setup_busy", path=self.folder) from error
                raise MapTriageError("unwritable", path=self.folder, cause=error) from error
            yield
