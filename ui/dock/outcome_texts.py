"""The sentences that say why a verdict key or a class key has saved nothing."""

from __future__ import annotations

from ...engine.review.decision_rules import Outcome
from ..canvas.map_tool import Tool
from ..i18n import tr
from .shortcuts import Shortcuts


def refusal_text(outcome: Outcome, tool: Tool, keys: Shortcuts) -> str | None:
    """Return the status line for an outcome while ``tool`` is in use, or None if there is nothing to say."""
    escape = keys.text("deselect")
    too_few = tr("A line needs two points.") if tool is Tool.LINE else tr("A shape needs three corners.")
    nothing = tr("Nothing is selected. To relabel the whole item, press {key} first.")
    confirm = tr("Select what to fix first. Or press again to replace your answer, which is then not blind.")
    texts = {
        Outcome.SHAPE_NEEDS_CLASS: tr("Press the class of your shape, or {key} to drop it.").format(key=escape),
        Outcome.SHAPE_NEEDS_CORNERS: too_few,
        Outcome.NOT_SEEN: tr("Finish the selection first."),
        Outcome.NOTHING_SELECTED: nothing.format(key=escape),
        Outcome.POINT_NEEDS_CLASS: tr("This is an audit point. Press the class that you see, or Unsure."),
        Outcome.NO_CHANGE: tr("That would change no pixel."),
        Outcome.CONFIRM_REPLACEMENT: confirm,
    }
    return texts.get(outcome)
