"""Finding and decoding the attribute field that holds the class of a polygon, as a code or a name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..legend.entries import parse_number

USUAL_FIELDS = ("class", "code", "label", "class_name", "dn", "ann_cd", "class_code", "gridcode")
_LONGEST_LETTER_CODE = 3


def class_field(fields: Sequence[str], chosen: str, styled: str = "") -> str | None:
    """Return the name of the class field among ``fields``, or None if there is no match.

    If ``chosen`` is empty, the field that the legend's style draws (``styled``) is taken, or else the first of
    ``USUAL_FIELDS`` that exists, or else the layer's only field. Letter case does not matter.
    """
    named = {field.casefold(): field for field in fields}
    for name in [chosen.casefold()] if chosen else (styled.casefold(), *USUAL_FIELDS):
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


def value_text(value: Any) -> str | None:
    """Return a value as text that keeps ``1``, ``01``, ``1.1`` and ``1.10`` apart, or None if it is empty."""
    if value is None or value != value:
        return None
    if isinstance(value, float):
        # A 32-bit field gives 1.100000023 for 1.1.
        is_single = value % 1 and abs(value) < 1e6 and float(np.float32(value)) == value
        return str(np.float32(value) if is_single else value).removesuffix(".0")
    return " ".join(str(value).split()) or None


def class_texts(values: Sequence[Any], nodata: Sequence[str] = ()) -> list[str | None]:
    """Return the ``value_text`` of each value, or None for one that the option ``nodata`` lists."""

    def plain(text: str) -> str:
        return re.sub(r"(?<=\d)\.0+$", "", text.strip().casefold())

    words, numbers = set(map(plain, nodata)), set(map(parse_number, nodata))
    texts: dict[Any, str | None] = {}
    for value in {value for value in values if value == value}:
        text = value_text(value)
        is_listed = text and (plain(text) in words or (not isinstance(value, str) and parse_number(text) in numbers))
        texts[value] = None if is_listed else text
    return [texts.get(value) for value in values]


def class_indices(values: Sequence[Any], legend: Legend, path: Path, nodata: Sequence[str] = ()) -> np.ndarray:
    """Convert attribute values to uint8 indices into the legend.

    An empty value or one in ``nodata`` gives ``NO_CLASS``, and so do 255, "None" and "nan" unless the legend has them.
    Any other unknown value raises a ``MapTriageError`` that names ``path``.
    """
    texts = class_texts(values, nodata)
    known = {text: NO_CLASS if text is None else class_index(text, legend, path) for text in dict.fromkeys(texts)}
    return np.array([known[text] for text in texts], np.uint8)


def value_notices(
    texts: Collection[str], legend: Legend, path: Path, earlier: Collection[str] = ()
) -> list[MapTriageError]:
    """Return warnings about the values of a layer that are left out, or that differ in spelling only and are merged.

    ``texts`` are the layer's different values, and ``earlier`` are those of the map's earlier files.
    """
    spellings = defaultdict(list)
    for text in dict.fromkeys([*earlier, *texts]):
        # Letter case may tell codes such as Fa and FA apart, but not names such as Forest and FOREST.
        is_word = len(text) > _LONGEST_LETTER_CODE and not any(map(str.isdigit, text))
        spellings[text if is_word else str(label_of(text)).casefold(), class_index(text, legend, path)].append(text)
    notices = []
    for (_, index), group in spellings.items():
        new = [text for text in group if text not in earlier]
        if index == NO_CLASS:
            notices += [MapTriageError("fill_assumed", path=path, value=text) for text in new]
        elif new and len(group) > 1:
            values, name = ", ".join(group), legend.names[index]
            notices.append(MapTriageError("values_merged", path=path, values=values, name=name))
    return notices


def class_index(text: str, legend: Legend, path: Path) -> int:
    """Return the index of the class that a ``value_text`` stands for.

    A class's field values come first. A plain whole number is then a code before it is a name, and ``01`` the reverse.
    """
    for index, item in enumerate(legend.classes):
        if text in item.field_values:
            return index
    label = label_of(text)
    if str(label) != text and text in legend.names:
        return legend.names.index(text)
    try:
        return legend.codes.index(legend.code_of(text if label is None else label))
    except MapTriageError:
        if label not in (NO_CLASS, "None", "nan"):
            raise MapTriageError("unknown_code", path=path, value=text) from None
        return NO_CLASS
