"""Model variants to evaluate: each model alone, each with test-time flips, and the ensemble of all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..errors import MapTriageError
from ..options import EvaluateOptions

if TYPE_CHECKING:
    from .bootstrap import Replicates

GAINS = ("miou_all", "auroc.risk", "capture.expected-error")
"""The metrics in which a variant is compared with its baseline."""


@dataclass(frozen=True)
class Variant:
    """One way to predict with the given models.

    Attributes:
        models: The models whose predictions are averaged. If it is empty, the starter model is used.
        flips: Whether the photo's mirror images are predicted too.
        baselines: The indices of the single-model variants that this one should improve on.
    """

    models: tuple[str, ...]
    flips: bool = False
    baselines: tuple[int, ...] = ()


def variants_of(models: Sequence[str], starter: bool, options: EvaluateOptions) -> list[Variant]:
    """Return the variants that the options ask for: the single models, then those with flips, then the ensemble.

    With ``starter``, the starter model takes the place of ``models``.
    """
    found = [Variant(())] if starter else [Variant((model,)) for model in models]
    if options.flips and not found:
        raise MapTriageError("flips_need_model")
    if options.ensemble and len(found) < 2:
        raise MapTriageError("ensemble_needs_models")
    flipped = [Variant(variant.models, True, (index,)) for index, variant in enumerate(found) if options.flips]
    ensemble = [Variant(tuple(models), baselines=tuple(range(len(found))))] if options.ensemble else []
    return found + flipped + ensemble


def gains(
    variants: Sequence[Variant], entries: Sequence[dict[str, Any]], figures: Mapping[str, Mapping[str, Replicates]]
) -> list[dict[str, Any]]:
    """Return what flips and the ensemble gain over their baselines, and how many times as long they take.

    The ensemble's baseline is its member with the best mIoU.

    Args:
        variants: The variants that were scored.
        entries: Their entries in ``metrics.json``, in the same order.
        figures: The bootstrap replicates, by variant name and metric.
    """
    rows = []
    for variant, entry in zip(variants, entries):
        if variant.baselines:
            base = max((entries[index] for index in variant.baselines), key=lambda member: member["miou_all"])
            own, other = figures[entry["name"]], figures[base["name"]]
            rows.append(
                {
                    "name": entry["name"],
                    "baseline": base["name"],
                    "gains": {key: (own[key] - other[key]).interval() for key in GAINS},
                    "time_ratio": entry["timing"]["all_passes_seconds"] / base["timing"]["all_passes_seconds"],
                }
            )
    return rows
