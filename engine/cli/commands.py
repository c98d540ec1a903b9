"""The Typer commands, one for each job. A job's libraries load only when it runs, so ``--help`` is instant.

The commands' docstrings are their help texts.
"""

from __future__ import annotations

from typing import Annotated, Any

import typer

from ... import __version__, engine
from ..options import (
    ApplyOptions,
    AuditOptions,
    BundleOptions,
    CalibrateOptions,
    CheckOptions,
    EvaluateOptions,
    ImportOptions,
    MapQueueOptions,
    QueueOptions,
    ReassignOptions,
    ReopenOptions,
    ReportOptions,
    SegmentOptions,
    SimulateOptions,
    SplitOptions,
    TeachOptions,
    TextOptions,
    TrainOptions,
)
from . import summaries
from .console import execute
from .flags import with_flags

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _path(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


Images = Annotated[list[str], typer.Argument(metavar="IMAGE", help="Orthophotos: GeoTIFF, PNG, JPEG or VRT.")]
Folder = Annotated[str, _path("DIR", "The folder for the results.")]
Dataset = Annotated[
    str, typer.Argument(metavar="DATASET", help="A folder of {train,val,test}/{image,label}/, or a manifest.")
]
Queue = Annotated[str, typer.Argument(metavar="QUEUE", help="A queue, with its journals beside it.")]
Moved = Annotated[list[str] | None, _path("FILE", "A class raster that has moved. Repeatable.")]
Photos = Annotated[list[str] | None, _path("FILE", "The photo of each class raster, in order. Repeatable.")]
NewModel = Annotated[str, _path("MODEL", "The model folder to write.")]


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"MapTriage {__version__}")
        raise typer.Exit


@app.callback()
def maptriage(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_version)] = False,
) -> None:
    """Find where a land-cover map is probably wrong, and rank those places for review."""


@app.command()
@with_flags(SegmentOptions, QueueOptions)
def run(images: Images, out: Folder, **options: Any) -> int:
    """Segment photos, then rank the map and draw its audit in DIR/queue.gpkg."""
    return execute(engine.run, summaries.of_run, images, out, **options)


@app.command()
@with_flags(SegmentOptions)
def segment(images: Images, out: Folder, **options: Any) -> int:
    """Write each photo's class, runner-up and uncertainty rasters."""
    return execute(engine.segment, summaries.of_segment, images, out, **options)


@app.command()
@with_flags(TeachOptions)
def teach(
    images: Images,
    samples: Annotated[list[str], _path("FILE", "Points, lines or polygons, a class raster, or a queue. Repeatable.")],
    out: NewModel,
    legend: Annotated[str | None, _path("FILE", "A legend file, or aihub. Default: the samples' values.")] = None,
    model: Annotated[str | None, _path("BASE", "A model to build on, or a taught model to go on teaching.")] = None,
    **options: Any,
) -> int:
    """Teach a model your own legend from a few samples."""
    return execute(engine.teach, summaries.of_teach, images, samples, out, legend=legend, model=model, **options)


@app.command()
@with_flags(MapQueueOptions)
def queue(
    out: Annotated[str, _path("FILE", "The GeoPackage to write.")],
    classes: Annotated[list[str] | None, typer.Argument(metavar="CLASSES", help="Class rasters or polygons.")] = None,
    uncertainty: Annotated[list[str] | None, _path("FILE", "An uncertainty raster that has moved. Repeatable.")] = None,
    image: Photos = None,
    legend: Annotated[str | None, _path("FILE", "A legend CSV, for third-party class rasters.")] = None,
    probability_raster: Annotated[list[str] | None, _path("FILE", "Any model's probabilities. Repeatable.")] = None,
    legend_map: Annotated[str | None, _path("FILE", "A CSV that pairs the map's classes with the model's.")] = None,
    confidence: Annotated[list[str] | None, _path("FILE", "The confidence in the mapped class. Repeatable.")] = None,
    **options: Any,
) -> int:
    """Rank the units of one or many class rasters for review, and draw the audit."""
    files: dict[str, Any] = {"uncertainty": uncertainty, "image": image, "legend": legend, "confidence": confidence}
    if probability_raster or legend_map:
        files.update(probability_raster=probability_raster, legend_map=legend_map)
    return execute(engine.queue, summaries.of_queue, classes or [], out, **files, **options)


@app.command()
@with_flags(CheckOptions)
def check(
    maps: Annotated[list[str], typer.Argument(metavar="MAP", help="Polygons or class rasters, in any legend.")],
    image: Annotated[list[str], _path("PHOTO", "A photo of the map's ground. Several may follow one another.")],
    out: Folder,
    legend: Annotated[str | None, _path("FILE", "A legend file. Default: the map's style, or its values.")] = None,
    model: Annotated[str | None, _path("MODEL", "A model whose opinion is added, or starter.")] = None,
    legend_map: Annotated[str | None, _path("FILE", "A CSV that pairs the map's classes with the model's.")] = None,
    **options: Any,
) -> int:
    """Find where a photo contradicts an existing map, and queue those places in DIR/queue.gpkg. No model is needed."""
    options.update(legend=legend, model=model, legend_map=legend_map)
    return execute(engine.check, summaries.of_check, maps, image, out, **options)


@app.command()
@with_flags(ApplyOptions)
def apply(queue: Queue, out: Folder, classes: Moved = None, image: Photos = None, **options: Any) -> int:
    """Write the corrected map as rasters and polygons, with a layer of the changes."""
    return execute(engine.apply, summaries.of_apply, queue, out, classes=classes, image=image, **options)


@app.command()
@with_flags(ReportOptions)
def report(queue: Queue, out: Folder, classes: Moved = None, **options: Any) -> int:
    """State the map's accuracy and areas from the audit, before and after correction."""
    return execute(engine.report, summaries.of_report, queue, out, classes=classes, **options)


@app.command()
@with_flags(AuditOptions)
def audit(queue: Queue, classes: Moved = None, **options: Any) -> int:
    """Add points to a queue's audit, for the whole map or for some sheets."""
    return execute(engine.audit, summaries.of_audit, queue, classes=classes, **options)


@app.command()
@with_flags(ReassignOptions)
def reassign(queue: Queue, **options: Any) -> int:
    """Move open items of a review to other people."""
    return execute(engine.reassign, summaries.of_lead_change, queue, **options)


@app.command()
@with_flags(ReopenOptions)
def reopen(queue: Queue, **options: Any) -> int:
    """Open one reviewer's decided items again. Nothing is deleted."""
    return execute(engine.reopen, summaries.of_lead_change, queue, **options)


@app.command()
@with_flags(TextOptions)
def estimate(
    sample: Annotated[str, typer.Argument(metavar="SAMPLE", help="A CSV with mapped, reference and perhaps stratum.")],
    strata: Annotated[str, _path("FILE", "A CSV with stratum and pixels.")],
    **options: Any,
) -> int:
    """Estimate accuracy and areas from any stratified random sample."""
    return execute(engine.estimate, summaries.of_estimate, sample, strata, **options)


@app.command()
@with_flags(SimulateOptions)
def simulate(
    queue: Queue,
    reference: Annotated[list[str], _path("LABELS...", "A label raster for each class raster.")],
    out: Folder,
    classes: Moved = None,
    **options: Any,
) -> int:
    """Let a simulated reviewer answer a copy of a queue from reference labels."""
    return execute(engine.simulate, summaries.of_simulate, queue, reference, out, classes=classes, **options)


@app.command()
@with_flags(SplitOptions)
def split(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="A folder with image/ and label/, or a manifest.")],
    out: Annotated[str, _path("FILE", "The manifest to write, a CSV.")],
    legend: Annotated[str | None, _path("FILE", "A legend CSV, or aihub, to check the labels against.")] = None,
    **options: Any,
) -> int:
    """Assign whole map sheets to train, val and test, within each region."""
    return execute(engine.split, summaries.of_split, dataset, out, legend=legend, **options)


@app.command()
@with_flags(TrainOptions)
def train(
    dataset: Dataset,
    legend: Annotated[str, _path("FILE", "A CSV with the columns code and name, or aihub for the paper's.")],
    out: NewModel,
    **options: Any,
) -> int:
    """Train a model on labelled photos."""
    return execute(engine.train, summaries.of_train, dataset, legend, out, **options)


@app.command()
@with_flags(CalibrateOptions)
def calibrate(
    dataset: Dataset, model: Annotated[str, _path("MODEL", "The model to calibrate.")], out: NewModel, **options: Any
) -> int:
    """Fit a model's temperature on the validation partition."""
    return execute(engine.calibrate, summaries.of_calibrate, dataset, model, out, **options)


@app.command()
@with_flags(EvaluateOptions)
def evaluate(
    dataset: Dataset,
    out: Folder,
    model: Annotated[list[str] | None, _path("MODEL", "A model folder. Repeatable. Default: the starter.")] = None,
    predictions: Annotated[list[str] | None, _path("DIR", "A folder of probability rasters. Repeatable.")] = None,
    legend: Annotated[str | None, _path("FILE", "A legend CSV, or aihub, for predictions that carry none.")] = None,
    **options: Any,
) -> int:
    """Score models on the test partition, and write the paper's tables and figures."""
    sources: dict[str, Any] = {"model": model, "predictions": predictions, "legend": legend}
    return execute(engine.evaluate, summaries.of_evaluate, dataset, out, **sources, **options)


@app.command()
@with_flags(ImportOptions)
def import_model(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A folder, hub id, state dict or ONNX file.")],
    out: NewModel,
    legend: Annotated[str | None, _path("FILE", "A legend CSV, a class_mappings.json, or aihub.")] = None,
    **options: Any,
) -> int:
    """Turn a model that another library saved into a model folder."""
    return execute(engine.import_model, summaries.of_import, source, out, legend=legend, **options)


@app.command()
@with_flags(BundleOptions)
def bundle(out: Annotated[str, _path("FILE", "The zip file to write.")], **options: Any) -> int:
    """Download a Python, the engine's packages and its models into one file, for computers with no network."""
    return execute(engine.bundle, summaries.of_bundle, out, **options)


@app.command()
@with_flags()
def doctor(**options: Any) -> int:
    """Report the versions and the device, and run a small inference as a self-test."""
    return execute(engine.doctor, lambda result: result.report.splitlines(), **options)
