"""The options of the jobs that run a network over photos."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import MapTriageError
from ..option_specs import option, paths_option
from .common import JobOptions

SINGLE_PASS_MEASURES = ("risk", "msp", "entropy")
MEASURES = (*SINGLE_PASS_MEASURES, "mc_msp", "mc_entropy", "bald", "std")


@dataclass(frozen=True)
class NetworkOptions(JobOptions):
    """The options of every job that feeds photos to a network."""

    bands: tuple[int, ...] = option(
        (),
        "The photo's bands in the model's order, such as 1,2,3. Default: as in training, else by colour tags.",
        int,
        (1, 1024),
    )
    max_value: float | None = option(
        None, "The pixel value of full brightness. Default: as in training, else from the data.", float, (1e-6, 1e10)
    )
    alpha: str = option(
        "auto",
        "Whether an alpha band masks the photo. auto tells it from infrared.",
        choices=("auto", "mask", "ignore"),
    )
    device: str = option("auto", "Where the network runs. auto prefers CUDA.", choices=("auto", "cpu", "cuda"))
    precision: str = option(
        "auto",
        "Arithmetic of the network. int8 is the fastest on a CPU, and changes under 1% of the pixels.",
        choices=("auto", "fp32", "bf16", "int8"),
    )
    collar: str = option(
        "auto",
        "Whether a black or white border that no mask marks is left out. keep maps it.",
        choices=("auto", "keep"),
        added=True,
    )

    def check(self) -> None:
        super().check()
        if (self.precision, self.device) == ("int8", "cuda"):
            raise MapTriageError("int8_on_cuda")


@dataclass(frozen=True)
class InferenceOptions(NetworkOptions):
    """The options of every job that runs a trained network over whole photos."""

    passes: int = option(20, "MC-dropout passes. 0 gives the single pass with dropout off.", limits=(0, 100))
    window: int = option(512, "Side of the windows that the network sees, in pixels.", limits=(64, 2048), step=32)
    overlap: int = option(64, "Pixels over which neighbouring windows are blended.", limits=(0, 1024), step=32)
    batch_size: int | None = option(
        None, "Windows that are computed at once. Default: what suits the CPU or fits the GPU.", int, (1, 256)
    )

    def check(self) -> None:
        super().check()
        if 2 * self.overlap > self.window:
            raise MapTriageError("overlap_too_large", overlap=self.overlap, window=self.window)


@dataclass(frozen=True)
class BatchOptions(InferenceOptions):
    """The options of every job that may spread its sheets over a cluster."""

    scheduler: str = option("", "The address of a Dask scheduler whose workers see the same files, as tcp://host:8786.")


@dataclass(frozen=True)
class SegmentOptions(BatchOptions):
    """The options of ``segment``."""

    model: tuple[str, ...] = paths_option("A model. Several with one legend are averaged. Default: the starter model.")
    flips: bool = option(False, "Average the photo with its two mirror images, in about three times the time.")
    measures: tuple[str, ...] = option((), "Measures to write besides risk. Default: all.", str, choices=MEASURES)
    probabilities: bool = option(False, "Also write the calibrated probability of every class.")
    background_threshold: float | None = option(
        None, "Write background where no class reaches this probability. The paper uses 0.5.", float, (0, 1)
    )
    resolution: float | str | None = option(
        None,
        "The ground size of a pixel to map at, in metres, or native. Default: the model's, if it states one.",
        float,
        (0.001, 10_000),
        words=("native",),
    )
    extent: tuple[float, ...] = option(
        (), "Map only xmin,ymin,xmax,ymax, in the photo's coordinates.", float, (-1e12, 1e12)
    )
    mask: str | None = option(None, "Map only inside these polygons: a file, or 'file|layername=name'.", str)
    nodata: tuple[str, ...] = option(
        (), "Values of the photo that mean no data, such as 0, 255 or black.", str, added=True
    )

    def check(self) -> None:
        super().check()
        box = self.extent
        if box and not (len(box) == 4 and box[0] < box[2] and box[1] < box[3]):
            raise MapTriageError("bad_extent", value=",".join(f"{value:.10g}" for value in box))
        for measure in self.measures:
            if self.passes == 0 and measure not in SINGLE_PASS_MEASURES:
                raise MapTriageError("measure_needs_passes", measure=measure)

    @property
    def written_measures(self) -> tuple[str, ...]:
        """The bands of the uncertainty raster, in order."""
        wanted = self.measures or (MEASURES if self.passes else SINGLE_PASS_MEASURES)
        return tuple(name for name in MEASURES if name == "risk" or name in wanted)
