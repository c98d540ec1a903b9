"""The real pip and uv, on wheels made here. One of them lends the packages of this environment, in place of torch."""

import functools
import http.server
import os
import sys
import sysconfig
import threading
import venv
import zipfile
from pathlib import Path

import pytest
from samples import Recorder, refused

from maptriage.engine import Cancelled
from maptriage.engine.runtime import engine_dir, installer, torch_builds
from maptriage.engine.runtime.engine_dir import EngineDir
from maptriage.engine.runtime.installer import Installer
from maptriage.engine.runtime.torch_builds import Build


def wheel(folder, name, files):
    folder.mkdir(exist_ok=True)
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files = {**files, **{f"{name}-1.0.dist-info/{key}": text for key, text in info.items()}}
    files[f"{name}-1.0.dist-info/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{name}-1.0.dist-info/RECORD"])
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)


def uv_wheel(folder, first=""):
    program = f'#!/bin/sh\n{first}\nexec "{Path(sys.executable).with_name("uv")}" "$@"\n'
    wheel(folder, "uv", {"uv-1.0.data/scripts/uv": program})


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    folder, requirements = tmp_path / "바퀴 ä #1", tmp_path / "my pins.txt"
    uv_wheel(folder)
    wheel(folder, "lent", {"lent.pth": sysconfig.get_path("purelib")})
    requirements.write_text("lent==1.0\nuv==1.0\n")
    for module in (engine_dir, installer):
        monkeypatch.setattr(module, "REQUIREMENTS", requirements)
    return folder


@pytest.fixture
def directory(tmp_path):
    return EngineDir(tmp_path / "프로필 ü" / "engine")


@pytest.fixture
def no_self_test(monkeypatch):
    monkeypatch.setattr(installer, "launch", lambda python, *_: {"report": python})


def content(directory):
    return sorted(path.name.split("-")[0] for path in directory.folder.iterdir())


def test_a_folder_of_wheels_gives_an_engine_that_passes_its_self_test(directory, wheels):
    feedback, log = Recorder(), []
    result = Installer(directory, feedback, log.append).install(python=sys.executable, wheels=str(wheels))
    assert result["python"] == directory.record().python
    assert Path(result["python"]).is_relative_to(directory.folder)
    assert "Self-test: passed" in log[-1]
    assert feedback.fractions == sorted(feedback.fractions)
    assert (content(directory), directory.record().outdated) == (["engine.json", "env", "lock"], False)
    engine_dir.REQUIREMENTS.write_text("lent==2.0")
    assert directory.record().outdated
    directory.remove()
    assert (content(directory), directory.record()) == (["lock"], None)


def test_the_engine_in_use_outlasts_a_failed_or_cancelled_repair(directory, wheels, no_self_test):
    def install(feedback):
        Installer(directory, feedback, print).install(wheels=str(wheels), python=sys.executable)
        return directory.record()

    first, second = install(Recorder()), install(Recorder())
    assert [Path(record.python).exists() for record in (first, second)] == [False, True]
    uv_wheel(wheels, f'[ "$1" = pip ] && echo $$ > "{wheels}/pid" && exec sleep 600')
    stopping = Recorder()
    stopping.cancelled = lambda: (wheels / "pid").exists() and bool((wheels / "pid").read_text())
    with pytest.raises(Cancelled):
        install(stopping)
    with pytest.raises(ProcessLookupError):
        os.kill(int((wheels / "pid").read_text()), 0)
    uv_wheel(wheels)
    next(wheels.glob("lent*")).unlink()
    with refused("setup_failed", "lent"):
        install(Recorder())
    next(wheels.glob("uv*")).unlink()
    with refused("setup_no_uv", "pip download"):
        install(Recorder())
    with directory.locked(), refused("setup_busy"):
        install(Recorder())
    assert directory.record() == second
    assert [path / "bin" / "python" for path in directory.folder.glob("env-*")] == [Path(second.python)]


@pytest.fixture
def proxy(wheels, monkeypatch):
    """It answers for an index on a closed port, which therefore can be reached through it alone."""

    class Index(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path("/" + path.rpartition("/")[2])

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Index, directory=wheels)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.upper().startswith(("PIP_", "UV_", "NO_PROXY"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX"):
            monkeypatch.setenv(name, "http://127.0.0.1:1/simple")
        yield {"http_proxy": f"http://127.0.0.1:{server.server_port}"}
        server.shutdown()


def test_downloads_go_through_the_proxy_and_on_to_the_default_index(
    directory, wheels, proxy, no_self_test, monkeypatch
):
    monkeypatch.setattr(torch_builds, "has_nvidia_driver", lambda: False)
    monkeypatch.setattr(Build, "on_disk", 0)
    uv_wheel(wheels, 'case "$*" in *"--torch-backend cpu") echo unreachable; exit 1;; esac')
    with refused("setup_failed", "unreachable"):
        Installer(directory, Recorder(), print, proxy).install("cpu")
    feedback = Recorder()
    Installer(directory, feedback, print, proxy).install()
    assert feedback.warnings == ["setup_fallback"]
    assert list(directory.folder.glob("env-*/lib/*/site-packages/lent.pth"))


def test_no_pip_and_no_room_are_named(directory, proxy, monkeypatch):
    monkeypatch.setattr(Build, "on_disk", 1e9)
    with refused("setup_no_room"):
        Installer(directory, Recorder(), print, proxy).install()
    monkeypatch.setattr(installer, "pip_commands", lambda: [(["/nowhere/python"], {})])
    with refused("setup_no_pip", "python3-pip"):
        Installer(directory, Recorder(), print, proxy).install()


def test_a_python_of_ones_own_is_adopted_only_if_it_works(directory, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    with refused("engine_incomplete", "torch"):
        Installer(directory, Recorder(), print).use(f'"{tmp_path / "bare"}"')
    assert directory.record() is None
    directory.adopt(engine_dir.EngineRecord(str(tmp_path / "bare/bin/python")))
    directory.remove()
    assert (tmp_path / "bare/bin/python").exists()
