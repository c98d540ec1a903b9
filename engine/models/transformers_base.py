"""What the networks from transformers share: their settings, their published weights and their stored names."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import safetensors.torch
import torch
from torch import Tensor
from transformers import PreTrainedConfig
from transformers.utils import logging

from ..legend import read_json
from ..options import TrainOptions
from .network import Network


@contextmanager
def _quiet() -> Iterator[None]:
    """The library reports each load in a table and a bar of its own. What matters in them is checked here."""
    library: Any = logging
    level, bars = library.get_verbosity(), library.is_progress_bar_enabled()
    library.set_verbosity_error()
    library.disable_progress_bar()
    try:
        yield
    finally:
        library.set_verbosity(level)
        if bars:
            library.enable_progress_bar()


def load_from_hub(kind: Any, source: str | None, config: Any, **arguments: Any) -> tuple[Any, list[str]]:
    """A module of the class ``kind``, and the names of the weights that it lacks, has no place for or cannot fit."""
    with _quiet():
        module, report = kind.from_pretrained(
            source,
            config=config,
            dtype=torch.float32,
            weights_only=True,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **arguments,
        )
    # transformers 5 gives a Swin backbone a last norm whose result nothing reads. Earlier files lack it.
    missing = [name for name in report["missing_keys"] if "swin.layernorm." not in name]
    faults = [*missing, *(name for name, *_ in report["mismatched_keys"])]
    return module, sorted([*faults, *(report["unexpected_keys"] if source is None else ())])


class TransformersNetwork(Network):
    """A backbone is one of ``presets``, which have a hub id and settings, or any hub id or folder."""

    presets: ClassVar[Mapping[str, tuple[str, dict[str, Any]]]]

    @classmethod
    def configure(cls, backbone: str, options: TrainOptions) -> dict[str, Any]:
        """The card's ``config``."""
        raise NotImplementedError

    @classmethod
    def source(cls, backbone: str) -> str:
        return cls.presets[backbone.lower()][0] if backbone.lower() in cls.presets else backbone

    @classmethod
    def published_config(cls, backbone: str, revision: str, fetch: bool = True) -> dict[str, Any]:
        """The source's ``config.json`` as plain data. Without ``fetch``, a preset needs no connection."""
        if backbone.lower() in cls.presets and not fetch:
            return cls.presets[backbone.lower()][1]
        source = cls.source(backbone)
        if Path(source, "config.json").is_file():
            return read_json(Path(source, "config.json"))
        if source.count("/") != 1 or Path(source).exists():
            raise ValueError(f"give one of {', '.join(cls.presets)}, a hub id, or a folder with a config.json")
        with _quiet():
            return PreTrainedConfig.get_config_dict(source, revision=revision)[0]

    def fetch(self, kind: Any, config: Any, backbone: str, revision: str, fresh: tuple[str, ...]) -> Any:
        """A published module. Only weights with one of ``fresh`` in their name may stay untrained."""
        module, faults = load_from_hub(kind, self.source(backbone), config, revision=revision)
        if len(self.card.bands) != 3:
            fresh = (*fresh, "patch_embeddings.proj")
        if lacking := [name for name in faults if not any(part in name for part in fresh)]:
            raise ValueError(f"{len(lacking)} weights are missing or do not fit, such as {lacking[0]}")
        return module

    def stored(self) -> dict[str, Tensor]:
        """Under the names of the hub's files. The library renames its layers between versions, but reads those."""
        with tempfile.TemporaryDirectory() as folder, _quiet():
            weights = {name: tensor.cpu().contiguous() for name, tensor in self.body.state_dict().items()}
            self.body.save_pretrained(folder, state_dict=weights)
            return safetensors.torch.load(Path(folder, "model.safetensors").read_bytes())

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        self.body, faults = load_from_hub(type(self.body), None, self.body.config, state_dict=dict(weights))
        if faults:
            raise ValueError(f"{len(faults)} weights are missing, extra or of another size, such as {faults[0]}")
