"""The dialogs in which a lead reassigns work, reopens it or adds audit points. Each says first what it would do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from ....engine.errors import MapTriageError
from ....engine.options.team import ReassignOptions, ReopenOptions
from ....engine.review.writer import MAX_NOTE
from ....engine.team.reassigning import Takers, plan_reassignment
from ....engine.team.records import ReviewRecords
from ....engine.team.reopening import plan_reopening
from ...engine_strings import labels, message_text
from ...i18n import tr
from ...widgets.basic import GAP, column, combo, label, number, tip
from .texts import items_text

_PREVIEW_DELAY_MS = 250


class LeadDialog(QDialog):
    """A form of options, with a preview that follows them. It stays open if ``act`` raises ``MapTriageError``.

    Args:
        parent: The Team tab.
        title: The window's title, and the text of its button.
        fields: The widget of each option, by the option's name.
        act: Does the work, given the options.

    Attributes:
        fields: As above.
        preview: What the options would do, or why they cannot be used.
        confirm: The button that acts.
    """

    def __init__(
        self, parent: QWidget, title: str, fields: dict[str, Any], act: Callable[[dict[str, Any]], object]
    ) -> None:
        super().__init__(parent, windowTitle=title)
        self.fields, self._act, self.preview = fields, act, label()
        self.preview.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self._timer = QTimer(self, singleShot=True, interval=_PREVIEW_DELAY_MS, timeout=self.update_preview)
        form = QFormLayout()
        for name, field in fields.items():
            form.addRow(labels().get(name, name), field)
            for signal in ("currentTextChanged", "valueChanged", "toggled"):
                if hasattr(field, signal):
                    getattr(field, signal).connect(lambda *_: self._timer.start())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = buttons.addButton(title, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._confirm)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.preview, None, buttons))
        self.layout().setContentsMargins(*[3 * GAP] * 4)
        self.setMinimumWidth(56 * self.fontMetrics().horizontalAdvance("0"))

    def options(self) -> dict[str, Any]:
        """Return the options as the form has them."""
        return {name: _value(field) for name, field in self.fields.items()}

    def describe(self) -> str:
        """Return what the options would do, or raise ``MapTriageError``."""
        raise NotImplementedError

    def update_preview(self) -> None:
        """Show what the options would do, and allow confirming only if they can be used."""
        self.confirm.setEnabled(self._attempt(lambda: self.preview.setText(self.describe())))

    def _confirm(self) -> None:
        if self._attempt(lambda: self._act(self.options())):
            self.accept()

    def _attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except MapTriageError as error:
            self.preview.setText(message_text(error.code, error.params))
            return False
        return True


class ReassignDialog(LeadDialog):
    """Asks for the options of ``Team.reassign``."""

    def __init__(self, parent: QWidget, records: ReviewRecords, lead: str, act: Callable[..., object]) -> None:
        self._records, self._lead = records, lead
        share = QSpinBox(minimum=1, maximum=100, singleStep=10, suffix=tr("{number}%").format(number=""))
        share.setValue(100)
        kinds = [(tr("Units and audit points"), "all"), (tr("Units"), "units"), (tr("Audit points"), "points")]
        fields = {
            "reviewer": combo(
                [(tr("Anyone"), ""), *((x, x) for x in records.shares.names)], tr("Whose open items move.")
            ),
            "sheet": _sheet_choice(records),
            "items": combo(kinds, tr("Which kind of item to move.")),
            "share": tip(share, tr("How much of those open items moves.")),
            **_new_owner_fields(records.people),
        }
        super().__init__(parent, tr("Reassign"), fields, act)

    def options(self) -> dict[str, Any]:
        return {**super().options(), "share": self.fields["share"].value() / 100}

    def describe(self) -> str:
        if not (options := self.options())["to"]:
            return tr("Choose who gets the items.")
        events = plan_reassignment(self._records, ReassignOptions(lead=self._lead, **options))
        return "\n".join(map(_gets, events))


class ReopenDialog(LeadDialog):
    """Asks for the options of ``Team.reopen``."""

    def __init__(self, parent: QWidget, records: ReviewRecords, lead: str, act: Callable[..., object]) -> None:
        self._records, self._lead = records, lead
        kinds = [
            (tr("All their units"), "units"),
            (tr("Those called correct"), "correct"),
            (tr("Those under a concern"), "concern"),
            (tr("Their audit answers"), "answers"),
        ]
        fates = [(tr("Stay on the map"), "keep"), (tr("Leave the map"), "withdraw")]
        fields = {
            "reviewer": combo([(name, name) for name in records.people], tr("Whose decided items to open again.")),
            "only": combo(kinds, tr("Which of their items to open again.")),
            "sheet": _sheet_choice(records),
            "corrections": combo(fates, tr("Whether the corrections of reopened units stay on the map.")),
            **_new_owner_fields(records.people),
        }
        fields["to"].lineEdit().setPlaceholderText(tr("They stay whose they are"))
        super().__init__(parent, tr("Reopen"), fields, act)

    def describe(self) -> str:
        options = ReopenOptions(lead=self._lead, **self.options())
        takers = Takers(self._records, options.to, options.new, options.lead, options.only == "answers")
        data = plan_reopening(self._records, options)
        lines = [tr("Open again: {items}.").format(items=items_text(len(data["units"]), len(data["points"])))]
        if data["corrections"]:
            lines.append(tr("{count} correction(s) will leave the map.").format(count=number(data["corrections"])))
        lines += map(_gets, takers.deal(data["units"], data["points"]) if options.to else ())
        return "\n".join([*lines, tr("Nothing is deleted. You can take this back under Changes.")])


def _gets(assignment: dict[str, Any]) -> str:
    items = items_text(len(assignment["units"]), len(assignment["points"]))
    return tr("{name} gets {items}.").format(name=assignment["to"], items=items)


def _sheet_choice(records: ReviewRecords) -> QComboBox:
    sheets = [(name, [name]) for name in records.info.sheet_names]
    return combo([(tr("All sheets"), []), *sheets], tr("Only the items on this sheet."))


def _new_owner_fields(people: Sequence[str]) -> dict[str, Any]:
    to = combo([(name, [name]) for name in people], tr("Choose or type a name, or several with commas between them."))
    to.setEditable(True)
    to.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    to.setCurrentIndex(-1)
    new = tip(QCheckBox(), tr("Allow names that are new to this review."))
    return {"to": to, "new": new, "note": QLineEdit(maxLength=MAX_NOTE)}


def _value(field: Any) -> Any:
    if isinstance(field, QComboBox) and field.isEditable():
        known = field.findText(field.currentText())
        return field.currentText().strip() if known < 0 else field.itemData(known)
    if isinstance(field, QComboBox):
        return field.currentData()
    if isinstance(field, QCheckBox):
        return field.isChecked()
    return field.value() if isinstance(field, QSpinBox) else field.text().strip()
