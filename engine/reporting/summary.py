"""The report's first paragraph, which tells a manager the result and the next step in plain words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .result import ReportResult
from .translation import Translate

_SHEETS_NAMED = 5


@dataclass(frozen=True)
class Summary:
    """A report's result in words.

    Attributes:
        headline: The result in a few words.
        sentences: Its explanation.
        advice: The one thing to do next, or an empty text.
        tone: The verdict whose colour the paragraph has, or an empty text.
    """

    headline: str
    sentences: list[str]
    advice: str
    tone: str


def verdict_names(tr: Translate) -> dict[str | None, str]:
    """Return the word for each verdict."""
    return {"pass": tr("Pass"), "fail": tr("Fail"), "undecided": tr("Undecided"), None: tr("No verdict")}


def summarise(result: ReportResult, tr: Translate) -> Summary:
    """Put a report's result into words."""
    headline, sentences = _result(result, tr)
    tone = result.audit.verdict or ""
    if tone == "pass" and any(sheet.verdict in ("fail", "undecided") for sheet in result.sheets):
        headline, tone = tr("Pass as a whole, but not on every sheet"), "undecided"
    sentences += [*_sheets(result, tr), *_loose_ends(result, tr), *_state(result, tr)]
    return Summary(headline, sentences, _advice(result, tr), tone)


def _result(result: ReportResult, tr: Translate) -> tuple[str, list[str]]:
    audit, overall = result.audit, result.after.overall_accuracy
    if not audit.planned:
        return tr("No audit"), [tr("This queue has no audit sample, so nothing can be said about the map's accuracy.")]
    if audit.scope != "map":
        text = tr(
            "Only the mapped background was sampled, so only its omission is reported. Ground that corrections turned "
            "into background was not sampled, and is not in the figures."
        )
        return tr("Background audit") if audit.answered == audit.planned else tr("Audit incomplete"), [text]
    if audit.verdict is None:
        text = tr("The figures are provisional, and the whole map has no verdict until the audit is complete.")
        return tr("Audit incomplete"), [text]
    sentences = [
        {
            "pass": tr("The map reaches the accuracy that was asked for."),
            "fail": tr("The map does not reach the accuracy that was asked for."),
            "undecided": tr("The audit cannot tell yet whether the map reaches the accuracy that was asked for."),
        }[audit.verdict]
    ]
    if overall:
        text = tr(
            "Checks at {points} random points show that about {estimate} of its area has the right class, and very "
            "likely between {low} and {high}. The target is {target}.",
            points=f"{result.after.answers:,}",
            target=f"{audit.target:.1%}",
            **{name: f"{getattr(overall, name):.1%}" for name in ("estimate", "low", "high")},
        )
        sentences.append(text)
    if missed := list(dict.fromkeys(item.name for item in audit.class_targets if item.verdict == "fail")):
        sentences.append(tr("These classes miss their own targets: {names}.", names=", ".join(missed)))
    return verdict_names(tr)[audit.verdict], sentences


def _sheets(result: ReportResult, tr: Translate) -> list[str]:
    counts = Counter(sheet.verdict for sheet in result.sheets)
    if len(result.sheets) < 2 or set(counts) == {None}:
        return []
    tally = ", ".join(f"{name} {counts[verdict]:,}" for verdict, name in verdict_names(tr).items() if counts[verdict])
    sentences = [tr("The {count} sheets were also judged one by one: {tally}.", count=len(result.sheets), tally=tally)]
    if failed := [sheet.name for sheet in result.sheets if sheet.verdict == "fail"]:
        sentences.append(tr("These fail and need more correction: {names}.", names=_listed(failed, tr)))
    return sentences


def _loose_ends(result: ReportResult, tr: Translate) -> list[str]:
    sentences = []
    if result.open_items:
        sentences.append(tr("Items that the reviewers left open: {count}.", count=f"{len(result.open_items):,}"))
    if any(reviewer.concerns for reviewer in result.reviewers):
        sentences.append(tr("Some of the review work is worth a second look, as the part on the team explains."))
    return sentences


def _state(result: ReportResult, tr: Translate) -> list[str]:
    state = result.audit.map_state
    if state is None or not (result.audit.verdict or any(sheet.verdict for sheet in result.sheets)):
        return []
    text = tr(
        "The result holds for the map in the state {state} (corrections: {count}).",
        state=state.id,
        count=f"{state.corrections:,}",
    )
    return [text]


def _advice(result: ReportResult, tr: Translate) -> str:
    audit = result.audit
    advice = audit.advice
    values = {"points": f"{advice.points:,}", "sheets": _listed(advice.sheets, tr), "margin": f"{audit.margin:.1%}"}
    near = (
        tr("These sheets appear too near the target for any practical sample to decide: {sheets}.", **values)
        if advice.sheets
        else tr("The map appears too near the target for any practical sample to decide.")
    )
    texts = {
        "no_audit": tr("Add audit points to measure it."),
        "answer_points": tr(
            "{answered} of the {planned} planned points are answered, so {points} more are needed.",
            answered=f"{audit.answered:,}",
            planned=f"{audit.planned:,}",
            **values,
        ),
        "add_points": tr("Add about {points} audit points to reach a verdict.", **values),
        "add_to_sheets": tr("Add about {points} audit points in all to these undecided sheets: {sheets}.", **values),
        "too_near": f"{near} {tr('More correction, or an agreement, will settle it sooner than more points.')}",
        "settle_unsure": tr("The result depends on the unsure answers. Settle them first."),
        "add_for_margin": tr(
            "The verdict stands. An interval of ±{margin} needs about {points} more points.", **values
        ),
    }
    return texts.get(advice.code, "")


def _listed(names: Sequence[str], tr: Translate) -> str:
    first, rest = ", ".join(names[:_SHEETS_NAMED]), len(names) - _SHEETS_NAMED
    return tr("{first} and {count} more", first=first, count=f"{rest:,}") if rest > 0 else first
