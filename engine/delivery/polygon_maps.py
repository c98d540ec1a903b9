"""Delivering the polygon maps of a queue: checking the fields that are named, and writing and inspecting each copy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import MapTriageError
from ..files.atomic import writing
from ..options import ApplyOptions
from ..progress import Progress
from ..vectors import gdal_library
from ..vectors.attributes import LayerText
from ..vectors.gdal_library import GdalError
from ..vectors.gpkg_copy import copied_layer
from ..vectors.polygon_map import PolygonMap
from ..vectors.reading import crs_transformer, open_polygons
from .change_areas import ChangeAreas
from .change_layers import FeatureChange
from .corrected_copy import CopyWriter
from .corrected_features import CorrectedFeatures
from .feature_ids import IdSource
from .final_check import Inspection
from .losses import Layer, field_losses, geometry_losses
from .source_maps import SourcePolygonMap
from .specification import Specification

_NUMBERS = ("OFTInteger", "OFTInteger64", "OFTReal")


@dataclass(frozen=True)
class MapCopy:
    """A polygon map that is to be delivered.

    Attributes:
        source: What the class rasters say about it.
        polygons: The map.
        target: The final path of its corrected copy.
    """

    source: SourcePolygonMap
    polygons: PolygonMap
    target: Path

    @property
    def original(self) -> Layer:
        """The map's layer."""
        return Layer(self.polygons.layer.path, self.polygons.layer.name, self.polygons.layer.text)

    def losses(self, stage: Path) -> list[MapTriageError]:
        """Return what the copy in ``stage`` has lost of the map's fields, and of the geometries that it still has."""
        if not gdal_library.is_available():
            return []
        copy, name = Layer(stage / self.target.name, self.original.name), self.target.name
        with writing(self.target, GdalError):
            losses = field_losses(self.original, copy, name, compare_values=False, compare_types=True)
            if not any(before := self.original.special_geometries()):
                return losses
            with open_polygons(copy.path, copy.name) as (address, layer):
                fids = LayerText(copy.path).read(address, layer, columns=[], read_geometry=False, return_fids=True)[1]
            counts = [
                len((old - new).intersection(fids.tolist())) for old, new in zip(before, copy.special_geometries())
            ]
        return losses + geometry_losses(counts, name)

    def check_fields(self, options: ApplyOptions) -> None:
        """Refuse an id field or area field that the map lacks, or that cannot hold ids or areas."""
        layer, path = self.polygons.layer, self.polygons.path
        with open_polygons(layer.path, layer.name) as (address, name):
            info = layer.text.info(address, name)
        names = [layer.text.decoded(field) for field in info["fields"]]
        types = dict(zip(map(str.casefold, names), zip(info["ogr_types"], info["ogr_subtypes"])))
        for option, field, allowed in (
            ("id-field", options.id_field, (*_NUMBERS, "OFTString")),
            ("area-field", options.area_field, _NUMBERS),
        ):
            folded = field.casefold()
            is_key = option == "id-field" and folded == (info["fid_column"] or "fid").casefold()
            if not field or (is_key and folded not in types):
                continue
            if folded not in types:
                raise MapTriageError("no_such_field", path=path, field=field, option=option, fields=", ".join(names))
            is_class = folded in map(str.casefold, (self.polygons.field, *self.polygons.alias_fields))
            if types[folded][0] not in allowed or types[folded][1] == "OFSTBoolean" or is_class:
                raise MapTriageError("unsuitable_field", field=field, path=path, option=option)

    def old_ids(self, field: str) -> Iterator[Any]:
        """Yield the map's values in the id field."""
        layer = self.polygons.layer
        with open_polygons(layer.path, layer.name) as (address, name):
            stored = layer.text.info(address, name)["fields"]
            names = [item for item in stored if layer.text.decoded(item).casefold() == field.casefold()]
            for column in layer.text.read(address, name, columns=names, read_geometry=False)[3] if names else ():
                yield from column.tolist()

    def write(
        self,
        spec: Specification,
        areas: ChangeAreas,
        ids: IdSource,
        inspection: Inspection,
        stage: Path,
        progress: Progress,
    ) -> list[FeatureChange]:
        """Write the corrected copy into ``stage``, have it inspected, and return the changes to its features."""
        corrected, layer, path = spec.corrected, self.polygons.layer, stage / self.target.name
        sheets, codes = self.source.sheets, corrected.legend.codes
        gap = codes.index(self.source.gap_class) if self.source.gap_class in codes else None
        with copied_layer(layer, path, self.target) as copy:
            features = CorrectedFeatures(spec, self.polygons, sheets, gap, copy.is_multi, progress.part(0.1, 0.7))
            writer = CopyWriter(spec, self.polygons, sheets, copy, self.target, progress.part(0.7, 0.8))
            changes = writer.write(features, areas, ids)
            column = copy.columns.get(spec.options.id_field.casefold())
            new_ids = copy.values(column.name if column else copy.key)
        del features, writer
        progress.part(0.8, 1, "Checking the delivery").report(0)
        with open_polygons(path, layer.name) as (address, name):
            _, fids, wkb, _ = LayerText(path).read(address, name, columns=[], force_2d=True, return_fids=True)
        transformer = crs_transformer(layer.crs, corrected.mosaic.crs, layer.path, corrected.queue)

        def to_queue_crs(shapes: np.ndarray) -> np.ndarray:
            return shapely.transform(shapes, transformer.transform, interleaved=False) if transformer else shapes

        shapes, own_ids = shapely.from_wkb(wkb, on_invalid="fix"), [new_ids[fid] for fid in fids.tolist()]
        plane = spec.plane(sheets[0])
        inspection.inspect(path.name, shapes, own_ids, plane, lambda x: np.full(len(x), gap is None), to_queue_crs)
        return changes
