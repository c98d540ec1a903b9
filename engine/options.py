"""Each job's options: the one place for their defaults, limits and help.

The command line and the Processing algorithms are generated from these classes.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from .errors import MapTriageError
from .files.paths import require_encoding
from .option_specs import Options, option, paths_option

SINGLE_PASS_MEASURES = ("risk", "msp", "entropy")
MEASURES = (*SINGLE_PASS_MEASURES, "mc_msp", "mc_entropy", "bald", "std")
# QGIS stores a choice by its position, so new choices go at the end of these.
POLICIES = ("expected-error", "paper", "boundary", "random")
STATISTICS = ("mean", "median", "p90", "p95", "top10")
ARCHITECTURES = ("unet", "deeplabv3plus", "segformer", "mask2former")


@dataclass(frozen=True)
class TextOptions(Options):
    """The options of every job that reads users' tables or attributes."""

    encoding: str = option(
        "",
        "The text encoding of CSV files, shapefiles and attribute tables, such as cp949. Default: what the file "
        "declares, else UTF-8.",
        added=True,
    )

    def check(self) -> None:
        super().check()
        require_encoding(self.encoding)


@dataclass(frozen=True)
class JobOptions(Options):
    """The options of every job that writes files."""

    overwrite: bool = option(False, "Replace outputs that were made from other input or settings.")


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
        "auto", "Arithmetic of the network. auto uses bf16 where it is native.", choices=("auto", "fp32", "bf16")
    )
    collar: str = option(
        "auto",
        "Whether a black or white border that no mask marks is left out. keep maps it.",
        choices=("auto", "keep"),
        added=True,
    )


@dataclass(frozen=True)
class InferenceOptions(NetworkOptions):
    """The options of every job that runs a trained network over whole photos."""

    passes: int = option(20, "MC-dropout passes. 0 gives the single pass with dropout off.", limits=(0, 100))
    window: int = option(512, "Side of the windows that the network sees, in pixels.", limits=(64, 2048), step=32)
    overlap: int = option(64, "Pixels over which neighbouring windows are blended.", limits=(0, 1024), step=32)
    batch_size: int | None = option(
        None, "Windows per batch. Default: 1 on a CPU, else what fits the GPU.", int, (1, 256)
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


@dataclass(frozen=True)
class QueueOptions(JobOptions):
    """The options of the units, the ranking and the audit, which ``queue`` and ``run`` share."""

    unit: str = option("tile", "What one item of the queue is.", choices=("tile", "polygon"))
    tile_size: int = option(256, "Side of a tile, in pixels.", limits=(16, 4096))
    min_size: int = option(64, "Polygons with fewer pixels join a neighbour.", limits=(1, 1_000_000))
    max_size: int = option(256, "Polygons longer than this many pixels are cut on a grid.", limits=(16, 2048))
    units: str | None = option(None, "Your own polygons as the units: a file, or 'file|layername=name'.", str)
    class_field: str = option(
        "", "A polygon map's field with the class's code or name. Default: class, code or label.", added=True
    )
    policy: str = option("expected-error", "How units are ranked.", choices=POLICIES)
    measure: str = option("bald", "The measure that the paper policy ranks by.", choices=MEASURES)
    statistic: str = option("mean", "How the paper policy sums up a unit's foreground.", choices=STATISTICS)
    unit_cost: int = option(4096, "Fixed effort of looking at a unit, counted in pixels.", limits=(0, 100_000_000))
    class_weights: tuple[str, ...] = option((), "How much errors of a class matter, as in Building=5,Road=2.", str)
    audit: int = option(200, "Points in the audit sample. 0 draws none.", limits=(0, 100_000))
    audit_scope: str = option("map", "What the audit samples.", choices=("map", "background"))
    reviewers: tuple[str, ...] = option((), "Names of the reviewers to share the queue among.", str)
    seed: int = option(0, "Seed of the audit and the random policy.", limits=(0, 2**31 - 1))
    carry: str | None = option(
        None, "An earlier queue of the same ground, whose decisions are carried over.", str, added=True
    )

    @property
    def needed_measure(self) -> str | None:
        """The uncertainty band that the policy ranks by, or None if it needs none."""
        return {"expected-error": "risk", "paper": self.measure}.get(self.policy)


@dataclass(frozen=True)
class MapQueueOptions(QueueOptions, TextOptions):
    """The options of ``queue``: those of the ranking, and those that say how to read a third-party map."""

    nodata: tuple[str, ...] = option(
        (), "Values of the map that mean no data, such as 0, -9999 or black.", str, added=True
    )
    class_band: int | None = option(
        None, "The band that holds the classes, in a map with several.", int, (1, 65535), added=True
    )


@dataclass(frozen=True)
class ApplyOptions(JobOptions):
    """The options of ``apply``."""

    polygons: bool = option(True, "Also write the corrected map as polygons.")
    min_area: float = option(
        0.0, "Minimum mapping unit of the polygons, in square metres (pixels without a CRS).", limits=(0, 1e12)
    )
    simplify: float = option(
        0.0, "Tolerance of the polygons' edges, in metres (pixels without a CRS).", limits=(0, 1e6)
    )
    dataset: bool = option(False, "Also export the reviewed units as a training dataset.")


@dataclass(frozen=True)
class ReportOptions(JobOptions):
    """The options of ``report``."""

    target: float = option(0.85, "The overall accuracy that the corrected map must reach.", limits=(0.01, 0.9999))
    margin: float = option(0.05, "The half-width that the overall accuracy's interval should have.", limits=(1e-3, 0.5))
    title: str = option("Accuracy report", "The page's heading.")


@dataclass(frozen=True)
class SimulateOptions(JobOptions):
    """The options of ``simulate``."""

    budget: float = option(1.0, "Stop at this share of the effort of a full review. 1 reviews all.", limits=(0, 1))
    mistakes: float = option(0.0, "The share of units that the simulated reviewer misjudges.", limits=(0, 0.5))
    learning: bool = option(False, "Review the copy in active-learning order. The curves show both orders anyway.")
    nodata: tuple[str, ...] = option(
        (), "Values of the labels that mean unlabelled, such as 0, -9999 or black.", str, added=True
    )


@dataclass(frozen=True)
class ImportOptions(JobOptions, TextOptions):
    """The options of ``import-model``."""

    revision: str = option("", "The branch, tag or commit of a model on the hub. It may also follow the id after @.")
    dropout: float | None = option(
        None, "The dropout rate of the MC passes. Default: the source's, or else the paper's.", float, (0.01, 0.9)
    )
    resolution: float | None = option(
        None, "The ground size of a pixel that the model was trained on, in metres.", float, (0.001, 10_000)
    )


@dataclass(frozen=True)
class TeachOptions(NetworkOptions, TextOptions):
    """The options of ``teach``."""

    bands: tuple[int, ...] = option(
        (), "The photo's bands to use, with red, green and blue first, such as 3,2,1,4. Default: all.", int, (1, 1024)
    )
    class_field: str = option("", "The samples' field with the class's code or name. Default: class, code or label.")
    nodata: tuple[str, ...] = option((), "Values of the samples that mean unlabelled, such as 0, -9999 or black.", str)
    class_band: int | None = option(None, "The band that holds the classes, in a map with several.", int, (1, 65535))
    photo_nodata: tuple[str, ...] = option((), "Values of the photo that mean no data, such as 0, 255 or black.", str)
    collar: str = option(
        "auto",
        "Whether a black or white border that no mask marks is left out. keep maps it.",
        choices=("auto", "keep"),
    )

    def for_photos(self) -> SegmentOptions:
        """Return the options with which ``segment`` would read the photos in the same way."""
        shared = {name: getattr(self, name) for name in (*NetworkOptions.specs(), "collar")}
        return SegmentOptions(**shared, nodata=self.photo_nodata)


@dataclass(frozen=True)
class DatasetOptions(JobOptions, TextOptions):
    """The options of every job that reads labelled tiles."""

    sheet_pattern: str = option(
        "", "A regular expression that finds (?P<sheet>…) and (?P<region>…) in file names. AI Hub names need none."
    )
    sheet_grid: float | None = option(None, "Make sheets of squares of this many metres.", float, (1, 1e7))
    region_grid: float | None = option(None, "Make regions of squares of this many metres.", float, (1, 1e7))
    labels: str | None = option(None, "Polygons that label all photos: a file, or 'file|layername=name'.", str)
    label_field: str = option("", "The polygons' field with the class's code or name. Default: class, code or label.")
    uncovered: str = option("unlabelled", "What the pixels in no polygon are.", choices=("unlabelled", "background"))
    nodata: tuple[str, ...] = option(
        (), "Values of the labels that mean unlabelled, such as 0, -9999 or black.", str, added=True
    )

    def check(self) -> None:
        super().check()
        try:
            re.compile(self.sheet_pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise MapTriageError("bad_pattern", value=self.sheet_pattern, cause=error) from error


@dataclass(frozen=True)
class SplitOptions(DatasetOptions):
    """The options of ``split``."""

    test_share: float = option(0.15, "Share of each region's sheets for the test.", limits=(0, 0.9))
    val_share: float = option(0.1, "Share of each region's sheets for validation.", limits=(0, 0.9))
    seed: int = option(0, "Seed of the split.", limits=(0, 2**31 - 1))
    screen: bool = option(False, "Drop unfit tiles, by the next four limits, and log why.")
    max_border: float = option(0.05, "Largest share of a tile that is black or nodata from its edge.", limits=(0, 1))
    max_unlabelled: float = option(0.5, "Largest share of a photo that is unlabelled.", limits=(0, 1))
    min_contrast: float = option(0.01, "Least standard deviation of brightness, which runs from 0 to 1.", limits=(0, 1))
    max_similarity: float = option(0.98, "Largest correlation of two tiles' thumbnails.", limits=(0.8, 1))

    def check(self) -> None:
        super().check()
        if self.test_share + self.val_share > 0.999:
            raise MapTriageError("shares_too_large")


@dataclass(frozen=True)
class LabelledNetworkOptions(DatasetOptions, NetworkOptions):
    """The options of every job that feeds labelled tiles to a network."""


@dataclass(frozen=True)
class CalibrateOptions(LabelledNetworkOptions, InferenceOptions):
    """The options of ``calibrate``."""


@dataclass(frozen=True)
class EvaluateOptions(CalibrateOptions, BatchOptions):
    """The options of ``evaluate``."""

    flips: bool = option(False, "Also score each model averaged with the photo's two mirror images.")
    ensemble: bool = option(False, "Also score the average of all the models.")
    partition: str = option("test", "The partition to score.", choices=("test", "val", "train"))
    refit_temperature: bool = option(False, "Fit the temperature on this dataset even for a calibrated model.")
    background_threshold: float = option(0.5, "The threshold of conditions 2 and 3.", limits=(0, 1))
    tile_size: int = option(512, "Side of a review tile. Half of it is scored too.", limits=(16, 2048), step=2)
    measure: str = option("bald", "The measure that the paper's review analyses rank by.", choices=MEASURES)
    boundary_width: int = option(2, "Pixels on each side of a reference boundary that count to it.", limits=(1, 32))
    distance: float = option(5.0, "Sheets this near to a training sheet, in km, are left out once.", limits=(0, 1e4))
    replicates: int = option(1000, "Bootstrap replicates. 0 gives no intervals.", limits=(0, 10_000))
    seed: int = option(0, "Seed of the bootstrap and the random orders.", limits=(0, 2**31 - 1))
    title: str = option("Model evaluation", "The page's heading.")


@dataclass(frozen=True)
class TrainOptions(LabelledNetworkOptions):
    """The options of ``train``."""

    architecture: str = option("unet", "The network.", choices=ARCHITECTURES)
    backbone: str = option(
        "",
        "An encoder of segmentation-models-pytorch, mit-b0 to mit-b5, swin-tiny to swin-large, or for those two a hub "
        "id or folder. Default: the paper's, which are resnet50, mit-b2 and swin-large.",
    )
    revision: str = option("main", "The branch, tag or commit of a SegFormer's or Mask2Former's backbone on the hub.")
    pretrained: bool = option(True, "Start from the backbone's published weights.")
    init: str | None = option(None, "Fine-tune this model folder. Its network and bands are kept.", str)
    encoder_depth: int = option(5, "Encoder stages that U-Net and DeepLabV3+ keep.", limits=(3, 5))
    decoder_channels: tuple[int, ...] = option(
        (), "Decoder widths: one per encoder stage for U-Net, one in all for the others.", int, (1, 2048)
    )
    epochs: int = option(100, "An epoch has as many pixels as the training labels.", limits=(1, 100_000))
    crop_size: int = option(512, "Side of a training crop, in pixels.", limits=(32, 2048), step=32)
    batch_size: int = option(8, "Crops per step.", limits=(2, 1024))
    learning_rate: float = option(3e-4, "AdamW's peak learning rate.", limits=(1e-8, 1))
    weight_decay: float = option(0.01, "AdamW's weight decay.", limits=(0, 1))
    scale_jitter: float = option(1.0, "Enlarge or shrink crops by up to this factor. 1 is off.", limits=(1, 4))
    color_jitter: float = option(0.0, "Share of crops whose colours and sharpness are varied.", limits=(0, 1))
    class_balance: float = option(0.0, "Favour crops with rare classes: 0 not at all, 1 fully.", limits=(0, 1))
    weight_averaging: float = option(
        0.0, "Validate and keep a moving average of the weights over this many epochs. 0 is off.", limits=(0, 100)
    )
    class_weights_from: str = option(
        "train", "The labels that class weights are counted on. The paper uses all.", choices=("train", "all")
    )
    gradient_checkpointing: bool = option(False, "Save memory by computing each block twice.")
    seed: int = option(0, "Seed of the initial weights and the crops.", limits=(0, 2**31 - 1))
    half: bool = option(False, "Store the weights as 16-bit floats, at half the size.")
