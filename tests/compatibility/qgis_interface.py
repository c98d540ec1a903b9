"""Describes what QGIS stores about the plugin in models, scripts and profiles. It runs in QGIS's Python."""

from qgis.core import QgsApplication, QgsProcessingParameterDefinition
from qgis.gui import QgsGui


def algorithms():
    """Describe each Processing algorithm by its id, without labels and help texts."""
    provider = QgsApplication.processingRegistry().providerById("maptriage")
    return {algorithm.id(): _algorithm(algorithm) for algorithm in provider.algorithms()}


def _algorithm(algorithm):
    parameters, optional = algorithm.parameterDefinitions(), QgsProcessingParameterDefinition.Flag.FlagOptional
    return {
        "required": [item.name() for item in parameters if not item.flags() & optional],
        "parameters": {item.name(): _parameter(item) for item in parameters},
        "outputs": {item.name(): item.type() for item in algorithm.outputDefinitions()},
    }


def _parameter(parameter):
    default = parameter.defaultValue()
    found = {
        "type": parameter.type(),
        "default": repr(default) if isinstance(default, (str, int, float, list)) else None,
    }
    if parameter.type() == "enum":
        found.update(choices=parameter.options(), several=parameter.allowMultiple())
    if parameter.type() == "number":
        found.update(whole=parameter.dataType() == parameter.Type.Integer)
        found.update(limits=[parameter.minimum(), parameter.maximum()])
    return found


def shortcuts():
    """Give the default key of each of the dock's actions, by the action's name. A dock must exist."""
    manager = QgsGui.shortcutsManager()
    actions = [action for action in manager.listActions() if action.objectName().startswith("maptriage_")]
    return dict(sorted((action.objectName(), manager.defaultKeySequence(action)) for action in actions))
