"""The legend of an imported model."""

from __future__ import annotations

import re
from pathlib import Path

from ...errors import MapTriageError
from ...files.paths import AnyPath
from ...legend import Legend, find_legend
from .imported_model import ImportedModel, names_in_order

CLASS_MAPPINGS = "class_mappings.json"


def legend_for(imported: ImportedModel, given: AnyPath | None, path: Path, encoding: str = "") -> tuple[Legend, bool]:
    """Return the model's legend, and whether its classes have real names and not only numbers.

    The legend is the ``given`` one, or else is built from the class names in the source.
    """
    count = max(2, imported.outputs)
    if given is not None:
        legend = find_legend(given, encoding)
        if len(legend) != count:
            raise MapTriageError("import_legend", path=given, count=len(legend), model=path, needed=count)
        return _in_output_order(legend, imported), True
    names = _source_names(imported)
    if names and len(names) != count:
        raise ValueError(f"it names {len(names)} classes and has {count}")
    labels = names or [f"Class {index}" for index in range(count)]
    backgrounds = [index for index, name in enumerate(labels) if re.fullmatch(r"_*background_*", name, re.IGNORECASE)]
    background = 0 if imported.outputs == 1 else min(backgrounds, default=None)
    entries = [
        {
            "code": index,
            "name": name if name and labels.count(name) == 1 else f"{name or 'Class'} {index}",
            "background": index == background,
        }
        for index, name in enumerate(labels)
    ]
    return Legend.from_json(entries, path), bool(names)


def _source_names(imported: ImportedModel) -> list[str]:
    """Return the class names in the source, or an empty list if it has only placeholders."""
    names = names_in_order(imported.names or [])
    if all(re.fullmatch(r"LABEL_\d+", name) for name in names):  # What transformers writes by default.
        return []
    return ["Background", *names] if imported.outputs == len(names) == 1 else names


def _in_output_order(legend: Legend, imported: ImportedModel) -> Legend:
    """Sort the legend by the model's outputs if it has the source's class names, and otherwise keep its order."""
    try:
        names = [name.casefold() for name in _source_names(imported)]
    except ValueError:  # Giving a legend is how a user works around invalid names.
        return legend
    by_name = {item.name.casefold(): item for item in legend.classes}
    return Legend(tuple(map(by_name.__getitem__, names))) if sorted(names) == sorted(by_name) else legend
