"""The Team tab's translated sentences about figures, open items and a lead's changes."""

from __future__ import annotations

from ....engine.auditing.acceptance import Judgement
from ....engine.legend import Legend
from ....engine.store.queue_items import UnitTable
from ....engine.team.changes import LeadChange
from ....engine.team.figures import WorkFigures
from ....engine.team.open_items import OpenItem, Side
from ...i18n import tr
from ...widgets.basic import number, percent
from ..item_panel import state_names


def figures_text(figures: WorkFigures) -> str:
    """Describe the work of a person or on a sheet, with one figure on each line."""
    values = {key: number(value) for key, value in vars(figures).items() if isinstance(value, (int, float))}
    lines = []
    if figures.units:
        lines.append(tr("Units decided: {units_done} of {units}."))
    if figures.points:
        lines.append(tr("Audit points answered: {points_done} of {points}."))
    if figures.items_per_hour is not None:
        lines.append(tr("Pace: {items_per_hour} items an hour."))
    if figures.reviewed and figures.errors_expected is None:
        lines.append(tr("Errors found in {errors_found} of {reviewed} units."))
    elif figures.reviewed:
        lines.append(tr("Errors found in {errors_found} of {reviewed} units, and expected in {errors_expected}."))
    if figures.points_in_correct:
        lines.append(tr("Audit points that contradict “Correct”: {contradictions} of {points_in_correct}."))
    return "\n".join(lines).format(**values) or tr("Nothing is decided yet.")


def verdict_text(judgement: Judgement, target: float, class_targets: list[str]) -> str:
    """Say how a sheet stands against the accuracy targets, or nothing if it has no verdict yet."""
    if judgement.verdict is None:
        return ""
    text = {
        "pass": tr("Pass against the target of {target}."),
        "fail": tr("Fail against the target of {target}."),
        "undecided": tr("Undecided against the target of {target}."),
    }[judgement.verdict].format(target=", ".join([percent(target, 1), *class_targets]))
    if (accuracy := judgement.overall_accuracy) is None:
        return text
    figure = tr("Accuracy after correction: {estimate} ({low} to {high}).")
    return f"{text} {figure.format(**{key: percent(x, 1) for key, x in vars(accuracy).items()})}"


def reason_text(item: OpenItem) -> str:
    """Say why an item waits for the lead."""
    return {
        "conflict": tr("Reviewers disagree"),
        "overlap": tr("A correction overlaps earlier work"),
        "unsure": tr("Unsure"),
        "wrong": tr("Wrong, and not fixed"),
    }[item.reason]


def side_text(item: OpenItem, side: Side, legend: Legend) -> str:
    """Say what one person decided. At an audit point it names only what they saw, and never whether the map agrees."""
    if side.class_code is None:
        said = state_names()["unsure" if item.point_id else side.verdict]
    else:
        said = tr("saw {name}") if item.point_id else tr("corrected to {name}")
        said = said.format(name=legend.name_of(side.class_code))
        if not item.point_id and side.verdict in ("unsure", "wrong"):
            said = f"{state_names()[side.verdict]}, {said}"
    return f"{side.reviewer}: {said}"


def items_text(units: int, points: int) -> str:
    """Name a number of units and of audit points."""
    texts = tr("{count} unit(s)"), tr("{count} audit point(s)")
    parts = [text.format(count=number(count)) for text, count in zip(texts, (units, points)) if count]
    return ", ".join(parts or [texts[0].format(count=number(0))])


def change_text(change: LeadChange, units: UnitTable) -> str:
    """Describe a lead's change in a sentence or two. ``units`` are all of the queue's."""
    values = {"lead": change.lead, "name": change.reviewer, "items": items_text(change.units, change.points)}
    if change.kind == "assignment":
        text = tr("{lead} moved {items} of {name}.") if change.reviewer else tr("{lead} moved {items}.")
    elif change.kind == "reopening":
        text = tr("{lead} reopened {items} of {name}.")
    elif change.point_id:
        text, values["number"] = tr("{lead} settled audit point {number}."), number(change.point_id)
    elif change.unit_id:
        text, values["number"] = (
            tr("{lead} settled rank {number}."),
            number(units.ranks[units.find([change.unit_id])[0]]),
        )
    else:
        text = tr("{lead} found {items} of {name} sound.") if change.reviewer else tr("{lead} settled an overlap.")
    parts = [text.format(**values)]
    if change.corrections:
        parts.append(tr("{count} correction(s) left the map.").format(count=number(change.corrections)))
    parts += [tr("{name} got {count}.").format(name=name, count=number(count)) for name, count in change.to.items()]
    return " ".join(parts)
