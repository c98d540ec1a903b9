"""Access to this QGIS profile's engine: finding its Python, launching jobs, installing it and diagnosing it."""

from __future__ import annotations

import platform
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import Qgis, QgsApplication, QgsNetworkAccessManager
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtNetwork import QNetworkProxy

from ... import __version__
from ...engine.errors import MapTriageError
from ...engine.progress import Feedback, Progress
from ...engine.runtime.engine_dir import EngineDir
from ...engine.runtime.installer import Installer
from ...engine.runtime.interpreter import find_python
from ...engine.runtime.launcher import launch
from ...engine.runtime.vc_runtime import naming_missing_runtime
from ..tasks import Step

PYTHON_SETTING = "MAPTRIAGE_PYTHON"


class _EngineSignals(QObject):
    engine_missing = pyqtSignal()


engine_signals = _EngineSignals()
"""Its signal ``engine_missing`` is emitted, from any thread, when a job needs the engine and there is none."""


def engine_dir() -> EngineDir:
    """Return the engine's folder for this QGIS profile."""
    return EngineDir.of_profile(Path(QgsApplication.qgisSettingsDirPath()))


def engine_python() -> str:
    """Return the path of the engine's Python, or raise ``MapTriageError`` if there is none."""
    record = engine_dir().record()
    return find_python(ProcessingConfig.getSetting(PYTHON_SETTING) or "", record.python if record else "")


def required_python() -> str:
    """Return ``engine_python()``. If that fails, also emit ``engine_missing``, which opens the set-up dialog."""
    try:
        return engine_python()
    except MapTriageError:
        engine_signals.engine_missing.emit()
        raise


def job(name: str, arguments: Mapping[str, Any]) -> Step:
    """Return a step that runs the engine's job ``name`` in a subprocess, or raise if there is no engine."""
    return partial(_run_job, required_python(), name, arguments, proxy=proxy_variables())


def _run_job(
    python: str, name: str, arguments: Mapping[str, Any], feedback: Feedback, proxy: Mapping[str, str] | None = None
) -> dict[str, Any]:
    with naming_missing_runtime(python):
        return launch(python, name, arguments, feedback, proxy)


def proxy_variables() -> dict[str, str]:
    """Return QGIS's proxy as environment variables for pip, uv and the model hub, which find a system proxy alone."""
    manager = QgsNetworkAccessManager.instance()
    proxy, kinds = manager.fallbackProxy(), QNetworkProxy.ProxyType
    if proxy.type() not in (kinds.HttpProxy, kinds.HttpCachingProxy, kinds.Socks5Proxy) or not proxy.hostName():
        return {}
    scheme, host = "socks5h" if proxy.type() == kinds.Socks5Proxy else "http", proxy.hostName().strip()
    host = host.rpartition("://")[2].rstrip("/")
    login = f"{quote(proxy.user(), safe='')}:{quote(proxy.password(), safe='')}@" if proxy.user() else ""
    address = f"{scheme}://{login}{f'[{host}]' if ':' in host else host}" + (f":{proxy.port()}" if proxy.port() else "")
    exempt = [urlsplit(url if "://" in url else f"//{url}").hostname for url in manager.noProxyList()]
    values = {"http_proxy": address, "https_proxy": address, "no_proxy": ",".join(filter(None, exempt))}
    if platform.system() == "Windows":  # There, names that differ only in case are one variable.
        return {name.upper(): value for name, value in values.items()}
    return {spelled: value for name, value in values.items() for spelled in (name, name.upper())}


def setting_up(method: Callable[..., dict[str, Any]], log: Callable[[str], None], *arguments: str) -> Step:
    """Return a step that sets up the engine and returns the result of its self-test.

    Args:
        method: ``Installer.use``, ``Installer.install`` or ``Installer.install_bundle``.
        log: Receives each line of the installer's output.
        *arguments: The method's arguments.
    """
    place, proxy = engine_dir(), proxy_variables()

    def step(feedback: Feedback) -> dict[str, Any]:
        result = method(Installer(place, feedback, log, proxy), *arguments)
        if (record := place.record()) and engine_python() != record.python:
            Progress.of(feedback).warn(MapTriageError("setup_overridden", path=engine_python()))
        return result

    return step


def diagnostics(feedback: Feedback) -> str:
    """Return the versions and the engine's self-test, or its error, for a bug report. The text is not translated."""
    record = engine_dir().record()
    lines = [f"MapTriage {__version__} in QGIS {Qgis.QGIS_VERSION}, Python {platform.python_version()}"]
    if record and record.pins:
        offline = "an offline bundle" if record.bundle else "a folder of wheels" if record.wheels else ""
        source = offline or f"build {record.build}{' on a mirror' if record.mirror else ''}"
        lines.append(f"Set up from {source}{', for another version of MapTriage' if record.outdated else ''}")
    lines.append(f"QGIS's proxy: {'in use' if proxy_variables() else 'none'}")
    try:
        lines.append(_run_job(engine_python(), "doctor", {}, feedback)["report"])
    except MapTriageError as error:
        lines += [f"System: {platform.platform()}", f"Error: {error}"]
    return "\n".join(lines)
