"""Turning a fitted classifier into a model folder's card and weights."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import torch

from ..legend import Legend
from ..models.card import DROPOUT, TAUGHT, TAUGHT_FORMAT, ModelCard, Normalisation
from ..models.save_load import dump_weights
from ..models.taught.appearance import describe_photos
from ..models.taught.classifier import Classifier
from ..models.taught.features import CELL
from ..models.taught.network import TaughtNetwork
from ..rasters.bands import band_tags
from .examples import Examples
from .hyperparameters import DEFAULTS
from .session import TeachingSession


def with_earlier(examples: Examples, earlier: Examples | None) -> Examples:
    """Return the examples of a taught base followed by the new ones. A new one replaces those in its own cell."""
    if not earlier:
        return examples
    cells = torch.unique(torch.cat([earlier.places, examples.places]) // CELL, dim=0, return_inverse=True)[1]
    earlier = earlier[~torch.isin(cells[: len(earlier)], cells[len(earlier) :])]
    first_group = int(earlier.groups.max()) + 1 if len(earlier) else 0
    return Examples.join([earlier, replace(examples, groups=examples.groups + first_group)])


def build_model(
    session: TeachingSession, legend: Legend, classifier: Classifier, examples: Examples, record: dict[str, Any]
) -> tuple[ModelCard, bytes]:
    """Return the card and the weights of a taught model, for ``save_model``.

    Args:
        session: The photos and features that the classifier was fitted on.
        legend: Its classes.
        classifier: The classifier.
        examples: Its examples, which the model keeps so that teaching can go on.
        record: The card's ``training`` section.
    """
    photos, base = session.photos, session.base
    readers = [item.reader.photo for item in photos.items]
    config = session.config.model_copy(
        update={
            "kept": list(session.task(legend).kept),
            "photo_bands": len(band_tags(readers[0].dataset)) - len(readers[0].masks),
            "appearances": [*session.config.appearances, *filter(None, [describe_photos(readers)])],
        }
    )
    scales = {reader.dtype.name: reader.full_scale for reader in readers[::-1]}
    card = ModelCard(
        format_version=TAUGHT_FORMAT,
        description="A classifier that maptriage teach fitted to samples, on the features of a frozen network.",
        architecture=TAUGHT,
        backbone=config.starter.backbone,
        config=config.model_dump(mode="json"),
        legend=legend.to_json(),
        bands=photos.bands,
        band_numbers=photos.band_numbers,
        full_scales={**(base.card.full_scales if base else {}), **scales},
        normalisation=Normalisation(mean=[0.0] * len(photos.bands), std=[1.0] * len(photos.bands)),
        resolution=photos.resolution,
        dropout=DROPOUT,
        temperature=DEFAULTS.temperature,
        training=record,
    )
    network = TaughtNetwork(card)
    network.body, network.classifier = session.features.extractor, classifier
    # Features are huge where the projections were fitted on almost no variation, and infinite ones could not be loaded.
    largest = torch.finfo(torch.float16).max
    network.samples = {**vars(examples), "features": examples.features.clamp(-largest, largest).half()}
    return card, dump_weights(network)
