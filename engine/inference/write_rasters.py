"""From the blocks of a stitched photo to its rasters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ..errors import MapTriageError
from ..files.atomic import staged
from ..legend import Legend
from ..options import SegmentOptions
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.writing import Bands, new_raster
from .sliding_window import Block
from .uncertainty import Summary

UNCERTAINTY_BITS = 11
PROBABILITY_BITS = 16


@dataclass(frozen=True)
class OutputRasters:
    """The rasters to write for ``photo``: ``tags`` has the kinds, and ``targets`` their paths."""

    photo: Path
    grid: Grid
    targets: Mapping[str, Path]
    tags: Mapping[str, Mapping[str, str]]
    legend: Legend
    temperature: float
    options: SegmentOptions

    def write(self, blocks: Iterable[Block], progress: Progress) -> None:
        """All are finished before any is put in place."""
        options, legend = self.options, self.legend
        bands = {
            "classes": Bands.of_classes("class", legend),
            "runner_up": Bands.of_classes("runner_up", legend),
            "uncertainty": Bands(options.written_measures, mantissa_bits=UNCERTAINTY_BITS),
            "probabilities": Bands(legend.names, mantissa_bits=PROBABILITY_BITS),
        }
        layout = options.window - options.overlap, torch.get_num_threads()
        with ExitStack() as staging:
            drafts = {kind: staging.enter_context(staged(self.targets[kind])) for kind in self.tags}
            with ExitStack() as files:
                writers = {
                    kind: files.enter_context(
                        new_raster(draft, self.targets[kind], self.grid, bands[kind], self.tags[kind], *layout)
                    )
                    for kind, draft in drafts.items()
                }
                mapped = False
                for block in blocks:
                    mapped = mapped or block.channels is not None
                    values = {} if block.channels is None else self._values(block.channels)
                    for kind, writer in writers.items():
                        writer.write(block.window, values.get(kind), block.valid)
                if not mapped:
                    raise MapTriageError("no_valid_pixels", path=self.photo)
            progress.report(1)

    def _values(self, channels: np.ndarray) -> dict[str, np.ndarray]:
        summary = Summary(channels, len(self.legend))
        decision = summary.decide(self.temperature, self.options.background_threshold, self.legend.background)
        codes = np.array(self.legend.codes)
        return {
            "classes": codes[decision.classes.numpy()],
            "runner_up": codes[decision.runner_up.numpy()],
            "uncertainty": summary.measures(self.options.written_measures, decision),
            "probabilities": decision.probabilities.numpy(),
        }
