"""The metadata table of a queue file. It is read with sqlite3 alone, so QGIS does not need the engine for it."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import MapTriageError
from ..files.paths import unreadable
from ..legend import Legend

FORMAT_VERSION = 1
LAYER = "queue"
AUDIT_LAYER = "audit"
INFO_TABLE = "maptriage"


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
    """

    classes: str
    uncertainty: str | None
    photo: str | None
    run_id: str | None
    digest: str
    transform: list[float]


@dataclass(frozen=True)
class Stratum:
    """One stratum of the audit: a mapped class, with its size and the number of audit points planned in it."""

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
        strata: The strata of the audit.
        georeferenced: Whether the sheets have a position on the ground.
        simulated: Whether this is a copy that ``simulate`` made.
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

    def rows(self) -> dict[str, str]:
        """Return the rows of the table ``INFO_TABLE``, as JSON values by key."""
        values = {"format_version": FORMAT_VERSION, **asdict(self), "legend": self.legend.to_json()}
        return {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}


def connect_sqlite(path: Path, mode: str) -> sqlite3.Connection:
    """Open a connection in autocommit mode. ``mode`` is ``ro``, ``rw``, or ``rwc`` to create the file."""
    address = "file:///" + quote(os.fsencode(path.absolute().as_posix().removeprefix("/")), safe="/:")
    return sqlite3.connect(f"{address}?mode={mode}", uri=True, isolation_level=None, timeout=10)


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
        if stored["format_version"] > FORMAT_VERSION:
            raise MapTriageError("newer_format", path=path, found=stored["format_version"], known=FORMAT_VERSION)
        yield stored
    except (sqlite3.Error, KeyError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise MapTriageError("not_a_queue", path=path) from error


def read_info(path: Path) -> QueueInfo:
    """Read a queue's metadata. ``MapTriageError`` is raised if the file is unreadable, no queue, or too new."""
    with _info_table(path) as stored:
        values = {item.name: stored[item.name] for item in fields(QueueInfo)}
        values["legend"] = Legend.from_json(values["legend"], path)
        values["sources"] = [SheetRecord(**source) for source in values["sources"]]
        values["strata"] = [Stratum(**stratum) for stratum in values["strata"]]
        return QueueInfo(**values)


def read_legend_of(path: Path) -> Legend:
    """Read the legend of any GeoPackage that MapTriage wrote."""
    with _info_table(path) as stored:
        return Legend.from_json(stored["legend"], path)
