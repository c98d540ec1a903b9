"""Generated datasets with stored predictions, and their pixels for an oracle to work on."""

import json
from types import SimpleNamespace

import numpy as np
import samples
from rasterio.transform import from_origin
from scipy import ndimage
from scipy.special import softmax

from maptriage.engine import evaluate

SHAPE = (70, 90)


def guess(indices, seed, skill=2.5):
    """Overconfident probabilities, whose errors come in patches."""
    rng = np.random.default_rng(seed)
    noise = 9 * ndimage.gaussian_filter(rng.normal(size=(3, *indices.shape)), (0, 2, 2))
    return softmax(1.5 * (skill * (indices == np.arange(3)[:, None, None]) + noise), axis=0).astype(np.float32)


def make(folder, test_sheets=10, skills=None):
    """Test sheet n lies n + 0.5 km from the training sheet, in region A if n < 4. ``skills`` names the predictions."""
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
            # As small as a confident network's.
            sheet.bald = ((1 - found.max(axis=0)) ** 3 * np.random.default_rng(number).random(SHAPE) * 1e-5).astype(
                "f4"
            )
            samples.write(folder / f"{source}/{name}_uncertainty.tif", sheet.bald, ["bald"], **place)
        sheets.append(sheet)
    (folder / "manifest.csv").write_text("\n".join(lines))
    (folder / "legend.csv").write_text(samples.LEGEND_CSV)
    return sheets[:-1], sheets[-1]


def pooled(sheets, source="ours"):
    """The reference, and the probabilities as pixels × classes."""
    reference = np.concatenate([sheet.indices[sheet.scored] for sheet in sheets])
    return reference, np.concatenate([x.probabilities[source][:, x.scored].T for x in sheets]).astype(float)


def metrics(folder, sources=("ours",), out="out", **options):
    options = {"predictions": [folder / name for name in sources], "tile_size": 32, "replicates": 0, **options}
    return json.loads(evaluate(folder / "manifest.csv", folder / out, **options).metrics.read_text())
