"""Reading a land-cover map that is stored as a polygon layer."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from .class_fields import USUAL_FIELDS, class_field, class_indices, label_of
from .reading import PolygonLayer, read_polygons

MAX_FEATURES = 2_000_000
MAP_FILE = "map"
"""The key under which a class raster's tags describe the polygon map that it was rasterized from."""


@dataclass(frozen=True)
class ProjectedFeatures:
    """The features of a polygon map that have a class and an area, projected into one CRS.

    They are sorted from small to large. Where two overlap, the earlier one takes priority.

    Attributes:
        rows: Each feature's position in the layer.
        indices: Each feature's class, as an index into the legend.
        shapes: Each feature's polygon.
    """

    rows: np.ndarray
    indices: np.ndarray
    shapes: np.ndarray


class PolygonMap:
    """A land-cover map that is a polygon layer with a class field, read into memory.

    Args:
        path: The vector file.
        name: The layer's name, or None for the file's only polygon layer.
        chosen_field: The name of the class field, or an empty string to detect it.

    Attributes:
        layer: The features.
        field: The name of the class field.
        alias_fields: Other fields that match the class field one to one, such as a class name beside a class code.
        labels: The values of the class field and of possible alias fields, by field, normalised by ``label_of``.
        stem: The base name for files that are made from the map.
    """

    def __init__(
        self, path: Path, name: str | None, chosen_field: str, encoding: str = "", nodata: Sequence[str] = ()
    ) -> None:
        self.encoding, self.nodata = encoding, tuple(nodata)
        self.path, self.field = path, ""

        def fields(names: list[str]) -> list[str]:
            found = class_field(names, chosen_field)
            if found is None:
                raise MapTriageError("which_class_field", path=path, fields=", ".join(names) or "none")
            self.field = found
            stem = found.casefold().removesuffix("_code").removesuffix("_name")
            usual = {*USUAL_FIELDS, stem, f"{stem}_name", f"{stem}_code"}
            return [name for name in names if name == found or name.casefold() in usual]

        too_many = MapTriageError("too_many_features", path=path, limit=MAX_FEATURES)
        self.layer: PolygonLayer = read_polygons(path, name, MAX_FEATURES, too_many, fields)
        self.labels = {name: [label_of(x) for x in values] for name, values in self.layer.values.items()}
        if not any(x is not None and area for x, area in zip(self.labels.get(self.field, ()), self._areas)):
            raise MapTriageError("empty_map", path=path)
        self.alias_fields = [name for name in self.labels if name != self.field and self._matches_class_field(name)]
        self.stem = path.stem if name in (None, path.stem) else f"{path.stem}_{_safe_file_name(self.layer.name)}"
        self._shapes_by_crs: dict[str | None, np.ndarray] = {}

    @cached_property
    def _areas(self) -> np.ndarray:
        return np.asarray(shapely.area(self.layer.shapes))

    def _matches_class_field(self, name: str) -> bool:
        """Return whether the values of the field ``name`` correspond one to one to those of the class field."""
        pairs = {pair for pair in zip(self.labels[self.field], self.labels[name]) if pair[0] is not None}
        own, other = map(set, zip(*pairs))
        # If every feature has a different class, any field of serial numbers would match, so the name must fit too.
        recurs = len(pairs) < len(self.layer.ids) or "class" in name.casefold()
        return recurs and None not in other and len(own) == len(other) == len(pairs)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the feature ids, geometries and classes. Other attributes may change during a review."""
        digest = hashlib.sha256(self.layer.ids.tobytes())
        for wkb, label in zip(self.layer.wkb, self.labels[self.field]):
            digest.update((wkb or b"") + repr(label).encode())
        return digest.hexdigest()

    def indices(self, legend: Legend) -> np.ndarray:
        """Return each feature's class as an index into the legend, or ``NO_CLASS`` if it has none."""
        return class_indices(self.layer.values[self.field], legend, self.path)

    def projected(self, legend: Legend, crs: str | None, other: Path) -> ProjectedFeatures:
        """Return the features projected into ``crs``. ``other`` is the file with that CRS, for error messages."""
        if crs not in self._shapes_by_crs:
            self._shapes_by_crs[crs] = self.layer.shapes_in(crs, other)
        shapes, indices = self._shapes_by_crs[crs], self.indices(legend)
        rows = np.lexsort((self.layer.ids, self._areas))
        rows = rows[((indices != NO_CLASS) & (shapely.area(shapes) > 0))[rows]]
        return ProjectedFeatures(rows, indices[rows], shapes[rows])


def _safe_file_name(name: str) -> str:
    return "".join(letter if letter.isalnum() or letter in "-_ " else "_" for letter in name)[:60]
