"""Writing a sheet's corrected class raster."""

from __future__ import annotations

import uuid
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..files.paths import relative
from ..legend import NO_CLASS, Legend
from ..mosaic.reader import BLOCK_SIDE, open_mosaic_sheet
from ..mosaic.sheets import Sheet
from ..progress import Progress
from ..rasters.reading import read_tags
from ..rasters.tags import Tags
from ..rasters.writing import Bands, new_raster
from .corrected_map import CorrectedMap


def write_corrected_raster(
    corrected: CorrectedMap, index: int, temp_path: Path, target: Path, signature: str, progress: Progress
) -> None:
    """Write one sheet with its corrections as a GeoTIFF.

    A pixel that no correction changed keeps its stored value, even if that value is an alias of its class.

    Args:
        corrected: The map and its corrections.
        index: The sheet's position in the mosaic.
        temp_path: The temporary file to write. The caller moves it to ``target``.
        target: The final path. Error messages name it, and the paths in the tags are relative to its folder.
        signature: The digest of the job's inputs and settings, which is stored in the tags.
        progress: Receives the progress.
    """
    sheet, corrector = corrected.mosaic.sheets[index], corrected.corrector(index)
    bands, tags = _class_band(corrected.legend), _tags(corrected, sheet, target, signature)
    codes = np.array(corrected.legend.codes)
    with (
        open_mosaic_sheet(corrected.mosaic, index) as reader,
        new_raster(temp_path, target, sheet.grid, bands, tags.encode(), BLOCK_SIDE) as writer,
    ):
        for window in progress.over(reader.windows()):
            indices, changed_by = corrector(window, reader.raster.read(window))
            valid, changed = indices != NO_CLASS, changed_by >= 0
            values = np.where(valid, reader.raster.values(window), 0).astype(np.uint16)
            values[changed] = codes[indices[changed]]
            writer.write(window, values, valid)


def _class_band(legend: Legend) -> Bands:
    """Describe a band of class codes whose colour table and pixel type also cover the legend's aliases."""
    bands = Bands.of_classes("class", legend)
    aliases = {alias: (*item.rgb, 255) for item in legend.classes for alias in item.aliases}
    bands = replace(bands, colors={**aliases, **bands.colors})
    if max(aliases, default=0) >= 255:
        bands = replace(bands, dtype="uint16", nodata=65535)
    return bands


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
