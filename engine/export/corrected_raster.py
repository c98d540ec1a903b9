"""Writing a sheet's corrected class raster."""

from __future__ import annotations

import uuid
from dataclasses import replace
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..errors import MapTriageError
from ..files.paths import relative
from ..legend import NO_CLASS, Legend
from ..mosaic.reader import BLOCK_SIDE, open_mosaic_sheet
from ..mosaic.sheets import Sheet
from ..progress import Progress
from ..rasters.classes import ClassRaster
from ..rasters.reading import read_tags
from ..rasters.tags import Tags
from ..rasters.writing import Bands, new_raster
from .corrected_map import CorrectedMap


def write_corrected_raster(
    corrected: CorrectedMap, index: int, temp_path: Path, target: Path, signature: str, progress: Progress
) -> None:
    """Write one sheet with its corrections as a GeoTIFF.

    The raster keeps the original's pixel type, nodata value and mask. A pixel that no correction changed keeps its
    stored value, also if that is a fill value, or an alias in a map that is not recoded. A map that is read by colour
    is written as the legend's codes.

    Args:
        corrected: The map and its corrections.
        index: The sheet's position in the mosaic.
        temp_path: The temporary file to write. The caller moves it to ``target``.
        target: The final path. Error messages name it, and the paths in the tags are relative to its folder.
        signature: The digest of the job's inputs and settings, which is stored in the tags.
        progress: Receives progress and warnings.
    """
    sheet, corrector = corrected.mosaic.sheets[index], corrected.corrector(index)
    tags, codes = _tags(corrected, sheet, target, signature), np.array(corrected.legend.codes)
    new = [item.to_class for item in corrector.near(Window(0, 0, *sheet.grid.shape[::-1]))]
    with open_mosaic_sheet(corrected.mosaic, index) as reader:
        raster, recode = reader.raster, sheet.coding.recode
        if raster.codes.by_colour:
            bands = _class_band(corrected.legend)
        else:
            bands = _band_like(raster, corrected.legend, (codes if recode else codes[new]).tolist(), target, progress)
        hidden = {code for code in codes.tolist() if code == bands.nodata}
        if not raster.codes.by_colour:
            hidden |= set(codes[raster.codes.fill.mask(codes[None])].tolist())
        with new_raster(temp_path, target, sheet.grid, bands, tags.encode(), BLOCK_SIDE) as writer:
            for window in progress.over(reader.windows()):
                indices, changed_by = corrector(window, raster.read(window))
                valid = indices != NO_CLASS
                changed = valid if recode else changed_by >= 0
                values = raster.values(window)
                if raster.codes.by_colour:
                    values = np.where(valid, values, bands.nodata or 0)
                values = values.astype(bands.dtype)
                values[changed] = codes[indices[changed]]
                masked = raster.masked and not raster.codes.by_colour
                writer.write_stored(window, values, raster.shown(window) if masked else None)
                for code in [code for code in hidden if (values[changed] == code).any()]:
                    hidden.remove(code)
                    progress.warn(MapTriageError("code_is_nodata", path=target, value=code))


def _class_band(legend: Legend) -> Bands:
    """Describe a band of class codes whose colour table and pixel type also cover the legend's aliases."""
    bands = Bands.of_classes("class", legend)
    aliases = {alias: (*item.rgb, 255) for item in legend.classes for alias in item.aliases}
    bands = replace(bands, colors={**aliases, **bands.colors})
    if max(aliases, default=0) >= 255:
        bands = replace(bands, dtype="uint16", nodata=65535)
    return bands


def _band_like(raster: ClassRaster, legend: Legend, new_codes: list[int], target: Path, progress: Progress) -> Bands:
    """Describe a band with the type and nodata value of ``raster``. The type is widened if ``new_codes`` need it."""
    dtype = original = np.dtype(raster.dataset.dtypes[raster.bands[0] - 1])
    if dtype.kind != "f" and (code := max(new_codes, default=0)) > np.iinfo(dtype).max:
        wider = ("uint16",) if dtype.kind == "u" else ("int16", "int32")
        dtype = np.dtype(next(name for name in wider if code <= np.iinfo(name).max))
        progress.warn(MapTriageError("type_widened", path=target, value=code, old=original.name, new=dtype.name))
    bands = _class_band(legend)
    # GeoTIFF has colour tables only for these two types.
    limit = {"uint8": 255, "uint16": 65535}.get(dtype.name, -1)
    colors = {code: colour for code, colour in bands.colors.items() if code <= limit}
    return replace(bands, dtype=dtype.name, nodata=raster.nodata, colors=colors, categorical=True)


def _tags(corrected: CorrectedMap, sheet: Sheet, target: Path, signature: str) -> Tags:
    original = read_tags(sheet.classes)
    return Tags(
        kind="classes",
        run_id=str(uuid.uuid4()),
        signature=signature,
        legend=corrected.legend,
        photo=str(sheet.photo or "none"),
        model_hash=original.model_hash if original else "none",
        settings={"queue_id": corrected.info.queue_id, "corrected_run_id": original and original.run_id},
        files={"photo": relative(sheet.photo, target.parent)} if sheet.photo else {},
    )
