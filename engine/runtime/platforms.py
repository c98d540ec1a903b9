"""The systems that the engine's packages are published for, and which of them this computer is."""

from __future__ import annotations

import platform
import shutil
from dataclasses import dataclass

from ..errors import MapTriageError
from .subprocesses import output_of  # nosec B404

OLDEST_MACOS = 14
"""The oldest macOS that the pinned ONNX Runtime has a wheel for."""
OLDEST_GLIBC = (2, 28)
"""The oldest C library that the pinned wheels for Linux run on."""
_DARWIN_MINUS_MACOS = 9


@dataclass(frozen=True)
class Platform:
    """An operating system on one kind of processor.

    Attributes:
        system: The system, as ``platform.system`` names it.
        machine: The processor, as ``platform.machine`` names it in a native program.
        uv_name: Its name for uv's ``--python-platform``.
        conda_subdir: Its folder in a conda channel.
    """

    system: str
    machine: str
    uv_name: str
    conda_subdir: str


PLATFORMS = {
    "windows": Platform("Windows", "AMD64", "x86_64-pc-windows-msvc", "win-64"),
    "macos": Platform("Darwin", "arm64", "aarch64-apple-darwin", "osx-arm64"),
    "linux": Platform("Linux", "x86_64", "x86_64-manylinux_2_28", "linux-64"),
    "linux-arm": Platform("Linux", "aarch64", "aarch64-manylinux_2_28", "linux-aarch64"),
}


def native_machine() -> str:
    """Return the computer's real processor. An Intel program on Apple silicon is told that it is x86_64."""
    machine = platform.machine()
    if (platform.system(), machine) == ("Darwin", "x86_64"):
        sysctl = shutil.which("sysctl") or "/usr/sbin/sysctl"
        if output_of([sysctl, "-n", "sysctl.proc_translated"]).strip() == "1":
            return "arm64"
    return machine


def this_platform() -> str:
    """Return this computer's key in ``PLATFORMS``. It uses no network.

    Raises:
        MapTriageError: The engine's packages are not published for this system, or for this version of it.
    """
    system, machine = platform.system(), native_machine()
    names = [name for name, known in PLATFORMS.items() if (known.system, known.machine) == (system, machine)]
    if not names:
        raise MapTriageError("setup_platform", system="macOS" if system == "Darwin" else system, machine=machine)
    if system == "Darwin" and 0 < (version := _macos_version()) < OLDEST_MACOS:
        raise MapTriageError("setup_old_system", system=f"macOS {version}", oldest=f"macOS {OLDEST_MACOS}")
    library, release = platform.libc_ver() if system == "Linux" else ("", "")
    if library == "glibc" and tuple(map(int, release.split(".")[:2])) < OLDEST_GLIBC:
        raise MapTriageError("setup_old_system", system=f"glibc {release}", oldest="glibc {}.{}".format(*OLDEST_GLIBC))
    return names[0]


def _macos_version() -> int:
    """Return the major version of macOS, or 0 if it is not known.

    A program that was built before macOS 11 is told 10.16 by every later one. The kernel's version is still true.
    """
    version = platform.mac_ver()[0]
    if version.startswith("10.16"):
        return int(platform.release().partition(".")[0]) - _DARWIN_MINUS_MACOS
    return int(version.partition(".")[0] or 0)
