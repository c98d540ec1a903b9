"""The controller of the Teach page, which joins its widgets, the canvas, the samples and the engine server."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsPointXY
from qgis.PyQt.QtCore import QObject, QPoint, QTimer, pyqtSignal

from ....engine.errors import MapTriageError
from ....engine.teaching.sample_document import SampleDocument
from ...i18n import tr
from ...setup.engine import engine_signals
from ...setup.server import EngineServer, ServerState
from ...widgets.message_bar import MessageBar
from ..shortcuts import Shortcuts
from ..teaching_start import TeachingStart
from .canvas import TeachCanvas
from .class_dialog import ClassDialog
from .editor import EDIT, SampleEditor
from .mapping import mapping_steps
from .notices import BadSampleMessages, hint_text, report_resolution, status_text
from .page import TeachPage
from .preview import Place, PreviewClient

_ENGINE = "teach_engine"


class TeachController(QObject):
    """Runs the Teach page until it is closed.

    Args:
        iface: QGIS's interface.
        server: The dock's engine server.
        keys: The dock's keys. The dock makes them listen on ``page`` and on the canvas.
        messages: The dock's message bar.
        start: What to start with, or a file of samples to go on from. Photos that the project lacks are added to it.

    Attributes:
        closed: A signal that the user wants to leave the page.
        mapping: A signal with the steps of "Map everything and review", which save the model and run it.

    Raises:
        MapTriageError: A photo cannot be loaded, or the file of samples cannot be read.
    """

    closed = pyqtSignal()
    mapping = pyqtSignal(list)

    def __init__(
        self, iface: Any, server: EngineServer, keys: Shortcuts, messages: MessageBar, start: TeachingStart | Path
    ) -> None:
        super().__init__()
        self._server, self._keys, self._messages = server, keys, messages
        path, offered_model = (start, None) if isinstance(start, Path) else (start.samples_file, start.base)
        if isinstance(start, Path) or path.exists():
            document = SampleDocument.open(path)
            self.canvas = TeachCanvas(iface, document.photos)
        else:
            self.canvas = TeachCanvas(iface, start.photos)
            options = {name: value for name, value in start.options.items() if value}
            document = SampleDocument(path, start.photos, self.canvas.crs, options)
        self.editor, self.client = SampleEditor(document, messages), PreviewClient(server, document)
        self.page = TeachPage(keys, offered_model)
        self._shown = True
        self._offered: list[Place] = []
        self._focus: Place | None = None
        self._bad_samples = BadSampleMessages(messages, self.canvas.go_to)
        # A timer, so that the dead server's requests fail first.
        self._recovery = QTimer(self, singleShot=True, interval=0, timeout=self.client.recover)
        self._links = self._connections()
        for signal, slot in self._links:
            signal.connect(slot)
        self.canvas.tool.take_over()
        self.page.setFocusProxy(None if document.current.classes else self.page.new_class)
        self._changed()

    @property
    def samples_file(self) -> Path:
        """The file of samples. It exists once there is a class."""
        return self.editor.document.path

    @property
    def settled(self) -> bool:
        """Whether the canvas shows the map of the current samples and view, or the engine has failed to give it."""
        return self.canvas.settled and not self.client.waiting and not self._recovery.isActive()

    def set_shown(self, shown: bool) -> None:
        """Show or hide the preview. While the dock is closed, clicks make no samples and the engine rests."""
        if shown != self._shown:
            self._shown = shown
            self.canvas.overlay.setVisible(shown)
            if shown:
                self.canvas.tool.take_over()
                self.refresh()
            else:
                self.canvas.tool.give_way()
                self.client.stop()

    def close(self) -> None:
        """Remove the page and all that it put on the canvas. Samples that cannot be saved go to the QGIS profile."""
        for signal, slot in self._links:
            signal.disconnect(slot)
        self._recovery.stop()
        self.client.stop()
        if self.editor.document.unsaved and not self.editor.save():
            self.editor.save_in(Path(QgsApplication.qgisSettingsDirPath(), "maptriage", "samples"))
        for topic in [topic for topic in self._messages.texts if topic.startswith("teach_")]:
            self._messages.withdraw(topic)
        self.canvas.close()
        self.page.hide()
        self.page.deleteLater()

    def refresh(self) -> None:
        """Ask for the map in view."""
        if self._active and (bounds := self.canvas.visible()):
            self.client.refresh(bounds, self._focus)

    @property
    def _active(self) -> bool:
        """Whether the page takes input, which it does not while it is hidden or a job is running."""
        return self._shown and self.page.isEnabled()

    def _connections(self) -> list[tuple[Any, Callable[..., object]]]:
        page, editor, client = self.page, self.editor, self.client
        return [
            (self._keys.pressed, self._command),
            (self._keys.released, partial(self.canvas.peek, False)),
            (self._server.state_changed, self._server_changed),
            (self.canvas.moved, self._moved),
            (self.canvas.tool.drawn, self._drawn),
            (self.canvas.tool.right_clicked, self._delete_at),
            (editor.changed, self._changed),
            (client.changed, self._previewed),
            (client.status_changed, self._update_page),
            (client.opened, partial(report_resolution, self._messages, editor.document.options.get("resolution"))),
            (client.failed, self._failed),
            (client.warned, lambda warning: self._messages.post(f"teach_{warning.code}", warning)),
            (page.new_class.returnPressed, self._add_class),
            (page.classes.editing, self.edit_class),
            (page.classes.removing, editor.remove_class),
            (page.sources.chosen, editor.take_classes),
            (page.sources.chosen, lambda *_: self.canvas.canvas.setFocus()),
            (page.sources.base_dropped, editor.drop_base),
            (page.sources.failed, partial(self._messages.post, EDIT)),
            (page.fill.valueChanged, self.canvas.set_fill),
            (page.closing, self._leave),
            (page.finishing, self._map_everything),
            (page.enabled, self.refresh),
        ]

    def _command(self, name: str) -> None:
        if not self._active:
            return
        actions: dict[str, Callable[[], None]] = {
            "undo": self.editor.undo,
            "redo": self.editor.redo,
            "peek": partial(self.canvas.peek, True),
            "next": self._suggest,
            "deselect": self._dismiss,
            "frame": self.canvas.zoom_to_photos,
        }
        if name.startswith("class_"):
            self._choose(int(name.removeprefix("class_")))
        elif name in actions:
            actions[name]()

    def _choose(self, index: int) -> None:
        """Choose a class. If the crosshair is showing, that makes a sample there."""
        if index < len(self.editor.current.classes):
            self.editor.chosen = index
            self.canvas.tool.take_over()
            self.canvas.canvas.setFocus()
            self.page.reveal(index)
            if place := self.canvas.mark:
                self.editor.add_sample((place,))
            self._update_page()

    def _add_class(self) -> None:
        """Add the class that was typed. With nothing typed, hand the keyboard back to the keys."""
        if not (name := self.page.new_class.text().strip()):
            self.canvas.canvas.setFocus()
        elif self.editor.add_class(name):
            self.page.new_class.clear()

    def edit_class(self, index: int) -> ClassDialog:
        """Open the dialog that edits a class, and return it."""
        dialog = ClassDialog(self.page, self.editor.current.classes[index], partial(self.editor.edit_class, index))
        dialog.open()
        return dialog

    def _drawn(self, points: list[QgsPointXY]) -> None:
        if self._active:
            sample = self.canvas.sample_points(points)
            earlier = None
            if sample and len(sample) == 1:
                earlier = self.canvas.sample_at(self.canvas.on_screen(sample)[0], clicks_only=True)
            if sample and not self.canvas.is_previewed(sample[0]):
                self._focus = sample[0]
            self.editor.add_sample(sample, earlier)

    def _delete_at(self, position: QPoint) -> None:
        if self._active and (number := self.canvas.sample_at(position)) is not None:
            self.editor.remove_samples(number)

    def _suggest(self) -> None:
        self.client.suggest(self._offered, self._suggested)

    def _suggested(self, place: Place | None) -> None:
        if place is None:
            self._offered = []
            self._messages.post(
                EDIT, tr("There is no other place to offer. Click where the map is wrong."), None, False
            )
        else:
            self._offered.append(place)
            self.canvas.go_to(place)
        self.canvas.set_mark(place)
        self._update_page()

    def _dismiss(self) -> None:
        self.canvas.tool.discard()
        self.client.cancel_suggestion()
        self.canvas.set_mark(None)
        self._update_page()

    def _moved(self) -> None:
        # A class key must never label a place that is out of sight.
        if self.canvas.mark and not self.canvas.is_in_view(self.canvas.mark):
            self._dismiss()
        self._focus = None
        self.refresh()

    def _changed(self) -> None:
        self.refresh()
        self._dismiss()
        self._previewed()

    def _previewed(self) -> None:
        self.canvas.show(self.editor.current, self.client.preview)
        self._bad_samples.report(self.editor.current, self.client.preview)
        self._update_page()

    def _server_changed(self, state: ServerState) -> None:
        self._update_page()
        if state == ServerState.DEAD and self._active:
            self._recovery.start()

    def _failed(self, error: MapTriageError | None) -> None:
        if error is None:
            self._messages.withdraw(_ENGINE)
        elif self._server.state == ServerState.MISSING or error.code.startswith("engine_"):
            self._messages.post(_ENGINE, error, (tr("Set up the engine…"), engine_signals.engine_missing.emit))
        else:
            self._messages.post(_ENGINE, error, (tr("Try again"), self.refresh))

    def _update_page(self) -> None:
        page, current, chosen, document = self.page, self.editor.current, self.editor.chosen, self.editor.document
        page.classes.show_classes(current.classes, current.counts(), self.client.needs_more(), chosen)
        page.hint.setText(hint_text(current, chosen, bool(self.canvas.mark), self._keys))
        page.status.setText(status_text(self._server.state, self.client))
        page.sources.base = current.base
        page.buttons["undo"].setEnabled(document.can_undo)
        page.buttons["redo"].setEnabled(document.can_redo)
        if current.classes:
            page.setFocusProxy(None)
            self.canvas.tool.set_colour(current.classes[chosen].color)

    def _leave(self) -> None:
        if not self.editor.document.unsaved or self.editor.save():
            self.closed.emit()

    def _map_everything(self) -> None:
        try:
            self.editor.current.require_mappable()
            steps = mapping_steps(self._server, self.editor.document)
        except MapTriageError as error:
            self._messages.post(EDIT, error)
            return
        if self.editor.save():
            self._dismiss()
            self.client.stop()
            self.mapping.emit(steps)
