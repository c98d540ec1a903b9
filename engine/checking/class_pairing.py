"""Proposing which of a model's classes go with each class of a map. QGIS loads this, for the dock's table."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..files.csv_tables import write_table
from ..models.sources import model_legend
from ..teaching.sample_document import STARTER as STARTER_FOLDER

STARTER = "starter"
"""The word that names the starter model where leaving ``model`` out means no model."""
_SYNONYMS = (
    "building house roof built residential structure 건물 건축물 주거",
    "road street highway railway pavement 도로 철도",
    "water river lake pond sea stream reservoir 물 수역 하천 호수 수계",
    "vegetation forest tree wood woodland grass grassland meadow shrub 식생 산림 숲 초지",
    "land bare barren soil ground sand 나지 토지",
)
"""Groups of words that suggest the same class, in the languages of the dock."""


def model_source(model: str) -> str:
    """Return the model that ``check`` was given in the form that ``segment`` takes."""
    return STARTER_FOLDER if model == STARTER and not Path(model).exists() else model


def model_class_names(model: str) -> list[str]:
    """Return the names of a model's classes from its card, or raise ``MapTriageError``."""
    return model_legend(model_source(model)).names


def propose_pairs(map_names: Sequence[str], model_names: Sequence[str]) -> list[list[str]]:
    """Return, for each class of a map, the names of the model's classes that probably mean the same.

    An equal name decides, then a shared word, and then words of like meaning. A person should see the result.
    """
    proposals = []
    for name in map_names:
        equal = [other for other in model_names if other.casefold() == name.casefold()]
        sharing = [other for other in model_names if _words(other) & _words(name) - {"land", "area", "and"}]
        alike = [other for other in model_names if _meanings(other) & _meanings(name)]
        proposals.append(equal or sharing or alike)
    return proposals


def write_legend_map(path: Path, pairs: Mapping[int | str, Sequence[str]]) -> None:
    """Write the table of ``legend_map``, from the names of the model's classes by each map class's code or name."""
    write_table(path, ("map", "model"), [(label, name) for label, names in pairs.items() for name in names or ["-"]])


def _words(name: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", name.casefold())}


def _meanings(name: str) -> set[int]:
    """Return the groups of synonyms that a name has a word of. Bare land counts only alone, unlike in "forest land"."""
    words = _words(name)
    words = words - {"land"} or words
    return {number for number, group in enumerate(_SYNONYMS) if words & _words(group)}
