"""The Team tab: following colleagues, acting on a concern, settling, reassigning, and the audit's buttons."""

from collections import Counter

import processing
import pytest
from qgis.core import QgsProject, QgsRasterLayer

PLACES = tuple(((650000 + 192 * number, 0.5, 0, 6860000, 0, -0.5), 2154) for number in range(2))
pytestmark = pytest.mark.usefixtures("warm_engine")


@pytest.fixture
def path(queue_of):
    return queue_of(places=PLACES, reviewers="ana,bo,<i>cho", audit=30)


@pytest.fixture
def review_of(module, path):
    return lambda name: module("engine.review.api").Review(path, name)


def open_team(desktop, path, name="kim"):
    desktop.open(path, name)
    team = desktop.controller.team
    desktop.controller.page.tabs.setCurrentWidget(team.tab)
    return team, team.tab


def test_a_concern_appears_as_a_colleague_works_and_is_reopened(desktop, path, review_of):
    team, tab = open_team(desktop, path)
    assert [(x.name, x.concerns) for x in tab.people.rows] == [("ana", []), ("bo", []), ("<i>cho", [])]
    cho = review_of("<i>cho")
    with cho.batch():
        for unit in (units := cho.units()[:30]):
            cho.decide(unit.unit_id, "correct", seconds=0.6)
    desktop.controller.sync_other_reviewers()
    desktop.wait(lambda: tab.people.rows[0].concerns)
    tab.people.choose("<i>cho")
    assert "<i>cho called 30 of 30 units correct at about 0.6 s" in tab.people.concern_text.text()
    tab.people.buttons["check"].click()
    assert desktop.session.unit in units
    tab.people.buttons["reopen"].click()
    team.dialog.fields["to"].setEditText("dee")
    team.dialog.confirm.click()
    assert team.dialog.isVisible()
    assert "'dee' is new to this review" in team.dialog.preview.text()
    team.dialog.fields["new"].setChecked(True)
    team.dialog.confirm.click()
    assert (desktop.session.review.unit_verdicts, len(review_of("dee").units())) == ({}, 30)
    tab.view_buttons["changes"].click()
    tab.changes.list.setCurrentRow(0)
    tab.changes.button.click()
    assert len(desktop.session.review.unit_verdicts) == 30


def test_items_are_settled_in_turn_and_an_own_blind_point_is_not_revealed(desktop, path, review_of):
    ana, bo, cho = map(review_of, ("ana", "bo", "<i>cho"))
    with_points = [point.unit_id for point in ana.points()]
    first, second = [unit.unit_id for unit in bo.units() if unit.unit_id not in with_points][:2]
    bo.decide(first, "correct")
    cho.relabel(first, "Forest", note="Young trees")
    cho.decide(second, "unsure", note="Cloud")
    bo.decide(with_points[-1], "wrong")
    _, tab = open_team(desktop, path, "ana")
    tab.view_buttons["settle"].click()
    assert desktop.session.unit.unit_id == first
    assert [x.text() for x in tab.settle.side_labels] == ["bo: Correct", "<i>cho: corrected to Forest\n“Young trees”"]
    tab.settle.keep_buttons["bo"].click()
    assert (desktop.session.unit.unit_id, desktop.session.review.fixes.rows) == (second, [])
    tab.settle.correct.click()
    assert (tab.settle.title.text(), tab.settle.side_labels) == ("1 of 1: Wrong, and not fixed", [])
    assert desktop.session.unit.unit_id == second
    tab.settle.show_button.click()
    assert ana.points()[-1].point_id in desktop.session.bookmark.seen
    tab.reviewer.setCurrentIndex(tab.reviewer.findData("<i>cho"))
    tab.reviewer.activated.emit(0)
    assert tab.settle.title.text() == "Nothing to settle."
    desktop.press("Ctrl+Z")
    desktop.wait(lambda: tab.settle.title.text() == "1 of 1: Unsure")


def test_a_hidden_tab_computes_nothing(desktop, path, module, monkeypatch):
    _, tab = open_team(desktop, path, "ana")
    assert tab.minimumSizeHint().width() <= desktop.dock.minimumWidth()
    desktop.controller.page.tabs.setCurrentIndex(0)
    monkeypatch.setattr(module("ui.dock.team.controller"), "ReviewRecords", None)
    desktop.press("C")
    desktop.controller.team.refresh()
    assert len(desktop.session.review.unit_verdicts) == 1


def test_a_sheet_is_reassigned_points_are_added_and_verdicts_shown(desktop, path, review_of):
    team, tab = open_team(desktop, path)
    tab.view_buttons["sheets"].click()
    tab.sheets.choose("s1")
    tab.buttons["reassign"].click()
    team.dialog.fields["to"].setEditText("bo")
    team.dialog.confirm.click()
    assert {unit.reviewer for unit in review_of("kim").units() if unit.sheet == 1} == {"bo"}
    tab.buttons["audit"].click()
    team.dialog.fields["add"].setValue(12)
    team.dialog.fields["sheet"].setCurrentText("s1")
    team.dialog.confirm.click()
    desktop.wait(lambda: not team.jobs.runner.busy)
    assert [point.sheet for point in desktop.session.points.values()][30:] == [1] * 12, desktop.messages
    auditor = review_of("dee")
    with auditor.batch():
        for point in auditor.points():
            auditor.answer(point.point_id, 20)
    desktop.controller.sync_other_reviewers()
    desktop.wait(tab.sheets.introduction.isVisible)
    assert tab.sheets.introduction.text().startswith(
        "Fail against the target of 85.0%. Accuracy after correction: 0.0%"
    )
    desktop.session.bookmark.class_targets = ["Forest=0.9"]
    tab.sheets.choose("s1")
    assert tab.sheets.introduction.text().startswith("Fail against the target of 85.0%, Forest=0.9.")
    tab.buttons["verdicts"].click()
    desktop.wait(lambda: not team.jobs.runner.busy)
    (layer,) = QgsProject.instance().mapLayersByName("Verdicts of the sheets")
    assert ([x["name"] for x in layer.getFeatures()], layer.renderer().classAttribute()) == (["s0", "s1"], "verdict")
    shown = desktop.controller.review_canvas.overlay, desktop.controller.page.item_panel
    assert not any(x.isVisible() for x in shown)
    assert desktop.canvas.extent().contains(layer.extent())
    desktop.controller.page.tabs.setCurrentIndex(0)
    assert not QgsProject.instance().layerTreeRoot().findLayer(layer).isVisible()
    assert all(x.isVisible() for x in shown)


def test_a_teams_review_is_set_up_from_the_start_page(desktop, path, monkeypatch):
    def run_dialog(algorithm, parameters):
        team = {"REVIEWERS": "ana,bo", "ASSIGN": 1, "AUDITORS": "cho", "LEGEND": str(path.with_name("legend.csv"))}
        return processing.run(algorithm, {**parameters, **team, "AUDIT_PER_SHEET": parameters["AUDIT_PER_SHEET"] // 5})

    for name in ("s1_classes", "s0_classes", "s0_uncertainty"):
        QgsProject.instance().addMapLayer(QgsRasterLayer(str(path.with_name(f"{name}.tif")), name))
    monkeypatch.setattr(processing, "execAlgorithmDialog", run_dialog)
    desktop.dock.start_page.open_review.team.menu().actions()[0].trigger()
    review = desktop.session.review
    assert review.queue == path.with_name("team_queue_1.gpkg")
    assert len({(unit.sheet, unit.reviewer) for unit in review.units(everyone=True)}) == 2
    assert Counter((x.sheet, x.reviewer) for x in review.points(everyone=True)) == {(0, "cho"): 20, (1, "cho"): 20}
