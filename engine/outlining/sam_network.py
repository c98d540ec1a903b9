"""SAM 2's image encoder and mask decoder, from transformers. The encoder runs in short steps that can be resumed."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import Sam2Config, Sam2Model

from ..errors import MapTriageError
from ..inference.bf16 import cast_to_bf16
from ..inference.devices import Device
from ..legend import read_json
from ..models.sources import CONFIG
from ..models.transformers_base import load_from_hub
from ..progress import Progress

_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_INPUT_SHARE = 0.75
"""The encoder's input as a share of the side that it was trained on. This halves its time."""
_STEP_TOKENS = 1024
"""About how many tokens of a later stage one step of the encoder works on."""
_PARTS = {
    "vision_config": "sam2_vision_model",
    "prompt_encoder_config": None,
    "mask_decoder_config": None,
}

Steps = Generator[float, None, list[Tensor]]


class Encoding:
    """SAM's features of one picture. They are computed by ``complete``, which keeps its work if it is cancelled.

    Attributes:
        features: The three feature maps from fine to coarse, or None until they are complete.
    """

    def __init__(self, steps: Steps, device: Device) -> None:
        self._steps, self._device, self._done = steps, device, 0.0
        self.features: list[Tensor] | None = None

    def complete(self, progress: Progress) -> None:
        """Run the steps that are left."""
        while self.features is None:
            progress.report(self._done)
            try:
                with torch.inference_mode(), self._device.autocast():
                    self._done = next(self._steps)
            except StopIteration as end:
                self.features = end.value


class SamNetwork:
    """A SAM 2 model on a device. One thread may decode while another encodes.

    Args:
        folder: Holds the model's ``config.json`` and ``model.safetensors``.
        device: Where it runs.

    Attributes:
        model: The model, whose layers have the device's precision.
        side: The side in pixels to which a picture is enlarged.
    """

    def __init__(self, folder: Path, device: Device) -> None:
        self.model, self._device = _load(folder).to(device.name), device
        prompts = self.model.prompt_encoder
        windows = 4 * self.model.vision_encoder.backbone.blocks[0].window_size
        self.side = max(1, round(prompts.input_image_size * _INPUT_SHARE / max(32, windows))) * max(32, windows)
        with torch.no_grad():
            tokens = self.side * prompts.image_embedding_size[0] // prompts.input_image_size
            centres = (torch.arange(tokens, device=device.name) + 0.5) / tokens
            places = torch.stack(torch.meshgrid(centres, centres, indexing="xy"), dim=-1)
            self._positions = self.model.shared_image_embedding(places).permute(2, 0, 1)[None]
        for part in (self.model.vision_encoder, self.model.mask_decoder):
            for layer in part.modules():
                cast_to_bf16(layer, device)

    def start(self, rgb: np.ndarray) -> Encoding:
        """Return the unfinished encoding of a square picture, whose values in 0–1 have the shape (3, row, column)."""
        return Encoding(self._encode(rgb), self._device)

    def decode(
        self, features: list[Tensor], points: np.ndarray, labels: np.ndarray, box: np.ndarray | None, side: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the logits of SAM's masks in the shape (mask, ``side``, ``side``), and the IoU that it predicts.

        Args:
            features: Those of a complete ``Encoding``.
            points: Pairs of x and y, as shares of the picture's side.
            labels: 1 for each point that is on the object, and 0 for one that is not.
            box: The left, top, right and bottom of a box around the object, as shares of the picture's side.
            side: The side of the masks in pixels.
        """
        prompts, device = self.model.prompt_encoder, self._device.name

        def placed(shares: np.ndarray) -> Tensor:
            return torch.tensor(shares * prompts.input_image_size - 0.5, dtype=torch.float32, device=device)[None, None]

        with torch.inference_mode():
            kinds = torch.tensor(labels, dtype=torch.long, device=device)[None, None]
            sparse, dense = prompts(placed(points), kinds, None if box is None else placed(box), None)
            with self._device.autocast():
                masks, ious, *_ = self.model.mask_decoder(
                    image_embeddings=features[-1],
                    image_positional_embeddings=self._positions,
                    sparse_prompt_embeddings=sparse,
                    dense_prompt_embeddings=dense[:, :, :1, :1],
                    multimask_output=True,
                    high_resolution_features=features[:-1],
                )
            logits = functional.interpolate(masks[0].float(), (side, side), mode="bilinear")[0]
            return logits.cpu().numpy(), ious[0, 0].float().cpu().numpy()

    def _encode(self, rgb: np.ndarray) -> Steps:
        """Do what ``Sam2Model.get_image_embeddings`` does, and yield the share that is done after each step."""
        backbone, decoder = self.model.vision_encoder.backbone, self.model.mask_decoder
        normalised = (rgb - np.reshape(_MEAN, (3, 1, 1))) / np.reshape(_STD, (3, 1, 1))
        pixels = torch.tensor(normalised[None], dtype=torch.float32, device=self._device.name)
        hidden = backbone.patch_embed(functional.interpolate(pixels, (self.side, self.side), mode="bicubic"))
        hidden, stages = hidden + backbone._get_pos_embed(hidden.shape[1:3]), []
        for number, block in enumerate(backbone.blocks):
            parts = []
            for part in _strips(block, hidden):
                parts.append(part)
                yield number / len(backbone.blocks)
            hidden = torch.cat(parts, dim=1)
            if number in backbone.stage_ends:
                stages.append(hidden)
        # The neck's own forward pass also computes position encodings, which nothing here reads.
        neck, levels = self.model.vision_encoder.neck, list[Tensor]()
        for convolution, (level, stage) in zip(neck.convs, reversed(list(enumerate(stages)))):
            lateral = convolution(stage.permute(0, 3, 1, 2))
            if levels and level in neck.fpn_top_down_levels:
                lateral = lateral + functional.interpolate(levels[-1], scale_factor=2.0)
            levels.append(lateral)
            yield 1.0
        coarse, middle, fine = levels[-3:]
        coarse = coarse + self.model.no_memory_embedding.view(1, -1, 1, 1)
        return [decoder.conv_s0(fine), decoder.conv_s1(middle), coarse]


def _strips(block: Any, hidden: Tensor) -> Generator[Tensor]:
    """Yield the output of a block of the encoder in strips of rows. ``hidden`` has the shape (1, row, column, channel).

    A block that attends within windows works on whole rows of windows. One that attends globally needs all keys, but
    takes its queries a strip at a time, which also spares the memory of the whole attention matrix.
    """
    _, height, width, channels = hidden.shape
    rows = max(1, _STEP_TOKENS * 384 // (channels * width))
    if block.window_size or block.dim != block.dim_out:
        multiple = block.window_size or height
        yield from map(block, torch.split(hidden, max(1, rows // multiple) * multiple, dim=1))
        return
    attention = block.attn
    projected = attention.qkv(block.layer_norm1(hidden)).reshape(
        1, height * width, 3, attention.num_attention_heads, -1
    )
    queries, keys, values = projected.permute(2, 0, 3, 1, 4)
    for strip, part in zip(torch.split(hidden, rows, dim=1), torch.split(queries, rows * width, dim=2)):
        attended = functional.scaled_dot_product_attention(part, keys, values)
        strip = strip + attention.proj(attended.transpose(1, 2).reshape(strip.shape))
        yield strip + block.mlp(block.layer_norm2(strip))


def _load(folder: Path) -> Any:
    """Return the ``Sam2Model`` in a folder, which may hold SAM 2's video model. No code or other file is fetched."""
    stored = read_json(folder / CONFIG)
    try:
        if stored.get("model_type") not in ("sam2", "sam2_video"):
            raise ValueError(f"its model type is {stored.get('model_type')}")
        parts: dict[str, Any] = {name: _settings(stored[name], kind) for name, kind in _PARTS.items()}
        config = Sam2Config(**parts)
        model, unmatched = load_from_hub(
            Sam2Model, str(folder), config, use_safetensors=True, local_files_only=True, attn_implementation="sdpa"
        )
        if unmatched:
            raise ValueError(f"it lacks the weights {unmatched[0]}")
    except Exception as error:  # transformers and safetensors raise many types for a damaged model.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise MapTriageError("sam_unusable", name=folder, cause=cause) from error
    return model.eval().requires_grad_(False)


def _settings(stored: dict[str, Any], kind: str | None) -> dict[str, Any]:
    """Return the settings of a part without those that could name another network, or a kernel to download."""
    kept = {name: value for name, value in stored.items() if "implementation" not in name and name != "auto_map"}
    if "backbone_config" in kept:
        kept["backbone_config"] = _settings(kept["backbone_config"], "sam2_hiera_det_model")
    return {**kept, "model_type": kind} if kind else kept
