"""The taught model as a ``Network``, which ``segment`` runs like any other."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..architectures import empty_network
from ..card import ONNX, TAUGHT
from ..network import Features, Network
from .classifier import NOWHERE, Classifier, Kernel
from .config import TaughtConfig
from .edge_aware import LEAST_PROBABILITY, EdgeWeights, neighbours
from .features import CELL, FeatureExtractor

_CLASSIFIER = ("centres", "places", "weights", "near_weights", "from_base", "scale", "bias")
_SAMPLES = "samples."


class TaughtNetwork(Network):
    """A kernel classifier on frozen features. The trunk scores the cells, and the head smooths and upsamples them.

    Dropout acts on the cells' scores, so the MC passes disagree where a pixel's class rests on few cells.

    The pixels may have two more channels than the card has bands. These hold each pixel's place in one of the card's
    frames. Without them, no sample counts as nearby.

    Attributes:
        config: The card's ``config``.
        samples: The tensors of the samples that the model was taught on. Only further teaching uses them.
    """

    is_taught = True
    least_overlap = 128

    def build(self) -> nn.Module:
        config = self.config = TaughtConfig.model_validate(self.card.config)
        if config.starter.architecture != "unet" or (config.base and config.base.architecture in (TAUGHT, ONNX)):
            raise ValueError("it cannot hold these networks")
        if max(config.kept, default=0) >= len(self.card.legend):
            raise ValueError("a class of its base is kept as a class that it lacks")
        starter = empty_network(config.starter)
        base = None if config.base is None else starter if config.base_is_starter else empty_network(config.base)
        extractor = FeatureExtractor(len(self.card.bands), starter, base, config.base_bands)
        self.samples: dict[str, Tensor] = {}
        width, classes = sum(extractor.sizes.values()), len(self.card.legend)
        shapes = (0, width), (0, 2), (0, classes), (0, classes), (extractor.base_classes, classes), (), (classes,)
        self.classifier = Classifier(Kernel(torch.ones(width), torch.ones(5)), *map(torch.zeros, shapes))
        return extractor

    def fusable_parts(self) -> list[Network]:
        return list(self.body.networks())

    @property
    def classifier(self) -> Classifier:
        """The classifier, whose tensors are buffers so that they move to the network's device."""
        kernel = Kernel(self.get_buffer("feature_weights"), self.get_buffer("spatial"))
        return Classifier(kernel, *map(self.get_buffer, _CLASSIFIER))

    @classifier.setter
    def classifier(self, classifier: Classifier) -> None:
        for name, tensor in _tensors(classifier).items():
            self.register_buffer(name, tensor.float())

    def trunk(self, pixels: Tensor) -> Features:
        """Return the cells' scores (image, cell row, cell column, class), and the two tensors of ``EdgeWeights``."""
        pixels, places = pixels[:, : len(self.card.bands)], pixels[:, len(self.card.bands) :]
        features = self.body(pixels)
        with torch.autocast(pixels.device.type, enabled=False):
            if places.shape[1]:
                places = functional.avg_pool2d(places, CELL).permute(0, 2, 3, 1)
            else:
                places = features.new_full((*features.shape[:3], 2), NOWHERE)
            edges = [EdgeWeights.of(guide) for guide in self.body.guide(pixels)]
            smoothing, upsampling = zip(*((each.smoothing, each.upsampling) for each in edges))
            return self.classifier.scores(features, places), torch.stack(smoothing), torch.stack(upsampling)

    def head(self, *features: Tensor) -> Tensor:
        images = []
        for scores, smoothing, upsampling in zip(*features):
            edges = EdgeWeights(smoothing, upsampling)
            cells = self.classifier.logits(edges.smooth(scores)).softmax(dim=2)
            images.append(edges.upsample(neighbours(cells)).transpose(0, 1))
        return torch.stack(images).clamp_(min=LEAST_PROBABILITY).log_()

    def weights_to_save(self) -> dict[str, Tensor]:
        tensors = {f"features.{name}": tensor for name, tensor in self.body.state_dict().items()}
        tensors |= {f"classifier.{name}": tensor for name, tensor in _tensors(self.classifier).items()}
        tensors |= {_SAMPLES + name: tensor for name, tensor in self.samples.items()}
        return {name: _compact(tensor) for name, tensor in tensors.items()}

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        features, fitted, self.samples = (
            {name.removeprefix(prefix): tensor for name, tensor in weights.items() if name.startswith(prefix)}
            for prefix in ("features.", "classifier.", _SAMPLES)
        )
        self.body.load_state_dict(features)
        for name, empty in _tensors(self.classifier).items():
            rows = fitted["centres"].shape[:1] if name in _CLASSIFIER[:4] else empty.shape[:1]
            if fitted[name].shape != (*rows, *empty.shape[1:]):
                raise ValueError(f"classifier.{name} has the wrong shape")
        labels, width = self.samples["labels"], fitted["centres"].shape[1]
        shapes = [self.samples[name].shape for name in ("features", "places", "groups")]
        if shapes != [(len(labels), width), (len(labels), 2), labels.shape] or (labels >= len(self.card.legend)).any():
            raise ValueError("the samples do not fit the classifier")
        kernel = Kernel(fitted["feature_weights"], fitted["spatial"])
        self.classifier = Classifier(kernel, *(fitted[name] for name in _CLASSIFIER))


def _tensors(classifier: Classifier) -> dict[str, Tensor]:
    return {**vars(classifier.kernel), **{name: getattr(classifier, name) for name in _CLASSIFIER}}


def _compact(tensor: Tensor) -> Tensor:
    """Return a copy of the tensor, in 16 bits if that loses nothing, as for the starter's weights."""
    lossless = tensor.is_floating_point() and torch.equal(tensor.half().to(tensor.dtype), tensor)
    return tensor.half().clone() if lossless else tensor.clone()
