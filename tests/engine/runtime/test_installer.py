"""The real pip, uv and py-rattler, on packages and loopback servers that are made here."""

import os
import platform
import socket
import sys
import venv
from pathlib import Path

import pytest
from package_servers import WINDOWS, serving, write_conda_channel, write_uv_wheel, write_wheel
from samples import Recorder, refused

from maptriage.engine import Cancelled
from maptriage.engine.runtime import engine_dir, environments, installer, package_tools, torch_builds
from maptriage.engine.runtime.installer import Installer
from maptriage.engine.runtime.platforms import PLATFORMS, this_platform
from maptriage.engine.runtime.torch_builds import Build

needs_shell = pytest.mark.skipif(WINDOWS, reason="a shell script stands in for a program")


def content(directory):
    return sorted(path.name.split("-")[0] for path in directory.folder.iterdir())


def has_packages(directory):
    return any(directory.folder.glob("env-*/Lib/site-packages/lent.pth" if WINDOWS else "env-*/lib/*/*/lent.pth"))


@pytest.fixture
def only_qgis(monkeypatch):
    """A computer with no Python but the one that runs the set-up."""
    monkeypatch.setattr(environments.EnvironmentMaker, "_installed_pythons", lambda _: [])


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
    with pytest.raises(Cancelled):
        install(Recorder(cancel_at=0.08))
    next(wheels.glob("lent*")).unlink()
    with refused("setup_failed", "lent"):
        install(Recorder())
    next(wheels.glob("uv*")).unlink()
    with refused("setup_no_uv", "pip download"):
        install(Recorder())
    with directory.locked(), refused("setup_busy"):
        install(Recorder())
    assert directory.record() == second
    assert [Path(second.python).is_relative_to(path) for path in directory.folder.glob("env-*")] == [True]


@needs_shell
def test_cancelling_ends_a_silent_tool(directory, wheels):
    write_uv_wheel(wheels, f'[ "$1" = pip ] && echo $$ > "{wheels}/pid" && exec sleep 600')
    stopping = Recorder()
    stopping.cancelled = lambda: (wheels / "pid").exists() and bool((wheels / "pid").read_text())
    with pytest.raises(Cancelled):
        Installer(directory, stopping, print).install(wheels=str(wheels), python=sys.executable)
    with pytest.raises(ProcessLookupError):
        os.kill(int((wheels / "pid").read_text()), 0)


@needs_shell
def test_downloads_go_through_the_proxy_and_on_to_the_default_index(directory, wheels, no_self_test, monkeypatch):
    monkeypatch.setattr(torch_builds, "has_nvidia_driver", lambda: False)
    write_uv_wheel(wheels, 'case "$*" in *"--torch-backend cpu") echo unreachable; exit 1;; esac')
    with serving(wheels) as (address, _), socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        mirror, proxy = f"http://127.0.0.1:{closed.getsockname()[1]}/simple", {"http_proxy": address}
        with refused("setup_failed", "unreachable"):
            Installer(directory, Recorder(), print, proxy).install("cpu", sys.executable, mirror=mirror)
        Installer(directory, feedback := Recorder(), print, proxy).install("auto", sys.executable, mirror=mirror)
    assert (feedback.warnings, has_packages(directory), directory.record().mirror) == (["setup_fallback"], True, mirror)


def test_qgis_and_the_mirror_in_pips_configuration_are_enough(directory, wheels, only_qgis, no_self_test, monkeypatch):
    with serving(wheels) as (address, asked):
        sections = {"download": "simple", "global": "unused"}
        (wheels / "pip.ini").write_text("".join(f"[{x}]\nindex-url = {address}/{sections[x]}/\n" for x in sections))
        monkeypatch.setenv("PIP_CONFIG_FILE", str(wheels / "pip.ini"))
        Installer(directory, Recorder(), print).install("default")
    assert has_packages(directory)
    assert {"/simple/uv/", "/simple/lent/"} <= set(asked)


def test_an_installed_python_must_suit_the_wheels(directory, wheels, no_self_test, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).resolve().parent))
    monkeypatch.setattr(environments, "qgis_pythons", list)
    own = wheels / f"other-1.0-cp3{sys.version_info.minor}-cp3{sys.version_info.minor}-any.whl"
    own.touch()
    Installer(directory, Recorder(), print).install(wheels=str(wheels))
    assert has_packages(directory)
    monkeypatch.setattr(environments, "NEWEST", (3, 99))
    own.rename(wheels / "other-1.0-cp399-cp399-any.whl")
    with refused("setup_no_python_offline", "(3.99)"):
        Installer(directory, Recorder(), print).install(wheels=str(wheels))


@pytest.mark.skipif(WINDOWS, reason="the channel's Python is a POSIX one; setup_for_real.py uses conda-forge's")
def test_with_an_old_qgis_the_python_comes_from_a_conda_mirror(
    directory, wheels, only_qgis, no_self_test, tmp_path, monkeypatch
):
    monkeypatch.setattr(environments, "qgis_pythons", list)
    channel = write_conda_channel(wheels / "channel", PLATFORMS[this_platform()].conda_subdir)
    with serving(wheels) as (address, _):
        with refused("setup_no_python", "mirror of conda-forge"):
            Installer(directory, Recorder(), print).install("default", mirror=f"{address}/simple")
        Installer(directory, Recorder(), print).install("default", "", "", f"{address}/simple", f"{address}/channel")
    environment = Path(directory.record().python).parents[1]
    assert has_packages(directory)
    assert ((environment / "lib/libz.so.1").read_bytes(), (environment / "include").exists()) == (b"zlib", False)
    (package,) = channel.glob("*/*.bz2")
    package.write_bytes(package.read_bytes() + b"\0")
    with serving(wheels) as (address, _), refused("setup_failed", "SHA-256"):
        Installer(directory, Recorder(), print).install("default", "", "", f"{address}/simple", f"{address}/channel")


def test_what_cannot_work_is_refused_before_any_download(directory, wheels, monkeypatch):
    with serving(wheels) as (address, asked):

        def install(python="", mirror=f"{address}/simple"):
            Installer(directory, Recorder(), print).install("default", python, mirror=mirror)

        for mirror in ("packages.example/simple", "ftp://127.0.0.1/", "https://", "http://[1"):
            with refused("setup_mirror"):
                install(mirror=mirror)
        with refused("setup_python_broken", "my pins.txt"):
            install(str(installer.REQUIREMENTS))
        with monkeypatch.context() as patch, refused("setup_python_version", "from 3.99"):
            patch.setattr(environments, "OLDEST", (3, 99))
            install(sys.executable)
        with monkeypatch.context() as patch, refused("setup_no_pip", "python3-pip"):
            patch.setattr(package_tools, "pip_commands", lambda: [(["/nowhere/python"], {})])
            install()
        monkeypatch.setattr(Build, "on_disk", 1e9)
        with refused("setup_no_room"):
            install()
        for name, value in (("system", "Darwin"), ("machine", "arm64"), ("mac_ver", ("13.7.1", (), ""))):
            monkeypatch.setattr(platform, name, lambda value=value: value)
        with refused("setup_old_system", "macOS 13"):
            install()
    assert asked == []


@needs_shell
def test_an_intel_qgis_on_apple_silicon_gets_an_arm_engine(directory, wheels, no_self_test, tmp_path, monkeypatch):
    """The Mac is simulated. Of two Pythons, the first reports that it runs as an Intel program."""

    def program(name, script):
        (path := tmp_path / "programs" / name).parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o700)
        return str(path)

    answer = """case "$3" in *uname*) echo '[[3, 12], true, "{}"]';; *) exec "{}" "$@";; esac"""
    intel, arm = (program(name, answer.format(name, sys.executable)) for name in ("x86_64", "arm64"))
    program("sysctl", '[ "$2" = sysctl.proc_translated ] && echo 1')
    monkeypatch.setenv("PATH", str(tmp_path / "programs"), prepend=os.pathsep)
    for name, value in (("system", "Darwin"), ("machine", "x86_64"), ("mac_ver", ("15.1", (), ""))):
        monkeypatch.setattr(platform, name, lambda value=value: value)
    monkeypatch.setattr(environments.EnvironmentMaker, "_installed_pythons", lambda _: [intel, arm])
    # The environment's own Python cannot pretend, so it is asked through the ARM one.
    probe = environments.unfitness
    monkeypatch.setattr(
        environments, "unfitness", lambda python, tools: probe(python if python == intel else arm, tools)
    )
    write_uv_wheel(wheels, f'echo "$*" >> "{tmp_path}/commands"')
    (wheels / "uv-1.0-py3-none-any.whl").rename(wheels / "uv-1.0-py3-none-macosx_11_0_arm64.whl")
    write_wheel(wheels, "uv", {})
    (wheels / "uv-1.0-py3-none-any.whl").rename(wheels / "uv-1.0-py3-none-macosx_10_12_x86_64.whl")
    with serving(wheels) as (address, asked):
        with refused("setup_python_intel"):
            Installer(directory, Recorder(), print).install(python=intel, mirror=f"{address}/simple")
        installer.REQUIREMENTS.write_text("lent==1.0\nuv==1.0 ; sys_platform == 'darwin'\n")
        Installer(directory, Recorder(), print).install(mirror=f"{address}/simple")
    assert [path.rpartition("/")[2] for path in asked if "/uv-" in path] == ["uv-1.0-py3-none-macosx_11_0_arm64.whl"]
    assert f"venv --no-project --python {arm} " in (tmp_path / "commands").read_text()


def test_a_python_of_ones_own_is_adopted_only_if_it_works(directory, tmp_path):
    venv.create(tmp_path / "bare", symlinks=not WINDOWS)
    with refused("engine_incomplete", "torch"):
        Installer(directory, Recorder(), print).use(f'"{tmp_path / "bare"}"')
    assert directory.record() is None
    python = tmp_path / "bare" / ("Scripts/python.exe" if WINDOWS else "bin/python")
    directory.adopt(engine_dir.EngineRecord(str(python)))
    directory.remove()
    assert python.exists()
