"""The ``MAPTRIAGE_*`` metadata tags of the rasters that MapTriage writes.

The tags hold the legend and name the related files, so each later step needs only the layers that it is given.
"""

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
"""The tag that marks a photo which the plugin exported from a layer, and which it may therefore replace."""
SCALE_TAG = "MAPTRIAGE_FULL_SCALE"
"""The tag on an exported photo that states the value of full brightness in the whole layer."""
_PREFIX = "MAPTRIAGE_"
_JSON_FIELDS = ("legend", "settings", "files")


@dataclass(frozen=True)
class Tags:
    """The MapTriage metadata of one raster.

    Attributes:
        kind: What the raster holds, as one of ``KINDS``.
        run_id: The id that the rasters which were written together share.
        signature: A digest of the inputs and settings, which shows whether the raster is up to date.
        legend: The map's classes.
        photo: The photo that the map was made from.
        model_hash: A digest of the model that made the map.
        settings: The settings that the raster was made with.
        files: The paths of the photo and of the run's other files by name, relative to the tagged raster's folder.
    """

    kind: str
    run_id: str
    signature: str
    legend: Legend
    photo: str
    model_hash: str
    settings: dict[str, Any]
    files: dict[str, str]

    def encode(self) -> dict[str, str]:
        """Return the tags as GDAL metadata items."""
        values = {"format_version": str(FORMAT_VERSION), **vars(self), "legend": self.legend.to_json()}
        return {
            _PREFIX + name.upper(): json.dumps(value) if name in _JSON_FIELDS else str(value)
            for name, value in values.items()
        }

    @classmethod
    def decode(cls, metadata: Mapping[str, str], path: Path) -> Tags | None:
        """Parse the tags in the GDAL ``metadata`` of ``path``, or return None for a third-party raster.

        Tags that are damaged or have a newer format raise ``MapTriageError``.
        """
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
        """Return the expected path of ``files[name]`` when the tagged raster is at ``tagged``, or None if unlisted."""
        return absolute(tagged.parent / self.files[name]) if name in self.files else None


def sibling(classes: Path, kind: str) -> Path:
    """Return the usual path of the raster of ``kind`` that goes with a class raster.

    Both ``a_classes.tif`` and ``a.tif`` give ``a_<kind>.tif``.
    """
    return classes.with_name(f"{classes.stem.removesuffix('_classes')}_{kind}.tif")
