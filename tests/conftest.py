import gc
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SLOWEST = ("test_cluster.py", "test_benchmarks.py", "test_packaging.py", "test_commands.py", "test_launcher.py")
# No test may depend on whether this machine has downloaded SAM.
os.environ["MAPTRIAGE_SAM"] = "off"
# Some tests open ONNX Runtime themselves, and it would report to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Collecting the tests imports torch and its like, whose objects the garbage collector need never search.
gc.disable()


def pytest_sessionstart(session):
    """The process that only hands out pytest-xdist's work collects nothing."""
    if session.config.pluginmanager.has_plugin("dsession"):
        gc.enable()


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no process is left alone with one of them at the end."""
    items.sort(key=lambda item: SLOWEST.index(item.path.name) if item.path.name in SLOWEST else len(SLOWEST))


def pytest_collection_finish():
    gc.freeze()
    gc.enable()


def pytest_sessionfinish():
    """pytest and Python would both search the libraries that the tests imported late."""
    gc.freeze()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    folder = (ROOT / os.environ.get("MAPTRIAGE_DATA", "../shared/data")).resolve()
    if not (folder / "dubai").is_dir():
        pytest.skip(f"the real data is not in {folder}; set MAPTRIAGE_DATA")
    return folder
