"""The outputs and the log line that say what a new queue took over from an earlier review."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from qgis.core import QgsProcessingOutputDefinition, QgsProcessingOutputNumber, QgsProcessingOutputString

from ..engine.errors import MapTriageError
from ..ui.i18n import tr

_KINDS = ("corrections", "verdicts", "answers")


def carry_outputs() -> list[QgsProcessingOutputDefinition]:
    """Return the definitions of the outputs that ``carry_values`` fills."""
    return [
        QgsProcessingOutputNumber("CARRIED_CORRECTIONS", tr("Corrections carried over")),
        QgsProcessingOutputNumber("CARRIED_VERDICTS", tr("Verdicts carried over")),
        QgsProcessingOutputNumber("CARRIED_ANSWERS", tr("Audit answers carried over")),
        QgsProcessingOutputNumber("NOT_CARRIED", tr("Decisions not carried over")),
        QgsProcessingOutputString("ASSIGNMENTS", tr("What became of the assignments")),
    ]


def carry_values(carried: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return the outputs for the fields of a ``CarryResult``. They are 0 and ``none`` if nothing was to be carried."""
    return {
        **{f"CARRIED_{kind.upper()}": carried[kind] if carried else 0 for kind in _KINDS},
        "NOT_CARRIED": sum(carried[f"{kind}_left"] for kind in _KINDS) if carried else 0,
        "ASSIGNMENTS": carried["assignments"] if carried else "none",
    }


def carry_notice(carried: Mapping[str, Any]) -> MapTriageError:
    """Return the message that sums up the fields of a ``CarryResult``."""
    shares = {kind: f"{carried[kind]}/{carried[kind] + carried[f'{kind}_left']}" for kind in _KINDS}
    return MapTriageError(
        "layer_carried",
        path=carried["source"],
        corrections=shares["corrections"],
        verdicts=shares["verdicts"],
        answers=shares["answers"],
    )
