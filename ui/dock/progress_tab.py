"""The dock's Progress tab, which helps a reviewer decide when to stop."""

from __future__ import annotations

import time
from contextlib import suppress

from qgis.PyQt.QtWidgets import QDoubleSpinBox, QWidget

from ...engine.errors import MapTriageError
from ...engine.review.progress_stats import AuditProgress, ReviewYield, audit_progress, review_yield
from ...engine.review.session import ReviewSession
from ...engine.team.figures import doubted_units
from ..i18n import tr
from ..widgets.basic import area_text, column, label, number, padded, percent, row, scrolling, tip
from .charts import IntervalChart, YieldChart

_QUICK_SECONDS, _PAUSES = 0.1, 50
"""A search for concerns that takes longer than the first is followed by a pause of that many times its length."""


class ProgressTab(QWidget):
    """The tab with the errors found, the errors that the model expects and the accuracy that the audit measures.

    Each has its own heading, so that an expectation is not taken for a measurement.
    """

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._whole = session, session.info.settings["audit_scope"] == "map"
        self._doubted: frozenset[int] = frozenset()
        self._doubted_revision: object = None
        self._next_search = 0.0
        self.curve = tip(
            YieldChart(),
            tr("The area that now differs from the original map, against effort. Errors left unfixed add nothing."),
        )
        self.curve.unit = session.info.area_unit
        self.interval = tip(IntervalChart(), tr("The 95% interval of the corrected map's overall accuracy."))
        self.found, self.expected, self.measured, self.verdict = label(), label(), label(), label()
        self.target = tip(QDoubleSpinBox(decimals=1), tr("The overall accuracy that the corrected map must reach."))
        self.target.setRange(1, 99.9)
        self.target.setSuffix(tr("{number}%").format(number=""))
        self.target.setKeyboardTracking(False)
        self.target.setValue(100 * session.bookmark.target)
        self.target.valueChanged.connect(self._set_target)
        self.heading, self.not_blind = label(bold=True), label()
        self._target_label = label(tr("Target accuracy"))
        content = column(
            label(tr("Found in the queue"), bold=True),
            self.curve,
            self.found,
            label(tr("Expected by the model"), bold=True),
            self.expected,
            self.heading,
            self.measured,
            self.interval,
            self.verdict,
            self.not_blind,
            row(self._target_label, self.target),
            None,
        )
        self.setLayout(column(scrolling(padded(content))))

    def refresh(self) -> None:
        """Compute and show the figures, if the tab is visible."""
        if self.isVisible():
            session = self._session
            self._show_yield(review_yield(session.review, session.units, self._doubted_units()))
            self._show_audit(audit_progress(session.review, session.bookmark.target))

    def showEvent(self, event: object) -> None:
        self.refresh()

    def _doubted_units(self) -> frozenset[int]:
        """Return the units under a concern. In a long review they are found less often, so that keys stay quick."""
        review, start = self._session.review, time.monotonic()
        if review.revision != self._doubted_revision and start >= self._next_search:
            with suppress(MapTriageError):  # A queue that cannot be read is reported by the next key.
                self._doubted = doubted_units(review.queue, review.info, review.indexed_rows)
            spent = time.monotonic() - start
            self._doubted_revision = review.revision
            self._next_search = start + _PAUSES * spent if spent > _QUICK_SECONDS else 0
        return self._doubted

    def _set_target(self, value: float) -> None:
        self._session.bookmark.target = round(value / 100, 4)
        self._session.save_position()
        self.refresh()

    def _show_yield(self, found: ReviewYield) -> None:
        self.curve.stats = found
        self.curve.update()
        lines = []
        if found.recent:
            text = tr("Units with an error: {hits} of the last {count}.")
            lines.append(text.format(hits=sum(found.recent), count=len(found.recent)))
        if found.doubted:
            text = tr("Units left out until someone has looked at a concern on the Team tab: {count}.")
            lines.append(text.format(count=number(found.doubted)))
        if found.pace:
            lines.append(tr("Your pace: {number} items an hour.").format(number=number(found.pace)))
        self.found.setText("\n".join(lines))
        if found.expected_left is None:
            self.expected.setText(tr("Nothing: this queue has no uncertainty raster."))
        else:
            text = tr("About {area} wrong in the units not yet reviewed. This is no measurement.")
            self.expected.setText(text.format(area=area_text(found.expected_left, self.curve.unit)))

    def _show_audit(self, audit: AuditProgress) -> None:
        self.interval.estimate, self.interval.target = audit.figure, self._session.bookmark.target
        self.interval.setVisible(self._whole and audit.figure is not None)
        self.interval.update()
        for widget in (self._target_label, self.target):
            widget.setVisible(self._whole and audit.planned > 0)
        if audit.figure:
            text = tr("Accuracy after correction: {estimate} ({low} to {high}).")
            if not self._whole:
                text = tr("Originally mapped background that is really foreground: {estimate} ({low} to {high}).")
            self.measured.setText(text.format(**{key: percent(x, 1) for key, x in vars(audit.figure).items()}))
        else:
            self.measured.setText(tr("Nothing yet.") if audit.planned else tr("Nothing: this queue has no audit."))
        counts = {key: number(getattr(audit, key)) for key in ("planned", "counted")}
        self.heading.setText(tr("Measured by the audit"))
        if audit.counted < audit.planned:
            self.heading.setText(tr("Measured by the audit (provisional)"))
            text = tr("Provisional: {counted} of {planned} points.").format(**counts)
            if waiting := audit.answered - audit.counted:
                early = tr("Answers given ahead of their turn ({count}) count when it comes.")
                text += " " + early.format(count=number(waiting))
        else:
            verdicts = {
                "pass": tr("Pass: the map reaches the target."),
                "fail": tr("Fail: the map is below the target."),
                "undecided": tr("Undecided: the audit is complete, and cannot tell the map from the target."),
            }
            advice = {
                "add_points": tr("About {count} more points should decide it. Add them on the Team tab."),
                "too_near": tr("The map is too near the target for an audit of a usual size. Correct it further."),
                "settle_unsure": tr("Settle the unsure answers first."),
            }
            next_step = advice.get(audit.advice.code, "").format(count=number(audit.advice.points))
            text = " ".join(filter(None, [verdicts.get(audit.verdict or ""), next_step]))
        self.verdict.setText(text)
        text = tr(
            "Answers at places that their auditor had worked on ({count}) are not blind, and may flatter the map."
        )
        self.not_blind.setText(text.format(count=number(audit.not_blind)))
        self.not_blind.setVisible(audit.not_blind > 0)
