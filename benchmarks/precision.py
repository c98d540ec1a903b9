"""``make benchmark-precision``: how far bf16 and int8 are from fp32, for the starter model on Dubai."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from maptriage.engine import queue, segment
from maptriage.engine.options import MEASURES

from . import scenes, scoring
from .markdown import table


@dataclass(frozen=True)
class Agreement:
    """How a precision compares with fp32.

    Attributes:
        pixels: The share of pixels with the same class, over all photos.
        least_pixels: That share in the photo where it is lowest.
        found: The share of the errors in the first fifth of the queue, minus that in fp32.
        aurocs: Each measure's AUROC minus its AUROC in fp32.
    """

    pixels: float
    least_pixels: float
    found: float
    aurocs: dict[str, float]


def measure(partition: Path, out: Path, precisions: Sequence[str]) -> dict[str, Agreement]:
    """Map and rank the photos in the folder ``partition`` in fp32 and in ``precisions``, and compare the results."""
    exact, exact_found, exact_aurocs = _scores(partition, out, "fp32")
    agreements = {}
    for precision in precisions:
        maps, found, aurocs = _scores(partition, out, precision)
        same = [(ours == theirs).ravel() for ours, theirs in zip(maps, exact)]
        shares = float(np.concatenate(same).mean()), min(float(each.mean()) for each in same)
        agreements[precision] = Agreement(*shares, found - exact_found, dict(zip(MEASURES, aurocs - exact_aurocs)))
    return agreements


def _scores(partition: Path, out: Path, precision: str) -> tuple[list[np.ndarray], float, np.ndarray]:
    """Return the maps in one precision, the errors found at 20% of the area, and each measure's AUROC."""
    photos = sorted((partition / "image").glob("*.tif"))
    labels = [scoring.band(partition / "label" / photo.name) for photo in photos]
    sheets = segment(photos, out / precision, precision=precision, device="cpu").sheets
    maps = [scoring.band(sheet.classes) for sheet in sheets]
    wrong = [(codes != label) & (label != scoring.UNLABELLED) for codes, label in zip(maps, labels)]
    ranked = queue([sheet.classes for sheet in sheets], out / precision / "queue.gpkg", audit=0).queue
    units = scoring.units_in_order(ranked, {sheet.classes.name: mask for sheet, mask in zip(sheets, wrong)})
    values = (scoring.pooled([scoring.band(x.uncertainty, name) for x in sheets], labels) for name in MEASURES)
    return maps, scoring.captured(*units), np.array([scoring.auroc(scoring.pooled(wrong, labels), x) for x in values])


def report(agreements: dict[str, Agreement]) -> Iterator[str]:
    """Yield the comparison as lines of Markdown."""
    rows = [
        [name, f"{x.pixels:.2%}", f"{x.least_pixels:.2%}", *map("{:+.4f}".format, (x.found, *x.aurocs.values()))]
        for name, x in agreements.items()
    ]
    yield from table(["Precision", "Same class", "In the worst photo", "Errors found at 20%", *MEASURES], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partition", choices=("val", "test"), default="test", help="tune on val only")
    parser.add_argument("--only", nargs="+", choices=("bf16", "int8"), default=["bf16", "int8"])
    arguments = parser.parse_args()
    scenes.require_data(parser)
    with tempfile.TemporaryDirectory() as folder:
        print("\n".join(report(measure(scenes.DATA / "dubai" / arguments.partition, Path(folder), arguments.only))))
