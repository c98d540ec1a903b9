"""The base class of SegFormer and Mask2Former, which configures, loads and saves them through transformers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import safetensors.torch
import torch
from torch import Tensor
from transformers import PreTrainedConfig
from transformers.utils import logging

from ..files.drafts import scratch_dir
from ..legend import read_json
from ..options import TrainOptions
from .network import Network


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the library's loading reports and progress bars. The problems that they list are checked in this module."""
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
    """Load a module of the transformers class ``kind`` from a hub id, a folder or a state dict.

    Return the module and the names of the weights that are missing or have the wrong shape. If ``source`` is None, the
    weights come from the argument ``state_dict``, and unexpected ones are listed too.
    """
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
    unmatched = [*missing, *(name for name, *_ in report["mismatched_keys"])]
    return module, sorted([*unmatched, *(report["unexpected_keys"] if source is None else ())])


class TransformersNetwork(Network):
    """Base class of the networks from the transformers library.

    A backbone is a hub id, a folder or a key of ``presets``, which maps short names to a hub id and its settings.
    """

    presets: ClassVar[Mapping[str, tuple[str, dict[str, Any]]]]

    @classmethod
    def configure(cls, backbone: str, options: TrainOptions) -> dict[str, Any]:
        """Return the ``config`` of a model card for a new network on ``backbone``."""
        raise NotImplementedError

    @classmethod
    def source(cls, backbone: str) -> str:
        """Return the hub id of a preset, or else ``backbone`` itself."""
        return cls.presets[backbone.lower()][0] if backbone.lower() in cls.presets else backbone

    @classmethod
    def published_config(cls, backbone: str, revision: str, fetch: bool = True) -> dict[str, Any]:
        """Return the backbone's ``config.json``. Without ``fetch``, a preset's built-in settings are used offline."""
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
        """Load the published weights of ``backbone`` into a new module of the class ``kind``.

        Only weights whose name contains one of ``fresh`` may stay untrained, and so may the first layer unless the
        model has three bands. Any other missing weight raises ``ValueError``.
        """
        module, unmatched = load_from_hub(kind, self.source(backbone), config, revision=revision)
        if len(self.card.bands) != 3:
            fresh = (*fresh, "patch_embeddings.proj")
        if lacking := [name for name in unmatched if not any(part in name for part in fresh)]:
            raise ValueError(f"{len(lacking)} weights are missing or do not fit, such as {lacking[0]}")
        return module

    def weights_to_save(self) -> dict[str, Tensor]:
        """Return the weights under the names that the hub's files use.

        The library renames its layers between versions, but keeps reading those names.
        """
        with scratch_dir() as folder, _quiet():
            weights = {name: tensor.cpu().contiguous() for name, tensor in self.body.state_dict().items()}
            self.body.save_pretrained(folder, state_dict=weights)
            return safetensors.torch.load((folder / "model.safetensors").read_bytes())

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        self.body, unmatched = load_from_hub(type(self.body), None, self.body.config, state_dict=dict(weights))
        if unmatched:
            raise ValueError(f"{len(unmatched)} weights are missing, extra or of another size, such as {unmatched[0]}")
