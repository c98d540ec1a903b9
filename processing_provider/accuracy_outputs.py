"""Overall accuracy and its 95% interval as numeric outputs, which later steps of a Processing model can use."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputNumber

from ..ui.i18n import tr

_FIELDS = {"OVERALL_ACCURACY": "estimate", "LOW": "low", "HIGH": "high"}


def accuracy_outputs() -> list[QgsProcessingOutputNumber]:
    """Return the definitions of the outputs ``OVERALL_ACCURACY``, ``LOW`` and ``HIGH``."""
    labels = tr("Overall accuracy"), tr("Lower end of its 95% interval"), tr("Upper end of its 95% interval")
    return [QgsProcessingOutputNumber(name, label) for name, label in zip(_FIELDS, labels)]


def accuracy_values(accuracy: dict[str, Any]) -> dict[str, float | None]:
    """Return those outputs' values from the fields of an ``Accuracy``. They are None if it has no estimate."""
    return {name: (accuracy["overall_accuracy"] or {}).get(field) for name, field in _FIELDS.items()}
