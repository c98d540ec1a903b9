"""Reading a stratified sample that any tool has saved as two CSV files, one of points and one of strata."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..files.csv_tables import Rows, read_counts, read_table
from ..progress import Progress
from .accuracy import UNSURE
from .estimators import StratifiedSample

MAX_POINTS = 1_000_000
MAX_CLASSES = 1000
_SYNONYMS = {"strata": "stratum", "map": "mapped", "ref": "reference", "pixel": "pixels", "pixel_count": "pixels"}
_SAMPLE_HEADINGS = {
    **dict.fromkeys(("in thematic map as", "thematic class", "map class", "map_class", "mapped class"), "mapped"),
    **dict.fromkeys(
        ("is labeled as", "is labelled as", "reference class", "reference_class", "ref_class"), "reference"
    ),
}
"""The headings of AcATaMa and other tools. They are tried only if the usual ones are missing."""
_STRATA_HEADINGS = {"value": "stratum", "count": "pixels", "m2": "ground_area"}
"""The headings of QGIS's "Raster layer unique values report"."""
_UNSURE = {"", "unsure", "?", "na", "n/a", "#n/a", "null", "nan", "-"}
_TOTAL = re.compile(
    r"(grand |overall )?(total[es]?|totaal|totalt|sum|summe|suma|somme|soma|gesamt(summe|ergebnis)?|insgesamt|all"
    r"|overall|합계|총계|총합계?|계|전체|合計|合计|总计|итого|всего)( area| general| général)? ?:?"
)


@dataclass(frozen=True)
class SampleTable:
    """A sample as ``assess_accuracy`` takes it. ``mapped`` and ``reference`` are indices into ``names``."""

    design: StratifiedSample
    mapped: np.ndarray
    reference: np.ndarray
    names: list[str]


def read_sample(sample_path: Path, strata_path: Path, encoding: str, progress: Progress) -> SampleTable:
    """Read and cross-check the two files, which the docstring of the ``estimate`` job describes."""
    rows = _read_points(sample_path, encoding, progress)
    used = {_key(row[column]) for _, row in rows for column in ("stratum", "mapped", "reference")}
    spellings, pixels, areas = _read_strata(strata_path, encoding, used, progress)
    stratum_indices = {key: number for number, key in enumerate(spellings)}
    for line, row in rows:
        _require_values(row, ("mapped", "stratum"), sample_path, line)
        if _key(row["stratum"]) not in stratum_indices:
            raise MapTriageError(
                "stratum_unknown", path=sample_path, line=line, value=row["stratum"], other=strata_path
            )
    known = {_key(row["mapped"]) for _, row in rows} | set(spellings)
    names: dict[str, str] = {}
    for text in dict.fromkeys(row[column] for column in ("mapped", "reference") for _, row in rows):
        if _key(text) in known or _key(text) not in _UNSURE:
            names.setdefault(_key(text), spellings.get(_key(text)) or _tidy_name(text))
    counts = read_counts(rows, "count", sample_path, whole=True) if rows and "count" in rows[0][1] else [1] * len(rows)
    if sum(counts) > MAX_POINTS or len(names) > MAX_CLASSES:
        raise MapTriageError("sample_too_large", path=sample_path, points=MAX_POINTS, classes=MAX_CLASSES)
    class_indices = {key: index for index, key in enumerate(names)}
    table = [
        (
            stratum_indices[_key(row["stratum"])],
            class_indices[_key(row["mapped"])],
            class_indices.get(_key(row["reference"]), UNSURE),
        )
        for _, row in rows
    ]
    point_strata, mapped, reference = np.repeat(np.array(table, int).reshape(-1, 3), np.array(counts, int), axis=0).T
    if (reference == UNSURE).all():
        raise MapTriageError("empty_sample", path=sample_path)
    design, strata = StratifiedSample(point_strata, areas, pixels), np.array([*spellings.values()])
    for name in strata[(design.counts > pixels) | ((design.counts > 0) & (areas == 0))]:
        raise MapTriageError("stratum_overfull", path=sample_path, value=name)
    answers = np.bincount(point_strata[reference != UNSURE], minlength=len(strata))
    if unsampled := strata[(pixels > 0) & (answers == 0)].tolist():
        progress.warn(MapTriageError("strata_unsampled", names=", ".join(unsampled)))
    if unmapped := [name for key, name in names.items() if key not in known]:
        progress.warn(MapTriageError("reference_only", path=sample_path, names=", ".join(unmapped[:20])))
    return SampleTable(design, mapped, reference, list(names.values()))


def _read_rows(path: Path, columns: Sequence[str], other: Mapping[str, str], limit_mb: int, encoding: str) -> Rows:
    """Read a table by the usual headings or, if it lacks them, by the ``other`` ones."""
    try:
        return read_table(path, columns, _SYNONYMS, limit_mb, encoding, MAX_POINTS, other)
    except MapTriageError as error:
        if error.code == "too_many_rows":
            raise MapTriageError("sample_too_large", path=path, points=MAX_POINTS, classes=MAX_CLASSES) from None
        raise


def _read_points(path: Path, encoding: str, progress: Progress) -> Rows:
    """Return the sample's rows, each with a stratum, and without rows of totals."""
    rows = _read_rows(path, ("mapped", "reference"), _SAMPLE_HEADINGS, 50, encoding)
    if rows and not any(row.get("stratum") for _, row in rows):
        progress.warn(MapTriageError("stratified_by_map", path=path))
        for _, row in rows:
            row["stratum"] = row["mapped"]
    others = {_key(row["mapped"]) for _, row in rows if not _is_total_name(row["stratum"])}

    def is_point(row: Mapping[str, str]) -> bool:
        """A class may be called Sum or Total. Its rows name classes, where a row of totals is blank or has counts."""
        classes = {*others, _key(row["stratum"])} - {""}
        reference = _key(row["reference"])
        return _key(row["mapped"]) in classes and (reference in classes or any(map(str.isalpha, reference)))

    real = {_key(row["stratum"]) for _, row in rows if _is_total_name(row["stratum"]) and is_point(row)}
    return [(line, row) for line, row in rows if not _is_total_name(row["stratum"]) or _key(row["stratum"]) in real]


def _read_strata(
    path: Path, encoding: str, used: set[str], progress: Progress
) -> tuple[dict[str, str], np.ndarray, np.ndarray]:
    """Return the strata's names as the file spells them, keyed by ``_key``, their pixel counts and their areas.

    A row is a total only if it is named like one, and its name is not among those ``used`` in the sample.
    """
    rows: Rows = []
    totals: Rows = []
    for line, row in _read_rows(path, ("stratum", "pixels"), _STRATA_HEADINGS, 5, encoding):
        is_total = _is_total_name(row["stratum"]) and _key(row["stratum"]) not in used
        (totals if is_total else rows).append((line, row))
    spellings: dict[str, str] = {}
    for line, row in rows:
        _require_values(row, ("stratum", "pixels"), path, line)
        if _key(row["stratum"]) in spellings:
            raise MapTriageError("stratum_twice", path=path, line=line, value=row["stratum"])
        spellings[_key(row["stratum"])] = _tidy_name(row["stratum"])
    pixels = np.array(read_counts(rows, "pixels", path))
    for line, row in totals:
        digits = re.sub(r"\D", "", re.sub(r"[.,]\d\d?$", "", row["pixels"]))
        if digits and not np.isclose(float(digits), pixels.sum(), rtol=1e-6, atol=len(rows)):
            progress.warn(MapTriageError("total_differs", path=path, line=line, value=row["stratum"]))
    if len(rows) > 2 and _key(rows[-1][1]["stratum"]) not in used and pixels[-1] == pixels[:-1].sum():
        progress.warn(MapTriageError("perhaps_a_total", path=path, line=rows[-1][0], value=rows[-1][1]["stratum"]))
    has_areas = rows and "ground_area" in rows[0][1]
    return spellings, pixels, np.array(read_counts(rows, "ground_area", path, fractional=True)) if has_areas else pixels


def _tidy_name(name: str) -> str:
    """Return a name without extra spaces, and a code without the zeros or exponent that a program has added.

    Codes such as 01 and 1.10 stay as they are, since a legend may have 1 and 1.1 beside them.
    """
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if re.fullmatch(r"-?\d([.,]\d+)?[eE]\+\d\d", name):
        name = f"{float(name.replace(',', '.')):.8f}"
    if found := re.fullmatch(r"(-?\d+)[.,](0+|\d{3,}0)", name):
        return f"{found[1]}.{found[2]}".rstrip("0").removesuffix(".")
    return name


@lru_cache(maxsize=4 * MAX_CLASSES)
def _key(name: str) -> str:
    """Return the form in which names are compared."""
    return _tidy_name(name).casefold()


def _is_total_name(name: str) -> bool:
    return bool(_TOTAL.fullmatch(_key(name)))


def _require_values(row: dict[str, str], columns: Sequence[str], path: Path, line: int) -> None:
    for column in columns:
        if not row[column]:
            raise MapTriageError("table_blank", path=path, line=line, column=column)
