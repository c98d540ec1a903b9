"""QGIS styles for MapTriage's layers, designed to be legible over the photo and over each other."""

from __future__ import annotations

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsPalettedRasterRenderer,
    QgsPalLayerSettings,
    QgsProperty,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsRuleBasedRenderer,
    QgsSingleBandPseudoColorRenderer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ..engine.errors import MapTriageError
from ..engine.legend import Legend
from ..engine.rasters.tags import Tags
from ..engine.store.queue_info import read_info, read_legend_of
from .i18n import tr

CLASS_OPACITY = 0.6
RISK_RAMP = ((0.0, "#00ff8af0"), (0.25, "#00ff8af0"), (0.45, "#a0f531d8"), (0.7, "#f0560087"))
"""Risk and its colour as #aarrggbb. Low risk is clear, and the rest is a purple that land-cover legends rarely use."""
RANK_OUTLINES = ((0.05, "#ffd600", 1.0), (0.2, "#00e5ff", 0.5), (1.0, "#96a0a0a0", 0.15))
"""The share of the queue that an outline reaches to, its colour and its width in millimetres."""
_CLASS_OUTLINE, _SUSPECTED_OUTLINE = "#50000000", "#f531d8"
VERDICT_MARKS = {
    "correct": ("#3ddbae", "✓"),
    "corrected": ("#56b4e9", "✎"),
    "wrong": ("#f0803c", "✗"),
    "unsure": ("#d9d9d9", "?"),
}
"""Each verdict's colour and symbol. There are both, so that verdicts are not told apart by colour alone."""


def file_of(layer: Any) -> Path | None:
    """Return the file of a valid GDAL or OGR layer, and None for any other layer."""
    if not layer.isValid() or layer.providerType() not in ("gdal", "ogr"):
        return None
    return Path(QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()).get("path", ""))


def style_layer(layer: Any) -> bool:
    """Style a layer according to its file's metadata. Return False for a layer that MapTriage did not write."""
    if (path := file_of(layer)) is None:
        return False
    styled = False
    with suppress(MapTriageError):
        if isinstance(layer, QgsRasterLayer):
            styled = _style_raster(layer, raster_tags(path))
        elif layer.fields().indexOf("rank") >= 0:
            read_info(path)
            styled = _style_queue(layer)
        elif {"verdict", "advised_points", "map_state"} <= set(layer.fields().names()):
            styled = _style_sheets(layer)
        elif layer.fields().indexOf("suggested") >= 0:
            styled = _style_polygons(layer, "suggested", read_legend_of(path), _SUSPECTED_OUTLINE)
        elif layer.fields().indexOf("new_class") >= 0:
            styled = _style_polygons(layer, "new_class", read_legend_of(path), "#000000")
        elif layer.fields().indexOf("class") >= 0:
            styled = _style_polygons(layer, "class", read_legend_of(path), _CLASS_OUTLINE)
    if styled:
        layer.triggerRepaint()
    return styled


def raster_tags(path: Path) -> Tags | None:
    """Return the MapTriage tags of a GeoTIFF, or None if the file is not one or has none."""
    dataset = gdal.Open(str(path)) if path.suffix.lower() in (".tif", ".tiff") and path.is_file() else None
    return Tags.decode(dataset.GetMetadata(), path) if dataset else None


def _style_raster(layer: QgsRasterLayer, tags: Tags | None) -> bool:
    if tags is None:
        return False
    if tags.kind in ("classes", "runner_up"):
        layer.setRenderer(_class_renderer(layer, tags.legend))
    elif tags.kind == "uncertainty":
        layer.setRenderer(_ramp_renderer(layer, RISK_RAMP))
    else:
        color = tags.legend.classes[0].color[1:]
        layer.setRenderer(_ramp_renderer(layer, ((0.0, f"#00{color}"), (1.0, f"#ff{color}"))))
    return True


def _class_renderer(layer: QgsRasterLayer, legend: Legend) -> QgsPalettedRasterRenderer:
    classes = [QgsPalettedRasterRenderer.Class(item.code, QColor(item.color), item.name) for item in legend.classes]
    renderer = QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes)
    renderer.setOpacity(CLASS_OPACITY)
    return renderer


def _ramp_renderer(layer: QgsRasterLayer, stops: tuple[tuple[float, str], ...]) -> QgsSingleBandPseudoColorRenderer:
    """Colour the first band on a fixed scale from 0 to 1, so that a colour means the same on every sheet."""
    ramp = QgsColorRampShader(0, 1)
    colors = {1.0: stops[-1][1], **dict(stops)}
    ramp.setColorRampItemList(
        [QgsColorRampShader.ColorRampItem(value, QColor(colors[value]), f"{value:g}") for value in sorted(colors)]
    )
    ramp.setSourceColorRamp(ramp.createColorRamp())
    shader = QgsRasterShader(0, 1)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(1)
    return renderer


def style_by_values(layer: QgsVectorLayer, field: str, legend: Legend) -> QgsVectorLayer:
    """Colour a polygon map by ``legend``, however its class field spells the classes, and return the layer."""
    values: dict[int, list[Any]] = {}
    for value in layer.uniqueValues(layer.fields().lookupField(field)):
        with suppress(MapTriageError):
            values.setdefault(legend.code_of(str(value).removesuffix(".0")), []).append(value)
    _style_polygons(layer, field, legend, _CLASS_OUTLINE, values)
    return layer


def _style_polygons(
    layer: QgsVectorLayer, field: str, legend: Legend, outline: str, values: dict[int, list[Any]] | None = None
) -> bool:
    """Give each class a category. ``values`` has the field's values for each code, if they are not the code itself."""
    categories = []
    for item in legend.classes:
        symbol = QgsFillSymbol.createSimple({"color": item.color, "outline_width": "0.2"})
        symbol.symbolLayer(0).setStrokeColor(QColor(outline))
        if found := [item.code] if values is None else values.get(item.code):
            categories.append(QgsRendererCategory(found if len(found) > 1 else found[0], symbol, item.name))
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
    return True


def _style_sheets(layer: QgsVectorLayer) -> bool:
    """Load the colours of the verdicts from the file, which Processing does not, and label the sheets by name."""
    layer.loadDefaultStyle()
    renderer = layer.renderer()
    if not isinstance(renderer, QgsCategorizedSymbolRenderer):
        return False
    names = {"pass": tr("Pass"), "fail": tr("Fail"), "undecided": tr("Undecided")}
    for index, category in enumerate(renderer.categories()):
        renderer.updateCategoryLabel(index, names.get(str(category.value()), tr("No verdict")))
    layer.setLabeling(QgsVectorLayerSimpleLabeling(_outlined_labels("name")))
    layer.setLabelsEnabled(True)
    return True


def _style_queue(layer: QgsVectorLayer) -> bool:
    count = int(layer.dataProvider().maximumValue(layer.fields().indexOf("rank")) or 0)
    root = QgsRuleBasedRenderer.Rule(None)
    first = 1
    for index, (share, color, width) in enumerate(RANK_OUTLINES):
        last = math.ceil(share * count)
        if last >= first:
            symbol = QgsFillSymbol.createSimple({"style": "no", "outline_width": str(width), "joinstyle": "miter"})
            symbol.symbolLayer(0).setStrokeColor(QColor(color))
            # Neighbours share an edge, and the more urgent outline must be the one that shows.
            symbol.symbolLayer(0).setRenderingPass(len(RANK_OUTLINES) - index)
            label = tr("Rank {first}") if first == last else tr("Ranks {first}–{last}")
            where = f'"rank" >= {first}' + (f' AND "rank" <= {last}' if last < count else "")
            root.appendChild(QgsRuleBasedRenderer.Rule(symbol, 0, 0, where, label.format(first=first, last=last)))
            first = last + 1
    layer.setRenderer(QgsRuleBasedRenderer(root))
    layer.setLabeling(_rank_labels(math.ceil(RANK_OUTLINES[-2][0] * count)))
    layer.setLabelsEnabled(True)
    layer.setDisplayExpression('"rank"')
    # A queue is written once. Editing it in place would put it at odds with its own record.
    layer.setReadOnly(True)
    return True


def _outlined_labels(field: str) -> QgsPalLayerSettings:
    """Return white labels with a black outline, which are shown only where they fit in their polygon."""
    text = QgsTextFormat()
    text.setColor(QColor("white"))
    text.setSize(11)
    text.buffer().setEnabled(True)
    text.buffer().setColor(QColor("black"))
    text.buffer().setSize(0.8)
    settings = QgsPalLayerSettings()
    settings.fieldName = field
    settings.fitInPolygonOnly = True
    settings.setFormat(text)
    return settings


def _rank_labels(last: int) -> QgsVectorLayerSimpleLabeling:
    settings = _outlined_labels("rank")
    shown = QgsProperty.fromExpression(f'"rank" <= {last}')
    settings.dataDefinedProperties().setProperty(QgsPalLayerSettings.Property.Show, shown)
    return QgsVectorLayerSimpleLabeling(settings)
