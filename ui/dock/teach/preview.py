"""Asking the engine server for the map in view, the classes that need samples, and the next place to label."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ....engine.errors import MapTriageError
from ....engine.geometry.boxes import Bounds
from ....engine.teaching.sample_document import SampleDocument
from ....engine.teaching.sample_set import Sample, SampleSet
from ...setup.server import EngineServer, Priority

Place = tuple[float, float]
_PAUSE_MS = 400
"""How long the user must pause before the slower work starts, which a further click would have to wait for."""


@dataclass(frozen=True)
class Tile:
    """The class indices of a window of one photo, and its four corners clockwise from the top left."""

    classes: np.ndarray
    corners: list[Place]


@dataclass(frozen=True)
class Preview:
    """The map in view, and what is wrong with the samples that it was fitted to.

    Attributes:
        tiles: The map of each photo in view.
        names: The name of the class that each index stands for.
        limited: Whether the view is too large, so that only a part of it is mapped.
        unused: The samples that lie on no valid pixel.
        contradictory: The samples that meet one of another class.
    """

    tiles: Sequence[Tile] = ()
    names: Sequence[str] = ()
    limited: bool = False
    unused: Sequence[Sample] = ()
    contradictory: Sequence[Sample] = ()


class PreviewClient(QObject):
    """Keeps the preview and the advice on the classes up to date with a document.

    Attributes:
        preview: The latest preview.
        waiting: Whether the preview is older than the samples or the view.
        progress: What the engine is doing and how far it is, while ``waiting``. It is None before the first report.
        changed: A signal that ``preview`` has changed.
        status_changed: A signal that another attribute or ``needs_more`` has changed.
        failed: A signal with an error, or with None once a preview has succeeded.
        warned: A signal with a warning about the photos.
        opened: A signal with the pixel size in metres at which the photos are taught, or None if they have no CRS.
    """

    changed = pyqtSignal()
    status_changed = pyqtSignal()
    failed = pyqtSignal(object)
    warned = pyqtSignal(object)
    opened = pyqtSignal(object)

    def __init__(self, server: EngineServer, document: SampleDocument) -> None:
        super().__init__()
        self._server, self._document = server, document
        self.preview, self.waiting = Preview(), False
        self._verdicts: dict[str, tuple[int, bool | None]] = {}
        self.progress: tuple[str, float] | None = None
        self._view: dict[str, Any] = {}
        self._may_retry, self._has_opened, self._base = True, False, document.current.base
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS, timeout=self._assess)

    def stop(self) -> None:
        """Cancel all requests."""
        self._pause.stop()
        self._server.cancel("teach.")
        self.waiting = self._has_opened = False

    def refresh(self, bounds: Bounds, focus: Place | None) -> None:
        """Ask for the map within ``bounds``. Of too large a view, the part around ``focus`` is mapped."""
        self._view, self._may_retry = {"bounds": bounds, "focus": focus}, True
        self._ask()

    def recover(self) -> None:
        """Ask a new server for the map. This happens once for each action of the user."""
        self._has_opened = False
        if self._may_retry and self._view:
            self._may_retry = False
            self._ask()

    def suggest(self, avoid: Sequence[Place], then: Callable[[Place | None], None]) -> None:
        """Ask for the place where a sample would help most, apart from those to ``avoid``."""
        self._request("suggest", {"avoid": avoid}, lambda result: then(result["place"] and tuple(result["place"])))

    def cancel_suggestion(self) -> None:
        """Drop the answer to ``suggest``, if it has not come yet."""
        self._server.cancel("teach.suggest")

    def needs_more(self) -> list[bool | None]:
        """Return whether each class needs more samples. It is None until the engine has judged the class's samples."""
        current, verdicts = self._document.current, []
        for name, count in zip(current.legend.names, current.counts()):
            judged, needs = self._verdicts.get(name, (0, None))
            if not (count or current.base):
                needs = True
            elif count < judged and not needs:
                needs = None
            verdicts.append(needs)
        return verdicts

    def _ask(self) -> None:
        self._pause.stop()
        for name in ("teach.assess", "teach.survey"):
            self._server.cancel(name)
        self.waiting, self.progress = True, None
        # A preview is cancelled by the next click or pan, which must not make the server read the photos again.
        if not self._has_opened or self._base != self._document.current.base:
            self._has_opened, self._base = True, self._document.current.base
            self._request("open", {}, lambda result: self.opened.emit(result["resolution"]))
        self._request("preview", self._view, partial(self._received, self._document.current))
        self.status_changed.emit()

    def _request(
        self,
        name: str,
        arguments: dict[str, Any],
        then: Callable[[dict[str, Any]], None],
        priority: Priority = Priority.INTERACTIVE,
    ) -> None:
        self._server.request(
            f"teach.{name}",
            {"document": self._document.to_request(), **arguments},
            then,
            self._failed,
            key=f"teach.{name}",
            priority=priority,
            on_progress=self._progressed if priority == Priority.INTERACTIVE else None,
            on_warning=self.warned.emit,
        )

    def _received(self, asked: SampleSet, result: dict[str, Any]) -> None:
        unused, contradictory = ([asked.samples[x] for x in result[kind]] for kind in ("unused", "contradictory"))
        tiles = [Tile(**tile) for tile in result["tiles"]]
        self.preview = Preview(tiles, asked.legend.names, result["limited"], unused, contradictory)
        self.waiting, self.progress = False, None
        self._pause.start()
        self.failed.emit(None)
        self.changed.emit()

    def _assess(self) -> None:
        self._request("assess", {}, partial(self._assessed, self._document.current), Priority.PREFETCH)
        self._request("survey", {}, lambda _: None, Priority.PREFETCH)

    def _assessed(self, asked: SampleSet, result: dict[str, Any]) -> None:
        self._verdicts = dict(zip(asked.legend.names, zip(asked.counts(), map(bool, result["needs_more"]))))
        self.status_changed.emit()

    def _progressed(self, fraction: float, step: str) -> None:
        self.progress = step, fraction
        self.status_changed.emit()

    def _failed(self, error: MapTriageError) -> None:
        self.stop()
        self.failed.emit(error)
        self.status_changed.emit()
