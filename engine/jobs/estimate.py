"""The ``estimate`` job, which estimates accuracy and class areas from a stratified sample in CSV files."""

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
    """Estimate a map's accuracy and class areas from a stratified random sample in two CSV files.

    The sample can come from any tool, and its strata need not be the map's classes. Names are compared without regard
    to letter case, and rows of totals are ignored. No file is written.

    Args:
        sample: A CSV file with a row for each point, and the columns ``stratum``, ``mapped`` and ``reference``. A
            reference that is empty, or is a word such as ``unsure`` or ``NA``, is an unsure answer. With the optional
            column ``count``, a row stands for that many points.
        strata: A CSV file with a row for each stratum, and the columns ``stratum`` and ``pixels``. The optional column
            ``ground_area`` gives each stratum's area in any unit.
        feedback: Receives warnings about strata without a sure answer, and about classes that occur only as references.

    Returns:
        The overall and per-class estimates with their confidence intervals. Areas are in the unit of ``ground_area``,
            or else in pixels.

    Raises:
        MapTriageError: A file cannot be read or has a faulty row, the two files do not match, or the sample is too
            large or has no sure answer.
    """
    progress, sample_path, strata_path = Progress.of(feedback), absolute(sample), absolute(strata)
    rows = read_table(sample_path, ("stratum", "mapped", "reference"), _SYNONYMS, limit_mb=50)
    rows = _without_total(rows)
    spellings, pixels, areas = _read_strata(strata_path, {_key(row["stratum"]) for _, row in rows})
    stratum_indices = {key: number for number, key in enumerate(spellings)}
    for line, row in rows:
        _require_values(row, ("stratum", "mapped"), sample_path, line)
        if _key(row["stratum"]) not in stratum_indices:
            raise MapTriageError(
                "stratum_unknown", path=sample_path, line=line, value=row["stratum"], other=strata_path
            )
    names: dict[str, str] = {}
    for column in ("mapped", "reference"):
        for _, row in rows:
            if column == "mapped" or _key(row[column]) not in _UNSURE:
                names.setdefault(_key(row[column]), spellings.get(_key(row[column])) or _tidy_name(row[column]))
    counts = read_counts(rows, "count", sample_path, whole=True) if rows and "count" in rows[0][1] else [1] * len(rows)
    if sum(counts) > MAX_POINTS or len(names) > MAX_CLASSES:
        raise MapTriageError("sample_too_large", path=sample_path, points=MAX_POINTS, classes=MAX_CLASSES)
    class_indices = {key: index for index, key in enumerate(names)}
    table = [
        (
            stratum_indices[_key(x["stratum"])],
            class_indices[_key(x["mapped"])],
            class_indices.get(_key(x["reference"]), UNSURE),
        )
        for _, x in rows
    ]
    point_strata, mapped, reference = np.repeat(np.array(table, int).reshape(-1, 3), np.array(counts, int), axis=0).T
    if (reference == UNSURE).all():
        raise MapTriageError("empty_sample", path=sample_path)
    design = StratifiedSample(point_strata, areas, pixels)
    overfull = (design.counts > pixels) | ((design.counts > 0) & (areas == 0))
    for name in np.array([*spellings.values()])[overfull]:
        raise MapTriageError("stratum_overfull", path=sample_path, value=name)
    answered = set(point_strata[reference != UNSURE].tolist())
    if unsampled := [
        name for number, name in enumerate(spellings.values()) if pixels[number] and number not in answered
    ]:
        progress.warn(MapTriageError("strata_unsampled", names=", ".join(unsampled)))
    known = {_key(row["mapped"]) for _, row in rows} | set(spellings)
    if unmapped := [name for key, name in names.items() if key not in known]:
        progress.warn(MapTriageError("reference_only", path=sample_path, names=", ".join(unmapped[:20])))
    progress.finish()
    return assess_accuracy(design, mapped, reference, list(names.values()), None)


def _tidy_name(name: str) -> str:
    """Return a name without extra spaces, and without the ".0" or ".00" that a spreadsheet adds to a code."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", " ".join(name.split()))


def _key(name: str) -> str:
    """Return the form in which names are compared."""
    return _tidy_name(name).casefold()


def _require_values(row: dict[str, str], columns: Sequence[str], path: Path, line: int) -> None:
    for column in columns:
        if not row[column]:
            raise MapTriageError("table_blank", path=path, line=line, column=column)


def _without_total(rows: Rows) -> Rows:
    return [(line, row) for line, row in rows if not _TOTAL.fullmatch(_key(row["stratum"]))]


def _read_strata(path: Path, sampled: set[str]) -> tuple[dict[str, str], np.ndarray, np.ndarray]:
    """Return the strata's names as the file spells them, keyed by ``_key``, their pixel counts and their areas."""
    rows = _without_total(read_table(path, ("stratum", "pixels"), _SYNONYMS, limit_mb=5))
    if len(rows) > 2 and _key(rows[-1][1]["stratum"]) not in sampled and all(row["pixels"] for _, row in rows):
        # An unsampled last row that equals the sum of the others is a total, whatever its name.
        *parts, last = read_counts(rows, "pixels", path)
        rows = rows[:-1] if last == sum(parts) else rows
    spellings: dict[str, str] = {}
    for line, row in rows:
        _require_values(row, ("stratum", "pixels"), path, line)
        if _key(row["stratum"]) in spellings:
            raise MapTriageError("stratum_twice", path=path, line=line, value=row["stratum"])
        spellings[_key(row["stratum"])] = _tidy_name(row["stratum"])
    pixels = np.array(read_counts(rows, "pixels", path))
    has_areas = rows and "ground_area" in rows[0][1]
    return spellings, pixels, np.array(read_counts(rows, "ground_area", path, fractional=True)) if has_areas else pixels
