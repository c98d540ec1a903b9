"""The ordinary rasters that stand for a map made elsewhere and the probabilities beside it."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterator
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
from ..legend import NO_CLASS, Legend
from ..progress import Progress
from ..rasters.classes import ClassRaster
from ..rasters.grid import Grid
from ..rasters.reading import blocks, open_raster, pixel_digest, read_tags
from ..rasters.tags import Tags
from ..rasters.writing import Bands, is_whole, new_raster
from ..vectors.polygon_map import MAP_FILE, PolygonMap
from ..vectors.rasterize import Rasterizer
from .disagreement import disagrees, likeliest, risk_and_alternative
from .probability_raster import ProbabilityRaster

_SIDE = 512
_RISK_BITS = 12
_Block = tuple[Window, np.ndarray, np.ndarray | None]
"""A window with the map's class indices and the model's probabilities."""


@dataclass(frozen=True)
class SheetPlan:
    """One sheet. ``source`` is its map: a class raster, polygons, or None for the likeliest class of ``opinions``.

    Where ``opinions`` overlap, the first that has a value counts.
    """

    stem: str
    grid: Grid
    source: Path | PolygonMap | None
    opinions: list[ProbabilityRaster]
    photo: Path | None

    @property
    def kinds(self) -> list[str]:
        return ["classes"] * (not isinstance(self.source, Path)) + ["runner_up", "uncertainty"] * bool(self.opinions)

    @property
    def path(self) -> Path:
        """The file to name in a message."""
        return self.source.path if isinstance(self.source, PolygonMap) else self.source or self.opinions[0].path


@dataclass(frozen=True)
class DerivedRasterWriter:
    """``pairs`` is true where a class of ``legend``, by row, counts as a class of the model."""

    sheet: SheetPlan
    legend: Legend
    pairs: np.ndarray
    measures: list[str]
    folder: Path
    progress: Progress

    @property
    def targets(self) -> dict[str, Path]:
        return {kind: self.folder / f"{self.sheet.stem}_{kind}.tif" for kind in self.sheet.kinds}

    @cached_property
    def signature(self) -> str:
        sheet, digest = self.sheet, None
        if isinstance(sheet.source, Path):
            with open_raster(sheet.source) as raster:
                digest = pixel_digest(raster, self.progress.part(0, 0))
        elif sheet.source:
            digest = signature(sheet.source.digest, sheet.source.layer.crs, sheet.source.field)
        opinions = [(item.digest, item.grid.describe(), item.classes.legend.names) for item in sheet.opinions]
        grid, legend = sheet.grid.describe(), self.legend.to_json()
        return signature(digest, grid, opinions, legend, self.pairs.tolist(), self.measures)

    def tags(self, kind: str) -> Tags:
        """The run id follows from the signature, so rasters that are made again still belong to their queue."""
        sheet, settings = self.sheet, dict[str, Any]()
        files = {**self.targets, **({"photo": sheet.photo} if sheet.photo else {})}
        if isinstance(sheet.source, PolygonMap):
            source, files[MAP_FILE] = sheet.source, sheet.source.path
            layer = {"layer": source.layer.name, "field": source.field, "digest": source.digest, "stem": source.stem}
            settings[MAP_FILE] = {"path": str(source.path), **layer}
        model = next((item.tags.model_hash for item in sheet.opinions if item.tags), "none")
        run_id, photo = str(uuid.UUID(self.signature[:32], version=4)), str(sheet.photo or "none")
        paths = {name: relative(path, self.folder) for name, path in files.items()}
        return Tags(kind, run_id, self.signature, self.legend, photo, model, settings, paths)

    def made(self, path: Path) -> bool:
        """Whether one of the targets is there, whole, and made from this input."""
        with suppress(MapTriageError):
            tags = read_tags(path)
            return bool(tags and tags.signature == self.signature and is_whole(path))
        return False

    def write(self, drafts: dict[str, Path]) -> None:
        legend, codes = self.legend, np.array(self.legend.codes)
        bands = {
            "classes": Bands.of_classes("class", legend),
            "runner_up": Bands.of_classes("runner_up", legend),
            "uncertainty": Bands(self.measures, mantissa_bits=_RISK_BITS),
        }
        disputed, mapped, judged, doubted = self._is_disputed(), 0, 0, 0
        with ExitStack() as files:
            writers = {
                kind: files.enter_context(
                    new_raster(draft, self.targets[kind], self.sheet.grid, bands[kind], self.tags(kind).encode(), _SIDE)
                )
                for kind, draft in drafts.items()
            }
            for window, indices, probabilities in self._blocks(self.progress.part(0.1, 0.9)):
                valid = indices != NO_CLASS
                mapped += int(valid.sum())
                if "classes" in writers:
                    writers["classes"].write(window, codes.take(indices, mode="clip"), valid)
                if probabilities is not None:
                    judged += int((valid & ~np.isnan(probabilities[0])).sum())
                    measures, other = risk_and_alternative(indices, probabilities, self.pairs, self.measures, disputed)
                    doubted += disputed * int((other != NO_CLASS).sum())
                    writers["uncertainty"].write(window, measures, valid)
                    writers["runner_up"].write(window, codes.take(other, mode="clip"), other != NO_CLASS)
        if self.sheet.opinions:
            self._take_stock(mapped, judged, doubted)

    def _take_stock(self, mapped: int, judged: int, doubted: int) -> None:
        """From the pixels that have a class, those with probabilities too, and those where the model disagrees."""
        path, other = self.sheet.path, self.sheet.opinions[0].path
        if not judged and path == other:
            raise MapTriageError("no_valid_pixels", path=path)
        if mapped and not judged:
            raise MapTriageError("map_elsewhere", path=path, other=other)
        if judged < 0.99 * mapped:
            self.progress.warn(MapTriageError("partly_judged", path=path, share=f"{1 - judged / mapped:.0%}"))
        if doubted > judged / 2:
            self.progress.warn(
                MapTriageError("mostly_disputed", path=path, other=other, share=f"{doubted / judged:.0%}")
            )

    def _is_disputed(self) -> bool:
        """Whether the model would have drawn another map. If not, the map is the model's own."""
        if self.sheet.source is None or not self.sheet.opinions:
            return False
        blocks = self._blocks(self.progress.part(0, 0.1))
        return any(found is not None and disagrees(indices, found, self.pairs) for _, indices, found in blocks)

    def _blocks(self, progress: Progress) -> Iterator[_Block]:
        sheet = self.sheet
        with ExitStack() as files:
            rasters = [files.enter_context(open_raster(item.path)) for item in sheet.opinions]
            read_map = files.enter_context(self._map_reader())
            for window in progress.over(blocks(sheet.grid.shape, _SIDE, _SIDE)):
                found = None
                for opinion, raster in zip(sheet.opinions, rasters):
                    if found is None or np.isnan(found[0]).any():
                        more = opinion.read(raster, sheet.grid, sheet.path, window)
                        found = more if found is None else np.where(np.isnan(found[0]), more, found)
                yield window, read_map(window, found), found

    @contextmanager
    def _map_reader(self) -> Iterator[Callable[[Window, Any], np.ndarray]]:
        source, grid = self.sheet.source, self.sheet.grid
        if isinstance(source, Path):
            with open_raster(source) as dataset:
                raster = ClassRaster(dataset, self.legend)
                yield lambda window, _: raster.read(window)
        elif source:
            placed = source.placed(self.legend, grid.crs.to_wkt() if grid.crs else None, self.sheet.path)
            near = shapely.intersects(shapely.envelope(placed.shapes), grid.outline())
            burner = Rasterizer(placed.shapes[near], grid.to_pixels, grid.shape)
            table = np.append(placed.indices[near], np.uint8(NO_CLASS))
            yield lambda window, _: table[burner.labels(window)]
        else:
            yield lambda _, found: likeliest(found, self.pairs)
