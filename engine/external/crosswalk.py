"""The table that pairs a map's classes with a model's."""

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
_NOTHING = ("-", "–", "none", "n/a", "na", "null")


@dataclass(frozen=True)
class Crosswalk:
    """``rows`` have a line number, and what that line says of the map and of the model."""

    path: Path
    rows: list[tuple[int, str, str]]

    @classmethod
    def read(cls, path: Path) -> Crosswalk:
        """A CSV with the columns ``map`` and ``model``. Each cell has a code or a name, or several."""
        rows = [(line, row["map"], row["model"]) for line, row in _table(path) if row["map"] or row["model"]]
        if not any(ours and theirs for _, ours, theirs in rows):
            raise MapTriageError("legend_map_empty", path=path)
        return cls(path, rows)

    def map_labels(self) -> list[Label]:
        """The map's classes that it lists. Without a legend, only codes can be told apart within a cell."""
        labels = [label for _, cell, _ in self.rows for label in _labels(cell, by_parts=not _has_letters(cell))]
        return [label for label in dict.fromkeys(labels) if str(label).casefold() not in _NOTHING]

    def pairs(self, legend: Legend, model: ModelClasses) -> tuple[np.ndarray, np.ndarray]:
        """True where a map class, by row, is paired with a model class. And which of the map's classes are listed."""
        pairs, listed = np.zeros((len(legend), len(model.legend)), bool), np.zeros(len(legend), bool)
        theirs = self._numbered(model)
        for line, ours_cell, theirs_cell in self.rows:
            ours = self._find(ours_cell, legend, line)
            pairs[np.ix_(ours, self._find(theirs_cell, theirs, line))] = listed[ours] = True
        return pairs, listed

    def _numbered(self, model: ModelClasses) -> Legend:
        """Bands that have no codes are counted from 0 or from 1, whichever the table shows."""
        bare = [(line, cell) for line, _, cell in self.rows if not _has_letters(cell) and re.search("[0-9]", cell)]
        numbers = {label for _, cell in bare for label in _labels(cell, True)}
        if model.coded or model.sigmoid or not bare or not numbers <= set(range(1, len(model.legend) + 1)):
            return model.legend
        if len(model.legend) not in numbers:
            line, cell = bare[0]
            raise MapTriageError(
                "legend_map_band", path=self.path, line=line, value=cell, example=model.legend.names[0]
            )
        return Legend.from_json([{"code": n, "name": name} for n, name in enumerate(model.legend.names, 1)], self.path)

    def _find(self, cell: str, legend: Legend, line: int) -> list[int]:
        for by_parts in (False, True):
            try:
                return [legend.codes.index(legend.code_of(label)) for label in _labels(cell, by_parts)]
            except MapTriageError:
                continue
        if cell.casefold() in _NOTHING:
            return []
        raise MapTriageError("legend_map_class", path=self.path, line=line, value=cell, names=spelled_out(legend))


def spelled_out(legend: Legend) -> str:
    return ", ".join(x.name if x.name == str(x.code) else f"{x.code} {x.name}" for x in legend.classes)


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _labels(cell: str, by_parts: bool) -> list[Label]:
    parts = [cell]
    if by_parts and not isinstance(label_of(cell), int):
        parts = re.split(r"[,;|/+]" if _has_letters(cell) else r"[,;|/+\s]", cell)
    return [label for part in parts if (label := label_of(part)) is not None]


def _table(path: Path) -> Rows:
    """Where a side has several columns, as of codes and of names, the first of its headings is read."""
    words = set(re.findall(r"[a-z]+(?:[ _-][a-z]+)?", read_text(path, limit_mb=1).lower()))
    headings = [[x for x in _HEADINGS[side] if x == side or x in words] for side in _HEADINGS]
    for names in product(*headings):
        try:
            return read_table(path, list(_HEADINGS), dict(zip(names, _HEADINGS)), limit_mb=1)
        except MapTriageError as error:
            if error.code != "table_columns":
                raise
    raise MapTriageError("table_columns", path=path, columns=", ".join(_HEADINGS))
