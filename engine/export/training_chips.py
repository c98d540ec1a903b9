"""Exporting the reviewed units as image and label chips, in the dataset layout that ``train`` reads."""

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
"""Each band's colour interpretation and description."""


def export_dataset(
    corrected: CorrectedMap, stems: list[str], photos: list[Path], folder: Path, progress: Progress
) -> None:
    """Write image and label chips of up to ``CHIP`` pixels a side, and their legend, into ``folder``.

    Pixels are labelled only in units that are correct or corrected and that no reviewer disputes. The last fifth of the
    chips, in order of sheet and row, is the validation partition, so that it lies apart on the ground. ``stems`` and
    ``photos`` give each sheet's base file name and photo.
    """
    chips = _trusted_shapes_by_chip(corrected)
    if not chips:
        raise MapTriageError("nothing_to_export", path=corrected.queue)
    if len(chips) == 1:
        progress.warn(MapTriageError("no_validation_chips"))
    training_count = max(1, int(len(chips) * (1 - VALIDATION_SHARE)))
    validation = set(sorted(chips)[training_count:])
    legend = corrected.legend
    codes = np.full(NO_CLASS + 1, legend.nodata, np.uint8 if legend.nodata == 255 else np.uint16)
    codes[: len(legend)] = legend.codes
    for index, part in progress.shares(sorted({key[0] for key in chips})):
        corrector = corrected.corrector(index)
        with open_mosaic_sheet(corrected.mosaic, index) as reader, open_raster(photos[index]) as photo:
            grid = Grid.of(reader.raster.dataset)
            read_chip = _chip_reader(photo, grid, reader.raster.dataset)
            for key in part.over([key for key in chips if key[0] == index]):
                _, row, col = key
                window = window_of((row, col, *np.minimum((row + CHIP, col + CHIP), grid.shape)))
                trusted = np.any([shape.cover(box_of(window)) for shape in chips[key]], axis=0)
                labels = codes[np.where(trusted, corrector(window, reader.read(window))[0], NO_CLASS)]
                partition, name = folder / ("val" if key in validation else "train"), f"{stems[index]}_{row}_{col}.tif"
                chip_grid = grid if grid.transform is None else grid.over(window, labels.shape)
                _write_chip(partition / "image" / name, chip_grid, *read_chip(window))
                _write_chip(partition / "label" / name, chip_grid, labels[None], None, nodata=legend.nodata)
    rows = [(item.code, item.name, item.color, "yes" if item.background else "no") for item in legend.classes]
    write_table(folder / "legend.csv", ("code", "name", "color", "background"), rows)


def sheet_photos(corrected: CorrectedMap, given: list[Path]) -> list[Path]:
    """Return each sheet's photo: those ``given`` in the order of the sheets, or else those in the queue."""
    sheets = corrected.mosaic.sheets
    if given and len(given) != len(sheets):
        raise MapTriageError("pair_count", option="image", count=len(given), sheets=len(sheets))
    for sheet in [] if given else sheets:
        if not sheet.photo or not sheet.photo.exists():
            raise MapTriageError("no_photo", path=sheet.classes)
    return given or [sheet.photo for sheet in sheets if sheet.photo]


def _trusted_shapes_by_chip(corrected: CorrectedMap) -> dict[tuple[int, int, int], list[Shape]]:
    """Return the pixel shapes of undisputed correct or corrected units, keyed by each chip's sheet, row and column."""
    verdicts, geometries = unit_verdicts(corrected.decisions), unit_geometries(corrected.queue)
    disputed = {conflict.unit_id for conflict in corrected.conflicts()}
    chips = defaultdict(list)
    for unit in read_units(corrected.queue):
        if verdicts.get(unit.unit_id) in ("correct", "corrected") and unit.unit_id not in disputed:
            sheet = corrected.mosaic.sheets[unit.sheet]
            shape = Shape.from_wkb(geometries[unit.unit_id]).transformed(corrected.mosaic.pixel_transform(sheet))
            top, left, bottom, right = overlap(shape.box(), (0, 0, *sheet.grid.shape)) or (0, 0, 0, 0)
            for row in range(top - top % CHIP, bottom, CHIP):
                for col in range(left - left % CHIP, right, CHIP):
                    if shape.cover((row, col, row + CHIP, col + CHIP)).any():
                        chips[unit.sheet, row, col].append(shape)
    return chips


def _chip_reader(
    dataset: DatasetReader, grid: Grid, classes: DatasetReader
) -> Callable[[Window], tuple[np.ndarray, np.ndarray, _Colours]]:
    """Return a function that reads a window of the photo on the map's grid, with its valid mask and band colours.

    The grids differ if ``segment`` cropped or resampled the photo.
    """
    box = Grid.of(dataset).box_under(grid)
    if box is None:
        require_same_grid(dataset, classes)
        box = Window(0, 0, dataset.width, dataset.height)
    map_tags = Tags.decode(classes.tags(), Path(classes.name))
    alpha = map_tags.settings.get("alpha", "auto") if map_tags else "auto"
    tags, masks = band_tags(dataset), masking_bands(dataset, alpha)
    bands = [band for band in range(1, len(tags) + 1) if band not in masks or tags[band - 1] != "alpha"]
    photo = Photo(dataset, bands, masks)
    names = [*dataset.descriptions, None, None]
    colours = [(ColorInterp[tags[band - 1].replace("alpha", "undefined")], names[band - 1]) for band in bands]

    def chip(window: Window) -> tuple[np.ndarray, np.ndarray, _Colours]:
        values, valid = resampled(photo.raw, box, grid.shape, window)
        rounded = np.rint(values) if values.dtype.kind == "f" and photo.dtype.kind != "f" else values
        return rounded.astype(photo.dtype), valid, colours

    return chip


def _write_chip(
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
