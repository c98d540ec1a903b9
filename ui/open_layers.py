"""Releasing the project's layers that keep a job from replacing their files, as an open file does on Windows."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from qgis.core import QgsApplication, QgsDataProvider, QgsMapLayerStyle, QgsProject, QgsReadWriteContext
from qgis.PyQt.QtCore import QObject, pyqtSignal, pyqtSlot
from qgis.PyQt.QtXml import QDomDocument

from ..engine.errors import MapTriageError
from ..engine.progress import Feedback
from .styles import file_of

Result = TypeVar("Result")
_PATIENCE_SECONDS = 10
"""How long a job waits for the main thread, which may itself be waiting for the job."""


def run_releasing_layers(step: Callable[[Feedback], Result], feedback: Feedback) -> Result:
    """Run a job from any thread. If layers hold its outputs open, release them and run it again.

    However it ends, the layers get their files back, with their styles and their places in the project.

    Raises:
        MapTriageError: The job's own. It stays ``output_in_use`` if something else holds the file, and becomes
            ``layer_in_use`` if the layer has unsaved edits.
    """
    released: list[_ReleasedLayer] = []
    try:
        while True:
            try:
                return step(feedback)
            except MapTriageError as error:
                if error.code != "output_in_use":
                    raise
                count, paths = len(released), set(map(Path, str(error.params["paths"]).split("\n")))
                _in_main_thread(partial(_release, paths, released), optional=True)
                if len(released) == count:
                    raise
    finally:
        if released:
            _in_main_thread(partial(_restore, released), optional=False)


@dataclass
class _ReleasedLayer:
    """A layer without its file, with what it needs to be whole again."""

    layer_id: str
    source: str
    provider: str
    style: QgsMapLayerStyle


def _release(paths: set[Path], released: list[_ReleasedLayer]) -> None:
    """Close the layers that show one of ``paths``, and add them to ``released``."""
    layers = [(layer, path) for layer in QgsProject.instance().mapLayers().values() if (path := _shown(layer, paths))]
    for layer, path in layers:
        if layer.isEditable():
            raise MapTriageError("layer_in_use", path=path, name=layer.name())
    for layer, _ in layers:
        style = QgsMapLayerStyle()
        style.readFromLayer(layer)
        released.append(_ReleasedLayer(layer.id(), layer.source(), layer.providerType(), style))
        # A project that is saved meanwhile stores this for a layer that is invalid.
        layer.setOriginalXmlProperties(_project_entry(layer))
        layer.reload()  # This closes the pooled connections of a vector layer, which would outlive its provider.
        layer.setDataSource("", layer.name(), layer.providerType(), QgsDataProvider.ProviderOptions())


def _shown(layer: Any, paths: set[Path]) -> Path | None:
    """Return the one of ``paths`` that is a layer's file, a sidecar of it, or a file in its geodatabase."""
    if (file := file_of(layer)) is None or not file.name:
        return None
    file = file.resolve()
    for path in sorted(paths):
        real = path.resolve()
        is_part = file.suffix.lower() == ".shp" and real.with_suffix("") == file.with_suffix("")
        is_sidecar = real.parent == file.parent and real.name.startswith((f"{file.name}.", f"{file.name}-"))
        if file in (real, real.parent) or is_part or is_sidecar:
            return path
    return None


def _project_entry(layer: Any) -> str:
    document, context = QDomDocument(), QgsReadWriteContext()
    context.setPathResolver(QgsProject.instance().pathResolver())
    element = document.createElement("maplayer")
    layer.writeLayerXml(element, document, context)
    document.appendChild(element)
    return str(document.toString())


def _restore(released: list[_ReleasedLayer]) -> None:
    for item in released:
        if (layer := QgsProject.instance().mapLayer(item.layer_id)) is not None and not layer.isValid():
            layer.setDataSource(item.source, layer.name(), item.provider, QgsDataProvider.ProviderOptions())
            item.style.writeToLayer(layer)
            layer.triggerRepaint()


class _Call(QObject):
    """Carries a function to the main thread, which alone may change the project's layers."""

    requested = pyqtSignal()

    def __init__(self, function: Callable[[], None]) -> None:
        super().__init__()
        self.outcome: Future[None] = Future()
        self._function = function
        self.moveToThread(QgsApplication.instance().thread())
        self.requested.connect(self._run)
        _pending.add(self)

    @pyqtSlot()  # type: ignore[untyped-decorator]
    def _run(self) -> None:
        _pending.discard(self)
        if self.outcome.set_running_or_notify_cancel():
            try:
                self.outcome.set_result(self._function())
            except Exception as error:
                self.outcome.set_exception(error)


_pending: set[_Call] = set()


def _in_main_thread(function: Callable[[], None], optional: bool) -> None:
    """Call ``function`` in the main thread and wait. If that is too busy, it is called later unless ``optional``."""
    call, done = _Call(function), threading.Event()
    call.outcome.add_done_callback(lambda _: done.set())
    call.requested.emit()
    if done.wait(_PATIENCE_SECONDS) or (optional and not call.outcome.cancel()):
        call.outcome.result()
