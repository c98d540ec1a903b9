"""The engine's options and messages, translated and in the dialogs' own words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..engine.messages import MESSAGES
from .texts import tr


def labels() -> dict[str, str]:
    """What the dialogs call each option and file."""
    return {
        "model": tr("Model folder (empty for the starter model)"),
        "passes": tr("MC-dropout passes"),
        "bands": tr("Bands"),
        "max_value": tr("Value of full brightness"),
        "measures": tr("Uncertainty measures"),
        "background_threshold": tr("Background threshold"),
        "window": tr("Window size"),
        "overlap": tr("Window overlap"),
        "batch_size": tr("Batch size"),
        "device": tr("Device"),
        "precision": tr("Precision"),
        "overwrite": tr("Replace existing outputs"),
        "unit": tr("Review unit"),
        "tile_size": tr("Tile size"),
        "policy": tr("Ranking policy"),
        "measure": tr("Measure of the paper policy"),
        "statistic": tr("Statistic of the paper policy"),
        "unit_cost": tr("Fixed cost of a unit"),
        "min_size": tr("Smallest polygon, in pixels"),
        "max_size": tr("Longest polygon, in pixels"),
        "units": tr("Your own polygons as units"),
        "class_weights": tr("Class weights"),
        "audit": tr("Audit points"),
        "audit_scope": tr("Scope of the audit"),
        "reviewers": tr("Reviewers"),
        "seed": tr("Random seed"),
        "polygons": tr("Write polygons"),
        "min_area": tr("Minimum mapping unit (m²)"),
        "simplify": tr("Simplification tolerance (m)"),
        "dataset": tr("Export a training dataset"),
        "target": tr("Target overall accuracy"),
        "margin": tr("Wanted half-width of the interval"),
        "title": tr("Title"),
        "budget": tr("Share of the effort to spend"),
        "classes": tr("Class rasters that have moved"),
        "reference": tr("Reference labels"),
        "uncertainty": tr("Uncertainty rasters"),
        "image": tr("Orthophotos"),
        "legend": tr("Legend"),
    }


def wording(code: str, params: Mapping[str, Any]) -> str:
    """The message of ``code``, with each command-line flag replaced by its parameter's label."""
    names = labels()

    def label(match: re.Match[str]) -> str:
        name = str(params["option"] if match[1] == "{option}" else match[1]).replace("-", "_")
        return f"“{names[name]}”" if name in names else match[0]

    return re.sub(r"--(\{option\}|[a-z][a-z-]*)", label, tr(MESSAGES[code])).format(**params)
