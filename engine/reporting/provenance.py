"""What a map was made from: its CRS, pixel size, photos, source map and model, as its files record them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PureWindowsPath

from pyproj import CRS

from ..export.corrected_map import CorrectedMap
from ..mosaic.sheets import Sheet
from ..rasters.pixel_area import pixel_size
from ..rasters.reading import read_tags
from ..rasters.tags import Tags
from ..vectors.polygon_map import MAP_FILE

_DIGEST_DIGITS = 12


@dataclass(frozen=True)
class Provenance:
    """The origin of a map. Each list has every value once, in the order of the sheets. Files have no folder.

    Attributes:
        crs: The name of each sheet's CRS, with its code if it has one.
        pixel_sizes: The ground size of a pixel in metres, to three digits.
        photos: The photos.
        maps: The class rasters or polygon layers that were reviewed.
        models: Each model's name, where it was recorded, with the start of its digest.
        queue_software: The software that wrote the queue.
    """

    crs: list[str]
    pixel_sizes: list[float]
    photos: list[str]
    maps: list[str]
    models: list[str]
    queue_software: str


def provenance_of(corrected: CorrectedMap) -> Provenance:
    """Collect the origin of a queue's map."""
    sheets = corrected.mosaic.sheets
    tags = [read_tags(sheet.classes) for sheet in sheets]
    grids = [sheet.grid for sheet in sheets if sheet.grid.crs]
    return Provenance(
        crs=[_crs_name(wkt) for wkt in dict.fromkeys(grid.crs.to_wkt() for grid in grids if grid.crs)],
        pixel_sizes=[*dict.fromkeys(float(f"{sum(pixel_size(grid)) / 2:.3g}") for grid in grids)],
        photos=[*dict.fromkeys(_file_name(source.photo) for source in corrected.info.sources if source.photo)],
        maps=[*dict.fromkeys(map(_map_name, sheets, tags))],
        models=[*dict.fromkeys(_model_name(each) for each in tags if each and each.model_hash != "none")],
        queue_software=corrected.info.software,
    )


def _crs_name(wkt: str) -> str:
    crs = CRS.from_wkt(wkt)
    return f"{crs.name} ({':'.join(code)})" if (code := crs.to_authority()) else crs.name


def _file_name(path: str) -> str:
    """Return the last part of a path that was stored on any system."""
    return PureWindowsPath(path).name


def _map_name(sheet: Sheet, tags: Tags | None) -> str:
    return _file_name(tags.files[MAP_FILE]) if tags and MAP_FILE in tags.files else sheet.classes.name


def _model_name(tags: Tags) -> str:
    names, digest = " + ".join(tags.settings.get("model_names", ())), tags.model_hash[:_DIGEST_DIGITS]
    return f"{names} ({digest})" if names else digest
