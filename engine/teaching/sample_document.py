"""The dock's file of samples, which is saved after every change. QGIS loads this module.

It is GeoJSON with the class names in the field ``class``, so ``teach`` and any GIS read it as it is. Its member
``maptriage`` holds the photos, the classes, the base model and the options, so that teaching can go on from it.
"""

from __future__ import annotations

import csv
import io
import json
import math
import os
import shutil
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.atomic import staged, writing
from ..files.paths import read_text, relative
from ..legend import LandClass, Legend
from .sample_set import Sample, SampleSet

FILE_NAME, CLASS_FIELD = "samples.geojson", "class"
FORMAT_VERSION = 1
STARTER = str(Path(__file__).parents[2] / "resources" / "starter")
_STARTER_NAME = "<starter>"
"""Stands for the starter model in the file, since the plugin's folder differs between machines."""
_LIMIT_MB = 100


class SampleDocument:
    """A ``SampleSet`` with its file, and with undo and redo.

    Args:
        path: The file. It and its folder are created by the first ``save``.
        photos: The photos.
        crs: The CRS of the samples as an OGC URN or WKT, or "" if the photos have none.
        options: The options with which the photos are read and mapped.
        current: The classes and samples.
    """

    def __init__(
        self,
        path: Path,
        photos: Sequence[Path],
        crs: str = "",
        options: Mapping[str, Any] | None = None,
        current: SampleSet | None = None,
    ) -> None:
        self.path, self.photos, self.crs, self.options = path, list(photos), crs, dict(options or {})
        self.current = self._saved = current or SampleSet()
        self._on_disk: str | None = None
        self._done: list[SampleSet] = []
        self._undone: list[SampleSet] = []

    @classmethod
    def open(cls, path: Path) -> SampleDocument:
        """Read a file that ``save`` wrote, or raise ``MapTriageError``."""
        text = read_text(path, _LIMIT_MB)
        try:
            content = json.loads(text)
            own = content["maptriage"]
            if own["format_version"] > FORMAT_VERSION:
                raise ValueError("a newer MapTriage wrote it")
            classes = stored_classes(own["classes"], path)
            samples = tuple(_sample(feature, Legend(classes)) for feature in content["features"])
            base = own["base"] and (STARTER if own["base"] == _STARTER_NAME else str(_located(own["base"], path)))
            photos = [_located(name, path) for name in own["photos"]]
            if not photos:
                raise ValueError("it names no photo")
            document = cls(path, photos, str(own["crs"]), own["options"], SampleSet(classes, samples, base))
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise MapTriageError("not_dock_samples", path=path, cause=cause) from error
        document._on_disk = text
        return document

    @property
    def legend_path(self) -> Path:
        """The CSV file beside the samples that holds the classes, for ``teach --legend``."""
        return self.path.with_name(f"{self.path.stem}_legend.csv")

    @property
    def unsaved(self) -> bool:
        """Whether there is a change that is not in the file."""
        return self.current != self._saved

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def change(self, changed: SampleSet) -> None:
        """Make ``changed`` the current state, as one step for undo. Call ``save`` afterwards."""
        if changed != self.current:
            self._done.append(self.current)
            self.current, self._undone = changed, []

    def undo(self) -> None:
        """Take back the last change, if there is one."""
        if self._done:
            self._undone.append(self.current)
            self.current = self._done.pop()

    def redo(self) -> None:
        """Make the change again that was taken back last, if there is one."""
        if self._undone:
            self._done.append(self.current)
            self.current = self._undone.pop()

    def save(self) -> MapTriageError | None:
        """Replace the file and its legend, each in one step, or raise ``MapTriageError`` and leave them as they were.

        If someone else has changed the file, their version is kept under another name, and a warning is returned.
        """
        text, notice = self._geojson(), None
        with writing(self.path):
            if self.path.exists() and self.path.read_bytes() != (self._on_disk or "").encode():
                names = (self.path.with_name(f"{self.path.stem}_other_{n}{self.path.suffix}") for n in count(1))
                copy = shutil.copyfile(self.path, next(name for name in names if not name.exists()))
                notice = MapTriageError("samples_changed_elsewhere", path=self.path, copy=copy)
        _write(self.path, text)
        self._on_disk = text
        if self.current.classes != self._saved.classes or not self.legend_path.exists():
            _write(self.legend_path, _legend_csv(self.current.classes))
        self._saved = self.current
        return notice

    def to_request(self) -> dict[str, Any]:
        """Return all that the engine server's ``teach`` handlers need. Samples name their class by its index."""
        names = self.current.legend.names
        return {
            "path": self.path,
            "photos": self.photos,
            "crs": self.crs,
            "options": self.options,
            "base": self.current.base,
            "classes": self.current.legend.to_json(),
            "samples": [(names.index(sample.name), sample.points) for sample in self.current.samples],
        }

    def _geojson(self) -> str:
        """Return the file's text, with one sample on each line."""
        base, folder = self.current.base, self.path.parent
        own = {
            "format_version": FORMAT_VERSION,
            "photos": [relative(photo, folder) for photo in self.photos],
            "crs": self.crs,
            "classes": self.current.legend.to_json(),
            "base": base and (_STARTER_NAME if base == STARTER else relative(Path(base), folder)),
            "options": self.options,
        }
        crs = {"crs": {"type": "name", "properties": {"name": self.crs}}} if self.crs else {}
        head = json.dumps({"type": "FeatureCollection", **crs, "maptriage": own}, ensure_ascii=False, default=os.fspath)
        features = ",\n".join(json.dumps(_feature(sample), ensure_ascii=False) for sample in self.current.samples)
        return f'{head[:-1]},\n"features": [\n{features}\n]}}\n'


def _write(path: Path, text: str) -> None:
    with staged(path) as temporary, writing(path):
        temporary.write_bytes(text.encode())


def _located(name: str, document: Path) -> Path:
    return Path(os.path.normpath(document.parent / name))


def _feature(sample: Sample) -> dict[str, Any]:
    kind, coordinates = ("Point", sample.points[0]) if len(sample.points) == 1 else ("LineString", sample.points)
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": {CLASS_FIELD: sample.name}, "geometry": geometry}


def _sample(feature: Mapping[str, Any], legend: Legend) -> Sample:
    kind, coordinates = feature["geometry"]["type"], feature["geometry"]["coordinates"]
    if kind not in ("Point", "LineString"):
        raise ValueError(f"it holds a {kind}")
    points = tuple((float(x), float(y)) for x, y, *_ in ([coordinates] if kind == "Point" else coordinates))
    if not points or not all(math.isfinite(value) for point in points for value in point):
        raise ValueError("a sample has no place")
    return Sample(legend.name_of(legend.code_of(str(feature["properties"][CLASS_FIELD]))), points)


def stored_classes(entries: Sequence[Mapping[str, Any]], path: Path) -> tuple[LandClass, ...]:
    """Read the classes of a file or a request. A legend needs two, so a single one is checked beside a stand-in."""
    if len(entries) == 1:
        taken = {entries[0]["code"], *entries[0].get("aliases", ())}
        stand_in = {"code": next(code for code in count() if code not in taken), "name": f"{entries[0]['name']} 2"}
        return Legend.from_json([entries[0], stand_in], path).classes[:1]
    return Legend.from_json(entries, path).classes if entries else ()


def _legend_csv(classes: Sequence[LandClass]) -> str:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["code", "name", "color", "background", "aliases", "field_values"])
    for item in classes:
        aliases, values = " ".join(map(str, item.aliases)), "|".join(item.field_values)
        table.writerow([item.code, item.name, item.color, "yes" if item.background else "", aliases, values])
    return text.getvalue()
