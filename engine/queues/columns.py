"""The attribute tables of a queue's two layers: the ranked units and the audit points.

``unit_columns`` cuts every sheet into units, measures them, and ranks them with ``policies.rank``.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing

import numpy as np
import shapely

from ..errors import MapTriageError
from ..legend import Legend
from ..mosaic.mosaic import Mosaic
from ..mosaic.reader import MosaicSheetReader, open_mosaic_sheet
from ..options import QueueOptions
from ..progress import Progress
from ..rasters.pixel_area import pixel_areas
from ..store.unit_features import STORED_AS, TOP_CLASSES
from ..vectors.writing import Columns
from .assignment import assign_units
from .pixel_blocks import read_pixel_blocks
from .policies import parse_class_weights, rank
from .unit_layer import UnitLayer
from .units import FeatureUnits, ObjectUnits, TileUnits, UnitScheme
from .writing import UNIT_FEATURE_PREFIX
from .zonal_stats import ZonalStats

MAX_UNITS = 2_000_000


def unit_columns(mosaic: Mosaic, paths: Sequence[str], options: QueueOptions, progress: Progress) -> Columns:
    """Return the columns of the layer ``queue``, with the units of all sheets in order of rank.

    ``paths`` has the path to store for each sheet. The columns whose names start with ``UNIT_FEATURE_PREFIX`` are the
    features for active learning.

    Raises:
        MapTriageError: There are no units or more than ``MAX_UNITS``, or a sheet's rasters cannot be used.
    """
    legend = mosaic.sheets[0].legend
    weights = parse_class_weights(options.class_weights, legend)
    layer = UnitLayer(options.units, mosaic, MAX_UNITS, progress.part(0, 0)) if options.units else None
    if not layer and options.unit == "tile":
        _check_count(sum(np.ceil(np.divide(sheet.grid.shape, options.tile_size)).prod() for sheet in mosaic.sheets))
    tables: list[Columns] = []
    units_so_far = objects_so_far = 0
    for (index, sheet), share in progress.shares(list(enumerate(mosaic.sheets))):
        part = share.part(0, 1, f"Ranking {sheet.classes.name}")
        with open_mosaic_sheet(mosaic, index) as reader:
            if layer:
                units: UnitScheme = FeatureUnits(reader, layer)
            elif options.unit == "polygon":
                units, part = ObjectUnits(reader, options, part.part(0, 0.3)), part.part(0.3, 1)
            else:
                units = TileUnits(reader, options.tile_size)
            _check_count(units_so_far + len(units.boxes))
            table = _measure_units(reader, units, weights, options, part)
        table["sheet"] = np.full(len(table["pixels"]), index)
        if "object_id" in table:
            table["object_id"] = table["object_id"] + objects_so_far + 1
            objects_so_far = table["object_id"].max(initial=objects_so_far)
        units_so_far += len(table["pixels"])
        tables.append(table)
    if not units_so_far and layer:
        raise MapTriageError("units_elsewhere", path=layer.path, other=mosaic.sheets[0].classes)
    if not units_so_far:
        raise MapTriageError("no_valid_pixels", path=mosaic.sheets[0].classes)
    columns = _ranked_columns(
        {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}, legend, paths, options
    )
    columns["reviewer"] = assign_units(columns, options, mosaic.sheets[0].grid.transform is not None, progress)
    return columns


def _check_count(count: float) -> None:
    if count > MAX_UNITS:
        raise MapTriageError("too_many_units", count=int(count), limit=MAX_UNITS)


def _measure_units(
    reader: MosaicSheetReader, units: UnitScheme, weights: np.ndarray, options: QueueOptions, progress: Progress
) -> Columns:
    """Read one sheet, and return the statistics and geometry of each of its units that has a mapped pixel."""
    stats = ZonalStats(units.boxes, reader.sheet.legend, weights, options)
    with closing(read_pixel_blocks(reader, units.windows, options.needed_measure, progress)) as blocks:
        for block in blocks:
            stats.add(block, units.labels(block.window, block.indices), pixel_areas(reader.sheet.grid, block.window))
    kept, table = stats.columns()
    table = {**table, "index": stats.most_common("index", kept), **units.columns(kept)}
    top, left, bottom, right = units.boxes[kept].T
    window = {"col_off": left, "row_off": top, "width": right - left, "height": bottom - top}
    features = {"edge": table["edge_pixels"] / table["pixels"], "col": (left + right) / 2, "row": (top + bottom) / 2}
    for number, (indices, pixels) in enumerate(zip(*stats.top_classes("index", kept, TOP_CLASSES)), 1):
        features.update({f"index_{number}": indices, f"share_{number}": pixels / table["pixels"]})
    table.update(_unit_feature_columns({**features, **stats.colours.columns(kept)}))
    return {**table, **window, "runner_up": stats.most_common("runner_up", kept, besides=table["index"])}


def _unit_feature_columns(columns: Columns) -> Columns:
    """Mark columns as features for active learning, and cast them to the type in which they are stored."""
    return {UNIT_FEATURE_PREFIX + name: values.astype(STORED_AS) for name, values in columns.items()}


def _ranked_columns(
    units: Mapping[str, np.ndarray], legend: Legend, paths: Sequence[str], options: QueueOptions
) -> Columns:
    """Score and sort the measured units, and return the layer's columns. ``unit_id`` follows the unsorted order."""
    scores, order = rank(units, options)
    units = {name: values[order] for name, values in units.items()}
    absent = np.full(len(order), -1)
    feature_ids = units.get("feature_id", absent)
    return {
        "unit_id": order + 1,
        "rank": np.arange(1, len(order) + 1),
        "score": scores[order],
        **{name: units[name] for name in ("expected_errors", "pixels", "area")},
        **_class_columns("class", units["index"], legend),
        **_class_columns("runner_up", units["runner_up"], legend),
        **{name: units[name] for name in ("boundary_risk", "interior_risk")},
        "object_id": np.ma.masked_less(units.get("object_id", absent), 0),
        "feature_id": np.ma.masked_array(feature_ids, feature_ids == -1),
        "reviewer": np.full(len(order), None),
        **_sheet_columns(units["sheet"], paths),
        **{name: units[name] for name in ("col_off", "row_off", "width", "height", "geometry")},
        **{name: values for name, values in units.items() if name.startswith(UNIT_FEATURE_PREFIX)},
        **_unit_feature_columns(
            {"score": scores[order], "runner_up": np.array([*legend.codes, -1])[units["runner_up"]]}
        ),
    }


def audit_columns(
    points: Columns, units: Columns, legend: Legend, paths: Sequence[str], options: QueueOptions
) -> Columns:
    """Return the columns of the layer ``audit``, from the ``points`` of ``draw_audit``.

    ``units`` is the result of ``unit_columns``. Each point gets the id of the unit that it lies in, if there is one.
    The points are dealt to the auditors stratum by stratum, so that all of them get similar shares.
    """
    order = np.arange(1, len(points["index"]) + 1)
    point, unit = shapely.STRtree(units["geometry"]).query(points["geometry"], predicate="intersects")
    same_sheet = points["sheet"][point] == units["sheet"][unit]
    unit_ids = np.zeros(len(order), np.int64)
    unit_ids[point[same_sheet]] = units["unit_id"][unit[same_sheet]]
    turns = np.argsort(np.argsort(points["stratum"], kind="stable"))
    return {
        "point_id": order,
        "order": order,
        **_class_columns("stratum", points["index"], legend),
        "inclusion_probability": points["inclusion_probability"],
        "unit_id": np.ma.masked_equal(unit_ids, 0),
        "reviewer": np.array(options.auditors or options.reviewers or [None], object).take(turns, mode="wrap"),
        **_sheet_columns(points["sheet"], paths),
        **{name: points[name] for name in ("col", "row", "design_stratum", "geometry")},
    }


def _class_columns(name: str, indices: np.ndarray, legend: Legend) -> Columns:
    """Return a column of class codes and a column of class names. An index of -1 gives null in both."""
    return {
        name: np.ma.masked_array(np.array(legend.codes)[indices], indices < 0),
        f"{name}_name": np.array([*legend.names, None], object)[indices],
    }


def _sheet_columns(sheets: np.ndarray, paths: Sequence[str]) -> Columns:
    """Return the columns ``sheet`` and ``source``."""
    return {"sheet": sheets, "source": np.array(paths, object)[sheets]}
