"""Finding and decoding the attribute field that holds the class of a polygon, as a code or a name."""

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
    """Return the name of the class field among ``fields``, or None if there is no match.

    If ``chosen`` is empty, the first of ``USUAL_FIELDS`` that exists is taken, or else the layer's only field. Letter
    case does not matter.
    """
    named = {field.casefold(): field for field in fields}
    for name in [chosen.casefold()] if chosen else USUAL_FIELDS:
        if name in named:
            return named[name]
    return fields[0] if len(fields) == 1 and not chosen else None


def label_of(value: Any) -> int | str | None:
    """Normalise an attribute value to an int if it is a whole number in any notation, and otherwise to text.

    A null or blank value gives None. A negative number stays text.
    """
    text = " ".join(str(value).split())
    if value is None or value != value or not text:
        return None
    whole = re.fullmatch(r"\+?([0-9]{1,18})(?:[.,]00?)?", text)
    return int(whole[1]) if whole else text


def class_indices(values: Sequence[Any], legend: Legend, path: Path) -> np.ndarray:
    """Convert attribute values to uint8 indices into the legend.

    An empty value gives ``NO_CLASS``, and so do 255, "None" and "nan" unless the legend has them. Any other unknown
    value raises a ``MapTriageError`` that names ``path``.
    """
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
