"""The attribute values that a relabelled feature of a polygon map gets."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..legend import NO_CLASS, LandClass, Legend
from ..vectors.class_fields import label_of, value_text
from ..vectors.linked_fields import is_named_like_a_class
from ..vectors.polygon_map import PolygonMap

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)*")


class ClassAttributes:
    """The values of the class field, and of the fields that go one to one with it, for each class of a legend.

    A class that the map already has is written as the map writes it. A new class follows the field's format, which is a
    name, a number or a zero-padded string. A field whose value for a new class cannot be known is left as it is.

    Args:
        polygons: The map.
        indices: Each feature's class, as an index into ``legend``.
        legend: The classes.
    """

    def __init__(self, polygons: PolygonMap, indices: np.ndarray, legend: Legend) -> None:
        self._polygons, self._legend = polygons, legend
        # Take one feature of each class as its example, and prefer one with the class's own code to one with an alias.
        self._examples: dict[int, int] = {}
        for text, row in polygons.first_rows.items():
            index = int(indices[row])
            if index != NO_CLASS and (index not in self._examples or label_of(text) == legend.codes[index]):
                self._examples[index] = row
        fields = (polygons.field, *polygons.linked_fields)
        self._values = [self._class_values(index, fields) for index in range(len(legend))]
        self._properties = set(filter(self._is_property, polygons.linked_fields))

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self._values[index]

    def of_new_feature(self, index: int) -> dict[str, Any]:
        """Return the values that say the class of a feature whose other attributes start empty."""
        return {field: value for field, value in self[index].items() if field not in self._properties}

    def of_edited_feature(self, index: int, edited: Iterable[str]) -> dict[str, Any]:
        """Return the values of a class, without the properties that a reviewer has typed in the ``edited`` fields."""
        typed = self._properties.intersection(edited)
        return {field: value for field, value in self[index].items() if field not in typed}

    def _is_property(self, field: str) -> bool:
        """Return whether a linked field looks like a property of the features, such as a number of storeys.

        Such a field goes one to one with the classes only as long as all the features of a class happen to be alike.
        """
        values = [self._polygons.value(field, row) for row in self._examples.values()]
        texts = [value_text(value) for value in values]
        is_few_numbers = len(values) < 3 and not any(isinstance(value, str) for value in values)
        is_sparse = None in texts or "0" in texts
        return (is_sparse or is_few_numbers) and not is_named_like_a_class(field, self._polygons.field)

    def _class_values(self, index: int, fields: tuple[str, ...]) -> dict[str, Any]:
        if index in self._examples:
            return {field: self._polygons.value(field, self._examples[index]) for field in fields}
        values = {field: self._new_value(field, self._legend.classes[index]) for field in fields}
        return {field: value for field, value in values.items() if value is not None}

    def _new_value(self, field: str, item: LandClass) -> int | str | None:
        """Return what ``field`` would hold for a class that the map lacks, or None if that cannot be known.

        SQLite stores the text of a number as a number if the field is numeric.
        """
        polygons, classes = self._polygons, self._legend.classes
        examples = [(classes[index], polygons.value(field, row)) for index, row in self._examples.items()]
        texts = [value for _, value in examples if isinstance(value, str)]
        coded = all(_NUMBER.fullmatch(str(label_of(text))) for text in texts)
        if field == polygons.field:
            if item.field_values:
                return item.field_values[0]
            if not coded or (_NUMBER.fullmatch(item.name) and item.name != str(item.code)):
                return item.name
        elif not coded:
            holds_names = all(str(value).strip().casefold() == other.name.casefold() for other, value in examples)
            return item.name if holds_names or field in polygons.alias_fields else None
        elif not all(label_of(value) in (other.code, *other.aliases) for other, value in examples):
            return None
        widths = [len(text) for text in texts if re.fullmatch("0[0-9]+", text)]
        return str(item.code).zfill(max(widths, default=0)) if texts else item.code
