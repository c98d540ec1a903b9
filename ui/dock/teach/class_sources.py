"""The menu that takes classes from a file, a layer's style or a model."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from qgis.core import QgsProject
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog, QMenu, QWidget

from ....engine.errors import MapTriageError
from ....engine.legend import Legend, read_legend
from ....engine.legend.entries import LegendEntry, class_name, legend_from_entries
from ....engine.models.sources import model_legend
from ....engine.teaching.sample_document import STARTER
from ...i18n import tr
from ...layer_classes import StyleClass, style_classes


def style_legend(classes: tuple[StyleClass, ...], layer_name: str) -> Legend:
    """Return a style's classes as a legend. Values with the same label and colour are one class."""
    values: dict[tuple[str, str], list[str]] = {}
    for item in classes:
        text = item.value if isinstance(item.value, str) else str(item.value).removesuffix(".0")
        values.setdefault((item.label or text, item.color), []).append(text)
    entries = [LegendEntry(tuple(each), class_name(label, each[0]), color) for (label, color), each in values.items()]
    return legend_from_entries(entries, Path(layer_name))


class ClassSourceMenu(QMenu):
    """A menu of the places that classes can come from.

    Attributes:
        base: The model that is built on now, or None.
        chosen: A signal with a legend, and with the model to build on or None to leave that as it is.
        base_dropped: A signal that the user no longer wants to build on a model.
        failed: A signal with the error of a source that cannot be read.
    """

    chosen = pyqtSignal(object, object)
    base_dropped = pyqtSignal()
    failed = pyqtSignal(object)

    def __init__(self, parent: QWidget, offered_model: str | None) -> None:
        super().__init__(parent)
        self.base: str | None = None
        self._offered = offered_model
        self.aboutToShow.connect(self.fill)

    def fill(self) -> None:
        """List the sources that there are now."""
        self.clear()
        self.addAction(tr("From a file…"), self._ask_for_file)
        for layer in QgsProject.instance().mapLayers().values():
            if layer.isValid() and len(classes := style_classes(layer)) > 1:
                text = tr("From the style of {name}").format(name=layer.name())
                self._add(text, partial(self._take, partial(style_legend, classes, layer.name())))
        self.addSeparator()
        with suppress(MapTriageError):
            if self._offered and model_legend(self._offered):
                text = tr("Build on the model {name}").format(name=Path(self._offered).name)
                self._add(text, partial(self.take_model, self._offered))
        self._add(tr("Build on the starter model"), partial(self.take_model, STARTER))
        self.addAction(tr("Build on another model…"), self._ask_for_model)
        if self.base:
            self._add(tr("Stop building on {name}").format(name=Path(self.base).name), self.base_dropped.emit)

    def take_file(self, path: Path) -> None:
        """Emit the classes of a legend file."""
        self._take(partial(read_legend, path))

    def take_model(self, folder: str) -> None:
        """Emit the classes of a model, and the model to build on."""
        self._take(partial(model_legend, folder), folder)

    def _add(self, text: str, slot: Callable[[], None]) -> None:
        self.addAction(text.replace("&", "&&"), slot)

    def _take(self, read: Callable[[], Legend], base: str | None = None) -> None:
        try:
            legend = read()
        except MapTriageError as error:
            self.failed.emit(error)
        else:
            self.chosen.emit(legend, base)

    def _ask_for_file(self) -> None:
        kinds = tr("Legends (*.csv *.qml *.clr *.txt *.json *.xml *.dbf)")
        if path := QFileDialog.getOpenFileName(self.parentWidget(), tr("Take the classes from"), "", kinds)[0]:
            self.take_file(Path(path))

    def _ask_for_model(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self.parentWidget(), tr("The model to build on")):
            self.take_model(folder)
