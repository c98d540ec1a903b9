"""The ``estimate`` job: accuracy and areas from a sample in a CSV file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..auditing.accuracy import UNSURE, Accuracy, assess_accuracy
from ..auditing.estimators import StratifiedSample
from ..errors import MapTriageError
from ..files.csv_tables import Rows, read_counts, read_table
from ..files.paths import AnyPath, absolute
from ..progress import Feedback, Progress

MAX_POINTS = 1_000_000
MAX_CLASSES = 1000
_SYNONYMS = {"strata": "stratum", "map": "mapped", "ref": "reference", "pixel": "pixels", "pixel_count": "pixels"}
_UNSURE = {"", "unsure", "?", "na", "n/a", "#n/a", "null", "nan", "-"}
_TOTAL = re.compile(r"(grand )?(totals?|sum):?")


def estimate(sample: AnyPath, strata: AnyPath, *, feedback: Feedback | None = None) -> Accuracy:
    """Estimate from two CSV files: ``sample`` has stratum, mapped and reference, and ``strata`` stratum and pixels.

    An empty reference is an unsure answer. A column ``count`` makes a row stand for several points. Areas are in
    pixels, or in the unit of the strata's column ``ground_area``.
    """
    progress, sample_path, strata_path = Progress.of(feedback), absolute(sample), absolute(strata)
    rows = read_table(sample_path, ("stratum", "mapped", "reference"), _SYNONYMS, limit_mb=50)
    rows = _without_total(rows)
    spellings, pixels, areas = _strata(strata_path, {_key(row["stratum"]) for _, row in rows})
    numbers = {key: number for number, key in enumerate(spellings)}
    for line, row in rows:
        _require(row, ("stratum", "mapped"), sample_path, line)
        if _key(row["stratum"]) not in numbers:
            raise MapTriageError(
                "stratum_unknown", path=sample_path, line=line, value=row["stratum"], other=strata_path
            )
    names: dict[str, str] = {}
    for column in ("mapped", "reference"):
        for _, row in rows:
            if column == "mapped" or _key(row[column]) not in _UNSURE:
                names.setdefault(_key(row[column]), spellings.get(_key(row[column])) or _plain(row[column]))
    counts = read_counts(rows, "count", sample_path, whole=True) if rows and "count" in rows[0][1] else [1] * len(rows)
    if sum(counts) > MAX_POINTS or len(names) > MAX_CLASSES:
        raise MapTriageError("sample_too_large", path=sample_path, points=MAX_POINTS, classes=MAX_CLASSES)
    indices = {key: index for index, key in enumerate(names)}
    table = [
        (numbers[_key(x["stratum"])], indices[_key(x["mapped"])], indices.get(_key(x["reference"]), UNSURE))
        for _, x in rows
    ]
    points, mapped, reference = np.repeat(np.array(table, int).reshape(-1, 3), np.array(counts, int), axis=0).T
    if (reference == UNSURE).all():
        raise MapTriageError("empty_sample", path=sample_path)
    design = StratifiedSample(points, areas, pixels)
    for name in np.array([*spellings.values()])[(design.counts > pixels) | ((design.counts > 0) & (areas == 0))]:
        raise MapTriageError("stratum_overfull", path=sample_path, value=name)
    answered = set(points[reference != UNSURE].tolist())
    if gaps := [name for number, name in enumerate(spellings.values()) if pixels[number] and number not in answered]:
        progress.warn(MapTriageError("strata_unsampled", names=", ".join(gaps)))
    known = {_key(row["mapped"]) for _, row in rows} | set(spellings)
    if strangers := [name for key, name in names.items() if key not in known]:
        progress.warn(MapTriageError("reference_only", path=sample_path, names=", ".join(strangers[:20])))
    progress.finish()
    return assess_accuracy(design, mapped, reference, list(names.values()), None)


def _plain(name: str) -> str:
    """Without doubled spaces, or the decimals that a spreadsheet gives a code."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", " ".join(name.split()))


def _key(name: str) -> str:
    return _plain(name).casefold()


def _require(row: dict[str, str], columns: Sequence[str], path: Path, line: int) -> None:
    for column in columns:
        if not row[column]:
            raise MapTriageError("table_blank", path=path, line=line, column=column)


def _without_total(rows: Rows) -> Rows:
    return [(line, row) for line, row in rows if not _TOTAL.fullmatch(_key(row["stratum"]))]


def _strata(path: Path, sampled: set[str]) -> tuple[dict[str, str], np.ndarray, np.ndarray]:
    """The strata's spellings by key, their pixels and their areas."""
    rows = _without_total(read_table(path, ("stratum", "pixels"), _SYNONYMS, limit_mb=5))
    if len(rows) > 2 and _key(rows[-1][1]["stratum"]) not in sampled and all(row["pixels"] for _, row in rows):
        # A total under any other name, or none.
        *parts, last = read_counts(rows, "pixels", path)
        rows = rows[:-1] if last == sum(parts) else rows
    spellings: dict[str, str] = {}
    for line, row in rows:
        _require(row, ("stratum", "pixels"), path, line)
        if _key(row["stratum"]) in spellings:
            raise MapTriageError("stratum_twice", path=path, line=line, value=row["stratum"])
        spellings[_key(row["stratum"])] = _plain(row["stratum"])
    pixels = np.array(read_counts(rows, "pixels", path))
    has_areas = rows and "ground_area" in rows[0][1]
    return spellings, pixels, np.array(read_counts(rows, "ground_area", path, fractional=True)) if has_areas else pixels
