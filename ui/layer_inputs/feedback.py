"""The receiver of what is noticed while layers are prepared for the engine."""

from __future__ import annotations

from ...engine.errors import MapTriageError
from ...engine.progress import Feedback


class LayerFeedback(Feedback):
    """A ``Feedback`` that also takes messages of the catalogue. This base class ignores them."""

    def warn(self, problem: MapTriageError) -> None:
        """Report a setting of a layer that the job cannot use."""
        self.warning(problem.code, problem.params, "")

    def inform(self, *notices: MapTriageError) -> None:
        """Report settings of a layer that the job uses."""
