import hashlib
import json
import re
import shutil

import numpy as np
import predictions
import pytest
import samples
from samples import Recorder, refused, write

from maptriage.engine import Cancelled, evaluate, segment
from maptriage.engine.models.save_load import load_model


def test_a_model_and_its_stored_predictions_score_alike(dataset, small, model, tmp_path):
    shutil.copytree(dataset / "val", tmp_path / "only/test")
    segment(tmp_path / "only/test/image/2.tif", tmp_path / "stored", probabilities=True, **small)
    result = evaluate(tmp_path / "only", tmp_path / "out", predictions=tmp_path / "stored", tile_size=32, **small)
    whole = json.loads(result.metrics.read_bytes())
    live, stored = whole["models"]
    assert live["confusion"] == stored["confusion"]
    for key in ("ece", "ece_calibrated", "nll", "auroc", "ause"):
        assert live[key] == pytest.approx(stored[key], abs=2e-4), key
    assert live["hash"] == stored["model_hash"] == load_model(model).hash
    assert live["timing"]["one_pass_seconds"] > 0
    assert whole["bootstrap"] == {"unit": "blocks", "units": 12, "replicates": 1000}
    assert "spatial blocks" in result.page.read_text(encoding="utf-8")


def test_every_table_and_figure_is_written_and_the_page_stands_alone(tmp_path):
    predictions.make(tmp_path, 2)
    (tmp_path / "legend.csv").write_text(samples.LEGEND_CSV.replace("Road", "=1+<b>$x^$"))
    whole = predictions.metrics(tmp_path, report=True, replicates=10, title="<i>Lot 7")
    assert whole["dataset"]["manifest_hash"] == hashlib.sha256((tmp_path / "manifest.csv").read_bytes()).hexdigest()
    assert (whole["settings"]["tile_size"], whole["versions"]["numpy"]) == (32, np.__version__)
    names = " ".join(samples.listing(tmp_path / "out"))
    assert sorted(map(int, re.findall(r"table(\d+)_\w+.csv", names))) == [3, *range(5, 18)]
    assert sorted(map(int, re.findall(r"figure(\d+)_\w+.svg", names))) == [1, *range(3, 10)]
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert not re.search(r"<[bi]>(\$|Lot)|(src|href)=\"(?!data:|#)", page)
    assert "=1+&lt;b&gt;$x^$" in page
    assert "\"'=1+<b>" in (tmp_path / "out/per_class.csv").read_text(encoding="utf-8")


def test_a_perfect_map_of_one_class_has_defined_results(legend, tmp_path):
    write(tmp_path / "label/a.tif", np.full((40, 40), 10, np.uint8))
    write(tmp_path / "ours/a.tif", np.eye(3, dtype=np.float32)[0, :, None, None] * np.ones((40, 40), np.float32))
    feedback = Recorder()
    result = evaluate(tmp_path, tmp_path / "out", predictions=tmp_path / "ours", tile_size=16, feedback=feedback)
    (found,) = json.loads(result.metrics.read_bytes())["models"]
    assert [found[key] for key in ("miou_all", "overall_accuracy", "ece", "nll")] == [1, 1, 0, 0]
    assert (found["kappa"], found["miou_gt_fg"], found["auroc"]["msp"], found["ece_calibrated"]) == (None,) * 4
    assert (found["classes"]["Road"]["iou"], found["ause"]["msp"]) == (None, 0)
    assert feedback.warnings == ["no_temperature", "measure_replaced"]


def test_faults_name_their_file_and_leave_nothing(tmp_path):
    sheets, _ = predictions.make(tmp_path, 2)
    with pytest.raises(Cancelled):
        predictions.metrics(tmp_path, feedback=Recorder(cancel_at=0.5))
    path, values = tmp_path / "ours/s1_probabilities.tif", sheets[1].probabilities["ours"]
    for code, faulty in (
        ("not_probabilities", np.log(values)),
        ("probability_bands", values[:2]),
        ("grid_mismatch", values[:, 1:]),
    ):
        write(path, faulty, **sheets[1].place)
        with refused(code, path.name):
            predictions.metrics(tmp_path)
    path.unlink()
    with refused("no_prediction", "s1.tif"):
        predictions.metrics(tmp_path)
    write(path, values, **sheets[1].place)
    write(tmp_path / "label/s1.tif", np.full(predictions.SHAPE, 3, np.uint8), **sheets[1].place)
    with refused("unknown_code", "s1.tif"):
        predictions.metrics(tmp_path)
    assert not (tmp_path / "out").exists()


@predictions.without_report()
def test_the_same_call_is_skipped_and_new_predictions_need_overwrite(tmp_path):
    sheets, validation = predictions.make(tmp_path, 1)
    arguments, options = (
        (tmp_path / "manifest.csv", tmp_path / "out"),
        {"predictions": tmp_path / "ours", "replicates": 0},
    )
    first, again = (evaluate(*arguments, **options) for _ in range(2))
    assert (first.skipped, again.skipped, again.models) == (False, True, first.models)
    write(tmp_path / "ours/s0_probabilities.tif", sheets[0].probabilities["ours"][::-1], **sheets[0].place)
    with refused("output_exists"):
        evaluate(*arguments, **options)
    write(tmp_path / "ours/s0_probabilities.tif", sheets[0].probabilities["ours"], **sheets[0].place)
    write(tmp_path / "ours/s1_probabilities.tif", validation.probabilities["ours"][::-1], **validation.place)
    with refused("output_exists"):
        evaluate(*arguments, **options)


def test_a_model_must_mean_the_same_by_its_codes(dataset, small, tmp_path):
    (dataset / "classes.csv").write_text("code,name\n10,Forest\n20,Road\n70,Land\n")
    with refused("class_differs", "10 is Land"):
        evaluate(dataset, tmp_path / "out", partition="val", **small)


def test_flips_and_the_ensemble_are_compared_with_their_baselines(dataset, small, model, tmp_path):
    other = samples.model(tmp_path / "other", architecture="deeplabv3plus")
    options = {**small, "model": [model, other], "partition": "val", "tile_size": 32, "replicates": 20}
    result = evaluate(dataset, tmp_path / "out", flips=True, ensemble=True, **options)
    whole = json.loads(result.metrics.read_bytes())
    models = {entry["name"]: entry for entry in whole["models"]}
    best = max((model.name, "other"), key=lambda name: models[name]["miou_all"])
    pairs = [(f"{model.name} + flips", model.name), ("other + flips", "other"), ("ensemble", best)]
    assert [(row["name"], row["baseline"]) for row in whole["variants"]] == pairs
    for row in whole["variants"]:
        own, base = models[row["name"]], models[row["baseline"]]
        assert row["gains"]["miou_all"]["estimate"] == pytest.approx(own["miou_all"] - base["miou_all"])
        assert row["gains"]["auroc.risk"]["estimate"] == pytest.approx(own["auroc"]["risk"] - base["auroc"]["risk"])
        assert row["time_ratio"] == own["timing"]["all_passes_seconds"] / base["timing"]["all_passes_seconds"]
        assert own["confusion"] != base["confusion"]
    assert (models["ensemble"]["members"], models["ensemble"]["temperature_from"]) == (2, "validation")
    assert len((tmp_path / "out/variants.csv").read_text(encoding="utf-8").splitlines()) == 4
    assert "variants.csv" in result.page.read_text(encoding="utf-8")


def test_variants_need_models(dataset, model, tmp_path):
    with refused("ensemble_needs_models"):
        evaluate(dataset, tmp_path / "out", model=model, predictions=tmp_path, ensemble=True)
    with refused("flips_need_model"):
        evaluate(dataset, tmp_path / "out", predictions=tmp_path, flips=True)
