"""What a queue file says about itself. It is read with sqlite3 alone, so QGIS needs no engine for it."""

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
    """One sheet of a queue. Paths are relative to the queue's folder, and ``digest`` is of the class pixels."""

    classes: str
    uncertainty: str | None
    photo: str | None
    run_id: str | None
    digest: str
    transform: list[float]


@dataclass(frozen=True)
class Stratum:
    """A mapped class, with its size and the audit points planned in it."""

    code: int
    pixels: int
    area: float
    points: int


@dataclass(frozen=True)
class QueueInfo:
    """``missing`` names the photos of a ``run`` that failed, and that the queue therefore lacks."""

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
        """The table ``INFO_TABLE``: JSON values by key."""
        values = {"format_version": FORMAT_VERSION, **asdict(self), "legend": self.legend.to_json()}
        return {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}


def connect_sqlite(path: Path, mode: str) -> sqlite3.Connection:
    """A connection that starts no transaction by itself. ``mode`` is ro, rw, or rwc to create the file."""
    address = "file:///" + quote(os.fsencode(path.absolute().as_posix().removeprefix("/")), safe="/:")
    return sqlite3.connect(f"{address}?mode={mode}", uri=True, isolation_level=None, timeout=10)


@contextmanager
def _record(path: Path) -> Iterator[dict[str, Any]]:
    """The table ``INFO_TABLE``. Whatever is amiss with it in the block becomes one message."""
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
    with _record(path) as stored:
        values = {item.name: stored[item.name] for item in fields(QueueInfo)}
        values["legend"] = Legend.from_json(values["legend"], path)
        values["sources"] = [SheetRecord(**source) for source in values["sources"]]
        values["strata"] = [Stratum(**stratum) for stratum in values["strata"]]
        return QueueInfo(**values)


def read_legend_of(path: Path) -> Legend:
    """The legend of any GeoPackage that MapTriage wrote."""
    with _record(path) as stored:
        return Legend.from_json(stored["legend"], path)
