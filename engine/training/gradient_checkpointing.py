"""Gradient checkpointing for any network: a block's activations are computed again when they are needed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from torch import nn
from torch.utils.checkpoint import checkpoint

_LISTS = (nn.ModuleList, nn.Sequential)


def recompute_blocks(module: nn.Module) -> None:
    """Turn on gradient checkpointing for each block of ``module``, by replacing the block's ``forward`` in place."""
    for block in _blocks(module):
        contexts = partial(_contexts, block)
        block.forward = partial(checkpoint, block.forward, use_reentrant=False, context_fn=contexts)


def _blocks(module: nn.Module, listed: bool = False) -> Iterator[nn.Module]:
    """Yield the blocks to checkpoint: the innermost members of a layer list that have over two layers with weights.

    ``listed`` says whether ``module`` is itself a member of such a list.
    """
    inner = [block for child in module.children() for block in _blocks(child, isinstance(module, _LISTS))]
    weighted = sum(1 for layer in module.modules() if list(layer.parameters(recurse=False)))
    if inner:
        yield from inner
    elif listed and weighted > 2 and not isinstance(module, nn.ModuleList):
        yield module


def _contexts(block: nn.Module) -> tuple[object, object]:
    """Return the context managers for a block's first forward pass and for its recomputation."""
    return nullcontext(), _keeping_statistics(block)


@contextmanager
def _keeping_statistics(block: nn.Module) -> Iterator[None]:
    """Freeze batch norm's running statistics, so that a recomputation does not count the same batch twice."""
    momenta = {layer: layer.momentum for layer in block.modules() if isinstance(layer, nn.BatchNorm2d)}
    for layer in momenta:
        layer.momentum = 0.0
    try:
        yield
    finally:
        for layer, momentum in momenta.items():
            layer.momentum = momentum
