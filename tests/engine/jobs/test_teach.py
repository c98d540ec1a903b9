import json
import shutil

import geopandas
import numpy as np
import pytest
import safetensors.torch
import samples
import shapely
import torch
from rasterio.transform import Affine
from rasterio.windows import Window

from maptriage.engine import Cancelled, calibrate, evaluate, segment, teach, train
from maptriage.engine.cli import main
from maptriage.engine.inference.devices import Device
from maptriage.engine.inference.mc_dropout import dropout_mask
from maptriage.engine.inference.predictor import Predictor
from maptriage.engine.models.save_load import STARTER, load_model
from maptriage.engine.options import SegmentOptions
from maptriage.engine.progress import Progress
from maptriage.engine.teaching.session import open_session

PIXELS, TRUTH = samples.scene(120, 200)
NAMES = {10: "Land", 20: "Road", 70: "Forest"}
CPU = {"precision": "fp32", "device": "cpu"}


def points(path, names=NAMES, count=8):
    """Write ``count`` random points of each code in ``names``, with its name as their class."""
    generator, rows = np.random.default_rng(0), []
    for code, name in names.items():
        for row, col in generator.choice(np.argwhere(code == TRUTH), count):
            rows.append((name, shapely.Point(samples.PLACE["transform"] @ (col + 0.5, row + 0.5))))
    geopandas.GeoDataFrame(rows, columns=["class", "geometry"], crs="EPSG:2154").to_file(path)
    return path


def names_mapped(photo, model, **options):
    """Return the name of the class that ``segment`` gives each pixel, and its warnings."""
    recorder, options = samples.Recorder(), {"passes": 0, "overwrite": True, **CPU, **options}
    (sheet,) = segment(photo, photo.parent / "map", model=[model], feedback=recorder, **options).sheets
    names = {item["code"]: item["name"] for item in json.loads((model / "card.json").read_bytes())["legend"]}
    return np.vectorize(names.get)(samples.read(sheet.classes, 1)), recorder.warnings


def accuracy(mapped, names=NAMES):
    return (mapped == np.vectorize(names.get)(TRUTH)).mean()


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A photo, its samples, and the result of teaching with them."""
    folder = tmp_path_factory.mktemp("taught")
    photo, layer = samples.write(folder / "photo.tif", PIXELS), points(folder / "samples.gpkg")
    return photo, layer, teach(photo, layer, folder / "model", **CPU)


def test_a_few_points_map_the_photo_without_seams(taught):
    photo, _, result = taught
    whole, warnings = names_mapped(photo, result.model, passes=4)
    assert accuracy(whole) > 0.88
    assert not warnings
    assert (names_mapped(photo, result.model, window=128, flips=True)[0] == whole).mean() > 0.96
    assert [(score.name, score.samples) for score in result.classes] == [("Forest", 8), ("Land", 8), ("Road", 8)]
    assert result.mean_f1 > 0.7


def test_the_model_is_plain_data_with_its_samples_and_a_format_that_older_releases_refuse(taught):
    folder = taught[2].model
    card, tensors = (
        json.loads((folder / "card.json").read_bytes()),
        safetensors.torch.load_file(folder / "model.safetensors"),
    )
    assert samples.listing(folder) == ["card.json", "model.safetensors"]
    assert (card["format_version"], card["resolution"]) == (2, pytest.approx(0.5, abs=0.005))
    cols, rows = tensors["samples.places"].long().T
    assert [card["legend"][x]["name"] for x in tensors["samples.labels"]] == [NAMES[x] for x in TRUTH[rows, cols]]


def test_the_command_says_that_it_is_no_audit_and_keeps_a_finished_model(taught, capsys):
    photo, layer, result = taught
    assert main(["teach", str(photo), "--samples", str(layer), "--out", str(result.model), "--precision", "fp32"]) == 0
    output = capsys.readouterr().out
    assert "up to date" in output and "no audit" in output and "Forest" in output
    with samples.refused("output_exists"):
        teach(photo, points(layer.with_name("fewer.gpkg"), count=3), result.model, **CPU)


def test_overwrite_keeps_a_finished_model_and_never_replaces_the_base(taught):
    photo, layer, result = taught
    assert teach(photo, layer, result.model, overwrite=True, **CPU).skipped
    with samples.refused("output_is_input"):
        teach(photo, layer, result.model, model=result.model, overwrite=True, **CPU)


def test_evaluate_and_calibrate_see_what_segment_maps(taught, tmp_path):
    photo, _, result = taught
    options, labels = {"passes": 0, **CPU}, np.select([TRUTH == 70, TRUTH == 10], [1, 2], 3).astype(np.uint8)
    samples.write(tmp_path / "data" / "val" / "image" / "a.tif", PIXELS)
    samples.write(tmp_path / "data" / "val" / "label" / "a.tif", labels)
    calibrated = calibrate(tmp_path / "data", result.model, tmp_path / "m", **options)
    (sheet,) = segment(photo, tmp_path / "map", model=[calibrated.model], probabilities=True, **options).sheets
    right = np.take_along_axis(samples.read(sheet.probabilities), labels[None] - 1, axis=0)
    assert calibrated.nll_after == pytest.approx(-np.log(right).mean(), rel=0.005)
    scored = evaluate(tmp_path / "data", tmp_path / "report", model=calibrated.model, partition="val", **options)
    assert scored.models[0]["overall_accuracy"] == pytest.approx((samples.read(sheet.classes, 1) == labels).mean())


def test_the_docks_view_shows_what_segment_maps(taught):
    photo, _, result = taught
    with open_session([photo], result.model, SegmentOptions(**CPU), Progress.of(None)) as session:
        view = session.features.view(0, Window(13, 21, 150, 90))
        shown = np.array(session.base.legend.names)[view.classes(view.logits(session.base.network.classifier))]
    assert (shown == names_mapped(photo, result.model)[0][21:111, 13:163]).mean() > 0.995


def test_the_passes_are_plain_dropout_before_the_head(taught):
    network, pixels = (
        load_model(taught[2].model).network.eval(),
        torch.from_numpy(PIXELS[None, :, :64, :96] / np.float32(255)),
    )
    channels = Predictor(network, 3, Device("cpu", "fp32"))(pixels.numpy())[0]
    scores, *edges = network.trunk(pixels)
    masks = [dropout_mask(seed, scores.shape, network.dropout) for seed in (1, 2, 3)]
    passes = torch.cat([network.head(scores * mask / (1 - network.dropout), *edges) for mask in masks]).softmax(dim=1)
    np.testing.assert_allclose(channels[3:6], passes.mean(dim=0), atol=1e-4)
    assert channels[6].max() > 0


def test_segment_warns_of_a_photo_that_is_unlike_the_samples(taught, tmp_path):
    def warnings(pixels, transform=samples.PLACE["transform"], **options):
        photo = samples.write(tmp_path / "other.tif", pixels, transform=transform)
        return names_mapped(photo, taught[2].model, **options)[1]

    other, finer = samples.scene(100, 100, seed=3)[0], samples.PLACE["transform"] @ Affine.scale(0.5)
    assert warnings(other) == []
    assert warnings(other // 3) == ["unlike_colours"]
    assert "unlike_bands" in warnings(other[[0, 1, 2, 0, 1]])
    assert warnings(other, finer) == ["resampled"]
    assert warnings(other, finer, resolution="native") == ["unlike_pixel_size"]


def test_teaching_goes_on_from_the_samples_that_a_model_holds(taught, tmp_path):
    photo, _, result = taught
    (tmp_path / "legend.csv").write_text("code,name,aliases\n5,Land,\n6,Wood,\n7,Track,3\n8,Lava,\n")
    recorder, layer = samples.Recorder(), points(tmp_path / "wood.gpkg", {70: "Wood"}, 4)
    again = teach(
        photo, layer, tmp_path / "m", legend=tmp_path / "legend.csv", model=result.model, feedback=recorder, **CPU
    )
    assert [score.samples for score in again.classes] == [8, 4, 8, 0]
    assert recorder.warnings == ["sample_classes_dropped", "class_without_samples", "needs_samples"]
    assert {"Wood", "Lava"} <= set(again.needs_samples)
    assert accuracy(names_mapped(photo, again.model)[0], {10: "Land", 20: "Track", 70: "Wood"}) > 0.8


@pytest.mark.parametrize("starter", [True, False])
def test_a_class_is_added_to_a_base_whose_own_need_no_samples(photo, model, tmp_path, starter):
    photo, base = samples.write(photo, PIXELS), STARTER if starter else shutil.copytree(model, tmp_path / "base")
    result = teach(photo, points(tmp_path / "s.gpkg", {20: "Lava"}, 2), tmp_path / "m", model=base, **CPU)
    assert [score.name for score in result.classes] == [*load_model(base).legend.names, "Lava"]
    assert result.needs_samples == ["Lava"]
    shutil.rmtree(tmp_path / "base", ignore_errors=True)
    assert "Lava" in names_mapped(photo, result.model)[0]


def test_a_band_beyond_the_colours_is_used(tmp_path):
    noise = np.random.default_rng(0).integers(900, 1000, (3, *TRUTH.shape))
    photo = samples.write(
        tmp_path / "photo.tif", np.array([*noise, np.searchsorted(list(NAMES), TRUTH) * 900], np.uint16)
    )
    mapped = names_mapped(photo, teach(photo, points(tmp_path / "s.gpkg", count=20), tmp_path / "m", **CPU).model)[0]
    assert accuracy(mapped) > 0.8


def test_a_photo_of_one_cell_gives_a_model_that_loads(tmp_path):
    photo, labels = samples.write(tmp_path / "photo.tif", PIXELS[:, :7, :6]), tmp_path / "s.gpkg"
    shapes = [shapely.Point(samples.PLACE["transform"] @ (side, side)) for side in (1.5, 5.5)]
    geopandas.GeoDataFrame({"class": ["A", "B"]}, geometry=shapes, crs="EPSG:2154").to_file(labels)
    assert load_model(teach(photo, labels, tmp_path / "m", **CPU).model).legend.names == ["A", "B"]


def test_one_class_is_refused_and_cancelling_leaves_nothing(taught, tmp_path):
    photo, layer, _ = taught
    with samples.refused("samples_one_class", "Road"):
        teach(photo, points(tmp_path / "s.gpkg", {20: "Road"}), tmp_path / "m", **CPU)
    recorder = samples.Recorder(cancel_at=0.2)
    with pytest.raises(Cancelled):
        teach(photo, layer, tmp_path / "m", feedback=recorder, **CPU)
    assert samples.listing(tmp_path) == ["s.gpkg"]
    assert recorder.fractions == sorted(recorder.fractions)


def test_train_points_to_teach(taught, dataset, legend, tmp_path):
    with samples.refused("photo_not_dataset", "maptriage teach"):
        train(taught[0], legend, tmp_path / "m")
    with samples.refused("taught_not_trainable"):
        train(dataset, legend, tmp_path / "m", init=taught[2].model)


def test_train_warns_when_validation_lacks_a_class(dataset, legend, model, tmp_path):
    samples.write(dataset / "val" / "label" / "2.png", np.full((96, 120), 10, np.uint8), crs=None, transform=None)
    recorder = samples.Recorder(cancel_at=0.021)
    with pytest.raises(Cancelled):
        train(dataset, legend, tmp_path / "m", init=model, crop_size=64, batch_size=2, epochs=1, feedback=recorder)
    assert "class_not_validated" in recorder.warnings


def test_the_class_band_of_a_raster_of_samples_can_be_chosen(legend, tmp_path):
    photo = samples.write(tmp_path / "photo.tif", PIXELS)
    years = samples.write(tmp_path / "years.tif", np.stack([TRUTH[::-1], TRUTH]))
    teach(photo, years, tmp_path / "model", legend=legend, class_band=2, **CPU)
    assert accuracy(names_mapped(photo, tmp_path / "model")[0]) > 0.85
