"""The reviewed units as a dataset that ``train`` reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Optional

import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..files.atomic import writing
from ..files.csv_tables import write_table
from ..geometry.boxes import overlap
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..mosaic.reader import open_mosaic_sheet
from ..progress import Progress
from ..rasters.bands import band_tags, masking_bands
from ..rasters.grid import Grid, require_same_grid
from ..rasters.photo import Photo
from ..rasters.reading import box_of, open_raster, window_of
from ..rasters.resampling import resampled
from ..rasters.tags import Tags
from ..store.history import unit_verdicts
from ..store.queue_items import read_units, unit_geometries
from .corrected_map import CorrectedMap

CHIP = 512
VALIDATION_SHARE = 0.2
_Colours = Sequence[tuple[ColorInterp, Optional[str]]]
"""Each band's tag and description."""


def export_dataset(
    reviewed: CorrectedMap, stems: list[str], photos: list[Path], folder: Path, progress: Progress
) -> None:
    """Chips on a grid, labelled only in undisputed units that are correct or corrected.

    The last fifth, in order of sheet and row, is the validation part, so that it lies apart on the ground.
    """
    chips = _chips(reviewed)
    if not chips:
        raise MapTriageError("nothing_to_export", path=reviewed.queue)
    if len(chips) == 1:
        progress.warn(MapTriageError("no_validation_chips"))
    validation = set(sorted(chips)[max(1, int(len(chips) * (1 - VALIDATION_SHARE))) :])
    legend = reviewed.legend
    codes = np.full(NO_CLASS + 1, legend.nodata, np.uint8 if legend.nodata == 255 else np.uint16)
    codes[: len(legend)] = legend.codes
    for index, part in progress.shares(sorted({key[0] for key in chips})):
        corrector = reviewed.corrector(index)
        with open_mosaic_sheet(reviewed.mosaic, index) as owned, open_raster(photos[index]) as photo:
            grid = Grid.of(owned.raster.dataset)
            chip = _chip_reader(photo, grid, owned.raster.dataset)
            for key in part.over([key for key in chips if key[0] == index]):
                _, row, col = key
                window = window_of((row, col, *np.minimum((row + CHIP, col + CHIP), grid.shape)))
                trusted = np.any([shape.cover(box_of(window)) for shape in chips[key]], axis=0)
                labels = codes[np.where(trusted, corrector(window, owned.read(window))[0], NO_CLASS)]
                partition, name = folder / ("val" if key in validation else "train"), f"{stems[index]}_{row}_{col}.tif"
                place = grid if grid.transform is None else grid.over(window, labels.shape)
                _write(partition / "image" / name, place, *chip(window))
                _write(partition / "label" / name, place, labels[None], None, nodata=legend.nodata)
    rows = [(item.code, item.name, item.color, "yes" if item.background else "no") for item in legend.classes]
    write_table(folder / "legend.csv", ("code", "name", "color", "background"), rows)


def _chips(reviewed: CorrectedMap) -> dict[tuple[int, int, int], list[Shape]]:
    """The trusted units' shapes in pixels, by the sheet, row and column of each chip that they touch."""
    verdicts, geometries = unit_verdicts(reviewed.decisions), unit_geometries(reviewed.queue)
    disputed = {conflict.unit_id for conflict in reviewed.conflicts()}
    chips = defaultdict(list)
    for unit in read_units(reviewed.queue):
        if verdicts.get(unit.unit_id) in ("correct", "corrected") and unit.unit_id not in disputed:
            sheet = reviewed.mosaic.sheets[unit.sheet]
            shape = Shape.from_wkb(geometries[unit.unit_id]).transformed(reviewed.mosaic.pixel_transform(sheet))
            top, left, bottom, right = overlap(shape.box(), (0, 0, *sheet.grid.shape)) or (0, 0, 0, 0)
            for row in range(top - top % CHIP, bottom, CHIP):
                for col in range(left - left % CHIP, right, CHIP):
                    if shape.cover((row, col, row + CHIP, col + CHIP)).any():
                        chips[unit.sheet, row, col].append(shape)
    return chips


def _chip_reader(
    dataset: DatasetReader, grid: Grid, classes: DatasetReader
) -> Callable[[Window], tuple[np.ndarray, np.ndarray, _Colours]]:
    """The photo on the map's grid, which ``segment`` may have cropped or resampled."""
    box = Grid.of(dataset).box_under(grid)
    if box is None:
        require_same_grid(dataset, classes)
        box = Window(0, 0, dataset.width, dataset.height)
    made = Tags.decode(classes.tags(), Path(classes.name))
    tags, masks = band_tags(dataset), masking_bands(dataset, made.settings.get("alpha", "auto") if made else "auto")
    bands = [band for band in range(1, len(tags) + 1) if band not in masks or tags[band - 1] != "alpha"]
    photo = Photo(dataset, bands, masks)
    names = [*dataset.descriptions, None, None]
    colours = [(ColorInterp[tags[band - 1].replace("alpha", "undefined")], names[band - 1]) for band in bands]

    def chip(window: Window) -> tuple[np.ndarray, np.ndarray, _Colours]:
        values, valid = resampled(photo.raw, box, grid.shape, window)
        whole = np.rint(values) if values.dtype.kind == "f" and photo.dtype.kind != "f" else values
        return whole.astype(photo.dtype), valid, colours

    return chip


def _write(
    path: Path,
    grid: Grid,
    values: np.ndarray,
    valid: np.ndarray | None,
    colours: _Colours = (),
    nodata: float | None = None,
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    profile = {"crs": grid.crs, "transform": grid.transform, "dtype": values.dtype, "nodata": nodata}
    with (
        writing(path, RasterioError),
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True),
        rasterio.open(path, "w", "GTiff", *values.shape[::-1], compress="deflate", **profile) as dataset,
    ):
        if colours:
            dataset.colorinterp, dataset.descriptions = zip(*colours)
        dataset.write(values)
        if valid is not None and not valid.all():
            dataset.write_mask(valid)
