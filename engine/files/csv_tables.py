"""Reading CSV tables as spreadsheets save them, and writing tables that are safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from ..errors import MapTriageError
from .paths import read_text

SEPARATORS = ",;\t|"
Rows = list[tuple[int, dict[str, str]]]
_FILLED_LINE = re.compile(r'[^\s,;|"].*')
_TITLE_LINES = 100
"""How many lines of titles, headers and totals a table may have on top of its limit of rows."""
_FORMULA = r"\s*[=+@-]"


def read_table(
    path: Path,
    required: Sequence[str],
    synonyms: Mapping[str, str],
    limit_mb: int,
    encoding: str = "",
    limit_rows: int | None = None,
    other_headings: Mapping[str, str] | None = None,
) -> Rows:
    """Return the rows under a CSV's header, each as its line number and its cells by lower-case column name.

    The header is the first row that has the ``required`` columns under some separator, so titles above it do no harm.
    Blank rows and repeats of the header are dropped. ``synonyms`` maps other spellings of a column's name, and
    spaces and hyphens in a name count as underscores. ``other_headings`` are further synonyms, which count only if no
    header is found without them. A table with more than ``limit_rows`` rows is refused before it is parsed.
    """
    text = read_text(path, limit_mb, encoding)
    if limit_rows and next(islice(_FILLED_LINE.finditer(text), limit_rows + _TITLE_LINES, None), None):
        raise MapTriageError("too_many_rows", path=path, limit=limit_rows)
    for spellings in [synonyms, *([{**synonyms, **other_headings}] if other_headings else [])]:
        if (table := _table(path, text, required, spellings)) is not None:
            return table
    raise MapTriageError("table_columns", path=path, columns=", ".join(required))


def _table(path: Path, text: str, required: Sequence[str], synonyms: Mapping[str, str]) -> Rows | None:
    """Return the rows under the header, or None if no row has the ``required`` columns."""

    def names(cells: list[str]) -> list[str]:
        joined = ["_".join(cell.lower().replace("-", " ").split()) for cell in cells]
        return [synonyms.get(cell.lower(), synonyms.get(name, name)) for cell, name in zip(cells, joined)]

    for separator in SEPARATORS:
        rows = _rows(path, text, separator)
        header = next((names(cells) for _, cells in rows if set(required) <= set(names(cells))), None)
        if header is None:
            continue
        for column in header:
            if column and header.count(column) > 1:
                raise MapTriageError("table_column_twice", path=path, column=column)
        table = []
        for line, cells in rows:
            if any(cells[len(header) :]):
                raise MapTriageError("table_row", path=path, line=line)
            if names(cells) != header:
                table.append((line, dict(zip(header, cells + [""] * len(header)))))
        return table
    return None


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text + "\n"), delimiter=separator, skipinitialspace=True)
    lines = text.count("\n") + 1
    try:
        for row in reader:
            if row and row[-1].endswith("\n") and reader.line_num >= lines:
                raise MapTriageError("table_quote", path=path)
            cells = [_unescaped(cell.strip()) for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise MapTriageError("unreadable_file", path=path, cause=error) from error


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and re.match(_FORMULA, cell[1:]) else cell


def read_counts(rows: Rows, column: str, path: Path, whole: bool = False, fractional: bool = False) -> list[float]:
    """Parse a column of non-negative numbers, written with any usual thousands and decimal separators.

    "12,345" is read as twelve thousand, but is refused as ambiguous if other values have decimals or lack grouping.

    Args:
        rows: The result of ``read_table``.
        column: The column's lower-case name.
        path: The file, for error messages.
        whole: The values are small integers. Fractions are refused, and so is "8.000", which could be 8.
        fractional: The values often have decimals. "12,345" is then accepted only if another value has two separators.
    """
    texts = {line: re.sub(r"[\s'’_]", "", row[column]) for line, row in rows}
    ambiguous = {line for line, text in texts.items() if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text)}
    values = {line: _parse_number(text, line in ambiguous) for line, text in texts.items()}
    for line, row in rows:
        if not 0 <= values[line] < 1e30 or (whole and values[line] % 1):
            raise MapTriageError("table_number", path=path, line=line, value=row[column])
    others = [text for line, text in texts.items() if line not in ambiguous]
    ungrouped = any(re.fullmatch(r"\d{4,}([.,]\d+)?|\d+[.,](\d{1,2}|\d{4,})|0[.,]\d+", text) for text in others)
    grouped = any(len(re.findall(r"[.,]", text)) > 1 for text in others)
    padded = whole and all(texts[line].endswith("000") for line in ambiguous)
    if ambiguous and (ungrouped or padded or (fractional and not grouped)):
        raise MapTriageError("table_ambiguous", path=path, line=min(ambiguous), value=texts[min(ambiguous)])
    return list(values.values())


def _parse_number(text: str, grouped: bool) -> float:
    """Return the number in ``text``, or -1 if it is none. With ``grouped``, a single separator marks thousands."""
    marks = re.findall(r"[.,]", text)
    if grouped or len(marks) > 1:
        match = re.fullmatch(r"\d{1,3}([.,])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]\d+)?", text)
        text = text.replace(match[1], "") if match else ""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return -1


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a UTF-8 CSV with a byte order mark.

    Text that a spreadsheet would run as a formula gets an apostrophe before it, which ``read_table`` drops.
    """
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for row in (header, *rows):
            writer.writerow(f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell for cell in row)
