"""A real Dask cluster on loopback, tasks for it, and the faults that its workers are loaded with."""

import functools
import json
import os
import signal
import subprocess
import sys
import time
import weakref
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Dask's sampling profiler and its 20 ms clock keep even an idle cluster busy.
_QUIET = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False", "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms"}
_states = weakref.WeakValueDictionary()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


@contextmanager
def _process(folder, *words):
    """With its children, in another working directory than the tests."""
    paths = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
    with (folder / f"{words[0]}.log").open("a") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *words, *_LOCAL, "--scheduler-file", "scheduler.json"],
            cwd=folder,
            env={**os.environ, **_QUIET, "PYTHONPATH": paths, "OMP_NUM_THREADS": "1"},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def scheduler(folder):
    """Its address and its process."""

    def address():
        with suppress(OSError, ValueError):
            return json.loads((folder / "scheduler.json").read_text())["address"]

    with _process(folder, "scheduler", "--port", "0") as process:
        yield until(address), process


def workers(folder, count):
    """Each is a process with two threads, which its nanny starts again when it dies."""
    sizes = ["--nworkers", str(count), "--nthreads", "2", "--memory-limit", "0", "--local-directory", "."]
    return _process(folder, "worker", *sizes, "--preload", "clusters")


def dask_setup(worker):
    """Each load of a model is noted in loads.txt. A photo named fatal kills one worker, between two of its rasters."""
    from maptriage.engine.files import atomic
    from maptriage.engine.jobs import segment

    commit, load = atomic.commit_file, segment._segmenter

    def commit_file(temporary, target):
        commit(temporary, target)
        if target.name.startswith("fatal") and not Path("killed.txt").exists():
            Path("killed.txt").write_text(target.name)
            os.kill(os.getpid(), signal.SIGKILL)

    @functools.wraps(load)
    def segmenter(*arguments):
        with Path("loads.txt").open("a") as file:
            print(os.getpid(), file=file)
        return load(*arguments)

    atomic.commit_file, segment._segmenter = commit_file, segmenter


class _State(list):
    """A list that can be referred to weakly."""


def new_state(progress):
    """Build a worker's state for ``act``, in place of a model."""
    state = _State()
    _states[id(state)] = state
    return state


def count_states():
    """Return how many results of ``new_state`` this process still holds."""
    return len(_states)


def own_process(state):
    return str(os.getpid())


def act(folder, state, word, progress):
    """``state`` holds the words that are being done with it."""
    state.append(word)
    try:
        if word == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if word == "fail":
            raise KeyError(word)
        if word.startswith("meet"):
            (folder / word).touch()
            until(lambda: len(list(folder.glob("meet*"))) > 1)
        if word == "endless":
            try:
                until(lambda: progress.report(0.5))
            finally:
                (folder / "stopped").touch()
        return word, os.getpid(), len(state)
    finally:
        state.remove(word)
