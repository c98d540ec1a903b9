"""Each job's result in a few lines."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..inference.job import SegmentResult
    from ..pipeline import RunResult
    from ..queues.job import QueueResult
    from ..training.calibration import CalibrateResult
    from ..training.job import TrainResult


def _outcome(path: Path, skipped: bool) -> str:
    return f"Kept {path} (up to date)" if skipped else f"Wrote {path}"


def of_segment(result: SegmentResult) -> Iterator[str]:
    for sheet in result.sheets:
        for path in filter(None, (sheet.classes, sheet.runner_up, sheet.uncertainty, sheet.probabilities)):
            yield _outcome(path, sheet.skipped)
    if result.failed:
        names = ", ".join(failure.image.name for failure in result.failed)
        yield f"{len(result.failed)} of {len(result.failed) + len(result.sheets)} photos failed: {names}"


def of_queue(result: QueueResult) -> Iterator[str]:
    yield _outcome(result.queue, result.skipped)
    line = f"Units: {result.units:,}, covering {result.pixels:,} pixels."
    if result.expected_errors is not None:
        line += f" The model expects {result.expected_errors / result.pixels:.1%} of these pixels to be wrong."
    yield line


def of_run(result: RunResult) -> Iterator[str]:
    yield from of_segment(result)
    yield from of_queue(result)


def of_train(result: TrainResult) -> Iterator[str]:
    yield _outcome(result.model, result.skipped)
    yield f"Epoch {result.best_epoch} was best, with a validation mIoU of {result.validation_miou:.3f}."


def of_calibrate(result: CalibrateResult) -> Iterator[str]:
    yield _outcome(result.model, result.skipped)
    yield (
        f"The temperature is {result.temperature:.3f}. It takes the validation NLL from {result.nll_before:.4f} "
        f"to {result.nll_after:.4f}."
    )
