"""The table of suspected changes: ranking them, storing them as a layer, and serving them as units."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import shapely

from ..active_learning.repeats import APPEARANCE, WHOLE
from ..errors import MapTriageError
from ..files.atomic import signature
from ..geometry.gpkg_blob import blob_wkb
from ..geometry.polygons import Transform
from ..legend import Legend
from ..mosaic.map_features import Place
from ..progress import Progress
from ..queues.writing import UNIT_FEATURE_PREFIX
from ..store.queue_items import reading
from ..store.unit_features import STORED_AS
from ..vectors.writing import Columns, write_geopackage
from .regions import RegionSums

FILE = "suspected_changes.gpkg"
LAYER, FALLBACK_LAYER = "suspected_changes", "least_confirmed"
_COLOUR_SCALE, _FEATURE_SCALE = 0.6, 0.9
"""The differences in colour and in the main features at which two changes no longer look alike."""


@dataclass(frozen=True)
class SheetShift:
    """A large shift between one sheet of a map and its photo.

    Attributes:
        sheet: The name of the map's file.
        east: How far the map must move to the east to fit the photo. It is negative for the west.
        north: The same to the north.
        unit: ``m``, or ``px`` for a map without a CRS.
        pixels: The length of the shift in the photo's pixels.
    """

    sheet: str
    east: float
    north: float
    unit: str
    pixels: float


@dataclass
class Findings:
    """All that a check found.

    Attributes:
        changes: The suspected changes, likeliest first, as the columns ``geometry``, ``likelihood``, ``index`` and
            ``suggested`` (class indices), ``whole``, ``feature_id`` (-1 on a class raster), ``sheet`` and
            ``appearance``. If there are none, these are the least confirmed objects, and ``suggested`` is -1.
        unclear_classes: The names of the classes that the photo does not tell apart.
        shifts: The large shifts.
        notices: The code and the parameters of each warning about the map.
    """

    changes: Columns = field(default_factory=dict)
    unclear_classes: list[str] = field(default_factory=list)
    shifts: list[SheetShift] = field(default_factory=list)
    notices: list[tuple[str, dict[str, str]]] = field(default_factory=list)

    @property
    def suspected(self) -> int:
        """The number of suspected changes."""
        return int((self.changes["suggested"] >= 0).sum())

    def note(self, code: str, **params: object) -> None:
        """Add a warning, unless it is there already."""
        if (notice := (code, {name: str(value) for name, value in params.items()})) not in self.notices:
            self.notices.append(notice)

    def write(self, temporary: Path, target: Path, legend: Legend, crs: str | None, inputs: str) -> None:
        """Write the findings as a GeoPackage. ``inputs`` is the signature of what they come from."""
        changes, names = self.changes, np.array([*legend.names, None], object)
        columns = {
            "likelihood": changes["likelihood"],
            "class": np.array(legend.codes)[changes["index"]],
            "class_name": names[changes["index"]],
            "suggested": np.ma.masked_array(np.array(legend.codes)[changes["suggested"]], changes["suggested"] < 0),
            "suggested_name": names[changes["suggested"]],
            "extent": np.array(["part", "whole"], object)[changes["whole"].astype(int)],
            "feature_id": np.ma.masked_equal(changes["feature_id"], -1),
            "sheet": changes["sheet"],
            "geometry": changes["geometry"],
        }
        layers = {LAYER: ("MultiPolygon", {name: values[: self.suspected] for name, values in columns.items()})}
        layers |= {} if self.suspected else {FALLBACK_LAYER: ("MultiPolygon", columns)}
        record = {
            "check_signature": inputs,
            "legend": legend.to_json(),
            "format_version": 1,
            "unclear_classes": self.unclear_classes,
            "shifts": list(map(asdict, self.shifts)),
            "notices": self.notices,
            "appearance": changes["appearance"].tolist(),
            "digest": _digest(changes),
        }
        stored = {key: json.dumps(value, ensure_ascii=False) for key, value in record.items()}
        write_geopackage(temporary, target, layers, crs, stored)

    @classmethod
    def read(cls, path: Path, legend: Legend, inputs: str) -> Findings | None:
        """Return the findings in a file, or None unless it is unedited and comes from the same ``inputs``."""
        try:
            with reading(path) as connection:
                record = {
                    key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM maptriage")
                }
                if record["check_signature"] != inputs:
                    return None
                select = (
                    "SELECT likelihood, class, suggested, extent = 'whole', ifnull(feature_id, -1), sheet, geom FROM "
                )
                rows = connection.execute(select + LAYER).fetchall() or connection.execute(select + FALLBACK_LAYER)
                likelihood, mapped, suggested, whole, feature_id, sheet, blobs = zip(*rows)
            indices: dict[int | None, int] = {None: -1}
            indices.update((code, index) for index, code in enumerate(legend.codes))
            numbers = {"likelihood": likelihood, "whole": whole, "feature_id": feature_id, "sheet": sheet}
            numbers |= {"index": tuple(indices[x] for x in mapped), "suggested": tuple(indices[x] for x in suggested)}
            changes = {
                name: np.array(values) for name, values in {**numbers, "appearance": record["appearance"]}.items()
            }
            changes["geometry"] = shapely.from_wkb(np.array(list(map(blob_wkb, blobs)), object))
            shifts = [SheetShift(**shift) for shift in record["shifts"]]
            found = cls(changes, record["unclear_classes"], shifts, list(map(tuple, record["notices"])))
            return found if _digest(changes) == record["digest"] else None
        except (MapTriageError, KeyError, ValueError, TypeError, shapely.errors.GEOSException):
            return None


def _digest(changes: Columns) -> str:
    """Return a hash of the changes, which shows whether someone has edited their layer."""
    columns = [changes[name].tolist() for name in ("likelihood", "index", "suggested", "feature_id", "sheet")]
    return signature(columns, hashlib.sha256(shapely.get_coordinates(changes["geometry"]).tobytes()).hexdigest())


def appearance(sums: RegionSums, sizes: Mapping[str, int]) -> np.ndarray:
    """Return the features ``APPEARANCE`` of regions: their colour, and main components of their texture and form."""
    means, starts = sums.features / sums.pixels[:, None], dict(zip(sizes, np.cumsum([0, *sizes.values()])))
    colours = np.split(sums.colours / sums.pixels[:, None], 2, axis=1)[0][:, :3]
    others = means[:, [starts["texture"], starts["fine decoder"], starts["fine decoder"] + 1]]
    values = np.hstack([colours / _COLOUR_SCALE, others / _FEATURE_SCALE])
    return np.pad(values, ((0, 0), (0, len(APPEARANCE) - values.shape[1]))).round(2)


def ranked(tables: Sequence[Columns], fallback: int) -> Columns:
    """Join tables of changes, likeliest first. Objects without a suggestion stay only if there are no others."""
    changes = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    order = np.argsort(-changes["likelihood"], kind="stable")
    order = order[shapely.area(changes["geometry"][order]) > 0]
    suspected = order[changes["suggested"][order] >= 0]
    return {name: values[suspected if len(suspected) else order[:fallback]] for name, values in changes.items()}


@dataclass(frozen=True)
class ChangeUnits:
    """The suspected changes on one sheet as the source of its review units.

    Attributes:
        path: The map, which messages name.
        changes: The rows of ``Findings.changes`` that lie on the sheet.
        has_features: Whether the map is a polygon layer.
    """

    path: Path
    changes: Columns
    has_features: bool
    map = None

    def units_on(
        self, footprint: shapely.Polygon, crs: str | None, to_pixels: Transform, place: Place, progress: Progress
    ) -> Columns:
        """Return the units' columns. Each has an ``object_id`` of its own, since it is a change in itself."""
        changes = self.changes
        features = {WHOLE: changes["whole"], **dict(zip(APPEARANCE, changes["appearance"].T))}
        return {
            **{name: changes[name] for name in ("geometry", "likelihood", "index")},
            **({"feature_id": changes["feature_id"]} if self.has_features else {}),
            "object_id": np.arange(len(changes["index"])),
            **{UNIT_FEATURE_PREFIX + name: values.astype(STORED_AS) for name, values in features.items()},
        }
