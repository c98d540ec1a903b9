"""The verdicts on a map and on each of its sheets, as both the dock and the report state them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..options.reporting import AcceptanceOptions
from ..store.audit_plan import AuditPlan, AuditRound
from ..store.queue_info import QueueInfo
from .accuracy import UNSURE
from .advice import Advice, advise
from .alpha_spending import confidence_level, critical_value
from .answers import AuditRow, as_columns
from .estimators import Estimate, StratifiedSample
from .looks import MIN_POINTS, Look, MapLooks, SheetLooks, whole_map_sample
from .targets import Finding, RegionSample, parse_targets

_UNANSWERED = -2


@dataclass(frozen=True)
class ClassVerdict:
    """The result against one class's target.

    Attributes:
        name: The class's name.
        figure: ``users_accuracy`` or ``producers_accuracy``.
        target: The accuracy that it must reach.
        accuracy: Its estimate after correction, or None if no sure answer bears on it.
        verdict: ``pass``, ``fail`` or ``undecided``, or None while points are unanswered.
    """

    name: str
    figure: str
    target: float
    accuracy: Estimate | None
    verdict: str | None


@dataclass(frozen=True)
class Judgement:
    """What the audit says about the whole map or about one sheet.

    Attributes:
        verdict: ``pass`` if every target is met, ``fail`` if one is missed, and otherwise ``undecided``. It is None
            without points, while some are unanswered, and for an audit of the background.
        overall_accuracy: The accuracy after correction, with its 95% interval. A sheet has none while it has too few
            sure answers.
        planned: The number of its audit points.
        answered: The number of those whose answers count.
        unsure: The number of those answers that are unsure.
        class_targets: The results against the targets of the classes that it has.
        look: The number of the planned look that the verdict rests on, from 1, or None.
        confidence: The level of the two-sided interval that had to clear the target at that look, or None.
        advice: What its audit needs next.
    """

    verdict: str | None
    overall_accuracy: Estimate | None
    planned: int
    answered: int
    unsure: int
    class_targets: list[ClassVerdict]
    look: int | None
    confidence: float | None
    advice: Advice


class _Strata:
    """The strata of one round as arrays, with the stratum that each point had then."""

    def __init__(self, info: QueueInfo, plan: AuditPlan, audit_round: AuditRound) -> None:
        strata, index_of = audit_round.strata, {code: index for index, code in enumerate(info.legend.codes)}
        self.of_points = plan.strata_in(audit_round)
        self.areas, self.pixels = np.array([(stratum.area, stratum.pixels) for stratum in strata]).T
        self.classes = np.array([index_of[stratum.code] for stratum in strata])
        self.shared = np.array([len(stratum.sheets) > 1 for stratum in strata])
        self._by_sheet = replace(plan.design, strata=strata).strata_by_sheet(len(info.sources))

    def reaching(self, sheet: int | None) -> np.ndarray:
        """Return whether each stratum may have pixels in a sheet, or in the whole map for None."""
        found = np.full(len(self.areas), sheet is None)
        found[[] if sheet is None else self._by_sheet[sheet]] = True
        return found


class Acceptance:
    """The verdicts of an audit. Each is worked out when it is first asked for.

    A target is decided if its interval cleared it at one of the planned looks, at that look's confidence level, and
    the 95% interval of all answers still does.

    Args:
        info: The queue's record.
        plan: The audit.
        rows: The answers that count.
        options: The targets.

    Raises:
        MapTriageError: A class's target cannot be used.
    """

    def __init__(self, info: QueueInfo, plan: AuditPlan, rows: Sequence[AuditRow], options: AcceptanceOptions) -> None:
        self._info, self._plan, self._targets = info, plan, parse_targets(options, info.legend)
        self._sheets = np.array([point.sheet for point in plan.points], int)
        self._mapped, self._reference = np.full((2, len(plan.points)), _UNANSWERED)
        positions, _, after, reference = as_columns(rows)
        self._mapped[positions], self._reference[positions] = after, reference
        self._now = AuditRound(len(plan.points), plan.design.strata, False)
        self._known_strata: dict[int, _Strata] = {}

    @cached_property
    def whole_map(self) -> Judgement:
        """The judgement of the whole map."""
        return self._judge(None)

    @cached_property
    def sheets(self) -> list[Judgement]:
        """The judgement of each sheet, in the queue's order."""
        return [self.of_sheet(sheet) for sheet in range(len(self._info.sources))]

    def of_sheet(self, sheet: int) -> Judgement:
        """Return the judgement of the sheet at one position in the queue."""
        return self.whole_map if len(self._info.sources) == 1 else self._judge(sheet)

    @cached_property
    def advice(self) -> Advice:
        """The one next step for the whole audit. The sheets come first if the audit was drawn for them."""
        whole = self.whole_map.advice
        if len(self._info.sources) == 1 or whole.code in ("no_audit", "answer_points"):
            return whole
        of_sheets = []
        for code in ("add_points", "settle_unsure", "too_near"):
            found = {name: x.advice for name, x in zip(self._info.sheet_names, self.sheets) if x.advice.code == code}
            if found:
                points = sum(advice.points for advice in found.values())
                of_sheets.append(Advice("add_to_sheets" if code == "add_points" else code, points, list(found)))
        steps = [*of_sheets, whole] if self._info.settings.get("audit_per_sheet") else [whole, *of_sheets]
        return min(steps, key=lambda advice: {"too_near": 1, "none": 2}.get(advice.code, 0))

    def _strata(self, audit_round: AuditRound) -> _Strata:
        key = id(audit_round.strata)
        if key not in self._known_strata:
            self._known_strata[key] = _Strata(self._info, self._plan, audit_round)
        return self._known_strata[key]

    def _sample(self, sheet: int | None, positions: np.ndarray, audit_round: AuditRound) -> RegionSample:
        """Return the answers at ``positions`` that bear on a sheet, or on the whole map for None."""
        strata = self._strata(audit_round)
        reaching = strata.reaching(sheet)
        positions = positions[reaching[strata.of_points[positions]] & (self._reference[positions] != _UNANSWERED)]
        renumbered = (np.cumsum(reaching) - 1)[strata.of_points[positions]]
        return RegionSample(
            sample=StratifiedSample(renumbered, strata.areas[reaching], strata.pixels[reaching]),
            classes=strata.classes[reaching],
            shared=strata.shared[reaching] & (sheet is not None),
            inside=np.ones(len(positions), bool) if sheet is None else self._sheets[positions] == sheet,
            mapped=self._mapped[positions],
            reference=self._reference[positions],
        )

    def _judge(self, sheet: int | None) -> Judgement:
        strata, every = self._strata(self._now), np.arange(len(self._sheets))
        own, reaching = every if sheet is None else np.flatnonzero(self._sheets == sheet), strata.reaching(sheet)
        # A stratum that reaches beyond the sheet is a random sample only with its points in the other sheets.
        needed = self._reference[reaching[strata.of_points]]
        waiting, room = int((needed == _UNANSWERED).sum()), int(strata.pixels[reaching].sum()) - len(needed)
        answered, unsure = int((self._reference[own] != _UNANSWERED).sum()), int((self._reference[own] == UNSURE).sum())
        code = "no_audit" if not len(every) else "answer_points" if waiting else "none"
        result = Judgement(None, None, len(own), answered, unsure, [], None, None, Advice(code, waiting))
        if self._info.settings["audit_scope"] != "map" or not len(every) or not reaching.any():
            return result
        sample = self._sample(sheet, *(whole_map_sample(self._plan) if sheet is None else (every, self._now)))
        targets = [target for target in self._targets if not sample.lacks_class(target)]
        is_own_sample = sheet is None or not (waiting or sample.shared.any())
        if is_own_sample or answered - unsure >= MIN_POINTS:
            findings = [sample.finding(target) for target in targets]
        else:
            findings = [Finding(target, None, 0.0, 0.0) for target in targets]
        verdicts: list[str | None] = [None] * len(findings)
        if not waiting:
            looks = MapLooks(self._plan) if sheet is None else SheetLooks(self._plan, own, sheet)
            reached = [self._test(finding, sheet, looks.reached, not room) for finding in findings]
            verdicts = [verdict if len(own) else None for verdict, _ in reached]
            verdict, look = _combined(reached)
            undecided = [finding for finding, (found, _) in zip(findings, reached) if found == "undecided"]
            result = replace(
                result,
                verdict=verdict if len(own) else None,
                look=look,
                confidence=confidence_level(look) if look else None,
                advice=self._advise(undecided, sheet, looks, room) if verdict == "undecided" else result.advice,
            )
        by_class = [
            ClassVerdict(self._info.legend.names[x.target.index], x.target.figure, x.target.value, x.accuracy, verdict)
            for x, verdict in zip(findings, verdicts)
            if x.target.index is not None
        ]
        return replace(result, overall_accuracy=findings[0].accuracy, class_targets=by_class)

    def _test(self, now: Finding, sheet: int | None, looks: Sequence[Look], is_census: bool) -> tuple[str, int | None]:
        """Return a target's verdict, and the first look that decided it or else the latest one."""
        if is_census:
            return now.side, None
        for look in looks if now.side != "undecided" else ():
            sample = self._sample(sheet, look.points, look.audit_round)
            if sample.finding(now.target, critical_value(look.number)).side == now.side:
                return now.side, look.number
        return "undecided", len(looks) or None

    def _advise(self, undecided: list[Finding], sheet: int | None, looks: MapLooks | SheetLooks, room: int) -> Advice:
        if not looks.reached:
            return advise([], 0, looks, room)
        sample = self._sample(sheet, looks.reached[-1].points, looks.reached[-1].audit_round)
        pairs = [(finding, sample.finding(finding.target)) for finding in undecided]
        return advise(pairs, int(sample.inside.sum()), looks, room)


def _combined(results: Sequence[tuple[str, int | None]]) -> tuple[str, int | None]:
    """Return the verdict on all targets together, and the look that it rests on."""
    verdicts = {verdict for verdict, _ in results}
    verdict = next(name for name in ("fail", "undecided", "pass") if name in verdicts)
    looks = [look for found, look in results if found == verdict and look]
    return verdict, (min(looks) if verdict == "fail" else max(looks)) if looks else None
