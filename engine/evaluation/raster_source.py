"""The prediction source that reads a folder of probability rasters, from ``segment`` or from any other tool."""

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
from ..metrics.calibration import apply_temperature
from ..metrics.temperature import EPSILON
from ..options import MEASURES
from ..progress import Progress
from ..rasters.grid import require_same_grid
from ..rasters.probabilities import check_sums, probability_bands, read_probabilities
from ..rasters.reading import blocks, open_raster, read_tags, read_valid
from ..rasters.tags import Tags
from .prediction_source import Prediction, PredictionSource, file_hash, raster_hash
from .uncertainty_bands import measure_bands, read_measure

_ENDINGS = ("_probabilities", "_probs", "_prob", "")
_BLOCK = 512


class RasterPredictions(PredictionSource):
    """Reads stored probabilities, and the uncertainty measures beside them if there are any.

    Each raster is named after its tile, and lies in the folder or in a subfolder that is named after the partition.
    """

    def __init__(self, folder: Path, tiles: Sequence[Tile]) -> None:
        self.path, self.name = folder, folder.name
        unique_names((tile.name, tile.path) for tile in tiles)
        self._scored = {tile.name.casefold(): tile for tile in tiles}
        folders = {"": folder, **subfolders(folder)}
        self._files: dict[str, dict[str, Path]] = {
            name: files_by_name(folders[name]) for name in ("", "train", "val", "test") if name in folders
        }
        tags = read_tags(self._probabilities(tiles[0]))
        self.legend = tags.legend if tags else None
        self._origin = _origin(tags)
        self.temperature = self._stored_temperature = self._origin[1]
        self._passes = tags.settings.get("passes") if tags else None
        self._thresholded = bool(tags and tags.settings.get("background_threshold"))
        self.metadata = {"kind": "predictions", "model_hash": self._origin[0], "passes": self._passes}

    def _find(self, tile: Tile, endings: Sequence[str]) -> Path | None:
        """Return the raster whose name is the tile's with one of ``endings``, or None."""
        name = tile.name.casefold()
        # Outside its partition's folder, a name that two partitions have belongs to the one being scored.
        folders = [tile.partition, *([""] if self._scored.get(name, tile) == tile else [])]
        found = (self._files.get(folder, {}).get(name + ending) for folder in folders for ending in endings)
        return next(filter(None, found), None)

    def _probabilities(self, tile: Tile) -> Path:
        if (path := self._find(tile, _ENDINGS)) is None:
            raise MapTriageError("no_prediction", path=self.path, tile=tile.path, name=tile.name)
        return path

    def covers(self, tiles: Sequence[Tile]) -> bool:
        """Return whether each of the tiles has a probability raster."""
        return all(self._find(tile, _ENDINGS) for tile in tiles)

    def digest(self, tiles: Sequence[Tile]) -> list[str]:
        """Return the hash of each tile's probability raster."""
        return [file_hash(self._probabilities(tile)) for tile in tiles]

    def prepare(self, tiles: Sequence[Tile], legend: Legend, progress: Progress) -> str:
        """Check and hash every tile's rasters, and set ``measures`` to those that are available for all tiles."""
        self._classes = self.legend or legend
        common_measures, hashes = set(MEASURES), []
        for tile in progress.over(tiles):
            with ExitStack() as files:
                rasters = self._open(tile, files.enter_context(open_raster(tile.path)), files)
                if not Tags.decode(rasters[0].tags(), Path(rasters[0].name)):
                    check_sums(rasters[0], probability_bands(rasters[0], self._classes), progress.part(0, 0))
                common_measures &= set(measure_bands(rasters[1]))
                hashes += [raster_hash(raster) for raster in rasters if raster]
        self._stored_measures = [name for name in MEASURES if name in common_measures]
        # Probabilities from ``segment`` are the mean of its MC passes, so the measures derived from them are MC
        # measures. Without stored measures beside them, they are treated like any model's probabilities.
        self._derived = ("mc_msp", "mc_entropy") if self._passes and self._stored_measures else ("msp", "entropy")
        self.measures = tuple(name for name in MEASURES if name in ("risk", *self._derived, *self._stored_measures))
        return signature(hashes)

    def _open(
        self, tile: Tile, base_raster: DatasetReader, files: ExitStack
    ) -> tuple[DatasetReader, DatasetReader | None]:
        """Open and check a tile's probability raster and its uncertainty raster, which may be None."""
        path, uncertainty_path = self._probabilities(tile), self._find(tile, ("_uncertainty",))
        raster = files.enter_context(open_raster(path))
        require_same_grid(raster, base_raster)
        if raster.count != len(self._classes):
            raise MapTriageError("probability_bands", path=path, count=raster.count, classes=len(self._classes))
        tags = Tags.decode(raster.tags(), path)
        if _origin(tags) != self._origin:
            raise MapTriageError("mixed_predictions", path=path, folder=self.path)
        if uncertainty_path is None:
            return raster, None
        uncertainty = files.enter_context(open_raster(uncertainty_path))
        require_same_grid(uncertainty, base_raster)
        if tags and (others := Tags.decode(uncertainty.tags(), uncertainty_path)) and others.run_id != tags.run_id:
            raise MapTriageError("foreign_uncertainty", path=uncertainty_path)
        return raster, uncertainty

    def predict(self, tile: Tile, base_raster: DatasetReader, progress: Progress) -> Iterator[Prediction]:
        """Yield blocks of stored probabilities with their temperature undone, and of stored or derived measures."""
        with ExitStack() as files:
            raster, uncertainty = self._open(tile, base_raster, files)
            bands = probability_bands(raster, self._classes)
            # A stored risk holds only for the temperature and the classes that it was written with.
            current = (
                self._stored_temperature and self.temperature == self._stored_temperature and not self._thresholded
            )
            stale = () if current else ("risk",)
            stored = {name: band for name, band in measure_bands(uncertainty).items() if name in self._stored_measures}
            for window in progress.over(blocks(base_raster.shape, _BLOCK, _BLOCK)):
                probabilities, valid = read_probabilities(raster, bands, window)
                if tile.image and any(MaskFlags.all_valid not in flags for flags in base_raster.mask_flag_enums):
                    valid &= read_valid(base_raster, [1, 2, 3][: base_raster.count], window)
                if self._stored_temperature:
                    probabilities = apply_temperature(probabilities, 1 / self._stored_temperature)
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
    """Return the model's hash and the temperature that was applied to the stored probabilities."""
    return (tags.model_hash, tags.settings.get("temperature")) if tags else (None, None)
