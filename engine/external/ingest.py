"""Importing third-party maps and probability rasters as the sheets of a queue."""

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
from ..mosaic.mosaic import require_same_georeferencing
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
from .legend_matching import infer_legend, name_bare_codes, pair_classes
from .probability_raster import ModelClasses, ProbabilityRaster, holds_probabilities

_BYTES_PER_PIXEL = 2
_VECTOR_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".fgb")


@dataclass(frozen=True)
class QueueInputs:
    """The input files of the ``queue`` job, grouped by what they contain.

    Attributes:
        maps: Either class rasters, as paths, or polygon layers, as strings that may end in ``|layername=name``.
        probabilities: Probability rasters.
        photos: The photos under the maps.
        legend: The map's legend, if one was given.
        legend_map: The crosswalk table, if one was given.
    """

    maps: list[Path | str]
    probabilities: list[Path]
    photos: list[Path]
    legend: Legend | None
    legend_map: Path | None

    @classmethod
    def from_arguments(
        cls,
        classes: AnyPaths | None,
        probabilities: list[Path],
        photos: list[Path],
        legend: Legend | None,
        legend_map: AnyPath | None,
    ) -> QueueInputs:
        """Group the job's arguments. Each of ``classes`` is identified by its content, and may hold probabilities.

        Raises:
            MapTriageError: A file is neither a raster nor a layer, class rasters and polygon layers are mixed, or there
                is a ``legend_map`` without probabilities.
        """
        rasters, layers, detected = list[Path](), list[str](), list[Path]()
        for item in [classes] if isinstance(classes, (str, os.PathLike)) else classes or ():
            source, path = os.fspath(item), absolute(item)
            try:
                if holds_probabilities(path, legend):
                    detected.append(path)
                else:
                    rasters.append(path)
            except MapTriageError as error:
                damaged = error.code == "not_a_raster" and path.suffix.lower() in _VECTOR_SUFFIXES
                if not (damaged or is_vector(source)):
                    raise
                layers.append(source)
        if rasters and layers:
            raise MapTriageError("mixed_maps", path=rasters[0], other=layers[0])
        if legend_map and not (detected or probabilities):
            raise MapTriageError("legend_map_unused", path=legend_map)
        crosswalk = absolute(legend_map) if legend_map else None
        return cls([*rasters, *layers], list(dict.fromkeys([*detected, *probabilities])), photos, legend, crosswalk)

    @property
    def need_deriving(self) -> bool:
        """Whether rasters must be derived. This is false for class rasters alone, which a queue reads as they are."""
        return bool(self.probabilities) or any(isinstance(source, str) for source in self.maps)


class ExternalMapImport:
    """The import of third-party maps and probabilities for one queue.

    The constructor reads and checks the inputs, pairs the classes and plans the sheets, but writes nothing. ``sheets``
    then derives the rasters.

    Attributes:
        folder: The folder of the derived rasters, which is ``<queue name>_rasters`` beside the queue.
        input_paths: All maps, probability rasters and photos, which no output may replace.
        legend: The map's legend, whether it was given, read from tags or inferred.
        classes: The final path of each sheet's class raster.
    """

    def __init__(self, inputs: QueueInputs, queue: Path, options: QueueOptions, progress: Progress) -> None:
        self.folder, self._options = queue.with_name(f"{queue.stem}_rasters"), options
        crosswalk = Crosswalk.read(inputs.legend_map) if inputs.legend_map else None
        for photo in inputs.photos:
            with open_raster(photo):
                pass
        maps = [x if isinstance(x, Path) else PolygonMap(*split_source(x), options.class_field) for x in inputs.maps]
        reading = progress.part(0, 0.2).shares(inputs.probabilities)
        probability_rasters = [
            ProbabilityRaster(path, part.part(0, 1, f"Reading {path.name}")) for path, part in reading
        ]
        paths = [*(x if isinstance(x, Path) else x.path for x in maps), *inputs.probabilities]
        self.input_paths = [*paths, *inputs.photos]
        model, checking = _model_classes(probability_rasters), progress.part(0.2, 0.25, "Checking the class rasters")
        legend, scan = inputs.legend or _stated_legend(maps, model, crosswalk), None
        if legend is None:
            scan = scan_classes(maps, checking)
            legend = infer_legend(scan, model, crosswalk, paths[0], progress)
        pairs = np.zeros((len(legend), 0), bool)
        if model:
            coded = not scan or all(entry.code is not None for entry in scan.entries)
            pairs = pair_classes(legend, coded, model, crosswalk, (paths[0], probability_rasters[0].path), progress)
            legend = name_bare_codes(legend, scan, pairs, model) if scan else legend
        self.legend = legend
        sheets = plan_sheets(maps, probability_rasters, inputs.photos, legend, progress)
        unique_names((sheet.stem, sheet.path) for sheet in sheets)
        require_same_georeferencing([(sheet.path, sheet.grid) for sheet in sheets])
        measures = list(dict.fromkeys(["risk", options.needed_measure or "risk"]))
        if probability_rasters and measures[-1] not in MEASURES:
            raise MapTriageError("measure_underived", path=probability_rasters[0].path, measure=measures[-1])
        if not probability_rasters and options.needed_measure:
            raise MapTriageError("no_uncertainty", path=paths[0])
        self._writers = [
            DerivedRasterWriter(
                sheet, legend, pairs, measures, self.folder, part.part(0, 1, f"Reading {sheet.path.name}")
            )
            for sheet, part in progress.part(0.25, 1).shares(sheets)
        ]
        self.classes = [item.targets.get("classes", item.sheet.path) for item in self._writers]

    @contextmanager
    def sheets(self, by_feature: bool) -> Iterator[tuple[list[Sheet], dict[Path, Path]]]:
        """Derive the rasters that are missing or out of date, and yield the sheets and their temporary files.

        The second value maps each temporary file to its final path. The caller must commit those files inside the
        ``with`` block, or they are deleted. With ``by_feature``, a polygon map's features become the review units.
        """
        targets = [path for writer in self._writers for path in writer.targets.values()]
        check_targets(targets, self.input_paths, (".tif",))
        outdated = [writer for writer in self._writers if not all(map(writer.is_up_to_date, writer.targets.values()))]
        for writer in outdated:
            others = [path for path in writer.targets.values() if path.exists() and not writer.is_up_to_date(path)]
            protect_rasters(others)
            if others and not self._options.overwrite:
                raise MapTriageError("output_exists", path=others[0])
        pixels = sum(int(np.prod(writer.sheet.grid.shape)) for writer in outdated if writer.sheet.probability_rasters)
        require_room(targets[0], pixels * _BYTES_PER_PIXEL)
        with staging_dir(self.folder) if outdated else nullcontext(self.folder) as stage:
            temporaries = {stage / path.name: path for writer in outdated for path in writer.targets.values()}
            sheets = []
            for writer in self._writers:
                staged = {kind: stage / path.name for kind, path in writer.targets.items()}
                files = {kind: path if path in temporaries else writer.targets[kind] for kind, path in staged.items()}
                if any(path in temporaries for path in files.values()):
                    writer.write(files)
                sheets.append(self._sheet(writer, files, by_feature))
            yield sheets, temporaries

    def _sheet(self, writer: DerivedRasterWriter, files: dict[str, Path], by_feature: bool) -> Sheet:
        sheet, source = writer.sheet, writer.sheet.source
        tags = class_tags(source) if isinstance(source, Path) else writer.tags("classes")
        features = None
        if by_feature and isinstance(source, PolygonMap):
            features = MapFeatures(source, self.legend, self._options)
        others = files.get("uncertainty"), sheet.photo, files.get("runner_up")
        return Sheet(
            files.get("classes", sheet.path), sheet.grid, self.legend, tags, *others, features, writer.signature
        )


def _model_classes(probability_rasters: Sequence[ProbabilityRaster]) -> ModelClasses | None:
    """Return the classes of the probability rasters, which must all have the same, or None if there is no raster."""
    for raster in probability_rasters:
        if raster.classes.legend.names != probability_rasters[0].classes.legend.names:
            raise MapTriageError("legend_mismatch", path=raster.path, other=probability_rasters[0].path)
    return probability_rasters[0].classes if probability_rasters else None


def _stated_legend(
    maps: Sequence[Path | PolygonMap], model: ModelClasses | None, crosswalk: Crosswalk | None
) -> Legend | None:
    """Return the legend in the maps' tags, or the model's if there is neither a map nor a crosswalk, or else None."""
    if model and not maps and not crosswalk:
        return model.legend
    tagged = [(x, tags.legend) for x in maps if isinstance(x, Path) and (tags := class_tags(x))]
    for other, legend in tagged:
        if (legend.codes, legend.names) != (tagged[0][1].codes, tagged[0][1].names):
            raise MapTriageError("legend_mismatch", path=other, other=tagged[0][0])
    return tagged[0][1] if tagged else None
