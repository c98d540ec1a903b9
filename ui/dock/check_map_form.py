"""The start page's job "Check a map"."""

from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsMapLayerProxyModel, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.gui import QgsFieldComboBox, QgsMapLayerComboBox, QgsSpinBox
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...engine.options import CheckOptions
from ..i18n import tr
from ..layer_classes import style_classes, vector_style
from ..widgets.basic import button, column, label, row, tip
from ..widgets.forms import fold_button, folder_field, form, show_field
from .check_choice import CheckChoice
from .open_review_form import is_queue_layer

_USUAL_FIELDS = ("class", "code", "label")
_CLASSES_LISTED = 4


class CheckMapForm(QWidget):
    """The form that chooses a map, its class field and a photo, with the other options folded away.

    After the signal ``checking``, ``choice`` returns what was chosen.
    """

    checking = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        filters = QgsMapLayerProxyModel.Filter
        self.map = tip(QgsMapLayerComboBox(), tr("Last year's map or a contractor's, as polygons or a class raster."))
        flags = getattr(Qgis, "LayerFilters", None) or QgsMapLayerProxyModel.Filters  # The second is QGIS 3.22's.
        self.map.setFilters(flags(filters.PolygonLayer | filters.RasterLayer))
        self.field = tip(QgsFieldComboBox(), tr("The field with each polygon's class, as a code or a name."))
        self.field.setAllowEmptyFieldName(True)
        self.photo = tip(QgsMapLayerComboBox(), tr("The new photo to compare the map with."))
        self.photo.setFilters(filters.RasterLayer)
        self.hint, self.classes = label(), label()
        self.start = button(
            tr("Check the map"), tr("Find where the photo contradicts the map. No model is needed."), self.checking.emit
        )
        options = self._make_options()
        self.more = fold_button(tr("Options"), options)
        self._fields = form((tr("Map"), self.map), (tr("Class field"), self.field), (tr("Orthophoto"), self.photo))
        self._inputs = QWidget()
        self._inputs.setLayout(column(self._fields, self.classes, row(self.more, None), options, self.start))
        self.setLayout(column(self.hint, self._inputs))
        self.hint.setText(tr("Add your map and a new orthophoto to the project, to find what has changed."))
        QgsProject.instance().layersAdded.connect(self._list_layers)
        self.map.layerChanged.connect(self._choose_field)
        self.photo.layerChanged.connect(self.refresh)
        self.field.fieldChanged.connect(self.refresh)
        self._list_layers()
        self._choose_field()

    def refresh(self, *_: object) -> None:
        """Update the form for the chosen layers and the map's style. Without a map and a photo, it only says so."""
        layer, photo = self.map.currentLayer(), self.photo.currentLayer()
        ready = layer is not None and photo is not None
        self.hint.setVisible(not ready)
        self._inputs.setVisible(ready)
        needs_field = isinstance(layer, QgsVectorLayer) and not self.field.currentField()
        show_field(self._fields, self.field, isinstance(layer, QgsVectorLayer))
        self.start.setEnabled(ready and layer is not photo and not needs_field)
        if ready:
            self.classes.setText(tr("Choose the field that holds the class.") if needs_field else self._legend_text())

    def choice(self) -> CheckChoice:
        """Return what the form says. See ``CheckChoice`` for the errors."""
        options = {"min_change": self.min_change.value(), "model": self.model.filePath().strip() or None}
        layers = self.map.currentLayer(), self.photo.currentLayer()
        return CheckChoice(*layers, self.field.currentField(), self.folder.filePath().strip(), options)

    def _make_options(self) -> QWidget:
        self.model = folder_field(tr("The folder of a model whose opinion is combined with what the map teaches."))
        self.model.lineEdit().setPlaceholderText(tr("None"))
        spec = CheckOptions.specs()["min_change"]
        self.min_change = tip(QgsSpinBox(), tr(spec.help))
        self.min_change.setRange(*map(int, spec.limits or ()))
        self.min_change.setClearValue(spec.default)
        self.min_change.setValue(spec.default)
        self.min_change.setSuffix(" " + tr("pixels"))
        self.folder = folder_field(tr("The queue and your decisions go here."))
        self.folder.lineEdit().setPlaceholderText(tr("Beside the map"))
        fields = (tr("Model"), self.model), (tr("Smallest change"), self.min_change), (tr("Save in"), self.folder)
        options = QWidget()
        options.setLayout(column(form(*fields)))
        return options

    def _list_layers(self, *_: object) -> None:
        """Offer no colour photo and no queue as the map, and start with a photo that has colours."""
        layers = list(QgsProject.instance().mapLayers().values())
        photos = [layer for layer in layers if _looks_like_a_photo(layer)]
        self.map.setExceptedLayerList([*photos, *filter(is_queue_layer, layers)])
        if photos and self.photo.currentLayer() not in photos:
            self.photo.setLayer(photos[0])
        self.refresh()

    def _choose_field(self, *_: object) -> None:
        """Start with the field that the layer's style shows, or else with one that has a usual name."""
        layer = self.map.currentLayer()
        self.field.setLayer(layer if isinstance(layer, QgsVectorLayer) else None)
        if isinstance(layer, QgsVectorLayer):
            styled = [style.field] if (style := vector_style(layer)) and style.field else []
            found = [index for name in (*styled, *_USUAL_FIELDS) if (index := layer.fields().lookupField(name)) >= 0]
            self.field.setField(layer.fields()[found[0]].name() if found else "")
        self.refresh()

    def _legend_text(self) -> str:
        layer = self.map.currentLayer()
        if layer is self.photo.currentLayer():
            return tr("Choose a photo other than the map.")
        classes = style_classes(layer, self.field.currentField())
        names = list(dict.fromkeys(item.label or str(item.value) for item in classes))
        if not names:
            return tr("Style the layer by class first, if you want your own names and colours.")
        listed = ", ".join(names[:_CLASSES_LISTED]) + (", …" if len(names) > _CLASSES_LISTED else "")
        return tr("Classes from the layer's style: {names}").format(names=listed)


def _looks_like_a_photo(layer: Any) -> bool:
    """Return whether a layer is drawn as a colour picture, or comes from a web map."""
    renderer = layer.renderer() if isinstance(layer, QgsRasterLayer) else None
    return renderer is not None and renderer.type() in ("multibandcolor", "singlebandcolordata")
