"""The tags of the rasters that ``segment`` writes. With them, each later step needs only the layers it is given."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.paths import absolute
from ..legend import Legend

FORMAT_VERSION = 1
KINDS = ("classes", "runner_up", "uncertainty", "probabilities")
PHOTO_TAG = "MAPTRIAGE_PHOTO_ORIGIN"
"""It marks a photo that the plugin exported from a layer, and may therefore replace."""
SCALE_TAG = "MAPTRIAGE_FULL_SCALE"
"""On such a photo: the value of full brightness in the whole layer."""
_PREFIX = "MAPTRIAGE_"
_JSON_FIELDS = ("legend", "settings", "files")


@dataclass(frozen=True)
class Tags:
    """``kind`` is one of ``KINDS``. ``files`` has the photo and the run's rasters, relative to the tagged one."""

    kind: str
    run_id: str
    signature: str
    legend: Legend
    photo: str
    model_hash: str
    settings: dict[str, Any]
    files: dict[str, str]

    def encode(self) -> dict[str, str]:
        values = {"format_version": str(FORMAT_VERSION), **vars(self), "legend": self.legend.to_json()}
        return {
            _PREFIX + name.upper(): json.dumps(value) if name in _JSON_FIELDS else str(value)
            for name, value in values.items()
        }

    @classmethod
    def decode(cls, metadata: Mapping[str, str], path: Path) -> Tags | None:
        """The tags among the GDAL ``metadata`` of ``path``, or None for a raster made elsewhere."""
        if _PREFIX + "FORMAT_VERSION" not in metadata:
            return None
        try:
            version = int(metadata[_PREFIX + "FORMAT_VERSION"])
            if version > FORMAT_VERSION:
                raise MapTriageError("newer_format", path=path, found=version, known=FORMAT_VERSION)
            values: dict[str, Any] = {item.name: metadata[_PREFIX + item.name.upper()] for item in fields(cls)}
            values.update({name: json.loads(values[name]) for name in _JSON_FIELDS})
            values["legend"] = Legend.from_json(values["legend"], path)
            values["files"] = {name: str(file) for name, file in values["files"].items()}
        except (KeyError, ValueError, TypeError, AttributeError, RecursionError) as error:
            raise MapTriageError("bad_tags", path=path) from error
        return cls(**values)

    def locate(self, name: str, tagged: Path) -> Path | None:
        """Where the file ``name`` of this run should be, now that the tagged raster is at ``tagged``."""
        return absolute(tagged.parent / self.files[name]) if name in self.files else None


def sibling(classes: Path, kind: str) -> Path:
    """The usual name of a class raster's companion: ``a_classes.tif`` and ``a.tif`` both give ``a_<kind>.tif``."""
    return classes.with_name(f"{classes.stem.removesuffix('_classes')}_{kind}.tif")
