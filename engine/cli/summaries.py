"""The lines of text that each command prints about its result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..auditing.accuracy import Accuracy
    from ..auditing.estimators import Estimate
    from ..jobs.apply import ApplyResult
    from ..jobs.audit import AuditResult
    from ..jobs.bundle import BundleResult
    from ..jobs.calibrate import CalibrateResult
    from ..jobs.check import CheckResult
    from ..jobs.evaluate import EvaluateResult
    from ..jobs.import_model import ImportResult
    from ..jobs.run import RunResult
    from ..jobs.segment import SegmentResult
    from ..jobs.simulate import SimulateResult
    from ..jobs.split import SplitResult
    from ..jobs.teach import TeachResult
    from ..jobs.train import TrainResult
    from ..queues.building import QueueResult
    from ..reporting.result import ReportResult
    from ..team.changes import LeadChange


def _outcome(path: Path, skipped: bool) -> str:
    return f"Kept {path} (up to date)" if skipped else f"Wrote {path}"


def of_segment(result: SegmentResult) -> Iterator[str]:
    """Yield a line for each raster, and one that names the photos that failed."""
    for sheet in result.sheets:
        for path in filter(None, (sheet.classes, sheet.runner_up, sheet.uncertainty, sheet.probabilities)):
            yield _outcome(path, sheet.skipped)
    if result.failed:
        names = ", ".join(failure.image.name for failure in result.failed)
        yield f"{len(result.failed)} of {len(result.failed) + len(result.sheets)} photos failed: {names}"


def of_teach(result: TeachResult) -> Iterator[str]:
    """Yield the model's path, and a table of each class's samples and cross-validated scores."""
    yield _outcome(result.model, result.skipped)
    yield "Scores from spatial cross-validation on the samples. This is no audit: only a random sample measures a map."
    yield "Samples  Precision  Recall    F1  Class"
    for score in result.classes:
        precision, recall, f1 = ("-" if x is None else f"{x:.2f}" for x in (score.precision, score.recall, score.f1))
        note = " (needs more samples)" if score.needs_samples else ""
        yield f"{score.samples:>7}  {precision:>9}  {recall:>6}  {f1:>4}  {score.name}{note}"


def of_queue(result: QueueResult | CheckResult) -> Iterator[str]:
    """Yield the queue's path and size, and the share of pixels that are expected to be wrong."""
    yield _outcome(result.queue, result.skipped)
    line = f"Units: {result.units:,}, covering {result.pixels:,} pixels. Audit points: {result.audit_points:,}."
    if result.expected_errors is not None:
        line += f" The model expects {result.expected_errors / result.pixels:.1%} of the pixels to be wrong."
    yield line
    if carried := result.carried:
        yield f"Carried over from {carried.source}:"
        for label, kept, left in (
            ("Corrections", carried.corrections, carried.corrections_left),
            ("Verdicts", carried.verdicts, carried.verdicts_left),
            ("Audit answers", carried.answers, carried.answers_left),
        ):
            yield f"  {label}: {kept:,} of {kept + left:,}."
        yield f"  Assignments: {carried.assignments}."
        if carried.damaged_journals:
            yield f"  Read only in part: {', '.join(path.name for path in carried.damaged_journals)}."


def of_run(result: RunResult) -> Iterator[str]:
    """Yield the lines of ``segment``, then those of ``queue``."""
    yield from of_segment(result)
    yield from of_queue(result)


def of_check(result: CheckResult) -> Iterator[str]:
    """Yield the lines of ``queue``, and the layer of the suspected changes with their number."""
    queue, _, *carried = of_queue(result)
    yield queue
    yield _outcome(result.changes, result.skipped)
    yield f"Suspected changes: {result.suspected:,}. Audit points: {result.audit_points:,}."
    yield from carried


def of_audit(result: AuditResult) -> Iterator[str]:
    """Yield the number of added points, and the sheets that got them."""
    yield f"Audit points added: {result.added:,}. The audit now has {result.points:,}."
    if len(result.sheets) > 1:
        yield "By sheet: " + ", ".join(f"{name} {count:,}" for name, count in result.sheets.items()) + "."


def of_lead_change(result: LeadChange) -> Iterator[str]:
    """Yield what ``reassign`` or ``reopen`` did or took back, and who got the items."""
    items = f"Units: {result.units:,}. Audit points: {result.points:,}."
    if result.taken_back:
        yield f"Took back a change that {result.lead} made. {items}"
        return
    if result.kind == "reopening":
        yield f"Reopened the work of {result.reviewer}. {items} Corrections that left the map: {result.corrections:,}."
    else:
        yield f"Moved open items. {items}"
    if result.to:
        yield "Given to: " + ", ".join(f"{name} {count:,}" for name, count in result.to.items()) + "."


def of_apply(result: ApplyResult) -> Iterator[str]:
    """Yield a line for each output, the numbers of corrections and changed features, and the final check."""
    polygons, check = result.copies or filter(None, [result.polygons]), result.check.page if result.check else None
    for path in filter(None, (*result.rasters, *polygons, *result.exports, result.changes, check, result.dataset)):
        yield _outcome(path, result.skipped)
    yield f"Corrections: {result.corrections:,}, which changed {result.changed_pixels:,} pixels."
    if any(result.feature_changes.values()):
        yield "Features: " + ", ".join(f"{count:,} {kind}" for kind, count in result.feature_changes.items()) + "."
    if result.check:
        yield result.check.summary()


def _with_interval(value: Estimate | None) -> str:
    return f"{value.estimate:.1%} ({value.low:.1%} to {value.high:.1%})" if value else "unknown"


def of_report(result: ReportResult) -> Iterator[str]:
    """Yield the audit's progress, the accuracy before and after correction, and any verdict."""
    from ..reporting.summary import summarise
    from ..reporting.translation import translator

    audit = result.audit
    yield _outcome(result.page, result.skipped)
    yield f"Audit points answered: {audit.answered:,} of {audit.planned:,}."
    for label, key in (("Overall accuracy", "overall_accuracy"), ("Background omission", "background_omission")):
        before, after = getattr(result.before, key), getattr(result.after, key)
        if before or after:
            yield f"{label}: {_with_interval(before)} before correction, {_with_interval(after)} after."
    if audit.verdict:
        yield f"Against the target of {audit.target:.1%}: {audit.verdict}."
    verdicts = Counter(sheet.verdict or "no verdict" for sheet in result.sheets)
    if len(result.sheets) > 1 and audit.planned:
        yield "Sheets: " + ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items()) + "."
    if advice := summarise(result, translator("en")).advice:
        yield advice


def of_estimate(result: Accuracy) -> Iterator[str]:
    """Yield the overall accuracy, and a table of each class's accuracy and area."""
    overall = _with_interval(result.overall_accuracy)
    yield f"Overall accuracy, with its 95% interval: {overall}, from {result.answers:,} points."
    if result.overall_bounds:
        low, high = result.overall_bounds
        yield f"Unsure points, left out: {result.unsure:,}. All wrong gives {low:.1%}, and all right {high:.1%}."
    rows: list[tuple[str, ...]] = [("Class", "User's accuracy", "Producer's accuracy", "Share of the area")]
    for name, item in result.classes.items():
        rows.append((name, *map(_with_interval, (item.users_accuracy, item.producers_accuracy, item.area_share))))
    yield from _columns(rows)


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield the rows as lines of left-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()


def of_simulate(result: SimulateResult) -> Iterator[str]:
    """Yield the error capture and repair at 20% of the effort, and the simulated review's totals."""
    captured, repaired = result.capture_at_20, result.repair_at_20
    yield _outcome(result.queue, result.skipped)
    yield (
        f"At 20% of the effort, the simulated reviewer finds {captured['fixed']:.1%} of the wrong pixels (random order "
        f"{captured['random']:.1%}, oracle {captured['oracle']:.1%}) and fixes {repaired['fixed']:.1%}. In the "
        f"active-learning order, it finds {captured['learning']:.1%} and fixes {repaired['learning']:.1%}."
    )
    yield f"Units reviewed: {result.reviewed_units:,}."
    yield f"Wrong pixels fixed: {result.fixed_pixels:,} of {result.wrong_pixels:,}."
    if removed := result.removed_by_actions:
        yield (
            f"With {len(removed['current']) - 1:,} keys and clicks, a simulated reviewer removes "
            f"{removed['current'][-1]:.1%} of the wrong pixels (tools of 0.2.0 {removed['released'][-1]:.1%}, random "
            f"order {removed['random'][-1]:.1%})."
        )
        yield f"Tools: {', '.join(result.tools)}."


def of_train(result: TrainResult) -> Iterator[str]:
    """Yield the model's path and its best epoch."""
    yield _outcome(result.model, result.skipped)
    yield f"Epoch {result.best_epoch} was best, with a validation mIoU of {result.validation_miou:.3f}."


def of_calibrate(result: CalibrateResult) -> Iterator[str]:
    """Yield the model's path, its temperature, and the validation NLL before and after."""
    yield _outcome(result.model, result.skipped)
    yield (
        f"The temperature is {result.temperature:.3f}. It takes the validation NLL from {result.nll_before:.4f} "
        f"to {result.nll_after:.4f}."
    )


def of_import(result: ImportResult) -> Iterator[str]:
    """Yield the model's path, network and classes."""
    yield _outcome(result.model, result.skipped)
    network = " on ".join(filter(None, (result.architecture, result.backbone)))
    size = f", for pixels of {result.resolution:g} m" if result.resolution else ""
    passes = f"MC dropout at {result.dropout:g}" if result.dropout else "no MC passes"
    yield f"Network: {network}{size}, with {passes}. Bands: {result.bands}."
    yield f"Classes: {', '.join(result.classes)}."


def of_split(result: SplitResult) -> Iterator[str]:
    """Yield the outputs, a table of the partitions' sizes, and the reasons for dropped tiles."""
    for path in filter(None, (result.manifest, result.table, result.map, result.log)):
        yield _outcome(path, result.skipped)
    rows = [(name, f"{count:,}", f"{result.tiles[name]:,}") for name, count in result.sheets.items()]
    yield from _columns([("Partition", "Sheets", "Tiles"), *rows])
    if result.dropped:
        yield "Dropped: " + ", ".join(f"{count:,} for {reason}" for reason, count in result.dropped.items()) + "."


def of_bundle(result: BundleResult) -> Iterator[str]:
    """Yield the bundle's path, and what it holds."""
    yield _outcome(result.bundle, False)
    models = ", ".join(result.models) or "none"
    yield f"It is for {result.system}, has the {result.build} build of torch, and takes {result.megabytes:,} MB."
    yield f"Downloaded models in it: {models}."


def of_evaluate(result: EvaluateResult) -> Iterator[str]:
    """Yield the outputs, and a table of each model's main metrics."""
    for path in (result.page, result.metrics):
        yield _outcome(path, result.skipped)
    rows = [["Model", "mIoU", "Accuracy", "ECE", "Calibrated ECE", "AUROC of risk"]]
    for model in result.models:
        values = (
            *(model[key] for key in ("miou_all", "overall_accuracy", "ece", "ece_calibrated")),
            model["auroc"]["risk"],
        )
        rows.append([model["name"], *("-" if value is None else f"{value:.4f}" for value in values)])
    yield from _columns(rows)
