"""The features of a photo's cells: colour, texture, the layers of a frozen network, and their surroundings.

The features come in *blocks*, which the classifier weighs separately. Each block is reduced to its principal
components by a projection that ``teaching.projection`` fits to the photos. The constants here are part of the model
format, because saved models hold features that were computed with them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..network import Network

CELL = 8
"""The side of a cell, in pixels."""
COMPONENTS = 24
"""The most principal components that a block keeps."""
LOCAL_BLOCKS = ("colour", "texture", "fine decoder", "coarse decoder", "fine encoder", "coarse encoder")
CONTEXT_BLOCKS = {
    "colour context": ("colour", 24),
    "texture context": ("texture", 24),
    "encoder context": ("coarse encoder", 32),
}
"""The blocks that are blurred copies of others. Each has its source and the blur's standard deviation in pixels."""
OTHER_BANDS = "other bands"
"""The block of the bands after red, green and blue. They are in ``colour`` too, but would count for little there."""
BASE_FEATURES, BASE_CLASSES = "base features", "base classes"
_GUIDE_COMPONENTS = 5

RawBlocks = dict[str, list[Tensor]]
"""The parts of each block before its projection. A part has the shape (image, channel, cell row, cell column)."""


class FeatureExtractor(nn.Module):
    """Turns pixels into the features of their cells.

    Args:
        bands: The number of bands. The first three are red, green and blue, and with fewer the first is taken as grey.
        starter: The U-Net whose layers give the features.
        base: A model to build on, which may be ``starter`` itself. Its class probabilities are the last block.
        base_bands: The positions of the bands that ``base`` takes.

    Attributes:
        sizes: The number of features in each block, in their order.
        unet_layers: A faster way to get the starter's layers from its pixels, if one has been set.
    """

    gains: Tensor
    context_scales: Tensor
    unet_layers: Callable[[Tensor], tuple[list[Tensor], list[Tensor]]] | None = None

    def __init__(self, bands: int, starter: Network, base: Network | None, base_bands: list[int]) -> None:
        super().__init__()
        self.starter, self.base_bands = starter, base_bands
        self.base = None if base is starter else base
        self.base_classes = len(base.card.legend) if base else 0
        self.register_buffer("gains", torch.ones(bands, 1, 1))
        self.register_buffer("context_scales", torch.ones(len(CONTEXT_BLOCKS)))
        with torch.no_grad():
            raw = self.eval().raw_blocks(torch.zeros(1, bands, 64, 64))
        widths = {name: sum(part.shape[1] for part in parts) for name, parts in raw.items() if name != BASE_CLASSES}
        self.projections = nn.ModuleDict({name: nn.Linear(n, min(n, COMPONENTS)) for name, n in widths.items()})
        self.sizes = {name: min(width, COMPONENTS) for name, width in widths.items()}
        self.sizes |= {name: self.sizes[source] for name, (source, _) in CONTEXT_BLOCKS.items()}
        self.sizes |= {BASE_CLASSES: self.base_classes} if base else {}
        self.requires_grad_(False)

    def networks(self) -> list[Network]:
        """Return the frozen networks."""
        return [self.starter, self.base] if self.base else [self.starter]

    def forward(self, pixels: Tensor) -> Tensor:
        """Return the features (image, cell row, cell column, feature) of pixels (image, band, row, column) in 0–1.

        The height and width must be multiples of 32. The frozen networks follow the caller's autocast.
        """
        return self.project(self.raw_blocks(pixels))

    def raw_blocks(self, pixels: Tensor) -> RawBlocks:
        """Return the blocks that have a source of their own, before their projection."""
        cells = pixels.shape[2] // CELL, pixels.shape[3] // CELL
        bright = pixels * self.gains
        rgb = bright[:, :3] if pixels.shape[1] >= 3 else bright[:, :1].expand(-1, 3, -1, -1)
        encoded, decoded = (self.unet_layers or partial(_unet_layers, self.starter))(rgb.clamp(max=1))
        layers = [decoded[1:], decoded[:1], encoded[:1], encoded[1:]]
        blocks = dict(zip(LOCAL_BLOCKS[2:], layers))
        if self.base_classes:
            hidden = self.base.trunk(pixels[:, self.base_bands]) if self.base else (decoded[-1],)
            if self.base and hidden[0].ndim == 4:
                blocks[BASE_FEATURES] = [hidden[0]]
            with torch.autocast(pixels.device.type, enabled=False):
                logits = (self.base or self.starter).head(*(part.float() for part in hidden))
            blocks[BASE_CLASSES] = [logits.softmax(dim=1)]
        with torch.autocast(pixels.device.type, enabled=False):
            colours = _opponent_colours(bright)
            simple = {"colour": functional.avg_pool2d(colours, CELL), "texture": _texture(colours)}
            simple |= {OTHER_BANDS: simple["colour"][:, 3:]} if pixels.shape[1] > 3 else {}
            return {
                **{name: list(torch.split(values, 1, dim=1)) for name, values in simple.items()},
                **{name: [_on_cells(part, cells) for part in parts] for name, parts in blocks.items()},
            }

    def project(self, raw: RawBlocks) -> Tensor:
        """Project the raw blocks, add the context blocks, and return them all as ``forward`` does."""
        with torch.autocast(self.gains.device.type, enabled=False):
            joined = {name: torch.cat(parts, dim=1).permute(0, 2, 3, 1) for name, parts in raw.items()}
            blocks = joined | {name: projection(joined[name]) for name, projection in self.projections.items()}
            for (name, (source, sigma)), scale in zip(CONTEXT_BLOCKS.items(), self.context_scales):
                blocks[name] = _blur(blocks[source].permute(0, 3, 1, 2), sigma / CELL).permute(0, 2, 3, 1) * scale
            return torch.cat([blocks[name] for name in self.sizes], dim=3)

    def guide(self, pixels: Tensor) -> Tensor:
        """Return the image whose edges the map's borders follow: the main components of each pixel's colour."""
        weight = self.get_parameter("projections.colour.weight")[:_GUIDE_COMPONENTS]
        with torch.autocast(pixels.device.type, enabled=False):
            return torch.einsum("cb,nbhw->nchw", weight, _opponent_colours(pixels * self.gains))


def _unet_layers(network: Network, pixels: Tensor) -> tuple[list[Tensor], list[Tensor]]:
    """Return the outputs of a U-Net's encoder stages after the stem, and of its decoder's, in the order of running."""
    encoded = network.body.encoder(network.normalise(pixels))
    decoded = [network.body.decoder.center(encoded[-1])]
    for block, skipped in zip(network.body.decoder.blocks, encoded[-2::-1]):
        decoded.append(block(decoded[-1], *skipped.shape[2:], None if skipped is encoded[0] else skipped))
    return encoded[2:], decoded[1:]


def _on_cells(values: Tensor, cells: tuple[int, int]) -> Tensor:
    """Average a finer layer over the cells, or interpolate a coarser one."""
    if values.shape[2] >= cells[0]:
        return functional.avg_pool2d(values, values.shape[2] // cells[0]).float()
    return functional.interpolate(values.float(), cells, mode="bilinear")


def _opponent_colours(pixels: Tensor) -> Tensor:
    """Return brightness, red − green and yellow − blue, followed by the square roots of the other bands."""
    if pixels.shape[1] < 3:
        return pixels
    red, green, blue = torch.split(pixels[:, :3], 1, dim=1)
    return torch.cat([(red + green + blue) / 3, 2 * (red - green), red + green - 2 * blue, pixels[:, 3:].sqrt()], dim=1)


def _texture(colours: Tensor) -> Tensor:
    """Return each cell's local contrast in each band, and its gradients' energy and coherence, at three scales."""
    parts = []
    for step in (1, 2, 4):
        level = functional.avg_pool2d(colours, step) if step > 1 else colours
        parts.append((functional.avg_pool2d((level - box_blur(level)).abs(), CELL // step) + 0.002).log())
        padded = functional.pad(level[:, :1], (1, 1, 1, 1), mode="replicate")
        dx, dy = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2], padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
        structure_tensor = torch.cat([dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy], dim=1)
        averaged = _blur(functional.avg_pool2d(structure_tensor, CELL // step), 0.5)
        across, diagonal, energy = torch.split(averaged, 1, dim=1)
        parts += [torch.hypot(across, diagonal) / (energy + 1e-5), (energy + 1e-5).log()]
    return torch.cat(parts, dim=1)


def box_blur(values: Tensor) -> Tensor:
    """Return the mean of each 3 × 3 neighbourhood in the last two of four axes."""
    padded = functional.pad(values, (1, 1, 1, 1), mode="replicate")
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9


def _blur(values: Tensor, sigma: float) -> Tensor:
    """Blur the last two axes with a Gaussian, whose weights are renormalised at the edges."""
    rows, cols = (_gaussian_matrix(length, sigma).to(values.device) for length in values.shape[2:])
    return rows @ values @ cols.T


@lru_cache(maxsize=64)
def _gaussian_matrix(length: int, sigma: float) -> Tensor:
    offsets = (torch.arange(length)[:, None] - torch.arange(length)) / sigma
    weights = (-offsets.clamp(-4, 4).square() / 2).exp() * (offsets.abs() <= 3)
    return weights / weights.sum(dim=1, keepdim=True)
