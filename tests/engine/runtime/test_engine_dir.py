import json
import platform
import queue
import sys

import pytest

from maptriage.engine.runtime.engine_dir import EngineDir, EngineRecord
from maptriage.engine.runtime.server_process import ServerProcess


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    """A Windows profile with the engine that release 0.2.0 put into it."""
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "Local"))
    old = tmp_path / "Roaming/QGIS/profiles/default/maptriage/engine"
    for name in ("env-1/Scripts/python.exe", "python/cpython/python.exe", "downloads/cache/wheel"):
        (old / name).parent.mkdir(parents=True)
        (old / name).touch()
    record = {"python": str(old / "env-1/Scripts/python.exe"), "pins": "0", "build": "cpu", "base": "", "wheels": ""}
    (old / "engine.json").write_text(json.dumps({"format_version": 1, **record}))
    return EngineDir.of_profile(old.parents[1])


def test_each_windows_profile_has_a_local_folder_of_its_own(upgraded, tmp_path, monkeypatch):
    other = EngineDir.of_profile(tmp_path / "other")
    assert upgraded.folder != other.folder
    assert upgraded.folder.parent == other.folder.parent == tmp_path / "Local/MapTriage"
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    assert EngineDir.of_profile(tmp_path) == EngineDir(tmp_path / "maptriage/engine")


def test_a_roaming_engine_is_used_until_an_update_replaces_it(upgraded):
    old = upgraded.record()
    upgraded.delete_unused("env-*", "downloads")
    assert (old.python, old.outdated) == (str(upgraded.roaming / "env-1/Scripts/python.exe"), True)
    assert len(list(upgraded.roaming.iterdir())) == 4
    upgraded.adopt(new := EngineRecord(str(upgraded.folder / "env-2/python.exe"), "1"))
    assert (upgraded.record(), list(upgraded.roaming.iterdir())) == (new, [])


def test_a_roaming_python_stays_while_the_engine_is_built_on_it(upgraded):
    (upgraded.roaming / "env-1/pyvenv.cfg").write_text(f"home = {upgraded.roaming / 'python/cpython'}\n", "utf-8")
    upgraded.adopt(EngineRecord(upgraded.record().python, "1"))
    assert sorted(path.name for path in upgraded.roaming.iterdir()) == ["env-1", "python"]


def test_a_roaming_engine_stays_when_the_user_names_a_python_of_their_own(upgraded):
    upgraded.adopt(own := EngineRecord("/own/python"))
    assert (upgraded.record(), len(list(upgraded.roaming.iterdir()))) == (own, 4)


def test_removing_the_engine_ends_its_server_first(tmp_path):
    events = queue.Queue()
    ServerProcess(sys.executable, events.put, events.put).request(1, "status.report", {})
    assert events.get(timeout=60)["id"] == 1
    EngineDir(tmp_path).remove()
    while isinstance(event := events.get(timeout=60), dict):
        pass
    assert event.code == "server_died"


def test_a_roaming_engine_can_be_removed(upgraded):
    assert upgraded.has_downloads()
    upgraded.remove()
    assert (upgraded.record(), list(upgraded.roaming.iterdir()), upgraded.has_downloads()) == (None, [], False)
