"""The ``queue`` job: rank the units of a map for review, draw the audit sample, and write the queue file.

The ranking policies and their scores are defined in ``queues/policies.py``.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..external.class_scan import scan_classes
from ..external.ingest import ExternalMapImport
from ..external.legend_matching import infer_legend
from ..external.map_codings import settle_codings
from ..external.queue_inputs import QueueInputs, source_texts
from ..files.atomic import check_targets
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..legend import find_legend
from ..mosaic.sheets import class_tags, gather_sheets
from ..options import MapQueueOptions
from ..progress import Feedback, Progress
from ..queues.building import QueueResult, build_queue, refuse_other_queue
from ..rasters.reading import gdal_settings
from ..vectors.reading import split_source
from .signatures import takes_options


@takes_options(MapQueueOptions)
def queue(
    classes: AnyPaths | None,
    out: AnyPath,
    *,
    uncertainty: AnyPaths | None = None,
    image: AnyPaths | None = None,
    legend: AnyPath | None = None,
    probability_raster: AnyPaths | None = None,
    legend_map: AnyPath | None = None,
    confidence: AnyPaths | None = None,
    feedback: Feedback | None = None,
    **options: Any,
) -> QueueResult:
    """Rank the units of one or more maps for review, draw the audit sample, and write both to a GeoPackage.

    By default, the units with the most expected errors for their review effort come first. If no ``policy`` is given
    and the maps have neither uncertainty nor probabilities, units are ranked by their class boundaries, with a warning.

    Rasters from ``segment`` name their own uncertainty raster, photo and legend, so ``uncertainty``, ``image`` and
    ``legend`` are needed only for files that have moved or come from another tool. For polygon layers and
    probabilities, rasters are derived and saved in the folder ``<name>_rasters`` beside ``out``.

    Args:
        classes: The maps, which are either class rasters or polygon layers (``file`` or ``file|layername=name``).
            Probability rasters among them are recognised. Without a map, the most likely class in
            ``probability_raster`` is used.
        out: The GeoPackage to write. If it already holds the same queue, it is kept.
        uncertainty: Uncertainty rasters for the class rasters. They cannot be combined with probabilities or polygon
            layers.
        image: The photos that were mapped, one for each sheet and in the same order.
        legend: The map's legend. By default it is read from the rasters' tags, or inferred from the map.
        probability_raster: Class probabilities from any model, which show where the map is likely to be wrong.
        legend_map: A CSV table with the columns ``map`` and ``model``, which pairs the map's classes with the classes
            of ``probability_raster``.
        confidence: Rasters of the confidence in the mapped class, from 0 to 1, in percent or in bytes. A pixel's risk
            is one minus its confidence. ``file|band=2`` names one band of several.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The path, the id and the size of the queue.

    Raises:
        MapTriageError: An option or an input cannot be used, or ``out`` holds a different queue and either
            ``overwrite`` is off or that queue has decisions.
        Cancelled: The job was cancelled through ``feedback``.
    """
    settings, progress, target = MapQueueOptions(**options), Progress.of(feedback), absolute(out)
    defaulted = {name for name in ("policy", "unit") if options.get(name) is None}
    known_legend = None if legend is None else find_legend(legend, settings.encoding)
    with gdal_settings():
        crosswalk = absolute(legend_map) if legend_map else None
        inputs = QueueInputs(path_list(probability_raster), path_list(image), known_legend, crosswalk)
        inputs.add_maps(source_texts(classes), settings, progress)
        inputs.add_confidences(source_texts(confidence), not path_list(uncertainty), progress)
        if inputs.need_deriving:
            for path in path_list(uncertainty):
                raise MapTriageError("uncertainty_unused", path=path)
            result = _queue_from_external(inputs, target, settings, defaulted, progress)
        else:
            rasters = [Path(path) for path in inputs.maps]
            checking = progress.part(0, 0, "Checking the class rasters")
            if known_legend is None and rasters and not any(map(class_tags, rasters)):
                scan = scan_classes(rasters, inputs.codings, settings.encoding, checking)
                known_legend = infer_legend(scan, None, None, rasters[0], progress)
            sheets = gather_sheets(rasters, path_list(uncertainty), inputs.photos, known_legend)
            codings = settle_codings(inputs.codings, sheets[0].legend, checking)
            sheets = [replace(sheet, coding=codings[sheet.classes]) for sheet in sheets]
            if "policy" in defaulted and all(sheet.lacks_uncertainty for sheet in sheets):
                settings = _fall_back_to_boundary(settings, rasters[0], progress)
            result = build_queue(sheets, target, settings, progress)
    progress.finish()
    return result


def _fall_back_to_boundary(options: MapQueueOptions, path: Path, progress: Progress) -> MapQueueOptions:
    progress.warn(MapTriageError("ranked_by_boundary", path=path))
    return replace(options, policy="boundary")


def _queue_from_external(
    inputs: QueueInputs, target: Path, options: MapQueueOptions, defaulted: set[str], progress: Progress
) -> QueueResult:
    """Derive rasters from polygon maps or probabilities, and build the queue from them.

    ``defaulted`` names those of the options ``policy`` and ``unit`` that the caller did not set.
    """
    layers = [source for source in inputs.maps if isinstance(source, str)]
    by_feature = bool(layers) and not options.units and ("unit" in defaulted or options.unit == "polygon")
    if by_feature:
        options = replace(options, unit="polygon", units=layers[0])
    if "policy" in defaulted and not (inputs.probabilities or inputs.confidences):
        options = _fall_back_to_boundary(options, split_source(layers[0])[0], progress)
    imported = ExternalMapImport(inputs, target, options, progress.part(0, 0.5))
    check_targets([target], imported.input_paths, (".gpkg",))
    refuse_other_queue(target, imported.classes, options)
    with imported.sheets(by_feature) as (sheets, temporaries):
        return build_queue(sheets, target, options, progress.part(0.5, 1), temporaries=temporaries)
