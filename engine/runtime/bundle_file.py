"""The offline bundle: one zip with a whole Python, the engine's packages and downloaded models.

``bundle.json`` is its ``Manifest``. ``python/`` is unpacked as the engine's environment, and ``models/`` is laid out as
the cache of the Hugging Face hub, into which it is unpacked. It holds no links.
"""

from __future__ import annotations

import json
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ..errors import MapTriageError
from ..files.atomic import writing
from ..files.paths import unreadable
from ..progress import Progress
from .engine_dir import long_path

FORMAT_VERSION = 1
MANIFEST, PYTHON, MODELS = "bundle.json", "python", "models"
MOST_FILES, MOST_BYTES = 200_000, 40 * 10**9
MOST_EXPANSION = 20
"""How many times larger than the bundle its content may be. A real one's is two or three times as large."""
_MANIFEST_BYTES, _CHUNK_BYTES = 2**16, 2**22
_PLACE = re.compile(rf"{PYTHON}/.+|{MODELS}/models--[^/]+/.+")
_UNSAFE_PART = re.compile(r'^$|[. ]$|[\x00-\x1f\\:*?"<>|]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)


@dataclass(frozen=True)
class Manifest:
    """What a bundle is for.

    Attributes:
        maptriage: The version of MapTriage that made it.
        system: The key in ``PLATFORMS`` of the computers that it installs on.
        build: Its build of torch.
        pins: The ``requirements_digest`` of its packages.
    """

    maptriage: str
    system: str
    build: str
    pins: str


def write_bundle(target: Path, manifest: Manifest, files: Mapping[str, Path], progress: Progress) -> None:
    """Write a bundle with ``files``, by their names in it. A link is stored as the file that it leads to."""
    with writing(target), zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, json.dumps({"format_version": FORMAT_VERSION, **asdict(manifest)}, indent=1))
        total, written = sum(path.stat().st_size for path in files.values()) or 1, 0
        for name, path in sorted(files.items()):
            progress.report(written / total)
            archive.write(path, name, zipfile.ZIP_DEFLATED if name.startswith(PYTHON) else zipfile.ZIP_STORED, 1)
            written += path.stat().st_size


class BundleReader:
    """An open bundle whose names and sizes have been checked, so that unpacking stays inside its folder and limits."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        self.manifest = self._read_manifest()
        self._files = [entry for entry in archive.infolist() if not entry.is_dir() and entry.filename != MANIFEST]
        self._check_files()

    def size(self, section: str) -> int:
        """Return how many bytes ``PYTHON`` or ``MODELS`` takes when it is unpacked."""
        return sum(entry.file_size for entry in self._section(section))

    def unpack_python(self, folder: Path, progress: Progress) -> None:
        """Unpack the Python into a new folder, which the caller deletes if this fails."""
        for entry, target, part in self._targets(PYTHON, folder, progress):
            self._write(entry, target, part)

    def unpack_models(self, cache: Path, progress: Progress) -> None:
        """Add the models' files to the hub's cache. A file that exists is kept, and none is left half written."""
        for entry, target, part in self._targets(MODELS, cache, progress):
            if not os.path.lexists(target):
                partial = target.with_name(f"{target.name}.incomplete")
                with writing(target):
                    try:
                        self._write(entry, partial, part)
                        partial.replace(target)
                    finally:
                        partial.unlink(missing_ok=True)

    def _targets(
        self, section: str, folder: Path, progress: Progress
    ) -> Iterator[tuple[zipfile.ZipInfo, Path, Progress]]:
        """Yield each file of a section with its path, whose folder has been made, and its part of the progress."""
        total, done, made = self.size(section) or 1, 0, set()
        for entry in self._section(section):
            target = long_path(folder.joinpath(*entry.filename.split("/")[1:]))
            if target.parent not in made:
                with writing(target):
                    target.parent.mkdir(parents=True, exist_ok=True)
                made.add(target.parent)
            yield entry, target, progress.part(done / total, (done + entry.file_size) / total)
            done += entry.file_size

    def _write(self, entry: zipfile.ZipInfo, target: Path, progress: Progress) -> None:
        """Write one file. zipfile gives no more than its stated size, and checks its CRC at the end."""
        with writing(target):
            with self._archive.open(entry) as source, target.open("wb") as copy:
                while chunk := source.read(_CHUNK_BYTES):
                    progress.report(copy.tell() / entry.file_size)
                    copy.write(chunk)
            if os.name == "posix" and entry.external_attr >> 16 & stat.S_IXUSR:
                target.chmod(target.stat().st_mode | stat.S_IXUSR)

    def _section(self, section: str) -> Sequence[zipfile.ZipInfo]:
        return [entry for entry in self._files if entry.filename.startswith(f"{section}/")]

    def _refusal(self, cause: str) -> MapTriageError:
        return MapTriageError("bundle_damaged", path=self.path, cause=cause)

    def _read_manifest(self) -> Manifest:
        try:
            with self._archive.open(MANIFEST) as file:
                stored = json.loads(file.read(_MANIFEST_BYTES))
            if stored["format_version"] > FORMAT_VERSION:
                raise MapTriageError("bundle_newer", path=self.path)
            return Manifest(**{item.name: str(stored[item.name]) for item in fields(Manifest)})
        except (KeyError, ValueError, TypeError, RuntimeError) as error:
            raise self._refusal(f"it has no valid {MANIFEST}") from error

    def _check_files(self) -> None:
        size = sum(entry.file_size for entry in self._files)
        if len(self._files) > MOST_FILES or size > min(MOST_BYTES, MOST_EXPANSION * self.path.stat().st_size):
            raise self._refusal(f"it would unpack to {len(self._files):,} files and {size:,} bytes")
        seen = set()
        for entry in self._files:
            name = entry.orig_filename
            if not _PLACE.fullmatch(name) or any(map(_UNSAFE_PART.search, name.split("/"))) or name in seen:
                raise self._refusal(f"the name {name[:200]!r} is not allowed")
            is_plain = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG)
            if not is_plain or entry.flag_bits & 1 or entry.compress_type > zipfile.ZIP_DEFLATED:
                raise self._refusal(f"{name[:200]!r} is a link, or is encrypted or packed in another way")
            seen.add(name)
        if not seen & {f"{PYTHON}/python.exe", f"{PYTHON}/bin/python"}:
            raise self._refusal("it holds no Python")


@contextmanager
def open_bundle(path: Path) -> Iterator[BundleReader]:
    """Yield a bundle for unpacking. Damage, which may show only in the block, raises ``bundle_damaged``."""
    try:
        try:
            archive = zipfile.ZipFile(path)
        except OSError as error:
            raise unreadable(path, error) from error
        with archive:
            yield BundleReader(path, archive)
    except _DAMAGE as error:
        raise MapTriageError("bundle_damaged", path=path, cause=error) from error
