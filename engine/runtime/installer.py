"""Building the engine's environment with uv. The one in use stays until its successor has passed the self-test."""

from __future__ import annotations

import os
import re
import shutil
import uuid
import zipfile
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.atomic import writing
from ..files.paths import absolute
from ..progress import Feedback, Progress
from .engine_dir import REQUIREMENTS, EngineDir, EngineRecord, pins
from .interpreter import child_environment, named_python
from .launcher import launch
from .subprocesses import pips, run_tool
from .torch_builds import Build, builds_to_try

PYTHONS = ">=3.11,<3.15"
"""Those that the pinned versions have wheels for."""
_DOWNLOAD = re.compile(r"\s*Download(ing|ed) (\S+)(?: \(([\d.]+)([KMG])iB\))?")
_NOT_FOR_UV = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON", "UV_TORCH_BACKEND", "UV_SYSTEM_PYTHON")


@dataclass
class Installer:
    """Both ways return the result of ``doctor``. ``log`` gets the tools' output, and ``proxy`` has their variables."""

    home: EngineDir
    feedback: Feedback
    log: Callable[[str], None]
    proxy: Mapping[str, str] = field(default_factory=dict)

    def use(self, python: str) -> dict[str, Any]:
        """Adopt a Python that has the packages already."""
        if not (python := _located(python)):
            raise MapTriageError("setup_needs_python")
        with self.home.locked():
            return self._test_and_adopt(EngineRecord(python), Progress.of(self.feedback))

    def install(self, build: str = "auto", python: str = "", wheels: str = "") -> dict[str, Any]:
        """``python`` is the one to build on. With a folder of ``wheels``, nothing is downloaded."""
        progress, python, folder = Progress.of(self.feedback), _located(python), absolute(wheels) if wheels else None
        for path in (python, folder):
            if path and not Path(path).exists():
                raise MapTriageError("missing_file", path=path)
        builds = [] if folder else builds_to_try(build)
        with self.home.locked():
            self.home.sweep("env-*")
            # An environment cannot be renamed, so each has a name of its own.
            environment = self.home.folder / f"env-{uuid.uuid4().hex[:6]}"
            try:
                uv = self._fetch_uv(folder, progress.part(0, 0.04, "Fetching the installer"))
                offline = ["--offline"] if folder else []
                command = [uv, "venv", "--no-project", *offline, "--python", python or PYTHONS, environment]
                self._step(command, progress.part(0.04, 0.08, "Finding a Python"))
                own, part = named_python(str(environment)), progress.part(0.08, 0.9, "Installing the packages")
                command = [uv, "pip", "install", "--python", own, "--only-binary", ":all:", "-r", REQUIREMENTS]
                if folder:
                    self._step([*command, "--offline", "--no-index", "--find-links", folder.as_uri()], part)
                else:
                    self._download(command, builds, part)
                record = EngineRecord(own, pins(), build, python, str(folder or ""))
                result = self._test_and_adopt(record, progress.part(0.9, 1))
            finally:
                self.home.sweep("env-*")
            # After a failure they stay, so that the next try goes on from there.
            self.home.sweep("downloads")
        return result

    def _test_and_adopt(self, record: EngineRecord, progress: Progress) -> dict[str, Any]:
        progress.part(0, 1, "Running the self-test").report(0)
        result = launch(record.python, "doctor", {}, _Quiet(self.feedback))
        self.home.adopt(record)
        self.log(result["report"])
        progress.finish()
        return result

    def _fetch_uv(self, wheels: Path | None, progress: Progress) -> Path:
        folder = self.home.folder / "downloads" / "uv"
        shutil.rmtree(folder, ignore_errors=True)
        if wheels is None:
            if any(address.startswith("socks") for address in self.proxy.values()):
                raise MapTriageError("setup_socks")
            pinned = next(line for line in REQUIREMENTS.read_text(encoding="utf-8").split() if line.startswith("uv=="))
            found = (pip for pip in pips() if self._run([*pip[0], "--version"], pip[1], self.log))
            if (pip := next(found, None)) is None:
                raise MapTriageError("setup_no_pip")
            flags = [
                "--no-deps",
                "--only-binary",
                ":all:",
                "--no-input",
                "--disable-pip-version-check",
                "--retries",
                "2",
            ]
            self._step([*pip[0], "download", pinned, *flags, "--dest", folder], progress, pip[1])
        for wheel in sorted((wheels or folder).glob("uv-*.whl"))[-1:]:
            with writing(folder, zipfile.BadZipFile), zipfile.ZipFile(wheel) as archive:
                for name in (name for name in archive.namelist() if name.endswith(("/scripts/uv", "/scripts/uv.exe"))):
                    program = Path(archive.extract(name, folder))
                    program.chmod(0o700)
                    return program
        raise MapTriageError("setup_no_uv", path=wheels or folder, requirements=REQUIREMENTS)

    def _download(self, command: Sequence[object], builds: Sequence[Build], progress: Progress) -> None:
        build, *others = builds
        free = shutil.disk_usage(self.home.folder).free / 1e9
        if free < build.on_disk:
            raise MapTriageError("setup_no_room", path=self.home.folder, size=build.on_disk, free=round(free, 1))
        try:
            self._step([*command, *(["--torch-backend", build.backend] if build.backend else [])], progress)
        except MapTriageError:
            if not others:
                raise
            progress.warn(MapTriageError("setup_fallback", size=others[0].download))
            self._download(command, others, progress)

    def _step(self, command: Sequence[object], progress: Progress, base: Mapping[str, str] | None = None) -> None:
        """Progress is the share of the bytes that uv has announced and then received."""
        last: deque[str] = deque(maxlen=6)
        sizes: dict[str, float] = {}
        received = 0.0

        def hear(line: str) -> None:
            nonlocal received
            self.log(line)
            last.append(line)
            if found := _DOWNLOAD.match(line):
                if found[3]:
                    sizes[found[2]] = float(found[3]) * 1024 ** "KMG".index(found[4])
                elif found[2] in sizes:
                    received += sizes[found[2]]
                    progress.report(min(1, received / sum(sizes.values())))

        progress.report(0)
        if not self._run(command, base or self._for_uv(), hear):
            raise MapTriageError("setup_failed", step=progress.message, output="\n".join(last).strip() or "none")

    def _run(self, command: Sequence[object], base: Mapping[str, str], hear: Callable[[str], None]) -> bool:
        return run_tool(command, {**base, **self.proxy, "PYTHONUTF8": "1"}, self.home.folder, hear, self.feedback)

    def _for_uv(self) -> dict[str, str]:
        """All that uv stores goes into the home. An office's own certificates are in the system's store."""
        inherited = {name: value for name, value in child_environment(os.environ).items() if name not in _NOT_FOR_UV}
        return {
            "UV_SYSTEM_CERTS": "1",
            "UV_HTTP_TIMEOUT": "300",
            "UV_PYTHON_PREFERENCE": "system",
            **inherited,
            "UV_CACHE_DIR": str(self.home.folder / "downloads" / "cache"),
            "UV_PYTHON_INSTALL_DIR": str(self.home.folder / "python"),
            "UV_LINK_MODE": "hardlink",
            "NO_COLOR": "1",
        }


def _located(python: str) -> str:
    """A bare name is looked up now, since the tools run in another folder."""
    named = named_python(python)
    return str(absolute(shutil.which(named) or named)) if named else ""


class _Quiet(Feedback):
    """The self-test's own progress would start the bar again."""

    def __init__(self, outer: Feedback) -> None:
        self._outer = outer

    def cancelled(self) -> bool:
        return self._outer.cancelled()
