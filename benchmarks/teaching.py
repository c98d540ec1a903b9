"""The accuracy and speed of teaching: ``python -m benchmarks.teaching [points|clicks|view|sheet] [PHOTOS...]``.

- ``points`` runs ``teach`` and ``segment`` on 20 random points a class, beside a random forest on the same points.
- ``clicks`` simulates a user who clicks 50 times on the largest errors, with the dock's interactive fit.
- ``view`` times the features of a view of 1,500 × 1,000 pixels, and a click on it after 50 and 500 samples.
- ``sheet`` times ``maptriage teach`` on a photo of 100 megapixels with 500 samples.
"""

from __future__ import annotations

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.windows import Window
from scipy import ndimage

from maptriage.engine import Feedback, segment, teach
from maptriage.engine.legend import read_legend
from maptriage.engine.options import SegmentOptions
from maptriage.engine.progress import Progress
from maptriage.engine.teaching.examples import Examples
from maptriage.engine.teaching.hyperparameters import INTERACTIVE
from maptriage.engine.teaching.interactive import InteractiveFit
from maptriage.engine.teaching.labelled_pixels import LabelledPixels
from maptriage.engine.teaching.session import open_session

from . import processes, scenes
from .markdown import table
from .random_forest import Forest
from .teaching_data import CROPS, FLAIR, UNLABELLED, LabelledPhotos, read_band

POINTS, CLICKS, STEADY_AFTER = 20, 50, 20
SHEET_SIDE, SHEET_SAMPLES = 10_000, 500
_CLICK_STEP = 4


class _Quiet(Feedback):
    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        """Ignore the warning."""


def taught_scores(data: LabelledPhotos, points: np.ndarray, folder: Path) -> tuple[float, float, float, float]:
    """Run ``teach`` and ``segment`` without MC passes, and return ``LabelledPhotos.scores`` and the mean risk."""
    samples = data.write_points(points, folder / "samples.gpkg")
    model = teach(data.photos, samples, folder / "model", overwrite=True, feedback=_Quiet()).model
    sheets = segment(data.photos, folder, model=[model], passes=0, overwrite=True, feedback=_Quiet()).sheets
    risk = np.stack([read_band(sheet.uncertainty) for sheet in sheets])[data.labels != UNLABELLED]
    return *data.scores(np.stack([read_band(sheet.classes) for sheet in sheets])), float(risk.mean())


def points_row(data: LabelledPhotos, seeds: int, folder: Path) -> list[str]:
    """Return the mean scores of the taught model and of the forest, over several draws of the points."""
    forest, draws = Forest(data), [data.random_points(POINTS, seed) for seed in range(seeds)]
    miou, common, accuracy, risk = np.transpose([taught_scores(data, points, folder) for points in draws])
    baseline = np.mean([forest.scores(points, seed) for seed, points in enumerate(draws)], axis=0)
    figures = baseline[0], common.mean(), baseline[1], accuracy.mean(), 1 - risk.mean()
    return [data.name, f"{miou.mean():.3f} ({miou.min():.3f}–{miou.max():.3f})", *(f"{x:.3f}" for x in figures)]


def next_click(labels: np.ndarray, mapped: np.ndarray, generator: np.random.Generator) -> tuple[int, int]:
    """Return the row and column of a pixel deep inside a large error. Its depth is at least 70% of the greatest."""
    labels, mapped = labels[::_CLICK_STEP, ::_CLICK_STEP], mapped[::_CLICK_STEP, ::_CLICK_STEP]
    errors = (np.pad((labels == code) & (mapped != code), 1) for code in np.setdiff1d(labels, UNLABELLED))
    depths = sum(ndimage.distance_transform_cdt(error)[1:-1, 1:-1] for error in errors)
    row, col = np.unravel_index(np.argmax(depths * generator.uniform(0.7, 1, labels.shape)), labels.shape)
    return int(row) * _CLICK_STEP, int(col) * _CLICK_STEP


def clicks_row(data: LabelledPhotos, seeds: int, folder: Path) -> list[str]:
    """Return the accuracy after 25 and 50 clicks, that of ``teach`` on those clicks, the worst loss and the time."""
    legend, labels = read_legend(scenes.DATA / "dubai" / "classes.csv"), data.labels[0]
    curves, seconds, taught = np.zeros((seeds, CLICKS)), [], []
    with open_session(data.photos, None, SegmentOptions(), Progress.of(_Quiet())) as session:
        view = session.features.view(0, Window(0, 0, *labels.shape[::-1]))
        for seed, curve in enumerate(curves):
            fit = InteractiveFit(session.task(legend, INTERACTIVE), session.features.pool)
            generator, mapped, clicks = np.random.default_rng(seed), np.full_like(labels, UNLABELLED), []
            samples: dict[Hashable, Examples] = {}
            for number in range(CLICKS):
                clicks.append((0, *next_click(labels, mapped, generator)))
                pixel, start = np.array(clicks[-1:]), time.process_time()
                labelled = LabelledPixels(pixel, data.labels[tuple(pixel.T)].astype(np.int64), np.array([number]))
                samples[number] = session.features.examples(labelled)[0]
                if classifier := fit.update(samples):
                    mapped = view.classes(view.logits(classifier))
                seconds.append(time.process_time() - start)
                curve[number] = (mapped == labels).sum() / (labels != UNLABELLED).sum()
            taught.append(taught_scores(data, np.array(clicks), folder)[2])
    figures = curves[:, 24].mean(), curves[:, -1].mean(), np.mean(taught), -np.diff(curves[:, STEADY_AFTER - 1 :]).min()
    return [data.name, *(f"{x:.3f}" for x in figures), f"{1000 * np.median(seconds):.0f} ({1000 * max(seconds):.0f})"]


def view_row(precision: str) -> list[str]:
    """Return the CPU times of opening scene 2 and of a view's features, and the median and worst time of ten clicks."""
    legend, reference = (scenes.DATA / "dubai" / name for name in ("classes.csv", "val/label/scene2.tif"))
    labels, window, start = read_band(reference)[None, :1000, :1500], Window(0, 0, 1500, 1000), time.process_time()
    with open_session([scenes.DENSE], None, SegmentOptions(precision=precision), Progress.of(_Quiet())) as session:
        opened = time.process_time()
        view = session.features.view(0, window)
        row = [precision, f"{opened - start:.1f}", f"{time.process_time() - opened:.1f}"]
        pixels = np.random.default_rng(0).permutation(LabelledPhotos("view", [], labels).random_points(100, 0))
        labelled = LabelledPixels(pixels, labels[tuple(pixels.T)].astype(np.int64), np.arange(len(pixels)))
        examples = session.features.examples(labelled)[0]
        fit = InteractiveFit(session.task(read_legend(legend), INTERACTIVE), session.features.pool)
        for last in (50, 500):
            seconds = []
            for count in range(last - 9, last + 1):
                start = time.process_time()
                if classifier := fit.update({number: examples[number : number + 1] for number in range(count)}):
                    view.classes(view.logits(classifier))
                seconds.append(time.process_time() - start)
            row.append(f"{1000 * np.median(seconds):.0f} ({1000 * max(seconds):.0f})")
    return row


def sheet_table(folder: Path) -> Iterator[str]:
    """Yield the time and memory of the command, on scene 2 mirrored to 100 megapixels with samples all over it."""
    shape = SHEET_SIDE, SHEET_SIDE
    photo = scenes.write(folder / "sheet.tif", scenes.real(), shape)
    labels = read_band(scenes.DATA / "dubai" / "val" / "label" / "scene2.tif")
    labels = np.pad(labels, [(0, SHEET_SIDE - side) for side in labels.shape], mode="symmetric")
    data = LabelledPhotos("sheet", [photo], labels[None])
    samples = data.write_points(data.random_points(SHEET_SAMPLES // len(data.codes), 0), folder / "samples.gpkg")
    command = (
        Path(sys.executable).with_name("maptriage"),
        "teach",
        photo,
        "--samples",
        samples,
        "--out",
        folder / "model",
    )
    run, usage = processes.run(*command), resource.getrusage(resource.RUSAGE_CHILDREN)
    row = f"{run.seconds:.0f}", f"{usage.ru_utime + usage.ru_stime:.0f}", f"{run.gigabytes:.2f}"
    yield from table(("Seconds", "CPU seconds", "Peak memory, GB"), row)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one protocol, and print its Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("protocol", nargs="?", default="points", choices=("points", "clicks", "view", "sheet"))
    parser.add_argument("photos", nargs="*", help=f"Any of {', '.join(CROPS)} and {FLAIR}. Never tune on 5 and 6.")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args(arguments)
    scenes.require_data(parser)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        chosen = (LabelledPhotos.load(name, folder) for name in options.photos or ["scene2"])
        if options.protocol == "sheet":
            lines = sheet_table(folder)
        elif options.protocol == "view":
            header = ["Precision", "Opening, CPU s", "Features, CPU s", "Click 50, CPU ms", "Click 500, CPU ms"]
            lines = table(header, *(view_row(precision) for precision in ("bf16", "fp32")))
        elif options.protocol == "points":
            header = [
                "Photos",
                "mIoU (range)",
                "Forest",
                "mIoU of common classes",
                "Forest",
                "Accuracy",
                "1 − mean risk",
            ]
            lines = table(header, *(points_row(data, options.seeds, folder) for data in chosen))
        else:
            header = ["Photo", "25 clicks", "50 clicks", "Then teach", "Worst loss after 20", "CPU ms a click (most)"]
            lines = table(header, *(clicks_row(data, options.seeds, folder) for data in chosen))
        print("\n".join(lines))


if __name__ == "__main__":
    main()
