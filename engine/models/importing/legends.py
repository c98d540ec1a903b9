"""The legend of an imported model."""

from __future__ import annotations

import re
from pathlib import Path

from ...errors import MapTriageError
from ...files.paths import AnyPath
from ...legend import Legend, find_legend
from .imported_model import ImportedModel, names_in_order

CLASS_MAPPINGS = "class_mappings.json"


def legend_for(found: ImportedModel, given: AnyPath | None, path: Path) -> tuple[Legend, bool]:
    """The ``given`` legend or else the source's own, and whether its classes are more than numbers."""
    count = max(2, found.outputs)
    if given is not None:
        legend = find_legend(given)
        if len(legend) != count:
            raise MapTriageError("import_legend", path=given, count=len(legend), model=path, needed=count)
        return _in_order_of(legend, found), True
    names = _own_names(found)
    if names and len(names) != count:
        raise ValueError(f"it names {len(names)} classes and has {count}")
    labels = names or [f"Class {index}" for index in range(count)]
    backgrounds = [index for index, name in enumerate(labels) if re.fullmatch(r"_*background_*", name, re.IGNORECASE)]
    background = 0 if found.outputs == 1 else min(backgrounds, default=None)
    entries = [
        {
            "code": index,
            "name": name if name and labels.count(name) == 1 else f"{name or 'Class'} {index}",
            "background": index == background,
        }
        for index, name in enumerate(labels)
    ]
    return Legend.from_json(entries, path), bool(names)


def _own_names(found: ImportedModel) -> list[str]:
    names = names_in_order(found.names or [])
    if all(re.fullmatch(r"LABEL_\d+", name) for name in names):  # What transformers writes when it was told none.
        return []
    return ["Background", *names] if found.outputs == len(names) == 1 else names


def _in_order_of(legend: Legend, found: ImportedModel) -> Legend:
    """Rows are outputs in order, unless the legend has the source's own names, which then tell."""
    try:
        names = [name.casefold() for name in _own_names(found)]
    except ValueError:  # A legend is the remedy for faulty names.
        return legend
    by_name = {item.name.casefold(): item for item in legend.classes}
    return Legend(tuple(map(by_name.__getitem__, names))) if sorted(names) == sorted(by_name) else legend
