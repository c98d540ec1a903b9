"""Gradient checkpointing for any network: a block's activations are computed again when they are needed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from torch import nn
from torch.utils.checkpoint import checkpoint

_LISTS = (nn.ModuleList, nn.Sequential)


def recompute_blocks(module: nn.Module) -> None:
    for block in _blocks(module):
        contexts = partial(_contexts, block)
        block.forward = partial(checkpoint, block.forward, use_reentrant=False, context_fn=contexts)


def _blocks(module: nn.Module, listed: bool = False) -> Iterator[nn.Module]:
    """The innermost members of a list of layers that have several weighted layers of their own."""
    inner = [block for child in module.children() for block in _blocks(child, isinstance(module, _LISTS))]
    weighted = sum(1 for layer in module.modules() if list(layer.parameters(recurse=False)))
    if inner:
        yield from inner
    elif listed and weighted > 2 and not isinstance(module, nn.ModuleList):
        yield module


def _contexts(block: nn.Module) -> tuple[object, object]:
    return nullcontext(), _keeping_statistics(block)


@contextmanager
def _keeping_statistics(block: nn.Module) -> Iterator[None]:
    """Batch norm must not count the same batch twice."""
    momenta = {layer: layer.momentum for layer in block.modules() if isinstance(layer, nn.BatchNorm2d)}
    for layer in momenta:
        layer.momentum = 0.0
    try:
        yield
    finally:
        for layer, momentum in momenta.items():
            layer.momentum = momentum
