"""A land-cover map that is a polygon layer."""

from __future__ import annotations

import hashlib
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
"""The key, in the tags of a class raster, of the polygon map that it was drawn from."""


@dataclass(frozen=True)
class ProjectedFeatures:
    """The features that have a class and an area. The smallest comes first, and has the place where two overlap.

    ``rows`` are their positions in the layer, and ``indices`` their classes.
    """

    rows: np.ndarray
    indices: np.ndarray
    shapes: np.ndarray


class PolygonMap:
    """``field`` holds the class. ``twins`` are fields that say the same in other words, as a name beside a code."""

    def __init__(self, path: Path, name: str | None, chosen_field: str) -> None:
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
        self.twins = [name for name in self.labels if name != self.field and self._is_twin(name)]
        self.stem = path.stem if name in (None, path.stem) else f"{path.stem}_{_plain(self.layer.name)}"
        self._placed: dict[str | None, np.ndarray] = {}

    @cached_property
    def _areas(self) -> np.ndarray:
        return np.asarray(shapely.area(self.layer.shapes))

    def _is_twin(self, name: str) -> bool:
        pairs = {pair for pair in zip(self.labels[self.field], self.labels[name]) if pair[0] is not None}
        own, other = map(set, zip(*pairs))
        # Where no class recurs, any field of serial numbers would pass.
        recurs = len(pairs) < len(self.layer.ids) or "class" in name.casefold()
        return recurs and None not in other and len(own) == len(other) == len(pairs)

    @cached_property
    def digest(self) -> str:
        """Of the ids, outlines and classes. Other attributes may change while the map is reviewed."""
        digest = hashlib.sha256(self.layer.ids.tobytes())
        for wkb, label in zip(self.layer.wkb, self.labels[self.field]):
            digest.update((wkb or b"") + repr(label).encode())
        return digest.hexdigest()

    def indices(self, legend: Legend) -> np.ndarray:
        return class_indices(self.layer.values[self.field], legend, self.path)

    def placed(self, legend: Legend, crs: str | None, other: Path) -> ProjectedFeatures:
        """In ``crs``, which is that of the file ``other``."""
        if crs not in self._placed:
            self._placed[crs] = self.layer.shapes_in(crs, other)
        shapes, indices = self._placed[crs], self.indices(legend)
        rows = np.lexsort((self.layer.ids, self._areas))
        rows = rows[((indices != NO_CLASS) & (shapely.area(shapes) > 0))[rows]]
        return ProjectedFeatures(rows, indices[rows], shapes[rows])


def _plain(name: str) -> str:
    return "".join(letter if letter.isalnum() or letter in "-_ " else "_" for letter in name)[:60]
