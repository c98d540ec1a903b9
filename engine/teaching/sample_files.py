"""Opening any kind of file of samples, and finding the legend that they are in."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Union

from ..errors import MapTriageError
from ..external.class_scan import ClassScan
from ..external.legend_matching import infer_legend
from ..external.stated_classes import ScannedClass
from ..legend import NO_CLASS, Legend
from ..options import TeachOptions
from ..progress import Progress
from ..rasters.class_codes import ClassCoding
from ..rasters.reading import open_raster
from ..store.queue_info import read_info
from ..vectors.reading import is_vector, split_source
from .labelled_pixels import LabelledPixels
from .photos import TeachingPhoto
from .sample_layer import SampleLayer
from .sample_raster import SampleRaster
from .sample_review import SampleReview

SampleFile = Union[SampleLayer, SampleRaster, SampleReview]


def open_samples(sources: Sequence[str], options: TeachOptions, progress: Progress) -> list[SampleFile]:
    """Open each source as a queue, a vector layer or a class raster, whichever it is."""
    files: list[SampleFile] = []
    for position, (source, part) in enumerate(progress.shares(sources)):
        path = split_source(source)[0]
        if not path.exists():
            raise MapTriageError("missing_file", path=path)
        if _is_queue(path):
            files.append(SampleReview(path, part))
        elif is_vector(source):
            files.append(SampleLayer(source, options.class_field, options.encoding, options.nodata))
        else:
            try:
                with open_raster(path):
                    coding = ClassCoding(options.class_band, options.nodata)
                    files.append(SampleRaster(path, position, options.encoding, coding))
            except MapTriageError as error:
                raise MapTriageError("not_samples", path=path) if error.code == "not_a_raster" else error from None
    return files


def _is_queue(path: Path) -> bool:
    try:
        read_info(path)
    except MapTriageError as error:
        if error.code == "newer_format":
            raise
        return False
    return True


def legend_of(files: Sequence[SampleFile], base: Legend | None, progress: Progress) -> Legend:
    """Return the legend that the samples imply. With a ``base``, it is the base's legend and the classes it lacks."""
    if not base and len(files) == 1 and isinstance(files[0], SampleReview):
        return files[0].legend
    scan, path = ClassScan(), files[0].path
    for file, part in progress.shares(files):
        file.scan(own := ClassScan(), part)
        scan.nodata_values |= own.nodata_values
        _merge(scan, own.entries, file.path)
    if not scan.entries:
        raise MapTriageError("no_samples", path=path)
    scan.entries.sort(key=lambda entry: (entry.code is None, entry.code, (entry.name or "").casefold()))
    return _extended(base, scan, path) if base else infer_legend(scan, None, None, path, progress)


def _merge(scan: ClassScan, entries: Sequence[ScannedClass], path: Path) -> None:
    """Add one file's classes to those of earlier files. One name is one class, and a code may have only one name."""
    by_name = {entry.name.casefold(): entry for entry in scan.entries if entry.name}
    by_code = {entry.code: entry for entry in scan.entries if entry.code is not None}
    for entry in entries:
        name, owner = (entry.name or "").casefold(), None if entry.code is None else by_code.get(entry.code)
        if name and owner and owner.name and owner.name.casefold() != name:
            raise MapTriageError("sample_codes_differ", path=path, code=entry.code, name=entry.name, other=owner.name)
        if namesake := owner if owner and owner.name else by_name.get(name):
            namesake.code = entry.code if namesake.code is None else namesake.code
            namesake.color = namesake.color or entry.color
            namesake.field_values = tuple(dict.fromkeys((*namesake.field_values, *entry.field_values)))
        else:
            scan.add(entry, path)


def _extended(base: Legend, scan: ClassScan, path: Path) -> Legend:
    """Return the base's legend with the scanned classes that it has neither by name nor, if they have none, by code."""
    rows = base.to_json()
    used = {NO_CLASS, *(code for item in base.classes for code in (item.code, *item.aliases))}
    free = (code for code in count(1) if code not in used and code not in {entry.code for entry in scan.entries})
    for entry in scan.entries:
        known = None
        with suppress(MapTriageError):
            known = base.codes.index(base.code_of(entry.name or str(entry.code)))
        # The samples of an earlier teaching may have used the same values for other classes.
        for row in rows[: len(base)] if entry.name else ():
            row["field_values"] = [value for value in row.get("field_values", ()) if value not in entry.field_values]
        if known is not None:
            values = {*rows[known].get("field_values", ()), *(entry.field_values if entry.name else ())}
            rows[known]["field_values"] = sorted(values - {base.names[known]})
        elif entry.code in used and not entry.field_values:
            raise MapTriageError("base_code_taken", path=path, code=entry.code, name=entry.name)
        else:
            code = next(free) if entry.code is None or entry.code in used else entry.code
            name = entry.name or entry.color or str(code)
            values = {*entry.field_values} - {name, str(code)}
            rows.append({"code": code, "name": name, "color": entry.color, "field_values": sorted(values)})
    return Legend.from_json(rows, path)


def labelled_pixels(
    files: Sequence[SampleFile], legend: Legend, photos: Sequence[TeachingPhoto], progress: Progress
) -> LabelledPixels:
    """Return the pixels that all the files label. A file that labels none is a warning, or an error if all are so."""
    parts, empty, first_sample = [], [], 0
    for file, part in progress.shares(files):
        found = file.labelled(legend, photos, part)
        if len(found):
            parts.append(replace(found, samples=found.samples + first_sample))
            first_sample = int(parts[-1].samples.max()) + 1
        else:
            empty.append(MapTriageError("samples_off_photos", path=file.path))
    if not parts:
        raise empty[0]
    for notice in empty:
        progress.warn(notice)
    return LabelledPixels.join(parts)
