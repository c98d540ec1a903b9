"""ONNX files, against ONNX Runtime itself."""

import foreign
import numpy as np
import onnx
import predictions
import pytest
import rasterio
import samples
from foreign import PIXELS, assert_reproduces, normalised, onnx_file, onnx_output, segmented
from samples import Recorder, listing, refused
from scipy.special import softmax

from maptriage.engine import calibrate, evaluate, import_model, train
from maptriage.engine.models.onnx_file import file_metadata
from maptriage.engine.models.save_load import load_model

PLAIN = normalised(PIXELS, ([0] * 3, [1] * 3))


def test_the_metadata_is_followed(tmp_path):
    mean, std = [0.4, 0.5, 0.3], [0.2, 0.3, 0.25]
    stated = {"standardization_mean": mean, "standardization_std": std, "resolution": 50, "tiles_overlap": 25}
    path = onnx_file(tmp_path / "a.onnx", shape=("n", 3, "h", "w"), tile_size=64, **stated)
    result = import_model(path, tmp_path / "model")
    assert_reproduces(result.model, onnx_output(path, normalised(PIXELS, (mean, std))), tmp_path)
    model = load_model(result.model)
    assert (model.card.resolution, model.card.window, model.card.overlap) == (0.5, 64, 16)
    assert (model.legend.names, model.hash) == (list(foreign.NAMES.values()), load_model(path).hash)
    assert b"/home/maker" not in (result.model / "model.onnx").read_bytes()
    assert file_metadata(path)["resolution"] == 50


@pytest.mark.parametrize(
    ("settings", "to_probabilities", "notices"),
    [
        ({"shape": (4, 3, 64, 64), "class_names": [foreign.NAMES]}, lambda y: y, []),
        ({"classes": 1, "last": "Sigmoid", "class_names": {0: "roof"}}, lambda y: np.concatenate([1 - y, y]), []),
        ({"last": "Sigmoid"}, lambda y: y / y.sum(0), ["scores_rescaled"]),
        ({"last": "Identity", "class_names": None}, lambda y: softmax(y, 0), ["classes_unnamed", "scores_rescaled"]),
    ],
)
def test_each_kind_of_output_becomes_probabilities(settings, to_probabilities, notices, tmp_path):
    path = onnx_file(tmp_path / "a.onnx", **settings)
    assert_reproduces(path, to_probabilities(onnx_output(path, PLAIN)), tmp_path)
    assert [notice.code for notice in load_model(path).notices] == notices


def test_an_onnx_model_has_no_mc_measures_and_warns_of_it(tmp_path):
    path, feedback = onnx_file(tmp_path / "a.onnx", shape=(1, 3, 100, 100)), Recorder()
    sheet = segmented(path, tmp_path, samples.scene(150, 70)[0], passes=20, feedback=feedback)
    with rasterio.open(sheet.uncertainty) as measures:
        assert (measures.descriptions, measures.shape) == (("risk", "msp", "entropy"), (150, 70))
    assert "no_mc_passes" in feedback.warnings


def test_an_onnx_model_is_calibrated_and_evaluated_but_not_fine_tuned(dataset, legend, tmp_path):
    path = onnx_file(tmp_path / "a.onnx")
    model = import_model(path, tmp_path / "model", legend=legend).model
    result = calibrate(dataset, model, tmp_path / "calibrated")
    assert result.nll_after < result.nll_before
    assert listing(result.model) == ["card.json", "model.onnx"]
    assert calibrate(dataset, model, tmp_path / "calibrated").skipped
    with predictions.without_report():
        (scored,) = evaluate(dataset / "val", tmp_path / "out", model=result.model, replicates=0).models
    assert list(scored["auroc"]) == ["risk", "msp", "entropy"]
    with refused("onnx_sealed", "--init"):
        train(dataset, legend, tmp_path / "tuned", init=model)
    with refused("onnx_sealed", "--dropout"):
        import_model(path, tmp_path / "other", dropout=0.2)


def test_weights_in_other_files_come_only_from_its_folder(tmp_path):
    path = tmp_path / "in" / "a.onnx"
    path.parent.mkdir()
    onnx.save(foreign.onnx_model(), path, save_as_external_data=True, location="a.data", size_threshold=0)
    expected, model = onnx_output(path, PLAIN), import_model(path, tmp_path / "model").model
    (path.parent / "a.data").rename(tmp_path / "a.data")
    assert_reproduces(model, expected, tmp_path)
    (path.parent / "link.data").symlink_to(tmp_path / "a.data")
    graph = onnx.load(path, load_external_data=False)
    for location in ("a.data", "../a.data", str(tmp_path / "a.data"), "link.data"):
        graph.graph.initializer[0].external_data[0].value = location
        for target, code in ((path, "import_unsupported"), (model / "model.onnx", "bad_weights")):
            target.write_bytes(graph.SerializeToString())
            with refused(code, "no file in its folder"):
                load_model(target)


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"model_type": "Detector"}, "import_unsupported"),
        ({"last": "Script", "domain": "ai.onnx.contrib"}, "onnx_failed"),
        ({"stride": 2}, "onnx_failed"),
        ({"shape": (1, 64, 64, 3)}, "import_unsupported"),
        ({"shape": (1, 3, "h", "w"), "tile_size": 10**6}, "import_unsupported"),
        ({"class_names": {0: "a", 1: "b", 5: "c"}}, "import_unsupported"),
        ({"resolution": "fine"}, "import_unsupported"),
        ({"standardization_mean": [0, 0, 0], "standardization_std": [1, 0, 1]}, "import_unsupported"),
    ],
)
def test_an_unsupported_model_or_invalid_metadata_is_refused(settings, code, tmp_path):
    with refused(code, "a.onnx"):
        import_model(onnx_file(tmp_path / "a.onnx", **settings), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_damaged_file_is_refused(tmp_path):
    path = onnx_file(tmp_path / "a.onnx")
    for content in (path.read_bytes()[:300], b"<!DOCTYPE html>"):
        path.write_bytes(content)
        with refused("import_unsupported", "no ONNX file"):
            load_model(path)
