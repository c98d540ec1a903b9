"""Loading one model, or an ensemble of models with the same legend, for inference."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, takewhile
from typing import TYPE_CHECKING, TypeVar

from ..errors import MapTriageError
from ..files.atomic import signature
from ..files.paths import AnyPath
from ..models.layer_graph import BOTTLENECK, resnet_layout
from ..models.save_load import Model, open_model
from ..options import InferenceOptions
from ..progress import Progress
from ..rasters.photo import Photo
from ..rasters.value_range import scale_for
from .devices import Device, device_name, keep_freed_memory, memory_guard, native_bf16
from .onnx_predictor import OnnxModels
from .window_predictor import WindowPredictor

if TYPE_CHECKING:
    from ..models.network import Network

MAX_MODELS = 12
_INPUT_FIELDS = ("bands", "band_numbers", "full_scales", "resolution")
"""The fields of a model card that describe the input. The models of an ensemble must agree on them."""
_O = TypeVar("_O", bound=InferenceOptions)


class Ensemble:
    """One or more models that are loaded, optimised for a device and used as a single model.

    Without ``sources`` it loads the starter model. On a CPU, U-Nets and DeepLabV3+ networks on a ResNet run in ONNX
    Runtime in fp32, and U-Nets in int8 too. With bf16, or if one of the models is of another kind, all run in torch.
    ``auto`` means bf16 for ResNet-50 and larger, if the CPU has it.

    Attributes:
        models: The loaded models.
        device: Where and in which precision they run.
        onnx: The models in ONNX Runtime, or None if they run in torch.
        card: The first model's card, with the input fields that it lacks taken from the other models.
        legend: The first model's legend.
        folder: The first model's folder, for messages.
        parameters: The number of parameters in all networks.
        hash: A digest of all the models.
        temperature: The geometric mean of the models' calibration temperatures, or None if a model has none.
        fixed_scale: The value by which all the models need every type of pixel divided, or None.
    """

    def __init__(self, sources: Sequence[AnyPath], options: InferenceOptions, progress: Progress) -> None:
        if len(sources) > MAX_MODELS:
            raise MapTriageError("ensemble_too_large", limit=MAX_MODELS)
        name = device_name(options, progress)
        self._networks: list[Network] = []
        with memory_guard():
            self.models = [open_model(source) for source in sources] or [open_model(None)]
            first, *others = self.models
            for earlier, later in combinations(self.models, 2):
                _require_compatible(later, earlier)
            self.onnx = _onnx_models(self.models, options) if name == "cpu" else None
            if self.onnx:
                self.device, self.parameters = self.onnx.device, sum(graph.parameters for graph in self.onnx.graphs)
                if options.precision == "int8" != self.device.precision:
                    progress.warn(MapTriageError("int8_unused", precision=self.device.precision))
            else:
                self.parameters = sum(each.numel() for model in self.models for each in model.network.parameters())
                self._networks, self.device = _torch_networks(self.models, name, options.precision, progress)
            keep_freed_memory()
        self.legend, self.folder = first.legend, first.folder
        stated = {
            key: value for model in self.models[::-1] for key in _INPUT_FIELDS if (value := getattr(model.card, key))
        }
        self.card = first.card.model_copy(update=stated)
        self.hash = signature(*(model.hash for model in self.models)) if others else first.hash
        if any(thresholds := [network.threshold for network in self._networks]):
            self.hash = signature(self.hash, thresholds)
        scales = {network.fixed_scale for network in self._networks}
        self.fixed_scale = scales.pop() if len(scales) == 1 else None
        temperatures = [model.card.temperature for model in self.models if model.card.temperature]
        self.temperature = self.card.temperature
        if others:
            self.temperature = (
                statistics.geometric_mean(temperatures) if len(temperatures) == len(self.models) else None
            )

    def supported_options(self, options: _O) -> _O:
        """Return ``options`` adjusted to what the networks support.

        A network with a fixed input size sets the window and the overlap, and a taught one may widen the overlap. One
        without MC passes sets ``passes`` to 0.
        """
        if least := max((network.least_overlap for network in self._networks), default=0):
            options = replace(options, overlap=max(options.overlap, min(least, options.window // 128 * 32)))
        if fixed := [model.card for model in self.models if model.card.window]:
            card = min(fixed, key=lambda card: card.window or 0)
            margins = 2 * max(network.margin for network in self._networks)
            window = min(max(((card.window or 0) - margins) // 32 * 32, 64), 2048)
            overlap = options.overlap if card.overlap is None else -(-max(0, card.overlap - margins) // 32) * 32
            options = replace(options, window=window, overlap=min(overlap, window // 64 * 32))
        return options if all(network.has_passes for network in self._networks) else replace(options, passes=0)

    def scaled(self, photo: Photo, found: float, max_value: float | None) -> Photo:
        """Return a photo's reader with the scale that these models need.

        ``found`` is the full brightness that the photo's values suggest, and ``max_value`` is the user's.
        """
        if self.fixed_scale and not max_value:
            return replace(photo, full_scale=self.fixed_scale, clipped=False)
        return replace(photo, full_scale=max_value or scale_for(found, self.card.full_scales.get(photo.dtype.name)))

    def notices(self, passes: int) -> list[MapTriageError]:
        """Return the warnings about these models for a job in which the user asked for ``passes`` MC passes."""
        without_passes = [
            x.folder for x, network in zip(self.models, self._networks) if passes and not network.has_passes
        ]
        found = [MapTriageError("no_mc_passes", path=path) for path in without_passes[:1]]
        return found + [notice for model in self.models for notice in model.notices]

    def predictor(self, passes: int, flips: bool) -> WindowPredictor:
        """Return a predictor for all the networks, which moves them to the device."""
        if self.onnx:
            return self.onnx.predictor(passes, flips)
        from .predictor import Predictor

        with memory_guard():
            return Predictor(self._networks, passes, self.device, flips)

    def release(self) -> None:
        """Move the networks to the CPU, to free the GPU's memory."""
        for network in self._networks:
            network.cpu()


def _onnx_models(models: Sequence[Model], options: InferenceOptions) -> OnnxModels | None:
    """Load the models in ONNX Runtime, or return None if they are to run in torch."""
    layouts = [resnet_layout(model.card) for model in models]
    # From ResNet-50 on, torch in native bf16 is the faster one on all but small photos.
    large = any(layout and layout[0] == BOTTLENECK for layout in layouts)
    if options.precision == "bf16" or (options.precision == "auto" and large and native_bf16(cuda=False)):
        return None
    graphs = list(takewhile(bool, (model.layer_graph() for model in models)))
    if len(graphs) < len(models):
        return None
    return OnnxModels([graph for graph in graphs if graph], options)


def _torch_networks(
    models: Sequence[Model], name: str, precision: str, progress: Progress
) -> tuple[list[Network], Device]:
    """Optimise the models' networks for the device ``name``, and return them with the precision that they got."""
    from .layer_fusion import fuse_for_inference

    networks = [model.network for model in models]
    quantised = precision == "int8" and _quantise_taught(networks)
    device = Device(name, "int8") if quantised else Device.for_torch(name, precision, progress)
    return [fuse_for_inference(network, device) for network in networks], device


def _quantise_taught(networks: Sequence[Network]) -> bool:
    """If all the networks are taught and allow it, make them use int8. Return whether that was done."""
    from .taught_int8 import has_quantisable_unet, quantise_unet

    if possible := all(map(has_quantisable_unet, networks)):
        for network in networks:
            quantise_unet(network)
    return possible


def _require_compatible(model: Model, first: Model) -> None:
    """Raise an error if two models differ in their classes, or in an input field that both of them state."""
    legends = [{item.code: item.name.casefold() for item in each.legend.classes} for each in (model, first)]
    if legends[0] != legends[1]:
        raise MapTriageError("ensemble_legends", path=model.folder, other=first.folder)
    for field in _INPUT_FIELDS:
        ours, theirs = getattr(model.card, field), getattr(first.card, field)
        if field == "full_scales":
            ours, theirs = ({key: scales[key] for key in ours.keys() & theirs.keys()} for scales in (ours, theirs))
        if ours and theirs and ours != theirs:
            raise MapTriageError("ensemble_inputs", path=model.folder, other=first.folder, field=field)
