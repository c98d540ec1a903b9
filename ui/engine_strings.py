"""Translated labels for the engine's options, and translations of its messages and progress texts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..engine.messages import MESSAGES
from ..engine.messages.progress_steps import STEPS
from .i18n import tr


def labels() -> dict[str, str]:
    """Return the translated label of each option and input file, by its name in the engine."""
    return {
        "model": tr("Model folder (empty for the starter model)"),
        "passes": tr("MC-dropout passes"),
        "bands": tr("Bands"),
        "max_value": tr("Value of full brightness"),
        "alpha": tr("Alpha band"),
        "resolution": tr("Resolution in metres, or native"),
        "extent": tr("Extent"),
        "mask": tr("Mask layer"),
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
        "simplify": tr("Smoothing (m)"),
        "dataset": tr("Export a training dataset"),
        "target": tr("Target overall accuracy"),
        "margin": tr("Wanted half-width of the interval"),
        "title": tr("Title"),
        "budget": tr("Share of the effort to spend"),
        "sheet_pattern": tr("Pattern of sheet and region in file names"),
        "sheet_grid": tr("Side of a sheet (m)"),
        "region_grid": tr("Side of a region (m)"),
        "labels": tr("Polygons as labels"),
        "label_field": tr("Class field of the polygons"),
        "uncovered": tr("Pixels in no polygon"),
        "test_share": tr("Share of sheets for the test"),
        "val_share": tr("Share of sheets for validation"),
        "screen": tr("Drop unfit tiles"),
        "max_border": tr("Largest black border"),
        "max_unlabelled": tr("Largest unlabelled share"),
        "min_contrast": tr("Least contrast"),
        "max_similarity": tr("Largest similarity of two tiles"),
        "architecture": tr("Architecture"),
        "backbone": tr("Backbone"),
        "revision": tr("Revision of the backbone"),
        "pretrained": tr("Start from published weights"),
        "init": tr("Model folder to fine-tune"),
        "encoder_depth": tr("Encoder stages"),
        "decoder_channels": tr("Decoder widths"),
        "epochs": tr("Epochs"),
        "crop_size": tr("Crop size"),
        "learning_rate": tr("Learning rate"),
        "weight_decay": tr("Weight decay"),
        "scale_jitter": tr("Scale jitter"),
        "color_jitter": tr("Colour jitter"),
        "class_balance": tr("Class balance"),
        "weight_averaging": tr("Weight averaging"),
        "class_weights_from": tr("Labels that class weights are counted on"),
        "gradient_checkpointing": tr("Gradient checkpointing"),
        "half": tr("Store 16-bit weights"),
        "partition": tr("Partition"),
        "refit_temperature": tr("Fit the temperature again"),
        "boundary_width": tr("Width of a boundary, in pixels"),
        "distance": tr("Distance from training sheets (km)"),
        "replicates": tr("Bootstrap replicates"),
        "classes": tr("Class rasters that have moved"),
        "reference": tr("Reference labels"),
        "uncertainty": tr("Uncertainty rasters"),
        "image": tr("Orthophotos"),
        "legend": tr("Legend"),
        "flips": tr("Average flipped views"),
        "ensemble": tr("Score the ensemble too"),
        "class_field": tr("Class field of a polygon map"),
        "probability_raster": tr("Probability rasters"),
        "legend_map": tr("Table from the map's legend to the model's"),
        "mistakes": tr("Share of units misjudged"),
        "learning": tr("Review in active-learning order"),
        "dropout": tr("Dropout rate"),
        "encoding": tr("Text encoding"),
        "nodata": tr("Values that mean no data"),
        "class_band": tr("Band with the classes"),
        "confidence": tr("Confidence rasters"),
        "confidence_band": tr("Band with the confidence"),
        "photo_nodata": tr("Values of the photo that mean no data"),
        "collar": tr("Unmarked border of the photo"),
        "carry": tr("Earlier queue to carry decisions from"),
        "actions": tr("Keys and clicks to simulate"),
        "system": tr("System"),
        "build": tr("Build of torch"),
        "without_sam": tr("Leave SAM out"),
        "hub_models": tr("More models of the hub"),
        "mirror": tr("Package mirror"),
        "channel": tr("Conda channel for Python"),
        "sam": tr("Outline with SAM if it is installed"),
        "proposals": tr("Also simulate suggestions and Fix similar"),
        "dissolve": tr("Merge corrected pieces with their neighbours"),
        "id_field": tr("Id field"),
        "area_field": tr("Area field"),
        "square": tr("Classes with right angles"),
        "change_fields": tr("Add fields that say what changed"),
        "format": tr("Format of the polygons"),
        "by_sheet": tr("Cut the polygons at the sheets' edges"),
        "class_targets": tr("Targets for classes"),
        "class_accuracy": tr("Accuracy that class targets apply to"),
        "add": tr("Points to add"),
        "undecided": tr("Only the undecided sheets"),
        "min_change": tr("Smallest change, in pixels"),
        "gaps": tr("Ground between the polygons"),
        "language": tr("Language of the report"),
        "audit_per_sheet": tr("Audit points for each sheet"),
        "audit_design": tr("Strata of the audit"),
        "assign": tr("How the units are divided"),
        "auditors": tr("Auditors"),
        "lead": tr("Your name"),
        "note": tr("Note"),
        "undo": tr("Take back the latest such change"),
        "reviewer": tr("Reviewer"),
        "to": tr("Give the items to"),
        "sheet": tr("Only these sheets"),
        "items": tr("Kind of item"),
        "share": tr("Share of the items"),
        "count": tr("Number of items"),
        "new": tr("Allow new names"),
        "only": tr("What to reopen"),
        "corrections": tr("Corrections of reopened units"),
    }


def build_names() -> list[str]:
    """Return the translated names of the torch builds, in the order of ``BUILDS``."""
    return [tr("Automatic"), tr("CPU"), tr("CUDA"), tr("Whatever the default package index has")]


def step_text(message: str) -> str:
    """Translate a progress message from the engine, or return it unchanged if it matches none of ``STEPS``."""
    for step in STEPS:
        if found := re.fullmatch(re.sub(r"\\\{\d\\\}", "(.*)", re.escape(step)), message, re.DOTALL):
            return tr(step).format(*found.groups())
    return message


def message_text(code: str, params: Mapping[str, Any]) -> str:
    """Return the translated message ``code``, with each command-line flag replaced by its parameter's label."""
    names = labels()

    def label(match: re.Match[str]) -> str:
        name = str(params["option"] if match[1] == "{option}" else match[1]).replace("-", "_")
        if name.startswith("no_") and name[3:] in names:
            return tr("“{label}” switched off").format(label=names[name[3:]])
        return f"“{names[name]}”" if name in names else match[0]

    if code == "setup_failed":
        params = {**params, "step": step_text(params["step"])}
    # Processing has a parameter for the band, where the command has a suffix.
    template = tr(MESSAGES[code]).replace("--confidence '{path}|band=2'", "--confidence-band 2")
    return re.sub(r"--(\{option\}|[a-z][a-z-]*)", label, template).format(**params)
