"""The reviewed units as a dataset that ``train`` reads."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

import numpy as np
import rasterio
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS
from ..outputs import writing
from ..progress import Progress
from ..queues.owned import open_owned
from ..rasters.grid import require_same_grid
from ..rasters.reading import box_of, open_raster, read, window_of
from ..review.history import unit_verdicts
from ..review.items import read_units, unit_geometries
from ..review.shapes import Shape, overlap
from ..tables import write_table
from .reviewed import Reviewed

CHIP = 512
VALIDATION_SHARE = 0.2


def export_dataset(reviewed: Reviewed, stems: list[str], photos: list[Path], folder: Path, progress: Progress) -> None:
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
        with open_owned(reviewed.mosaic, index) as owned, open_raster(photos[index]) as photo:
            require_same_grid(photo, owned.raster.dataset)
            for key in part.over([key for key in chips if key[0] == index]):
                _, row, col = key
                window = window_of((row, col, *np.minimum((row + CHIP, col + CHIP), photo.shape)))
                trusted = np.any([shape.cover(box_of(window)) for shape in chips[key]], axis=0)
                labels = codes[np.where(trusted, corrector(window, owned.read(window))[0], NO_CLASS)]
                partition, name = folder / ("val" if key in validation else "train"), f"{stems[index]}_{row}_{col}.tif"
                pixels = read(photo, list(photo.indexes), window)
                _write(partition / "image" / name, pixels, photo, window, photo.nodata, photo.colorinterp)
                _write(partition / "label" / name, labels[None], photo, window, legend.nodata, None)
    rows = [(item.code, item.name, item.color, "yes" if item.background else "no") for item in legend.classes]
    write_table(folder / "legend.csv", ("code", "name", "color", "background"), rows)


def _chips(reviewed: Reviewed) -> dict[tuple[int, int, int], list[Shape]]:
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


def _write(
    path: Path, values: np.ndarray, photo: DatasetReader, window: Window, nodata: float | None, colours: object
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    place = {} if photo.transform.is_identity else {"crs": photo.crs, "transform": photo.window_transform(window)}
    shape = {"width": window.width, "height": window.height, "count": len(values), "dtype": values.dtype}
    with (
        writing(path, RasterioError),
        rasterio.open(path, "w", "GTiff", nodata=nodata, compress="deflate", **shape, **place) as dataset,
    ):
        if colours:
            dataset.colorinterp = colours
        dataset.write(values)
