"""``make benchmark-precision``: how far the default precision is from fp32, for the starter model on Dubai."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from maptriage.engine import segment
from maptriage.engine.options import MEASURES

from . import scenes, scoring
from .markdown import table


@dataclass(frozen=True)
class Agreement:
    """How the default precision compares with fp32.

    ``pixels`` is the share of pixels with the same class. ``aurocs`` has each measure's AUROC minus its AUROC in fp32.
    """

    pixels: float
    aurocs: dict[str, float]


def measure(partition: Path, out: Path) -> Agreement:
    """Segment the photos in the folder ``partition`` in both precisions, and compare the results."""
    photos = sorted((partition / "image").glob("*.tif"))
    labels = [scoring.band(partition / "label" / photo.name) for photo in photos]
    reference, classes, aurocs = scoring.pooled(labels, labels), [], []
    for precision in ("auto", "fp32"):
        sheets = segment(photos, out / precision, precision=precision).sheets
        maps = [scoring.band(sheet.classes) for sheet in sheets]
        wrong = scoring.pooled(maps, labels) != reference
        values = (scoring.pooled([scoring.band(x.uncertainty, name) for x in sheets], labels) for name in MEASURES)
        aurocs.append(np.array([scoring.auroc(wrong, each) for each in values]))
        classes.append(np.concatenate([codes.ravel() for codes in maps]))
    return Agreement(float(np.mean(classes[0] == classes[1])), dict(zip(MEASURES, aurocs[0] - aurocs[1])))


def report(found: Agreement) -> Iterator[str]:
    """Yield the comparison as lines of Markdown."""
    yield from table(
        ["Same class", *found.aurocs], [f"{found.pixels:.2%}", *map("{:+.5f}".format, found.aurocs.values())]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partition", choices=("val", "test"), default="test", help="tune on val only")
    scenes.require_data(parser)
    with tempfile.TemporaryDirectory() as folder:
        print("\n".join(report(measure(scenes.DATA / "dubai" / parser.parse_args().partition, Path(folder)))))
