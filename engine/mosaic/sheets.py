"""The sheets of a queue: each class raster with its legend, uncertainty raster and photo."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import MapTriageError
from ..files.paths import unique_names
from ..legend import Legend
from ..rasters.classes import class_bands
from ..rasters.grid import Grid
from ..rasters.reading import open_raster, read_tags
from ..rasters.tags import Tags, sibling
from .map_features import MapFeatures


@dataclass(frozen=True)
class Sheet:
    """``tags`` is None for a raster made elsewhere. ``features`` are the units, if a polygon map brings them.

    ``derived_from`` is the signature of the map and probabilities that its rasters were derived from, if they were.
    """

    classes: Path
    grid: Grid
    legend: Legend
    tags: Tags | None
    uncertainty: Path | None = None
    photo: Path | None = None
    runner_up: Path | None = None
    features: MapFeatures | None = None
    derived_from: str | None = None

    @property
    def run_id(self) -> str | None:
        return self.tags.run_id if self.tags else None

    @property
    def stands_alone(self) -> bool:
        """Whether it has no uncertainty raster, and never had one that may have moved."""
        return not self.uncertainty and not (self.tags and "uncertainty" in self.tags.files)


def gather_sheets(
    classes: Sequence[Path], uncertainties: Sequence[Path], photos: Sequence[Path], legend: Legend | None
) -> list[Sheet]:
    """Pair the files up. Uncertainty rasters and photos that are not given are looked for through the tags."""
    if not classes:
        raise MapTriageError("no_inputs")
    sheets = [_sheet(path, legend) for path in classes]
    unique_names((path.stem, path) for path in classes)
    for sheet in sheets:
        if (sheet.legend.codes, sheet.legend.names) != (sheets[0].legend.codes, sheets[0].legend.names):
            raise MapTriageError("legend_mismatch", path=sheet.classes, other=sheets[0].classes)
    if photos and len(photos) != len(sheets):
        raise MapTriageError("pair_count", option="image", count=len(photos), sheets=len(sheets))
    for photo in photos:
        with open_raster(photo):
            pass
    paired = _pair(sheets, uncertainties)
    return [
        replace(
            sheet,
            uncertainty=paired.get(index) or _find(sheet, "uncertainty"),
            runner_up=_find(sheet, "runner_up"),
            photo=photos[index] if photos else photo_of(sheet.tags, sheet.classes),
        )
        for index, sheet in enumerate(sheets)
    ]


def class_tags(path: Path) -> Tags | None:
    """The tags of a class raster. Any other raster is refused."""
    with open_raster(path) as dataset:
        tags = Tags.decode(dataset.tags(), path)
        class_bands(dataset)
    if tags and tags.kind != "classes":
        raise MapTriageError("not_classes", path=path)
    return tags


def _sheet(path: Path, legend: Legend | None) -> Sheet:
    tags = class_tags(path)
    legend = legend or (tags.legend if tags else None)
    if legend is None:
        raise MapTriageError("no_legend", path=path)
    with open_raster(path) as dataset:
        return Sheet(path, Grid.of(dataset), legend, tags)


def _pair(sheets: Sequence[Sheet], uncertainties: Sequence[Path]) -> dict[int, Path]:
    """Uncertainty rasters by the index of their sheet: by run id where both have one, and else in order."""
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


def _find(sheet: Sheet, kind: str) -> Path | None:
    for path in (sheet.tags and sheet.tags.locate(kind, sheet.classes), sibling(sheet.classes, kind)):
        if isinstance(path, Path) and path.is_file():
            tags = read_tags(path)
            if not sheet.tags or (tags and tags.run_id == sheet.run_id):
                return path
    return None


def photo_of(tags: Tags | None, tagged: Path) -> Path | None:
    """Beside the rasters if it moved with them, and else where it was."""
    if not tags or tags.photo == "none":
        return None
    moved = tags.locate("photo", tagged)
    with suppress(OSError):
        if moved and moved.exists():
            return moved
    return Path(tags.photo)
