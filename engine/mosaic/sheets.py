"""The input sheets of a queue: each class raster with its legend, uncertainty raster, runner-up raster and photo."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import MapTriageError
from ..files.paths import unique_names
from ..legend import Legend
from ..rasters.class_codes import DEFAULT_CODING, ClassCoding
from ..rasters.grid import Grid
from ..rasters.reading import open_raster, read_tags
from ..rasters.tags import Tags, sibling
from .map_features import UnitSource


@dataclass(frozen=True)
class Sheet:
    """One class raster of a map, with the files that go with it.

    Attributes:
        classes: The path of the class raster.
        grid: Its size, geotransform and CRS.
        legend: Its classes.
        tags: Its MapTriage metadata, or None for a third-party raster.
        uncertainty: The raster of uncertainty measures, if there is one.
        photo: The photo that was mapped, if it is known.
        runner_up: The raster of each pixel's most likely other class, if there is one.
        features: The review units, if they are the features of a polygon map or its suspected changes.
        derived_from: The signature of the third-party map and probabilities that the rasters were derived from, if they
            were.
        coding: How the pixels of the class raster are read.
    """

    classes: Path
    grid: Grid
    legend: Legend
    tags: Tags | None
    uncertainty: Path | None = None
    photo: Path | None = None
    runner_up: Path | None = None
    features: UnitSource | None = None
    derived_from: str | None = None
    coding: ClassCoding = DEFAULT_CODING

    @property
    def run_id(self) -> str | None:
        """The id of the run that wrote the class raster, or None for a third-party raster."""
        return self.tags.run_id if self.tags else None

    @property
    def lacks_uncertainty(self) -> bool:
        """Whether the sheet has no uncertainty raster, and its tags name none that may only have been moved."""
        return not self.uncertainty and not (self.tags and "uncertainty" in self.tags.files)


def gather_sheets(
    classes: Sequence[Path], uncertainties: Sequence[Path], photos: Sequence[Path], legend: Legend | None
) -> list[Sheet]:
    """Return a sheet for each class raster. Companion files that are not given are found by tag or by file name.

    Args:
        classes: The class rasters.
        uncertainties: Uncertainty rasters, which are matched to the sheets by run id, or else in order.
        photos: One photo for each class raster, in the same order, or none.
        legend: The legend to use in place of the one in each raster's tags.

    Raises:
        MapTriageError: There is no class raster, a legend is missing, the legends differ, or the files do not pair up.
    """
    if not classes:
        raise MapTriageError("no_inputs")
    sheets = [_read_sheet(path, legend) for path in classes]
    unique_names((path.stem, path) for path in classes)
    for sheet in sheets:
        if (sheet.legend.codes, sheet.legend.names) != (sheets[0].legend.codes, sheets[0].legend.names):
            raise MapTriageError("legend_mismatch", path=sheet.classes, other=sheets[0].classes)
    if photos and len(photos) != len(sheets):
        raise MapTriageError("pair_count", option="image", count=len(photos), sheets=len(sheets))
    for photo in photos:
        with open_raster(photo):
            pass
    paired = _pair_uncertainties(sheets, uncertainties)
    return [
        replace(
            sheet,
            uncertainty=paired.get(index) or _find_companion(sheet, "uncertainty"),
            runner_up=_find_companion(sheet, "runner_up"),
            photo=photos[index] if photos else photo_of(sheet.tags, sheet.classes),
        )
        for index, sheet in enumerate(sheets)
    ]


def class_tags(path: Path) -> Tags | None:
    """Return the tags of a class raster, or None if it has none. Raise an error if they state another kind."""
    tags = read_tags(path)
    if tags and tags.kind != "classes":
        raise MapTriageError("not_classes", path=path)
    return tags


def _read_sheet(path: Path, legend: Legend | None) -> Sheet:
    tags = class_tags(path)
    legend = legend or (tags.legend if tags else None)
    if legend is None:
        raise MapTriageError("no_legend", path=path)
    with open_raster(path) as dataset:
        return Sheet(path, Grid.of(dataset), legend, tags)


def _pair_uncertainties(sheets: Sequence[Sheet], uncertainties: Sequence[Path]) -> dict[int, Path]:
    """Return the uncertainty rasters by sheet index. They are matched by run id where possible, or else in order."""
    by_run: dict[str | None, list[int]] = {}
    for index, sheet in enumerate(sheets):
        by_run.setdefault(sheet.run_id, []).append(index)
    paired, unmatched = {}, []
    for path in uncertainties:
        tags = read_tags(path)
        if tags and tags.kind != "uncertainty":
            raise MapTriageError("not_uncertainty", path=path)
        if tags and by_run.get(tags.run_id):
            paired[by_run[tags.run_id].pop(0)] = path
        else:
            unmatched.append((path, tags))
    free = [index for index in range(len(sheets)) if index not in paired]
    if unmatched and len(unmatched) != len(free):
        raise MapTriageError("pair_count", option="uncertainty", count=len(uncertainties), sheets=len(sheets))
    for index, (path, tags) in zip(free, unmatched):
        if tags and sheets[index].tags:
            raise MapTriageError("foreign_uncertainty", path=path)
        paired[index] = path
    return paired


def _find_companion(sheet: Sheet, kind: str) -> Path | None:
    """Return the sheet's raster of ``kind``, from its tags or by file name. A tagged sheet's run id must match."""
    for path in (sheet.tags and sheet.tags.locate(kind, sheet.classes), sibling(sheet.classes, kind)):
        if isinstance(path, Path) and path.is_file():
            tags = read_tags(path)
            if not sheet.tags or (tags and tags.run_id == sheet.run_id):
                return path
    return None


def photo_of(tags: Tags | None, tagged: Path) -> Path | None:
    """Return the path of the photo that the ``tags`` of the raster ``tagged`` name, or None if they name none.

    If the photo was moved together with the rasters, this is its new path. Otherwise it is the original path, which may
    no longer exist.
    """
    if not tags or tags.photo == "none":
        return None
    moved = tags.locate("photo", tagged)
    with suppress(OSError):
        if moved and moved.exists():
            return moved
    return Path(tags.photo)
