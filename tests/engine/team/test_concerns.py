"""The figures of reviewers and sheets, and the concerns. ``benchmarks/concerns.py`` measures the latter at length."""

import itertools
import json

import numpy as np
import pytest
import samples
import shapely

from benchmarks import concerns
from benchmarks.team_maps import SimulatedTeam, invented_map
from maptriage.engine import Review, Team, report
from maptriage.engine.team.evidence import Stretch, careless_stretches, too_many_contradictions

FIRST, SECOND = samples.CODES[:2]


def work(path, name, count, found_every=0, **details):
    """Decide a person's first units. With ``found_every``, all but each such unit is corrected."""
    review = Review(path, name)
    with review.batch():
        for number, unit in enumerate(units := review.units()[:count], 1):
            if found_every and number % found_every:
                review.relabel(unit.unit_id, SECOND, **details)
            else:
                review.decide(unit.unit_id, "correct", **details)
    return units


def test_the_report_has_each_persons_and_sheets_figures(queue_of):
    path = queue_of()
    work(path, "ana", 20, found_every=4, seconds=10)
    work(path, "bo", 8, found_every=4)
    passed = work(path, "cho", 30, seconds=0.6)
    result = report(path, path.parent / "report")
    ana, bo, cho = result.reviewers
    assert (ana.name, ana.units, ana.units_done, ana.errors_found, ana.items_per_hour) == ("ana", 43, 20, 15, 360)
    assert (bo.median_seconds, bo.items_per_hour, ana.concerns, bo.concerns) == (None, None, [], [])
    (concern,) = cho.concerns
    assert (concern.code, concern.params["seconds"]) == ("concern_quick_passes", 0.6)
    assert set(concern.unit_ids) == {unit.unit_id for unit in passed} == Team(path).figures().doubted_units
    assert cho.errors_expected == pytest.approx(0.75 * 30, abs=4)
    assert [x.reviewed for x in cho.sheets] == np.bincount([unit.sheet for unit in passed]).tolist()
    assert [(x.name, x.units, len(x.concerns)) for x in result.sheet_work] == [("west", 64, 1), ("동쪽", 64, 1)]
    assert result.effort.curve["effort"][-1] == pytest.approx(28 / 128)
    assert result.page.read_text(encoding="utf-8").count('<tr class="part"><th>동쪽') == 3
    stored = json.loads((path.parent / "report" / "report.json").read_text(encoding="utf-8"))
    assert stored["reviewers"][2]["concerns"][0]["message"] == str(concern)


def test_a_concern_needs_no_times_and_ends_when_it_is_cleared_or_reopened(queue_of):
    team = Team(path := queue_of())
    work(path, "ana", 30)
    (concern,) = team.figures().reviewers[0].concerns
    assert concern.code == "concern_few_errors"
    change = team.clear(concern)
    assert not team.figures().doubted_units
    team.take_back(change.change_id)
    assert team.reopen("ana", only="concern").units == 30
    assert not team.figures().doubted_units


def test_passing_units_that_a_large_correction_has_repaired_is_no_concern(queue_of):
    review = Review(path := queue_of(), "bo")
    review.draw(shapely.union_all([shapely.from_wkb(review.geometry(key)) for key in range(1, 129)]), SECOND)
    work(path, "ana", 40, seconds=0.6)
    for point in review.points(everyone=True):
        review.answer(point.point_id, SECOND)
    ana = Team(path).figures().reviewers[0]
    assert (ana.concerns, ana.errors_expected, ana.contradictions) == ([], 0, 0)
    assert ana.points_in_correct > 0


def test_the_audit_contradicts_a_correct_even_after_a_later_fix(queue_of):
    auditor, ana = Review(path := queue_of(), "dee"), Review(path, "ana")
    points = auditor.points()[:8]
    for unit_id in {point.unit_id for point in points}:
        ana.decide(unit_id, "correct")
    for point in points:
        auditor.answer(point.point_id, SECOND)
        auditor.draw(shapely.Point(point.x, point.y).buffer(0.1), SECOND, point_id=point.point_id)
    figures = Team(path).figures().reviewers[0]
    assert (figures.contradictions, figures.points_in_correct) == (8, 8)
    assert [concern.code for concern in figures.concerns] == ["concern_contradicted"]


def test_a_concern_does_not_lead_to_the_audit_points_that_raised_it(queue_of):
    auditor, ana = Review(path := queue_of(), "dee"), Review(path, "ana")
    points = auditor.points()[:8]
    with_points = {point.unit_id for point in points}
    units = ana.units(everyone=True)
    passed = [unit.unit_id for unit in units if unit.unit_id in with_points or unit in units[:3]]
    for unit_id in reversed(passed):
        ana.decide(unit_id, "correct")
    for point in points:
        auditor.answer(point.point_id, SECOND)
    (concern,) = (x for x in Team(path).figures().reviewers[0].concerns if x.code == "concern_contradicted")
    assert concern.unit_ids == passed


def test_false_alarms_are_within_the_stated_bound_over_all_records():
    """All records of 11 units are weighed by their exact probability for a reviewer who is only just careful."""
    least, alarms = np.linspace(0.7, 0.4, 11), np.zeros(3)
    for record in map(np.array, itertools.product((False, True), repeat=11)):
        flags = [bool(careless_stretches(record, least, np.full(11, seconds))) for seconds in (10, 0.6)]
        alarms[:2] += np.where(record, least, 1 - least).prod() * np.array(flags)
        alarms[2] += np.where(record, 0.2, 0.8).prod() * too_many_contradictions(record, np.ones(11), 0.2)
    assert (alarms > 0).all()
    assert (alarms <= [0.025, 0.04, 0.01]).all()


def test_only_the_careless_stretch_is_doubted():
    careful = [True, True, False, True] * 10
    found = np.array([*careful, *[False] * 25, *careful])
    assert careless_stretches(found, np.full(105, 0.5), np.full(105, np.nan)) == [Stretch(40, 65)]


def test_colleagues_on_other_sheets_show_what_an_overconfident_model_hides(tmp_path):
    known = invented_map(tmp_path, concerns.INVENTED["Three times too sure"])
    team = SimulatedTeam(known, [concerns.SLOW_STAMPING, concerns.CAREFUL, concerns.CAREFUL], "sheet")
    assert concerns.passing_rate(team, runs=10) >= 0.9


def test_simulated_reviewers_are_told_apart(tmp_path):
    known = invented_map(tmp_path, [concerns.EASY_SHEETS["Risk 2%, no errors"], concerns.USUAL, concerns.USUAL], 9)
    careful = [concerns.CAREFUL] * 2
    for habit in (concerns.STAMPING, concerns.SLOW_STAMPING):
        assert concerns.passing_rate(SimulatedTeam(known, [habit, *careful]), runs=10) >= 0.9
    assert concerns.careful_rate(SimulatedTeam(known, [concerns.CAREFUL, *careful]), runs=7) < 0.05
    assert concerns.careful_rate(SimulatedTeam(known, [concerns.QUICK, *careful], "sheet"), runs=7) < 0.05
