"""The ways to use the given models: each alone, each with flips, and all together. And what the last two gain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..errors import MapTriageError
from ..options import EvaluateOptions

if TYPE_CHECKING:
    from .bootstrap import Replicates

GAINS = ("miou_all", "auroc.risk", "capture.expected-error")


@dataclass(frozen=True)
class Variant:
    """No ``models`` is the starter. ``plain`` has the positions of the variants that this one should improve on."""

    models: tuple[str, ...]
    flips: bool = False
    plain: tuple[int, ...] = ()


def variants_of(models: Sequence[str], starter: bool, options: EvaluateOptions) -> list[Variant]:
    found = [Variant(())] if starter else [Variant((model,)) for model in models]
    if options.flips and not found:
        raise MapTriageError("flips_need_model")
    if options.ensemble and len(found) < 2:
        raise MapTriageError("ensemble_needs_models")
    flipped = [Variant(variant.models, True, (index,)) for index, variant in enumerate(found) if options.flips]
    ensemble = [Variant(tuple(models), plain=tuple(range(len(found))))] if options.ensemble else []
    return found + flipped + ensemble


def gains(
    variants: Sequence[Variant], entries: Sequence[dict[str, Any]], figures: Mapping[str, Mapping[str, Replicates]]
) -> list[dict[str, Any]]:
    """Each variant against its plain model, or its member with the best mIoU. ``entries`` are in the same order."""
    rows = []
    for variant, entry in zip(variants, entries):
        if variant.plain:
            base = max((entries[index] for index in variant.plain), key=lambda member: member["miou_all"])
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
