"""The ``bundle`` job: one file from which the plugin installs the engine on a computer with no network."""

from __future__ import annotations

import logging
import os
import platform
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

from ... import __version__
from ..errors import MapTriageError
from ..files.atomic import check_targets, staged, staging_dir
from ..files.paths import AnyPath, absolute
from ..models.sources import CONFIG, LIBRARY_WEIGHTS, HubSource
from ..options import BundleOptions
from ..outlining import sam_files
from ..progress import Feedback, Progress
from ..runtime.bundle_file import MODELS, PYTHON, Manifest, open_bundle, write_bundle
from ..runtime.engine_dir import REQUIREMENTS, long_path, require_room, requirements_digest
from ..runtime.package_tools import CONDA_PYTHON, PackageTools
from ..runtime.platforms import OLDEST_MACOS, PLATFORMS, Platform, this_platform
from ..runtime.torch_builds import Build, named_build
from .signatures import takes_options


@dataclass(frozen=True)
class BundleResult:
    """The result of ``bundle``.

    Attributes:
        bundle: The path of the file.
        system: The system that it installs on.
        build: Its build of torch.
        models: The ids of the models in it.
        megabytes: Its size.
    """

    bundle: Path
    system: str
    build: str
    models: list[str]
    megabytes: int


@takes_options(BundleOptions)
def bundle(out: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> BundleResult:
    """Download a Python, the engine's packages and its models into one file, for computers with no network.

    The Python is conda-forge's, which on Windows brings the Visual C++ runtime. A bundle for Windows can be made on any
    system, and the others on Linux or macOS.

    Args:
        out: The zip file to write.
        feedback: Receives progress, and can cancel the job.
        **options: The fields of ``BundleOptions``.

    Returns:
        The file, its size and what it holds.

    Raises:
        MapTriageError: An option is invalid, the file exists or cannot be written, or a download fails.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, target, progress = BundleOptions(**options), absolute(out), Progress.of(feedback)
    system = this_platform() if settings.system == "this" else settings.system
    if platform.system() == "Windows" and system != "windows":
        raise MapTriageError("bundle_from_windows", system=system)
    build = named_build(settings.build, PLATFORMS[system].system)
    check_targets([target], [], (".zip",))
    if target.exists() and not settings.overwrite:
        raise MapTriageError("bundle_exists", path=target)
    require_room(target.parent, build.on_disk + build.download)
    with staged(target) as temporary, staging_dir(target.parent) as work:
        tools = PackageTools(
            work, progress.feedback, logging.getLogger("maptriage").info, mirror=settings.mirror.strip()
        )
        models = _download_models(
            not settings.without_sam, settings.hub_models, progress.part(0, 0.1, "Downloading the models")
        )
        python = work / "engine"
        part = progress.part(0.1, 0.2, "Finding a Python")
        tools.fetch_conda_python(settings.channel.strip(), PLATFORMS[system].conda_subdir, python, part)
        _install_packages(tools, PLATFORMS[system], build, python, progress.part(0.2, 0.7))
        files = _files_in(python, PYTHON)
        for folder in models.values():
            for part_of_cache in ("refs", "snapshots", ".no_exist"):
                files.update(_files_in(folder / part_of_cache, f"{MODELS}/{folder.name}/{part_of_cache}"))
        manifest = Manifest(__version__, system, settings.build, requirements_digest())
        write_bundle(temporary, manifest, files, progress.part(0.7, 1, f"Writing {target.name}"))
        with open_bundle(temporary):  # What the set-up would refuse is refused here, where it can be made again.
            progress.report(1)
    progress.finish()
    return BundleResult(target, system, settings.build, list(models), round(target.stat().st_size / 1e6))


def _download_models(sam: bool, names: Sequence[str], progress: Progress) -> dict[str, Path]:
    """Download the models that the hub's cache lacks, and return each one's folder in that cache, by its id."""
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    folders = {}
    for name in progress.part(0, 0.5).over(names):
        repository, _, revision = name.partition("@")
        try:
            validate_repo_id(repository)
        except ValueError as error:
            raise MapTriageError("bundle_hub_model", name=name) from error
        source = HubSource(repository, revision or "main")
        if not any(_is_fetched(source, file_name) for file_name in LIBRARY_WEIGHTS):
            source.required(LIBRARY_WEIGHTS[0])
        _is_fetched(source, "preprocessor_config.json")
        folders[repository] = source.required(CONFIG).parents[2]
    if sam:
        snapshot = sam_files.SamSource(sam_files.REPOSITORY, sam_files.REVISION, True).download(progress.part(0.5, 1))
        folders[sam_files.REPOSITORY] = snapshot.parents[1]
    return folders


def _is_fetched(source: HubSource, name: str) -> bool:
    """Download a model's file, and return whether it has one. A mirror of the hub may say no with a bare 404."""
    try:
        return source.file(name) is not None
    except MapTriageError as error:
        response = getattr(getattr(error.__cause__, "__cause__", None), "response", None)
        if response is None or response.status_code != HTTPStatus.NOT_FOUND:
            raise
        return False


def _install_packages(tools: PackageTools, target: Platform, build: Build, python: Path, progress: Progress) -> None:
    """Install the pinned packages into a Python for ``target``, which need not be able to run here."""
    uv = tools.fetch_uv(REQUIREMENTS, None, progress.part(0, 0.1, "Fetching the installer"))
    site_packages = python / ("Lib" if target.system == "Windows" else f"lib/python{CONDA_PYTHON}") / "site-packages"
    command = [uv, "pip", "install", "--python", sys.executable, "--only-binary", ":all:", "-r", REQUIREMENTS]
    command += ["--target", site_packages, "--python-platform", target.uv_name, "--python-version", CONDA_PYTHON]
    part = progress.part(0.1, 1, "Installing the packages")
    tools.run_uv([*command, *build.flags], part, MACOSX_DEPLOYMENT_TARGET=f"{OLDEST_MACOS}.0")
    # The packages' commands would start the Python of this computer.
    shutil.rmtree(site_packages / "bin", ignore_errors=True)


def _files_in(folder: Path, prefix: str) -> dict[str, Path]:
    """Return the files under a folder, by their relative paths after ``prefix``."""
    root = long_path(folder)
    paths = (Path(parent, name) for parent, _, names in os.walk(root) for name in names)
    return {f"{prefix}/{path.relative_to(root).as_posix()}": path for path in paths}
