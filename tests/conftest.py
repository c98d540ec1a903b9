import gc
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Collecting the tests imports torch and its like, whose objects the garbage collector need never search.
gc.disable()


def pytest_sessionstart(session):
    """The process that only hands out pytest-xdist's work collects nothing."""
    if session.config.pluginmanager.has_plugin("dsession"):
        gc.enable()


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
