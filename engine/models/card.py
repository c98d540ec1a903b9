"""The model card, ``card.json``: everything about a model except its weights."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..errors import MapTriageError
from ..files.paths import read_text
from ..options import ARCHITECTURES

FORMAT_VERSION = 1
TAUGHT_FORMAT = 2
"""The format of a taught model's card, which earlier releases refuse. All other cards keep format 1."""
DROPOUT = 0.1
"""The dropout rate that the paper uses."""
LARGEST_WINDOW = 4096
ONNX = "onnx"
TAUGHT = "taught"
SMP_ARCHITECTURES = (
    *("unet", "deeplabv3plus", "unetplusplus", "manet", "linknet", "fpn", "pspnet", "deeplabv3", "pan", "upernet"),
    *("smp-segformer", "dpt"),
)
_ARCHITECTURES = tuple(dict.fromkeys((*ARCHITECTURES, *SMP_ARCHITECTURES, ONNX, TAUGHT)))
_LATER_FIELDS = ("window", "overlap")
"""Fields that cards without an ``importing`` section do not have. If unset, they are left out of a model's hash."""


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Normalisation(_Strict):
    """The mean and standard deviation of each band, which are applied after the photo is scaled to 0–1."""

    mean: list[float]
    std: list[Annotated[float, Field(gt=0)]]


class ModelCard(_Strict):
    """A model's architecture, legend, expected input, calibration and origin.

    Unknown fields are kept, so that users can add their own notes.
    """

    model_config = ConfigDict(extra="allow")

    format_version: int = FORMAT_VERSION
    description: str = ""
    architecture: str
    backbone: str
    encoder_depth: int | None = Field(default=None, ge=3, le=5)
    decoder_channels: list[Annotated[int, Field(ge=1, le=2048)]] = Field(default=[], max_length=5)
    config: dict[str, Any] = {}
    """The settings of a transformers, ONNX or taught network, or those of an smp network beyond the fields above."""
    legend: list[dict[str, Any]]
    bands: list[str] = Field(min_length=1, max_length=1024)
    band_numbers: list[Annotated[int, Field(ge=1)]] = []
    """The numbers of the photo's bands to read, from 1, if they were given for training."""
    full_scales: dict[str, Annotated[float, Field(gt=0)]] = {}
    """The pixel value of full brightness that training used, by data type."""
    normalisation: Normalisation
    resolution: float | None = Field(default=None, gt=0)
    """The pixel size that the model expects, in metres."""
    window: int | None = Field(default=None, ge=32, le=LARGEST_WINDOW)
    """The side of the square input in pixels, for a network that accepts only one size."""
    overlap: int | None = Field(default=None, ge=0)
    """The overlap of neighbouring windows that the model's author specified, in pixels."""
    dropout: float = Field(ge=0, lt=1)
    temperature: float | None = Field(gt=0)
    """The temperature that calibrates the probabilities, or None if the model is not calibrated."""
    training: dict[str, Any] = {}
    calibration: dict[str, Any] = {}
    importing: dict[str, Any] = {}

    @model_validator(mode="after")
    def _consistent(self) -> ModelCard:
        if self.architecture not in _ARCHITECTURES:
            raise ValueError(f"the architecture must be one of {', '.join(_ARCHITECTURES)}")
        if not len(self.bands) == len(self.normalisation.mean) == len(self.normalisation.std):
            raise ValueError("the normalisation needs one mean and one std per band")
        if self.window and 2 * (self.overlap or 0) > self.window:
            raise ValueError("the overlap is more than half of the window")
        return self

    def hashed_fields(self) -> dict[str, Any]:
        """Return the fields that affect the model's outputs and so go into its hash. The others are documentation."""
        notes = {"format_version", "description", "training", "calibration", "importing", *(self.model_extra or ())}
        return self.model_dump(exclude=notes | {name for name in _LATER_FIELDS if getattr(self, name) is None})


def read_card(path: Path) -> ModelCard:
    """Read and validate a model card. An invalid card, or one of a newer format, raises ``MapTriageError``."""
    try:
        fields = json.loads(read_text(path, limit_mb=50))
    except (ValueError, RecursionError) as error:
        raise MapTriageError("bad_card", path=path, cause=error) from error
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > TAUGHT_FORMAT:
        raise MapTriageError("newer_format", path=path, found=version, known=TAUGHT_FORMAT)
    if isinstance(fields, dict) and "importing" not in fields:
        # In an older card, a field with one of these names is the user's own note.
        fields = {f"{name}_note" if name in _LATER_FIELDS else name: value for name, value in fields.items()}
    try:
        return ModelCard.model_validate(fields)
    except ValidationError as error:
        raise MapTriageError("bad_card", path=path, cause=describe_validation_error(error)) from error


def describe_validation_error(error: ValidationError) -> str:
    """Describe the first of pydantic's validation errors as ``field: message``."""
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'card'}: {first['msg']}"


def dropout_notices(card: ModelCard, path: object) -> tuple[MapTriageError, ...]:
    """Return a warning if the imported model is not known to have been trained with dropout before its last layer."""
    if card.importing.get("head_dropout") is False:
        return (MapTriageError("no_head_dropout", path=path, rate=f"{card.dropout:g}"),)
    return ()


def write_card(card: ModelCard, path: Path) -> None:
    """Write a model card as indented JSON."""
    path.write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
