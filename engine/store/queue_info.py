"""The metadata table of a queue file. It is read with sqlite3 alone, so QGIS does not need the engine for it."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.paths import unreadable
from ..files.sqlite_files import connect_sqlite
from ..legend import Legend
from ..rasters.class_codes import RELEASED_CODING, ClassCoding
from ..rasters.fill_values import FillValues
from .audit_design import AuditDesign

FORMAT_VERSION = 1
CODED_FORMAT_VERSION = 2
"""The version of a queue whose map a reader that ignores ``readings`` would misread."""
DESIGN_FORMAT_VERSION = 3
"""The version of a queue whose audit a reader that ignores ``audit_design`` would weight wrongly."""
LAYER = "queue"
AUDIT_LAYER = "audit"
INFO_TABLE = "maptriage"
_NEEDED_SETTINGS = {"audit_scope", "class_weights", "policy", "reviewers", "seed", "unit", "unit_cost", "units"}


@dataclass(frozen=True)
class SheetReading:
    """How a sheet's class raster is read, and what besides its pixels and geotransform gave it its meaning.

    Attributes:
        coding: The band, the fill values and the meaning of the palette.
        shape: The height and width in pixels.
        crs: The CRS as WKT, if there is one.
        nodata_tag: The nodata value of the class band as text, if it has one.
        palette: A digest of the palette, if that decides the classes or the fill.
        mask: A digest of the mask or alpha band, if that hides any pixel.
        needs_version_2: Whether the raster would be misread without ``coding``.
    """

    coding: ClassCoding
    shape: list[int]
    crs: str | None
    nodata_tag: str | None
    palette: str | None
    mask: str | None
    needs_version_2: bool

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> SheetReading:
        """Build a reading from its stored form. Keys that a later release has added are ignored."""
        coding = {item.name: stored["coding"][item.name] for item in fields(ClassCoding)}
        values = {item.name: stored[item.name] for item in fields(cls)}
        FillValues.parse(coding["nodata"])
        return cls(**{**values, "coding": ClassCoding(**{**coding, "nodata": tuple(coding["nodata"])})})


@dataclass(frozen=True)
class SheetRecord:
    """The files and the position of one sheet of a queue. Paths are relative to the queue's folder.

    Attributes:
        classes: The class raster.
        uncertainty: The uncertainty raster, if there is one.
        photo: The photo, if there is one.
        run_id: The id of the run that wrote the class raster, if it has one.
        digest: A digest of the class pixels.
        transform: The six numbers of the geotransform from the sheet's pixels to the queue's CRS, in GDAL's order.
        reading: How the class raster is read, or None if the queue does not say. It is stored under ``readings``.
    """

    classes: str
    uncertainty: str | None
    photo: str | None
    run_id: str | None
    digest: str
    transform: list[float]
    reading: SheetReading | None = field(default=None, compare=False)

    @property
    def coding(self) -> ClassCoding:
        """The choices with which the class raster is read."""
        return self.reading.coding if self.reading else RELEASED_CODING

    def to_json(self) -> dict[str, Any]:
        """Return the sheet's entry in ``sources``."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.name != "reading"}


@dataclass(frozen=True)
class Stratum:
    """A mapped class, with its size and the number of audit points that were drawn in it with the queue."""

    code: int
    pixels: int
    area: float
    points: int


@dataclass(frozen=True)
class QueueInfo:
    """The metadata of a queue. Its field names are the keys of the table ``INFO_TABLE``.

    Attributes:
        queue_id: The id that ties journals to this queue.
        signature: A digest of the inputs and options, which tells whether the queue is up to date.
        software: The software that wrote the queue.
        settings: The options that the queue was built with.
        legend: The map's classes.
        sources: The sheets. The ``sheet`` of a unit or a point is a position in this list.
        missing: The photos of a ``run`` that failed, and that the queue therefore lacks.
        area_unit: The unit of the areas of units and strata.
        strata: The mapped classes, which are the strata of the audit unless there is an ``audit_design``.
        georeferenced: Whether the sheets have a position on the ground.
        simulated: Whether this is a copy that ``simulate`` made.
        audit_design: The audit's strata if they are finer than the classes, and otherwise None.
    """

    queue_id: str
    signature: str
    software: str
    settings: dict[str, Any]
    legend: Legend
    sources: list[SheetRecord]
    missing: list[str]
    area_unit: str
    strata: list[Stratum]
    georeferenced: bool
    simulated: bool = False
    audit_design: AuditDesign | None = None

    @property
    def sheet_names(self) -> list[str]:
        """The name of each sheet."""
        return sheet_names([source.classes for source in self.sources])

    def rows(self) -> dict[str, str]:
        """Return the rows of the table ``INFO_TABLE``, as JSON values by key."""
        readings = [asdict(source.reading) for source in self.sources if source.reading]
        version = _format_version(readings, self.audit_design is not None)
        values = {"format_version": version, **asdict(self), "legend": self.legend.to_json()}
        if self.audit_design is None:
            del values["audit_design"]
        values["sources"] = [source.to_json() for source in self.sources]
        if readings:
            values["readings"] = readings
        return {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}

    def reads_like(self, old: QueueInfo) -> bool:
        """Return whether this new queue reads its class rasters as the queue ``old`` of the same sheets does."""
        return all(
            (new.coding, new.nodata_tag, new.palette, new.mask) == (had.coding, had.nodata_tag, had.palette, had.mask)
            if had
            else not new.needs_version_2
            for new, had in zip((x.reading for x in self.sources), (x.reading for x in old.sources))
            if new
        )


def sheet_names(paths: Sequence[str]) -> list[str]:
    """Return the names of the sheets with these class rasters: their stems, without ``_classes`` if possible."""
    stems = [Path(path).stem for path in paths]
    names = [stem.removesuffix("_classes") or stem for stem in stems]
    return names if len({name.casefold() for name in names}) == len(names) else stems


def _format_version(readings: list[dict[str, Any]], has_design: bool) -> int:
    if has_design:
        return DESIGN_FORMAT_VERSION
    return CODED_FORMAT_VERSION if any(reading["needs_version_2"] for reading in readings) else FORMAT_VERSION


@contextmanager
def _info_table(path: Path) -> Iterator[dict[str, Any]]:
    """Yield the table ``INFO_TABLE``. Errors from missing or bad values in the block become ``not_a_queue``."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise unreadable(path, error) from error
    try:
        with closing(connect_sqlite(path, "ro")) as connection:
            stored = {key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM maptriage")}
        found, known = stored["format_version"], _format_version(stored.get("readings", []), "audit_design" in stored)
        if found > known or (found != known and "audit_design" in stored):
            raise MapTriageError("newer_format", path=path, found=found, known=known)
        yield stored
    except (sqlite3.Error, KeyError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise MapTriageError("not_a_queue", path=path) from error


def read_info(path: Path) -> QueueInfo:
    """Read a queue's metadata. ``MapTriageError`` is raised if the file is unreadable, no queue, or too new."""
    with _info_table(path) as stored:
        values = {item.name: stored[item.name] for item in fields(QueueInfo) if item.name != "audit_design"}
        if "audit_design" in stored:
            values["audit_design"] = AuditDesign.from_json(stored["audit_design"])
        values["legend"] = Legend.from_json(values["legend"], path)
        readings: list[SheetReading | None] = [SheetReading.from_json(x) for x in stored.get("readings", [])]
        readings = readings or [None] * len(values["sources"])
        if len(readings) != len(values["sources"]) or not values["settings"].keys() >= _NEEDED_SETTINGS:
            raise MapTriageError("not_a_queue", path=path)
        values["sources"] = [SheetRecord(**{**x, "reading": y}) for x, y in zip(values["sources"], readings)]
        values["strata"] = [Stratum(**stratum) for stratum in values["strata"]]
        return QueueInfo(**values)


def read_legend_of(path: Path) -> Legend:
    """Read the legend of any GeoPackage that MapTriage wrote."""
    with _info_table(path) as stored:
        return Legend.from_json(stored["legend"], path)
