"""One translated line for any row of a journal, for the History tab and the status line."""

from __future__ import annotations

from ....engine.review.history_steps import Step, main_row
from ....engine.review.session import ReviewSession
from ....engine.store.decision import CORRECTIONS, Decision
from ....engine.store.history import suggested_for
from ...i18n import tr
from ...widgets.basic import number
from ..item_panel import state_names


def describe_step(session: ReviewSession, step: Step) -> str:
    """Describe a decision or a group briefly, without anything that would give an audit point away.

    No class is named during a blind audit point, or about a point that this reviewer has not answered.
    """
    row = main_row(step)
    is_blind_there = row.point_id is not None and not any(
        (other.point_id, other.reviewer) == (row.point_id, session.review.reviewer)
        for other in session.review.answer_rows
    )
    if session.blind or is_blind_there or row.new_class is None:
        text = describe_row(session, row, with_classes=not (session.blind or is_blind_there))
    else:  # The class must fit in a narrow column.
        texts = {"answer": "{item}: {name}", "shape": tr("{item}: part → {name}")}
        pattern = texts.get(row.kind, "{item} → {name}")
        item = tr("Fix similar") if row.origin == "similar" and not row.unit_id else _item_name(session, row)
        text = pattern.format(item=item, name=session.info.legend.name_of(row.new_class))
    more = sum(other.kind in CORRECTIONS for other in step) - 1
    return tr("{decision} (+{count})").format(decision=text, count=number(more)) if more > 0 else text


def describe_row(session: ReviewSession, row: Decision, with_classes: bool = True) -> str:
    """Describe a decision, an event, or the revoking or restoring of one."""
    if row.origin == "similar" and not row.unit_id:
        return tr("Fix similar")
    item = _item_name(session, row)
    if row.new_class is not None and with_classes:
        own = row.reviewer == session.review.reviewer
        texts = {
            "answer": tr("{item}: you saw {name}") if own else tr("{item}: seen as {name}"),
            "shape": tr("{item}: a part relabelled as {name}"),
        }
        text = texts.get(row.kind, tr("{item}: relabelled as {name}"))
        if row.origin == "suggested":
            text = tr("{item}: {name} accepted")
        return text.format(item=item, name=session.info.legend.name_of(row.new_class))
    if row.kind == "attributes":
        return tr("{item}: {fields} edited").format(item=item, fields=", ".join(row.data.get("values", ())))
    if row.verdict == "correct" and session.review.unit_verdicts.get(row.unit_id or 0) == "corrected":
        return tr("{item}: finished").format(item=item)
    return f"{item}: {_outcome(row, with_classes)}"


def _outcome(row: Decision, with_classes: bool) -> str:
    """Name what a row did, without a class."""
    if row.kind == "answer" and not with_classes:
        return tr("Answered")
    if row.kind in CORRECTIONS:
        return state_names()["corrected"]
    names = {
        "revoke": tr("a decision revoked"),
        "restore": tr("a decision restored"),
        "settlement": tr("settled"),
        "rejection": tr("a suggestion rejected"),
    }
    return names.get(row.kind) or state_names().get(str(row.verdict), row.kind)


def _item_name(session: ReviewSession, row: Decision) -> str:
    if row.point_id:
        return tr("Audit point {number}").format(number=number(row.point_id))
    position = session.units.find([row.unit_id or suggested_for(row) or 0])[0]
    return tr("Rank {first}").format(first=number(session.units.ranks[position])) if position >= 0 else tr("The map")
