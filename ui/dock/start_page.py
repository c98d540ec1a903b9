"""The page that the dock shows while nothing is open."""

from __future__ import annotations

import os
from typing import Any

from qgis.core import QgsSettings
from qgis.PyQt.QtWidgets import QFormLayout, QFrame, QLineEdit, QWidget

from ...engine.review.api import MAX_NAME
from ..i18n import tr
from ..widgets.basic import GAP, column, heading, scrolling, tip
from .check_map_form import CheckMapForm
from .map_photo_form import MapPhotoForm
from .open_review_form import OpenReviewForm

REVIEWER = "maptriage/reviewer"


class StartPage(QWidget):
    """The user's name, and a card for each job that they can start.

    Attributes:
        reviewer: The field for the name.
        map_photo: The form of "Map a photo".
        check_map: The form of "Check a map".
        open_review: The form of "Open a review".
    """

    def __init__(self, canvas: Any) -> None:
        super().__init__()
        login = os.environ.get("USER") or os.environ.get("USERNAME") or tr("Reviewer")
        self.reviewer = tip(QLineEdit(maxLength=MAX_NAME), tr("Your decisions are saved under this name."))
        self.reviewer.setText(QgsSettings().value(REVIEWER, login, str))
        self.map_photo, self.check_map, self.open_review = MapPhotoForm(canvas), CheckMapForm(), OpenReviewForm()
        name = QFormLayout()
        name.addRow(tr("Your name"), self.reviewer)
        cards = (
            _card(tr("Map a photo"), self.map_photo),
            _card(tr("Check a map"), self.check_map),
            _card(tr("Open a review"), self.open_review),
        )
        content = column(name, *cards, None)
        content.setSpacing(2 * GAP)
        self.setLayout(column(scrolling(content)))

    def refresh(self) -> None:
        """Update the forms for the project and the latest work."""
        self.map_photo.refresh()
        self.check_map.refresh()
        self.open_review.refresh()


def _card(title: str, form: QWidget) -> QFrame:
    card = QFrame(frameShape=QFrame.Shape.StyledPanel)
    card.setLayout(column(heading(title), form))
    card.layout().setContentsMargins(2 * GAP, GAP, 2 * GAP, 2 * GAP)
    return card
