"""Processing parameters generated from the engine's option classes. Each has its option's name in capitals."""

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
from ..ui.engine_strings import labels
from ..ui.i18n import tr


def option_parameter(name: str, spec: Spec) -> QgsProcessingParameterDefinition:
    """Return the Processing parameter for the option ``name``, with its translated label and help."""
    key, label = name.upper(), labels()[name]
    optional = spec.default in (None, ())
    if spec.kind is bool:
        parameter = QgsProcessingParameterBoolean(key, label, spec.default)
    elif spec.choices:
        default = None if optional else spec.choices.index(spec.default)
        parameter = QgsProcessingParameterEnum(key, label, list(spec.choices), spec.many, default, optional)
    elif name == "carry":
        # A file and not a layer, because QGIS cannot open a damaged queue.
        parameter = QgsProcessingParameterFile(key, label, optional=True, fileFilter=tr("Queues (*.gpkg *.GPKG)"))
    elif spec.paths:
        parameter = input_folder(key, label, optional=True)
    elif spec.many or spec.words or isinstance(spec.default, str):
        parameter = QgsProcessingParameterString(key, label, spec.default or None, optional=True)
    elif spec.limits:
        types = QgsProcessingParameterNumber.Type
        kind = types.Integer if spec.kind is int else types.Double
        parameter = QgsProcessingParameterNumber(key, label, kind, spec.default, optional, *spec.limits)
    else:
        parameter = input_folder(key, label, optional=True)
    if spec.added:
        # A saved Processing model lacks this parameter, and would be invalid if it were mandatory.
        parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagOptional)
    parameter.setHelp(tr(spec.help))
    return parameter


def raster_list(name: str, optional: bool = True) -> QgsProcessingParameterDefinition:
    """Return a parameter for several raster layers, labelled like the argument of that name."""
    return QgsProcessingParameterMultipleLayers(
        name, labels()[name.lower()], QgsProcessing.SourceType.TypeRaster, None, optional
    )


def input_folder(name: str, label: str, optional: bool) -> QgsProcessingParameterDefinition:
    """Return a parameter for an existing folder."""
    return QgsProcessingParameterFile(name, label, QgsProcessingParameterFile.Behavior.Folder, optional=optional)


def table_file(name: str, label: str, optional: bool = False) -> QgsProcessingParameterDefinition:
    """Return a parameter for a CSV file."""
    file_filter = tr("CSV files (*.csv *.CSV *.txt);;All files (*.*)")
    return QgsProcessingParameterFile(name, label, optional=optional, fileFilter=file_filter)


def legend_file(optional: bool = True) -> QgsProcessingParameterDefinition:
    """Return the parameter ``LEGEND``, for a file in any of the formats of a legend."""
    # QGIS refuses a value that matches no filter, and the name of a shipped legend has no dot.
    file_filter = tr("Legends (*.csv *.CSV *.qml *.txt *.clr *.json);;All files (*)")
    return QgsProcessingParameterFile("LEGEND", labels()["legend"], optional=optional, fileFilter=file_filter)


def model_list(name: str, label: str) -> QgsProcessingParameterDefinition:
    """Return an optional parameter for several files, each of which names a model."""
    return QgsProcessingParameterMultipleLayers(name, label, QgsProcessing.SourceType.TypeFile, None, True)


def advanced(parameter: QgsProcessingParameterDefinition) -> QgsProcessingParameterDefinition:
    """Mark ``parameter`` as advanced and optional, and return it.

    It must be optional, because a saved Processing model that lacks a mandatory parameter is invalid, even if the
    parameter has a default.
    """
    flags = QgsProcessingParameterDefinition.Flag
    parameter.setFlags(parameter.flags() | flags.FlagAdvanced | flags.FlagOptional)
    return parameter


def option_value(parameter: QgsProcessingParameterDefinition, spec: Spec, values: dict[str, Any], context: Any) -> Any:
    """Return a parameter's value as the option class takes it. Numbers go as text, so 1.5 is refused, not rounded."""
    value = values.get(parameter.name())
    if spec.kind is bool:
        return QgsProcessingParameters.parameterAsBoolean(parameter, values, context)
    if spec.many and isinstance(value, (list, tuple)) and not spec.choices:
        return list(map(str, value))
    if not spec.choices:
        return QgsProcessingParameters.parameterAsString(parameter, values, context) or None
    if not spec.many:
        return spec.choices[QgsProcessingParameters.parameterAsEnum(parameter, values, context)]
    if value in (None, ""):
        return None
    return [spec.choices[index] for index in QgsProcessingParameters.parameterAsEnums(parameter, values, context)]
