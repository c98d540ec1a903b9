"""Importing third-party maps and probability rasters as the sheets of a queue."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..files.atomic import check_targets, require_room, staging_dir
from ..files.paths import unique_names
from ..legend import Legend
from ..mosaic.map_features import MapFeatures
from ..mosaic.mosaic import require_same_georeferencing
from ..mosaic.sheets import Sheet, class_tags
from ..options import MapQueueOptions
from ..progress import Progress
from ..rasters.fill_values import NO_FILL, FillValues
from ..rasters.reading import open_raster
from ..store.overwrite_guard import protect_rasters
from ..vectors.polygon_map import PolygonMap
from ..vectors.reading import source_encoding, split_source
from .class_scan import scan_classes
from .confidence_raster import read_confidences
from .crosswalk import Crosswalk
from .derived_rasters import DerivedRasterWriter
from .disagreement import MEASURES
from .gaps import with_gap_class
from .grids import plan_sheets
from .legend_matching import infer_legend, name_bare_codes, pair_classes
from .map_codings import settle_codings
from .probability_raster import ModelClasses, ProbabilityRaster
from .queue_inputs import QueueInputs

_BYTES_PER_PIXEL = 2
_CONFIDENCE_MEASURES = ("risk", "msp")


class ExternalMapImport:
    """The import of third-party maps and probabilities for one queue.

    The constructor reads and checks the inputs, pairs the classes and plans the sheets, but writes nothing. ``sheets``
    then derives the rasters. ``gaps`` is the option of ``check`` that may make a class of the ground between polygons.

    Attributes:
        folder: The folder of the derived rasters, which is ``<queue name>_rasters`` beside the queue.
        input_paths: All maps, probability and confidence rasters and photos, which no output may replace.
        legend: The map's legend, whether it was given, read from tags or inferred.
        pairs: Whether two classes correspond, of shape (map classes, model classes).
        gap_class: The code of the class that the ground between the map's polygons has, if it has one.
        plans: The inputs and the grid of each sheet.
        classes: The final path of each sheet's class raster.
    """

    def __init__(
        self, inputs: QueueInputs, queue: Path, options: MapQueueOptions, progress: Progress, gaps: str = "unmapped"
    ) -> None:
        self.folder, self._options = queue.with_name(f"{queue.stem}_rasters"), options
        crosswalk = Crosswalk.read(inputs.legend_map, options.encoding) if inputs.legend_map else None
        for photo in inputs.photos:
            with open_raster(photo):
                pass
        maps = [x if isinstance(x, Path) else _polygon_map(x, options, inputs.legend) for x in inputs.maps]
        has_polygons = any(isinstance(x, PolygonMap) for x in maps)
        fill = (FillValues.among if has_polygons else FillValues.parse)(options.nodata)
        probability_rasters = _read_probabilities(inputs, fill, progress.part(0, 0.2))
        paths = [*(x if isinstance(x, Path) else x.path for x in maps), *inputs.probabilities]
        self.input_paths = [*paths, *inputs.photos, *(path for path, _ in inputs.confidences)]
        model = (
            ModelClasses(inputs.model[1], True, True, False) if inputs.model else _model_classes(probability_rasters)
        )
        checking = progress.part(0.2, 0.25, "Checking the class rasters")
        legend, scan = inputs.legend or _stated_legend(maps, model, crosswalk), None
        if legend is None:
            scan = scan_classes(maps, inputs.codings, options.encoding, checking.part(0, 0.5))
            legend = infer_legend(scan, model, crosswalk, paths[0], progress)
        layers, pairs = [x for x in maps if isinstance(x, PolygonMap)], np.zeros((len(legend), 0), bool)
        legend, self.gap_class = with_gap_class(legend, layers, gaps, progress)
        if model:
            if maps and model.sigmoid and not (model.named or crosswalk) and len(legend) > 2:
                raise MapTriageError("looks_like_confidence", path=probability_rasters[0].path)
            coded = not scan or all(entry.code is not None for entry in scan.entries)
            files = paths[0], inputs.model[0] if inputs.model else probability_rasters[0].path
            unpaired = "model_lacks_classes" if inputs.model else "classes_unpaired"
            pairs = pair_classes(legend, coded, model, crosswalk, files, progress, unpaired)
            legend = name_bare_codes(legend, scan, pairs, model) if scan else legend
        self.legend, self.pairs = legend, pairs
        _report_polygon_values(layers, legend, progress)
        codings = settle_codings(inputs.codings, legend, checking.part(0.5, 1))
        probability_rasters += read_confidences(inputs.confidences, fill, progress.part(0.25, 0.25))
        self.plans = sheets = [
            replace(sheet, coding=codings[sheet.source])
            if isinstance(sheet.source, Path)
            else replace(sheet, gap_class=self.gap_class, other_layers=[x for x in layers if x is not sheet.source])
            for sheet in plan_sheets(maps, probability_rasters, inputs.photos, legend, progress)
        ]
        unique_names((sheet.stem, sheet.path) for sheet in sheets)
        require_same_georeferencing([(sheet.path, sheet.grid) for sheet in sheets])
        measures = list(dict.fromkeys(["risk", options.needed_measure or "risk"]))
        if probability_rasters and measures[-1] not in (_CONFIDENCE_MEASURES if inputs.confidences else MEASURES):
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
        if targets:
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
        classes = files.get("classes", sheet.path)
        return Sheet(classes, sheet.grid, self.legend, tags, *others, features, writer.signature, sheet.coding)


def _polygon_map(source: str, options: MapQueueOptions, legend: Legend | None) -> PolygonMap:
    encoding, styled_field = source_encoding(source, options.encoding), legend.styled_field if legend else ""
    return PolygonMap(*split_source(source), options.class_field, encoding, options.nodata, styled_field)


def _report_polygon_values(maps: Sequence[PolygonMap], legend: Legend, progress: Progress) -> None:
    earlier: dict[str, int] = {}
    for polygons in maps:
        for notice in polygons.notices(legend, earlier):
            progress.warn(notice)
        earlier.update(polygons.first_rows)


def _read_probabilities(inputs: QueueInputs, fill: FillValues, progress: Progress) -> list[ProbabilityRaster]:
    """Read the probability rasters, and refuse single bands that all look like classes, or like a map's confidence."""
    if inputs.maps:
        # The map's fill values may be ordinary probabilities.
        outside = tuple(number for number in fill.numbers if number < 0)
        fill = FillValues(outside) if outside else NO_FILL
    rasters = [
        ProbabilityRaster(path, part.part(0, 1, f"Reading {path.name}"), fill)
        for path, part in progress.shares(inputs.probabilities)
    ]
    if rasters and inputs.maps and all(raster.confidence_like for raster in rasters):
        raise MapTriageError("looks_like_confidence", path=rasters[0].path)
    if rasters and all(raster.class_like_values for raster in rasters):
        raise MapTriageError("looks_like_classes", path=rasters[0].path, count=rasters[0].class_like_values)
    return rasters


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
