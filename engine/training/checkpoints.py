"""Training checkpoints: the state after the last complete epoch, from which an interrupted training resumes."""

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
class FitResult:
    """The result of a training so far.

    Attributes:
        weights: The weights of the best epoch, in the safetensors format.
        best_epoch: The number of that epoch, counted from 1.
        losses: Each epoch's mean training loss.
        validation_mious: Each epoch's mIoU on the validation partition.
    """

    weights: bytes = b""
    best_epoch: int = 0
    losses: list[float] = field(default_factory=list)
    validation_mious: list[float] = field(default_factory=list)


class Checkpoint:
    """The checkpoint file in a training's output folder.

    ``signature`` is a hash of the data and the options, and only a checkpoint with the same one is resumed. Any
    other checkpoint raises a ``MapTriageError`` unless ``overwrite`` is true.
    """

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

    def restore(self, networks: nn.Module, optimiser: torch.optim.Optimizer) -> FitResult:
        """Load the saved state, if it can be resumed, into ``networks`` and ``optimiser``. Return the result so far."""
        if not self._resumable:
            return FitResult()
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in safetensors.torch.load(self.path.read_bytes()).items():
            group, name = key.split("/")
            groups[group][name] = tensor
        networks.load_state_dict(groups.pop("networks"))
        best = groups.pop("best")["weights"].numpy().tobytes()
        parameters = optimiser.param_groups[0]["params"]
        for index, moments in groups.items():
            parameter = parameters[int(index)]
            # The fused optimiser needs a parameter and its moments to have the same memory layout.
            optimiser.state[parameter] = {
                name: torch.empty_like(parameter).copy_(tensor) if tensor.ndim else tensor.to(parameter.device)
                for name, tensor in moments.items()
            }
        return FitResult(best, *json.loads(self._record["epochs"]))

    def save(self, networks: nn.Module, optimiser: torch.optim.Optimizer, fit: FitResult) -> None:
        """Replace the checkpoint atomically with the current state."""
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
        with staged(self.path) as temporary, writing(self.path):
            temporary.write_bytes(safetensors.torch.save(tensors, {"signature": self.signature, "epochs": epochs}))

    def remove(self) -> None:
        """Delete the checkpoint file, if there is one."""
        with writing(self.path):
            self.path.unlink(missing_ok=True)
