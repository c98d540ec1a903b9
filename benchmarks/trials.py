"""Queues with their labels, ready for the simulated reviewer who pays for each key and click."""

from __future__ import annotations

from pathlib import Path

from maptriage.engine import queue, segment
from maptriage.engine.export.corrected_map import CorrectedMap
from maptriage.engine.legend import NO_CLASS
from maptriage.engine.progress import Progress
from maptriage.engine.simulation.action_curves import PaidTrial
from maptriage.engine.simulation.ground_truth import compare_with_reference
from maptriage.engine.store.queue_items import read_units

from .fitting_maps import LabelledMap
from .scenes import DATA

PARTITIONS = {"scene2": "val", "scene5": "test", "scene6": "test"}


def starter_map(scene: str, folder: Path) -> LabelledMap:
    """Return the starter's map of a val or test scene, which is written into ``folder / scene`` unless it is there."""
    photo, labels = ((DATA / "dubai" / PARTITIONS[scene] / x / f"{scene}.tif").resolve() for x in ("image", "label"))
    classes = folder / scene / f"{scene}_classes.tif"
    if not classes.exists():
        segment(photo, classes.parent)
    return LabelledMap([classes], [photo], [labels])


def paid_trial(labelled: LabelledMap, folder: Path) -> PaidTrial:
    """Write the default queue of a map into ``folder``, and compare it with the labels."""
    path, progress = queue(labelled.classes, folder / "q.gpkg", image=labelled.photos, audit=0).queue, Progress.of(None)
    corrected, units, nodata = CorrectedMap(path, [], progress), read_units(path), (str(NO_CLASS),)
    comparison = compare_with_reference(corrected, labelled.labels, units, [], progress, nodata)
    return PaidTrial(corrected, labelled.labels, nodata, units, comparison)
