"""The ``apply`` job, which exports the map with the reviewers' corrections applied."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..delivery.final_check import FinalCheck
from ..delivery.polygon_files import VectorFiles
from ..delivery.specification import Specification
from ..errors import MapTriageError
from ..export.corrected_map import CorrectedMap
from ..export.corrected_raster import write_corrected_raster
from ..export.training_chips import export_dataset, sheet_photos
from ..files.atomic import check_targets, signature
from ..files.output_set import OutputSet
from ..files.paths import AnyPath, AnyPaths, absolute, path_list, relative, unique_names
from ..options import ApplyOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings, open_raster
from ..store.history import events_in
from ..vectors.gpkg_copy import attribute_digest
from ..vectors.reading import is_vector
from .signatures import takes_options


@dataclass(frozen=True)
class ApplyResult:
    """The files that ``apply`` wrote, and how much the corrections changed.

    Attributes:
        rasters: The corrected class raster of each sheet.
        polygons: The corrected map as polygons, or None if they were turned off. For a queue that was built on polygon
            maps, this is the first of ``copies``.
        changes: The GeoPackage of the areas that differ from the original map.
        dataset: The folder of the training dataset, or None if none was asked for.
        corrections: The number of corrections in effect.
        changed_pixels: The number of pixels whose class differs from the original map.
        conflicts: The number of disagreements between reviewers.
        skipped: Whether the files were already up to date, so that nothing was written.
        copies: The corrected copy of each polygon map that the queue was built on.
        copy_layers: The name of the map's layer in each of ``copies``.
        copy_fields: The name of the class field in each of ``copies``.
        exports: The Shapefile or File Geodatabase of each GeoPackage of polygons, if that ``format`` was asked for.
        check: The final check of the polygons, or None if they were turned off or an earlier release wrote them.
        losses: A sentence for each thing that a file could not keep, such as a field's full name or a curve.
        feature_changes: The number of features by what happened to them: ``added``, ``removed``, ``reshaped``,
            ``reclassed``, ``edited`` or ``renumbered``. Kinds that do not occur are left out.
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
    copy_fields: list[str] = field(default_factory=list)
    exports: list[Path] = field(default_factory=list)
    check: FinalCheck | None = None
    losses: list[str] = field(default_factory=list)
    feature_changes: dict[str, int] = field(default_factory=dict)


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
    """Apply the corrections of all reviewers, and write the corrected map into a folder.

    The files are ``<stem>_corrected.tif`` for each sheet, the polygons in ``map.gpkg``, the changes in
    ``changes.gpkg``, and a check of the polygons in ``final_check.txt``, ``.json`` and ``.gpkg``. If the queue was
    built on a polygon map, a corrected copy of that map, ``<stem>_corrected.gpkg``, takes the place of ``map.gpkg``.
    Where corrections overlap, the later one takes priority. Drawn edges stay the vectors that were drawn, and
    neighbours share their nodes. The inputs are not changed.

    Args:
        queue: The queue file. The journals of all its reviewers are read.
        out: The folder to write into.
        classes: The queue's class rasters or polygon maps, if they have moved.
        image: The photo of each sheet, in the queue's order, if the photos have moved or the queue records none. Only
            the option ``dataset`` uses them.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The paths of the outputs, the final check, and counts of the corrections, changed pixels and conflicts.

    Raises:
        MapTriageError: An option is invalid or names a class or field that the map lacks, an input is missing or has
            changed since the queue was built, or the outputs cannot be written. Outputs that are out of date or were
            edited are replaced only with ``overwrite``.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, progress, folder = ApplyOptions(**options), Progress.of(feedback), absolute(out)
    with gdal_settings():
        moved_layers = [str(path) for path in path_list(classes) if is_vector(str(path))]
        moved_rasters = [path for path in path_list(classes) if str(path) not in moved_layers]
        corrected = CorrectedMap(absolute(queue), moved_rasters, progress.part(0, 0.05))
        vectors = VectorFiles.plan(Specification(corrected, settings), folder, moved_layers)
        plan = _plan(corrected, folder, vectors, image, settings)
        run_signature = _signature(corrected, plan, folder, settings)
        inputs = [*corrected.files, *plan.photos, *(copy.polygons.path for copy in vectors.copies)]
        sources, revision = _photo_files(plan.photos), "non-zero fill" if corrected.has_irregular_shapes() else ""
        outputs = OutputSet(folder, "apply", run_signature, settings.overwrite, inputs, sources, revision)
        if conflicts := len(corrected.conflicts()):
            progress.warn(MapTriageError("conflicts", count=conflicts))
        if off_map := corrected.count_off_map():
            progress.warn(MapTriageError("stray_corrections", path=corrected.queue, count=off_map))
        if not outputs.finished:
            with outputs.staged([*plan.rasters, *vectors.targets]) as stage:
                _export(corrected, plan, stage, run_signature, settings, progress)
                outputs.facts = vectors.write(stage, progress.part(0.3, 0.98))
                progress.report(0.99)
    facts = outputs.facts
    check = FinalCheck.of(facts["features"], facts["faults"], folder) if "faults" in facts else None
    if check and check.faults:
        progress.warn(MapTriageError("final_check_failed", count=check.faults, path=check.page))
    progress.finish()
    return ApplyResult(
        rasters=plan.rasters,
        polygons=next(iter(vectors.polygons), None),
        changes=vectors.changes,
        dataset=folder / "dataset" if settings.dataset else None,
        corrections=len(corrected.corrections),
        changed_pixels=facts["changed_pixels"],
        conflicts=conflicts,
        skipped=outputs.finished,
        copies=[copy.target for copy in vectors.copies],
        copy_layers=[copy.polygons.layer.name for copy in vectors.copies],
        copy_fields=[copy.polygons.field for copy in vectors.copies],
        exports=vectors.exports,
        check=check,
        losses=facts.get("losses", []),
        feature_changes=facts.get("feature_changes", {}),
    )


@dataclass(frozen=True)
class _Plan:
    """The final paths of the outputs, and the inputs that they need besides the corrected map.

    Attributes:
        stems: Each sheet's base file name.
        photos: Each sheet's photo if a dataset is exported, and otherwise empty.
    """

    stems: list[str]
    photos: list[Path]
    rasters: list[Path]
    vectors: VectorFiles


def _plan(
    corrected: CorrectedMap, folder: Path, vectors: VectorFiles, image: AnyPaths | None, settings: ApplyOptions
) -> _Plan:
    """Find the photos that are needed, and name the rasters."""
    stems = [Path(record.classes).stem.removesuffix("_classes") for record in corrected.info.sources]
    unique_names(zip(stems, (sheet.classes for sheet in corrected.mosaic.sheets)))
    photos = sheet_photos(corrected, path_list(image)) if settings.dataset else []
    rasters = [folder / f"{stem}_corrected.tif" for stem in stems]
    check_targets(rasters, corrected.files, (".tif",))
    return _Plan(stems, photos, rasters, vectors)


def _signature(corrected: CorrectedMap, plan: _Plan, folder: Path, settings: ApplyOptions) -> str:
    """Return a digest of the inputs and settings, which shows whether existing outputs are up to date."""
    decision_ids = [row.decision_id for row in (*corrected.decisions, *events_in(corrected.rows, "attributes"))]
    photos = [(relative(photo, folder), photo.exists() and photo.stat().st_size) for photo in plan.photos]
    attributes = [attribute_digest(copy.polygons.layer) for copy in plan.vectors.copies]
    return signature(corrected.info.queue_id, decision_ids, photos, settings.without("overwrite"), *attributes)


def _photo_files(photos: list[Path]) -> list[Path]:
    """Return the files that hold the photos' pixels, such as the sources of a VRT, without overviews and statistics."""
    files: list[Path] = []
    for photo in photos:
        with suppress(MapTriageError), open_raster(photo) as dataset:
            files += (Path(name) for name in dataset.files if not name.endswith((".ovr", ".aux.xml")))
    return [path for path in files if path.is_file()]


def _export(
    corrected: CorrectedMap, plan: _Plan, stage: Path, run_signature: str, settings: ApplyOptions, progress: Progress
) -> None:
    """Write the dataset and the rasters into the staging folder ``stage``."""
    if settings.dataset:
        exporting = progress.part(0.05, 0.15, "Exporting the dataset")
        export_dataset(corrected, plan.stems, plan.photos, stage / "dataset", exporting)
    for (index, target), part in progress.part(0.15, 0.3).shares(list(enumerate(plan.rasters))):
        writing = part.part(0, 1, f"Writing {target.name}")
        write_corrected_raster(corrected, index, stage / target.name, target, run_signature, writing)
