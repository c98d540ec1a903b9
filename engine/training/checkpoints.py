"""The state of a training after its last whole epoch, from which an interrupted one goes on."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from ..errors import MapTriageError
from ..files.atomic import staged, writing

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Fit:
    """The weights of the best epoch, and every epoch's mean loss and validation mIoU."""

    weights: bytes = b""
    best_epoch: int = 0
    losses: list[float] = field(default_factory=list)
    validation_mious: list[float] = field(default_factory=list)


class Checkpoint:
    """``signature`` names the data and the options. The checkpoint of another training needs ``overwrite``."""

    def __init__(self, folder: Path, signature: str, overwrite: bool) -> None:
        self.path = folder / CHECKPOINT
        self.signature = signature
        try:
            with safe_open(self.path, "pt") as file:
                self._record = file.metadata() or {}
        except (OSError, SafetensorError):
            self._record = {}
        self._resumable = self._record.get("signature") == signature
        if self.path.exists() and not self._resumable and not overwrite:
            raise MapTriageError("output_exists", path=self.path)

    def restore(self, networks: nn.Module, optimiser: torch.optim.Optimizer) -> Fit:
        """Put the saved state, if there is one, into ``networks`` and ``optimiser``, and give the epochs so far."""
        if not self._resumable:
            return Fit()
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in safetensors.torch.load(self.path.read_bytes()).items():
            group, name = key.split("/")
            groups[group][name] = tensor
        networks.load_state_dict(groups.pop("networks"))
        best = groups.pop("best")["weights"].numpy().tobytes()
        parameters = optimiser.param_groups[0]["params"]
        for index, moments in groups.items():
            parameter = parameters[int(index)]
            # The fused optimiser walks a parameter and its moments together, so they need the same memory layout.
            optimiser.state[parameter] = {
                name: torch.empty_like(parameter).copy_(tensor) if tensor.ndim else tensor.to(parameter.device)
                for name, tensor in moments.items()
            }
        return Fit(best, *json.loads(self._record["epochs"]))

    def save(self, networks: nn.Module, optimiser: torch.optim.Optimizer, fit: Fit) -> None:
        groups = {
            "networks": networks.state_dict(),
            "best": {"weights": torch.frombuffer(bytearray(fit.weights), dtype=torch.uint8)},
            **optimiser.state_dict()["state"],
        }
        tensors = {
            f"{group}/{name}": tensor.to("cpu", copy=True).contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        epochs = json.dumps([fit.best_epoch, fit.losses, fit.validation_mious])
        with staged(self.path) as draft, writing(self.path):
            draft.write_bytes(safetensors.torch.save(tensors, {"signature": self.signature, "epochs": epochs}))

    def remove(self) -> None:
        with writing(self.path):
            self.path.unlink(missing_ok=True)
