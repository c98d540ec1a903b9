"""Writing all the vector files of a delivery: the polygons, their other format, the changes and the final check."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..progress import Progress
from . import final_check
from .change_areas import ChangeAreas
from .change_layers import FeatureChange, change_layers, count_changes
from .feature_ids import IdSource
from .final_check import Inspection
from .formats import SUFFIXES, export_layer, require_format
from .geopackage import write_layers
from .losses import Layer
from .polygon_maps import MapCopy
from .raster_map import check_new_fields, write_raster_map
from .source_maps import source_polygon_maps
from .specification import Specification


@dataclass(frozen=True)
class VectorFiles:
    """The vector files that a delivery is to have.

    Attributes:
        spec: The corrected map and the options.
        folder: The delivery's folder.
        copies: The polygon maps that the queue was built on, unless the polygons are turned off.
    """

    spec: Specification
    folder: Path
    copies: list[MapCopy]

    @classmethod
    def plan(cls, spec: Specification, folder: Path, moved_layers: list[str]) -> VectorFiles:
        """Open the polygon maps, some of which may be among ``moved_layers``, and refuse options that do not fit."""
        require_format(spec.options.format)
        copies = [
            MapCopy(source, source.open(moved_layers, spec.corrected.queue), folder / f"{source.stem}_corrected.gpkg")
            for source in (source_polygon_maps(spec.corrected) if spec.options.polygons else [])
        ]
        for copy in copies:
            copy.check_fields(spec.options)
        if not copies:
            check_new_fields(spec.options)
        return cls(spec, folder, copies)

    @property
    def polygons(self) -> list[Path]:
        """The GeoPackages of the corrected map."""
        return [copy.target for copy in self.copies] or [self.folder / "map.gpkg"] * self.spec.options.polygons

    @property
    def exports(self) -> list[Path]:
        """The same polygons in the other format that was asked for."""
        suffix = SUFFIXES.get(self.spec.options.format)
        return [path.with_suffix(suffix) for path in self.polygons] if suffix else []

    @property
    def changes(self) -> Path:
        """The GeoPackage of the changes."""
        return self.folder / "changes.gpkg"

    @property
    def targets(self) -> list[Path]:
        """The files that must not exist yet. A geodatabase is a folder, and is known by its file ``gdb``."""
        exports = [path / "gdb" if path.suffix == ".gdb" else path for path in self.exports]
        checks = [self.folder / name for name in final_check.FILES if self.polygons]
        return [*self.polygons, *exports, self.changes, *checks]

    def write(self, stage: Path, progress: Progress) -> dict[str, Any]:
        """Write the files into ``stage``, and return JSON values for the job's result."""
        spec, corrected = self.spec, self.spec.corrected
        old = {}
        for copy in self.copies:
            shapes = copy.polygons.projected(corrected.legend, corrected.mosaic.crs, corrected.queue).shapes
            old.update(dict.fromkeys(copy.source.sheets, shapes))
        areas, inspection = ChangeAreas(spec, old, progress.part(0, 0.2, "Tracing the changes")), Inspection(spec)
        features: list[FeatureChange] = []
        losses: list[MapTriageError] = []
        old_ids = (copy.old_ids(spec.options.id_field) for copy in self.copies if spec.options.id_field)
        ids = IdSource(chain.from_iterable(old_ids), corrected.info.queue_id)
        for copy, part in progress.part(0.2, 0.9).shares(self.copies):
            features += copy.write(spec, areas, ids, inspection, stage, part.part(0, 1, f"Writing {copy.target.name}"))
            losses += copy.losses(stage)
            has_new_edges = "added" in count_changes(features) and not spec.as_released
            if spec.options.simplify and not (spec.options.specification or has_new_edges):
                progress.warn(MapTriageError("copy_not_generalised", path=copy.polygons.path))
        for target in () if self.copies else self.polygons:
            tracing = progress.part(0.2, 0.9, "Tracing the polygons")
            features = write_raster_map(spec, areas, inspection, stage / target.name, target, tracing)
        originals: list[Layer | None] = [copy.original for copy in self.copies] if self.copies else [None]
        for (source, original, target), part in progress.part(0.9, 1).shares(
            list(zip(self.polygons, originals, self.exports))
        ):
            part.part(0, 1, f"Writing {target.name}").report(0)
            delivered = Layer(stage / source.name, original.name if original else None)
            losses += export_layer(delivered, original, stage, target)
        progress.part(1, 1, f"Writing {self.changes.name}").report(0)
        write_layers(corrected, stage / self.changes.name, self.changes, change_layers(spec, areas, features))
        facts: dict[str, Any] = {"changed_pixels": sum(change.pixels for change in areas.changes)}
        if self.polygons:
            inspection.write(stage, self.folder, losses, count_changes(features))
            facts |= {"features": inspection.features, "faults": inspection.counts}
            facts |= {"feature_changes": count_changes(features), "losses": list(map(str, losses))}
        for loss in losses:
            progress.warn(loss)
        if spec.not_squared:
            progress.warn(MapTriageError("not_squared", count=spec.not_squared))
        return facts
