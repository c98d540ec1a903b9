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


def requirements_digest() -> str:
    """Return the SHA-256 of the pinned requirements, ignoring differences in white space."""
    return hashlib.sha256(" ".join(REQUIREMENTS.read_text(encoding="utf-8").split()).encode()).hexdigest()


@dataclass(frozen=True)
class EngineRecord:
    """The content of ``engine.json``: which Python runs the engine, and how it was installed.

    Attributes:
        python: The path of the engine's Python.
        pins: The ``requirements_digest`` at installation. It is empty for a Python that the user manages.
        build: The torch build that was asked for. This and the next two are kept so that a repair can repeat them.
        base: The Python that the environment was built on, if the user named one.
        wheels: The folder of wheels, if the installation was offline.
    """

    python: str
    pins: str = ""
    build: str = "auto"
    base: str = ""
    wheels: str = ""

    @property
    def outdated(self) -> bool:
        """Whether the environment was installed from other requirements than this version's."""
        return self.pins not in ("", requirements_digest())


@dataclass(frozen=True)
class EngineDir:
    """The engine's folder in the QGIS profile, with its virtual environments, downloads and ``engine.json``."""

    folder: Path

    def record(self) -> EngineRecord | None:
        """Read ``engine.json``. Return None if it is missing or damaged, since setting up again repairs both."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads((self.folder / "engine.json").read_bytes())
            return EngineRecord(**{name: str(stored[name]) for name in vars(EngineRecord(""))})
        return None

    def adopt(self, record: EngineRecord) -> None:
        """Make the Python in ``record`` the engine's, by replacing ``engine.json``."""
        with staged(self.folder / "engine.json") as temporary, writing(temporary):
            temporary.write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(record)}), encoding="utf-8")

    def delete_unused(self, *patterns: str) -> None:
        """Delete the subfolders that match the glob ``patterns``, except one that holds the Python in use."""
        record = self.record()
        for folder in (path for pattern in patterns for path in self.folder.glob(pattern)):
            if not (record and Path(record.python).is_relative_to(folder)):
                shutil.rmtree(folder, ignore_errors=True)

    def remove(self) -> None:
        """Uninstall the engine. A Python that the user manages is forgotten, but not deleted."""
        with self.locked():
            with writing(self.folder):
                (self.folder / "engine.json").unlink(missing_ok=True)
            self.delete_unused("env-*", "downloads", "python")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock, or raise ``setup_busy`` if another setup has it.

        It is an SQLite lock, because that works on every system and ends with its process.
        """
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
