"""Writing delivered layers as a GeoPackage that records which queue they came from."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..export.corrected_map import CorrectedMap
from ..vectors.writing import Columns, write_geopackage


def write_layers(
    corrected: CorrectedMap,
    temp_path: Path,
    target: Path,
    layers: Mapping[str, tuple[str, Columns | Iterator[Columns]]],
) -> None:
    """Write ``layers`` to ``temp_path`` as for ``write_geopackage``. Error messages name the final path ``target``."""
    info = corrected.info
    record = {
        "kind": target.stem,
        "queue_id": info.queue_id,
        "legend": info.legend.to_json(),
        "format_version": 1,
        "area_unit": info.area_unit,
    }
    metadata = {key: json.dumps(value) for key, value in record.items()}
    write_geopackage(temp_path, target, layers, corrected.mosaic.crs, metadata)
