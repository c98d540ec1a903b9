"""Processing parameters generated from the engine's option classes. Each is its option's name in capitals."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameters,
    QgsProcessingParameterString,
)

from ..engine.option_specs import Spec
from ..ui.texts import tr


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


def option_parameter(name: str, spec: Spec) -> QgsProcessingParameterDefinition:
    key, label = name.upper(), labels()[name]
    optional = spec.default in (None, ())
    if spec.kind is bool:
        parameter = QgsProcessingParameterBoolean(key, label, spec.default)
    elif spec.choices:
        default = None if optional else spec.choices.index(spec.default)
        parameter = QgsProcessingParameterEnum(key, label, list(spec.choices), spec.many, default, optional)
    elif spec.many or isinstance(spec.default, str):
        parameter = QgsProcessingParameterString(key, label, spec.default or None, optional=True)
    elif spec.limits:
        types = QgsProcessingParameterNumber.Type
        kind = types.Integer if spec.kind is int else types.Double
        parameter = QgsProcessingParameterNumber(key, label, kind, spec.default, optional, *spec.limits)
    else:
        parameter = QgsProcessingParameterFile(key, label, QgsProcessingParameterFile.Behavior.Folder, optional=True)
    parameter.setHelp(tr(spec.help))
    return parameter


def raster_list(name: str, optional: bool = True) -> QgsProcessingParameterDefinition:
    return QgsProcessingParameterMultipleLayers(
        name, labels()[name.lower()], QgsProcessing.SourceType.TypeRaster, None, optional
    )


def table_file(name: str, label: str, optional: bool = False) -> QgsProcessingParameterDefinition:
    kinds = tr("CSV files (*.csv *.CSV *.txt);;All files (*.*)")
    return QgsProcessingParameterFile(name, label, optional=optional, fileFilter=kinds)


def advanced(parameter: QgsProcessingParameterDefinition) -> QgsProcessingParameterDefinition:
    parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return parameter


def option_value(parameter: QgsProcessingParameterDefinition, spec: Spec, values: dict[str, Any], context: Any) -> Any:
    """The value as the option class takes it. Numbers go as text, so that 1.5 is refused and not rounded."""
    value = values.get(parameter.name())
    if spec.kind is bool:
        return QgsProcessingParameters.parameterAsBoolean(parameter, values, context)
    if spec.many and isinstance(value, (list, tuple)) and not spec.choices:
        return list(value)
    if not spec.choices:
        return QgsProcessingParameters.parameterAsString(parameter, values, context) or None
    if not spec.many:
        return spec.choices[QgsProcessingParameters.parameterAsEnum(parameter, values, context)]
    if value in (None, ""):
        return None
    return [spec.choices[index] for index in QgsProcessingParameters.parameterAsEnums(parameter, values, context)]
