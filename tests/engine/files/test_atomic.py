import subprocess
import sys

import pytest
from samples import listing

from maptriage.engine.files import atomic

_STAGER = """
import sys, pathlib
from maptriage.engine.files.atomic import staging_dir
with staging_dir(pathlib.Path(sys.argv[1])) as stage:
    (stage / "unfinished.tif").touch()
    print(stage.name, flush=True)
    input()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="folders cannot be locked")
def test_the_temporary_files_of_a_killed_job_are_cleared_and_those_of_a_running_one_stay(tmp_path):
    foreign = [".maptriage-00000000-elsewhere.partial", ".maptriage-unmarked.partial"]
    for name in foreign:
        (tmp_path / name).mkdir()
    command = [sys.executable, "-c", _STAGER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        stage = other.stdout.readline().strip()
        with atomic.staging_dir(tmp_path) as own, atomic.folder_for_outputs(tmp_path):
            assert own.is_dir()
            assert (tmp_path / stage / "unfinished.tif").exists()
        other.kill()
    with atomic.folder_for_outputs(tmp_path):
        assert listing(tmp_path) == foreign
