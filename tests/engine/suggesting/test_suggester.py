"""Suggestions without QGIS: what is suggested, what it learns from, and what accepting or rejecting one saves."""

from dataclasses import asdict, replace

import maps
import numpy as np
import pytest
import roofs
import samples
import shapely
from roofs import BUILDING, FOREST, LAND, TILE

from maptriage.engine import Review, apply, queue
from maptriage.engine.progress import Progress
from maptriage.engine.queues.writing import copy_queue
from maptriage.engine.review.session import ReviewSession
from maptriage.engine.review.suggestions import Suggestion, SuggestionRules
from maptriage.engine.server.context import Context
from maptriage.engine.server.handlers import suggest
from maptriage.engine.similar.finder import SimilarFinder
from maptriage.engine.store.queue_info import read_info
from maptriage.engine.suggesting.lookup import suggestion_for
from maptriage.engine.suggesting.suggester import Suggester

PHOTO, CODES, ROOFS = roofs.scene()


def roof(row, col):
    return maps.box(col * TILE + 12, row * TILE + 12, col * TILE + 44, row * TILE + 44)


def changed(suggestion, codes):
    """Return the pixels that a suggestion changes, by GDAL's rasterizer."""
    inside = maps.burn([shapely.from_wkb(suggestion.wkb)], codes.shape) > 0
    return inside & (codes != suggestion.new_class if suggestion.only is None else codes == suggestion.only)


class Job:
    def __init__(self, path):
        self.queue, self.suggester, self.other = path, Suggester(SimilarFinder(path, "ana")), Review(path, "ben")
        self.session = ReviewSession(path, "ana", path.parent)
        self.session.set_audit_ratio(0)
        self.review, self.rules = self.session.review, SuggestionRules(self.session)

    def go_to(self, shape):
        outlines = {x.unit_id: shapely.from_wkb(self.review.geometry(x.unit_id)) for x in self.review.units()}
        self.session.go_to(next(key for key, outline in outlines.items() if outline.contains(shape.centroid)))
        return self.session.unit.unit_id

    def fix_roofs(self, **details):
        for col in range(3):
            self.review.draw(roof(0, col), BUILDING, **details)
        self.session.refresh()

    def at(self, shape):
        return self.suggester.suggest(self.go_to(shape))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roofs")
    photo = samples.write(folder / "photo.tif", PHOTO)
    return Job(maps.build(folder, CODES, roofs.LEGEND, np.full(CODES.shape, 0.1), tile_size=TILE, audit=9, image=photo))


@pytest.fixture
def job(shared):
    """One suggester serves all tests, so each also shows that nothing which was revoked is remembered."""
    yield shared
    for row in [*shared.review.decisions(), *shared.review.events("rejection")]:
        shared.review.revoke(row.decision_id)
    shared.session.refresh()


def test_earlier_fixes_point_to_the_roof_and_accepting_saves_what_was_shown(job, tmp_path):
    assert job.at(roof(2, 2)) is None
    job.fix_roofs()
    found = job.at(roof(2, 2))
    assert (found.new_class, found.only, found.source) == (BUILDING, FOREST, "fixes")
    mask = changed(found, CODES)
    assert 0.9 * 32**2 <= mask.sum() == found.pixels == (mask & maps.burn([roof(2, 2)], CODES.shape)).sum()
    assert shapely.get_num_coordinates(shapely.from_wkb(found.wkb)) <= 16

    assert job.rules.accept(found)
    assert (job.session.unit.unit_id, job.review.verdicts()) == (found.unit_id, {})
    assert job.review.decisions()[-1].origin == "suggested"
    delivered = samples.read(apply(job.queue, tmp_path).rasters[0], 1)
    np.testing.assert_array_equal((delivered != CODES)[TILE:], mask[TILE:])
    assert job.at(roof(2, 2)) is None
    assert not job.rules.accept(found)


def test_a_rejected_suggestion_never_returns_and_its_likes_end(job):
    job.fix_roofs()
    job.rules.reject(first := job.at(roof(3, 3)))
    assert job.at(roof(3, 3)) is None
    assert Suggester(job.suggester._finder).suggest(first.unit_id) is None
    assert (job.review.verdicts(), job.rules.is_current(first)) == ({}, False)
    shown = 0
    for row, col in np.ndindex(3, 3):
        if found := job.at(roof(row + 1, col)):
            job.rules.reject(found)
            shown += 1
    assert shown <= 5


@pytest.mark.parametrize("seed", range(4))
def test_no_pixel_that_anyone_has_decided_changes(job, seed):
    job.fix_roofs()
    corners = np.random.default_rng(seed).uniform((0, 0), (30, 60), (3, 2)) + 2 * TILE
    kept = shapely.Polygon([maps.TRANSFORM * tuple(corner) for corner in corners])
    job.other.draw(kept, FOREST, point_id=job.other.points()[0].point_id if seed % 2 else None)
    mask = changed(job.at(roof(2, 2)), CODES)
    assert mask.sum() > 300
    assert not (mask & maps.burn([kept], CODES.shape)).any()


def test_a_suggestion_is_refused_once_a_colleague_has_confirmed_the_unit(job):
    job.fix_roofs()
    found = job.at(roof(2, 2))
    job.other.decide(found.unit_id, "correct")
    assert not job.rules.accept(found)
    assert job.at(roof(2, 2)) is None


def test_fixes_that_the_audit_prompted_teach_nothing(job):
    job.fix_roofs(point_id=job.review.points()[0].point_id)
    assert job.at(roof(2, 2)) is None


@pytest.fixture
def disputed(tmp_path):
    """A map of land and forest without a photo. A model sees a building across a tile's edge, and a thin line."""
    codes = np.full((96, 192), LAND, np.uint8)
    codes[:, :88] = FOREST
    seen = codes.copy()
    seen[20:50, 80:110], seen[70:72, 10:80] = BUILDING, LAND
    names = ("Land", "Building", "Forest")
    chances = np.where(seen == np.reshape([LAND, BUILDING, FOREST], (3, 1, 1)), 0.8, 0.1).astype(np.float32)
    (tmp_path / "legend.csv").write_text(roofs.LEGEND, encoding="utf-8")
    files = samples.write(tmp_path / "map.tif", codes), samples.write(tmp_path / "chances.tif", chances, names)
    built = queue(
        files[0], tmp_path / "q.gpkg", probability_raster=files[1], legend=tmp_path / "legend.csv", tile_size=TILE
    )
    return Job(built.queue), codes, seen == BUILDING


def test_a_second_opinion_is_the_models_outline_of_the_whole_place(disputed):
    job, codes, building = disputed
    found = job.at(maps.box(0, 0, TILE, TILE))
    assert (found.new_class, found.only, found.source) == (BUILDING, None, "second opinion")
    assert (changed(found, codes) != building).sum() <= 0.04 * building.sum()
    assert suggestion_for(job.queue, found.unit_id, "ana") == found
    asked = {"review": {"queue": str(job.queue), "reviewer": "ana", "moved": {}}}
    assert suggest.prepare(Context(), Progress.of(None), **asked, unit_ids=[found.unit_id]) == {}
    assert suggest.suggest(Context(), Progress.of(None), **asked, unit_id=found.unit_id) == {
        "suggestion": asdict(found)
    }
    assert Suggestion.from_json(asdict(found)) == found

    job.other.reject_suggestion(found.unit_id, found.wkb, found.new_class)
    assert [suggestion_for(job.queue, unit.unit_id, "ana") for unit in job.review.units()] == [None, None]
    with samples.refused("unknown_unit"):
        suggestion_for(job.queue, 99, "ana")


def test_a_queue_from_check_holds_its_suggestions(disputed):
    old, info = disputed[0].queue, read_info(disputed[0].queue)
    path = old.with_name("checked.gpkg")
    copy_queue(old, path, path, replace(info, settings={**info.settings, "min_change": 100}))
    job = Job(path)
    first, second = job.review.units()
    found = job.rules.stored()
    assert not job.rules.needs_engine
    assert (found.wkb, found.new_class) == (job.review.geometry(first.unit_id), first.runner_up)
    assert job.suggester.suggest(first.unit_id) == found
    assert job.rules.accept(found)
    assert (job.review.verdicts(), job.session.unit) == ({first.unit_id: "corrected"}, second)

    job.other.draw(shapely.from_wkb(job.review.geometry(second.unit_id)).centroid.buffer(2), FOREST)
    job.session.refresh()
    assert job.rules.stored() is None
    job.other.undo()
    job.session.refresh()
    job.rules.reject(job.rules.stored())
    assert job.rules.stored() is None
