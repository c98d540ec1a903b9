"""The prediction source that runs a model. Its predictions are those that ``segment`` would write."""

from __future__ import annotations

import statistics
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..datasets.tiles import Tile
from ..errors import MapTriageError
from ..files.paths import AnyPath
from ..inference.devices import memory_guard
from ..inference.ensemble import Ensemble
from ..inference.sliding_window import stitch
from ..inference.taught_input import with_places
from ..inference.uncertainty import BlendedPrediction
from ..inference.window_predictor import WindowPredictor
from ..inference.write_rasters import UNCERTAINTY_BITS
from ..legend import Legend
from ..options import MEASURES, SINGLE_PASS_MEASURES, EvaluateOptions
from ..progress import Progress
from ..rasters.bands import choose_bands
from ..rasters.grid import Grid
from ..rasters.mantissa import round_mantissa
from ..rasters.photo import Photo
from ..rasters.pixel_area import pixel_size, same_size
from ..rasters.reading import open_raster
from .prediction_source import Prediction, PredictionSource

_TIMED_RUNS = 3


class ModelPredictions(PredictionSource):
    """Predicts tiles with a model or an ensemble.

    It averages the models in ``folders``, and uses the starter model if there are none. With ``flips``, it also
    averages over the photo's two mirror images.
    """

    def __init__(
        self, folders: Sequence[AnyPath], options: EvaluateOptions, progress: Progress, flips: bool = False
    ) -> None:
        self._model = model = Ensemble(folders, options, progress)
        single = len(model.models) == 1
        for notice in model.notices(options.passes) if single and not flips else ():
            progress.warn(notice)
        self._options, self._flips = model.supported_options(options), flips
        self._predictor: WindowPredictor | None = None
        self.path, self.legend = model.folder, model.legend
        self.name = (model.folder.name if single else "ensemble") + " + flips" * flips
        self.temperature = model.temperature if single else None
        self.measures = MEASURES if self._options.passes else SINGLE_PASS_MEASURES
        cards = [member.card for member in model.models]
        self.metadata = {
            "kind": "model",
            **{key: ", ".join(dict.fromkeys(getattr(x, key) for x in cards)) for key in ("architecture", "backbone")},
            "parameters": model.parameters,
            "members": len(cards),
            "flips": flips,
            "passes": self._options.passes,
            "device": model.device.name,
            "precision": model.device.precision,
        }

    def prepare(self, tiles: Sequence[Tile], legend: Legend, progress: Progress) -> str:
        """Check that every photo has the model's bands, warn once of a different pixel size, and return the hash."""
        metres = self._model.card.resolution
        for tile in progress.over(tiles):
            with open_raster(tile.path) as base_raster:
                self._bands(base_raster)
                if metres and (grid := Grid.of(base_raster)).crs and not same_size(size := pixel_size(grid), metres):
                    found, stated, metres = f"{size[0]:.3g}", f"{metres:.3g}", None
                    progress.warn(MapTriageError("pixel_size_differs", path=tile.path, found=found, model=stated))
        return self._model.hash

    def _bands(self, base_raster: DatasetReader) -> list[int]:
        return choose_bands(base_raster, self._model.card.bands, self._options.bands or self._model.card.band_numbers)

    def _photo(self, base_raster: DatasetReader, progress: Progress) -> Photo:
        photo = Photo.of(base_raster, self._bands(base_raster), self._options.alpha)
        photo, max_value = photo.without_collar(self._options.collar, progress), self._options.max_value
        known = max_value or photo.dtype == np.uint8
        return self._model.scaled(photo, (photo if known else photo.compute_stats(progress)).full_scale, max_value)

    def predict(self, tile: Tile, base_raster: DatasetReader, progress: Progress) -> Iterator[Prediction]:
        """Yield the blocks of a sliding-window prediction, with the measures rounded as ``segment`` stores them."""
        with memory_guard():
            self._predictor = self._predictor or self._model.predictor(self._options.passes, self._flips)
            photo = with_places(self._photo(base_raster, progress.part(0, 0)), self._model.models)
            for block in stitch(photo, self._predictor, self._options, progress):
                if block.channels is None:
                    yield Prediction(block.window, block.valid, None, {})
                    continue
                summary = BlendedPrediction(block.channels, len(self._model.legend))
                values = summary.measures(self.measures, summary.assign_classes(self.temperature or 1.0))
                measures = dict(zip(self.measures, round_mantissa(values, UNCERTAINTY_BITS)))
                yield Prediction(block.window, block.valid, summary.mean, measures)

    def finish(self, tile: Tile) -> dict[str, Any]:
        """Time the model on one window of ``tile``, and then release it.

        The seconds are the median of a few warm runs, for one pass and for all passes. They include the statistics
        of the passes, and no reading or writing.
        """
        side = self._options.window
        with open_raster(tile.path) as base_raster:
            window = Window(0, 0, min(side, base_raster.width), min(side, base_raster.height))
            pixels = Photo(base_raster, self._bands(base_raster), ()).read(window)[0]
        batch = np.pad(pixels, [(0, 0), *((0, side - length) for length in pixels.shape[1:])], mode="symmetric")[None]
        self._predictor = None
        seconds = {}
        for key, passes in (("one_pass_seconds", 0), ("all_passes_seconds", self._options.passes)):
            with memory_guard():
                predictor, timestamps = self._model.predictor(passes, self._flips), []
                for _ in range(1 + _TIMED_RUNS):
                    predictor(batch)
                    timestamps.append(time.perf_counter())
            seconds[key] = statistics.median(np.diff(timestamps).tolist())
        self._model.release()
        return {**seconds, "window": side, "threads": predictor.threads}
