"""The controls of a Fix similar preview, which the review page shows only while there is one."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QSizePolicy, QSlider

from ...engine.review.proposal import AMOUNTS
from ..canvas.overlay import PROPOSAL_COLOUR
from ..i18n import tr
from ..widgets.basic import column, padded, row, tip
from .key_button import KeyButton
from .preview_bars import PreviewBar
from .shortcuts import Shortcuts


class SimilarBar(PreviewBar):
    """What a proposal would change, a slider for its amount, and buttons to accept or drop it.

    Attributes:
        amount: The slider, whose value is an index into ``AMOUNTS``.
        accept: The button that accepts the proposal.
        drop: The button that drops it.
    """

    def __init__(self, keys: Shortcuts) -> None:
        super().__init__(PROPOSAL_COLOUR)
        tip(self.text, tr("The outlined patches would change. Right-click one to leave it out."))
        self.amount = tip(QSlider(Qt.Orientation.Horizontal), tr("Propose less, or more that is less alike."))
        self.amount.setRange(0, len(AMOUNTS) - 1)
        self.amount.setPageStep(1)
        self.amount.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.amount.setAccessibleName(tr("Amount"))
        self.amount.setMinimumWidth(2 * self.fontMetrics().height())
        self.amount.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        less = KeyButton(keys, "similar_less", tr("Propose only what is more alike."), "\N{MINUS SIGN}")
        more = KeyButton(keys, "similar_more", tr("Also propose what is less alike."), "+")
        self.accept = KeyButton(keys, "accept", tr("Relabel the outlined patches, as one step to undo."), tr("Accept"))
        self.drop = KeyButton(keys, "deselect", tr("Change nothing, and propose less like this."), tr("Drop"))
        for button, name in ((less, "similar_less"), (more, "similar_more")):
            button.setAccessibleName(keys.labels[name])
        controls = row(less, self.amount, more, self.accept, self.drop)
        controls.setStretch(1, 1)
        self.setLayout(padded(column(self.text, controls)))

    def display(self, text: str, amount: int, can_accept: bool) -> None:
        """Show the bar. Setting the slider here emits no signal, and does not disturb a drag."""
        self.text.setText(text)
        if not self.amount.isSliderDown():
            self.amount.blockSignals(True)
            self.amount.setValue(amount)
            self.amount.blockSignals(False)
        self.accept.setEnabled(can_accept)
        self.show()
