"""The inputs of one check: reading the map, matching it with the photos and a model, and keeping what is up to date."""

from __future__ import annotations

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely

from ..errors import MapTriageError
from ..external.ingest import ExternalMapImport
from ..external.queue_inputs import QueueInputs
from ..files.atomic import check_targets, signature, staging_dir, writing
from ..files.paths import relative
from ..inference.devices import Device, keep_freed_memory
from ..legend import Legend
from ..models.save_load import load_model
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet
from ..options.checking import CheckOptions
from ..progress import Progress
from ..rasters.reading import read_tags
from ..rasters.tags import Tags
from ..rasters.writing import is_whole
from ..store.overwrite_guard import protect_rasters
from ..teaching.photos import TeachingPhotos, open_photos
from ..teaching.session import TeachingSession
from ..vectors.polygon_map import PolygonMap
from .checker import Checker
from .map_objects import MapSheet
from .model_opinion import Mixture, ModelOpinions
from .photo_mosaic import mosaic_vrt
from .risk_rasters import RASTER_KINDS, RasterFile
from .sheet_photos import on_sheets, photos_under, subdivision
from .suspects import FILE, ChangeUnits, Findings

_COVERED = 0.995
"""The share of a sheet from which one photo is enough to show under it."""
_METHOD = 2
"""The version of the method. It is part of the signature, so that older findings do not count as up to date."""


class CheckedMap:
    """A map with its photos. The constructor reads and checks the map and the model, and writes nothing.

    Args:
        maps: The class rasters or polygon layers.
        inputs: The photos, the legend and the crosswalk.
        model: The model that gives a second opinion, or None.
        queue: The path of the queue. The other outputs go beside it.
        options: The job's options.
        progress: Receives progress and warnings.

    Attributes:
        classes: The final path of each sheet's class raster.
        layer: The path of the layer of suspected changes.
    """

    def __init__(
        self,
        maps: list[str],
        inputs: QueueInputs,
        model: str | None,
        queue: Path,
        options: CheckOptions,
        progress: Progress,
    ) -> None:
        self._options, self.layer = options, queue.with_name(FILE)
        progress.part(0, 0, "Loading the model" if model else "").report(0)
        loaded = load_model(model) if model else None
        read = replace(inputs, photos=[], model=(loaded.folder, loaded.legend) if loaded else None)
        read.add_maps(maps, options, progress)
        for path in read.probabilities:
            raise MapTriageError("check_needs_classes", path=path)
        # A polygon layer gets a sheet on each photo, and a class raster keeps its own grid.
        read.photos, unranked = inputs.photos if read.need_deriving else [], replace(options, policy="boundary")
        self._imported = imported = ExternalMapImport(read, queue, unranked, progress, options.gaps)
        self._plans, self.classes = imported.plans, imported.classes
        self._under = photos_under(self._plans, inputs.photos, progress)
        self._targets = [{x: imported.folder / f"{plan.stem}_{x}.tif" for x in RASTER_KINDS} for plan in self._plans]
        sources = [*imported.input_paths, *inputs.photos]
        check_targets([queue, self.layer], sources, (".gpkg",))
        check_targets([path for own in self._targets for path in own.values()], sources, (".tif",))
        self._warn_of_unchecked_features(progress)
        self._model = None
        if model and loaded:
            self._model = options.for_model(model, len(loaded.card.bands)), loaded.hash, Mixture(imported.pairs)

    def _warn_of_unchecked_features(self, progress: Progress) -> None:
        for layer in dict.fromkeys(plan.source for plan in self._plans if isinstance(plan.source, PolygonMap)):
            total, shown = len(layer.projected(self._imported.legend, None, layer.path).rows), set[int]()
            if count := len(layer.layer.ids) - total - sum(layer.fill_counts.values()):
                progress.warn(
                    MapTriageError("features_blank", path=layer.path, count=count, total=len(layer.layer.ids))
                )
            for grid in (plan.grid for plan in self._plans if plan.source is layer):
                placed = layer.projected(self._imported.legend, grid.crs.to_wkt() if grid.crs else None, layer.path)
                shown.update(placed.rows[shapely.intersects(shapely.envelope(placed.shapes), grid.outline())].tolist())
            if len(shown) < total:
                progress.warn(
                    MapTriageError("features_unchecked", path=layer.path, count=total - len(shown), total=total)
                )

    @contextmanager
    def sheets(
        self, progress: Progress, kept_features: Path | None = None
    ) -> Iterator[tuple[list[Sheet], dict[Path, Path], Findings]]:
        """Check the map unless its findings are up to date, and yield the queue's sheets, new files and findings.

        The second value maps each temporary file to its final path, as in ``ExternalMapImport.sheets``.
        ``kept_features`` is a folder in which the features of the same photos are kept from one check to the next.
        """
        paths = list(dict.fromkeys(item.path for under in self._under for item in under))
        legend, reading = self._imported.legend, progress.part(0, 0.03)
        with (
            # The map comes first, because its rasters fill the rest of the progress that the constructor was given.
            self._imported.sheets(by_feature=False) as (sheets, temporaries),
            open_photos(paths, None, self._options.for_photos(), reading, resample=False) as photos,
            staging_dir(self._imported.folder) as stage,
        ):
            temporaries = dict(temporaries)
            sheets = [
                replace(x, photo=self._shown_photo(n, stage, temporaries, progress)) for n, x in enumerate(sheets)
            ]
            wanted, files = self._signature(sheets, photos), self._targets
            findings = Findings.read(self.layer, legend, wanted) if self._rasters_are_current(wanted) else None
            if findings is None:
                self._require_replaceable(wanted)
                files = [{kind: stage / path.name for kind, path in own.items()} for own in self._targets]
                mosaic = Mosaic(sheets)
                with TemporaryDirectory(dir=stage) as scratch:
                    checker = self._checker(mosaic, photos, stage, wanted, Path(scratch), progress.part(0.03, 0.08))
                    findings = checker.run(Path(scratch), kept_features, progress.part(0.08, 1))
                findings.write(stage / FILE, self.layer, legend, mosaic.crs, wanted)
                targets = [self.layer, *(path for own in self._targets for path in own.values())]
                temporaries.update({stage / path.name: path for path in targets})
            for code, params in findings.notices:
                progress.warn(MapTriageError(code, **params))
            finished = [
                replace(sheet, **own, features=self._units(findings, index), derived_from=wanted)  # type: ignore[arg-type]
                for index, (sheet, own) in enumerate(zip(sheets, files))
            ]
            yield finished, temporaries, findings

    def _shown_photo(self, index: int, stage: Path, temporaries: dict[Path, Path], progress: Progress) -> Path | None:
        """Return the photo that the dock shows under a sheet. For several it is a VRT, which joins ``temporaries``."""
        under, plan, folder = self._under[index], self._plans[index], self._imported.folder
        if len(under) < 2 or under[0].share > _COVERED:
            return under[0].path if under else None
        content, target = mosaic_vrt([item.path for item in under], folder), folder / f"{plan.stem}_photo.vrt"
        if content is None:
            progress.warn(MapTriageError("one_photo_shown", path=plan.path, other=under[0].path))
            return under[0].path
        with writing(target):
            if not (target.exists() and target.read_bytes() == content):
                (stage / target.name).write_bytes(content)
                temporaries[stage / target.name] = target
        return target

    def _units(self, findings: Findings, index: int) -> ChangeUnits:
        own, plan = np.flatnonzero(findings.changes["sheet"] == index), self._plans[index]
        changes = {name: values[own] for name, values in findings.changes.items()}
        return ChangeUnits(plan.path, changes, isinstance(plan.source, PolygonMap))

    def _signature(self, sheets: Sequence[Sheet], photos: TeachingPhotos) -> str:
        """Return a hash of all that the findings depend on."""
        shown = {item.path: (item.stats.digest, item.reader.photo.full_scale) for item in photos.items}
        model = self._model and (self._model[1], self._model[2].pairs.tolist())
        maps = [(sheet.derived_from, [shown[item.path] for item in own]) for sheet, own in zip(sheets, self._under)]
        return signature(_METHOD, maps, model, self._options.min_change, self._imported.gap_class)

    def _rasters_are_current(self, wanted: str) -> bool:
        return all(_has_signature(path, wanted) for own in self._targets for path in own.values())

    def _require_replaceable(self, wanted: str) -> None:
        """Refuse to replace rasters from other inputs without ``overwrite``, or if a review depends on them."""
        rasters = [path for own in self._targets for path in own.values() if path.exists()]
        others = [path for path in rasters if not _has_signature(path, wanted)]
        protect_rasters(others)
        others += (
            [self.layer] if self.layer.exists() and not Findings.read(self.layer, self._imported.legend, wanted) else []
        )
        if others and not self._options.overwrite:
            raise MapTriageError("output_exists", path=others[0])

    def _checker(
        self, mosaic: Mosaic, photos: TeachingPhotos, stage: Path, wanted: str, scratch: Path, progress: Progress
    ) -> Checker:
        """Survey the photos, load the model, and return the checker."""
        legend, gap = self._imported.legend, self._imported.gap_class
        shown = [(index, plan, under) for index, (plan, under) in enumerate(zip(self._plans, self._under)) if under]
        sheets = [
            MapSheet(x, plan.source if isinstance(plan.source, PolygonMap) else None, subdivision(under))
            for x, plan, under in shown
        ]
        placed = on_sheets(photos, [(plan.grid, under) for _, plan, under in shown])
        keep_freed_memory()
        device, model = Device.choose(self._options, progress), None
        cache = TeachingSession.of(placed, None, device, progress.part(0, 1, "Computing the features"), 0).features
        if self._model:
            opinions = ModelOpinions(self._model[0], scratch, progress.part(1, 1))
            model = opinions, self._model[2], [[item.path for item in under] for *_, under in shown]
        files = [
            {
                kind: RasterFile(stage / path.name, path, self._tags(sheet, kind, own, wanted, legend))
                for kind, path in own.items()
            }
            for sheet, own in zip(mosaic.sheets, self._targets)
        ]
        maps, gap_index = [plan.path for plan in self._plans], None if gap is None else legend.codes.index(gap)
        return Checker(mosaic, maps, sheets, cache, files, gap_index, self._options.min_change, model)

    def _tags(self, sheet: Sheet, kind: str, targets: dict[str, Path], wanted: str, legend: Legend) -> Tags:
        """Return the tags of one of a sheet's rasters. They share the class raster's run id, if that has one."""
        files = {name: relative(path, self._imported.folder) for name, path in targets.items()}
        run_id, model = (
            sheet.run_id or str(uuid.UUID(wanted[:32], version=4)),
            self._model[1] if self._model else "none",
        )
        return Tags(kind, run_id, wanted, legend, str(sheet.photo or "none"), model, {}, files)


def _has_signature(path: Path, wanted: str) -> bool:
    with suppress(MapTriageError):
        tags = read_tags(path)
        return bool(tags and tags.signature == wanted and is_whole(path))
    return False
