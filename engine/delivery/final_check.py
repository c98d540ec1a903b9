"""The final check of the delivered polygons, and the files that record it."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import MapTriageError
from ..export.corrected_map import CorrectedMap
from ..files.atomic import signature
from ..files.paths import read_text
from ..options import ApplyOptions
from ..vectors.reading import polygonal
from .change_layers import id_column
from .coverage_faults import find_coverage_faults
from .feature_ids import is_missing
from .geopackage import write_layers
from .plane import Plane
from .smoothing import invalid_place
from .specification import Specification

FILES = PAGE, DATA, LAYER = "final_check.txt", "final_check.json", "final_check.gpkg"
FAULTS = {
    "invalid": "Invalid polygons",
    "gaps": "Gaps",
    "overlaps": "Overlaps",
    "unmatched_edges": "Edges without a neighbour's node",
    "too_small": "Polygons under the minimum area",
    "repeated_ids": "Repeated or missing ids",
}
"""Each kind of fault, with its name in the readable file."""
_LISTED = 100
_DATA_LIMIT_MB = 10


@dataclass(frozen=True)
class FinalCheck:
    """The result of the final check of a delivery's polygons.

    Attributes:
        passed: Whether no fault was found.
        features: The number of features that were checked.
        faults: The number of faults, which is the sum of the next six.
        invalid: The features whose geometry is invalid or missing.
        gaps: The areas inside the map that no feature covers. Nodata in a raster map is no gap.
        overlaps: The areas that several features cover.
        unmatched_edges: The places where a feature's vertex lies on an edge of a neighbour that lacks it.
        too_small: The polygons under ``min_area``.
        repeated_ids: The features whose ``id_field`` is empty, or the same as an earlier feature's.
        page: The check as text.
        data: The check as JSON.
        layer: The GeoPackage with a point at each fault.
    """

    passed: bool
    features: int
    faults: int
    invalid: int
    gaps: int
    overlaps: int
    unmatched_edges: int
    too_small: int
    repeated_ids: int
    page: Path
    data: Path
    layer: Path

    @classmethod
    def of(cls, features: int, counts: dict[str, int], folder: Path) -> FinalCheck:
        """Return the check of the delivery in ``folder``, from the number of faults of each kind."""
        total = sum(counts.values())
        paths = {"page": folder / PAGE, "data": folder / DATA, "layer": folder / LAYER}
        return cls(not total, features, total, **counts, **paths)  # type: ignore[arg-type]

    def summary(self) -> str:
        """Return the result in one line."""
        found = [f"{name.lower()} {getattr(self, kind):,}" for kind, name in FAULTS.items() if getattr(self, kind)]
        outcome = "passed" if self.passed else f"failed ({', '.join(found)})"
        return f"Final check of {self.features:,} features: {outcome}."


@dataclass(frozen=True)
class _Fault:
    kind: str
    file: str
    feature_id: Any
    place: shapely.Point | None
    area: float | None = None
    detail: str | None = None


class Inspection:
    """A collector that checks each set of delivered polygons, and then writes what it has found.

    Attributes:
        features: The number of features checked so far.
    """

    def __init__(self, spec: Specification) -> None:
        self._spec, self.features = spec, 0
        self._faults: list[_Fault] = []
        self._ids: set[Any] = set()

    @property
    def counts(self) -> dict[str, int]:
        """The number of faults of each kind."""
        counts = Counter(fault.kind for fault in self._faults)
        return {kind: counts[kind] for kind in FAULTS}

    def inspect(
        self,
        file: str,
        shapes: np.ndarray,
        ids: Sequence[Any],
        plane: Plane,
        is_gap: Callable[[np.ndarray], np.ndarray],
        to_queue_crs: Callable[[np.ndarray], np.ndarray] = lambda shapes: shapes,
    ) -> None:
        """Check the features of one coverage.

        Args:
            file: The name of their file.
            shapes: Their geometries as they are stored.
            ids: Their ids.
            plane: The pixel coordinates in which areas are measured.
            is_gap: Says of points in the queue's CRS that no feature covers whether one should.
            to_queue_crs: Converts geometries from the file's CRS.
        """
        self.features += len(shapes)

        def add(kind: str, owners: Sequence[int | None], found: Any, details: Sequence[str] = ()) -> None:
            found = to_queue_crs(np.array(found, object))
            areas = plane.ground_areas(plane.from_map(found)).tolist()
            places = shapely.point_on_surface(found)
            for number, (owner, place, area) in enumerate(zip(owners, places, areas)):
                detail = details[number] if details else None
                self._faults.append(
                    _Fault(kind, file, None if owner is None else ids[owner], place, area or None, detail)
                )

        invalid = np.flatnonzero(~shapely.is_valid(shapes) | shapely.is_empty(shapes)).tolist()
        has_points = shapely.get_num_coordinates(shapes) > 0
        places = [invalid_place(shapes[n]) if has_points[n] else None for n in invalid]
        reasons = [shapely.is_valid_reason(shapes[n]) if has_points[n] else "No geometry" for n in invalid]
        add("invalid", invalid, places, [reason.partition("[")[0] for reason in reasons])
        shapes = shapes.copy()
        shapes[invalid] = polygonal(shapes[invalid])
        is_single = shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON
        parts, owners = shapely.get_parts(shapes[~is_single], return_index=True)
        parts, owners = (
            np.append(shapes[is_single], parts),
            np.append(np.flatnonzero(is_single), np.flatnonzero(~is_single)[owners]),
        )
        parts, owners = parts[shapely.area(parts) > 0], owners[shapely.area(parts) > 0]
        faults = find_coverage_faults(parts, _pixel_size(parts, plane, to_queue_crs))
        gaps = faults.gaps[is_gap(shapely.get_coordinates(to_queue_crs(shapely.point_on_surface(faults.gaps))))]
        add("gaps", [None] * len(gaps), gaps)
        others = [f"With {', '.join(str(ids[owners[n]]) for n in own[1:])}" for _, own in faults.overlaps]
        add("overlaps", [owners[own[0]] for _, own in faults.overlaps], [x for x, _ in faults.overlaps], others)
        add("unmatched_edges", [owners[n] for _, n in faults.unmatched], [point for point, _ in faults.unmatched])
        if min_area := self._spec.options.min_area:
            small = plane.are_under(plane.from_map(to_queue_crs(parts)), min_area * (1 - 1e-6))
            add("too_small", owners[small].tolist(), parts[small])
        if self._spec.options.id_field:
            repeated = []
            for number, value in enumerate(ids):
                repeated += [number] * (is_missing(value) or value in self._ids)
                self._ids.add(value)
            add("repeated_ids", repeated, shapes[repeated])

    def write(self, stage: Path, folder: Path, losses: Sequence[MapTriageError], changes: dict[str, int]) -> None:
        """Write the three files into ``stage``. ``folder`` is their final place."""
        corrected, faults = self._spec.corrected, self._faults
        columns = {
            "fault": np.array([fault.kind for fault in faults], object),
            "feature_id": id_column([fault.feature_id for fault in faults]),
            "area": np.array([fault.area for fault in faults], float),
            "detail": np.array([fault.detail for fault in faults], object),
            "file": np.array([fault.file for fault in faults], object),
            "geometry": np.array([fault.place for fault in faults], object),
        }
        write_layers(corrected, stage / LAYER, folder / LAYER, {"faults": ("Point", columns)})
        specification = self._spec.options.specs().keys() - {"overwrite", "polygons", "dataset"}
        record = {
            "format_version": 1,
            "queue_id": corrected.info.queue_id,
            "corrections": _state(corrected),
            "specification": {name: getattr(self._spec.options, name) for name in sorted(specification)},
            "passed": not faults,
            "features": self.features,
            "faults": len(faults),
            **self.counts,
            "area_unit": corrected.info.area_unit,
            "feature_changes": changes,
            "losses": [{"code": loss.code, **loss.params, "message": str(loss)} for loss in losses],
        }
        (stage / DATA).write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")
        (stage / PAGE).write_text("\n".join(self._page(record, losses)) + "\n", encoding="utf-8")

    def _page(self, record: dict[str, Any], losses: Sequence[MapTriageError]) -> list[str]:
        options = self._spec.options
        lines = [f"Final check of {self.features:,} features: {'FAILED' if self._faults else 'passed'}", ""]
        unchecked = {"too_small": not options.min_area, "repeated_ids": not options.id_field}
        lines += [
            f"{name:<36}{'not asked for' if unchecked.get(x) else f'{record[x]:,}'}" for x, name in FAULTS.items()
        ]
        given = {name: ", ".join(x) if isinstance(x, tuple) else x for name, x in record["specification"].items() if x}
        lines += ["", "Specification", *(f"  {name.replace('_', '-')}: {value}" for name, value in given.items())]
        if changes := record["feature_changes"]:
            lines += ["", "Changed features", *(f"  {kind}: {count:,}" for kind, count in changes.items())]
        if losses:
            lines += ["", "What was lost", *(f"  {loss}" for loss in losses)]
        if self._faults:
            lines += ["", f"Faults (the first {_LISTED} at most; {LAYER} has them all)"]
        for fault in self._faults[:_LISTED]:
            facts = [fault.file, None if fault.feature_id is None else f"feature {fault.feature_id}", fault.detail]
            facts += [f"{fault.area:.4g} {record['area_unit']}"] if fault.area else []
            facts += [f"at {fault.place.x:.10g} {fault.place.y:.10g}"] if fault.place else []
            lines.append(f"  {FAULTS[fault.kind]}: {', '.join(filter(None, facts))}")
        return lines


def recorded_check(folder: Path, corrected: CorrectedMap) -> dict[str, Any] | None:
    """Return the ``specification``, ``features`` and ``faults`` of the final check in ``folder``.

    The result is None unless that check is readable, and is of this queue with its present corrections.
    """
    with suppress(MapTriageError, ValueError, KeyError, TypeError, OverflowError, RecursionError):
        stored = json.loads(read_text(folder / DATA, _DATA_LIMIT_MB))
        if (stored["queue_id"], stored["corrections"]) == (corrected.info.queue_id, _state(corrected)):
            options = ApplyOptions(**ApplyOptions.own(stored["specification"]))
            specification = {name: getattr(options, name) for name in ApplyOptions.own(stored["specification"])}
            return {
                "specification": specification,
                "features": int(stored["features"]),
                "faults": int(stored["faults"]),
            }
    return None


def _state(corrected: CorrectedMap) -> str:
    """Return a digest of the corrections in effect."""
    return signature([row.decision_id for row in corrected.corrections])


def _pixel_size(shapes: np.ndarray, plane: Plane, to_queue_crs: Callable[[np.ndarray], np.ndarray]) -> float:
    """Return the size of a pixel in the units of the shapes' CRS."""
    pixels = float(shapely.area(plane.from_map(to_queue_crs(shapes[:1]))).sum())
    return float((shapes[0].area / pixels) ** 0.5) if pixels > 0 else plane.pixel_size
