"""A team lead's reassigning, reopening and settling."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import samples
import shapely

from maptriage.engine import Review, Team, reassign, reopen, report

FIRST, SECOND, THIRD = samples.CODES[:3]
RELEASED = Path(__file__).parents[2] / "compatibility" / "release_0_2_0" / "tiles"


def ids(path, name):
    review = Review(path, name)
    return {unit.unit_id for unit in review.units()} | {-point.point_id for point in review.points()}


def refused(code, action, *arguments, mentioning="", **options):
    with samples.refused(code, mentioning):
        action(*arguments, **options)


def corrections(path):
    return [row.new_class for row in Review(path, "lead").decisions() if row.geometry]


def test_open_work_moves_to_a_new_colleague_and_back(queue_of):
    path = queue_of()
    before, ana, queue_bytes = ids(path, "ana"), Review(path, "ana"), path.read_bytes()
    ana.decide(done := ana.units()[0].unit_id, "correct")
    refused("unknown_colleague", reassign, path, reviewer="ana", to="다은", mentioning="--new")
    change = reassign(path, reviewer="ANA", to="다은", new=True, note="On leave")
    assert (ids(path, "다은"), ids(path, "ana")) == (before - {done}, {done})
    assert (change.reviewer, change.to, change.note) == ("ana", {"다은": len(before) - 1}, "On leave")
    assert {x.name: x.units for x in Team(path).figures().reviewers} == {"ana": 1, "bo": 43, "cho": 42, "다은": 42}
    assert reassign(path, undo=True, lead="another lead").taken_back
    assert ids(path, "ana") == before
    assert path.read_bytes() == queue_bytes
    refused("nothing_to_take_back", reassign, path, undo=True)


def test_a_sheet_a_share_or_a_count_moves(queue_of):
    path = queue_of()
    assert reassign(path, reviewer="ana", to="bo,cho", items="units", count=10).to == {"bo": 5, "cho": 5}
    assert reassign(path, reviewer="bo", to="ana", items="units", share=0.5).units == 24
    reassign(path, sheet="동쪽", to="cho")
    lead = Review(path, "lead")
    assert {item.reviewer for item in (*lead.units(), *lead.points()) if item.sheet == 1} == {"cho"}
    assert {item.reviewer for item in lead.units() if item.sheet == 0} == {"ana", "bo", "cho"}


def test_bad_requests_name_the_choices_and_save_nothing(queue_of):
    path = queue_of(reviewers="ana,bo", auditors="dee,eun")
    refused("unknown_reviewer", reassign, path, reviewer="anna", to="bo", mentioning="ana, bo, dee, eun")
    refused("unknown_team_sheet", reassign, path, sheet="north", to="bo", mentioning="west, 동쪽")
    refused("too_few_to_reassign", reassign, path, reviewer="ana", to="bo", count=65, mentioning="64")
    refused("units_for_auditor", reassign, path, reviewer="ana", to="dee")
    refused("points_for_editor", reassign, path, reviewer="dee", to="ana")
    refused("reassign_to_self", reassign, path, reviewer="ana", to="Ana")
    refused("nobody_named", reassign, path, reviewer="ana")
    refused("share_and_count", reassign, path, to="bo", share=0.5, count=2)
    refused("nothing_to_reopen", reopen, path, reviewer="ana")
    assert not list(path.parent.glob("*.sqlite"))
    reassign(path, reviewer="dee", to="fay", new=True)
    assert [x.role for x in Team(path).figures().reviewers if x.name == "fay"] == ["auditor"]
    assert Review(path, "lead").shares.point_takers == ["eun", "fay"]


def test_two_leads_at_once_move_different_items(queue_of):
    path = queue_of()
    with ThreadPoolExecutor(2) as pool:
        moves = [
            pool.submit(reassign, path, reviewer="ana", to=name, items="units", count=20, lead=f"lead of {name}")
            for name in ("bo", "cho")
        ]
    assert [move.result().units for move in moves] == [20, 20]
    assert [len(Review(path, name).units()) for name in ("ana", "bo", "cho")] == [3, 63, 62]


@pytest.mark.parametrize(("fate", "left"), [("keep", [SECOND]), ("withdraw", [])])
def test_reopening_deletes_nothing_and_is_reversible(queue_of, fate, left):
    path = queue_of()
    ana, bo = Review(path, "ana"), Review(path, "bo")
    first, second = (unit.unit_id for unit in ana.units()[:2])
    ana.decide(first, "correct")
    ana.relabel(second, SECOND)
    ana.answer(ana.points()[0].point_id, FIRST)
    bo.decide(theirs := bo.units()[0].unit_id, "correct")
    journal, before = next(path.parent.glob("*.ana.*")), ana.decisions()
    content = journal.read_bytes()
    assert reopen(path, reviewer="ana", corrections=fate, to="cho").corrections == 1 - len(left)
    assert (ana.verdicts(), len(ana.answers()), corrections(path)) == ({theirs: "correct"}, 1, left)
    assert {first, second} <= ids(path, "cho")
    result = report(path, path.parent / "report")
    assert (result.effort.total.reviewed, result.effort.total.corrected_area > 0) == (1, bool(left))
    reopen(path, reviewer="ana", undo=True)
    assert (ana.decisions(), journal.read_bytes()) == (before, content)
    assert {first, second} <= ids(path, "ana")


def test_a_second_review_of_reopened_units_is_no_conflict(queue_of):
    path = queue_of()
    ana, bo = Review(path, "ana"), Review(path, "bo")
    ana.decide(1, "correct")
    ana.relabel(2, SECOND)
    ana.answer(1, FIRST)
    assert reopen(path, reviewer="ana", only="correct").units == 1
    assert (reopen(path, reviewer="ana").units, reopen(path, reviewer="ana", only="answers").points) == (1, 1)
    bo.relabel(1, THIRD)
    bo.relabel(2, THIRD)
    assert (Team(path).open_items(), report(path, path.parent / "report").conflicts, bo.answers()) == ([], [], {})


@pytest.fixture
def disputed(queue_of):
    """A queue with one open item of each kind."""
    path = queue_of()
    ana, bo = Review(path, "ana"), Review(path, "bo")
    ana.decide(1, "correct", note="Bare soil")
    bo.relabel(1, SECOND, note="A roof")
    ana.answer(1, FIRST)
    bo.answer(1, SECOND)
    ana.decide(20, "correct")
    bo.draw(shapely.from_wkb(bo.geometry(21)).buffer(0.3, join_style="mitre"), THIRD, unit_id=21)
    ana.decide(40, "unsure", note="Cloud")
    ana.answer(2, None)
    bo.decide(50, "wrong")
    return path


def test_each_kind_of_item_is_listed_with_its_notes_and_settled(disputed):
    team = Team(disputed)
    unit, point, overlap, unsure, unsure_point, wrong = items = team.open_items()
    assert [x.reason for x in items] == ["conflict", "conflict", "overlap", "unsure", "unsure", "wrong"]
    assert [(x.reviewer, x.class_code, x.note) for x in unit.sides] == [
        ("ana", None, "Bare soil"),
        ("bo", SECOND, "A roof"),
    ]
    assert report(disputed, disputed.parent / "before").open_items == items
    refused("conflict_needs_choice", team.settle, unit)
    refused("unknown_side", team.settle, unit, keep="cho")
    refused("settle_how", team.settle, unsure_point, correct=True)
    team.settle(unit, keep="ana")
    team.settle(point, to=THIRD)
    team.settle(overlap, keep="bo")
    team.settle(unsure)
    team.settle(unsure_point, to=FIRST)
    team.settle(wrong, correct=True)
    review, result = Review(disputed, "lead"), report(disputed, disputed.parent / "after")
    assert (team.open_items(), result.open_items, result.conflicts) == ([], [], [])
    assert review.verdicts() == {1: "correct", 20: "correct", 21: "corrected", 40: "unsure", 50: "correct"}
    assert (review.answers(), corrections(disputed)) == ({1: THIRD, 2: FIRST}, [THIRD])
    for change in team.changes():
        team.take_back(change.change_id)
    assert team.open_items() == items


def outline(review, *unit_ids):
    return shapely.union_all([shapely.from_wkb(review.geometry(key)) for key in unit_ids])


def test_giving_a_unit_a_class_keeps_what_was_drawn_beyond_it(queue_of):
    ana = Review(path := queue_of(), "ana")
    ana.draw(outline(ana, 1, 2, 3), SECOND, unit_id=1)
    ana.decide(1, "unsure")
    team = Team(path)
    assert team.settle(*team.open_items(), to=THIRD).corrections == 0
    assert (team.open_items(), corrections(path), Review(path, "bo").conflicts()) == ([], [SECOND, THIRD], [])


def test_calling_a_conflict_correct_keeps_the_corrections_of_both_sides(queue_of):
    ana, bo = Review(path := queue_of(), "ana"), Review(path, "bo")
    left, bottom, right, top = outline(ana, 1).bounds
    ana.draw(shapely.box(left, bottom, (3 * left + right) / 4, top), SECOND, unit_id=1)
    bo.draw(shapely.box((left + right) / 2, bottom, right, top), THIRD, unit_id=1)
    Review(path, "cho").decide(1, "correct")
    team = Team(path)
    change = team.settle(*(items := team.open_items()), correct=True)
    assert (team.open_items(), corrections(path), bo.conflicts()) == ([], [SECOND, THIRD], [])
    assert bo.verdicts() == {1: "corrected"}
    team.take_back(change.change_id)
    assert team.open_items() == items


@pytest.mark.parametrize(("origin", "left"), [("drawn", []), ("similar", [SECOND])])
def test_an_overruled_correction_leaves_with_its_group_unless_it_is_a_patch_of_fix_similar(queue_of, origin, left):
    ana, bo = Review(path := queue_of(), "ana"), Review(path, "bo")
    ana.decide(20, "correct")
    with bo.group():
        bo.draw(outline(bo, 50), SECOND, origin=origin)
        bo.draw(outline(bo, 20), THIRD, origin=origin)
    team = Team(path)
    assert team.settle(*team.open_items(), keep="ana").corrections == 2 - len(left)
    assert (team.open_items(), corrections(path)) == ([], left)


def test_the_second_lead_to_settle_an_item_is_told(disputed):
    first, second = Team(disputed, "kim"), Team(disputed, "lee")
    item = second.open_items()[0]
    first.settle(item, keep="bo")
    refused("item_changed", second.settle, item, keep="ana")
    Review(disputed, "cho").relabel(1, THIRD)
    second.settle(next(x for x in second.open_items() if x.unit_id == 1), keep="cho")
    assert [row.reviewer for row in Review(disputed, "lead").decisions() if row.unit_id == 1] == ["cho"]


def test_leads_who_settle_differently_on_copies_lose_neither_side(disputed, tmp_path_factory):
    copy = shutil.copytree(disputed.parent, tmp_path_factory.mktemp("copy") / "job") / disputed.name
    item = Team(disputed).open_items()[0]
    Team(disputed, "kim").settle(item, keep="ana")
    Team(copy, "lee").settle(item, keep="bo")
    shutil.copy(next(copy.parent.glob("*.lee.*")), disputed.parent)
    team = Team(disputed, "kim")
    assert team.open_items()[0] == item
    team.settle(item, keep="bo")
    assert Review(disputed, "kim").verdicts()[1] == "corrected"
    assert item not in team.open_items()


def test_a_released_review_can_be_led(tmp_path):
    path = next(shutil.copytree(RELEASED, tmp_path / "job").glob("*.gpkg"))
    team, before = Team(path), Review(path, "lead").verdicts()
    person = next(person for person in team.figures().reviewers if person.reviewed)
    change = team.reopen(person.name, to="new", new=True)
    assert len(Review(path, "new").units()) == change.units == person.reviewed
    team.take_back(change.change_id)
    assert Review(path, "lead").verdicts() == before
