"""Taking a map's legend, and its class band or field, from the current style of its layers."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import QgsFileUtils, QgsMapLayer, QgsProcessingUtils, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from ...engine.errors import MapTriageError
from ...engine.files.atomic import writing
from ...engine.legend import MAX_CLASSES
from ...engine.progress import Progress
from ...engine.rasters.fill_values import FillValues
from ..layer_classes import StyleClass, raster_style, vector_style
from ..layer_nodata import value_text
from ..raster_values import distinct_values
from ..styles import raster_tags
from .feedback import LayerFeedback

_CLASSES_LOGGED = 12


def style_band(layers: Sequence[QgsRasterLayer], feedback: LayerFeedback) -> int | None:
    """Return the band that the styles of layers with several bands show as classes, if they agree, and log it."""
    bands = {style.band: layer for layer in layers if layer.bandCount() > 1 and (style := raster_style(layer))}
    if len(bands) != 1:
        return None
    ((band, layer),) = bands.items()
    feedback.inform(MapTriageError("layer_class_band", name=layer.name(), band=band))
    return band


def raster_legend(
    layers: Sequence[QgsRasterLayer], band: int | None, nodata: Sequence[str], feedback: LayerFeedback
) -> Path | None:
    """Write the classes in the styles of ``layers`` to a temporary style file, and log them.

    Args:
        layers: The sheets of the map.
        band: The band with the classes, if one is chosen. A style that shows another is not used.
        nodata: The option ``nodata``. Its values, and those that the files have as nodata, are no classes.
        feedback: The log.

    Returns:
        The file, or None if no style names a class otherwise than its raster does.

    Raises:
        MapTriageError: Two styles give a value different names.
    """
    found: dict[float | str, tuple[StyleClass, QgsRasterLayer]] = {}
    for layer in layers:
        for item in _raster_classes(layer, band, FillValues.parse(nodata)):
            first, other = found.setdefault(item.value, (item, layer))
            if item.named and not first.named:
                found[item.value] = item, layer
            elif item.named and item.label != first.label:
                value = value_text(float(item.value))
                raise MapTriageError("layer_legends_differ", name=other.name(), other=layer.name(), value=value)
    named = [layer for item, layer in found.values() if item.named]
    if not named:
        return None
    classes = _without_unused([item for item, _ in found.values()], layers, band or 1, Progress.of(feedback).part(0, 0))
    _log(named[0], classes, feedback)
    if len(classes) == 1:
        # A legend needs a second class to correct the first to.
        taken = {classes[0].value, *FillValues.parse(nodata).numbers, *(_file_nodata(x, band or 1) for x in layers)}
        classes.append(StyleClass(next(code for code in itertools.count(1) if code not in taken), "Other", "#c8c8c8"))
    return _write(_paletted_document(classes, band or 1), named[0])


def _raster_classes(layer: QgsRasterLayer, band: int | None, fill: FillValues) -> list[StyleClass]:
    """Return the classes of a layer's style that are not nodata. There are none if the file's own legend has them."""
    style = raster_style(layer)
    if style is None or style.band != (band or 1):
        return []
    tags = raster_tags(Path(layer.source()))
    own = {StyleClass(item.code, item.name, item.color) for item in tags.legend.classes} if tags else set()
    if set(style.classes) <= own:
        return []
    is_fill = fill.mask(np.array([[[item.value for item in style.classes]]], float))[0]
    unused = _file_nodata(layer, style.band)
    return [item for item, dropped in zip(style.classes, is_fill) if not dropped and item.value != unused]


def _file_nodata(layer: QgsRasterLayer, band: int) -> float | None:
    provider = layer.dataProvider()
    used = provider.sourceHasNoDataValue(band) and provider.useSourceNoDataValue(band)
    return float(provider.sourceNoDataValue(band)) if used else None


def _without_unused(
    classes: list[StyleClass], layers: Sequence[QgsRasterLayer], band: int, progress: Progress
) -> list[StyleClass]:
    """Drop the entries that have no name and are not on the map, as a file's palette has hundreds of them."""
    unnamed = [item.value for item in classes if not item.named]
    present: set[float] = set()
    for layer in layers if unnamed else ():
        path = Path(layer.source())
        present |= distinct_values(path, band, lambda values: np.isin(values, unnamed), MAX_CLASSES, progress)
    return [
        item if item.named else replace(item, label=value_text(float(item.value)))
        for item in classes
        if item.named or item.value in present
    ]


def _paletted_document(classes: Sequence[StyleClass], band: int) -> QDomDocument:
    document = QDomDocument()
    document.setContent('<qgis><pipe><rasterrenderer type="paletted"><colorPalette/></rasterrenderer></pipe></qgis>')
    document.elementsByTagName("rasterrenderer").at(0).toElement().setAttribute("band", str(band))
    palette = document.elementsByTagName("colorPalette").at(0)
    for item in classes:
        entry = document.createElement("paletteEntry")
        for name, text in (("value", value_text(float(item.value))), ("label", item.label), ("color", item.color)):
            entry.setAttribute(name, text)
        palette.appendChild(entry)
    return document


def vector_legend(layer: QgsVectorLayer, class_field: str, feedback: LayerFeedback) -> dict[str, Any]:
    """Return those of the arguments ``class_field`` and ``legend`` that a polygon map's style gives, and log them.

    ``class_field`` is the field that the user chose, if any. A style whose labels are mere numbers gives no legend.
    """
    if (style := vector_style(layer)) is None:
        return {}
    if not style.field or class_field.casefold() not in ("", style.field.casefold()):
        feedback.warn(MapTriageError("layer_legend_unused", name=layer.name()))
        return {}
    if not class_field:
        feedback.inform(MapTriageError("layer_class_field", name=layer.name(), field=style.field))
    if len(style.classes) < 2 or not any(item.named for item in style.classes):
        return {"class_field": style.field}
    document = QDomDocument()
    layer.exportNamedStyle(document, categories=QgsMapLayer.StyleCategory.Symbology)
    _log(layer, style.classes, feedback)
    return {"class_field": style.field, "legend": _write(document, layer)}


def _log(layer: QgsMapLayer, classes: Sequence[StyleClass], feedback: LayerFeedback) -> None:
    labels = list(dict.fromkeys(item.label or str(item.value) for item in classes))
    listed = ", ".join(labels[:_CLASSES_LOGGED]) + (", …" if len(labels) > _CLASSES_LOGGED else "")
    feedback.inform(MapTriageError("layer_legend", name=layer.name(), classes=listed))


def _write(style: QDomDocument, layer: QgsMapLayer) -> Path:
    """Write a style to a temporary file that is named after its layer, so that the engine's messages name the layer."""
    name = QgsFileUtils.stringToSafeFilename(layer.name())[:60]
    path = Path(QgsProcessingUtils.generateTempFilename("style.qml")).with_name(f"{name}_style.qml")
    with writing(path):
        path.write_text(style.toString(), encoding="utf-8")
    return path
