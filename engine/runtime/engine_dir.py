"""The folder that holds the engine's environment, and the record of which Python is in use."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ..errors import MapTriageError
from ..files.atomic import staged, writing
from .interpreter import base_folder
from .launcher import stop_idle_engine
from .server_process import stop_servers

FORMAT_VERSION = 1
REQUIREMENTS = Path(__file__).parents[2] / "resources" / "requirements.txt"
_CONTENT = ("env-*", "downloads", "python")


def requirements_digest() -> str:
    """Return the SHA-256 of the pinned requirements, ignoring differences in white space."""
    return hashlib.sha256(" ".join(REQUIREMENTS.read_text(encoding="utf-8").split()).encode()).hexdigest()


@dataclass(frozen=True)
class EngineRecord:
    """The content of ``engine.json``: which Python runs the engine, and how it was installed.

    Attributes:
        python: The path of the engine's Python.
        pins: The ``requirements_digest`` at installation. It is empty for a Python that the user manages.
        build: The torch build that was asked for. This and the rest are kept so that a repair can repeat them.
        base: The Python that the environment was built on, if the user named one.
        wheels: The folder of wheels, if the installation was offline.
        bundle: The offline bundle, if the engine came from one.
        mirror: The address of the package mirror, if the user named one.
        channel: The conda channel that the Python came from, if the user named one.
    """

    python: str
    pins: str = ""
    build: str = "auto"
    base: str = ""
    wheels: str = ""
    bundle: str = ""
    mirror: str = ""
    channel: str = ""

    @property
    def outdated(self) -> bool:
        """Whether the environment was installed from other requirements than this version's."""
        return self.pins not in ("", requirements_digest())


@dataclass(frozen=True)
class EngineDir:
    """The engine's folder, with its environments, its downloads and ``engine.json``.

    Attributes:
        folder: Where the engine is installed.
        roaming: The folder in a Windows profile where release 0.2.0 installed it. An engine there stays in use until
            the next set-up, which deletes it.
    """

    folder: Path
    roaming: Path | None = None

    @classmethod
    def of_profile(cls, profile: Path) -> EngineDir:
        """Return the engine's folder for a QGIS profile.

        It is inside the profile, except on Windows. There a profile roams, so the local application folder is used.
        """
        inside, local = profile.absolute() / "maptriage" / "engine", os.environ.get("LOCALAPPDATA")
        if platform.system() != "Windows" or not local:
            return cls(inside)
        digest = hashlib.sha256(os.fsencode(os.path.normcase(inside))).hexdigest()
        return cls(Path(local, "MapTriage", f"engine-{digest[:8]}"), inside)

    def record(self) -> EngineRecord | None:
        """Read ``engine.json``. Return None if it is missing or damaged, since setting up again repairs both."""
        for folder in self._folders():
            with suppress(OSError, ValueError, TypeError):
                stored = json.loads((folder / "engine.json").read_bytes())
                return EngineRecord(**{name: str(stored[name]) for name in vars(EngineRecord("")) if name in stored})
        return None

    def adopt(self, record: EngineRecord) -> None:
        """Make the Python in ``record`` the engine's by replacing ``engine.json``.

        A roaming engine is deleted once another has been installed, but not for a Python that the user manages.
        """
        with staged(self.folder / "engine.json") as temporary, writing(temporary):
            temporary.write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(record)}), encoding="utf-8")
        if self.roaming and record.pins:
            with suppress(OSError):
                (self.roaming / "engine.json").unlink()
            self._delete(self.roaming, _CONTENT)

    def has_downloads(self) -> bool:
        """Return whether a set-up has left anything to remove."""
        return any(any(folder.glob(pattern)) for folder in self._folders() for pattern in _CONTENT)

    def delete_unused(self, *patterns: str) -> None:
        """Delete the subfolders that match the glob ``patterns``, except those that the Python in use needs."""
        self._delete(self.folder, patterns)

    def remove(self) -> None:
        """Uninstall the engine. A Python that the user manages is forgotten, but not deleted."""
        with self.locked():
            stop_engine_processes()
            for folder in self._folders():
                with writing(folder):
                    (folder / "engine.json").unlink(missing_ok=True)
            for folder in self._folders():
                self._delete(folder, _CONTENT)

    def _folders(self) -> list[Path]:
        return [self.folder, self.roaming] if self.roaming else [self.folder]

    def _delete(self, parent: Path, patterns: Sequence[str]) -> None:
        needed = _pythons_behind(self.record())
        for folder in (path for pattern in patterns for path in parent.glob(pattern)):
            if not any(python.is_relative_to(folder) for python in needed):
                shutil.rmtree(long_path(folder), ignore_errors=True)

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


def stop_engine_processes() -> None:
    """End the engine's processes that stay alive between jobs. Windows cannot delete an environment that one uses."""
    stop_idle_engine()
    stop_servers()


def _pythons_behind(record: EngineRecord | None) -> list[Path]:
    """Return the engine's Python and the folder of the one that it is built on."""
    return [path for path in (Path(record.python), base_folder(record.python)) if path] if record else []


def long_path(path: Path) -> Path:
    """Return an absolute path in the form that Windows accepts beyond 260 characters. Elsewhere it is unchanged."""
    text = str(path)
    if os.name != "nt" or text.startswith("\\\\?\\"):
        return path
    return Path("\\\\?\\UNC" + text[1:] if text.startswith("\\\\") else "\\\\?\\" + text)


def require_room(folder: Path, gigabytes: float) -> None:
    """Raise ``setup_no_room`` unless the disk of a folder, which need not exist yet, has that much free."""
    with writing(folder):
        free = shutil.disk_usage(next(place for place in (folder, *folder.parents) if place.exists())).free / 1e9
    if free < gigabytes:
        raise MapTriageError("setup_no_room", path=folder, size=round(gigabytes, 1), free=round(free, 1))
