"""The classes that the current style of a map layer shows, and the band or field that it reads them from."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsPalettedRasterRenderer,
    QgsRasterLayer,
    QgsSingleBandPseudoColorRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QLocale


@dataclass(frozen=True)
class StyleClass:
    """One entry of a style: a pixel or attribute value, its label, and its colour as ``#rrggbb``."""

    value: float | str
    label: str
    color: str

    @property
    def named(self) -> bool:
        """Whether the label is more than the number that QGIS writes there by itself."""
        with suppress(ValueError):
            value = float(self.value)
            return bool(self.label) and (value, True) not in (
                locale.toDouble(self.label) for locale in (QLocale.c(), QLocale())
            )
        return True


@dataclass(frozen=True)
class RasterStyle:
    """A paletted or exact pseudocolour style: the number of the band that it shows, and its classes."""

    band: int
    classes: tuple[StyleClass, ...]


def raster_style(layer: QgsRasterLayer) -> RasterStyle | None:
    """Return a raster layer's style, or None if it lists no classes or is the one that QGIS gives the file anyway."""
    if (style := _raster_style(layer.renderer())) is None:
        return None
    options = QgsRasterLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    untouched = QgsRasterLayer(layer.source(), "", layer.providerType(), options)
    return None if style == _raster_style(untouched.renderer()) else style


def _raster_style(renderer: Any) -> RasterStyle | None:
    if isinstance(renderer, QgsPalettedRasterRenderer):
        entries = renderer.classes()
    elif isinstance(renderer, QgsSingleBandPseudoColorRenderer) and renderer.shader():
        ramp = renderer.shader().rasterShaderFunction()
        exact = isinstance(ramp, QgsColorRampShader) and ramp.colorRampType() == QgsColorRampShader.Type.Exact
        entries = ramp.colorRampItemList() if exact else []
    else:
        return None
    listed = [StyleClass(entry.value, entry.label.strip(), entry.color.name()) for entry in entries]
    # A transparent entry without a name is fill, as it is in a style file.
    classes = tuple(item for item, entry in zip(listed, entries) if item.named or entry.color.alpha())
    return RasterStyle(renderer.usesBands()[0], classes) if classes and renderer.usesBands() else None


@dataclass(frozen=True)
class VectorStyle:
    """A categorised style: the field that it shows, which is empty for an expression, and its classes."""

    field: str
    classes: tuple[StyleClass, ...]


def vector_style(layer: QgsVectorLayer) -> VectorStyle | None:
    """Return a vector layer's style without the category for all other values, or None if it has no categories."""
    renderer = layer.renderer()
    if not isinstance(renderer, QgsCategorizedSymbolRenderer):
        return None
    classes = tuple(
        StyleClass(value, category.label().strip(), category.symbol().color().name())
        for category in renderer.categories()
        for value in (category.value() if isinstance(category.value(), list) else [category.value()])
        if isinstance(value, (int, float, str)) and value != "" and category.symbol()
    )
    index = layer.fields().lookupField(renderer.classAttribute().strip('"'))
    return VectorStyle(layer.fields()[index].name() if index >= 0 else "", classes) if classes else None


def style_classes(layer: Any, field: str | None = None) -> tuple[StyleClass, ...]:
    """Return the classes of a layer's paletted or categorised style. There are none if it shows another ``field``."""
    if isinstance(layer, QgsRasterLayer):
        return raster.classes if (raster := raster_style(layer)) else ()
    vector = vector_style(layer) if isinstance(layer, QgsVectorLayer) else None
    return vector.classes if vector and field in (None, vector.field) else ()
