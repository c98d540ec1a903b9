"""Inferring a legend for a map that has none, and pairing a map's classes with a model's."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..legend import MAX_CODE, NO_CLASS, Legend
from ..legend.entries import class_code, parse_number
from ..progress import Progress
from ..vectors.class_fields import label_of
from .class_scan import ClassScan
from .crosswalk import Crosswalk, describe_classes
from .probability_raster import ModelClasses
from .stated_classes import ScannedClass


def infer_legend(
    scan: ClassScan, model: ModelClasses | None, crosswalk: Crosswalk | None, path: Path, progress: Progress
) -> Legend:
    """Return a legend of the classes in ``scan``, and warn if the map does not name them all.

    Classes that are not on the map are added if the crosswalk lists them, or if the map appears to use the model's
    classes. A single class gets a second one, ``Other``. ``path`` is the map that messages name.

    Raises:
        MapTriageError: The map has no class, or its codes could count the model's bands from either 0 or 1.
    """
    entries = list(scan.entries)
    coded = bool(entries) and all(entry.code is not None for entry in entries)
    if crosswalk:
        entries += _unmapped_crosswalk_classes(entries, crosswalk, coded)
    elif model and coded and not any(entry.name for entry in entries):
        entries = _model_classes_with_map_codes(scan, model, path) or entries
    elif model and model.named and not any(entry.code is not None for entry in entries):
        map_names, model_classes = {(entry.name or "").casefold() for entry in entries}, model.legend.classes
        if map_names <= {item.name.casefold() for item in model_classes}:
            entries += [ScannedClass(name=item.name) for item in model_classes if item.name.casefold() not in map_names]
    if len(entries) == 1:
        entries.append(ScannedClass(name="Other"))
    if not entries:
        raise MapTriageError("no_valid_pixels", path=path)
    legend = _build_legend(entries, scan.nodata_values, model, path)
    if not all(entry.name for entry in scan.entries):
        progress.warn(MapTriageError("legend_assumed", path=path, classes=describe_classes(legend)))
    for value in (value for entry in scan.entries for value in entry.field_values if entry.name == value):
        if parse_number(value) < 0:
            progress.warn(MapTriageError("negative_class", path=path, value=value))
    return legend


def _unmapped_crosswalk_classes(entries: list[ScannedClass], crosswalk: Crosswalk, coded: bool) -> list[ScannedClass]:
    """Return the map classes that the crosswalk lists and ``entries`` lacks, as codes if the map is ``coded``."""
    known = {str(label).casefold() for entry in entries for label in (entry.code, entry.name, *entry.field_values)}
    new = [label for label in crosswalk.map_labels() if str(label).casefold() not in known]
    codes = [ScannedClass(label) for label in new if isinstance(label, int) and label <= MAX_CODE]
    names = [ScannedClass(name=label) for label in new if isinstance(label, str)]
    return codes if coded else names if entries else codes + names


def _model_classes_with_map_codes(scan: ClassScan, model: ModelClasses, path: Path) -> list[ScannedClass] | None:
    """Return the model's classes, numbered so that they include the map's unnamed codes, or None if that fails.

    A model with codes keeps them. Otherwise the bands are numbered from 0, from 1, or by the map's codes in order if
    there is one for each band.
    """
    classes, by_code = model.legend.classes, {entry.code: entry for entry in scan.entries}
    numberings = [model.legend.codes]
    if not model.coded:
        numberings = [
            codes
            for codes in (*numberings, [code + 1 for code in numberings[0]])
            if not scan.nodata_values & set(codes)
        ]
        if sum(set(by_code) <= set(codes) for codes in numberings) > 1:
            raise MapTriageError("codes_ambiguous", path=path, count=len(classes))
        if len(by_code) == len(classes):
            numberings.append(sorted(code or 0 for code in by_code))
    for codes in numberings:
        if set(by_code) <= set(codes):
            entries = [
                replace(by_code.get(code, ScannedClass(code)), name=item.name) for code, item in zip(codes, classes)
            ]
            return [entry for entry in entries if entry.code not in scan.nodata_values]
    return None


def _build_legend(
    entries: list[ScannedClass], nodata_values: set[float], model: ModelClasses | None, path: Path
) -> Legend:
    """Return a legend of ``entries``, giving each a code and a distinct name.

    A class with the same name as a model class takes its background flag, and any code or colour that it lacks.
    """
    model_by_name = {item.name.casefold(): item for item in model.legend.classes} if model else {}
    used: set[float | None] = {NO_CLASS, *nodata_values, *(entry.code for entry in entries)}
    model_codes = {item.code for item in model_by_name.values()}
    free = (code for code in count(1) if code not in used | model_codes)
    names, rows = Counter(entry.name for entry in entries), []
    for entry in entries:
        namesake, code = model_by_name.pop((entry.name or "").casefold(), None), entry.code
        if code is None:
            code = namesake.code if namesake and namesake.code not in used else next(free)
        name = entry.name or next(iter(entry.field_values), entry.color if entry.code is None else None) or str(code)
        name += f" ({code})" if entry.name and names[entry.name] > 1 else ""
        color, background = entry.color or (namesake and namesake.color), bool(namesake and namesake.background)
        values = [value for value in entry.field_values if not _is_implied(value, code, name)]
        rows.append({"code": code, "name": name, "color": color, "background": background, "field_values": values})
    return Legend.from_json(rows, path)


def _is_implied(value: str, code: int, name: str) -> bool:
    """Return whether a polygon's value leads to the class with this code and name without being listed for it."""
    own_code = class_code(str(label_of(value)))
    return value == name if own_code is None else own_code == code


def pair_classes(
    legend: Legend,
    coded: bool,
    model: ModelClasses,
    crosswalk: Crosswalk | None,
    paths: tuple[Path, Path],
    progress: Progress,
    unpaired: str = "classes_unpaired",
) -> np.ndarray:
    """Decide which of the model's classes correspond to each of the map's classes.

    A crosswalk decides for the classes that it lists, and the others are paired by name. If there is no crosswalk and
    some names do not match, the classes may be paired by code or by order.

    Args:
        legend: The map's classes.
        coded: Whether the codes are the map's own and were not made up for it. Only then can codes or order be used.
        model: The model's classes.
        crosswalk: The user's table, if there is one.
        paths: The map and the probability raster, which messages name.
        progress: Receives warnings about guessed pairs and unpaired classes.
        unpaired: The code of the latter warning.

    Returns:
        A boolean array of shape (map classes, model classes).

    Raises:
        MapTriageError: No class could be paired, or the crosswalk does not fit the legends.
    """
    pairs = np.equal.outer(*(np.array([name.casefold() for name in x.names]) for x in (legend, model.legend)))
    listed = np.zeros(len(legend), bool)
    if crosswalk:
        stated, listed = crosswalk.pairs(legend, model)
        pairs = np.where(listed[:, None], stated, pairs) | stated
    elif coded and not pairs.any(axis=1).all() and (guess := _guess_pairs(legend, model, pairs)) is not None:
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
        progress.warn(MapTriageError(unpaired, path=paths[0], other=paths[1], names=", ".join(lacking)))
    return np.asarray(pairs)


def name_bare_codes(legend: Legend, scan: ClassScan, pairs: np.ndarray, model: ModelClasses) -> Legend:
    """Return ``legend`` with each unnamed class named after its paired model classes, as in ``110 Building``.

    A class in a one-to-one pair also takes the model class's colour, unless the map gave it one, and its background
    flag, unless the legend already has a background.
    """
    classes, coloured = list(legend.classes), {entry.code for entry in scan.entries if entry.color}
    for index, (item, paired) in enumerate(zip(legend.classes, pairs)):
        partners = [other for other, is_partner in zip(model.legend.classes, paired) if is_partner]
        if model.named and partners and label_of(item.name) == item.code:
            item = replace(item, name=f"{item.name} {'/'.join(other.name for other in partners)}")
            if pairs[:, paired].sum() == 1:
                color = item.color if item.code in coloured else partners[0].color
                has_background = any(other.background for other in classes)
                item = replace(item, color=color, background=partners[0].background and not has_background)
            classes[index] = item
    return Legend(tuple(classes))


def _guess_pairs(legend: Legend, model: ModelClasses, by_name: np.ndarray) -> np.ndarray | None:
    """Pair classes by code if the model has codes, or else in order.

    Return None if the class counts do not fit, a map class stays unpaired, or a pair in ``by_name`` is contradicted.
    """
    if len(legend) != len(model.legend) and model.named:
        return None
    if model.coded:
        guess = np.equal.outer(legend.codes, model.legend.codes)
    elif len(legend) == len(model.legend):
        guess = np.eye(len(legend), dtype=bool)[:: -1 if model.sigmoid and legend.background == 1 else 1]
    else:
        return None
    return guess if guess.any(axis=1).all() and not (by_name & ~guess).any() else None
