"""Reads a review and what it delivers as plain data, through the public API alone."""

import csv
import hashlib
import json
from dataclasses import asdict

import pyogrio
import rasterio
import shapely

from maptriage.engine import Review, apply, report, segment

QUEUES = ("tiles", "polygons", "polygon_map")
REVIEWERS = ("ana", "Bo.K")
SEGMENTING = {"window": 64, "overlap": 32, "precision": "fp32", "device": "cpu"}
_INTERVAL_KEYS = {"se", "low", "high", "verdict", "points_for_margin", "points_for_verdict"}


def review_state(queue):
    """Give the units, the audit points and the decisions in effect."""
    reviews = [Review(queue, name) for name in REVIEWERS]
    review = reviews[0]
    units = review.units(everyone=True)
    return {
        "units": _columns([{**asdict(unit), "outline": _shape(review.geometry(unit.unit_id))} for unit in units]),
        "points": _columns([asdict(point) for point in review.points(everyone=True)]),
        "shares": {
            own.reviewer: {"units": [x.unit_id for x in own.units()], "points": [x.point_id for x in own.points()]}
            for own in reviews
        },
        "decisions": _columns([{**asdict(row), "geometry": _shape(row.geometry)} for row in review.decisions()]),
        "verdicts": [list(pair) for pair in review.verdicts().items()],
        "answers": [list(pair) for pair in sorted(review.answers().items())],
        "conflicts": [[x.unit_id, x.point_id, [row.decision_id for row in x.decisions]] for x in review.conflicts()],
    }


def delivery(queue, out):
    """Run ``apply``, and give its counts, the pixels of its rasters and the features of its layers."""
    result = apply(queue, out)
    return {
        "counts": {name: getattr(result, name) for name in ("corrections", "changed_pixels", "conflicts")},
        "rasters": {path.name: class_raster(path) for path in result.rasters},
        "layers": {path.name: layer(path) for path in (result.polygons, result.changes)},
    }


def report_figures(queue, out):
    """Run ``report``, and give its point estimates, and apart from them all that follows from its intervals."""
    report(queue, out, target=0.5)
    figures = json.loads((out / "report.json").read_text(encoding="utf-8"))
    for key in ("title", "software", "date"):
        del figures[key]
    intervals = {}
    for key in ("before", "after", "audit"):
        intervals.update(_take_intervals(figures[key], key))
    for name in ("sample.csv", "strata.csv", "sheets.csv"):
        with (out / name).open(encoding="utf-8-sig", newline="") as file:
            figures[name] = _columns([{key: _number(x) for key, x in row.items()} for row in csv.DictReader(file)])
    return figures, intervals


def model_output(model, photo, out):
    """Segment a photo in one pass, and give the model's hash and its probabilities at every eighth pixel."""
    (sheet,) = segment(photo, out, model=model, passes=0, probabilities=True, **SEGMENTING).sheets
    with rasterio.open(sheet.probabilities) as raster:
        values = raster.read()[:, 4::8, 4::8].astype(float).round(5).tolist()
        return {"hash": raster.tags()["MAPTRIAGE_MODEL_HASH"], "probabilities": dict(zip(raster.descriptions, values))}


def class_raster(path):
    """Give a raster's grid, and each row of pixels as text with one character for each of its ``codes``."""
    with rasterio.open(path) as raster:
        values = raster.read(1).tolist()
        codes = sorted({code for row in values for code in row})
        return {
            "epsg": raster.crs.to_epsg(),
            "transform": list(raster.transform)[:6],
            "nodata": raster.nodata,
            "names": {key: name for key, name in raster.tags(1).items() if key.startswith("CLASS_")},
            "codes": codes,
            "rows": ["".join(str(codes.index(code)) for code in row) for row in values],
        }


def layer(path):
    """Give the name, the CRS and the features of a file's first layer."""
    name = pyogrio.list_layers(path)[0][0]
    about, ids, outlines, values = pyogrio.raw.read(path, layer=name, return_fids=True)
    # A NULL in a column of numbers is read as NaN, which equals nothing.
    columns = {key: [x if x == x else None for x in column.tolist()] for key, column in zip(about["fields"], values)}
    return {"name": name, "crs": about["crs"], "fid": ids.tolist(), "outline": [*map(_shape, outlines)], **columns}


def _shape(wkb):
    """Give a shape's area and a digest of its outline, which does not depend on where a ring starts."""
    if wkb is None:
        return None
    shape = shapely.normalize(shapely.from_wkb(wkb))
    return f"{shape.area:.3f} {hashlib.sha256(shapely.to_wkt(shape, rounding_precision=3).encode()).hexdigest()[:8]}"


def _take_intervals(figures, place):
    """Remove the keys that depend on the formula of the intervals, and return them by their place."""
    taken = {}
    if own := {key: figures.pop(key) for key in list(figures) if key in _INTERVAL_KEYS}:
        taken[place] = own
    for key, value in figures.items():
        if isinstance(value, dict):
            taken.update(_take_intervals(value, f"{place}.{key}"))
    return taken


def _columns(rows):
    return {key: [row[key] for row in rows] for key in rows[0]}


def _number(text):
    try:
        return float(text)
    except ValueError:
        return text
