"""``make benchmark-variants``: what flips and an ensemble gain and cost on the Dubai test scenes."""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Iterator
from typing import Any

from maptriage.engine import evaluate

from .held_out import models
from .markdown import table
from .scenes import DATA, require_data


def row(name: str, **options: Any) -> list[str]:
    """Evaluate one variant, and return its gains and its time ratio as a row of the table."""
    with tempfile.TemporaryDirectory() as folder:
        result = evaluate(DATA / "dubai", folder, **options)
        (found,) = json.loads(result.metrics.read_text(encoding="utf-8"))["variants"]
    gains = ("{estimate:+.3f} ({low:+.3f} to {high:+.3f})".format(**gain) for gain in found["gains"].values())
    return [name, *gains, f"{found['time_ratio']:.1f}"]


def report() -> Iterator[str]:
    """Yield the lines of the table in Markdown."""
    rows = row("The starter with flips", flips=True), row("Two models", model=models(), ensemble=True)
    yield from table(["Variant", "mIoU", "AUROC of `risk`", "Errors found at 20%", "Time ratio"], *rows)


if __name__ == "__main__":
    require_data(argparse.ArgumentParser(description=__doc__))
    print("\n".join(report()))
