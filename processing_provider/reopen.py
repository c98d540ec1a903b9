"""The Processing algorithm ``maptriage:reopen``, which opens one reviewer's decided items again."""

from __future__ import annotations

from typing import Any

from ..engine.options.team import ReopenOptions
from ..ui.i18n import tr
from .base_lead import LeadAlgorithm


class ReopenAlgorithm(LeadAlgorithm):
    """The "Reopen a reviewer's items" entry of the Processing toolbox."""

    job = "reopen"
    options = ReopenOptions

    def displayName(self) -> str:
        return tr("Reopen a reviewer's items")

    def shortHelpString(self) -> str:
        return tr(
            "Opens one reviewer's decided items again, so that they are reviewed once more. Their corrections stay "
            "on the map unless you withdraw them.\n"
            "Nothing is deleted. The change is saved in your own journal, and can be taken back."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_parameters(main=("reviewer", "only", "sheet", "corrections", "to", "lead"))
