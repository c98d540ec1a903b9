"""``make benchmark-check``: the share of known changes in a label map that the head of the queue from ``check`` finds.

``changed_maps`` has the protocol. Each draw runs the whole job, and only the photos' features are kept between draws.
The second opinion is ``queue`` with the starter's probabilities and polygon units, as release 0.2.0 checks a map.
"""

from __future__ import annotations

import argparse
import logging
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from maptriage.engine import queue, segment
from maptriage.engine.jobs.check import check_keeping_features

from .changed_maps import ERASED, INVENTED, WRONG, ChangedMap, Scene
from .markdown import table
from .scenes import DATA, require_data
from .teaching_data import FLAIR

TRIALS = {
    "wrong": (WRONG, 0),
    "erased": (ERASED, 0),
    "invented": (INVENTED, 0),
    "wrong-shifted": (WRONG, 2),
    "erased-shifted": (ERASED, 2),
}
"""The kind of change and the map's shift in pixels, by the trial's name."""
METHODS = ("check", "check-with-starter", "second-opinion")


def found(changed: ChangedMap, method: str, cache: Path) -> float:
    """Return the share of the changes that a method finds. ``cache`` keeps what depends only on the photos."""
    photos, legend = changed.scene.photos, DATA / (FLAIR if changed.scene.name == FLAIR else "dubai") / "classes.csv"
    with tempfile.TemporaryDirectory() as work:
        maps, out = changed.write(Path(work)), Path(work, "out")
        if method == "second-opinion":
            sheets = segment(photos, cache, passes=0, probabilities=True, measures="risk").sheets
            rasters = [sheet.probabilities for sheet in sheets if sheet.probabilities]
            built = queue(maps, out / "queue.gpkg", probability_raster=rasters, legend=legend, unit="polygon", audit=0)
            return changed.found(built.queue)
        model = "starter" if method == "check-with-starter" else None
        return changed.found(check_keeping_features(cache, maps, photos, out, legend, model, audit=0).queue)


def report(
    names: Sequence[str], trials: Sequence[str], methods: Sequence[str], draws: int, cache: Path
) -> Iterator[str]:
    """Run every trial on every scene, and yield the results as lines of Markdown."""
    yield from list(table(["Scene", "Trial", "Changes", *methods]))[:2]
    for scene in map(Scene.load, names):
        (cache / scene.name).mkdir(parents=True, exist_ok=True)
        for trial in trials:
            (kind, shift), rows = TRIALS[trial], []
            for seed in range(draws):
                changed = ChangedMap.draw(scene, [kind], seed, shift)
                rows.append([found(changed, method, cache / scene.name) for method in methods])
            cells = [f"{x.mean():.1%} ({x.min():.0%} to {x.max():.0%})" for x in np.transpose(rows)]
            yield next(table([scene.name, trial, str(len(changed.kinds)), *cells]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", default=["scene2", "scene5", "scene6"], help="never tune on 5 and 6")
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["check", "second-opinion"])
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the photos' features between runs")
    given = parser.parse_args()
    require_data(parser)
    logging.getLogger("maptriage").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        for line in report(given.scenes, given.trials, given.methods, given.draws, given.cache or Path(folder)):
            print(line, flush=True)
