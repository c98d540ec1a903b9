"""Fix similar without QGIS: what is proposed, what it learns from, and what accepting it saves."""

import shutil
from dataclasses import replace

import maps
import numpy as np
import pytest
import rasterio
import roofs
import samples
import shapely
from rasterio.transform import Affine
from roofs import BUILDING, FOREST, LAND, SIDE, TILE

from maptriage.engine import MapTriageError, Review, apply, queue
from maptriage.engine.review.fix_similar import FixSimilar
from maptriage.engine.review.proposal import AMOUNTS
from maptriage.engine.review.session import ReviewSession
from maptriage.engine.similar.finder import SimilarFinder

PHOTO, CODES, ROOFS = roofs.scene()
MORE = 7
WHOLE = maps.box(0, 0, SIDE, SIDE).wkb


def roof(row, col):
    return maps.box(col * TILE + 12, row * TILE + 12, col * TILE + 44, row * TILE + 44)


def burnt(proposal):
    return maps.burn([shapely.from_wkb(patch.wkb) for patch in proposal.patches], CODES.shape)


class Job:
    def __init__(self, path):
        self.queue, self.finder, self.other = path, SimilarFinder(path, "ana"), Review(path, "ben")
        self.session = ReviewSession(path, "ana", path.parent)
        self.session.set_audit_ratio(0)
        self.review, self.rules = self.session.review, FixSimilar(self.session, path.parent)

    def unit_at(self, row, col):
        units = self.review.units()
        return next(
            x.unit_id for x in units if shapely.from_wkb(self.review.geometry(x.unit_id)).contains(roof(row, col))
        )

    def fix(self, row=0, col=0):
        self.session.go_to(self.unit_at(row, col))
        self.session.relabel_shape(roof(row, col).wkb, BUILDING, None, 32 * 32, "")

    def ask(self, view=WHOLE, sheets=(0,), **changes):
        return self.finder.propose(replace(self.rules.ask(view, sheets), **changes))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roofs")
    photo = samples.write(folder / "photo.tif", PHOTO)
    return Job(maps.build(folder, CODES, roofs.LEGEND, np.full(CODES.shape, 0.1), tile_size=TILE, audit=9, image=photo))


@pytest.fixture
def job(shared):
    """One finder serves all tests, so each also shows that nothing which was undone is remembered."""
    yield shared
    while shared.session.undo() or shared.other.undo():
        pass
    shutil.rmtree(shared.queue.parent / "dropped", ignore_errors=True)
    shared.session.refresh()
    shared.rules = FixSimilar(shared.session, shared.queue.parent)


def test_one_fix_finds_the_other_roofs_and_the_raster_gets_exactly_that(job, tmp_path):
    job.fix()
    proposal, others = job.ask(amount=MORE), ROOFS & ~maps.burn([roof(0, 0)], CODES.shape).astype(bool)
    assert np.array_equal(burnt(proposal), others)
    assert proposal.areas() == {(FOREST, BUILDING): pytest.approx(others.sum() * maps.TRANSFORM.a**2, rel=0.01)}
    verdicts = job.review.verdicts()
    assert not job.rules.offers
    assert job.rules.accept(proposal)
    assert job.rules.offers
    assert job.review.verdicts() == verdicts
    with rasterio.open(apply(job.queue, tmp_path, polygons=False).rasters[0]) as dataset:
        assert np.array_equal(dataset.read(1), np.where(ROOFS, BUILDING, CODES))
    assert job.session.undo().origin == "similar"
    assert len(job.review.decisions()) == 1


def test_more_only_adds_and_stays_in_the_view(job):
    job.fix()
    view = maps.box(0, 0, 220, 120)
    masks = [burnt(job.ask(view.wkb, amount=amount, most=0)) for amount in range(len(AMOUNTS))]
    assert all((more >= less).all() for less, more in zip(masks, masks[1:]))
    assert masks[0].sum() < masks[-1].sum()
    assert masks[-1].max() == 1
    assert not (masks[-1] > maps.burn([view], CODES.shape) * (CODES == FOREST)).any()


def test_nobodys_decision_is_overridden(job):
    job.other.decide(job.unit_at(1, 1), "correct")
    job.other.decide(job.unit_at(1, 2), "wrong")
    job.other.draw(roof(2, 2), FOREST)
    job.review.draw(roof(3, 3), FOREST, point_id=1)
    job.fix()
    proposed = burnt(job.ask(amount=len(AMOUNTS) - 1))
    assert [
        proposed[row * TILE + 12 :][:32, col * TILE + 12 :][:, :32].mean()
        for row, col in ((1, 1), (2, 2), (3, 3), (1, 2))
    ] == [0, 0, 0, 1]


def test_a_proposal_is_refused_after_a_colleagues_decision_in_view_only(job):
    job.fix()
    view = maps.box(0, 0, 180, 180).wkb
    proposal = job.ask(view)
    job.other.decide(job.unit_at(1, 1), "correct")
    assert not job.rules.accept(proposal)
    proposal = job.ask(view)
    job.other.decide(job.unit_at(3, 3), "correct")
    assert job.rules.accept(proposal)


def test_the_audit_teaches_nothing(job):
    job.review.answer(1, BUILDING)
    job.review.draw(roof(3, 3), BUILDING, point_id=1)
    job.session.refresh()
    assert not job.rules.has_fixes
    assert not job.ask(amount=len(AMOUNTS) - 1).patches
    job.fix()
    view = maps.box(0, 0, SIDE, 3 * TILE).wkb
    before = [job.ask(view, amount=amount, most=0).patches for amount in range(len(AMOUNTS))]
    job.review.draw(roof(3, 2), LAND, point_id=2)
    job.review.answer(2, LAND)
    assert [job.ask(view, amount=amount, most=0).patches for amount in range(len(AMOUNTS))] == before


@pytest.mark.parametrize("lesson", ["confirmed", "dropped"])
def test_it_learns_what_should_stay(job, lesson):
    job.fix()
    before = job.ask(amount=MORE)
    if lesson == "dropped":
        job.rules.drop(before.patches)
        job.rules = FixSimilar(job.session, job.queue.parent)
    for col in range(4) if lesson == "confirmed" else ():
        job.review.decide(job.unit_at(1, col), "correct")
    assert burnt(job.ask(amount=MORE))[2 * TILE :].sum() < burnt(before)[2 * TILE :].sum() / 2


def test_the_order_counts_what_a_proposal_repaired(job):
    job.fix()
    job.rules.accept(job.ask(maps.box(0, 0, SIDE, TILE).wkb, amount=MORE))
    repaired, untouched = job.unit_at(0, 2), job.unit_at(2, 2)
    job.session.go_to(job.unit_at(0, 1))
    job.session.decide(job.session.unit, "correct", "")
    rates = [job.session.reranker.expectation(unit_id)[0] for unit_id in (repaired, untouched)]
    assert rates[0] < 0.05 < 0.1 < rates[1]


def test_a_damaged_file_of_dropped_proposals_is_ignored(job):
    job.fix()
    job.rules.drop(job.ask().patches)
    (path,) = (job.queue.parent / "dropped").iterdir()
    for text in ("{", "[[7, [[0, 0]]]]", "[[0, [[NaN, 0]]]]", "[1]"):
        path.write_text(text)
        assert FixSimilar(job.session, job.queue.parent).dropped == []


def test_a_fix_reaches_another_sheet_whose_photo_has_another_grid(tmp_path):
    (tmp_path / "legend.csv").write_text(roofs.LEGEND)
    right = maps.TRANSFORM * Affine.translation(2 * TILE, 0)
    finer = np.pad(PHOTO[:, :TILE, :TILE].repeat(2, 1).repeat(2, 2), ((0, 0), (1, 0), (1, 0)), mode="edge")[:, :-4]
    classes = [
        samples.write(tmp_path / "a.tif", CODES[:TILE, : 2 * TILE]),
        samples.write(tmp_path / "b.tif", CODES[:TILE, :TILE], transform=right),
    ]
    photos = [
        samples.write(tmp_path / "pa.tif", PHOTO[:, :TILE, : 2 * TILE]),
        samples.write(tmp_path / "pb.tif", finer, transform=right * Affine.scale(0.5) * Affine.translation(-1, -1)),
    ]
    options = {"legend": tmp_path / "legend.csv", "tile_size": TILE, "policy": "boundary"}
    job = Job(queue(classes, tmp_path / "queue.gpkg", image=photos, **options).queue)
    job.fix()
    assert [(patch.sheet, patch.pixels) for patch in job.ask(sheets=[0, 1], amount=MORE).patches] == [
        (0, 1024),
        (1, 1024),
    ]
    job = Job(queue(classes, tmp_path / "bare.gpkg", **options).queue)
    job.fix()
    with pytest.raises(MapTriageError, match="names no photo"):
        job.ask()
