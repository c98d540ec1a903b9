"""The item panel at the top of the review page, and the texts that describe items."""

from __future__ import annotations

from pathlib import Path

from qgis.PyQt.QtWidgets import QFrame, QLabel, QWidget

from ...engine.active_learning.observed_errors import RepeatedConfusion
from ...engine.active_learning.repeats import is_check_queue
from ...engine.legend import Legend
from ...engine.review.item_order import AUDIT_ONLY, ItemFilter
from ...engine.review.session import ReviewSession
from ...engine.store.queue_info import QueueInfo
from ...engine.store.queue_items import AuditPoint, Unit
from ..i18n import tr
from ..widgets.basic import area_text, column, label, number, padded, percent, row, swatch
from .attribute_editor import AttributeEditor

_LINES = 6
_NOTABLE_DIFFERENCE = 0.1
"""The share of a unit by which active learning's estimate must differ from the model's to be mentioned."""


def state_names() -> dict[str, str]:
    """Return the translated name of each item state."""
    return {
        "open": tr("Open"),
        "correct": tr("Correct"),
        "corrected": tr("Corrected"),
        "wrong": tr("Wrong"),
        "unsure": tr("Unsure"),
    }


def sheet_name(info: QueueInfo, index: int) -> str:
    """Return a sheet's display name, which comes from its class raster's file name."""
    return Path(info.sources[index].classes).stem.removesuffix("_classes")


def pattern_text(pattern: RepeatedConfusion, legend: Legend) -> str:
    """Describe a repeated confusion in one translated sentence."""
    if pattern.mostly:
        text = tr("{hits} of the last {count} {mapped} items were {found}.")
    else:
        text = tr("{hits} of the last {count} {mapped} items were partly {found}.")
    names = {"mapped": legend.name_of(pattern.mapped), "found": legend.name_of(pattern.found)}
    return text.format(hits=number(pattern.hits), count=number(pattern.count), **names)


class ItemPanel(QFrame):
    """A panel that shows the current item's rank and classes, why it is in the queue, and its verdict.

    ``attributes`` shows the feature that the item belongs to, if the map is a polygon layer.
    """

    def __init__(self) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self.heading, self.reason, self.state = label(bold=True), label(), label(bold=True)
        self.classes = [(QLabel(), label()) for _ in range(2)]
        lines = [row(mark, text) for mark, text in self.classes]
        for line in lines:
            line.setStretch(1, 1)
        self.attributes, texts = AttributeEditor(), QWidget()
        texts.setLayout(column(self.heading, *lines, self.reason, self.state, None))
        texts.layout().setSpacing(1)
        # The buttons below should not jump from item to item.
        texts.setMinimumHeight(_LINES * (self.fontMetrics().height() + 1) + 2)
        self.setLayout(padded(column(texts, self.attributes)))
        self.layout().setSpacing(0)

    def show_item(self, session: ReviewSession) -> None:
        """Show the session's current item, or say that none is left."""
        self._info = session.info
        if not session.unit:
            self._show_classes()
        self.state.clear()
        if session.unit:
            self._show_unit(session, session.unit)
        elif session.point:
            self._show_point(session, session.point)
        elif session.item_order.filter != ItemFilter():
            self.heading.setText(tr("Nothing is left under this filter"))
            self.reason.setText(tr("Change the filter in the list to go on."))
        else:
            self.heading.setText(tr("No items are left to review"))
            self.reason.setText(tr("Press Finish to export the corrected map and open its report."))
        self.state.setVisible(bool(self.state.text()))
        self.attributes.show_item(session)

    def _show_classes(self, *lines: tuple[str, int | None]) -> None:
        """Show up to two lines with a colour swatch. Each is a text with ``{name}``, and a class code or None."""
        legend, known = self._info.legend, [line for line in lines if line[1] is not None]
        for index, (mark, text) in enumerate(self.classes):
            text.clear()
            if shown := index < len(known):
                item = legend.classes[legend.codes.index(known[index][1] or 0)]
                mark.setPixmap(swatch(item.color).pixmap(self.fontMetrics().ascent()))
                text.setText(known[index][0].format(name=item.name))
            mark.setVisible(shown)
            text.setVisible(shown)

    def _show_unit(self, session: ReviewSession, unit: Unit) -> None:
        info = self._info
        parts = [
            tr("Rank {rank} of {count}").format(rank=number(unit.rank), count=number(len(session.units.ids))),
            area_text(unit.area, info.area_unit),
            *([sheet_name(info, unit.sheet)] if len(info.sources) > 1 else []),
        ]
        self.heading.setText(" · ".join(parts))
        mapped = tr("Mapped mostly as {name}") if unit.object_id is None else tr("Mapped as {name}")
        if is_check_queue(info):
            self._show_classes((mapped, unit.mapped), (tr("The photo suggests {name}"), unit.runner_up))
            self.reason.setText(self._check_reason(session, unit))
        else:
            self._show_classes((mapped, unit.mapped), (tr("Runner-up: {name}"), unit.runner_up))
            self.reason.setText(_active_learning_reason(session, unit) or _policy_reason(info, unit))
        if rows := session.review.on_unit.get(unit.unit_id):
            verdict = state_names()[session.review.unit_verdicts[unit.unit_id]]
            note = next((row.note for row in reversed(rows) if row.note), None)
            text = tr("{verdict}, by {reviewer}: {note}") if note else tr("{verdict}, by {reviewer}")
            self.state.setText(text.format(verdict=verdict, reviewer=rows[-1].reviewer, note=(note or "")[:200]))

    def _check_reason(self, session: ReviewSession, unit: Unit) -> str:
        """Explain an item of a queue from ``check``."""
        if unit.runner_up is None:
            return tr("No change is suspected. Of all objects, the photo confirms this one among the least.")
        if session.review.is_suspected_part(unit):
            text = tr("Suspected change: this part of an object looks unlike its class.")
        else:
            text = tr("Suspected change: this whole object looks unlike its class.")
        if self._info.settings["class_weights"] or unit.score is None:  # The score is then no likelihood.
            return text
        return " ".join([text, tr("Likelihood: {share}.").format(share=percent(unit.score))])

    def _show_point(self, session: ReviewSession, point: AuditPoint) -> None:
        self.heading.setText(tr("Audit point {number}").format(number=number(point.point_id)))
        answer = session.own_answer(point)
        if answer is None:
            self.reason.setText(
                tr("What is at the centre of the crosshair? Press its class. The map is hidden until you answer.")
            )
            if session.audit_ratio == AUDIT_ONLY != session.item_order.every:
                self.state.setText(tr("No units are left, so the rest of the audit follows."))
            return
        self._show_classes((tr("Mapped as {name}"), point.stratum), (tr("You saw {name}"), answer.new_class))
        self.reason.setText(tr("To fix the map here, click an object or draw a shape, then press its class."))
        if answer.new_class is None:
            self.state.setText(state_names()["unsure"])


def _active_learning_reason(session: ReviewSession, unit: Unit) -> str | None:
    """Explain an open unit's position by active learning, or return None if that adds nothing to the policy."""
    if session.reranker is None or unit.unit_id in session.review.unit_verdicts:
        return None
    learned, exploring = session.reranker.expectation(unit.unit_id)
    if exploring:
        return tr("A spot check: much of the map is like it, and little of that has been reviewed.")
    if learned is None:
        return None
    if unit.expected_errors is None:
        return tr("The decisions so far suggest that {share} of it is wrong.").format(share=percent(learned))
    modelled = unit.expected_errors / max(1, unit.pixels)
    text = tr("The decisions so far suggest that {share} of it is wrong. The model expects {other}.")
    return (
        text.format(share=percent(learned), other=percent(modelled))
        if abs(learned - modelled) >= _NOTABLE_DIFFERENCE
        else None
    )


def _policy_reason(info: QueueInfo, unit: Unit) -> str:
    """Explain a unit's rank by the queue's ranking policy."""
    policy = info.settings["policy"]
    if policy == "expected-error" and unit.expected_errors is not None:
        edge, inside = unit.boundary_risk or 0, unit.interior_risk or 0
        if inside >= 0.6 * edge:
            text = tr("The model expects {share} of it to be wrong, and not just at class edges.")
        else:
            text = tr("The model expects {share} of it to be wrong, most likely at class edges.")
        return text.format(share=percent(unit.expected_errors / max(1, unit.pixels)))
    if policy == "paper":
        text = tr("Ranked by the {statistic} of {measure} over its foreground, which is {score}.")
        return text.format(**info.settings, score=number(unit.score or 0, 3))
    if policy == "boundary":
        return tr("Ranked by how much class boundary it holds, where maps are most often wrong.")
    return tr("This queue is in random order.")
