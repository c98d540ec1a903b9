"""Installing the engine's virtual environment with uv. The old one stays until the new one passes the self-test."""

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
from .engine_dir import REQUIREMENTS, EngineDir, EngineRecord, requirements_digest
from .interpreter import child_environment, named_python
from .launcher import launch
from .subprocesses import pip_commands, run_tool
from .torch_builds import Build, builds_to_try

PYTHONS = ">=3.11,<3.15"
"""The Python versions that the pinned packages have wheels for."""
_DOWNLOAD = re.compile(r"\s*Download(ing|ed) (\S+)(?: \(([\d.]+)([KMG])iB\))?")
_NOT_FOR_UV = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON", "UV_TORCH_BACKEND", "UV_SYSTEM_PYTHON")


@dataclass
class Installer:
    """Sets up the engine's Python. ``use`` and ``install`` both return the result of the ``doctor`` self-test.

    Attributes:
        engine_dir: The folder to install into.
        feedback: Receives progress and warnings, and can cancel.
        log: Receives each line that pip and uv print, and the self-test's report.
        proxy: The proxy's environment variables for pip and uv.
    """

    engine_dir: EngineDir
    feedback: Feedback
    log: Callable[[str], None]
    proxy: Mapping[str, str] = field(default_factory=dict)

    def use(self, python: str) -> dict[str, Any]:
        """Adopt a Python that already has the packages, if it passes the self-test."""
        if not (python := _absolute_python(python)):
            raise MapTriageError("setup_needs_python")
        with self.engine_dir.locked():
            return self._test_and_adopt(EngineRecord(python), Progress.of(self.feedback))

    def install(self, build: str = "auto", python: str = "", wheels: str = "") -> dict[str, Any]:
        """Build a new environment with the pinned packages, and adopt it if it passes the self-test.

        Args:
            build: The torch build, one of ``torch_builds.BUILDS``.
            python: The Python to build on. If it is empty, uv finds or downloads one.
            wheels: A folder of wheels to install from. With one, nothing is downloaded.
        """
        progress, python = Progress.of(self.feedback), _absolute_python(python)
        folder = absolute(wheels) if wheels else None
        for path in (python, folder):
            if path and not Path(path).exists():
                raise MapTriageError("missing_file", path=path)
        builds = [] if folder else builds_to_try(build)
        with self.engine_dir.locked():
            self.engine_dir.delete_unused("env-*")
            # An environment cannot be renamed, so each has a name of its own.
            environment = self.engine_dir.folder / f"env-{uuid.uuid4().hex[:6]}"
            try:
                uv = self._fetch_uv(folder, progress.part(0, 0.04, "Fetching the installer"))
                offline = ["--offline"] if folder else []
                command = [uv, "venv", "--no-project", *offline, "--python", python or PYTHONS, environment]
                self._run_step(command, progress.part(0.04, 0.08, "Finding a Python"))
                new_python, part = named_python(str(environment)), progress.part(0.08, 0.9, "Installing the packages")
                command = [uv, "pip", "install", "--python", new_python, "--only-binary", ":all:", "-r", REQUIREMENTS]
                if folder:
                    self._run_step([*command, "--offline", "--no-index", "--find-links", folder.as_uri()], part)
                else:
                    self._download(command, builds, part)
                record = EngineRecord(new_python, requirements_digest(), build, python, str(folder or ""))
                result = self._test_and_adopt(record, progress.part(0.9, 1))
            finally:
                self.engine_dir.delete_unused("env-*")
            # After a failure the downloads stay, so that the next try can reuse them.
            self.engine_dir.delete_unused("downloads")
        return result

    def _test_and_adopt(self, record: EngineRecord, progress: Progress) -> dict[str, Any]:
        progress.part(0, 1, "Running the self-test").report(0)
        result = launch(record.python, "doctor", {}, _CancelOnly(self.feedback))
        self.engine_dir.adopt(record)
        self.log(result["report"])
        progress.finish()
        return result

    def _fetch_uv(self, wheels: Path | None, progress: Progress) -> Path:
        """Extract the uv program from its wheel, which is in ``wheels`` or else is downloaded with pip."""
        folder = self.engine_dir.folder / "downloads" / "uv"
        shutil.rmtree(folder, ignore_errors=True)
        if wheels is None:
            if any(address.startswith("socks") for address in self.proxy.values()):
                raise MapTriageError("setup_socks")
            pinned = next(line for line in REQUIREMENTS.read_text(encoding="utf-8").split() if line.startswith("uv=="))
            for pip, variables in pip_commands():
                if self._run([*pip, "--version"], variables, self.log):
                    break
            else:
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
            self._run_step([*pip, "download", pinned, *flags, "--dest", folder], progress, variables)
        for wheel in sorted((wheels or folder).glob("uv-*.whl"))[-1:]:
            with writing(folder, zipfile.BadZipFile), zipfile.ZipFile(wheel) as archive:
                for name in (name for name in archive.namelist() if name.endswith(("/scripts/uv", "/scripts/uv.exe"))):
                    program = Path(archive.extract(name, folder))
                    program.chmod(0o700)
                    return program
        raise MapTriageError("setup_no_uv", path=wheels or folder, requirements=REQUIREMENTS)

    def _download(self, command: Sequence[object], builds: Sequence[Build], progress: Progress) -> None:
        """Run the install ``command`` with the first of ``builds``, and fall back to the next if that fails."""
        build, *fallbacks = builds
        free = shutil.disk_usage(self.engine_dir.folder).free / 1e9
        if free < build.on_disk:
            raise MapTriageError("setup_no_room", path=self.engine_dir.folder, size=build.on_disk, free=round(free, 1))
        try:
            self._run_step([*command, *(["--torch-backend", build.backend] if build.backend else [])], progress)
        except MapTriageError:
            if not fallbacks:
                raise
            progress.warn(MapTriageError("setup_fallback", size=fallbacks[0].download))
            self._download(command, fallbacks, progress)

    def _run_step(self, command: Sequence[object], progress: Progress, base: Mapping[str, str] | None = None) -> None:
        """Run pip or uv, and raise ``setup_failed`` with its last lines if it fails.

        Progress is the share of the announced bytes that uv has received. ``base`` replaces uv's environment variables.
        """
        last_lines: deque[str] = deque(maxlen=6)
        sizes: dict[str, float] = {}
        received = 0.0

        def on_line(line: str) -> None:
            nonlocal received
            self.log(line)
            last_lines.append(line)
            if found := _DOWNLOAD.match(line):
                _, package, size, unit = found.groups()
                if size:
                    sizes[package] = float(size) * 1024 ** "KMG".index(unit)
                elif package in sizes:
                    received += sizes[package]
                    progress.report(min(1, received / sum(sizes.values())))

        progress.report(0)
        if not self._run(command, base or self._uv_environment(), on_line):
            raise MapTriageError("setup_failed", step=progress.message, output="\n".join(last_lines).strip() or "none")

    def _run(self, command: Sequence[object], base: Mapping[str, str], on_line: Callable[[str], None]) -> bool:
        return run_tool(
            command, {**base, **self.proxy, "PYTHONUTF8": "1"}, self.engine_dir.folder, on_line, self.feedback
        )

    def _uv_environment(self) -> dict[str, str]:
        """Return uv's environment variables, which keep all that it stores inside the engine's folder.

        uv is told to use the system's certificate store, because an office's own certificates are there.
        """
        inherited = {name: value for name, value in child_environment(os.environ).items() if name not in _NOT_FOR_UV}
        return {
            "UV_SYSTEM_CERTS": "1",
            "UV_HTTP_TIMEOUT": "300",
            "UV_PYTHON_PREFERENCE": "system",
            **inherited,
            "UV_CACHE_DIR": str(self.engine_dir.folder / "downloads" / "cache"),
            "UV_PYTHON_INSTALL_DIR": str(self.engine_dir.folder / "python"),
            "UV_LINK_MODE": "hardlink",
            "NO_COLOR": "1",
        }


def _absolute_python(python: str) -> str:
    """Return the absolute path of a Python. A bare name is looked up now, since the tools run in another folder."""
    named = named_python(python)
    return str(absolute(shutil.which(named) or named)) if named else ""


class _CancelOnly(Feedback):
    """A ``Feedback`` that passes on cancelling but not progress, since the self-test's own would restart the bar."""

    def __init__(self, outer: Feedback) -> None:
        self._outer = outer

    def cancelled(self) -> bool:
        return self._outer.cancelled()
