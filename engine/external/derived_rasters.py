"""Writing the class, runner-up and uncertainty rasters that are derived from a third-party map and probabilities.

They have the same form as the rasters of ``segment``, so later steps read both alike.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from rasterio.windows import Window

from ..errors import MapTriageError
from ..files.atomic import signature
from ..files.paths import relative
from ..geometry.boxes import overlap, within
from ..legend import NO_CLASS, Legend
from ..progress import Progress
from ..rasters.class_codes import DEFAULT_CODING, ClassCoding
from ..rasters.classes import ClassRaster
from ..rasters.grid import Grid
from ..rasters.reading import blocks, box_of, open_raster, pixel_digest, read_tags, window_of
from ..rasters.tags import Tags
from ..rasters.writing import Bands, is_whole, new_raster
from ..vectors.polygon_map import MAP_FILE, PolygonMap
from ..vectors.rasterize import Rasterizer
from .confidence_raster import ConfidenceRaster
from .disagreement import disagrees, most_likely_classes, risk_and_alternative
from .gaps import GAP_CLASS, ground_around
from .probability_raster import ProbabilityRaster

_SIDE = 512
_RISK_BITS = 12
_Block = tuple[Window, np.ndarray, np.ndarray | None]
"""A window, the map's class indices in it, and the model's probabilities or None."""


@dataclass(frozen=True)
class SheetPlan:
    """The inputs and the grid of one sheet that is to be derived.

    Attributes:
        stem: The start of the derived rasters' file names.
        grid: The pixel grid of the derived rasters.
        source: The map. It is a class raster, a polygon map, or None to map the model's most likely class.
        probability_rasters: The model's probabilities or confidence. Where they overlap, the first with a value counts.
        photo: The photo to show under the map, if it is known.
        coding: How the map is read, if it is a class raster.
        gap_class: The code of the class that the ground between a polygon map's features gets, if it gets one.
        other_layers: The map's other polygon layers, whose features are no such ground.
    """

    stem: str
    grid: Grid
    source: Path | PolygonMap | None
    probability_rasters: list[ProbabilityRaster]
    photo: Path | None
    coding: ClassCoding = DEFAULT_CODING
    gap_class: int | None = None
    other_layers: Sequence[PolygonMap] = ()

    @property
    def has_confidence(self) -> bool:
        """Whether the risk comes from confidence, which names no other class, and not from probabilities."""
        return any(isinstance(item, ConfidenceRaster) for item in self.probability_rasters)

    @property
    def raster_kinds(self) -> list[str]:
        """The kinds of raster to derive. An existing class raster is used as it is."""
        kinds = [] if isinstance(self.source, Path) else ["classes"]
        if self.has_confidence:
            return [*kinds, "uncertainty"]
        return [*kinds, "runner_up", "uncertainty"] if self.probability_rasters else kinds

    @property
    def path(self) -> Path:
        """The file to name in a message."""
        if isinstance(self.source, PolygonMap):
            return self.source.path
        return self.source or self.probability_rasters[0].path


@dataclass(frozen=True)
class DerivedRasterWriter:
    """The writer of one sheet's derived rasters.

    Attributes:
        sheet: What to derive them from.
        legend: The map's classes.
        pairs: A boolean array of shape (map classes, model classes), which is true where two classes correspond.
        measures: The names of the uncertainty bands to write.
        folder: The folder of the finished rasters.
        progress: Receives progress and warnings.
    """

    sheet: SheetPlan
    legend: Legend
    pairs: np.ndarray
    measures: list[str]
    folder: Path
    progress: Progress

    @property
    def targets(self) -> dict[str, Path]:
        """The final path of each raster, by kind."""
        return {kind: self.folder / f"{self.sheet.stem}_{kind}.tif" for kind in self.sheet.raster_kinds}

    @cached_property
    def signature(self) -> str:
        """A hash of the inputs and settings that determine the rasters' pixels."""
        sheet, digest = self.sheet, None
        if isinstance(sheet.source, Path):
            with open_raster(sheet.source) as raster:
                digest = pixel_digest(raster, self.progress.part(0, 0))
                conflicts = ClassRaster(raster, self.legend, coding=sheet.coding).codes.palette_conflicts
            if sheet.coding.band or sheet.coding.nodata or (conflicts and not sheet.coding.by_palette):
                digest = signature(digest, sheet.coding.band, sheet.coding.nodata, sheet.coding.by_palette)
        elif sheet.source:
            digest = signature(
                sheet.source.digest, sheet.source.layer.crs, sheet.source.field, *sheet.source.read_options
            )
        inputs = [(item.digest, item.grid.describe(), item.classes.legend.names) for item in sheet.probability_rasters]
        grid, legend = sheet.grid.describe(), self.legend.to_json()
        gaps = [] if sheet.gap_class is None else [sheet.gap_class, *(x.digest for x in sheet.other_layers)]
        return signature(digest, grid, inputs, legend, self.pairs.tolist(), self.measures, *gaps)

    def tags(self, kind: str) -> Tags:
        """Return the tags for the raster of ``kind``.

        The run id is computed from the signature, so rasters that are derived again still belong to their queue.
        """
        sheet, settings = self.sheet, dict[str, Any]()
        files = {**self.targets, **({"photo": sheet.photo} if sheet.photo else {})}
        if isinstance(sheet.source, PolygonMap):
            files[MAP_FILE], settings[MAP_FILE] = sheet.source.path, sheet.source.record()
            if sheet.gap_class is not None:
                settings[MAP_FILE][GAP_CLASS] = sheet.gap_class
        model = next((item.tags.model_hash for item in sheet.probability_rasters if item.tags), "none")
        run_id, photo = str(uuid.UUID(self.signature[:32], version=4)), str(sheet.photo or "none")
        paths = {name: relative(path, self.folder) for name, path in files.items()}
        return Tags(kind, run_id, self.signature, self.legend, photo, model, settings, paths)

    def is_up_to_date(self, path: Path) -> bool:
        """Return whether the raster at ``path`` exists, is complete, and was derived from the same inputs."""
        with suppress(MapTriageError):
            tags = read_tags(path)
            return bool(tags and tags.signature == self.signature and is_whole(path))
        return False

    def write(self, temporaries: dict[str, Path]) -> None:
        """Write the rasters to ``temporaries``, which has a temporary file's path for each kind."""
        legend, codes = self.legend, np.array(self.legend.codes)
        bands = {
            "classes": Bands.of_classes("class", legend),
            "runner_up": Bands.of_classes("runner_up", legend),
            "uncertainty": Bands(self.measures, mantissa_bits=_RISK_BITS),
        }
        disputed, mapped, covered, disagreeing = self._is_disputed(), 0, 0, 0
        with ExitStack() as files:
            writers = {
                kind: files.enter_context(
                    new_raster(
                        temporary, self.targets[kind], self.sheet.grid, bands[kind], self.tags(kind).encode(), _SIDE
                    )
                )
                for kind, temporary in temporaries.items()
            }
            for window, indices, probabilities in self._blocks(self.progress.part(0.1, 0.9)):
                valid = indices != NO_CLASS
                mapped += int(valid.sum())
                if "classes" in writers:
                    writers["classes"].write(window, codes.take(indices, mode="clip"), valid)
                if probabilities is None:
                    continue
                covered += int((valid & ~np.isnan(probabilities[0])).sum())
                if self.sheet.has_confidence:
                    risk = np.nan_to_num(probabilities[0]).clip(0, 1)
                    writers["uncertainty"].write(window, np.stack([risk] * len(self.measures)), valid)
                else:
                    measures, other = risk_and_alternative(indices, probabilities, self.pairs, self.measures, disputed)
                    disagreeing += disputed * int((other != NO_CLASS).sum())
                    writers["uncertainty"].write(window, measures, valid)
                    writers["runner_up"].write(window, codes.take(other, mode="clip"), other != NO_CLASS)
        if self.sheet.probability_rasters:
            self._check_coverage(mapped, covered, disagreeing)

    def _check_coverage(self, mapped: int, covered: int, disagreeing: int) -> None:
        """Raise an error if the probabilities miss the map, and warn if they cover it partly or mostly contradict it.

        The arguments count the pixels that have a class, those that also have probabilities, and those where the model
        prefers another class.
        """
        path, other = self.sheet.path, self.sheet.probability_rasters[0].path
        if not covered and path == other:
            raise MapTriageError("no_valid_pixels", path=path)
        if mapped and not covered:
            raise MapTriageError("map_elsewhere", path=path, other=other)
        if covered < 0.99 * mapped:
            self.progress.warn(MapTriageError("partly_judged", path=path, share=f"{1 - covered / mapped:.0%}"))
        if disagreeing > covered / 2:
            self.progress.warn(
                MapTriageError("mostly_disputed", path=path, other=other, share=f"{disagreeing / covered:.0%}")
            )

    def _is_disputed(self) -> bool:
        """Return whether the model prefers another class anywhere. If not, the map is taken to be the model's own."""
        if self.sheet.source is None or not self.sheet.probability_rasters or self.sheet.has_confidence:
            return False
        blocks = self._blocks(self.progress.part(0, 0.1))
        return any(
            probabilities is not None and disagrees(indices, probabilities, self.pairs)
            for _, indices, probabilities in blocks
        )

    def _blocks(self, progress: Progress) -> Iterator[_Block]:
        """Yield the sheet block by block, with the probabilities resampled to its grid."""
        sheet = self.sheet
        with ExitStack() as files:
            rasters = [files.enter_context(open_raster(item.path)) for item in sheet.probability_rasters]
            read_map = files.enter_context(self._map_reader())
            for window in progress.over(blocks(sheet.grid.shape, _SIDE, _SIDE)):
                merged = None
                for probability_raster, raster in zip(sheet.probability_rasters, rasters):
                    if merged is None or np.isnan(merged[0]).any():
                        more = probability_raster.read(raster, sheet.grid, sheet.path, window)
                        merged = more if merged is None else np.where(np.isnan(merged[0]), more, merged)
                yield window, read_map(window, merged), merged

    @contextmanager
    def _map_reader(self) -> Iterator[Callable[[Window, Any], np.ndarray]]:
        """Yield a function that takes a window and its probabilities, and returns the map's class indices there."""
        source, grid = self.sheet.source, self.sheet.grid
        if isinstance(source, Path):
            with open_raster(source) as dataset:
                raster = ClassRaster(dataset, self.legend, coding=self.sheet.coding)
                yield lambda window, _: raster.read(window)
        elif source:
            rasterizer, indices = self._rasterizer(source)
            table, gap = np.append(indices, np.uint8(NO_CLASS)), self.sheet.gap_class
            ground = ground_around(rasterizer.boxes, grid.shape)
            others = [] if gap is None else [self._rasterizer(layer)[0] for layer in self.sheet.other_layers]

            def read(window: Window, _: Any) -> np.ndarray:
                indices = table[rasterizer.labels(window)]
                if gap is not None and (part := overlap(ground, box_of(window))):
                    inside = indices[within(part, box_of(window))]
                    free = [inside == NO_CLASS, *(x.labels(window_of(part)) < 0 for x in others)]
                    inside[np.logical_and.reduce(free)] = self.legend.codes.index(gap)
                return np.asarray(indices)

            yield read
        else:
            model = self.sheet.probability_rasters[0]
            with open_raster(model.path) as dataset:
                yield lambda window, values: most_likely_classes(model.winners(dataset, window, values), self.pairs)

    def _rasterizer(self, layer: PolygonMap) -> tuple[Rasterizer, np.ndarray]:
        """Return a rasterizer of a layer's features on the sheet, and their class indices."""
        grid = self.sheet.grid
        placed = layer.projected(self.legend, grid.crs.to_wkt() if grid.crs else None, self.sheet.path)
        near = shapely.intersects(shapely.envelope(placed.shapes), grid.outline())
        return Rasterizer(placed.shapes[near], grid.to_pixels, grid.shape), placed.indices[near]
