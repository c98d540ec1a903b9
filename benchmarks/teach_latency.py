"""How fast Teach answers: the time until a view's features are ready, and from a click to the updated map.

The requests go to a real engine server through ``ServerProcess``, as the dock's do. Each simulated click lands on a
random wrong pixel of the Dubai val scene. Drawing the answer in QGIS is not included.
"""

from __future__ import annotations

import argparse
import itertools
import queue
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.windows import Window, bounds

from maptriage.engine.legend import read_legend
from maptriage.engine.runtime.server_process import Priority, ServerProcess
from maptriage.engine.teaching.sample_document import FILE_NAME, SampleDocument
from maptriage.engine.teaching.sample_set import SampleSet

from .markdown import table
from .scenes import DATA

WIDTH, HEIGHT = 1500, 1000


class Client:
    """A client of the engine server that waits for each answer."""

    def __init__(self) -> None:
        self._events: queue.Queue[Any] = queue.Queue()
        self._numbers = itertools.count()
        self.process = ServerProcess(sys.executable, self._events.put, self._events.put)

    def send(self, name: str, priority: Priority = Priority.INTERACTIVE, **arguments: Any) -> int:
        """Send a request without waiting, and return its number."""
        self.process.request(number := next(self._numbers), name, arguments, priority)
        return number

    def timed(self, name: str, **arguments: Any) -> tuple[dict[str, Any], float]:
        """Return a request's result, and the seconds that it took."""
        start, number = time.perf_counter(), self.send(name, **arguments)
        while True:
            if isinstance(event := self._events.get(), Exception):
                raise event
            if event["event"] == "error":
                raise RuntimeError(event)
            if event["id"] == number and event["event"] == "result":
                return event["result"], time.perf_counter() - start


def measure(client: Client, folder: Path, clicks: int, pause: float) -> dict[str, list[float]]:
    """Return the seconds of each step by its name. The dock's background work runs for ``pause`` before a click."""
    photo, random = DATA / "dubai/val/image/scene2.tif", np.random.default_rng(0)
    legend = read_legend(DATA / "dubai/classes.csv")
    with rasterio.open(DATA / "dubai/val/label/scene2.tif") as labels, rasterio.open(photo) as dataset:
        window = Window((dataset.width - WIDTH) // 2, (dataset.height - HEIGHT) // 2, WIDTH, HEIGHT)
        truth, place, crs = labels.read(1, window=window), dataset.window_transform(window), dataset.crs.to_wkt()
        view = bounds(window, dataset.transform)
    document = SampleDocument(folder / FILE_NAME, [photo], crs, current=SampleSet(legend.classes))
    times = {"Starting the server and loading torch": [client.timed("status.load")[1]]}
    times["Opening the photo"] = [client.timed("teach.assess", document=document.to_request())[1]]
    times["Features of the view"] = [client.timed("teach.preview", document=document.to_request(), bounds=view)[1]]
    mapped = np.full_like(truth, 255)
    for _ in range(clicks):
        wrong = np.argwhere((mapped != truth) & np.isin(truth, legend.codes))
        row, col = wrong[random.integers(len(wrong))].tolist()
        start = time.perf_counter()
        sample = (place @ (col + 0.5, row + 0.5),)
        document.change(document.current.add_sample(legend.codes.index(truth[row, col]), sample))
        document.save()
        tiles = client.timed("teach.preview", document=document.to_request(), bounds=view)[0]["tiles"]
        if tiles:
            times.setdefault("Click to updated map", []).append(time.perf_counter() - start)
            mapped = np.array(legend.codes, np.uint8).take(tiles[0]["classes"], mode="clip")
        idle = [
            client.send(f"teach.{x}", Priority.PREFETCH, document=document.to_request()) for x in ("assess", "survey")
        ]
        time.sleep(pause * random.uniform(0, 2))
        for number in idle:
            client.process.cancel(number)
    times["Next place to label"] = [client.timed("teach.suggest", document=document.to_request())[1]]
    return times


def main() -> None:
    """Print the times as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0.5, help="mean seconds of background work between clicks")
    arguments, client = parser.parse_args(), Client()
    try:
        with tempfile.TemporaryDirectory() as folder:
            times = measure(client, Path(folder), arguments.clicks, arguments.pause)
    finally:
        client.process.close()
    print(f"A view of {WIDTH} x {HEIGHT} pixels.\n")
    rows = [
        [name, str(len(seconds)), *(f"{1000 * x:,.0f}" for x in np.percentile(seconds, (50, 90, 100)))]
        for name, seconds in times.items()
    ]
    print("\n".join(table(["Step", "Runs", "Median, ms", "90th percentile, ms", "Longest, ms"], *rows)))


if __name__ == "__main__":
    main()
