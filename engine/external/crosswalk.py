"""The class crosswalk: the CSV table of ``--legend-map``, which pairs a map's classes with a model's."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..files.csv_tables import Rows, read_table
from ..files.paths import read_text
from ..legend import Legend
from ..vectors.class_fields import label_of
from .probability_raster import ModelClasses

Label = int | str
_HEADINGS = {
    side: [side, *(side + gap + word for word in ("code", "value", "class", "name") for gap in "_ -"), *others]
    for side, others in (("map", ("from", "source", "code", "name")), ("model", ("to", "target")))
}
_NO_CLASS_WORDS = ("-", "–", "none", "n/a", "na", "null")


@dataclass(frozen=True)
class Crosswalk:
    """A table that says which of a model's classes correspond to each of a map's classes.

    Each of ``rows`` has the line number, the text of the map's cell and the text of the model's cell.
    """

    path: Path
    rows: list[tuple[int, str, str]]

    @classmethod
    def read(cls, path: Path, encoding: str = "") -> Crosswalk:
        """Read a CSV with the columns ``map`` and ``model``. Each cell has one or more class codes or names.

        Raises:
            MapTriageError: The file cannot be read, it lacks the columns, or no row has both cells filled.
        """
        table = _read_rows(path, encoding)
        rows = [(line, row["map"], row["model"]) for line, row in table if row["map"] or row["model"]]
        if not any(map_cell and model_cell for _, map_cell, model_cell in rows):
            raise MapTriageError("legend_map_empty", path=path)
        return cls(path, rows)

    def map_labels(self) -> list[Label]:
        """Return the codes and names in the map column, each once.

        Only cells of codes are split, because without a legend a list of names cannot be told from a single name.
        """
        labels = [label for _, cell, _ in self.rows for label in _cell_labels(cell, by_parts=not _has_letters(cell))]
        return [label for label in dict.fromkeys(labels) if str(label).casefold() not in _NO_CLASS_WORDS]

    def pairs(self, legend: Legend, model: ModelClasses) -> tuple[np.ndarray, np.ndarray]:
        """Return which classes the table pairs, and which of the map's classes it lists at all.

        The first is a boolean array of shape (map classes, model classes), and the second has one value for each map
        class. A cell that names an unknown class raises an error.
        """
        pairs, listed = np.zeros((len(legend), len(model.legend)), bool), np.zeros(len(legend), bool)
        model_legend = self._model_legend(model)
        for line, map_cell, model_cell in self.rows:
            map_indices = self._class_indices(map_cell, legend, line)
            pairs[np.ix_(map_indices, self._class_indices(model_cell, model_legend, line))] = listed[map_indices] = True
        return pairs, listed

    def _model_legend(self, model: ModelClasses) -> Legend:
        """Return the model's legend with the numbers that the table uses for its bands.

        Bands without codes may be counted from 0 or from 1. It is an error if the table fits both.
        """
        bare = [(line, cell) for line, _, cell in self.rows if not _has_letters(cell) and re.search("[0-9]", cell)]
        numbers = {label for _, cell in bare for label in _cell_labels(cell, True)}
        if model.coded or model.sigmoid or not bare or not numbers <= set(range(1, len(model.legend) + 1)):
            return model.legend
        if len(model.legend) not in numbers:
            line, cell = bare[0]
            raise MapTriageError(
                "legend_map_band", path=self.path, line=line, value=cell, example=model.legend.names[0]
            )
        return Legend.from_json([{"code": n, "name": name} for n, name in enumerate(model.legend.names, 1)], self.path)

    def _class_indices(self, cell: str, legend: Legend, line: int) -> list[int]:
        """Return the indices of the classes in a cell, which is tried first as one label and then as a list."""
        # A polygon map's 01 and 1 may be two classes, so the cell is first tried as it is written.
        for index, item in enumerate(legend.classes):
            if cell in item.field_values:
                return [index]
        for by_parts in (False, True):
            try:
                return [legend.codes.index(legend.code_of(label)) for label in _cell_labels(cell, by_parts)]
            except MapTriageError:
                continue
        if cell.casefold() in _NO_CLASS_WORDS:
            return []
        raise MapTriageError("legend_map_class", path=self.path, line=line, value=cell, names=describe_classes(legend))


def describe_classes(legend: Legend) -> str:
    """Return the classes as text for a message, such as ``10 Land, 20 Road``."""
    return ", ".join(x.name if x.name == str(x.code) else f"{x.code} {x.name}" for x in legend.classes)


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _cell_labels(cell: str, by_parts: bool) -> list[Label]:
    """Return the codes or names in a cell. With ``by_parts``, the cell is split at separators such as commas."""
    parts = [cell]
    if by_parts and not isinstance(label_of(cell), int):
        parts = re.split(r"[,;|/+]" if _has_letters(cell) else r"[,;|/+\s]", cell)
    return [label for part in parts if (label := label_of(part)) is not None]


def _read_rows(path: Path, encoding: str) -> Rows:
    """Read the columns ``map`` and ``model`` under any of their accepted headings.

    If a side has several columns, such as codes and names, the one that comes first in ``_HEADINGS`` is read.
    """
    words = set(re.findall(r"[a-z]+(?:[ _-][a-z]+)?", read_text(path, limit_mb=1, encoding=encoding).lower()))
    headings = [[x for x in _HEADINGS[side] if x == side or x in words] for side in _HEADINGS]
    for names in product(*headings):
        try:
            return read_table(path, list(_HEADINGS), dict(zip(names, _HEADINGS)), limit_mb=1, encoding=encoding)
        except MapTriageError as error:
            if error.code != "table_columns":
                raise
    raise MapTriageError("table_columns", path=path, columns=", ".join(_HEADINGS))
