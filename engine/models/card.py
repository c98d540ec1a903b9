"""The model card: everything about a model but its weights."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..errors import MapTriageError
from ..files.paths import read_text
from ..options import ARCHITECTURES

FORMAT_VERSION = 1
DROPOUT = 0.1
"""The paper's rate."""
LARGEST_WINDOW = 4096
ONNX = "onnx"
SMP_ARCHITECTURES = (
    *("unet", "deeplabv3plus", "unetplusplus", "manet", "linknet", "fpn", "pspnet", "deeplabv3", "pan", "upernet"),
    *("smp-segformer", "dpt"),
)
_ARCHITECTURES = tuple(dict.fromkeys((*ARCHITECTURES, *SMP_ARCHITECTURES, ONNX)))
_LATER_FIELDS = ("window", "overlap")
"""Cards from before ``importing`` lack these. Unset, they stay out of a model's hash."""


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Normalisation(_Strict):
    """Per band, applied after the photo is scaled to 0–1."""

    mean: list[float]
    std: list[Annotated[float, Field(gt=0)]]


class ModelCard(_Strict):
    """Fields that this version does not know are kept, so users may add their own notes."""

    model_config = ConfigDict(extra="allow")

    format_version: int = FORMAT_VERSION
    description: str = ""
    architecture: str
    backbone: str
    encoder_depth: int | None = Field(default=None, ge=3, le=5)
    decoder_channels: list[Annotated[int, Field(ge=1, le=2048)]] = Field(default=[], max_length=5)
    config: dict[str, Any] = {}
    """The settings of a network from transformers, in place of the last two, or further ones of smp's."""
    legend: list[dict[str, Any]]
    bands: list[str] = Field(min_length=1, max_length=1024)
    band_numbers: list[Annotated[int, Field(ge=1)]] = []
    """The photo's bands, if training was told them."""
    full_scales: dict[str, Annotated[float, Field(gt=0)]] = {}
    """The value of full brightness that training used, by data type."""
    normalisation: Normalisation
    resolution: float | None = Field(default=None, gt=0)
    window: int | None = Field(default=None, ge=32, le=LARGEST_WINDOW)
    """The side of the only square that the network takes, in pixels."""
    overlap: int | None = Field(default=None, ge=0)
    """The pixels that the model's maker has neighbouring windows share."""
    dropout: float = Field(ge=0, lt=1)
    temperature: float | None = Field(gt=0)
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

    def behaviour(self) -> dict[str, Any]:
        """The fields that decide what the model writes. The rest is documentation."""
        notes = {"format_version", "description", "training", "calibration", "importing", *(self.model_extra or ())}
        return self.model_dump(exclude=notes | {name for name in _LATER_FIELDS if getattr(self, name) is None})


def read_card(path: Path) -> ModelCard:
    try:
        fields = json.loads(read_text(path, limit_mb=50))
    except (ValueError, RecursionError) as error:
        raise MapTriageError("bad_card", path=path, cause=error) from error
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise MapTriageError("newer_format", path=path, found=version, known=FORMAT_VERSION)
    if isinstance(fields, dict) and "importing" not in fields:
        # In an older card, a field with one of these names is the user's own note.
        fields = {f"{name}_note" if name in _LATER_FIELDS else name: value for name, value in fields.items()}
    try:
        return ModelCard.model_validate(fields)
    except ValidationError as error:
        raise MapTriageError("bad_card", path=path, cause=first_fault(error)) from error


def first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'card'}: {first['msg']}"


def write_card(card: ModelCard, path: Path) -> None:
    path.write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
