"""The server's protocol, with handlers that need no torch."""

import io
import os
import queue
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from platforms import WINDOWS, python_program

from maptriage.engine.runtime.frames import encode_frame, read_frame
from maptriage.engine.runtime.server_process import Priority, ServerProcess
from maptriage.engine.server.cache import SizedCache

HANDLERS = """
import time

def echo(context, progress, **arguments):
    print("a library's noise")
    return arguments

def endless(context, progress):
    while True:
        progress.report(0.5)
        time.sleep(0.01)

def broken(context, progress):
    return 1 / 0

HANDLERS = {"echo": echo, "endless": endless, "broken": broken}
"""
WRAPPER = """
import sys
print("a wrapper's own line", flush=True)
from maptriage.engine.server import handlers, main
handlers.__path__.append({folder!r})
main.serve()
"""


class Client:
    def __init__(self, python):
        self.events = queue.Queue()
        self.process = ServerProcess(str(python), self.events.put, self.events.put)

    def next(self, *kinds):
        while isinstance(event := self.events.get(timeout=60), dict) and event["event"] not in kinds:
            pass
        return event


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "trial.py").write_text(HANDLERS)
    started = Client(python_program(folder, WRAPPER.format(folder=str(folder))))
    yield started
    started.process.close()


def test_arrays_bytes_and_text_arrive_as_they_were_sent(client):
    array = np.arange(600_000, dtype=">f4").reshape(200, -1).T
    sent = {"a": [array, np.zeros((0, 2), bool)], "wkb": b"\0\n\xff", "path": Path("논\n"), "n": np.int64(3)}
    client.process.request(1, "trial.echo", sent)
    result = client.next("result")["result"]
    np.testing.assert_array_equal(result["a"][0], array)
    assert (result["a"][1].shape, result["wkb"], result["path"], result["n"]) == ((0, 2), b"\0\n\xff", "논\n", 3)


def test_objects_are_never_sent_and_a_cut_frame_ends_the_stream():
    with pytest.raises(TypeError):
        encode_frame({"a": np.array([object()])})
    with pytest.raises(EOFError):
        read_frame(io.BytesIO(encode_frame({"a": np.zeros(9)})[:-1]))


def test_background_work_gives_way_goes_on_and_can_be_cancelled(client):
    client.process.request(2, "trial.endless", {}, Priority.PREFETCH)
    assert client.next("progress")["id"] == 2
    client.process.request(3, "trial.echo", {}, Priority.PREFETCH)
    client.process.request(4, "trial.echo", {}, Priority.NORMAL)
    assert client.next("result")["id"] == 4
    assert client.next("progress", "result")["id"] == 2
    client.process.cancel(2)
    assert client.next("result", "error")["id"] == 3


def test_a_fault_in_a_handler_is_an_error_and_the_server_goes_on(client):
    client.process.request(5, "trial.broken", {})
    client.process.request(6, "status.report", {})
    assert client.next("error")["code"] == "server_failed"
    # On Windows, the wrapper is a process of its own.
    assert (client.next("result")["result"]["pid"] == client.process.pid) != WINDOWS


@pytest.mark.skipif(WINDOWS, reason="Windows has priority classes in place of niceness")
def test_the_server_runs_at_a_low_priority(client):
    client.process.request(7, "status.report", {})
    assert os.getpriority(os.PRIO_PROCESS, client.next("result")["result"]["pid"]) >= 15


def test_a_python_that_cannot_start_or_that_ends_is_reported(tmp_path):
    assert Client(tmp_path / "python").next().code == "engine_start"
    dying = python_program(tmp_path, "import sys; print('no memory', file=sys.stderr); sys.exit(9)")
    assert Client(dying).next().params == {"status": 9, "output": "no memory"}


def test_the_server_ends_when_its_parent_is_killed():
    script = (
        "import os, sys, time; from maptriage.engine.runtime import server_process as s, child_process as c\n"
        "start = c.start_child; s.start_child = lambda python, log, *rest: start(python, sys.stdout, *rest)\n"
        "s.ServerProcess(sys.executable, lambda _: os.kill(os.getpid(), 9), print).request(0, 'status.report', {})\n"
        "time.sleep(60)"
    )
    # The server holds the pipe of the output open too, so this returns only once both have ended.
    assert abs(subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=60).returncode) == 9


def test_the_cache_drops_the_least_recently_used_values():
    @dataclass
    class Features:
        parts: dict

    cache = SizedCache(250)
    for key in "abac":
        cache.get(key, lambda: Features({"cells": [np.zeros(100, np.uint8)]}))
    assert ([key for key in "abc" if key in cache], cache.size) == (["a", "c"], 200)
