"""From maps and probabilities made elsewhere to the sheets of a queue."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..files.atomic import check_targets, require_room, staging_dir
from ..files.paths import AnyPath, AnyPaths, absolute, unique_names
from ..legend import Legend
from ..mosaic.map_features import MapFeatures
from ..mosaic.mosaic import require_alike
from ..mosaic.sheets import Sheet, class_tags
from ..options import QueueOptions
from ..progress import Progress
from ..rasters.reading import open_raster
from ..store.overwrite_guard import protect_rasters
from ..vectors.polygon_map import PolygonMap
from ..vectors.reading import is_vector, split_source
from .class_scan import scan_classes
from .crosswalk import Crosswalk
from .derived_rasters import DerivedRasterWriter
from .disagreement import MEASURES
from .grids import plan_sheets
from .legend_matching import infer_legend, named_after, pair_classes
from .probability_raster import ModelClasses, ProbabilityRaster, holds_probabilities

_BYTES_PER_PIXEL = 2
_VECTOR_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".fgb")


@dataclass(frozen=True)
class QueueInputs:
    """``maps`` are class rasters, and as text polygon layers."""

    maps: list[Path | str]
    probabilities: list[Path]
    photos: list[Path]
    legend: Legend | None
    legend_map: Path | None

    @classmethod
    def sort(
        cls,
        classes: AnyPaths | None,
        probabilities: list[Path],
        photos: list[Path],
        legend: Legend | None,
        legend_map: AnyPath | None,
    ) -> QueueInputs:
        """Each of ``classes`` is told by its content, so a probability raster may be among them."""
        rasters, layers, more = list[Path](), list[str](), list[Path]()
        for item in [classes] if isinstance(classes, (str, os.PathLike)) else classes or ():
            source, path = os.fspath(item), absolute(item)
            try:
                (more if holds_probabilities(path, legend) else rasters).append(path)
            except MapTriageError as error:
                damaged = error.code == "not_a_raster" and path.suffix.lower() in _VECTOR_SUFFIXES
                if not (damaged or is_vector(source)):
                    raise
                layers.append(source)
        if rasters and layers:
            raise MapTriageError("mixed_maps", path=rasters[0], other=layers[0])
        if legend_map and not (more or probabilities):
            raise MapTriageError("legend_map_unused", path=legend_map)
        table = absolute(legend_map) if legend_map else None
        return cls([*rasters, *layers], list(dict.fromkeys([*more, *probabilities])), photos, legend, table)

    @property
    def need_deriving(self) -> bool:
        """False for class rasters alone, which a queue reads as they are."""
        return bool(self.probabilities) or any(isinstance(source, str) for source in self.maps)


class ExternalMapImport:
    """Reads and checks what was given. The rasters that it derives go in a folder that is named after the queue."""

    def __init__(self, given: QueueInputs, queue: Path, options: QueueOptions, progress: Progress) -> None:
        self.folder, self._options = queue.with_name(f"{queue.stem}_rasters"), options
        table = Crosswalk.read(given.legend_map) if given.legend_map else None
        for photo in given.photos:
            with open_raster(photo):
                pass
        maps = [x if isinstance(x, Path) else PolygonMap(*split_source(x), options.class_field) for x in given.maps]
        reading = progress.part(0, 0.2).shares(given.probabilities)
        opinions = [ProbabilityRaster(path, part.part(0, 1, f"Reading {path.name}")) for path, part in reading]
        paths = [*(x if isinstance(x, Path) else x.path for x in maps), *given.probabilities]
        self.inputs = [*paths, *given.photos]
        model, checking = _model(opinions), progress.part(0.2, 0.25, "Checking the class rasters")
        legend, found = given.legend or _stated_legend(maps, model, table), None
        if legend is None:
            found = scan_classes(maps, checking)
            legend = infer_legend(found, model, table, paths[0], progress)
        pairs = np.zeros((len(legend), 0), bool)
        if model:
            coded = not found or all(entry.code is not None for entry in found.entries)
            pairs = pair_classes(legend, coded, model, table, (paths[0], opinions[0].path), progress)
            legend = named_after(legend, found, pairs, model) if found else legend
        self.legend = legend
        sheets = plan_sheets(maps, opinions, given.photos, legend, progress)
        unique_names((sheet.stem, sheet.path) for sheet in sheets)
        require_alike([(sheet.path, sheet.grid) for sheet in sheets])
        measures = list(dict.fromkeys(["risk", options.needed_measure or "risk"]))
        if opinions and measures[-1] not in MEASURES:
            raise MapTriageError("measure_underived", path=opinions[0].path, measure=measures[-1])
        if not opinions and options.needed_measure:
            raise MapTriageError("no_uncertainty", path=paths[0])
        self._derivers = [
            DerivedRasterWriter(
                sheet, legend, pairs, measures, self.folder, part.part(0, 1, f"Reading {sheet.path.name}")
            )
            for sheet, part in progress.part(0.25, 1).shares(sheets)
        ]
        self.classes = [item.targets.get("classes", item.sheet.path) for item in self._derivers]

    @contextmanager
    def sheets(self, by_feature: bool) -> Iterator[tuple[list[Sheet], dict[Path, Path]]]:
        """The sheets, and the target of each raster that is still a draft. Drafts vanish unless put in place."""
        targets = [path for item in self._derivers for path in item.targets.values()]
        check_targets(targets, self.inputs, (".tif",))
        needed = [item for item in self._derivers if not all(map(item.made, item.targets.values()))]
        for item in needed:
            others = [path for path in item.targets.values() if path.exists() and not item.made(path)]
            protect_rasters(others)
            if others and not self._options.overwrite:
                raise MapTriageError("output_exists", path=others[0])
        pixels = sum(int(np.prod(item.sheet.grid.shape)) for item in needed if item.sheet.opinions)
        require_room(targets[0], pixels * _BYTES_PER_PIXEL)
        with staging_dir(self.folder) if needed else nullcontext(self.folder) as stage:
            drafts = {stage / path.name: path for item in needed for path in item.targets.values()}
            sheets = []
            for item in self._derivers:
                files = {kind: stage / x.name if stage / x.name in drafts else x for kind, x in item.targets.items()}
                if any(path in drafts for path in files.values()):
                    item.write(files)
                sheets.append(self._sheet(item, files, by_feature))
            yield sheets, drafts

    def _sheet(self, deriver: DerivedRasterWriter, files: dict[str, Path], by_feature: bool) -> Sheet:
        sheet, source = deriver.sheet, deriver.sheet.source
        tags = class_tags(source) if isinstance(source, Path) else deriver.tags("classes")
        features = None
        if by_feature and isinstance(source, PolygonMap):
            features = MapFeatures(source, self.legend, self._options)
        others = files.get("uncertainty"), sheet.photo, files.get("runner_up")
        return Sheet(
            files.get("classes", sheet.path), sheet.grid, self.legend, tags, *others, features, deriver.signature
        )


def _model(opinions: Sequence[ProbabilityRaster]) -> ModelClasses | None:
    for opinion in opinions:
        if opinion.classes.legend.names != opinions[0].classes.legend.names:
            raise MapTriageError("legend_mismatch", path=opinion.path, other=opinions[0].path)
    return opinions[0].classes if opinions else None


def _stated_legend(
    maps: Sequence[Path | PolygonMap], model: ModelClasses | None, table: Crosswalk | None
) -> Legend | None:
    """That in the maps' tags, or the model's if it draws the map itself."""
    if model and not maps and not table:
        return model.legend
    tagged = [(x, tags.legend) for x in maps if isinstance(x, Path) and (tags := class_tags(x))]
    for other, legend in tagged:
        if (legend.codes, legend.names) != (tagged[0][1].codes, tagged[0][1].names):
            raise MapTriageError("legend_mismatch", path=other, other=tagged[0][0])
    return tagged[0][1] if tagged else None
