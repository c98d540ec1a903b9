"""Writing an exported polygon layer as a GeoPackage that records which queue it came from."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from ..vectors.writing import Columns, write_geopackage
from .corrected_map import CorrectedMap


def write_layer(corrected: CorrectedMap, temp_path: Path, target: Path, columns: Columns | Iterator[Columns]) -> None:
    """Write ``columns`` to ``temp_path`` as one polygon layer, which is named after the final path ``target``."""
    info = corrected.info
    record = {
        "kind": target.stem,
        "queue_id": info.queue_id,
        "legend": info.legend.to_json(),
        "format_version": 1,
        "area_unit": info.area_unit,
    }
    metadata = {key: json.dumps(value) for key, value in record.items()}
    write_geopackage(temp_path, target, {target.stem: ("Polygon", columns)}, corrected.mosaic.crs, metadata)
