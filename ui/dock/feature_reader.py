"""Reading the attributes of single features of a polygon map with QGIS's own GDAL."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from osgeo import gdal, ogr

from ...engine.errors import MapTriageError
from ...engine.rasters.tags import Tags
from ...engine.store.map_fields import MapField, with_geopackage_limits
from ...engine.store.map_layer import MapLayer
from ..canvas.sheet_reader import MissingRasterError, SheetReaders


class GdalFeatures:
    """The ``FeatureReader`` of a review. A layer stays open for reading, since some formats are slow to open."""

    def __init__(self, sheets: SheetReaders) -> None:
        self._sheets = sheets
        self._layers: dict[int, MapLayer | None] = {}
        self._datasets: dict[MapLayer, Any] = {}
        self._fields: dict[MapLayer, list[MapField]] = {}

    def close(self) -> None:
        """Let go of the map's files."""
        self._datasets.clear()

    def layer(self, sheet: int) -> MapLayer | None:
        """Return the layer that a sheet was rasterized from, if any."""
        if sheet not in self._layers:
            stored = self._sheets.review.info.sources[sheet].classes
            path = self._sheets.locate(stored)
            try:
                with self._sheets.reading(stored) as dataset:
                    self._layers[sheet] = MapLayer.of(Tags.decode(dataset.GetMetadata(), path), path)
            except MissingRasterError as error:
                raise MapTriageError("missing_file", path=path) from error
        return self._layers[sheet]

    def fields(self, layer: MapLayer) -> list[MapField]:
        """Return a layer's fields."""
        if layer not in self._fields:
            with self._reading(layer) as source:
                fields = [
                    MapField.of(x.GetName(), x.GetTypeName(), ogr.GetFieldSubTypeName(x.GetSubType()), x.GetWidth())
                    for x in source.schema
                ]
            self._fields[layer] = with_geopackage_limits(fields, layer.path, layer.name)
        return self._fields[layer]

    def values(self, layer: MapLayer, feature_id: int) -> dict[str, Any]:
        """Return a feature's values."""
        fields = self.fields(layer)
        with self._reading(layer) as source:
            if (feature := source.GetFeature(feature_id)) is None:
                raise MapTriageError("feature_gone", path=layer.path, value=feature_id)
            values = {field.name: _value(feature, index, field) for index, field in enumerate(fields)}
            source.ResetReading()  # A GeoPackage would otherwise stay locked against whoever edits it.
        return values

    @contextmanager
    def _reading(self, layer: MapLayer) -> Iterator[Any]:
        """Yield the OGR layer. GDAL either raises an exception or returns None, depending on a global setting."""
        if not layer.path.exists():
            raise MapTriageError("missing_file", path=layer.path)
        try:
            if self._datasets.get(layer) is None:
                address = f"/vsizip/{layer.path}" if layer.path.suffix.lower() == ".zip" else str(layer.path)
                is_given = layer.encoding.lower() not in ("", "system") and layer.path.suffix.lower() != ".gpkg"
                options = [f"ENCODING={layer.encoding}"] if is_given else []
                self._datasets[layer] = gdal.OpenEx(address, gdal.OF_VECTOR, open_options=options)
            yield self._datasets[layer].GetLayerByName(layer.name)
        except (RuntimeError, AttributeError, UnicodeError) as error:
            raise MapTriageError("unreadable_file", path=layer.path, cause=gdal.GetLastErrorMsg() or error) from error


def _value(feature: Any, index: int, field: MapField) -> Any:
    if not feature.IsFieldSetAndNotNull(index):
        return None
    if field.kind in ("date", "datetime"):  # OGR writes them as 2024/05/31 14:30:00+09.
        text = feature.GetFieldAsString(index).replace("/", "-").replace(" ", "T")
        return f"{text}:00" if field.kind == "datetime" and text[-3] in "+-" else text
    if field.kind == "boolean":
        return bool(feature.GetFieldAsInteger(index))
    return feature.GetField(index) if field.kind else feature.GetFieldAsString(index)
