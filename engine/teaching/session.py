"""Opening photos for teaching, with the features that the starter or a base model gives them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from ..errors import MapTriageError
from ..files.paths import AnyPath
from ..inference.devices import Device
from ..legend import Legend
from ..models.card import ONNX
from ..models.save_load import Model, load_model
from ..models.taught.config import TaughtConfig
from ..models.taught.features import FeatureExtractor
from ..models.taught.network import TaughtNetwork
from ..options import SegmentOptions
from ..progress import Progress
from .examples import Examples
from .feature_cache import FeatureCache
from .hyperparameters import DEFAULTS, Hyperparameters
from .photos import TeachingPhotos, open_photos
from .task import Task, match_classes


@dataclass(frozen=True)
class TeachingSession:
    """Open photos with their features, and what a base model contributes. ``open_session`` makes one.

    Attributes:
        features: The photos and their features.
        base: The model that is built on, if there is one.
        config: The frozen networks and the frames, for the card of a model that is taught in this session.
    """

    features: FeatureCache
    base: Model | None
    config: TaughtConfig

    @classmethod
    def of(
        cls, photos: TeachingPhotos, base: Model | None, device: Device, progress: Progress, cache_mb: int = 256
    ) -> TeachingSession:
        """Start a session on open photos. A taught base keeps its features, so that its samples stay valid."""
        if base and isinstance(base.network, TaughtNetwork):
            config = base.network.config.model_copy(update={"frames": photos.frames})
            return cls(FeatureCache(photos, base.network.body, device, progress, True, cache_mb), base, config)
        starter = load_model(None)
        # The starter runs only once if it is the base too, and takes the first three bands in both roles.
        shared = bool(base and base.hash == starter.hash and photos.base_bands == [0, 1, 2])
        network = starter.network if shared else base.network if base else None
        extractor = FeatureExtractor(len(photos.bands), starter.network, network, photos.base_bands)
        config = TaughtConfig(
            starter=starter.card,
            base=base.card if base else None,
            base_is_starter=shared,
            base_bands=photos.base_bands,
            frames=photos.frames,
        )
        return cls(FeatureCache(photos, extractor, device, progress, False, cache_mb), base, config)

    @property
    def photos(self) -> TeachingPhotos:
        """The open photos."""
        return self.features.photos

    def task(self, legend: Legend, settings: Hyperparameters = DEFAULTS) -> Task:
        """Return the task of mapping ``legend``, whose classes are matched with the base's by ``match_classes``."""
        kept = match_classes(self.base.legend, legend) if self.base else ()
        if self.base and isinstance(self.base.network, TaughtNetwork):
            kept = tuple(kept[index] if index >= 0 else -1 for index in self.base.network.config.kept)
        return Task(len(legend), self.features.extractor.sizes, kept, settings)

    def earlier_examples(self, legend: Legend) -> Examples | None:
        """Return the examples that a taught base holds, in the classes of ``legend``, or None for any other base.

        Those of a class that is split or dropped are left out.
        """
        if not (self.base and isinstance(self.base.network, TaughtNetwork)):
            return None
        held = self.base.network.samples
        examples = Examples(held["features"].float(), held["places"].float(), held["labels"], held["groups"])
        labels = torch.tensor(match_classes(self.base.legend, legend))[examples.labels]
        return replace(examples, labels=labels)[labels >= 0]

    def dropped_classes(self, legend: Legend) -> list[str]:
        """Return the names of the classes whose examples ``earlier_examples`` leaves out."""
        if not (self.base and isinstance(self.base.network, TaughtNetwork)):
            return []
        kept, held = match_classes(self.base.legend, legend), set(self.base.network.samples["labels"].tolist())
        return [self.base.legend.names[index] for index in sorted(held) if kept[index] < 0]


def load_base(source: AnyPath | None) -> Model | None:
    """Load the model to build on, if one is named. One that cannot be part of a taught model raises an error."""
    base = None if source is None else load_model(source)
    if base and (base.card.architecture == ONNX or base.card.window):
        raise MapTriageError("base_unsuitable", path=base.folder)
    return base


@contextmanager
def open_session(
    images: Sequence[Path], base: AnyPath | None, options: SegmentOptions, progress: Progress
) -> Iterator[TeachingSession]:
    """Open photos for teaching. This reads each of them once, and computes about 1.3 megapixels of features."""
    model = load_base(base)
    with open_photos(images, model.card if model else None, options, progress.part(0, 0.5)) as photos:
        yield TeachingSession.of(photos, model, Device.choose(options, progress), progress.part(0.5, 1))
