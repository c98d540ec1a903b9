"""The options of the jobs that read labelled tiles."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..errors import MapTriageError
from ..option_specs import option
from .common import JobOptions, TextOptions
from .inference import MEASURES, BatchOptions, InferenceOptions, NetworkOptions

ARCHITECTURES = ("unet", "deeplabv3plus", "segformer", "mask2former")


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

    precision: str = option(
        "auto", "Arithmetic of the network. auto uses bf16 where it is native.", choices=("auto", "fp32", "bf16")
    )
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
