"""The start page's job "Map a photo"."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsMapLayerProxyModel, QgsProject, QgsSettings
from qgis.gui import QgsDoubleSpinBox, QgsMapLayerComboBox
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QWidget

from ..i18n import tr
from ..layer_sources import has_own_grid
from ..widgets.basic import button, column, combo, label, row, tip
from ..widgets.forms import fold_button, folder_field, form
from .photo_choice import PhotoChoice

_MODEL = "maptriage/model"


class MapPhotoForm(QWidget):
    """The form that chooses a photo and a model, with the other options folded away.

    After the signal ``mapping`` or ``teaching``, ``choice`` returns what was chosen.
    """

    mapping = pyqtSignal()
    teaching = pyqtSignal()

    def __init__(self, canvas: Any) -> None:
        super().__init__()
        self._canvas = canvas
        self.photo = tip(QgsMapLayerComboBox(), tr("A raster layer of the project: a file or a web map."))
        self.photo.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.model = folder_field(tr("The folder of a model that you have taught, trained or imported."))
        self.model.lineEdit().setPlaceholderText(tr("Starter model"))
        self.model.setFilePath(QgsSettings().value(_MODEL, "", str))
        self.hint = label(tr("Add an orthophoto to the project to begin."))
        self.starter_note = label(
            tr("The starter model is only a demonstration. For a usable map, teach your classes with a few clicks.")
        )
        self.teach = button(
            tr("Teach my classes"),
            tr("Click examples on the photo, and see the map at once. Earlier teaching on this photo goes on."),
            self.teaching.emit,
        )
        self.start = button(tr("Map the photo"), tr("Map it with the model, and show the result."), self.mapping.emit)
        options = self._make_options()
        self.more = fold_button(tr("Options"), options)
        fields = form((tr("Orthophoto"), self.photo), (tr("Model"), self.model))
        buttons = row(self.teach, self.start)
        self.setLayout(column(self.hint, fields, row(self.more, None), options, self.starter_note, buttons))
        self.photo.layerChanged.connect(self.refresh)
        self.model.lineEdit().textChanged.connect(self.refresh)
        self.refresh()

    @property
    def chosen_model(self) -> str | None:
        """The model in the form, or None for the starter."""
        return self.model.filePath().strip() or None

    def refresh(self, *_: object) -> None:
        """Update the form for the chosen layer and model. A web map needs the options, so it unfolds them."""
        layer = self.photo.currentLayer()
        self.start.setEnabled(layer is not None)
        self.teach.setEnabled(layer is not None)
        self.hint.setVisible(layer is None)
        self.starter_note.setVisible(not self.model.lineEdit().text().strip())
        is_web_map = layer is not None and layer.isValid() and not has_own_grid(layer)
        if is_web_map == self.in_view.isEnabled():
            self.in_view.setChecked(is_web_map)
            self.in_view.setEnabled(not is_web_map)
            self.more.setChecked(is_web_map or self.more.isChecked())
        usual = tr("Beside the project") if QgsProject.instance().homePath() else ""
        self.folder.lineEdit().setPlaceholderText(usual if is_web_map else tr("Beside the photo"))

    def choice(self) -> PhotoChoice:
        """Return what the form says, and remember its model. See ``PhotoChoice`` for the errors."""
        layer, box = self.photo.currentLayer(), None
        if self.in_view.isChecked():
            box = self._canvas.mapSettings().outputExtentToLayerExtent(layer, self._canvas.extent())
        QgsSettings().setValue(_MODEL, self.chosen_model or "")
        resolution, place = self.resolution.value() or None, self.folder.filePath().strip()
        unit, int8 = self.unit.currentData(), self.int8.isChecked()
        return PhotoChoice(layer, box, resolution, unit, self.chosen_model, place, int8)

    def _make_options(self) -> QWidget:
        self.in_view = tip(QCheckBox(tr("Only the part in view")), tr("Map what the canvas shows now."))
        self.int8 = tip(
            QCheckBox(tr("Map faster (int8)")),
            tr("Compute with 8-bit integers on the CPU. Up to 1% of the pixels get another class."),
        )
        self.resolution = tip(
            QgsDoubleSpinBox(), tr("The ground size of a pixel to map at. Automatic is the model's, else the photo's.")
        )
        self.resolution.setRange(0, 1000)
        self.resolution.setSingleStep(0.05)
        self.resolution.setSuffix(" m")
        self.resolution.setClearValue(0, tr("Automatic"))
        self.unit = combo([(tr("Tiles"), "tile"), (tr("Polygons"), "polygon")], tr("What one item of the queue is."))
        self.folder = folder_field(tr("The map, the queue and your decisions go here."))
        options = QWidget()
        fields = (tr("Resolution"), self.resolution), (tr("Review by"), self.unit), (tr("Save in"), self.folder)
        options.setLayout(column(self.in_view, self.int8, form(*fields)))
        return options
