"""Carrying a review over to another queue, and rebuilding a lost one."""

import os
import shutil

import maps
import numpy as np
import pytest
import rasterio
import samples
import shapely
from pyproj import Transformer
from rasterio.transform import from_origin
from samples import refused

from maptriage.engine import Feedback, Review, apply, queue
from maptriage.engine.cli.summaries import of_queue
from maptriage.engine.queues import publishing
from tests.compatibility.comparing import RELEASE

LEGEND = "code,name\n0,Land\n1,Building\n2,Road\n3,Water\n"
STRIPES = (np.indices((32, 32))[1] // 4 % 2).astype(np.uint8)


class Warnings(Feedback):
    def __init__(self):
        self.codes = set()

    def warning(self, code, params, message):
        self.codes.add(code)


def build(path, codes=None, legend=LEGEND, place=None, **options):
    """Build the queue ``path`` on ``map.tif`` beside it, which is written if ``codes`` are given."""
    path.parent.mkdir(exist_ok=True)
    (path.parent / "legend.csv").write_text(legend, encoding="utf-8")
    if codes is not None:
        samples.write(path.parent / "map.tif", codes, nodata=255, **(place or {}))
    options = {"tile_size": 16, "audit": 8, "policy": "boundary", **options}
    return queue(path.parent / "map.tif", path, legend=path.parent / "legend.csv", **options)


def delivered(path):
    with rasterio.open(apply(path, path.parent / "out", polygons=False, overwrite=True).rasters[0]) as dataset:
        return dataset.read(1)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    path = build(tmp_path_factory.mktemp("old") / "queue.gpkg", STRIPES).queue
    ana, bo = Review(path, "ana"), Review(path, "bo")
    ana.relabel(1, "Water", only="Building", note="Flooded.")
    bo.draw(maps.box(0, 0, 8, 4), "Road")
    ana.decide(2, "correct")
    bo.decide(4, "wrong")
    bo.answer(1, "Land")
    bo.answer(2, "Road")
    bo.draw(shapely.Point(bo.points()[1].x, bo.points()[1].y).buffer(0.01), "Road", point_id=2)
    ana.relabel(3, "Road")
    ana.undo()
    return path.parent, ana.decisions(), delivered(path)


@pytest.fixture
def old(reviewed, tmp_path):
    return shutil.copytree(reviewed[0], tmp_path / "old", ignore=shutil.ignore_patterns("out")) / "queue.gpkg"


def counts(result):
    x = result.carried
    return (x.corrections, x.corrections_left), (x.verdicts, x.verdicts_left), (x.answers, x.answers_left)


def zero_a_page(path):
    with path.open("r+b") as file:
        file.seek(path.read_bytes().index(b"GP\0\3") // 4096 * 4096)
        file.write(bytes(4096))


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 9000), zero_a_page])
def test_a_rebuilt_queue_gets_every_decision_back_and_another_gets_none(old, reviewed, damage):
    damage(old)
    with refused("has_decisions"):
        build(old, seed=1, overwrite=True)
    assert counts(build(old)) == ((3, 0), (3, 0), (2, 0))
    assert Review(old, "ana").decisions() == reviewed[1]
    assert Review(old, "ana").redo().unit_id == 3


def test_the_journals_of_the_first_release_are_matched_by_their_rows(tmp_path):
    path = shutil.copytree(RELEASE / "tiles", tmp_path / "tiles") / "queue.gpkg"
    review = Review(path, "ana")
    decisions, rasters = review.decisions(), [path.with_name(f"{x}_classes.tif") for x in ("west", "east")]
    options = {"tile_size": 16, "audit": 15, "reviewers": ["ana", "Bo.K"]}
    copy = queue(rasters, tmp_path / "copy.gpkg", carry=path, **options)
    assert (Review(copy.queue, "ana").decisions(), copy.carried.assignments) == (decisions, "kept")
    path.unlink()
    for change in ({"seed": 1}, {"tile_size": 24}):
        with refused("has_decisions"):
            queue(rasters, path, **{**options, **change})
    queue(rasters, path, **options)
    assert Review(path, "ana").decisions() == decisions


def test_equal_queues_in_one_folder_keep_their_journals_apart(old):
    assert Review(build(old.with_name("second.gpkg")).queue, "ana").decisions() == []


def test_other_units_keep_the_corrections_and_the_audit_and_a_second_run_adds_only_news(old, reviewed):
    before, target, warnings = contents(old.parent), old.with_name("new.gpkg"), Warnings()
    result = build(target, tile_size=32, carry=old, feedback=warnings)
    assert (counts(result), warnings.codes) == (((3, 0), (0, 3), (2, 0)), {"carry_verdicts"})
    assert "  Verdicts: 0 of 3." in of_queue(result)
    assert before.items() <= contents(old.parent).items()
    assert (delivered(target) == reviewed[2]).all()
    rows = [row for row in Review(target, "ana").decisions() if row.geometry]
    assert [(x.reviewer, x.note, x.point_id) for x in rows] == [
        ("ana", "Flooded.", None),
        ("bo", None, None),
        ("bo", None, 2),
    ]
    assert build(target, tile_size=32, carry=old).skipped
    Review(old, "bo").undo()
    Review(old, "cy").draw(maps.box(20, 20, 24, 24), "Water")
    assert not build(target, tile_size=32, carry=old).skipped
    assert (delivered(target) == delivered(old)).all()


def test_another_seed_drops_the_answers_and_frees_their_fixes(old):
    result = build(old.with_name("new.gpkg"), seed=1, carry=old.with_name("queue.bo.decisions.sqlite"))
    assert counts(result) == ((3, 0), (3, 0), (0, 2))
    assert {row.point_id for row in Review(result.queue, "ana").decisions()} == {None}


def test_another_map_and_legend_get_the_changed_pixels_and_the_verdicts_on_equal_units(old, reviewed, tmp_path):
    recoded, codes = np.array([10, 11, 12, 13], np.uint8), STRIPES.copy()
    codes[:16, :16], codes[31, 31] = 0, 2
    legend = "code,name\n10,land\n11,Building\n12,Road\n13,Water\n"
    result = build(tmp_path / "new" / "queue.gpkg", recoded[codes], legend, carry=old)
    expected = np.where(reviewed[2] != STRIPES, reviewed[2], codes)
    assert (delivered(result.queue) == recoded[expected]).all()
    assert (Review(result.queue, "ana").verdicts(), counts(result)[2]) == ({2: "correct"}, (0, 2))


def test_another_crs_gets_the_same_ground_corrected(old, tmp_path):
    to_new = Transformer.from_crs(samples.PLACE["crs"], "EPSG:3857", always_xy=True).transform
    (left, top), (right, _) = (to_new(*(maps.TRANSFORM * (col, 0))) for col in (0, 32))
    place = {"crs": "EPSG:3857", "transform": from_origin(left, top, *[(right - left) / 32] * 2)}
    pixels = delivered(build(tmp_path / "new" / "queue.gpkg", STRIPES * 0, place=place, carry=old).queue)
    assert [pixels[2, 3], pixels[9, 6], pixels[9, 10]] == [2, 3, 0]


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("carry_other_ground", {"place": {"transform": from_origin(1000, 1000, 1, 1)}}),
        ("carry_classes", {"legend": LEGEND.replace("Water", "Forest")}),
    ],
)
def test_other_ground_and_a_reused_code_are_refused(old, tmp_path, code, change):
    with refused(code):
        build(tmp_path / "new" / "queue.gpkg", 1 - STRIPES, carry=old, **change)
    assert sorted(contents(tmp_path / "new")) == ["legend.csv", "map.tif"]


def test_carrying_in_place_keeps_the_old_review_and_fails_whole(old, reviewed, monkeypatch):
    before, move = contents(old.parent), publishing.move_into_place

    def fail_at_the_queue(temporary, target):
        if target == old:
            raise OSError(28, "No space left on device")
        move(temporary, target)

    with monkeypatch.context() as patch, refused("unwritable"):
        patch.setattr(publishing, "move_into_place", fail_at_the_queue)
        build(old, tile_size=32, carry=old)
    assert contents(old.parent) == before
    kept = build(old, tile_size=32, carry=old).carried.moved_to
    assert (kept.read_bytes(), Review(kept, "ana").decisions()) == (before[old.name], reviewed[1])
    assert (delivered(old) == reviewed[2]).all()
    assert build(old, tile_size=32, carry=old).skipped


@pytest.mark.parametrize("lost", [False, True])
def test_a_damaged_journal_is_reported_and_set_aside(old, reviewed, lost):
    journal, warnings = old.with_name("queue.ana.decisions.sqlite"), Warnings()
    os.truncate(journal, 100)
    if lost:
        old.unlink()
    assert build(old, carry=old, feedback=warnings).carried.damaged_journals == [journal]
    assert "carry_damaged" in warnings.codes
    assert Review(old, "bo").decisions() == [row for row in reviewed[1] if row.reviewer == "bo"]


def test_a_lost_queue_gives_its_corrections_to_other_units(old, reviewed):
    old.unlink()
    assert counts(build(old, tile_size=32, carry=old)) == ((3, 0), (0, 3), (0, 2))
    assert (delivered(old) == reviewed[2]).all()


def test_a_renamed_queue_that_is_damaged_keeps_its_journals(old, reviewed):
    os.truncate(renamed := old.rename(old.with_name("final.gpkg")), 9000)
    other = shutil.copytree(old.parent, old.parent.with_name("other")) / renamed.name
    with refused("has_decisions"):
        build(renamed, tile_size=32, overwrite=True)
    assert Review(build(renamed).queue, "ana").decisions() == reviewed[1]
    assert (delivered(build(other, tile_size=32, carry=other).queue) == reviewed[2]).all()


def test_a_queue_with_a_damaged_setting_is_named_and_rebuilt(old, reviewed):
    old.write_bytes(old.read_bytes().replace(b'"reviewers"', b'"rdviewers"'))
    with refused("not_a_queue"):
        delivered(old)
    assert Review(build(old).queue, "ana").decisions() == reviewed[1]


@pytest.mark.parametrize("fate", ["renamed", "lost"])
def test_an_emptied_journal_is_reported_and_does_not_block_a_queue_of_another_name(old, reviewed, fate):
    os.truncate(journal := old.with_name("queue.ana.decisions.sqlite"), 0)
    target = old.with_name("final.gpkg")
    source = old.rename(target) if fate == "renamed" else old
    old.unlink(missing_ok=True)
    assert build(target, carry=source).carried.damaged_journals == [journal]
    assert Review(target, "bo").decisions() == [row for row in reviewed[1] if row.reviewer == "bo"]


@pytest.mark.parametrize("lost", [False, True])
def test_a_carry_that_is_killed_between_two_journals_is_completed_by_running_it_again(old, reviewed, monkeypatch, lost):
    killed, move, warnings = old.parent.with_name("killed") / old.name, publishing.move_into_place, Warnings()

    def copy_what_a_kill_would_leave(temporary, target):
        move(temporary, target)
        if not killed.parent.exists():
            shutil.copytree(old.parent, killed.parent)

    if lost:
        os.truncate(old, 9000)
    monkeypatch.setattr(publishing, "move_into_place", copy_what_a_kill_would_leave)
    build(old, tile_size=32, carry=old)
    build(killed, tile_size=32, carry=killed, feedback=warnings)
    assert Review(killed, "ana").decisions() == Review(old, "ana").decisions()
    assert (delivered(killed) == reviewed[2]).all()
    assert "foreign_journal" not in warnings.codes
