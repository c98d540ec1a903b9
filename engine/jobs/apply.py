"""The ``apply`` job."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..export.changes import Change, find_changes
from ..export.corrected_map import CorrectedMap
from ..export.corrected_vector import SourcePolygonMap, source_polygon_maps, write_copy
from ..export.polygons import polygonize_sheet
from ..export.training_chips import export_dataset
from ..files.atomic import check_targets, signature
from ..files.output_set import OutputSet
from ..files.paths import AnyPath, AnyPaths, absolute, path_list, relative, unique_names
from ..legend import NO_CLASS
from ..mosaic.reader import BLOCK_SIDE, open_mosaic_sheet
from ..options import ApplyOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings, read_tags
from ..rasters.tags import Tags
from ..rasters.writing import Bands, new_raster
from ..store.overwrite_guard import protect_rasters
from ..vectors.gpkg_edit import attribute_digest
from ..vectors.reading import is_vector
from ..vectors.writing import Columns, write_geopackage
from .signatures import takes_options


@dataclass(frozen=True)
class ApplyResult:
    """``copies`` are the corrected polygon maps, if the queue was built on such. ``polygons`` is then the first.

    ``copy_layers`` has the name of the map's layer in each.
    """

    rasters: list[Path]
    polygons: Path | None
    changes: Path
    dataset: Path | None
    corrections: int
    changed_pixels: int
    conflicts: int
    skipped: bool
    copies: list[Path] = field(default_factory=list)
    copy_layers: list[str] = field(default_factory=list)


@takes_options(ApplyOptions)
def apply(
    queue: AnyPath,
    out: AnyPath,
    *,
    classes: AnyPaths | None = None,
    image: AnyPaths | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> ApplyResult:
    """Write the corrected map into the folder ``out``: a raster per sheet, polygons, and a layer of the changes.

    For a polygon map, the polygons are a corrected copy of it. ``classes`` and ``image`` name maps and photos that
    have moved. ``options`` are the flags of ``maptriage apply``, with underscores.
    """
    settings, progress, folder = ApplyOptions(**options), Progress.of(feedback), absolute(out)
    with gdal_settings():
        layers = [str(path) for path in path_list(classes) if is_vector(str(path))]
        moved = [path for path in path_list(classes) if str(path) not in layers]
        reviewed = CorrectedMap(absolute(queue), moved, progress.part(0, 0.05))
        maps = {
            folder / f"{x.stem}_corrected.gpkg": (x.open(layers, reviewed.queue), x)
            for x in _origins(reviewed, settings, progress)
        }
        stems = [Path(source.classes).stem.removesuffix("_classes") for source in reviewed.info.sources]
        unique_names(zip(stems, (sheet.classes for sheet in reviewed.mosaic.sheets)))
        photos = _photos(reviewed, path_list(image)) if settings.dataset else []
        rasters = [folder / f"{stem}_corrected.tif" for stem in stems]
        polygons, changes = (
            next(iter(maps), folder / "map.gpkg") if settings.polygons else None,
            folder / "changes.gpkg",
        )
        check_targets(rasters, reviewed.files, (".tif",))
        decided = [row.decision_id for row in reviewed.decisions]
        pictures = [(relative(photo, folder), photo.exists() and photo.stat().st_size) for photo in photos]
        originals, attributes = (
            [x.path for x, _ in maps.values()],
            [attribute_digest(x.layer) for x, _ in maps.values()],
        )
        wanted = signature(reviewed.info.queue_id, decided, pictures, settings.without("overwrite"), *attributes)
        bundle = OutputSet(folder, "apply", wanted, settings.overwrite, [*reviewed.files, *photos, *originals])
        if conflicts := len(reviewed.conflicts()):
            progress.warn(MapTriageError("conflicts", count=conflicts))
        if strays := reviewed.strays():
            progress.warn(MapTriageError("stray_corrections", path=reviewed.queue, count=strays))
        if not bundle.finished:
            protect_rasters(path for path in rasters if path.exists())
            with bundle.staged(filter(None, [*rasters, polygons, *maps, changes])) as stage:
                if settings.dataset:
                    exporting = progress.part(0.05, 0.15, "Exporting the dataset")
                    export_dataset(reviewed, stems, photos, stage / "dataset", exporting)
                for (index, target), part in progress.part(0.15, 0.35).shares(list(enumerate(rasters))):
                    writing = part.part(0, 1, f"Writing {target.name}")
                    _write_raster(reviewed, index, stage / target.name, target, wanted, writing)
                found = find_changes(reviewed, True, progress.part(0.35, 0.5, "Tracing the changes"))
                _write_layer(reviewed, stage, changes, _change_columns(reviewed, found))
                for (target, (original, origin)), part in progress.part(0.5, 0.98).shares(list(maps.items())):
                    draft, writing = stage / target.name, part.part(0, 1, f"Writing {target.name}")
                    write_copy(reviewed, original, origin.sheets, settings.min_area, draft, target, writing)
                if polygons and not maps:
                    tracing = progress.part(0.5, 0.98, "Tracing the polygons")
                    _write_layer(reviewed, stage, polygons, _polygon_columns(reviewed, settings, tracing))
                bundle.facts["changed_pixels"] = sum(change.pixels for change in found)
                progress.report(0.99)
    progress.finish()
    dataset = folder / "dataset" if settings.dataset else None
    counts = len(reviewed.fixes), bundle.facts["changed_pixels"], conflicts
    names = [original.layer.name for original, _ in maps.values()]
    return ApplyResult(rasters, polygons, changes, dataset, *counts, bundle.finished, list(maps), names)


def _origins(reviewed: CorrectedMap, options: ApplyOptions, progress: Progress) -> list[SourcePolygonMap]:
    found = source_polygon_maps(reviewed) if options.polygons else []
    if found and options.simplify:
        progress.warn(MapTriageError("copy_not_generalised", path=found[0].path))
    return found


def _photos(reviewed: CorrectedMap, given: list[Path]) -> list[Path]:
    sheets = reviewed.mosaic.sheets
    if given and len(given) != len(sheets):
        raise MapTriageError("pair_count", option="image", count=len(given), sheets=len(sheets))
    for sheet in [] if given else sheets:
        if not sheet.photo or not sheet.photo.exists():
            raise MapTriageError("no_photo", path=sheet.classes)
    return given or [sheet.photo for sheet in sheets if sheet.photo]


def _write_raster(
    reviewed: CorrectedMap, index: int, draft: Path, target: Path, wanted: str, progress: Progress
) -> None:
    """Pixels that no correction changed keep their very value, even if it is an alias."""
    legend, sheet, corrector = reviewed.legend, reviewed.mosaic.sheets[index], reviewed.corrector(index)
    bands = Bands.of_classes("class", legend)
    aliases = {alias: (*item.rgb, 255) for item in legend.classes for alias in item.aliases}
    bands = replace(bands, colors={**aliases, **bands.colors})
    if max(aliases, default=0) >= 255:
        bands = replace(bands, dtype="uint16", nodata=65535)
    original = read_tags(sheet.classes)
    files = {"photo": relative(sheet.photo, target.parent)} if sheet.photo else {}
    settings = {"queue_id": reviewed.info.queue_id, "corrected_run_id": original and original.run_id}
    model_hash = original.model_hash if original else "none"
    tags = Tags("classes", str(uuid.uuid4()), wanted, legend, str(sheet.photo or "none"), model_hash, settings, files)
    codes = np.array(legend.codes)
    with (
        open_mosaic_sheet(reviewed.mosaic, index) as owned,
        new_raster(draft, target, sheet.grid, bands, tags.encode(), BLOCK_SIDE) as writer,
    ):
        for window in progress.over(owned.windows()):
            indices, authors = corrector(window, owned.raster.read(window))
            valid = indices != NO_CLASS
            values = np.where(valid, owned.raster.values(window), 0).astype(np.uint16)
            values[authors >= 0] = codes[indices[authors >= 0]]
            writer.write(window, values, valid)


def _write_layer(reviewed: CorrectedMap, stage: Path, target: Path, columns: Columns | Iterator[Columns]) -> None:
    info = reviewed.info
    record = {"kind": target.stem, "queue_id": info.queue_id, "legend": info.legend.to_json(), "format_version": 1}
    values = {key: json.dumps(value) for key, value in {**record, "area_unit": info.area_unit}.items()}
    write_geopackage(stage / target.name, target, {target.stem: ("Polygon", columns)}, reviewed.mosaic.crs, values)


def _change_columns(reviewed: CorrectedMap, changes: Sequence[Change]) -> Columns:
    rows = [reviewed.fixes[change.fix] for change in changes]
    columns = {}
    for name, codes in (("old", [x.old_class for x in changes]), ("new", [row.new_class or 0 for row in rows])):
        columns[f"{name}_class"] = np.array(codes, np.int64)
        columns[f"{name}_name"] = np.array([reviewed.legend.name_of(code) for code in codes], object)
    for name, dtype in (("pixels", np.int64), ("area", float), ("geometry", object)):
        columns[name] = np.array([getattr(change, name) for change in changes], dtype)
    for name in ("reviewer", "time", "kind", "note", "decision_id"):
        columns[name] = np.array([getattr(row, name) for row in rows], object)
    for name in ("unit_id", "point_id"):
        columns[name] = np.ma.masked_equal(np.array([getattr(row, name) or 0 for row in rows], np.int64), 0)
    return columns


def _polygon_columns(reviewed: CorrectedMap, options: ApplyOptions, progress: Progress) -> Iterator[Columns]:
    legend = reviewed.legend
    for index, part in progress.shares(range(len(reviewed.mosaic.sheets))):
        with open_mosaic_sheet(reviewed.mosaic, index) as owned:
            for lot in polygonize_sheet(owned, reviewed.corrector(index), options, part):
                indices = lot.pop("index")
                yield {
                    "class": np.array(legend.codes)[indices],
                    "class_name": np.array(legend.names, object)[indices],
                    **lot,
                    "source": np.full(len(indices), owned.sheet.classes.name, object),
                }
