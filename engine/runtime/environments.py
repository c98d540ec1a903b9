"""Making the engine's empty environment out of the first Python that suits.

The order is the Python that the user names, the one of a conda channel that they name, an installed one, QGIS's own,
one that uv downloads, and conda-forge's. An office that reaches only a package mirror gets no further than QGIS's own.
"""

from __future__ import annotations

import json
import platform
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import MapTriageError
from ..files.atomic import writing
from ..progress import Progress
from .interpreter import named_python
from .package_tools import PackageTools
from .platforms import PLATFORMS, native_machine, this_platform
from .subprocesses import qgis_pythons  # nosec B404
from .vc_runtime import DLLS, copy_runtime, qgis_dll_folders

OLDEST, NEWEST = (3, 11), (3, 14)
"""The Python versions that the pinned packages have wheels for."""
_VERSIONS = f">={OLDEST[0]}.{OLDEST[1]},<{NEWEST[0]}.{NEWEST[1] + 1}"
_PROBE = (
    "import bz2, ctypes, json, lzma, os, pyexpat, sqlite3, ssl, sys, sysconfig, zlib;"
    "usual = sys.implementation.name == 'cpython' and not sysconfig.get_config_var('Py_GIL_DISABLED');"
    "machine = os.uname().machine if os.name == 'posix' else '';"
    "print(json.dumps([sys.version_info[:2], usual and sys.maxsize > 2**32, machine]))"
)
_STANDARD_LIBRARY_DLLS = (
    *("libssl*.dll", "libcrypto*.dll", "sqlite3*.dll", "zlib*.dll", "zstd.dll", "libffi*.dll", "ffi*.dll"),
    *("liblzma*.dll", "libbz2*.dll", "bzip2.dll", "libexpat*.dll", "libmpdec*.dll"),
)
"""What the standard library's modules load on Windows, and OSGeo4W and conda keep outside Python's folder."""


def unfitness(python: str, tools: PackageTools) -> MapTriageError | None:
    """Start a Python as the engine would be started, and return why it cannot be the engine's, or None if it can.

    An Intel QGIS starts a universal Python as an Intel program, so on Apple silicon only a pure ARM one passes.
    """
    started, lines = tools.output([python, "-I", "-c", _PROBE])
    try:
        version, usual, machine = json.loads(lines[-1] if started and lines else "")
    except (ValueError, TypeError):
        return MapTriageError("setup_python_broken", path=python, cause=lines[-1] if lines else "it printed nothing")
    if not (OLDEST <= tuple(version) <= NEWEST and usual):
        found, oldest, newest = ("{}.{}".format(*numbers) for numbers in (version, OLDEST, NEWEST))
        return MapTriageError("setup_python_version", path=python, version=found, oldest=oldest, newest=newest)
    if platform.system() == "Darwin" and machine != native_machine():
        return MapTriageError("setup_python_intel", path=python)
    return None


@dataclass(frozen=True)
class EnvironmentMaker:
    """Makes one environment. It is a virtual environment, or else a whole Python that belongs to the engine.

    Attributes:
        folder: The environment's folder, which does not exist yet.
        tools: Runs uv and the conda client.
        uv: The uv program.
        runtime: A folder with the Visual C++ runtime, if the environment needs a copy.
        wheels: The folder of wheels to be installed, if any. The Python must then suit them, and is not downloaded.
    """

    folder: Path
    tools: PackageTools
    uv: Path
    runtime: Path | None = None
    wheels: Path | None = None

    @property
    def _versions(self) -> list[tuple[int, int]]:
        """The Python versions that will do."""
        names = " ".join(path.name for path in self.wheels.glob("*.whl")) if self.wheels else ""
        minors = {int(minor) for minor in re.findall(r"-cp3(\d+)-cp3\1-", names)}
        return [(3, minor) for minor in range(OLDEST[1], NEWEST[1] + 1) if minor in minors or not minors]

    def make(self, python: str, channel: str, progress: Progress) -> str:
        """Make the environment, and return its Python. ``python`` and the conda ``channel`` may each be empty."""
        if python and is_qgis_on_windows(python):
            self._copy_qgis_python()
        elif python:
            self._build_on(python, progress)
        elif channel:
            self._unpack_conda_python(channel, progress)
        elif not self._from_this_computer(progress):
            self._download(progress)
        if problem := unfitness(named_python(str(self.folder)), self.tools):
            raise problem
        return named_python(str(self.folder))

    def _from_this_computer(self, progress: Progress) -> bool:
        """Use an installed Python or QGIS's own, and return whether one suited."""
        own = qgis_pythons() if sys.version_info[:2] in self._versions else []
        for python in (*self._installed_pythons(), *own):
            if is_qgis_on_windows(python):
                self._copy_qgis_python()
                if not (problem := unfitness(named_python(str(self.folder)), self.tools)):
                    return True
                shutil.rmtree(self.folder, ignore_errors=True)
            elif not (problem := unfitness(python, self.tools)):
                self._build_on(python, progress)
                return True
            self.tools.log(str(problem))
        return False

    def _installed_pythons(self) -> list[str]:
        """Return the Pythons of a suitable version that uv finds on the PATH, in the registry or in its own folder."""
        command = [self.uv, "python", "list", "--only-installed", "--offline", "--output-format", "json"]
        for line in self.tools.output(command)[1]:
            with suppress(ValueError, TypeError, KeyError):
                versions = {found["path"]: found["version_parts"] for found in json.loads(line)}
                suitable = (path for path, parts in versions.items() if (3, parts["minor"]) in self._versions)
                return [str(self.tools.folder / path) for path in suitable]
        return []

    def _build_on(self, python: str, progress: Progress, **variables: str) -> None:
        command = [self.uv, "venv", "--no-project", *(["--offline"] if self.wheels else []), "--python", python]
        self.tools.run_uv([*command, self.folder], progress, **variables)
        if self.runtime:
            copy_runtime(self.runtime, self.folder)

    def _copy_qgis_python(self) -> None:
        """Copy QGIS's Python for Windows, without its packages.

        In place it would need QGIS's DLLs on the PATH, and its folder goes away with each update of QGIS.
        """
        self.tools.log(f"Copying QGIS's Python from {sys.prefix}")
        source, unused = Path(sys.prefix), shutil.ignore_patterns("site-packages", "test", "idlelib", *DLLS)
        files = [
            path for folder in qgis_dll_folders() for pattern in _STANDARD_LIBRARY_DLLS for path in folder.glob(pattern)
        ]
        files += [path for path in source.glob("*.dll") if path.name.lower() not in DLLS]
        with writing(self.folder):
            for name in ("DLLs", "Lib"):
                shutil.copytree(source / name, self.folder / name, ignore=unused, copy_function=shutil.copyfile)
            for path in (*files, source / "python.exe"):
                shutil.copyfile(path, self.folder / path.name)
        if self.runtime:
            copy_runtime(self.runtime, self.folder)

    def _download(self, progress: Progress) -> None:
        """Use a Python that uv downloads, or else conda-forge's."""
        if self.wheels:
            versions = ", ".join(f"{major}.{minor}" for major, minor in self._versions)
            raise MapTriageError("setup_no_python_offline", versions=versions)
        try:
            self._build_on(_VERSIONS, progress, UV_PYTHON_PREFERENCE="only-managed")
        except MapTriageError:
            shutil.rmtree(self.folder, ignore_errors=True)
            try:
                self._unpack_conda_python("", progress)
            except MapTriageError as error:
                if error.code != "setup_failed":
                    raise
                raise MapTriageError("setup_no_python", output=error.params["output"]) from error

    def _unpack_conda_python(self, channel: str, progress: Progress) -> None:
        self.tools.fetch_conda_python(channel, PLATFORMS[this_platform()].conda_subdir, self.folder, progress)


def is_qgis_on_windows(python: str) -> bool:
    """Return whether a Python is the one of this QGIS for Windows, which the engine takes a copy of."""
    return Path(python) == Path(sys.prefix, "python.exe")
