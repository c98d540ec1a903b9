import package_servers
import pytest

from maptriage.engine.runtime import installer
from maptriage.engine.runtime.engine_dir import EngineDir


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    return package_servers.office_wheels(tmp_path, monkeypatch)


@pytest.fixture
def directory(tmp_path):
    return EngineDir(tmp_path / "프로필 ü" / "engine")


@pytest.fixture
def no_self_test(monkeypatch):
    monkeypatch.setattr(installer, "launch", lambda python, *_: {"report": python})
