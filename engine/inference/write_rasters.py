"""Writing a photo's predicted blocks as GeoTIFFs of classes, runner-up, uncertainty and probabilities."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..files.atomic import staged
from ..legend import Legend
from ..options import SegmentOptions
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.writing import Bands, new_raster
from .devices import cpu_threads
from .sliding_window import Block
from .uncertainty import BlendedPrediction

UNCERTAINTY_BITS = 11
PROBABILITY_BITS = 16
"""The mantissa bits that are kept of each float32 value. Fewer bits compress better."""


@dataclass(frozen=True)
class OutputRasters:
    """The output rasters of one photo.

    One raster is written for each kind in ``tags``, with those GeoTIFF tags, to the path of that kind in ``targets``.
    """

    photo: Path
    grid: Grid
    targets: Mapping[str, Path]
    tags: Mapping[str, Mapping[str, str]]
    legend: Legend
    temperature: float
    options: SegmentOptions

    def write(self, blocks: Iterable[Block], progress: Progress) -> None:
        """Write the blocks to temporary files, and move those into place once all of them are complete."""
        options, legend = self.options, self.legend
        bands = {
            "classes": Bands.of_classes("class", legend),
            "runner_up": Bands.of_classes("runner_up", legend),
            "uncertainty": Bands(options.written_measures, mantissa_bits=UNCERTAINTY_BITS),
            "probabilities": Bands(legend.names, mantissa_bits=PROBABILITY_BITS),
        }
        layout = options.window - options.overlap, cpu_threads()
        with ExitStack() as staging:
            temporary_files = {kind: staging.enter_context(staged(self.targets[kind])) for kind in self.tags}
            with ExitStack() as files:
                writers = {
                    kind: files.enter_context(
                        new_raster(temporary, self.targets[kind], self.grid, bands[kind], self.tags[kind], *layout)
                    )
                    for kind, temporary in temporary_files.items()
                }
                any_valid = False
                for block in blocks:
                    any_valid = any_valid or block.channels is not None
                    values = {} if block.channels is None else self._values(block.channels)
                    for kind, writer in writers.items():
                        writer.write(block.window, values.get(kind), block.valid)
                if not any_valid:
                    raise MapTriageError("no_valid_pixels", path=self.photo)
            progress.report(1)

    def _values(self, channels: np.ndarray) -> dict[str, np.ndarray]:
        """Return a block's pixel values for each kind of raster."""
        summary = BlendedPrediction(channels, len(self.legend))
        assignment = summary.assign_classes(self.temperature, self.options.background_threshold, self.legend.background)
        codes = np.array(self.legend.codes, np.uint16)
        return {
            "classes": codes.take(assignment.classes),
            "runner_up": codes.take(assignment.runner_up),
            "uncertainty": summary.measures(self.options.written_measures, assignment),
            "probabilities": assignment.probabilities,
        }
