"""Installing the engine's environment. The old one stays until the new one passes the self-test."""

from __future__ import annotations

import json
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.paths import absolute
from ..progress import Feedback, Progress
from .bundle_file import MODELS, PYTHON, open_bundle
from .engine_dir import REQUIREMENTS, EngineDir, EngineRecord, require_room, requirements_digest, stop_engine_processes
from .environments import EnvironmentMaker, is_qgis_on_windows, unfitness
from .interpreter import named_python
from .launcher import launch
from .package_tools import PackageTools
from .platforms import this_platform
from .torch_builds import Build, builds_to_try
from .vc_runtime import naming_missing_runtime, runtime_to_copy

_PRINT_HUB_CACHE = "import json; from huggingface_hub import constants; print(json.dumps(constants.HF_HUB_CACHE))"


@dataclass
class Installer:
    """Sets up the engine's Python. Each public method returns the result of the ``doctor`` self-test.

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

    def install(
        self, build: str = "auto", python: str = "", wheels: str = "", mirror: str = "", channel: str = ""
    ) -> dict[str, Any]:
        """Build a new environment with the pinned packages, and adopt it if it passes the self-test.

        Whatever is known to make it fail on this computer is refused before any download.

        Args:
            build: The torch build, one of ``torch_builds.BUILDS``.
            python: The Python to build on. If it is empty, one is found or downloaded.
            wheels: A folder of wheels to install from. With one, nothing is downloaded.
            mirror: The address of a package index to use in place of the default one.
            channel: A conda channel, by its name or address, to take the Python from unless ``python`` is given.
        """
        progress, python = Progress.of(self.feedback), _absolute_python(python)
        folder = absolute(wheels) if wheels else None
        for path in (python, folder):
            if path and not Path(path).exists():
                raise MapTriageError("missing_file", path=path)
        channel = "" if python or folder else channel.strip()
        tools = self._tools(mirror.strip())
        builds = [] if folder else builds_to_try(build)
        runtime = None if channel else runtime_to_copy(python)  # A conda channel's Python brings its own.
        with self._new_environment() as environment:
            if builds:
                require_room(self.engine_dir.folder, builds[0].on_disk)
            if python and not is_qgis_on_windows(python) and (problem := unfitness(python, tools)):
                raise problem
            uv = tools.fetch_uv(REQUIREMENTS, folder, progress.part(0, 0.04, "Fetching the installer"))
            maker = EnvironmentMaker(environment, tools, uv, runtime, folder)
            new_python = maker.make(python, channel, progress.part(0.04, 0.08, "Finding a Python"))
            part = progress.part(0.08, 0.9, "Installing the packages")
            command = [uv, "pip", "install", "--python", new_python, "--only-binary", ":all:", "-r", REQUIREMENTS]
            if folder:
                tools.run_uv([*command, "--offline", "--no-index", "--find-links", folder.as_uri()], part)
            else:
                self._download(tools, command, builds, part)
            sources = {"wheels": str(folder or ""), "mirror": tools.mirror, "channel": channel}
            record = EngineRecord(new_python, requirements_digest(), build, python, **sources)
            return self._test_and_adopt(record, progress.part(0.9, 1))

    def install_bundle(self, bundle: str) -> dict[str, Any]:
        """Unpack an offline bundle, and adopt its Python if that passes the self-test. It uses no network.

        The bundle's models go into the cache of the Hugging Face hub, where downloaded ones would be.
        """
        progress, path, system = Progress.of(self.feedback), absolute(bundle), this_platform()
        with open_bundle(path) as reader:
            manifest = reader.manifest
            if manifest.system != system:
                raise MapTriageError("bundle_system", path=path, system=manifest.system, here=system)
            if manifest.pins != requirements_digest():
                progress.warn(MapTriageError("bundle_outdated", path=path, version=manifest.maptriage))
            with self._new_environment() as environment:
                require_room(self.engine_dir.folder, reader.size(PYTHON) / 1e9)
                reader.unpack_python(environment, progress.part(0, 0.75, "Unpacking the bundle"))
                python = named_python(str(environment))
                if reader.size(MODELS):
                    cache = self._hub_cache(python)
                    require_room(cache, reader.size(MODELS) / 1e9)
                    reader.unpack_models(cache, progress.part(0.75, 0.8, "Unpacking the bundle"))
                record = EngineRecord(python, manifest.pins, manifest.build, bundle=str(path))
                return self._test_and_adopt(record, progress.part(0.8, 1))

    def _tools(self, mirror: str = "") -> PackageTools:
        return PackageTools(self.engine_dir.folder, self.feedback, self.log, self.proxy, mirror)

    @contextmanager
    def _new_environment(self) -> Iterator[Path]:
        """Lock the engine's folder, and yield the path for an environment, which is deleted unless it is adopted."""
        with self.engine_dir.locked():
            self.engine_dir.delete_unused("env-*")
            try:
                # An environment cannot be renamed, so each has a name of its own.
                yield self.engine_dir.folder / f"env-{uuid.uuid4().hex[:6]}"
            finally:
                self.engine_dir.delete_unused("env-*")
            # After a failure the downloads stay, so that the next try can reuse them.
            self.engine_dir.delete_unused("downloads")

    def _test_and_adopt(self, record: EngineRecord, progress: Progress) -> dict[str, Any]:
        progress.part(0, 1, "Running the self-test").report(0)
        with naming_missing_runtime(record.python):
            result = launch(record.python, "doctor", {}, _CancelOnly(self.feedback))
        stop_engine_processes()
        self.engine_dir.adopt(record)
        self.log(result["report"])
        progress.finish()
        return result

    def _download(
        self, tools: PackageTools, command: Sequence[object], builds: Sequence[Build], progress: Progress
    ) -> None:
        """Run the install ``command`` with the first of ``builds``, and fall back to the next if that fails."""
        build, *fallbacks = builds
        try:
            tools.run_uv([*command, *build.flags], progress)
        except MapTriageError:
            if not fallbacks:
                raise
            require_room(self.engine_dir.folder, fallbacks[0].on_disk)
            progress.warn(MapTriageError("setup_fallback", size=fallbacks[0].download))
            self._download(tools, command, fallbacks, progress)

    def _hub_cache(self, python: str) -> Path:
        """Return the folder in which the engine's Python looks for downloaded models."""
        succeeded, lines = self._tools().output([python, "-I", "-c", _PRINT_HUB_CACHE])
        if not (succeeded and lines):
            raise MapTriageError("engine_start", path=python, cause=lines[-1] if lines else "it printed nothing")
        return Path(json.loads(lines[-1]))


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
