"""The field of a polygon layer that holds the class, as a code or a name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend

USUAL_FIELDS = ("class", "code", "label", "class_name", "dn", "ann_cd", "class_code", "gridcode")


def class_field(fields: Sequence[str], chosen: str) -> str | None:
    """The field ``chosen``, or else one of a usual name, or the only one. Letter case does not matter."""
    named = {field.casefold(): field for field in fields}
    for name in [chosen.casefold()] if chosen else USUAL_FIELDS:
        if name in named:
            return named[name]
    return fields[0] if len(fields) == 1 and not chosen else None


def label_of(value: Any) -> int | str | None:
    """A whole number however it is stored, or else text. An empty value gives None."""
    text = " ".join(str(value).split())
    if value is None or value != value or not text:
        return None
    whole = re.fullmatch(r"\+?([0-9]{1,18})(?:[.,]00?)?", text)
    return int(whole[1]) if whole else text


def class_indices(values: Sequence[Any], legend: Legend, path: Path) -> np.ndarray:
    """An empty value is ``NO_CLASS``, and so is 255 where it is no code."""
    labels = [label_of(value) for value in values]
    known: dict[int | str | None, int] = {None: NO_CLASS}
    for label in dict.fromkeys(label for label in labels if label is not None):
        try:
            known[label] = legend.codes.index(legend.code_of(label))
        except MapTriageError:
            if label not in (NO_CLASS, "None", "nan"):
                raise MapTriageError("unknown_code", path=path, value=str(label)) from None
            known[label] = NO_CLASS
    return np.array([known[label] for label in labels], np.uint8)
