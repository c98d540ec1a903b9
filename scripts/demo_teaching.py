"""The demo's second part: teaching a legend of its own to the sample photo, from a few points."""

from __future__ import annotations

import warnings
from pathlib import Path

import numpy as np
import shapely
from matplotlib.figure import Figure
from pyogrio import raw

from maptriage.engine.cli import main as maptriage
from maptriage.engine.files.csv_tables import write_table
from maptriage.engine.rasters.reading import open_raster, read

LEGEND = (("Tree", "#1b7837"), ("Grass", "#b8e186"), ("Road", "#8c8c8c"), ("Shadow", "#2d2a55"))
POINTS = {
    "Tree": [(690, 350), (935, 785), (745, 945), (90, 520), (230, 770), (540, 70), (865, 190), (490, 440), (620, 420)],
    "Grass": [(420, 480), (245, 90), (1040, 425), (430, 580), (780, 710), (200, 330), (400, 790), (660, 930)],
    "Road": [(180, 60), (250, 310), (350, 560), (480, 780), (620, 980)],
    "Shadow": [(870, 270), (1190, 250), (590, 770), (500, 530), (200, 880), (300, 130), (1080, 730), (75, 185)],
}
"""The samples, as columns and rows. They are model-labelled: a language model placed them by looking at the photo."""


def teach_sample_photo(photo: Path, out: Path) -> int:
    """Run ``teach`` and ``segment`` on the sample photo, draw ``taught.png`` in ``out``, and return the exit status."""
    out.mkdir(parents=True, exist_ok=True)
    samples, legend, model = out / "model_labelled_samples.gpkg", out / "legend.csv", out / "model"
    write_table(legend, ("code", "name", "color"), [(code, *item) for code, item in enumerate(LEGEND)])
    rows = [(name, shapely.Point(col, -row)) for name, points in POINTS.items() for col, row in points]
    names, shapes = zip(*rows)
    columns = [np.array(names, object), np.full(len(rows), "model-labelled", object)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        raw.write(str(samples), shapely.to_wkb(shapes), columns, ["class", "origin"], geometry_type="Point")
    print(f"\nTeaching a legend of {len(LEGEND)} classes from {len(rows)} model-labelled points", flush=True)
    for step in (
        ["teach", photo, "--samples", samples, "--legend", legend, "--out", model],
        ["segment", photo, "--model", model, "--out", out],
    ):
        if status := maptriage([*map(str, step), "--overwrite"]):
            return status
    _draw(photo, out / f"{photo.stem}_classes.tif", out / "taught.png")
    return 0


def _draw(photo: Path, classes: Path, target: Path) -> None:
    """Draw the photo with the samples, beside the taught map."""
    with open_raster(photo) as picture, open_raster(classes) as mapped:
        pixels, codes = read(picture, [1, 2, 3]).transpose(1, 2, 0), read(mapped, 1)
    palette = np.full((256, 3), 255, np.uint8)
    palette[: len(LEGEND)] = [list(bytes.fromhex(color[1:])) for _, color in LEGEND]
    figure = Figure(figsize=(15, 6.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    for axes, title, layer in ((left, "Model-labelled samples", pixels), (right, "The taught map", palette[codes])):
        axes.imshow(layer)
        axes.set(title=title, xticks=[], yticks=[])
    for name, color in LEGEND:
        left.scatter(*zip(*POINTS[name]), s=90, color=color, edgecolors="#ff1744", linewidths=1.5, label=name)
    figure.legend(loc="outside lower center", ncols=len(LEGEND), frameon=False)
    figure.savefig(target, dpi=110)
