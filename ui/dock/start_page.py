"""The dock while no queue is open."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayerProxyModel, QgsRasterLayer, QgsSettings
from qgis.gui import QgsFileWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QWidget

from ...engine.errors import MapTriageError
from ...engine.review.session import MAX_NAME
from ..styles import file_of
from ..texts import tr
from .parts import button, column, combo, label, scrolling, tip

REVIEWER, LAST_QUEUE, _MODEL = (f"maptriage/{name}" for name in ("reviewer", "last_queue", "model"))


class StartPage(QWidget):
    """``opening`` gives a queue's path. After ``starting``, ``run_arguments`` says what to run."""

    starting = pyqtSignal()
    opening = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        settings = QgsSettings()
        login = os.environ.get("USER") or os.environ.get("USERNAME") or tr("Reviewer")
        self.reviewer = tip(QLineEdit(maxLength=MAX_NAME), tr("Your decisions are saved under this name."))
        self.reviewer.setText(settings.value(REVIEWER, login, str))
        self.photo = tip(QgsMapLayerComboBox(), tr("A raster file in the project."))
        self.photo.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.unit = combo([(tr("Tiles"), "tile"), (tr("Polygons"), "polygon")], tr("What one item of the queue is."))
        self.model = _folder_field(tr("The starter model is for trying the tool. For production, train your own."))
        self.model.lineEdit().setPlaceholderText(tr("Starter model"))
        self.model.setFilePath(settings.value(_MODEL, "", str))
        self.folder = _folder_field(tr("The map, the queue and your decisions go here."))
        self.start = button(
            tr("Map and review"), tr("Segment the photo, build the queue and open it."), self.starting.emit
        )
        self.hint = label(tr("Add an orthophoto to the project to begin."))
        self.resume = button("", "", lambda: self.opening.emit(Path(QgsSettings().value(LAST_QUEUE, "", str))))
        self.browse = button(
            tr("Open a queue…"), tr("A GeoPackage from “Build review queue” or the command."), self.ask
        )
        name, form = QFormLayout(), QFormLayout()
        name.addRow(tr("Your name"), self.reviewer)
        fields = (self.photo, self.unit, self.model, self.folder)
        for text, field in zip((tr("Orthophoto"), tr("Review by"), tr("Model"), tr("Save in")), fields):
            form.addRow(text, field)
        introduction = tr(
            "MapTriage maps an orthophoto's land cover, takes you to its likeliest errors first, and measures the "
            "accuracy of the result."
        )
        content = column(label(introduction), name, label(tr("New review"), bold=True), self.hint, form, self.start)
        content.addSpacing(8)
        content.addLayout(column(label(tr("Existing review"), bold=True), self.resume, self.browse, None))
        self.setLayout(column(scrolling(content)))
        self.photo.layerChanged.connect(self.follow)
        self.follow()

    def follow(self, *_: object) -> None:
        layer = self.photo.currentLayer()
        self.start.setEnabled(layer is not None)
        self.hint.setVisible(layer is None)
        self.folder.lineEdit().setPlaceholderText(tr("Beside the photo"))
        last = QgsSettings().value(LAST_QUEUE, "", str)
        name = self.fontMetrics().elidedText("/".join(Path(last).parts[-2:]), Qt.TextElideMode.ElideMiddle, 200)
        self.resume.setText(tr("Continue {name}").format(name=name).replace("&", "&&"))
        tip(self.resume, last).setVisible(bool(last))

    def ask(self) -> None:
        folder = str(Path(QgsSettings().value(LAST_QUEUE, "", str)).parent)
        chosen, _ = QFileDialog.getOpenFileName(self, tr("Open a queue"), folder, tr("Queues (*.gpkg *.GPKG)"))
        if chosen:
            self.opening.emit(Path(chosen))

    def run_arguments(self) -> dict[str, Any]:
        layer: QgsRasterLayer = self.photo.currentLayer()
        photo = file_of(layer)
        if photo is None or not Path(layer.source()).exists():
            raise MapTriageError("layer_not_a_file", name=layer.name())
        unit, model = self.unit.currentData(), self.model.filePath().strip()
        QgsSettings().setValue(_MODEL, model)
        # A folder of its own, so that one place can hold the reviews of many photos.
        folder = photo.parent / Path(self.folder.filePath().strip()).expanduser() / f"{photo.stem}_{unit}_review"
        return {"images": [photo], "out": folder, "unit": unit, "model": model or None}


def _folder_field(explanation: str) -> QgsFileWidget:
    field = tip(QgsFileWidget(), explanation)
    field.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
    return field
