import shutil

import numpy as np
import pytest
import rasterio
import samples
from samples import Recorder, listing, read, refused, write

from maptriage.engine import Cancelled, segment
from maptriage.engine.options import MEASURES
from maptriage.engine.rasters.reading import read_tags

NAMES = ["photo_classes.tif", "photo_runner_up.tif", "photo_uncertainty.tif"]


def test_the_rasters_have_the_documented_format_and_agree_with_each_other(photo, small, tmp_path):
    before = photo.read_bytes()
    feedback = Recorder()
    (sheet,) = segment(photo, tmp_path / "out", feedback=feedback, probabilities=True, **small).sheets
    assert listing(tmp_path / "out") == sorted([*NAMES, "photo_probabilities.tif"])
    assert photo.read_bytes() == before
    assert feedback.fractions == sorted(feedback.fractions)
    assert (feedback.fractions[-1], feedback.warnings) == (1, [])
    for path in (sheet.classes, sheet.runner_up, sheet.uncertainty, sheet.probabilities):
        with rasterio.open(path) as dataset:
            assert (dataset.shape, dataset.crs, dataset.transform) == ((100, 130), *samples.PLACE.values())
            assert dataset.profile["tiled"]
            assert dataset.compression
            assert dataset.overviews(1)
        tags = read_tags(path)
        assert (tags.run_id, tags.locate("photo", path), tags.settings["passes"]) == (sheet.run_id, photo, 3)
    with rasterio.open(sheet.classes) as classes, rasterio.open(sheet.uncertainty) as uncertainty:
        assert (classes.nodata, classes.colormap(1)[70]) == (255, (0x1A, 0x96, 0x41, 255))
        assert classes.tags(1)["CLASS_70"] == "Forest"
        assert (uncertainty.descriptions, set(uncertainty.dtypes)) == (MEASURES, {"float32"})

    probabilities = read(sheet.probabilities)
    order = samples.CODES[probabilities.argsort(axis=0)]
    assert set(np.unique(read(sheet.classes))) == {10, 20, 70}
    assert np.mean(read(sheet.classes, 1) == order[-1]) > 0.999
    assert np.mean(read(sheet.runner_up, 1) == order[-2]) > 0.999
    np.testing.assert_allclose(probabilities.sum(axis=0), 1, atol=1e-4)
    np.testing.assert_allclose(read(sheet.uncertainty, "risk"), 1 - probabilities.max(axis=0), atol=2e-4)


def test_the_result_does_not_depend_on_batch_size(photo, small, tmp_path):
    one, five = (segment(photo, tmp_path / str(size), batch_size=size, **small).sheets[0] for size in (1, 5))
    np.testing.assert_array_equal(read(one.classes), read(five.classes))
    # Stored values have 11 mantissa bits, so a last-bit difference can show as one step.
    np.testing.assert_allclose(read(one.uncertainty), read(five.uncertainty), rtol=2**-11, atol=1e-5)


def test_measures_can_be_chosen(photo, small, tmp_path):
    for name, options, bands in (
        ("single", {"passes": 0}, ("risk", "msp", "entropy")),
        ("some", {"measures": "STD, bald"}, ("risk", "bald", "std")),
    ):
        (sheet,) = segment(photo, tmp_path / name, **{**small, **options}).sheets
        with rasterio.open(sheet.uncertainty) as dataset:
            assert dataset.descriptions == bands


def test_only_a_background_threshold_turns_uncertain_pixels_into_background(photo, small, tmp_path):
    plain = segment(photo, tmp_path / "plain", **small).sheets[0]
    cut = segment(photo, tmp_path / "cut", background_threshold=0.5, **small).sheets[0]
    uncertainty, classes = read(plain.uncertainty, "mc_msp"), read(plain.classes, 1)
    assert (classes[uncertainty > 0.501] != 10).any()
    assert (read(cut.classes, 1)[uncertainty > 0.501] == 10).all()
    np.testing.assert_array_equal(read(cut.classes, 1)[uncertainty < 0.499], classes[uncertainty < 0.499])


def test_large_codes_and_a_full_legend(photo, tmp_path):
    legend = [{"code": 255 + code, "name": f'Cl<a>ss & "{code}" é' + "x" * 100} for code in range(255)]
    model = samples.model(tmp_path / "model", legend=legend, temperature=None)
    feedback = Recorder()
    (sheet,) = segment(photo, tmp_path / "out", feedback=feedback, model=model, **samples.SMALL).sheets
    with rasterio.open(sheet.classes) as dataset:
        assert (dataset.nodata, dataset.dtypes) == (65535, ("uint16",))
        assert 255 <= dataset.read().min() < dataset.read().max() <= 509
    assert read_tags(sheet.classes).legend.names == [entry["name"] for entry in legend]
    assert feedback.warnings == ["uncalibrated"]


def test_matching_outputs_are_kept_and_others_need_overwrite(photo, small, tmp_path):
    out = tmp_path / "out"
    (first,) = segment(photo, out, **small).sheets
    with rasterio.open(photo, "r+") as dataset:
        dataset.build_overviews([2])
    (again,) = segment(photo, out, batch_size=2, **small).sheets
    assert (again.skipped, again.run_id) == (True, first.run_id)

    first.runner_up.unlink()
    (completed,) = segment(photo, out, **small).sheets
    assert (completed.skipped, read_tags(first.runner_up).run_id) == (False, first.run_id)

    before = first.classes.read_bytes()
    with refused("output_exists"):
        segment(photo, out, **{**small, "passes": 2})
    write(photo, samples.scene(seed=1)[0])
    with refused("output_exists"):
        segment(photo, out, **small)
    assert first.classes.read_bytes() == before
    assert segment(photo, out, overwrite=True, **small).sheets[0].run_id != first.run_id


def test_cancelling_leaves_the_earlier_result(photo, small, tmp_path):
    with pytest.raises(Cancelled):
        segment(photo, tmp_path / "out", feedback=Recorder(cancel_at=0.5), **small)
    assert not (tmp_path / "out").exists()
    (sheet,) = segment(photo, tmp_path / "out", **small).sheets
    with pytest.raises(Cancelled):
        segment(photo, tmp_path / "out", feedback=Recorder(cancel_at=0.5), overwrite=True, **{**small, "passes": 1})
    assert listing(tmp_path / "out") == NAMES
    assert read_tags(sheet.classes).run_id == sheet.run_id


def test_a_batch_goes_on_past_a_bad_photo(photo, small, tmp_path):
    feedback = Recorder()
    result = segment([tmp_path / "gone.tif", photo], tmp_path / "out", feedback=feedback, **small)
    assert [(failure.image.name, failure.code) for failure in result.failed] == [("gone.tif", "missing_file")]
    assert (listing(tmp_path / "out"), feedback.warnings) == (NAMES, ["missing_file"])


def test_names_that_would_collide_are_refused(photo, small, tmp_path):
    with refused("same_stem"):
        segment([photo, shutil.copy(photo, tmp_path / "PHOTO.tiff")], tmp_path / "out", **small)
    with refused("output_is_input"):
        segment([photo, shutil.copy(photo, tmp_path / "photo_classes.tif")], tmp_path, overwrite=True, **small)


def test_replacing_a_run_deletes_its_probabilities(photo, small, tmp_path):
    segment(photo, tmp_path / "out", probabilities=True, **small)
    segment(photo, tmp_path / "out", overwrite=True, **{**small, "passes": 0})
    assert listing(tmp_path / "out") == NAMES


def test_an_ensemble_writes_the_mean_of_its_models(photo, small, tmp_path):
    models = [samples.model(tmp_path / name, architecture=name, temperature=1.0) for name in ("unet", "segformer")]
    *alone, together = (
        read(segment(photo, tmp_path / str(n), probabilities=True, **{**small, "model": x}).sheets[0].probabilities)
        for n, x in enumerate([*models, models])
    )
    assert np.abs(alone[0] - alone[1]).mean() > 0.05
    np.testing.assert_allclose(together, np.mean(alone, axis=0), atol=1e-4)
    with refused("output_exists"):
        segment(photo, tmp_path / "2", flips=True, **{**small, "model": models})


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("ensemble_legends", {"legend": [*samples.LEGEND[:2], {"code": 70, "name": "Water"}]}),
        ("ensemble_inputs", {"bands": ["nir", "red", "green"]}),
    ],
)
def test_models_that_differ_make_no_ensemble(code, changes, photo, model, tmp_path):
    with refused(code, "other"):
        segment(photo, tmp_path / "out", model=[model, samples.model(tmp_path / "other", **changes)])
