"""The importer for bare state dicts of the paper's four architectures.

The architecture and its sizes are inferred from the names and shapes of the weights.
"""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any

import torch

from ..card import DROPOUT
from ..normalisation import usual_normalisation
from .checkpoints import MASK2FORMER_HEAD, SEGFORMER_HEAD, SMP_HEAD, expand_binary_head, read_checkpoint, without_unused
from .huggingface import backbone_name, query_classes
from .imported_model import ImportedModel, Weights

_HEADS = {
    SMP_HEAD: r"segmentation_head\.(0|1|1\.0|0\.1)",
    SEGFORMER_HEAD: r"decode_head\.classifier(\.1)?",
    MASK2FORMER_HEAD: r"class_predictor(\.1)?",
}
"""A pattern for the name of each last layer. A layer that was wrapped with dropout is second in its ``Sequential``."""
_MIT_WIDTHS = ([32, 64, 160, 256], [64, 128, 320, 512])
_DEFORMABLE_POINTS = 3 * 4
"""Each attention head of Mask2Former's pixel decoder weighs four points on each of three levels."""


def read_state_dict(path: Path) -> ImportedModel:
    """Read a checkpoint that holds only the weights of a U-Net, DeepLabV3+, SegFormer or Mask2Former."""
    weights, head, wrapped = _with_library_names(read_checkpoint(path))
    weights, outputs = expand_binary_head(weights, head)
    infer_layout = {SMP_HEAD: _smp, SEGFORMER_HEAD: _segformer, MASK2FORMER_HEAD: _mask2former}[head]
    layout, bands = infer_layout(_Shapes(weights))
    return ImportedModel(
        "state dict",
        {**layout, "full_scales": {"uint16": 65535} if bands == 4 else {}},
        weights,
        query_classes(outputs) if head == MASK2FORMER_HEAD else outputs,
        usual_normalisation(bands),
        normalisation_stated=False,
        head_dropout=DROPOUT if wrapped or head == SEGFORMER_HEAD else 0.0,
    )


def _with_library_names(weights: Weights) -> tuple[Weights, str, bool]:
    """Return the weights under the library's names, the last layer's name, and whether it was wrapped with dropout.

    Any prefix of the last layer's name, such as ``module.``, comes from a wrapper and is removed from all names.
    """
    for head, pattern in _HEADS.items():
        for match in filter(None, (re.fullmatch(rf"(.+\.)?({pattern})\.weight", name) for name in weights)):
            prefix, layer = match[1] or "", match[2]
            last_layer = re.compile(rf"^{re.escape(layer)}(?=\.(weight|bias)$)")
            renamed = {last_layer.sub(head, name.removeprefix(prefix)): tensor for name, tensor in weights.items()}
            if len(renamed) < len(weights):
                raise ValueError("it holds the weights of two networks")
            return without_unused(renamed), head, layer != head
    raise ValueError("its weights are not those of a U-Net, DeepLabV3+, SegFormer or Mask2Former")


class _Shapes:
    """The shapes of the weights, looked up by a pattern for the end of their names.

    One pattern may cover the names that several versions of a library use.
    """

    def __init__(self, weights: Weights) -> None:
        self.all = {name: tuple(tensor.shape) for name, tensor in weights.items()}

    def matching(self, pattern: str) -> list[tuple[int, ...]]:
        wanted = re.compile(rf"(^|\.)({pattern})(\.weight)?$")
        return [shape for name, shape in self.all.items() if wanted.search(name)]

    def one(self, pattern: str) -> tuple[int, ...]:
        if not (found := self.matching(pattern)):
            raise ValueError("it lacks a layer that tells the size of the network")
        return found[0]


def _smp(shapes: _Shapes) -> tuple[dict[str, Any], int]:
    """Return the card fields and the number of bands of a U-Net or DeepLabV3+."""
    is_unet = bool(shapes.matching(r"decoder\.blocks\.0\.conv1\.0"))
    if not is_unet and not shapes.matching(r"decoder\.block1\.0"):
        raise ValueError("its decoder is neither a U-Net's nor a DeepLabV3+'s, so it needs save_pretrained")
    backbone, channels = _resnet(shapes)
    if is_unet:
        stages = len(shapes.matching(r"decoder\.blocks\.\d+\.conv1\.0"))
        widths = [shapes.one(rf"decoder\.blocks\.{stage}\.conv1\.0")[0] for stage in range(stages)]
        config = {"decoder_attention_type": "scse"} if shapes.matching(r"cSE\.1") else {}
        layout = {"architecture": "unet", "encoder_depth": stages, "decoder_channels": widths, "config": config}
    else:
        width, deepest = shapes.one(r"decoder\.aspp\.0\.convs\.0\.0")[:2]
        depth = channels.index(deepest) if deepest in channels else len(channels) - 1
        layout = {"architecture": "deeplabv3plus", "encoder_depth": depth, "decoder_channels": [width]}
    return {**layout, "backbone": backbone}, shapes.one(r"encoder\.(model\.)?conv1")[1]


def _resnet(shapes: _Shapes) -> tuple[str, list[int]]:
    """Return the smp ResNet that differs least from these weights, and its number of channels at each depth."""
    from segmentation_models_pytorch.encoders import get_encoder, resnet_encoders

    found = {
        (name.removeprefix("encoder."), shape) for name, shape in shapes.all.items() if name.startswith("encoder.")
    }
    nearest: tuple[float, str, list[int]] = (len(found) / 2, "", [])
    for name in resnet_encoders:
        with torch.device("meta"):
            encoder = get_encoder(name)
        mismatches = len(found ^ {(key, tuple(tensor.shape)) for key, tensor in encoder.state_dict().items()})
        nearest = min(nearest, (mismatches, name, list(encoder.out_channels)))
        if nearest[0] <= 2:  # The first layer differs with the number of bands.
            break
    if not nearest[1]:
        raise ValueError("its encoder is not one of smp's ResNets, so it needs save_pretrained")
    return nearest[1:]


def _segformer(shapes: _Shapes) -> tuple[dict[str, Any], int]:
    """Return the card fields and the number of bands of a SegFormer."""
    stages = range(4)
    patches = [shapes.one(rf"(patch_embeddings\.{at}|stages\.{at}\.patch_embeddings)\.proj") for at in stages]
    blocks = [rf"(block\.{at}|stages\.{at}\.blocks)\.\d+" for at in stages]
    widths = [shape[0] for shape in patches]
    if widths not in _MIT_WIDTHS:
        raise ValueError("only a MiT's widths tell its number of attention heads, so it needs save_pretrained")
    reductions = [shapes.matching(rf"{block}\.attention\.(self\.sr|\w+\.sequence_reduction)") for block in blocks]
    config = {
        "depths": [len(shapes.matching(rf"{block}\.mlp\.(dense1|fc1)")) for block in blocks],
        "hidden_sizes": widths,
        "patch_sizes": [shape[2] for shape in patches],
        "sr_ratios": [found[0][2] if found else 1 for found in reductions],
        "mlp_ratios": [shapes.one(rf"{block}\.mlp\.(dense1|fc1)")[0] // width for block, width in zip(blocks, widths)],
        "decoder_hidden_size": shapes.one(SEGFORMER_HEAD)[1],
    }
    bands = patches[0][1]
    return {"architecture": "segformer", "backbone": backbone_name("segformer", config), "config": config}, bands


def _mask2former(shapes: _Shapes) -> tuple[dict[str, Any], int]:
    """Return the card fields and the number of bands of a Mask2Former."""
    width, bands, patch, _ = shapes.one(r"patch_embeddings\.projection")
    tables = [rf"layers\.{stage}\.blocks\.\d+\..+\.relative_position_bias_table" for stage in range(4)]
    swin = {
        "patch_size": patch,
        "embed_dim": width,
        "depths": [len(shapes.matching(table)) for table in tables],
        "num_heads": [shapes.one(table)[1] for table in tables],
        "window_size": (math.isqrt(shapes.one(tables[0])[0]) + 1) // 2,
        "mlp_ratio": shapes.one(r"layers\.0\.blocks\.0\.(intermediate\.dense|mlp\.fc1)")[0] / width,
    }
    pixel, query = r"pixel_level_module\.decoder", r"transformer_module\.decoder"
    mask_features, features = shapes.one(rf"{pixel}\.mask_projection")[:2]
    queries, hidden = shapes.one("queries_embedder")
    config = {
        "feature_size": features,
        "mask_feature_size": mask_features,
        "hidden_dim": hidden,
        "num_queries": queries,
        "encoder_layers": len(shapes.matching(rf"{pixel}\.encoder\.layers\.\d+\.fc1")),
        "encoder_feedforward_dim": shapes.one(rf"{pixel}\.encoder\.layers\.0\.fc1")[0],
        # The library counts the queries' first prediction as a layer.
        "decoder_layers": len(shapes.matching(rf"{query}\.layers\.\d+\.fc1")) + 1,
        "dim_feedforward": shapes.one(rf"{query}\.layers\.0\.fc1")[0],
        "num_attention_heads": shapes.one(r"self_attn\.attention_weights")[0] // _DEFORMABLE_POINTS,
        "backbone_config": swin,
    }
    return {"architecture": "mask2former", "backbone": backbone_name("mask2former", config), "config": config}, bands
