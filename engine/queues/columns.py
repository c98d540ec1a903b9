"""The two layers of a queue as columns: the ranked units and the audit's points."""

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
from ..store.unit_features import LEADING, STORED_AS
from ..vectors.writing import Columns
from .pixel_blocks import read_pixel_blocks
from .policies import parse_class_weights, rank
from .unit_layer import UnitLayer
from .units import FeatureUnits, ObjectUnits, TileUnits, UnitScheme
from .writing import TRAIT
from .zonal_stats import ZonalStats

MAX_UNITS = 2_000_000


def unit_columns(mosaic: Mosaic, paths: Sequence[str], options: QueueOptions, progress: Progress) -> Columns:
    """The layer ``queue`` in order of rank, with the learner's traits. ``paths`` names each sheet."""
    legend = mosaic.sheets[0].legend
    weights = parse_class_weights(options.class_weights, legend)
    layer = UnitLayer(options.units, mosaic, MAX_UNITS, progress.part(0, 0)) if options.units else None
    if not layer and options.unit == "tile":
        _check_count(sum(np.ceil(np.divide(sheet.grid.shape, options.tile_size)).prod() for sheet in mosaic.sheets))
    tables: list[Columns] = []
    units_so_far = objects_so_far = 0
    for (index, sheet), share in progress.shares(list(enumerate(mosaic.sheets))):
        part = share.part(0, 1, f"Ranking {sheet.classes.name}")
        with open_mosaic_sheet(mosaic, index) as owned:
            if layer:
                units: UnitScheme = FeatureUnits(owned, layer)
            elif options.unit == "polygon":
                units, part = ObjectUnits(owned, options, part.part(0, 0.3)), part.part(0.3, 1)
            else:
                units = TileUnits(owned, options.tile_size)
            _check_count(units_so_far + len(units.boxes))
            table = _measure(owned, units, weights, options, part)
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
    return _ranked(
        {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}, legend, paths, options
    )


def _check_count(count: float) -> None:
    if count > MAX_UNITS:
        raise MapTriageError("too_many_units", count=int(count), limit=MAX_UNITS)


def _measure(
    owned: MosaicSheetReader, units: UnitScheme, weights: np.ndarray, options: QueueOptions, progress: Progress
) -> Columns:
    tally = ZonalStats(units.boxes, owned.sheet.legend, weights, options)
    with closing(read_pixel_blocks(owned, units.windows, options.needed_measure, progress)) as blocks:
        for block in blocks:
            tally.add(block, units.labels(block.window, block.indices), pixel_areas(owned.sheet.grid, block.window))
    kept, table = tally.columns()
    table = {**table, "index": tally.commonest("index", kept), **units.columns(kept)}
    top, left, bottom, right = units.boxes[kept].T
    window = {"col_off": left, "row_off": top, "width": right - left, "height": bottom - top}
    traits = {"edge": table["edge_pixels"] / table["pixels"], "col": (left + right) / 2, "row": (top + bottom) / 2}
    for number, (indices, pixels) in enumerate(zip(*tally.leading("index", kept, LEADING)), 1):
        traits.update({f"index_{number}": indices, f"share_{number}": pixels / table["pixels"]})
    table.update(_traits({**traits, **tally.colours.columns(kept)}))
    return {**table, **window, "runner_up": tally.commonest("runner_up", kept, besides=table["index"])}


def _traits(columns: Columns) -> Columns:
    return {TRAIT + name: values.astype(STORED_AS) for name, values in columns.items()}


def _ranked(units: Mapping[str, np.ndarray], legend: Legend, paths: Sequence[str], options: QueueOptions) -> Columns:
    scores, order = rank(units, options)
    units = {name: values[order] for name, values in units.items()}
    absent = np.full(len(order), -1)
    return {
        "unit_id": order + 1,
        "rank": np.arange(1, len(order) + 1),
        "score": scores[order],
        **{name: units[name] for name in ("expected_errors", "pixels", "area")},
        **_classes("class", units["index"], legend),
        **_classes("runner_up", units["runner_up"], legend),
        **{name: units[name] for name in ("boundary_risk", "interior_risk")},
        "object_id": np.ma.masked_less(units.get("object_id", absent), 0),
        "feature_id": np.ma.masked_array(units.get("feature_id", absent), "feature_id" not in units),
        **_place(units["sheet"], paths, options, np.arange(len(order))),
        **{name: units[name] for name in ("col_off", "row_off", "width", "height", "geometry")},
        **{name: values for name, values in units.items() if name.startswith(TRAIT)},
        **_traits({"score": scores[order], "runner_up": np.array([*legend.codes, -1])[units["runner_up"]]}),
    }


def audit_columns(
    points: Columns, units: Columns, legend: Legend, paths: Sequence[str], options: QueueOptions
) -> Columns:
    """The layer ``audit``, from the points of ``draw_audit``."""
    order = np.arange(1, len(points["index"]) + 1)
    point, unit = shapely.STRtree(units["geometry"]).query(points["geometry"], predicate="intersects")
    same_sheet = points["sheet"][point] == units["sheet"][unit]
    unit_ids = np.zeros(len(order), np.int64)
    unit_ids[point[same_sheet]] = units["unit_id"][unit[same_sheet]]
    return {
        "point_id": order,
        "order": order,
        **_classes("stratum", points["index"], legend),
        "inclusion_probability": points["inclusion_probability"],
        "unit_id": np.ma.masked_equal(unit_ids, 0),
        **_place(points["sheet"], paths, options, np.argsort(np.argsort(points["index"], kind="stable"))),
        **{name: points[name] for name in ("col", "row", "geometry")},
    }


def _classes(name: str, indices: np.ndarray, legend: Legend) -> Columns:
    return {
        name: np.ma.masked_array(np.array(legend.codes)[indices], indices < 0),
        f"{name}_name": np.array([*legend.names, None], object)[indices],
    }


def _place(sheets: np.ndarray, paths: Sequence[str], options: QueueOptions, turns: np.ndarray) -> Columns:
    """Reviewers are dealt the items in ``turns``: units by rank and points by stratum, to make their shares alike."""
    reviewers = np.array(options.reviewers or [None], object).take(turns, mode="wrap")
    return {"reviewer": reviewers, "sheet": sheets, "source": np.array(paths, object)[sheets]}
