"""The page that the dock shows while no queue is open."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayerProxyModel, QgsProject, QgsRasterLayer, QgsRectangle, QgsSettings
from qgis.gui import QgsDoubleSpinBox, QgsFileWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLineEdit, QWidget

from ...engine.errors import MapTriageError
from ...engine.files.atomic import signature
from ...engine.progress import Feedback, Progress
from ...engine.review.api import MAX_NAME
from ..canvas.crs_transform import bounds_of
from ..carry_dialog import carry_decisions
from ..i18n import tr
from ..layer_export import LayerExport, with_export
from ..layer_nodata import LayerNodata
from ..layer_sources import crs_is_overridden, engine_file, file_stem, has_own_grid, needs_export
from ..setup.engine import job
from ..styles import file_of
from ..tasks import Step
from ..widgets.basic import button, column, combo, label, scrolling, tip

REVIEWER, LAST_QUEUE, _MODEL = (f"maptriage/{name}" for name in ("reviewer", "last_queue", "model"))


class StartPage(QWidget):
    """The form that starts a new review of a photo, and the buttons that open an existing queue.

    The signal ``opening`` gives a queue's path. After the signal ``starting``, ``steps`` returns the jobs to run.
    """

    starting = pyqtSignal()
    opening = pyqtSignal(object)

    def __init__(self, canvas: Any) -> None:
        super().__init__()
        self._canvas = canvas
        settings = QgsSettings()
        login = os.environ.get("USER") or os.environ.get("USERNAME") or tr("Reviewer")
        self.reviewer = tip(QLineEdit(maxLength=MAX_NAME), tr("Your decisions are saved under this name."))
        self.reviewer.setText(settings.value(REVIEWER, login, str))
        self.photo = tip(QgsMapLayerComboBox(), tr("A raster layer of the project: a file or a web map."))
        self.photo.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.in_view = tip(QCheckBox(tr("Only the part in view")), tr("Map what the canvas shows now."))
        self.resolution = tip(
            QgsDoubleSpinBox(), tr("The ground size of a pixel to map at. Automatic is the model's, else the photo's.")
        )
        self.resolution.setRange(0, 1000)
        self.resolution.setSingleStep(0.05)
        self.resolution.setSuffix(" m")
        self.resolution.setClearValue(0, tr("Automatic"))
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
        self.carry = button(
            tr("Carry decisions to a new queue…"),
            tr("Choose an old or damaged queue, and build a new one of the same ground that keeps its decisions."),
            self._carry,
        )
        name, form = QFormLayout(), QFormLayout()
        name.addRow(tr("Your name"), self.reviewer)
        fields = (self.photo, self.in_view, self.resolution, self.unit, self.model, self.folder)
        texts = (tr("Orthophoto"), "", tr("Resolution"), tr("Review by"), tr("Model"), tr("Save in"))
        for text, field in zip(texts, fields):
            form.addRow(text, field)
        introduction = tr(
            "MapTriage maps an orthophoto's land cover, takes you to its likeliest errors first, and measures the "
            "accuracy of the result."
        )
        content = column(label(introduction), name, label(tr("New review"), bold=True), self.hint, form, self.start)
        content.addSpacing(8)
        content.addLayout(column(label(tr("Existing review"), bold=True), self.resume, self.browse, self.carry, None))
        self.setLayout(column(scrolling(content)))
        self.photo.layerChanged.connect(self.refresh)
        self.refresh()

    def refresh(self, *_: object) -> None:
        """Update the form for the chosen layer and the last opened queue."""
        layer = self.photo.currentLayer()
        self.start.setEnabled(layer is not None)
        self.hint.setVisible(layer is None)
        is_web_map = layer is not None and layer.isValid() and not has_own_grid(layer)
        if is_web_map == self.in_view.isEnabled():
            self.in_view.setChecked(is_web_map)
            self.in_view.setEnabled(not is_web_map)
        usual = tr("Beside the project") if QgsProject.instance().homePath() else ""
        self.folder.lineEdit().setPlaceholderText(usual if is_web_map else tr("Beside the photo"))
        last = QgsSettings().value(LAST_QUEUE, "", str)
        name = self.fontMetrics().elidedText("/".join(Path(last).parts[-2:]), Qt.TextElideMode.ElideMiddle, 200)
        self.resume.setText(tr("Continue {name}").format(name=name).replace("&", "&&"))
        tip(self.resume, last).setVisible(bool(last))

    def ask(self) -> None:
        """Ask for a queue file, and emit ``opening`` if one is chosen."""
        if queue := self._choose_queue(tr("Open a queue")):
            self.opening.emit(queue)

    def _carry(self) -> None:
        """Ask for an old queue, let the user build a new one with its decisions, and emit ``opening`` for that one."""
        if (old := self._choose_queue(tr("Carry decisions from"))) and (new := carry_decisions(old)):
            self.opening.emit(new)

    def _choose_queue(self, title: str) -> Path | None:
        folder = str(Path(QgsSettings().value(LAST_QUEUE, "", str)).parent)
        chosen, _ = QFileDialog.getOpenFileName(self, title, folder, tr("Queues (*.gpkg *.GPKG)"))
        return Path(chosen) if chosen else None

    def steps(self) -> list[Step]:
        """Return the jobs that segment the chosen photo and build its queue. The last one's result names the queue.

        Raises:
            MapTriageError: The layer is invalid or cannot be exported, no folder is known for it, or there is no
                engine.
        """
        layer: QgsRasterLayer = self.photo.currentLayer()
        if not layer.isValid():
            raise MapTriageError("missing_file", path=layer.name())
        photo = None if needs_export(layer) else engine_file(layer)
        box = self._visible_part(layer) if self.in_view.isChecked() else None
        unit, model, place = self.unit.currentData(), self.model.filePath().strip(), self.folder.filePath().strip()
        QgsSettings().setValue(_MODEL, model)
        if not (home := _home_of(layer)) and not Path(place).expanduser().is_absolute():
            raise MapTriageError("layer_needs_folder", name=layer.name())
        options: dict[str, Any] = {"model": model or None, "resolution": self.resolution.value() or None}
        if box is not None:
            options["extent"] = bounds_of(box)
        # A folder of its own, so that one place can hold the reviews of many photos, and of many parts of one.
        stem, part = file_stem(layer), [options.get("extent"), options["resolution"]]
        if nodata := LayerNodata.of(layer):
            options["nodata"] = nodata.option()
            part.append(str((nodata.ranges, nodata.switched_off)))
        notices = nodata.notices()
        name = f"{stem}_{signature(part)[:6]}" if any(part) else stem
        folder = (home or Path()) / Path(place).expanduser() / f"{name}_{unit}_review"
        if photo:
            if crs_is_overridden(layer):
                notices.append(MapTriageError("layer_crs", name=layer.name()))
            return [_announced(notices, job("run", {"images": [photo], "out": folder, "unit": unit, **options}))]
        export = LayerExport(layer, box, options["resolution"], options["model"])
        targets = {kind: folder / f"{stem}_{kind}.tif" for kind in ("classes", "runner_up", "uncertainty", "photo")}
        segment = job("segment", {"image": export.path, "targets": targets, **options})
        return [
            _announced(notices, with_export(export, segment)),
            job("queue", {"classes": [targets["classes"]], "out": folder / "queue.gpkg", "unit": unit}),
        ]

    def _visible_part(self, layer: QgsRasterLayer) -> QgsRectangle:
        return self._canvas.mapSettings().outputExtentToLayerExtent(layer, self._canvas.extent())


def _announced(notices: list[MapTriageError], step: Step) -> Step:
    """Return a step that shows ``notices`` and then runs ``step``."""

    def warn_and_run(feedback: Feedback) -> Any:
        for notice in notices:
            Progress.of(feedback).warn(notice)
        return step(feedback)

    return warn_and_run


def _home_of(layer: QgsRasterLayer) -> Path | None:
    """Return the folder of the layer's file, else the project's folder, else None."""
    if (path := file_of(layer)) and os.path.exists(path):  # noqa: PTH110
        return path.absolute().parent
    return Path(folder) if (folder := QgsProject.instance().homePath()) else None


def _folder_field(explanation: str) -> QgsFileWidget:
    field = tip(QgsFileWidget(), explanation)
    field.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
    return field
