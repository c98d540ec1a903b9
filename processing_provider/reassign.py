"""The Processing algorithm ``maptriage:reassign``, which moves a review's open items to other people."""

from __future__ import annotations

from typing import Any

from ..engine.options.team import ReassignOptions
from ..ui.i18n import tr
from .base_lead import LeadAlgorithm


class ReassignAlgorithm(LeadAlgorithm):
    """The "Reassign work" entry of the Processing toolbox."""

    job = "reassign"
    options = ReassignOptions

    def displayName(self) -> str:
        return tr("Reassign work")

    def shortHelpString(self) -> str:
        return tr(
            "Moves open units and audit points to other people: someone's whole share, some sheets, or a part of "
            "either. Separate several names with commas.\n"
            "The change is saved in your own journal, and can be taken back."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_parameters(main=("reviewer", "to", "new", "sheet", "share", "lead"))
