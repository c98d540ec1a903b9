"""The Dubai scenes as the starter model maps them, for the benchmarks of the audit and the team."""

from __future__ import annotations

import argparse
from pathlib import Path

from maptriage.engine import run

from .scenes import DATA, require_data

FINAL_SCENES = ("scene2", "scene5", "scene6")


def parse_scenes(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Add the arguments ``scenes`` and ``folder``, and parse the command line."""
    parser.add_argument("--scenes", nargs="+", default=FINAL_SCENES, help="tune on scene1, 2, 4 and 7 only")
    parser.add_argument("--folder", type=Path, help="where maps and queues are kept between calls")
    arguments = parser.parse_args()
    require_data(parser)
    return arguments


def labels_of(name: str) -> Path:
    """Return the label raster of a scene such as ``scene2``."""
    return next((DATA / "dubai").glob(f"*/label/{name}.tif"))


def default_queue(folder: Path, name: str) -> Path:
    """Return a scene's default queue, which lies beside its rasters in a subfolder. It is made if it is not there."""
    if not (path := folder / name / "queue.gpkg").exists():
        run([next((DATA / "dubai").glob(f"*/image/{name}.tif"))], path.parent)
    return path
