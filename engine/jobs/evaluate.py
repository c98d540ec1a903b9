"""The ``evaluate`` job."""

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
from ..evaluation.metrics_json import model_metrics, plain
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
    """``models`` has each one's headline figures, under their names in ``metrics``."""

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
    """Score models, or folders of probability rasters, on a dataset's test partition, into the folder ``out``.

    With neither, the starter model is scored. ``legend`` is for predictions that carry none. ``options`` are the
    flags of ``maptriage evaluate``, with underscores.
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
    with gdal_settings(), folder_for_outputs(folder), ExitStack() as working:
        checking = progress.part(0, 0.05, "Checking the dataset")
        inventory = DatasetIndex.read(absolute(dataset), settings, checking.part(0, 0)).or_all(settings.partition)
        inventory = inventory if photos else inventory.photos_optional()
        tiles = inventory.partition(settings.partition, photos)
        shared = [*path_list(models), *stored, *(path for x in tiles for path in (x.image, x.label) if path)]
        bench = working.enter_context(open_runner(variants, settings, shared, progress))
        sources = _named([*bench.sources, *(RasterPredictions(place, tiles) for place in stored)])
        classes = _legend(legend, sources, inventory.path, progress)
        hashes = []
        for source, part in checking.part(0, 0.5).shares(sources):
            hashes.append(source.prepare(tiles, classes, part))
        cohort = build_eval_set(inventory, tiles, classes, settings, checking.part(0.5, 1))
        fitting = _to_fit(sources, inventory, settings, photos)
        head = _head(inventory, cohort, settings, fitting)
        fitted_on = [source.digest(validation) for source, validation in fitting.items()]
        wanted = signature(head, hashes, fitted_on, [source.name for source in sources])
        # The sources' names have these in the signature already, and a stored result without them still matches.
        head["settings"].update(flips=settings.flips, ensemble=settings.ensemble)
        bundle = OutputSet(folder, "evaluate", wanted, settings.overwrite, [inventory.path, *path_list(legend)])
        if not bundle.finished:
            with bundle.staged([folder / PAGE, folder / METRICS]) as stage:
                entries, replicates, pictures = [], {}, {}
                for (source, digest), part in progress.part(0.05, 0.95).shares(list(zip(sources, hashes))):
                    scored = _score(bench, source, cohort, fitting.get(source, []), part)
                    entries.append({"name": source.name, "hash": digest, **scored[0]})
                    replicates[source.name], pictures[source.name] = scored[1:]
                working.close()
                if len({entry["pixels"] for entry in entries}) > 1:
                    progress.warn(MapTriageError("unequal_coverage"))
                pairs, gained = between_models(replicates), gains(variants, entries, replicates)
                metrics = plain({**head, "models": entries, "model_differences": pairs, "variants": gained})
                progress.part(0.95, 1, "Writing the report").report(0)
                (stage / METRICS).write_text(json.dumps(metrics, indent=1, allow_nan=False), encoding="utf-8")
                write_report(stage, metrics, inventory, cohort, pictures)
                bundle.facts["models"] = [{key: entry[key] for key in _HEADLINE} for entry in metrics["models"]]
    progress.finish()
    return EvaluateResult(folder / PAGE, folder / METRICS, bundle.facts["models"], bundle.finished)


def _named(sources: list[PredictionSource]) -> list[PredictionSource]:
    """The sources, with names that differ."""
    for longer in ("{parent}/{name}", "{name} ({number})"):
        uses = Counter(source.name for source in sources)
        for number, source in enumerate(sources, 1):
            if uses[source.name] > 1:
                source.name = longer.format(parent=source.path.parent.name, name=source.name, number=number)
    return sources


def _legend(given: AnyPath | None, sources: Sequence[PredictionSource], dataset: Path, progress: Progress) -> Legend:
    """The given legend, else the first source's, else one that lies with the predictions or the dataset."""
    folders = (sources[0].path, dataset if dataset.is_dir() else dataset.parent)
    lying = [path for folder in folders for name in ("legend.csv", "classes.csv") if (path := folder / name).is_file()]
    carried = [source.legend for source in sources if source.legend]
    if given is None and not carried and not lying:
        raise MapTriageError("no_legend", path=sources[0].path)
    legend = carried[0] if given is None and carried else find_legend(lying[0] if given is None else given)
    meant = legend
    if given is None and lying:
        with suppress(MapTriageError):
            meant = find_legend(lying[-1])
    for source in sources:
        source.order(legend)
        compare_names(source, meant, progress)
    return legend


def _to_fit(
    sources: Sequence[PredictionSource], inventory: DatasetIndex, options: EvaluateOptions, photos: bool
) -> dict[PredictionSource, list[Tile]]:
    """The validation tiles, for each source whose temperature is fitted here."""
    tiles = [tile for tile in inventory.tiles if tile.partition == "val"]
    fitting = {}
    for source in sources:
        if options.refit_temperature or (not source.temperature and tiles and source.covers(tiles)):
            fitting[source] = inventory.partition("val", photos)
    return fitting


def _head(
    inventory: DatasetIndex, cohort: EvalSet, options: EvaluateOptions, fitting: dict[PredictionSource, list[Tile]]
) -> dict[str, Any]:
    """All of ``metrics.json`` but the results. For folders, the manifest's hash is that of the list it would hold."""
    listing = [[tile.name, tile.sheet, tile.region, tile.partition] for tile in inventory.tiles]
    files = {path for tiles in fitting.values() for tile in tiles for path in (tile.image, tile.label) if path}
    kilometres = list(cohort.distances.values())
    sheets = {tile.sheet for tile in cohort.tiles}
    versions = {"maptriage": __version__, "python": platform.python_version(), "gdal": rasterio.__gdal_version__}
    settings = options.without("overwrite", "scheduler", "flips", "ensemble")
    return dict(
        plain(
            {
                "format_version": FORMAT_VERSION,
                "versions": {**versions, **{name: version(name) for name in _LIBRARIES}},
                "settings": {**settings, "labels": options.labels and Path(options.labels).name},
                "legend": cohort.legend.to_json(),
                "dataset": {
                    "name": inventory.path.name,
                    "manifest_hash": signature(listing) if inventory.path.is_dir() else file_hash(inventory.path),
                    "content_hash": cohort.hash,
                    "validation_hash": signature(sorted(file_hash(x) for x in files if x.is_file())) if files else None,
                    "tiles": len(cohort.tiles),
                    "sheets": len(sheets),
                    "partitions": partition_rows(inventory.tiles),
                    "km_to_training": cohort.distances,
                    "median_km_to_training": np.median(kilometres) if kilometres else None,
                    "far_sheets": len({tile.sheet for tile, far in zip(cohort.tiles, cohort.far) if far}),
                },
                "bootstrap": {"unit": cohort.resampled, "units": cohort.group_count, "replicates": options.replicates},
            }
        )
    )


def _score(
    bench: ModelRunner, source: PredictionSource, cohort: EvalSet, validation: list[Tile], progress: Progress
) -> tuple[dict[str, Any], dict[str, Replicates], dict[Cell, tuple[np.ndarray, np.ndarray]]]:
    options, called = bench.options, source.name if source.about.get("members", 1) > 1 else source.path
    origin, start = "model" if source.temperature else None, 0.0
    if validation:
        start = 0.9 * len(validation) / (len(validation) + len(cohort.tiles))
        fitting = progress.part(0, start, f"Fitting the temperature of {source.name}")
        source.temperature = fitted_temperature(bench, source, validation, cohort, fitting)
        origin = "validation"
    elif origin is None:
        progress.warn(MapTriageError("no_temperature", path=called))
    scores = Scores(source, cohort, options)
    if scores.review_measure != options.measure:
        progress.warn(MapTriageError("measure_replaced", path=called, measure=options.measure, other=scores.entropy))
    scores.run(bench, progress.part(start, 0.9, f"Scoring {source.name}"))
    unmapped = 1 - scores.pooled.confusion.sum() / cohort.labelled
    if unmapped > 0.001:
        progress.warn(MapTriageError("unmapped_labels", path=called, share=f"{unmapped:.1%}"))
    large, small = (collector.tiles() for collector in scores.collectors)
    replicates = resample(scores, small, progress.part(0.9, 0.98, f"Resampling {source.name}"))
    entry = {
        **source.about,
        "temperature": source.temperature,
        "temperature_from": origin,
        "unmapped_share": unmapped,
        **model_metrics(scores, large, small, replicates),
        "timing": finish(source, cohort.tiles[0], progress.part(0.98, 1, f"Scoring {source.name}")),
    }
    return entry, replicates, scores.pictures
