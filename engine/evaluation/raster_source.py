"""A folder of probability rasters as a source, from ``segment`` or from any other tool."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader

from ..datasets.folders import files_by_name, subfolders
from ..datasets.tiles import Tile
from ..errors import MapTriageError
from ..files.atomic import signature
from ..files.paths import unique_names
from ..legend import Legend
from ..metrics.calibration import tempered
from ..metrics.temperature import EPSILON
from ..options import MEASURES
from ..progress import Progress
from ..rasters.grid import require_same_grid
from ..rasters.probabilities import probability_bands, read_probabilities
from ..rasters.reading import blocks, open_raster, read_tags, read_valid
from ..rasters.tags import Tags
from .prediction_source import Prediction, PredictionSource, file_hash, raster_hash
from .uncertainty_bands import measure_bands, read_measure

_ENDINGS = ("_probabilities", "_probs", "_prob", "")
_BLOCK = 512


class RasterPredictions(PredictionSource):
    """A raster is named after its tile, and lies in the folder or in a subfolder named after the partition."""

    def __init__(self, folder: Path, tiles: Sequence[Tile]) -> None:
        self.path, self.name = folder, folder.name
        unique_names((tile.name, tile.path) for tile in tiles)
        self._scored = {tile.name.casefold(): tile for tile in tiles}
        inside = {"": folder, **subfolders(folder)}
        self._files: dict[str, dict[str, Path]] = {
            name: files_by_name(inside[name]) for name in ("", "train", "val", "test") if name in inside
        }
        tags = read_tags(self._probabilities(tiles[0]))
        self.legend = tags.legend if tags else None
        self._origin = _origin(tags)
        self.temperature = self._applied = self._origin[1]
        self._passes = tags.settings.get("passes") if tags else None
        self._thresholded = bool(tags and tags.settings.get("background_threshold"))
        self.about = {"kind": "predictions", "model_hash": self._origin[0], "passes": self._passes}

    def _find(self, tile: Tile, endings: Sequence[str]) -> Path | None:
        name = tile.name.casefold()
        # Outside its partition's folder, a name that two partitions have belongs to the one being scored.
        places = [tile.partition, *([""] if self._scored.get(name, tile) == tile else [])]
        found = (self._files.get(place, {}).get(name + ending) for place in places for ending in endings)
        return next(filter(None, found), None)

    def _probabilities(self, tile: Tile) -> Path:
        if (path := self._find(tile, _ENDINGS)) is None:
            raise MapTriageError("no_prediction", path=self.path, tile=tile.path, name=tile.name)
        return path

    def covers(self, tiles: Sequence[Tile]) -> bool:
        return all(self._find(tile, _ENDINGS) for tile in tiles)

    def digest(self, tiles: Sequence[Tile]) -> list[str]:
        return [file_hash(self._probabilities(tile)) for tile in tiles]

    def prepare(self, tiles: Sequence[Tile], legend: Legend, progress: Progress) -> str:
        self._classes = self.legend or legend
        everywhere, hashes = set(MEASURES), []
        for tile in progress.over(tiles):
            with ExitStack() as files:
                rasters = self._open(tile, files.enter_context(open_raster(tile.path)), files)
                everywhere &= set(measure_bands(rasters[1]))
                hashes += [raster_hash(raster) for raster in rasters if raster]
        self._read = [name for name in MEASURES if name in everywhere]
        # Probabilities from segment are the mean of its passes. Seen alone, they are just a model's probabilities.
        self._derived = ("mc_msp", "mc_entropy") if self._passes and self._read else ("msp", "entropy")
        self.measures = tuple(name for name in MEASURES if name in ("risk", *self._derived, *self._read))
        return signature(hashes)

    def _open(self, tile: Tile, frame: DatasetReader, files: ExitStack) -> tuple[DatasetReader, DatasetReader | None]:
        path, beside = self._probabilities(tile), self._find(tile, ("_uncertainty",))
        raster = files.enter_context(open_raster(path))
        require_same_grid(raster, frame)
        if raster.count != len(self._classes):
            raise MapTriageError("probability_bands", path=path, count=raster.count, classes=len(self._classes))
        tags = Tags.decode(raster.tags(), path)
        if _origin(tags) != self._origin:
            raise MapTriageError("mixed_predictions", path=path, folder=self.path)
        if beside is None:
            return raster, None
        uncertainty = files.enter_context(open_raster(beside))
        require_same_grid(uncertainty, frame)
        if tags and (others := Tags.decode(uncertainty.tags(), beside)) and others.run_id != tags.run_id:
            raise MapTriageError("foreign_uncertainty", path=beside)
        return raster, uncertainty

    def predict(self, tile: Tile, frame: DatasetReader, progress: Progress) -> Iterator[Prediction]:
        with ExitStack() as files:
            raster, uncertainty = self._open(tile, frame, files)
            bands = probability_bands(raster, self._classes)
            # A stored risk holds only for the temperature and the classes that it was written with.
            current = self._applied and self.temperature == self._applied and not self._thresholded
            stale = () if current else ("risk",)
            stored = {name: band for name, band in measure_bands(uncertainty).items() if name in self._read}
            for window in progress.over(blocks(frame.shape, _BLOCK, _BLOCK)):
                probabilities, valid = read_probabilities(raster, bands, window)
                if tile.image and any(MaskFlags.all_valid not in flags for flags in frame.mask_flag_enums):
                    valid &= read_valid(frame, [1, 2, 3][: frame.count], window)
                if self._applied:
                    probabilities = tempered(probabilities, 1 / self._applied)
                measures = {
                    name: read_measure(uncertainty, name, band, window, valid)
                    for name, band in stored.items()
                    if name not in stale
                }
                if self._derived[0] not in measures:
                    measures[self._derived[0]] = 1 - probabilities.max(axis=0)
                if self._derived[1] not in measures:
                    measures[self._derived[1]] = -(probabilities * np.log(probabilities + EPSILON)).sum(axis=0)
                yield Prediction(window, valid, probabilities, measures)


def _origin(tags: Tags | None) -> tuple[str | None, float | None]:
    """The model's hash, and the temperature that is in the probabilities."""
    return (tags.model_hash, tags.settings.get("temperature")) if tags else (None, None)
