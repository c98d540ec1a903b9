"""A script that unpacks conda-forge's Python for any platform into a folder, with py-rattler.

That Python finds its libraries wherever it is put, and on Windows it brings the Visual C++ runtime. The folder gets
plain files and no links, so it can go into a zip. The script runs in the Python that has pip, which may be 3.9:

    python conda_python.py WORK SUBDIR VERSION DESTINATION

``WORK/packages`` holds py-rattler, and the variable ``MAPTRIAGE_CONDA_CHANNEL`` names the channel. It is no argument,
because an address may hold a password.
"""

from __future__ import annotations

import asyncio
import os
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path

CHANNEL_VARIABLE = "MAPTRIAGE_CONDA_CHANNEL"
_OLDEST_SYSTEMS = {"__unix": "0", "__linux": "4.18", "__glibc": "2.28", "__osx": "14", "__win": "10"}
_NOT_NEEDED = re.compile(
    r"^(info|include|libs|man|bin|Scripts|Tools|Library/(include|lib)|lib/terminfo|share(?!/zoneinfo))/"
    r"|/(__pycache__|idlelib|test)/|\.(a|pdb)$"
)


async def unpack_packages(work: Path, channel: str, subdir: str, version: str) -> list[Path]:
    """Download Python and the packages that it needs, check their SHA-256, and return the folder of each."""
    rattler, streaming = import_module("rattler"), import_module("rattler.package_streaming")
    systems = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(oldest), "0")
        for name, oldest in _OLDEST_SYSTEMS.items()
    ]
    records = await rattler.solve(
        [channel],
        [f"python {version}.* *_cpython"],
        gateway=rattler.Gateway(cache_dir=work / "repodata"),
        platforms=[subdir, "noarch"],
        virtual_packages=systems,
    )
    folders = []
    for record in records:
        print(f"Fetching {record.file_name}", flush=True)
        folders.append(work / "unpacked" / record.name.normalized)
        digest, _ = await streaming.download_and_extract(rattler.Client(), record.url, folders[-1], record.sha256)
        if record.sha256 and digest != record.sha256:
            raise ValueError(f"{record.file_name} does not have the SHA-256 that the channel states")
    return folders


def merge(packages: list[Path], version: str, destination: Path) -> None:
    """Copy the packages' files into one folder. A link to a file becomes a copy, and the program is ``bin/python``."""
    for package in packages:
        for folder, _, names in os.walk(package):
            for path in (Path(folder, name) for name in names):
                name = path.relative_to(package).as_posix()
                is_program = name == f"bin/python{version}"
                if path.is_file() and (is_program or not _NOT_NEEDED.search(name)):
                    target = destination / ("bin/python" if is_program else name)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, target)


def main(work: str, subdir: str, version: str, destination: str) -> None:
    """Unpack Python ``version`` for the platform ``subdir`` into ``destination``."""
    sys.path[0] = str(Path(work, "packages"))
    shutil.rmtree(Path(work, "unpacked"), ignore_errors=True)
    packages = asyncio.run(unpack_packages(Path(work), os.environ[CHANNEL_VARIABLE], subdir, version))
    merge(packages, version, Path(destination))


if __name__ == "__main__":
    # py-rattler's threads can crash Python while it shuts down in the usual way.
    try:
        main(*sys.argv[1:])
    except Exception as error:
        print(f"{type(error).__name__}: {error}", flush=True)
        os._exit(1)
    os._exit(0)
