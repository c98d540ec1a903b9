"""Generates datasets with stored predictions, and keeps their pixels so that tests can compute expected metrics."""

import json
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import numpy as np
import samples
from rasterio.transform import from_origin
from scipy import ndimage
from scipy.special import softmax

from maptriage.engine import evaluate

SHAPE = (70, 90)


def guess(indices, seed, skill=2.5):
    """Return overconfident probabilities for the class ``indices``, with errors in patches."""
    rng = np.random.default_rng(seed)
    noise = 9 * ndimage.gaussian_filter(rng.normal(size=(3, *indices.shape)), (0, 2, 2))
    return softmax(1.5 * (skill * (indices == np.arange(3)[:, None, None]) + noise), axis=0).astype(np.float32)


def make(folder, test_sheets=10, skills=None):
    """Write a manifest, tiles and predictions into ``folder``. Return the test sheets and the validation sheet.

    Test sheet n lies n + 0.5 km from the training sheet, in region A if n < 4 and else in B. ``skills`` maps the name
    of each folder of predictions to the logit that it adds to the true class.
    """
    lines, sheets = ["image,label,sheet,region,partition,x,y", "absent.tif,absent.tif,far,A,train,650000,6860000"], []
    for number in range(test_sheets + 1):
        name, partition, east = f"s{number}", "test" if number < test_sheets else "val", 650500 + 1000 * number
        place = {"transform": from_origin(east, 6860000, 1, 1)}
        pixels, codes = samples.scene(*SHAPE, number)
        indices = np.searchsorted(samples.CODES, codes)
        codes[:3, :50] = 255
        samples.write(folder / f"image/{name}.tif", pixels, **place)
        samples.write(folder / f"label/{name}.tif", codes, **place)
        lines.append(f"image/{name}.tif,label/{name}.tif,{name},{'AB'[number >= 4]},{partition},{east},6860000")
        sheet = SimpleNamespace(name=name, indices=indices, scored=codes != 255, probabilities={}, place=place)
        for offset, (source, skill) in enumerate((skills or {"ours": 2.5}).items()):
            sheet.probabilities[source] = found = guess(indices, 100 * offset + number, skill)
            samples.write(folder / f"{source}/{name}_probabilities.tif", found, **place)
            # These BALD values are as small as those of a confident network.
            noise = np.random.default_rng(number).random(SHAPE)
            sheet.bald = ((1 - found.max(axis=0)) ** 3 * noise * 1e-5).astype(np.float32)
            samples.write(folder / f"{source}/{name}_uncertainty.tif", sheet.bald, ["bald"], **place)
        sheets.append(sheet)
    (folder / "manifest.csv").write_text("\n".join(lines))
    (folder / "legend.csv").write_text(samples.LEGEND_CSV)
    return sheets[:-1], sheets[-1]


def pooled(sheets, source="ours"):
    """Return the reference and the probabilities (pixels × classes) of the labelled pixels of all ``sheets``."""
    reference = np.concatenate([sheet.indices[sheet.scored] for sheet in sheets])
    return reference, np.concatenate([x.probabilities[source][:, x.scored].T for x in sheets]).astype(float)


def without_report():
    """Return a context manager or decorator in which ``evaluate`` skips the report, whose figures are slow to draw."""
    return mock.patch("maptriage.engine.jobs.evaluate.write_report", lambda *arguments: None)


def metrics(folder, sources=("ours",), out="out", report=False, **options):
    """Evaluate the predictions that ``make`` wrote, and return the content of ``metrics.json``."""
    options = {"predictions": [folder / name for name in sources], "tile_size": 32, "replicates": 0, **options}
    with nullcontext() if report else without_report():
        return json.loads(evaluate(folder / "manifest.csv", folder / out, **options).metrics.read_text())
