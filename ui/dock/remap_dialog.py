"""The dialog that shows what a remap would change, and asks whether to use the new map."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QImage, QPixmap
from qgis.PyQt.QtWidgets import QDialog, QGridLayout, QLabel, QWidget

from ...engine.legend import NO_CLASS, Legend
from ...engine.store.queue_info import QueueInfo
from ..canvas.overlay import PROPOSAL_COLOUR
from ..i18n import tr
from ..widgets.basic import GAP, area_text, button, column, label, number, percent, row

_COLUMNS, _ROWS = 2, 3
_FILL = 0.45
_RING_RADIUS = 9
_CHANGES_LISTED = 4


class RemapDialog(QDialog):
    """The changed area, and pages of random changed places, each as the photo, the map now and the new map.

    Args:
        parent: The dock.
        info: The record of the reviewed queue.
        remap: The fields of the engine's ``Remap``.
        answers: The number of audit points that have been answered.

    Attributes:
        summary: The changed areas.
        captions: The caption of each place on the page.
        others: The button that shows the next page.
        use: The button that accepts the new map. No key does, so that none can by accident.
        keep: The button that declines it.
    """

    def __init__(self, parent: QWidget, info: QueueInfo, remap: dict[str, Any], answers: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Remap with my corrections"))
        self._legend, self._samples, self._first = info.legend, remap["samples"], 0
        self.summary, self._page = label(_summary(info, remap), bold=True), label()
        self.captions = [label() for _ in range(_COLUMNS * _ROWS)]
        self._pictures = [[QLabel() for _ in range(3)] for _ in self.captions]
        grid = QGridLayout()
        grid.setHorizontalSpacing(4 * GAP)
        for place in range(min(_COLUMNS, len(self._samples))):
            grid.addLayout(row(label(tr("Photo")), label(tr("Your map")), label(tr("New map"))), 0, place)
        for index, (pictures, caption) in enumerate(zip(self._pictures, self.captions)):
            grid.addLayout(column(row(*pictures), caption), 1 + index // _COLUMNS, index % _COLUMNS)
        self.others = button(tr("Other places"), tr("Show more of the random sample."), self._turn_page)
        self.others.setEnabled(len(self._samples) > len(self.captions))
        self.use = button(tr("Use the new map"), tr("Build its queue, and go on reviewing there."), self.accept)
        self.keep = button(tr("Keep my map"), tr("Discard the new map. Nothing changes."), self.reject)
        for each in (self.others, self.use, self.keep):
            each.setAutoDefault(False)
        text = tr("Corrections and confirmed units stay as they are, and this review is kept in its folder.")
        if answers:
            again = tr("The new map needs a new audit: the {count} answers so far are not carried over.")
            text += " " + again.format(count=number(answers))
        buttons = row(self.others, self._page, None, self.use, self.keep)
        self._page.setWordWrap(False)
        self.setLayout(column(self.summary, grid, label(text), buttons))
        self.layout().setContentsMargins(*[3 * GAP] * 4)
        self.layout().setSpacing(2 * GAP)
        self._show_page()

    def _turn_page(self) -> None:
        self._first += len(self.captions)
        self._first *= self._first < len(self._samples)
        self._show_page()

    def _show_page(self) -> None:
        shown = self._samples[self._first : self._first + len(self.captions)]
        for index, (pictures, caption) in enumerate(zip(self._pictures, self.captions)):
            for widget in (*pictures, caption):
                widget.clear()
            if index < len(shown):
                for picture, image in zip(pictures, _images(shown[index], self._legend)):
                    picture.setPixmap(QPixmap.fromImage(image))
                    picture.setAlignment(Qt.AlignmentFlag.AlignTop)
                sample = shown[index]
                old, new = (
                    self._legend.names[sample[key][sample["row"], sample["col"]]] for key in ("before", "after")
                )
                caption.setText(tr("{old} to {new}").format(old=old, new=new))
        text = tr("Random changed places {first} to {last} of {count}")
        numbers = {"first": self._first + 1, "last": self._first + len(shown), "count": len(self._samples)}
        self._page.setText(text.format(**numbers) if shown else "")


def _summary(info: QueueInfo, remap: dict[str, Any]) -> str:
    total, name_of = sum(area for _, _, area in remap["changes"]), info.legend.name_of
    text = tr("The new map changes {area}, which is {share} of the map. The largest changes: {changes}.")
    changes = (
        tr("{area} of {old} to {new}").format(area=area_text(area, info.area_unit), old=name_of(old), new=name_of(new))
        for old, new, area in remap["changes"][:_CHANGES_LISTED]
    )
    share = percent(total / remap["mapped_area"], 1)
    return text.format(area=area_text(total, info.area_unit), share=share, changes=", ".join(changes))


def _images(sample: dict[str, Any], legend: Legend) -> list[QImage]:
    """Return the bare photo, and the photo under each map's colours. A ring marks the sampled pixel."""
    photo, colours = sample["photo"], np.zeros((NO_CLASS + 1, 3))
    colours[: len(legend)] = [item.rgb for item in legend.classes]
    pictures = [photo.copy(), *(photo + _FILL * (colours[sample[key]] - photo) for key in ("before", "after"))]
    rows, cols = np.indices(photo.shape[:2])
    ring = np.abs(np.hypot(rows - sample["row"], cols - sample["col"]) - _RING_RADIUS) < 1
    for picture in pictures:
        picture[ring] = QColor(PROPOSAL_COLOUR).getRgb()[:3]
    height, width = photo.shape[:2]
    return [
        QImage(picture.astype(np.uint8).tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        for picture in pictures
    ]
