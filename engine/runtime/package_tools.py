"""Running pip, uv and py-rattler for the set-up, through the office's proxy, mirror and certificates."""

from __future__ import annotations

import ast
import os
import platform
import re
import shutil
import zipfile
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from ..errors import MapTriageError
from ..files.atomic import writing
from ..progress import Feedback, Progress
from . import conda_python
from .certificates import FILE_VARIABLES, write_trusted_certificates
from .interpreter import child_environment
from .platforms import OLDEST_MACOS
from .subprocesses import pip_commands, run_tool  # nosec B404

CONDA_CHANNEL, CONDA_PYTHON = "conda-forge", "3.12"
RATTLER = "py-rattler==0.25.0"
"""The conda client. Later versions do not run on Python 3.9, which the older QGIS has."""
_DOWNLOAD = re.compile(r"\s*Download(ing|ed) (\S+)(?: \(([\d.]+)([KMG])iB\))?")
_UNTRUSTED = re.compile(r"CERTIFICATE_VERIFY_FAILED|invalid peer certificate|certificate verify failed")
_PIP_SETTING = re.compile(r"(global|install|download|:env:)\.(index-url|cert|trusted-host|proxy)=(['\"].*['\"])")
_PIP_SECTIONS = ("global", "install", "download", ":env:")
_PIP_FLAGS = ("--no-deps", "--only-binary", ":all:", "--no-input", "--disable-pip-version-check", "--retries", "2")
_NOT_FOR_UV = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON", "UV_TORCH_BACKEND", "UV_SYSTEM_PYTHON")


@dataclass
class PackageTools:
    """The programs that fetch packages. All that they store stays in ``folder``.

    Attributes:
        folder: An existing folder, which gets the subfolders ``downloads`` and ``python``.
        feedback: Can cancel a tool.
        log: Receives each line that a tool prints.
        proxy: The proxy's environment variables.
        mirror: The address of a package index. If it is empty, the one that pip is configured with serves uv too.
    """

    folder: Path
    feedback: Feedback
    log: Callable[[str], None]
    proxy: Mapping[str, str] = field(default_factory=dict)
    mirror: str = ""
    _pip_variables: dict[str, str] = field(default_factory=dict, init=False)
    _certificate_variables: dict[str, str] = field(default_factory=dict, init=False)
    _uv_variables: dict[str, str] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if self.mirror:
            scheme, host = _scheme_and_host(self.mirror)
            self._uv_variables["UV_DEFAULT_INDEX"] = self._pip_variables["PIP_INDEX_URL"] = self.mirror
            if scheme == "http":  # pip would skip it without a word.
                self._pip_variables["PIP_TRUSTED_HOST"] = host

    def fetch_uv(self, requirements: Path, wheels: Path | None, progress: Progress) -> Path:
        """Return the uv program out of its wheel, which is in ``wheels`` or else is downloaded with pip."""
        folder = self.folder / "downloads" / "uv"
        shutil.rmtree(folder, ignore_errors=True)
        if wheels is None:
            self._follow_pip_configuration()
            pinned = next(line for line in requirements.read_text(encoding="utf-8").split() if line.startswith("uv=="))
            # In an Intel QGIS, pip would fetch an Intel uv, which would download an Intel Python.
            tag = ["--platform", f"macosx_{OLDEST_MACOS}_0_arm64"] if platform.system() == "Darwin" else []
            self._run_pip(["download", pinned, "--dest", folder, *tag], progress)
        for wheel in sorted((wheels or folder).glob("uv-*.whl"))[-1:]:
            with writing(folder, zipfile.BadZipFile), zipfile.ZipFile(wheel) as archive:
                for name in (name for name in archive.namelist() if name.endswith(("/scripts/uv", "/scripts/uv.exe"))):
                    program = Path(archive.extract(name, folder))
                    program.chmod(0o700)
                    return program
        raise MapTriageError("setup_no_uv", path=wheels or folder, requirements=requirements)

    def fetch_conda_python(self, channel: str, subdir: str, destination: Path, progress: Progress) -> None:
        """Unpack the Python of a conda channel, by default conda-forge, for the platform ``subdir``."""
        work = self.folder / "downloads" / "conda"
        shutil.rmtree(work / "packages", ignore_errors=True)
        self._run_pip(["install", RATTLER, "--no-user", "--no-compile", "--target", work / "packages"], progress)
        (python, *_), variables = self._pip
        variables = {**variables, conda_python.CHANNEL_VARIABLE: channel or CONDA_CHANNEL}
        self._run_step([python, conda_python.__file__, work, subdir, CONDA_PYTHON, destination], variables, progress)

    def run_uv(self, command: Sequence[object], progress: Progress, **variables: str) -> None:
        """Run a command of uv with some more environment variables, and raise ``MapTriageError`` if it fails."""
        self._run_step(command, {**self._uv_environment(), **variables}, progress)

    def output(self, command: Sequence[object], variables: Mapping[str, str] | None = None) -> tuple[bool, list[str]]:
        """Run a program without logging it, by default in uv's environment. Return its success and its lines."""
        lines: list[str] = []
        return self._run(command, variables or self._uv_environment(), lines.append), lines

    @cached_property
    def _pip(self) -> tuple[list[str], Mapping[str, str]]:
        """The command that starts pip, and the environment variables that its Python needs."""
        if any(address.startswith("socks") for address in self.proxy.values()):
            raise MapTriageError("setup_socks")
        for pip, variables in pip_commands():
            if self._run([*pip, "--version"], variables, self.log):
                return pip, variables
        raise MapTriageError("setup_no_pip")

    def _follow_pip_configuration(self) -> None:
        """Give uv what an office has configured for pip, unless uv has its own setting. It reads no ``pip.ini``."""
        pip, variables = self._pip
        found = filter(None, map(_PIP_SETTING.fullmatch, self.output([*pip, "config", "list"], variables)[1]))
        ranked = sorted(found, key=lambda setting: _PIP_SECTIONS.index(setting[1]))
        settings = {setting[2]: ast.literal_eval(setting[3]) for setting in ranked}
        own = self._uv_environment()
        if settings.get("index-url") and not (own.get("UV_DEFAULT_INDEX") or own.get("UV_INDEX_URL")):
            self._uv_variables["UV_DEFAULT_INDEX"] = settings["index-url"]
        if settings.get("cert"):
            self._uv_variables["SSL_CERT_FILE"] = str(Path(settings["cert"]).expanduser())
        if settings.get("trusted-host") and not own.get("UV_INSECURE_HOST"):
            self._uv_variables["UV_INSECURE_HOST"] = " ".join(settings["trusted-host"].split())
        if settings.get("proxy") and not (own.get("HTTPS_PROXY") or own.get("https_proxy")):
            self._uv_variables.update(dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY"), settings["proxy"]))

    def _run_pip(self, arguments: Sequence[object], progress: Progress) -> None:
        pip, variables = self._pip
        self._run_step([*pip, *arguments, *_PIP_FLAGS], {**variables, **self._pip_variables}, progress)

    def _run_step(self, command: Sequence[object], variables: Mapping[str, str], progress: Progress) -> None:
        """Run a tool. If it does not trust the server, give it and all later ones the certificates that QGIS trusts.

        An old pip does not read the system's store, and some offices add their certificate only to QGIS's list.
        """
        try:
            self._run_once(command, {**variables, **self._certificate_variables}, progress)
        except MapTriageError as error:
            if error.code != "setup_certificate" or self._certificate_variables or "revoked" in str(error).lower():
                raise
            trusted = self.folder / "downloads" / "certificates.pem"
            with writing(trusted):
                trusted.parent.mkdir(exist_ok=True)
                write_trusted_certificates(trusted)
            self._certificate_variables = dict.fromkeys(FILE_VARIABLES, str(trusted))
            self._run_step(command, variables, progress)

    def _run_once(self, command: Sequence[object], variables: Mapping[str, str], progress: Progress) -> None:
        """Run a tool, and raise ``setup_certificate`` or ``setup_failed`` with its last lines if it fails.

        Progress is the share of the announced bytes that uv has received.
        """
        last_lines: deque[str] = deque(maxlen=6)
        sizes: dict[str, float] = {}
        received, code = 0.0, "setup_failed"

        def on_line(line: str) -> None:
            nonlocal received, code
            self.log(line)
            last_lines.append(line)
            if _UNTRUSTED.search(line):
                code = "setup_certificate"
            if found := _DOWNLOAD.match(line):
                _, package, size, unit = found.groups()
                if size:
                    sizes[package] = float(size) * 1024 ** "KMG".index(unit)
                elif package in sizes:
                    received += sizes[package]
                    progress.report(min(1, received / sum(sizes.values())))

        progress.report(0)
        if not self._run(command, variables, on_line):
            raise MapTriageError(code, step=progress.message, output="\n".join(last_lines).strip() or "none")

    def _run(self, command: Sequence[object], variables: Mapping[str, str], on_line: Callable[[str], None]) -> bool:
        return run_tool(command, {**variables, **self.proxy, "PYTHONUTF8": "1"}, self.folder, on_line, self.feedback)

    def _uv_environment(self) -> dict[str, str]:
        """Return uv's environment variables. It is told to use the system's certificate store."""
        inherited = {name: value for name, value in child_environment(os.environ).items() if name not in _NOT_FOR_UV}
        return {
            "UV_SYSTEM_CERTS": "1",
            "UV_HTTP_TIMEOUT": "300",
            **inherited,
            **self._uv_variables,
            "UV_CACHE_DIR": str(self.folder / "downloads" / "cache"),
            "UV_PYTHON_INSTALL_DIR": str(self.folder / "python"),
            "UV_LINK_MODE": "hardlink",
            "NO_COLOR": "1",
        }


def _scheme_and_host(mirror: str) -> tuple[str, str]:
    """Return the scheme and the host of a mirror's address, or raise ``setup_mirror`` if it is no such address."""
    try:
        parts = urlsplit(mirror)
    except ValueError as error:
        raise MapTriageError("setup_mirror") from error
    if not (parts.scheme in ("http", "https") and parts.hostname) and parts.scheme != "file":
        raise MapTriageError("setup_mirror")
    return parts.scheme, parts.netloc.rpartition("@")[2]
