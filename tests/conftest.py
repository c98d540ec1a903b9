import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    folder = (ROOT / os.environ.get("MAPTRIAGE_DATA", "../shared/data")).resolve()
    if not (folder / "dubai").is_dir():
        pytest.skip(f"the real data is not in {folder}; set MAPTRIAGE_DATA")
    return folder
