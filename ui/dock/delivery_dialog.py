"""The form that Finish opens, with the specification of the delivery. It remembers what was entered."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsSettings
from qgis.gui import QgsCheckableComboBox, QgsDoubleSpinBox
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QLayout, QLineEdit, QWidget

from ...engine.auditing.targets import parse_targets
from ...engine.errors import MapTriageError
from ...engine.files.atomic import signature
from ...engine.options import ApplyOptions, ReportOptions
from ...engine.options.delivery import suited_defaults
from ...engine.store.queue_info import QueueInfo
from ..engine_strings import message_text
from ..i18n import tr
from ..widgets.basic import GAP, column, combo, label, row, tip
from ..widgets.forms import fold_button, folder_field, form

_SETTINGS = "maptriage/delivery"
_USUAL_FIELDS = {
    "id_field": ("id", "feature_id", "uid", "gid", "objectid"),
    "area_field": ("area", "area_m2", "area_sqm", "shape_area"),
}


class DeliveryDialog(QDialog):
    """The options of ``apply`` and ``report`` that a cartographer needs.

    The entries are remembered for maps with the same classes, fields and pixel size. The first ones suit that size.

    Args:
        parent: The dock.
        info: The queue's record.
        fields: Whether each field of a polygon map is numeric, by name. It is None for a raster map.

    Attributes:
        folder: The field for the folder that gets the delivery's own folder. Empty means beside the queue.
        inputs: The widget of each option, by the option's name.
        problem: The reason why the entries were refused, if they were.
        start: The default button, which accepts the form.
    """

    def __init__(self, parent: QWidget, info: QueueInfo, fields: dict[str, bool] | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Deliver the map"))
        pixels = sum(stratum.pixels for stratum in info.strata)
        suited = suited_defaults(sum(stratum.area for stratum in info.strata) / pixels if pixels else 1)
        self._legend = info.legend
        self._key = f"{_SETTINGS}/{signature(info.legend.names, fields, suited)[:16]}"
        self.folder = folder_field(tr("Each delivery gets a new folder in this one."))
        self.folder.lineEdit().setPlaceholderText(tr("Beside the queue"))
        self.inputs = inputs = _inputs(info, fields)
        polygons = form(
            (tr("Save in"), self.folder),
            (tr("Minimum mapping unit"), inputs["min_area"]),
            (tr("Smoothing"), inputs["simplify"]),
            (tr("Right angles for"), inputs["square"]),
            (tr("Id field"), inputs["id_field"]),
            (tr("Area field"), inputs["area_field"]),
            (tr("Format"), inputs["format"]),
        )
        report = QWidget()
        captions = {"title": tr("Title"), "class_targets": tr("Targets for classes"), "language": tr("Language")}
        report.setLayout(column(form(*((text, inputs[name]) for name, text in captions.items()))))
        self.more, self.problem = fold_button(tr("Report"), report), label(bold=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, accepted=self.accept, rejected=self.reject)
        self.start = buttons.addButton(tr("Deliver"), QDialogButtonBox.ButtonRole.AcceptRole)
        switches = [inputs[name] for name in ("dissolve", "change_fields") if name in inputs]
        self.setLayout(column(polygons, *switches, row(self.more, None), report, self.problem, buttons))
        self.layout().setContentsMargins(*[3 * GAP] * 4)
        self.layout().setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.folder.setMinimumWidth(36 * self.fontMetrics().horizontalAdvance("0"))
        self.problem.hide()
        self.start.setDefault(True)
        self.start.setFocus()
        self._fill({**_first_values(fields), **suited})
        with suppress(ValueError, TypeError, AttributeError):
            self._fill(json.loads(QgsSettings().value(self._key, "{}", str)))

    def values(self) -> dict[str, Any]:
        """Return the value of each option, by name."""
        return {name: _value(widget) for name, widget in self.inputs.items()}

    def parent_folder(self, queue: Path) -> Path:
        """Return the folder that gets the delivery. A relative one starts beside the queue."""
        return queue.parent / Path(self.folder.filePath().strip()).expanduser()

    def accept(self) -> None:
        """Remember the entries and close, or say why the jobs would refuse them."""
        values = self.values()
        try:
            ApplyOptions(**ApplyOptions.own(values))
            parse_targets(ReportOptions(**ReportOptions.own(values)), self._legend)
        except MapTriageError as error:
            self.problem.setText(message_text(error.code, error.params))
            self.problem.show()
            return
        QgsSettings().setValue(self._key, json.dumps({**values, "folder": self.folder.filePath()}))
        super().accept()

    def _fill(self, values: dict[str, Any]) -> None:
        self.folder.setFilePath(values.get("folder", ""))
        for name in values.keys() & self.inputs.keys():
            _set_value(self.inputs[name], values[name])


def _inputs(info: QueueInfo, fields: dict[str, bool] | None) -> dict[str, Any]:
    """Return a widget for each option. A raster map gets new fields, and has no pieces to merge."""
    in_metres, square = info.area_unit == "m2", QgsCheckableComboBox()
    square.addItems(info.legend.names)
    square.setDefaultText(tr("No class"))
    formats = [
        ("GeoPackage", "gpkg"),
        (tr("Also a Shapefile"), "shapefile"),
        (tr("Also a File Geodatabase"), "filegdb"),
    ]
    inputs = {
        "min_area": _Amount("m²" if in_metres else tr("pixels")),
        "simplify": _Amount("m" if in_metres else tr("pixels")),
        "square": square,
        "format": combo(formats, ""),
        "change_fields": QCheckBox(tr("Add fields that say what changed")),
        "title": QLineEdit(placeholderText=tr("Accuracy report")),
        "class_targets": QLineEdit(placeholderText=f"{info.legend.names[-1]}=0.9"),
        "language": combo([("English", "en"), ("한국어", "ko")], ""),
    }
    if fields is None:
        inputs.update({name: QLineEdit(placeholderText=tr("The name of a new field")) for name in _USUAL_FIELDS})
    else:
        inputs["dissolve"] = QCheckBox(tr("Merge corrected pieces with their neighbours"))
        for name, offered in (("id_field", list(fields)), ("area_field", filter(fields.get, fields))):
            inputs[name] = combo([(tr("None"), ""), *((field, field) for field in offered)], "")
    specs = {**ApplyOptions.specs(), **ReportOptions.specs()}
    return {name: tip(widget, tr(spec.help)) for name, widget in inputs.items() for spec in [specs[name]]}


def _first_values(fields: dict[str, bool] | None) -> dict[str, Any]:
    """Return the entries of a first delivery, with a polygon map's fields that have the usual names."""
    by_name = {name.casefold(): name for name in fields or ()}
    usual = {key: next(filter(None, map(by_name.get, names)), "") for key, names in _USUAL_FIELDS.items()}
    return {**usual, "dissolve": True, "change_fields": True, "language": QgsApplication.locale()[:2]}


class _Amount(QgsDoubleSpinBox):
    """A field for a length or an area, where 0 means off. It has no trailing zeros, as 1.000 reads as a thousand."""

    def __init__(self, unit: str) -> None:
        super().__init__()
        self.setDecimals(3)
        self.setRange(0, 1e6)
        self.setSuffix(f" {unit}")
        self.setClearValue(0, tr("Off"))

    def textFromValue(self, value: float) -> str:
        return str(super().textFromValue(value)).rstrip("0").removesuffix(self.locale().decimalPoint())


def _value(widget: Any) -> Any:
    if isinstance(widget, QgsCheckableComboBox):
        return widget.checkedItems()
    if isinstance(widget, QComboBox):
        return widget.currentData()
    if isinstance(widget, QLineEdit):
        return widget.text().strip() or None
    return widget.isChecked() if isinstance(widget, QCheckBox) else widget.value()


def _set_value(widget: Any, value: Any) -> None:
    if isinstance(widget, QgsCheckableComboBox):
        widget.setCheckedItems(value)
    elif isinstance(widget, QComboBox):
        widget.setCurrentIndex(max(0, widget.findData(value)))
    elif isinstance(widget, QLineEdit):
        widget.setText(value or "")
    elif isinstance(widget, QCheckBox):
        widget.setChecked(value)
    else:
        widget.setValue(value)
