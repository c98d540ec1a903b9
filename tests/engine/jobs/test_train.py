import shutil

import numpy as np
import predictions
import pytest
import samples
from samples import Recorder, read, refused, write

from maptriage.engine import Cancelled, evaluate, segment, train
from maptriage.engine.models.save_load import WEIGHTS, load_model
from maptriage.engine.rasters.reading import read_tags

QUICK = {"backbone": "tu-test_resnet", "pretrained": False, "encoder_depth": 3, "crop_size": 64, "batch_size": 2}
UNET = {**QUICK, "decoder_channels": (16, 8, 8)}


@predictions.without_report()
@samples.last_curve_only(3)
def test_training_keeps_the_best_epoch(dataset, legend, tmp_path):
    options = {**QUICK, "decoder_channels": "16,8,8", "epochs": 3, "learning_rate": 0.01}
    result = train(dataset, legend, tmp_path / "model", **options)
    record = load_model(result.model).card.training
    assert round(result.validation_miou, 4) == max(record["epoch_validation_mious"])

    labels = np.concatenate([read(path).ravel() for path in (dataset / "train" / "label").iterdir()])
    counts = np.array([np.isin(labels, codes).sum() for codes in (10, 20, (70, 71))])
    np.testing.assert_allclose(record["class_weights"], -np.log10(counts / counts.sum()), atol=1e-4)

    (scored,) = evaluate(dataset, tmp_path / "out", model=result.model, partition="val", passes=0).models
    assert scored["miou_all"] == pytest.approx(result.validation_miou, abs=2e-4)
    assert train(dataset, legend, result.model, **options).skipped
    with refused("output_exists"):
        train(dataset, legend, result.model, seed=1, **options)


def test_a_seed_repeats_the_training(dataset, legend, tmp_path):
    options = {**UNET, "epochs": 1, "scale_jitter": 2, "color_jitter": 1, "device": "cpu"}
    first, second = (train(dataset, legend, tmp_path / name, **options).model / WEIGHTS for name in "ab")
    assert first.read_bytes() == second.read_bytes()


def test_an_interrupted_training_resumes_to_the_same_model(dataset, legend, tmp_path):
    options = {**UNET, "epochs": 3, "weight_averaging": 1, "device": "cpu"}
    whole = train(dataset, legend, tmp_path / "whole", **options).model
    folder = tmp_path / "parts"
    with pytest.raises(Cancelled):
        train(dataset, legend, folder, feedback=Recorder(cancel_at=0.5), **options)
    with refused("output_exists", "checkpoint"):
        train(dataset, legend, folder, seed=1, **options)
    feedback = Recorder()
    train(dataset, legend, folder, feedback=feedback, **options)
    assert {message[:7] for message in feedback.messages if "Epoch" in message} == {"Epoch 2", "Epoch 3"}
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
        path.name: path.read_bytes() for path in whole.iterdir()
    }


def test_averaged_weights_move_less(dataset, legend, tmp_path):
    def head(name, **options):
        folder = train(dataset, legend, tmp_path / name, epochs=1, **UNET, **options).model
        return load_model(folder).network.body.segmentation_head[0].weight.detach()

    start = head("start", learning_rate=1e-8)
    plain, averaged = (head(str(span), weight_averaging=span) - start for span in (0, 2))
    assert 0 < averaged.norm() < 0.7 * plain.norm()


def test_a_faulty_dataset_is_refused_before_training(dataset, legend, tmp_path):
    def attempt(**more):
        train(dataset, legend, tmp_path / "model", **UNET, **more)

    with pytest.raises(Cancelled):
        attempt(feedback=Recorder(cancel_at=0.025))
    shutil.copy(dataset / "train/image/1.tif", dataset / "val/image/copy.tif")
    with refused("unpaired", "copy.tif"):
        attempt()
    shutil.copy(dataset / "train/label/1.png", dataset / "val/label/copy.png")
    with refused("scene_in_two_partitions"):
        attempt()
    write(dataset / "train/label/1.png", np.full((40, 50), 3, np.uint8))
    with refused("unknown_code", "1.png"):
        attempt()
    shutil.rmtree(dataset / "val")
    with refused("no_partition"):
        attempt()
    assert not (tmp_path / "model").exists()


def test_a_model_remembers_its_bands_and_brightness(dataset, legend, tmp_path):
    for path in dataset.glob("*/image/*"):
        write(path, read(path)[[0, 1, 2, 0]] * np.uint16(16 if "train" in path.parts else 4), photometric="MINISBLACK")
    model = train(dataset, legend, tmp_path / "model", epochs=1, bands="4,3,2", **UNET).model
    (sheet,) = segment(dataset / "val/image/2.tif", tmp_path, model=model, passes=0).sheets
    settings = read_tags(sheet.classes).settings
    assert (settings["bands"], settings["max_value"]) == ([4, 3, 2], 255 * 16)


def test_fine_tuning_keeps_the_weights_of_classes_that_keep_their_name(dataset, model, tmp_path):
    (tmp_path / "new.csv").write_text("code,name,aliases\n70,forest,71\n5,Water,\n10,Soil,\n20,Road,\n")
    options = {"init": model, "epochs": 1, "crop_size": 64, "learning_rate": 1e-8}
    tuned = load_model(train(dataset, tmp_path / "new.csv", tmp_path / "tuned", **options).model)
    old, new = (x.network.last_layer().weight.detach().numpy() for x in (load_model(model), tuned))
    np.testing.assert_allclose(new[[0, 3]], old[[2, 1]], atol=1e-6)
    assert not np.allclose(new[2], old[0], atol=1e-3)
    assert (tuned.legend.codes, tuned.card.temperature) == ([70, 5, 10, 20], None)
    with refused("init_differs"):
        train(dataset, tmp_path / "new.csv", tmp_path / "other", architecture="segformer", **options)


def test_class_weights_can_come_from_every_partition(dataset, legend, tmp_path):
    write(dataset / "test/image/3.tif", samples.scene(seed=3)[0])
    write(dataset / "test/label/3.png", np.full((100, 130), 20, np.uint8), crs=None, transform=None)
    model = train(dataset, legend, tmp_path / "model", epochs=1, class_weights_from="all", **UNET).model
    labels = np.concatenate([read(path).ravel() for path in dataset.glob("*/label/*.png")])
    counts = np.array([np.isin(labels, codes).sum() for codes in (10, 20, (70, 71))])
    found = load_model(model).card.training["class_weights"]
    np.testing.assert_allclose(found, -np.log10(counts / counts.sum()), atol=1e-4)
