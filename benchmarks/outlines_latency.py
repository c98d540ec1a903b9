"""``make benchmark-outline-latency``: how long a click takes in the engine server, and how often SAM is ready.

A simulated reviewer walks a queue's first items at a steady pace. It clicks once on arrival, and then at random places
and times. The server gets the same requests for the next items as the dock sends. This needs Linux.
"""

from __future__ import annotations

import argparse
import itertools
import queue as queues
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from maptriage.engine import Review
from maptriage.engine.runtime.server_process import Priority, ServerProcess

from .markdown import table
from .outlines import mapped_crop
from .scenes import require_data

_AHEAD, _CLICKS = 3, 5
_STARTING = 2
"""During so many items the server also loads its libraries and networks."""
_WITHOUT_BF16 = """#!{python}
import torch
capabilities = {{**torch.cpu.get_capabilities(), "avx512_bf16": False}}
torch.cpu.get_capabilities = lambda: capabilities
from maptriage.engine.server import main
main.serve()
"""


class Client:
    """Sends requests to a server, of which a new one with the same name replaces the last."""

    def __init__(self, python: str) -> None:
        self._events: queues.Queue[Any] = queues.Queue()
        self._numbers, self._latest = itertools.count(), dict[str, int]()
        self.process = ServerProcess(python, self._events.put, self._events.put)

    def send(self, name: str, priority: Priority, **arguments: Any) -> None:
        """Send a request without waiting."""
        if name in self._latest:
            self.process.cancel(self._latest[name])
        self._latest[name] = next(self._numbers)
        self.process.request(self._latest[name], name, arguments, priority)

    def ask(self, name: str, **arguments: Any) -> Any:
        """Return the result of a request."""
        self.send(name, Priority.INTERACTIVE, **arguments)
        while True:
            if not isinstance(event := self._events.get(), dict) or event["event"] == "error":
                raise RuntimeError(event)
            if event["id"] == self._latest[name] and event["event"] == "result":
                return event["result"]


def report(path: Path, python: str, items: int, seconds: float) -> Iterator[str]:
    """Markdown, as the docs show it. The server starts as the first item opens."""
    review, random, client = Review(path, "simulated"), np.random.default_rng(0), Client(python)
    units, shared = review.units()[: items + _AHEAD], {"queue": path, "reviewer": "simulated", "moved": {}}
    places = [(unit.sheet, shapely.from_wkb(review.geometry(unit.unit_id)).bounds) for unit in units]
    waits, ready = [], []
    client.send("status.load", Priority.NORMAL)
    for number, (sheet, bounds) in enumerate(places[:items]):
        arrival, ids = time.perf_counter(), [unit.unit_id for unit in units[number : number + _AHEAD + 1]]
        client.send("outlines.prepare", Priority.PREFETCH, review=shared, places=places[number : number + _AHEAD + 1])
        client.send("suggest.next", Priority.NORMAL, review=shared, unit_id=ids[0])
        client.send("suggest.prepare", Priority.PREFETCH, review=shared, unit_ids=ids[1:])
        for moment in [0, *np.sort(random.uniform(0, seconds - 0.5, _CLICKS - 1))]:
            time.sleep(max(0, arrival + moment - time.perf_counter()))
            (x, y), start = random.uniform(bounds[:2], bounds[2:]), time.perf_counter()
            answer = client.ask("outlines.at", review=shared, prompt={"x": x, "y": y, "sheet": sheet})
            waits.append(1000 * (time.perf_counter() - start))
            if not moment:
                ready.append(answer["outlines"][0]["source"] == "sam")
            if not answer["final"]:
                client.send("outlines.refine", Priority.NORMAL, review=shared, prompt={"x": x, "y": y, "sheet": sheet})
        time.sleep(max(0, arrival + seconds - time.perf_counter()))
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{client.process.pid}/status").read_text(encoding="ascii"))[0]
    client.process.close()
    rows = []
    for name, first in (("All", 0), (f"After the first {_STARTING}", _STARTING)):
        times = [f"{value:.0f} ms" for value in np.percentile(waits[first * _CLICKS :], (50, 95, 100))]
        rows.append([name, *times, f"{sum(ready[first:])} of {len(ready[first:])}", f"{int(peak) * 1024e-9:.2f} GB"])
    yield from table(["Items", "Median", "95th percentile", "Longest", "SAM ready on arrival", "Peak memory"], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queue", type=Path, help="default: the middle of scene 2, as the starter maps it")
    parser.add_argument("--items", type=int, default=25)
    parser.add_argument("--seconds", type=float, default=8, help="the time on each item")
    parser.add_argument("--fp32", action="store_true", help="as on a CPU without bf16")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.queue:
            require_data(parser)
            mapped_crop("scene2", Path(folder))
        wrapper = Path(folder, "python")
        wrapper.write_text(_WITHOUT_BF16.format(python=sys.executable), encoding="utf-8")
        wrapper.chmod(0o700)
        chosen = arguments.queue or Path(folder, "scene2.gpkg"), str(wrapper) if arguments.fp32 else sys.executable
        print("\n".join(report(*chosen, arguments.items, arguments.seconds)))
