"""The real pip and uv, on wheels made here. One of them lends the packages of this environment, in place of torch."""

import functools
import http.server
import os
import platform
import subprocess
import sys
import sysconfig
import threading
import venv
import zipfile
from pathlib import Path

import pytest
from samples import Recorder, refused

from maptriage.engine import Cancelled
from maptriage.engine.runtime import engine_dir, installer, subprocesses, torch_builds
from maptriage.engine.runtime.engine_dir import EngineDir
from maptriage.engine.runtime.installer import Installer
from maptriage.engine.runtime.interpreter import child_environment
from maptriage.engine.runtime.torch_builds import Build, builds_to_try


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
def place(tmp_path):
    return EngineDir(tmp_path / "프로필 ü" / "engine")


@pytest.fixture
def no_self_test(monkeypatch):
    monkeypatch.setattr(installer, "launch", lambda python, *_: {"report": python})


def content(place):
    return sorted(path.name.split("-")[0] for path in place.folder.iterdir())


def test_a_folder_of_wheels_gives_an_engine_that_passes_its_self_test(place, wheels):
    feedback, log = Recorder(), []
    result = Installer(place, feedback, log.append).install(python=sys.executable, wheels=str(wheels))
    assert result["python"] == place.record().python
    assert Path(result["python"]).is_relative_to(place.folder)
    assert "Self-test: passed" in log[-1]
    assert feedback.fractions == sorted(feedback.fractions)
    assert (content(place), place.record().outdated) == (["engine.json", "env", "lock"], False)
    engine_dir.REQUIREMENTS.write_text("lent==2.0")
    assert place.record().outdated
    place.remove()
    assert (content(place), place.record()) == (["lock"], None)


def test_the_engine_in_use_outlasts_a_failed_or_cancelled_repair(place, wheels, no_self_test):
    def install(feedback):
        Installer(place, feedback, print).install(wheels=str(wheels), python=sys.executable)
        return place.record()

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
    with place.locked(), refused("setup_busy"):
        install(Recorder())
    assert place.record() == second
    assert [path / "bin" / "python" for path in place.folder.glob("env-*")] == [Path(second.python)]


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


def test_downloads_go_through_the_proxy_and_on_to_the_default_index(place, wheels, proxy, no_self_test, monkeypatch):
    monkeypatch.setattr(torch_builds, "has_nvidia_driver", lambda: False)
    monkeypatch.setattr(Build, "on_disk", 0)
    uv_wheel(wheels, 'case "$*" in *"--torch-backend cpu") echo unreachable; exit 1;; esac')
    with refused("setup_failed", "unreachable"):
        Installer(place, Recorder(), print, proxy).install("cpu")
    feedback = Recorder()
    Installer(place, feedback, print, proxy).install()
    assert feedback.warnings == ["setup_fallback"]
    assert list(place.folder.glob("env-*/lib/*/site-packages/lent.pth"))


def test_no_pip_and_no_room_are_named(place, proxy, monkeypatch):
    monkeypatch.setattr(Build, "on_disk", 1e9)
    with refused("setup_no_room"):
        Installer(place, Recorder(), print, proxy).install()
    monkeypatch.setattr(installer, "pips", lambda: [(["/nowhere/python"], {})])
    with refused("setup_no_pip", "python3-pip"):
        Installer(place, Recorder(), print, proxy).install()


def test_a_python_of_ones_own_is_adopted_only_if_it_works(place, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    with refused("engine_incomplete", "torch"):
        Installer(place, Recorder(), print).use(f'"{tmp_path / "bare"}"')
    assert place.record() is None
    place.adopt(engine_dir.EngineRecord(str(tmp_path / "bare/bin/python")))
    place.remove()
    assert (tmp_path / "bare/bin/python").exists()


CPU, CUDA = Build("cpu", False), Build("auto", True)
WITH, WITHOUT = Build(None, True), Build(None, False)


@pytest.mark.parametrize(
    ("system", "machine", "driver", "expected"),
    [
        ("Linux", "x86_64", False, [[CPU, WITH], [CPU], [CUDA, WITH], [WITH]]),
        ("Linux", "aarch64", True, [[CUDA, WITH], [CPU], [CUDA, WITH], [WITH]]),
        ("Windows", "AMD64", False, [[WITHOUT], [WITHOUT], [CUDA], [WITHOUT]]),
        ("Windows", "AMD64", True, [[CUDA, WITHOUT], [WITHOUT], [CUDA], [WITHOUT]]),
        ("Darwin", "arm64", False, [[WITHOUT], [WITHOUT], "setup_no_cuda", [WITHOUT]]),
        ("Darwin", "x86_64", False, ["setup_platform"] * 4),
    ],
)
def test_each_system_gets_its_build(system, machine, driver, expected, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(torch_builds, "has_nvidia_driver", lambda: driver)
    for wanted, outcome in zip(torch_builds.BUILDS, expected, strict=True):
        if isinstance(outcome, str):
            with refused(outcome):
                builds_to_try(wanted)
        else:
            assert builds_to_try(wanted) == outcome


@pytest.mark.parametrize(
    ("prefix", "program", "python"),
    [
        ("apps/Python312", "bin/qgis-bin.exe", "apps/Python312/python.exe"),
        ("Contents/MacOS", "Contents/MacOS/QGIS", "Contents/MacOS/bin/python3"),
        ("Contents/Frameworks", "Contents/MacOS/QGIS", "Contents/MacOS/python"),
    ],
)
def test_qgis_is_never_taken_for_its_python(prefix, program, python, tmp_path, monkeypatch):
    for name in (program, python):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / prefix))
    monkeypatch.setattr(sys, "executable", str(tmp_path / program))
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    assert {command[0] for command, _ in subprocesses.pips()} == {str(tmp_path / python)}


def test_on_windows_qgis_leaves_the_path():
    parent = {"OSGEO4W_ROOT": r"C:\PROGRA~1\QGIS", "PATH": r"c:\progra~1\qgis\bin;C:\WINDOWS\system32"}
    assert child_environment(parent)["PATH"] == r"C:\WINDOWS\system32"


def test_a_tool_ends_when_qgis_dies(tmp_path):
    """The tool holds a pipe open, so reading that ends only when it does."""
    os.mkfifo(tmp_path / "pipe")
    script = (
        "import os; from maptriage.engine import Feedback; from maptriage.engine.runtime.subprocesses import run_tool;"
        "run_tool(['sh', '-c', 'exec >pipe; sleep 100; echo lived on'], os.environ, '.', print, Feedback())"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as qgis, (tmp_path / "pipe").open() as pipe:
        qgis.kill()
        assert pipe.read() == ""
