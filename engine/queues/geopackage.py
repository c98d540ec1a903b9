"""Writing a queue as a GeoPackage."""

from __future__ import annotations

from pathlib import Path

from ..rasters.vectors import write_layer, write_record
from ..review.queue_file import AUDIT_LAYER, INFO_TABLE, LAYER, QueueInfo, read_info
from .layers import Columns


def write_queue(draft: Path, target: Path, units: Columns, points: Columns, crs: str | None, info: QueueInfo) -> None:
    write_layer(draft, target, LAYER, units, "Polygon", crs)
    write_layer(draft, target, AUDIT_LAYER, points, "Point", crs)
    write_record(draft, target, INFO_TABLE, info.rows())
    read_info(draft)
