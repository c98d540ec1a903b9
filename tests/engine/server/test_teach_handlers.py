import io
from dataclasses import replace

import numpy as np
import pytest
import samples
from pyproj import Transformer
from rasterio.crs import CRS
from rasterio.transform import from_origin

from maptriage.engine import segment, teach
from maptriage.engine.models.save_load import load_model
from maptriage.engine.progress import Progress
from maptriage.engine.rasters.grid import Grid
from maptriage.engine.runtime.frames import encode_frame, read_frame
from maptriage.engine.server.context import Context
from maptriage.engine.server.handlers.teach import HANDLERS
from maptriage.engine.server.survey import Survey
from maptriage.engine.server.view_windows import MAX_PIXELS, PhotoPlacement, windows_in_view
from maptriage.engine.teaching.sample_document import SampleDocument
from maptriage.engine.teaching.sample_set import SampleSet

PIXELS, CODES = samples.scene(160, 200)
PIXELS[:, :16, :16] = 0
EVERYWHERE = (600000, 6800000, 700000, 6900000)
CLASSES = SampleSet().add_class("Land").add_class("Road").add_class("Forest")


def at(col, row):
    return samples.PLACE["transform"] @ (col + 0.5, row + 0.5)


def clicked(count):
    current = CLASSES
    for row, col in np.random.default_rng(0).integers(20, 160, (count, 2)).tolist():
        current = current.add_sample(samples.CODES.tolist().index(CODES[row, col]), (at(col, row),))
    return current


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    return samples.write(tmp_path_factory.mktemp("photo") / "photo.tif", PIXELS, nodata=0)


@pytest.fixture(scope="module")
def context():
    context = Context()
    yield context
    context.close()


@pytest.fixture
def ask(context, photo, tmp_path):
    def call(name, current, **arguments):
        document = SampleDocument(tmp_path / "samples.geojson", [photo], "EPSG:2154", {"precision": "fp32"}, current)
        sent = read_frame(io.BytesIO(encode_frame({"document": document.to_request(), **arguments})))
        return HANDLERS[name](context, Progress.of(None), **sent)

    return call


def test_the_saved_model_maps_what_the_preview_showed(ask, photo, tmp_path):
    for count in range(16, 21):
        (tile,) = ask("preview", clicked(count), bounds=EVERYWHERE)["tiles"]
    assert tile["corners"][::2] == [(650000, 6860000), (650100, 6859920)]
    assert (tile["classes"][:16, :16] == 255).all()
    assert (samples.CODES.take(tile["classes"], mode="clip") == CODES).mean() > 0.9
    ask("save", clicked(20), out=tmp_path / "model")
    (sheet,) = segment(photo, tmp_path / "map", model=tmp_path / "model", passes=0, precision="fp32").sheets
    previewed = np.where(tile["classes"] == 255, 255, tile["classes"] + 1)
    assert (samples.read(sheet.classes, 1) == previewed).mean() > 0.995


def test_the_saved_model_keeps_the_whole_legend(ask, tmp_path):
    land = replace(CLASSES.classes[0], background=True, aliases=(9,), field_values=("soil",))
    current = replace(clicked(6), classes=(land, *CLASSES.classes[1:]))
    ask("save", current, out=tmp_path / "model")
    assert load_model(tmp_path / "model").legend == current.legend


def test_a_new_server_gives_the_map_that_the_clicks_gave_one_by_one(ask, context):
    mistaken = clicked(18).add_sample(1, (at(150, 100),)).add_sample(2, (at(60, 140),))
    context.close()
    for count in range(21):
        before = ask("preview", replace(mistaken, samples=mistaken.samples[:count]), bounds=EVERYWHERE)
    context.close()
    after = ask("preview", mistaken, bounds=EVERYWHERE)
    np.testing.assert_array_equal(after["tiles"][0]["classes"], before["tiles"][0]["classes"])


def test_the_teach_job_reads_the_docks_file_as_it_is(photo, tmp_path):
    document = SampleDocument(tmp_path / "samples.geojson", [photo], "urn:ogc:def:crs:EPSG::2154", current=clicked(9))
    document.save()
    counts = {score.name: score.samples for score in teach(photo, document.path, tmp_path / "model").classes}
    assert counts == dict(zip(CLASSES.legend.names, document.current.counts()))


def test_undo_gives_back_the_same_map(ask):
    before, _, again = (ask("preview", clicked(count), bounds=EVERYWHERE)["tiles"][0] for count in (18, 19, 18))
    np.testing.assert_array_equal(before["classes"], again["classes"])


@pytest.mark.parametrize("current", [SampleSet(), CLASSES, clicked(1)])
def test_there_is_no_map_until_two_classes_have_samples(ask, current):
    assert ask("preview", current, bounds=EVERYWHERE)["tiles"] == []
    assert list(ask("assess", current)["needs_more"]) == [True] * len(current.classes)
    assert ask("suggest", current)["place"]


def test_samples_on_no_data_or_against_each_other_are_named(ask):
    current = clicked(6).add_sample(0, (at(5, 5),)).add_sample(0, (at(-50, 5),))
    current = current.add_sample(0, (at(30, 30),)).add_sample(1, (at(30, 30),))
    current = current.add_sample(0, (at(100, 21), at(100, 62))).add_sample(1, (at(81, 40), at(122, 40)))
    result = ask("preview", current, bounds=EVERYWHERE)
    assert (result["unused"], result["contradictory"], len(result["tiles"])) == ([6, 7], [8, 9, 10, 11], 1)


def test_only_a_class_without_samples_needs_more(ask):
    assert ask("assess", clicked(60).add_class("Water"))["needs_more"] == [False, False, False, True]


def test_a_place_is_not_offered_twice(ask):
    first = ask("suggest", clicked(6))["place"]
    assert np.hypot(*np.subtract(ask("suggest", clicked(6), avoid=[first])["place"], first)) >= 12


def test_a_survey_adds_valid_cells_from_every_block(context, photo, monkeypatch):
    monkeypatch.setattr("maptriage.engine.server.survey._SMALL_PHOTOS", 0)
    features = context.photos([str(photo)], None, Progress.of(None), {"precision": "fp32"}).session.features
    survey = Survey(features)
    survey.complete(Progress.of(None))
    added = survey.pool.pixels[len(features.pool) :].numpy()
    assert len(np.unique(added // 128, axis=0)) == 4
    assert PIXELS[0, added[:, 1], added[:, 2]].all()


def test_a_view_from_far_out_is_cut_down_around_the_focus(tmp_path):
    grids = [Grid((9000, 9000), from_origin(x, 6860000, 1, 1), CRS.from_epsg(2154)) for x in (650000, 690000)]
    photos = [PhotoPlacement(grid, tmp_path, "EPSG:4326") for grid in grids]
    windows, limited = windows_in_view(photos, (0, 45, 5, 50))
    assert limited
    assert 0.7 * MAX_PIXELS < sum(x.width * x.height for x in windows.values()) <= MAX_PIXELS
    focus = Transformer.from_crs(2154, 4326, always_xy=True).transform(698000, 6852000)
    ((photo, window),) = windows_in_view(photos, (0, 45, 5, 50), focus)[0].items()
    assert photo == 1
    assert all(start < 8000 < end for start, end in window.toranges())
    assert windows_in_view(photos, (10, 45, 11, 46)) == ({}, False)
