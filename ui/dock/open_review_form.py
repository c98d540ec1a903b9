"""The start page's job "Open a review"."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayerProxyModel, QgsProject, QgsSettings, QgsVectorLayer
from qgis.gui import QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from ..carry_dialog import carry_decisions
from ..i18n import tr
from ..styles import file_of
from ..team_queue_dialog import build_team_queue
from ..widgets.basic import button, column, row, tip
from .teaching_start import TEACHING_SUFFIX

LAST_QUEUE = "maptriage/last_queue"
_RECENT_SAMPLES = "maptriage/last_samples", "maptriage/earlier_samples"
_QUEUE_FIELDS = {"unit_id", "rank", "runner_up"}
_NAME_WIDTH = 190


def remember_samples(path: Path) -> None:
    """Record a file of samples as the latest. It may never be written, so the last one that exists is kept too."""
    for key, value in zip(_RECENT_SAMPLES, (str(path), _last_samples())):
        QgsSettings().setValue(key, value)


def _last_samples() -> str:
    return next(filter(os.path.isfile, (QgsSettings().value(key, "", str) for key in _RECENT_SAMPLES)), "")


class OpenReviewForm(QWidget):
    """The buttons that go on with earlier work, and a picker of the queues in the project if it has any.

    The signal ``opening`` gives the path of a queue or of a file of samples.
    """

    opening = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.resume = button("", "", lambda: self.opening.emit(Path(QgsSettings().value(LAST_QUEUE, "", str))))
        self.resume_teaching = button("", "", lambda: self.opening.emit(Path(_last_samples())))
        self.queues = tip(QgsMapLayerComboBox(), tr("A review queue among the project's layers."))
        self.queues.setFilters(QgsMapLayerProxyModel.Filter.PolygonLayer)
        self.open_layer = button(tr("Review"), tr("Open the queue of this layer."), self._open_layer)
        self.browse = button(
            tr("Open a file…"), tr("A queue's GeoPackage, or the samples.geojson of earlier teaching."), self.ask
        )
        self.carry = button(
            tr("Carry decisions to a new queue…"),
            tr("Choose an old or damaged queue, and build a new one of the same ground that keeps its decisions."),
            self._carry,
        )
        self.team = tip(
            QPushButton(tr("Set up a team's review")),
            tr("Choose several sheets, the reviewers and auditors, and the audit points of each sheet."),
        )
        self.team.setMenu(QMenu(self.team))
        for text, algorithm in ((tr("Rank maps for review…"), "queue"), (tr("Check maps against photos…"), "check")):
            self.team.menu().addAction(text).triggered.connect(lambda _=False, name=algorithm: self._for_team(name))
        layers = row(self.queues, self.open_layer)
        layers.setStretch(0, 1)
        self.setLayout(column(self.resume, self.resume_teaching, layers, self.browse, self.team, self.carry))
        QgsProject.instance().layersAdded.connect(self._list_queues)
        self.queues.layerChanged.connect(self._show_picker)
        self._list_queues()
        self.refresh()

    def refresh(self) -> None:
        """Name the last review and the last teaching on their buttons."""
        queue, samples = QgsSettings().value(LAST_QUEUE, "", str), _last_samples()
        parts = Path(queue).parts
        is_taught = Path(queue).parent.parent.name.endswith(TEACHING_SUFFIX)
        self._name(self.resume, "/".join(parts[-3:-1] if is_taught else parts[-2:]), queue)
        self._name(self.resume_teaching, Path(samples).parent.name, samples)

    def ask(self) -> None:
        """Ask for a queue or a file of samples, and emit ``opening`` if one is chosen."""
        if path := self._choose(tr("Open a review"), tr("Queues and samples (*.gpkg *.GPKG *.geojson)")):
            self.opening.emit(path)

    def _name(self, widget: QPushButton, name: str, path: str) -> None:
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
        widget.setText(tr("Continue {name}").format(name=name).replace("&", "&&"))
        tip(widget, path).setVisible(bool(path))

    def _list_queues(self, *_: object) -> None:
        self.queues.setExceptedLayerList(
            [x for x in QgsProject.instance().mapLayers().values() if not is_queue_layer(x)]
        )
        self._show_picker()

    def _show_picker(self, *_: object) -> None:
        for widget in (self.queues, self.open_layer):
            widget.setVisible(self.queues.count() > 0)

    def _open_layer(self) -> None:
        if (layer := self.queues.currentLayer()) is not None and (path := file_of(layer)):
            self.opening.emit(path)

    def _for_team(self, algorithm: str) -> None:
        if queue := build_team_queue(algorithm):
            self.opening.emit(queue)

    def _carry(self) -> None:
        """Ask for an old queue, let the user build a new one with its decisions, and emit ``opening`` for that one."""
        old = self._choose(tr("Carry decisions from"), tr("Queues (*.gpkg *.GPKG)"))
        if old and (new := carry_decisions(old)):
            self.opening.emit(new)

    def _choose(self, title: str, kinds: str) -> Path | None:
        folder = str(Path(QgsSettings().value(LAST_QUEUE, "", str)).parent)
        chosen, _ = QFileDialog.getOpenFileName(self, title, folder, kinds)
        return Path(chosen) if chosen else None


def is_queue_layer(layer: Any) -> bool:
    """Return whether a layer has the fields of a review queue."""
    return isinstance(layer, QgsVectorLayer) and set(layer.fields().names()) >= _QUEUE_FIELDS and bool(file_of(layer))
