"""CSV tables, read as spreadsheets save them."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .errors import MapTriageError
from .inputs import read_text

SEPARATORS = ",;\t|"


def read_table(
    path: Path, required: Sequence[str], synonyms: Mapping[str, str], limit_mb: int
) -> list[tuple[int, dict[str, str]]]:
    """The rows under the header, each with its line number and its cells by lower-case column name.

    The header is the first row that has the ``required`` columns under some separator, so titles above it do no
    harm. Blank rows and repeats of the header are dropped. ``synonyms`` maps other spellings of a column's name.
    """
    text = read_text(path, limit_mb)

    def names(cells: list[str]) -> list[str]:
        return [synonyms.get(cell.lower(), cell.lower()) for cell in cells]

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
    raise MapTriageError("table_columns", path=path, columns=", ".join(required))


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise MapTriageError("unreadable_file", path=path, cause=error) from error
