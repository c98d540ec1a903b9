"""A legend for a map that has none, and the pairing of a map's classes with a model's."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..legend import MAX_CODE, NO_CLASS, Legend
from ..progress import Progress
from .class_scan import ClassScan, ScannedClass
from .crosswalk import Crosswalk, spelled_out
from .probability_raster import ModelClasses


def infer_legend(
    found: ClassScan, model: ModelClasses | None, table: Crosswalk | None, path: Path, progress: Progress
) -> Legend:
    """The map's own classes, and those that a table or the model shows it to have though none is mapped."""
    entries = list(found.entries)
    coded = bool(entries) and all(entry.code is not None for entry in entries)
    if table:
        entries += _listed(entries, table, coded)
    elif model and coded and not any(entry.name for entry in entries):
        entries = _as_the_model(found, model, path) or entries
    elif model and model.named and not any(entry.code is not None for entry in entries):
        own, theirs = {(entry.name or "").casefold() for entry in entries}, model.legend.classes
        if own <= {item.name.casefold() for item in theirs}:
            entries += [ScannedClass(name=item.name) for item in theirs if item.name.casefold() not in own]
    if len(entries) == 1:
        entries.append(ScannedClass(name="Other"))
    if not entries:
        raise MapTriageError("no_valid_pixels", path=path)
    legend = _legend(entries, found.taken, model, path)
    if not all(entry.name for entry in found.entries):
        progress.warn(MapTriageError("legend_assumed", path=path, classes=spelled_out(legend)))
    return legend


def _listed(entries: list[ScannedClass], table: Crosswalk, coded: bool) -> list[ScannedClass]:
    known = {str(label).casefold() for entry in entries for label in (entry.code, entry.name)}
    new = [label for label in table.map_labels() if str(label).casefold() not in known]
    codes = [ScannedClass(label) for label in new if isinstance(label, int) and label <= MAX_CODE]
    names = [ScannedClass(name=label) for label in new if isinstance(label, str)]
    return codes if coded else names if entries else codes + names


def _as_the_model(found: ClassScan, model: ModelClasses, path: Path) -> list[ScannedClass] | None:
    """The model's classes under the map's bare codes: its own, or band numbers from 0 or 1, or all in their order."""
    classes, own = model.legend.classes, {entry.code: entry for entry in found.entries}
    ways = [model.legend.codes]
    if not model.coded:
        ways = [codes for codes in (*ways, [code + 1 for code in ways[0]]) if not found.taken & set(codes)]
        if sum(set(own) <= set(codes) for codes in ways) > 1:
            raise MapTriageError("codes_ambiguous", path=path, count=len(classes))
        ways += [sorted(code or 0 for code in own)] * (len(own) == len(classes))
    for codes in ways:
        if set(own) <= set(codes):
            entries = [replace(own.get(code, ScannedClass(code)), name=item.name) for code, item in zip(codes, classes)]
            return [entry for entry in entries if entry.code not in found.taken]
    return None


def _legend(entries: list[ScannedClass], taken: set[float], model: ModelClasses | None, path: Path) -> Legend:
    """A class that the model has too takes from it what the map does not say."""
    alike = {item.name.casefold(): item for item in model.legend.classes} if model else {}
    used: set[float | None] = {NO_CLASS, *taken, *(entry.code for entry in entries)}
    lent = {item.code for item in alike.values()}
    free, names, rows = (code for code in count(1) if code not in used | lent), Counter(x.name for x in entries), []
    for entry in entries:
        twin, code = alike.pop((entry.name or "").casefold(), None), entry.code
        if code is None:
            code = twin.code if twin and twin.code not in used else next(free)
        name = entry.name or (entry.color if entry.code is None else None) or str(code)
        name += f" ({code})" if entry.name and names[entry.name] > 1 else ""
        color, background = entry.color or (twin and twin.color), bool(twin and twin.background)
        rows.append({"code": code, "name": name, "color": color, "background": background})
    return Legend.from_json(rows, path)


def pair_classes(
    legend: Legend,
    coded: bool,
    model: ModelClasses,
    table: Crosswalk | None,
    paths: tuple[Path, Path],
    progress: Progress,
) -> np.ndarray:
    """True where a map class, by row, counts as a model class. ``paths`` are the map and the probabilities.

    Classes that a table does not list, and all without a table, are paired by name. Failing that, the codes
    or their order may tell, but only if the map is ``coded`` and they were not made up for it.
    """
    pairs = np.equal.outer(*(np.array([name.casefold() for name in x.names]) for x in (legend, model.legend)))
    listed = np.zeros(len(legend), bool)
    if table:
        stated, listed = table.pairs(legend, model)
        pairs = np.where(listed[:, None], stated, pairs) | stated
    elif coded and not pairs.any(axis=1).all() and (guess := _guess(legend, model, pairs)) is not None:
        pairs = guess
        if model.named and not model.sigmoid:
            guessed = [(legend.names[ours], model.legend.names[theirs]) for ours, theirs in np.argwhere(pairs)]
            text = ", ".join(f"{ours} = {theirs}" for ours, theirs in guessed if ours.casefold() != theirs.casefold())
            progress.warn(MapTriageError("classes_assumed", path=paths[0], other=paths[1], pairs=text))
    if model.sigmoid and pairs[:, 1].any():
        pairs[~pairs.any(axis=1) & ~listed, 0] = True
    if not pairs.any():
        names, others = ", ".join(legend.names), ", ".join(model.legend.names)
        raise MapTriageError("legends_unpaired", path=paths[0], names=names, other=paths[1], others=others)
    if lacking := [name for name, paired in zip(legend.names, pairs.any(axis=1) | listed) if not paired]:
        progress.warn(MapTriageError("classes_unpaired", path=paths[0], other=paths[1], names=", ".join(lacking)))
    return np.asarray(pairs)


def named_after(legend: Legend, found: ClassScan, pairs: np.ndarray, model: ModelClasses) -> Legend:
    """A class that is a bare code gets its partners' names, as in ``110 Building``, and an only partner's look."""
    classes, coloured = list(legend.classes), {entry.code for entry in found.entries if entry.color}
    for index, (item, paired) in enumerate(zip(legend.classes, pairs)):
        partners = [other for other, is_partner in zip(model.legend.classes, paired) if is_partner]
        if model.named and partners and item.name == str(item.code):
            item = replace(item, name=f"{item.code} {'/'.join(other.name for other in partners)}")
            if pairs[:, paired].sum() == 1:
                color = item.color if item.code in coloured else partners[0].color
                taken = any(other.background for other in classes)
                item = replace(item, color=color, background=partners[0].background and not taken)
            classes[index] = item
    return Legend(tuple(classes))


def _guess(legend: Legend, model: ModelClasses, by_name: np.ndarray) -> np.ndarray | None:
    """By code where the model has codes, and else in order, unless a name speaks against it."""
    if len(legend) != len(model.legend) and model.named:
        return None
    if model.coded:
        guess = np.equal.outer(legend.codes, model.legend.codes)
    elif len(legend) == len(model.legend):
        guess = np.eye(len(legend), dtype=bool)[:: -1 if model.sigmoid and legend.background == 1 else 1]
    else:
        return None
    return guess if guess.any(axis=1).all() and not (by_name & ~guess).any() else None
