"""The ``evaluate`` job: scores models or stored predictions against the reference labels of a dataset."""

from __future__ import annotations

import json
import os
import platform
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import rasterio

from ... import __version__
from ..datasets.index import DatasetIndex
from ..datasets.summary import partition_rows
from ..datasets.tiles import Tile
from ..errors import MapTriageError
from ..evaluation.bootstrap import Replicates, between_models, resample
from ..evaluation.eval_set import Cell, EvalSet, build_eval_set
from ..evaluation.fit_temperature import fitted_temperature
from ..evaluation.metrics_json import model_metrics, to_json_value
from ..evaluation.page import METRICS, PAGE, write_report
from ..evaluation.prediction_source import PredictionSource, compare_names, file_hash
from ..evaluation.raster_source import RasterPredictions
from ..evaluation.runner import ModelRunner, finish, open_runner
from ..evaluation.scoring import Scores
from ..evaluation.variants import gains, variants_of
from ..files.atomic import folder_for_outputs, signature
from ..files.output_set import OutputSet
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..legend import Legend, find_legend
from ..options import EvaluateOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from .segment import resolve_model_path
from .signatures import takes_options

FORMAT_VERSION = 1
MAX_SOURCES = 12
_HEADLINE = ("name", "miou_all", "miou_gt_fg", "overall_accuracy", "kappa", "ece", "ece_calibrated", "auroc")
_LIBRARIES = ("numpy", "scipy", "rasterio", "torch", "segmentation-models-pytorch", "transformers")


@dataclass(frozen=True)
class EvaluateResult:
    """The files that ``evaluate`` wrote, and each model's main metrics.

    Attributes:
        page: The HTML report. Its tables are beside it as CSV files, and its figures as SVG files.
        metrics: The file ``metrics.json``, with all the results and the settings.
        models: A dictionary for each scored model, variant and folder of predictions. Its keys are as in
            ``metrics.json``: ``name``, ``miou_all``, ``miou_gt_fg``, ``overall_accuracy``, ``kappa``, ``ece``,
            ``ece_calibrated``, and ``auroc``, which has a value for each uncertainty measure. An undefined metric is
            None.
        skipped: Whether the same evaluation was already there, so that nothing was scored.
    """

    page: Path
    metrics: Path
    models: list[dict[str, Any]]
    skipped: bool


@takes_options(EvaluateOptions)
def evaluate(
    dataset: AnyPath,
    out: AnyPath,
    *,
    model: AnyPaths | None = None,
    predictions: AnyPaths | None = None,
    legend: AnyPath | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> EvaluateResult:
    """Score models or stored predictions on a labelled dataset, and write a report.

    The report covers accuracy, calibration, error detection and the errors that each review policy finds, with
    bootstrap intervals. A model without a temperature gets one fitted on the ``val`` partition, if there is one. If
    neither ``model`` nor ``predictions`` is given, the starter model is scored.

    Args:
        dataset: A dataset folder or a manifest. Its ``test`` partition is scored by default, and a dataset without
            partitions is scored whole.
        out: The folder for the report, ``metrics.json``, the tables and the figures.
        model: One model or several, each of which is scored separately.
        predictions: One folder or several, each with a probability raster for every tile, named after the tile.
        legend: A legend file, or the name of a built-in legend. By default, the first legend that a model or a
            prediction carries is used, else a ``legend.csv`` or ``classes.csv`` beside the predictions or the
            dataset.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The paths of the report and of ``metrics.json``, and each model's main metrics.

    Raises:
        MapTriageError: An input or an option is invalid, the legends disagree, or ``out`` holds a different
            evaluation and ``overwrite`` is not set.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, progress, folder = EvaluateOptions(**options), Progress.of(feedback).unrepeated(), absolute(out)
    models = [os.fspath(given) for given in ([model] if isinstance(model, (str, os.PathLike)) else model or ())]
    stored = path_list(predictions)
    variants = variants_of(
        list(map(resolve_model_path, models)) if settings.scheduler else models, not (models or stored), settings
    )
    if len(variants) + len(stored) > MAX_SOURCES:
        raise MapTriageError("too_many_models", limit=MAX_SOURCES)
    photos = bool(variants)
    with gdal_settings(), folder_for_outputs(folder), ExitStack() as runner_scope:
        checking = progress.part(0, 0.05, "Checking the dataset")
        dataset_index = DatasetIndex.read(absolute(dataset), settings, checking.part(0, 0)).with_default_partition(
            settings.partition
        )
        dataset_index = dataset_index if photos else dataset_index.photos_optional()
        tiles = dataset_index.partition(settings.partition, photos)
        shared = [*path_list(models), *stored, *(path for x in tiles for path in (x.image, x.label) if path)]
        runner = runner_scope.enter_context(open_runner(variants, settings, shared, progress))
        sources = _with_unique_names([*runner.sources, *(RasterPredictions(place, tiles) for place in stored)])
        classes = _choose_legend(legend, sources, dataset_index.path, settings.encoding, progress)
        hashes = []
        for source, part in checking.part(0, 0.5).shares(sources):
            hashes.append(source.prepare(tiles, classes, part))
        eval_set = build_eval_set(dataset_index, tiles, classes, settings, checking.part(0.5, 1))
        fitting = _tiles_to_fit_on(sources, dataset_index, settings, photos)
        header = _header(dataset_index, eval_set, settings, fitting)
        fitted_on = [source.digest(validation) for source, validation in fitting.items()]
        wanted = signature(header, hashes, fitted_on, [source.name for source in sources])
        # These two are added after hashing. The sources' names already put them in the signature, and a stored result
        # without them still matches.
        header["settings"].update(flips=settings.flips, ensemble=settings.ensemble)
        outputs = OutputSet(folder, "evaluate", wanted, settings.overwrite, [dataset_index.path, *path_list(legend)])
        if not outputs.finished:
            with outputs.staged([folder / PAGE, folder / METRICS]) as stage:
                entries, replicates, examples = [], {}, {}
                for (source, digest), part in progress.part(0.05, 0.95).shares(list(zip(sources, hashes))):
                    entry, figures, example = _score(runner, source, eval_set, fitting.get(source, []), part)
                    entries.append({"name": source.name, "hash": digest, **entry})
                    replicates[source.name], examples[source.name] = figures, example
                runner_scope.close()
                if len({entry["pixels"] for entry in entries}) > 1:
                    progress.warn(MapTriageError("unequal_coverage"))
                pairs, gained = between_models(replicates), gains(variants, entries, replicates)
                metrics = to_json_value({**header, "models": entries, "model_differences": pairs, "variants": gained})
                progress.part(0.95, 1, "Writing the report").report(0)
                (stage / METRICS).write_text(json.dumps(metrics, indent=1, allow_nan=False), encoding="utf-8")
                write_report(stage, metrics, dataset_index, eval_set, examples)
                outputs.facts["models"] = [{key: entry[key] for key in _HEADLINE} for entry in metrics["models"]]
    progress.finish()
    return EvaluateResult(folder / PAGE, folder / METRICS, outputs.facts["models"], outputs.finished)


def _with_unique_names(sources: list[PredictionSource]) -> list[PredictionSource]:
    """Rename the sources that share a name, by adding the parent folder and then, if necessary, a number."""
    for pattern in ("{parent}/{name}", "{name} ({number})"):
        uses = Counter(source.name for source in sources)
        for number, source in enumerate(sources, 1):
            if uses[source.name] > 1:
                source.name = pattern.format(parent=source.path.parent.name, name=source.name, number=number)
    return sources


def _choose_legend(
    given: AnyPath | None, sources: Sequence[PredictionSource], dataset: Path, encoding: str, progress: Progress
) -> Legend:
    """Return the evaluation's legend, after checking that every source agrees with it.

    It is the given legend, else the first that a source carries, else a file beside the predictions or the dataset.
    """
    folders = (sources[0].path, dataset if dataset.is_dir() else dataset.parent)
    legend_files = [
        path for folder in folders for name in ("legend.csv", "classes.csv") if (path := folder / name).is_file()
    ]
    source_legends = [source.legend for source in sources if source.legend]
    if given is None and not source_legends and not legend_files:
        raise MapTriageError("no_legend", path=sources[0].path)
    legend = (
        source_legends[0]
        if given is None and source_legends
        else find_legend(legend_files[0] if given is None else given, encoding)
    )
    labels_legend = legend
    if given is None and legend_files:
        with suppress(MapTriageError):
            labels_legend = find_legend(legend_files[-1], encoding)
    for source in sources:
        source.class_order(legend)
        compare_names(source, labels_legend, progress)
    return legend


def _tiles_to_fit_on(
    sources: Sequence[PredictionSource], dataset_index: DatasetIndex, options: EvaluateOptions, photos: bool
) -> dict[PredictionSource, list[Tile]]:
    """Return the validation tiles for each source whose temperature has to be fitted."""
    tiles = [tile for tile in dataset_index.tiles if tile.partition == "val"]
    fitting = {}
    for source in sources:
        if options.refit_temperature or (not source.temperature and tiles and source.covers(tiles)):
            fitting[source] = dataset_index.partition("val", photos)
    return fitting


def _header(
    dataset_index: DatasetIndex,
    eval_set: EvalSet,
    options: EvaluateOptions,
    fitting: dict[PredictionSource, list[Tile]],
) -> dict[str, Any]:
    """Return all of ``metrics.json`` except the results.

    A dataset folder has no manifest, so its ``manifest_hash`` is the hash of the list of its tiles.
    """
    listing = [[tile.name, tile.sheet, tile.region, tile.partition] for tile in dataset_index.tiles]
    files = {path for tiles in fitting.values() for tile in tiles for path in (tile.image, tile.label) if path}
    kilometres = list(eval_set.distances.values())
    sheets = {tile.sheet for tile in eval_set.tiles}
    versions = {"maptriage": __version__, "python": platform.python_version(), "gdal": rasterio.__gdal_version__}
    settings = options.without("overwrite", "scheduler", "flips", "ensemble")
    return dict(
        to_json_value(
            {
                "format_version": FORMAT_VERSION,
                "versions": {**versions, **{name: version(name) for name in _LIBRARIES}},
                "settings": {**settings, "labels": options.labels and Path(options.labels).name},
                "legend": eval_set.legend.to_json(),
                "dataset": {
                    "name": dataset_index.path.name,
                    "manifest_hash": signature(listing)
                    if dataset_index.path.is_dir()
                    else file_hash(dataset_index.path),
                    "content_hash": eval_set.hash,
                    "validation_hash": signature(sorted(file_hash(x) for x in files if x.is_file())) if files else None,
                    "tiles": len(eval_set.tiles),
                    "sheets": len(sheets),
                    "partitions": partition_rows(dataset_index.tiles),
                    "km_to_training": eval_set.distances,
                    "median_km_to_training": np.median(kilometres) if kilometres else None,
                    "far_sheets": len({tile.sheet for tile, far in zip(eval_set.tiles, eval_set.far) if far}),
                },
                "bootstrap": {
                    "unit": eval_set.bootstrap_unit,
                    "units": eval_set.group_count,
                    "replicates": options.replicates,
                },
            }
        )
    )


def _score(
    runner: ModelRunner, source: PredictionSource, eval_set: EvalSet, validation: list[Tile], progress: Progress
) -> tuple[dict[str, Any], dict[str, Replicates], dict[Cell, tuple[np.ndarray, np.ndarray]]]:
    """Score one source, after fitting its temperature if ``validation`` has tiles.

    Returns its entry in ``metrics.json``, its bootstrap replicates, and its classes and risk in the example cells.
    """
    options, subject = runner.options, source.name if source.metadata.get("members", 1) > 1 else source.path
    origin, start = "model" if source.temperature else None, 0.0
    if validation:
        start = 0.9 * len(validation) / (len(validation) + len(eval_set.tiles))
        fitting = progress.part(0, start, f"Fitting the temperature of {source.name}")
        source.temperature = fitted_temperature(runner, source, validation, eval_set, fitting)
        origin = "validation"
    elif origin is None:
        progress.warn(MapTriageError("no_temperature", path=subject))
    scores = Scores(source, eval_set, options)
    if scores.review_measure != options.measure:
        progress.warn(MapTriageError("measure_replaced", path=subject, measure=options.measure, other=scores.entropy))
    scores.run(runner, progress.part(start, 0.9, f"Scoring {source.name}"))
    unmapped = 1 - scores.pooled.confusion.sum() / eval_set.labelled
    if unmapped > 0.001:
        progress.warn(MapTriageError("unmapped_labels", path=subject, share=f"{unmapped:.1%}"))
    large, small = (collector.tiles() for collector in scores.collectors)
    replicates = resample(scores, small, progress.part(0.9, 0.98, f"Resampling {source.name}"))
    entry = {
        **source.metadata,
        "temperature": source.temperature,
        "temperature_from": origin,
        "unmapped_share": unmapped,
        **model_metrics(scores, large, small, replicates),
        "timing": finish(source, eval_set.tiles[0], progress.part(0.98, 1, f"Scoring {source.name}")),
    }
    return entry, replicates, scores.examples
