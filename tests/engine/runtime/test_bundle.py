"""Making an offline bundle from loopback servers, installing it with none, and refusing bad ones."""

import json
import stat
import sys
import warnings
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
from package_servers import VERSION, WINDOWS, serving, write_conda_channel
from samples import Recorder, listing, refused

from maptriage import engine
from maptriage.engine.cli import main
from maptriage.engine.outlining.sam_files import REPOSITORY, REVISION, SamSource
from maptriage.engine.runtime import bundle_file, engine_dir
from maptriage.engine.runtime.installer import Installer
from maptriage.engine.runtime.platforms import PLATFORMS, this_platform

PYTHON = {"python/python.exe": b"", "python/bin/python": b""}


def write(path, files=PYTHON, **changes):
    manifest = {
        "maptriage": "0.3.0",
        "system": this_platform(),
        "build": "cpu",
        "pins": engine_dir.requirements_digest(),
    }
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("bundle.json", json.dumps({"format_version": 1, **manifest, **changes}))
        for name, content in files.items():
            entry = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo()
            entry.filename = getattr(name, "filename", name)
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED if len(content) > 1000 else None)
    return str(path)


@pytest.mark.skipif(WINDOWS, reason="the channel's Python is a POSIX one; setup_for_real.py uses conda-forge's")
def test_a_bundle_gives_an_engine_with_its_models_and_no_network(
    directory, wheels, no_self_test, tmp_path, monkeypatch, capsys
):
    job, out = import_module("maptriage.engine.jobs.bundle"), tmp_path / "USB 메모리/engine.zip"
    monkeypatch.setattr(job, "REQUIREMENTS", engine_dir.REQUIREMENTS)
    monkeypatch.setattr(job, "CONDA_PYTHON", VERSION)
    channel = write_conda_channel(tmp_path / "channel", PLATFORMS[this_platform()].conda_subdir)
    for name in ("config.json", "model.safetensors"):
        (wheels / name).write_text(name)
        (sam := tmp_path / "maker" / f"models--{REPOSITORY.replace('/', '--')}/snapshots/{REVISION}").mkdir(
            parents=True, exist_ok=True
        )
        (sam / name).symlink_to(wheels / name)
    with serving(wheels) as (address, _):
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        settings = {"HF_HUB_CACHE": str(tmp_path / "maker"), "HF_HUB_OFFLINE": False, "HF_HUB_DISABLE_TELEMETRY": True}
        for name, value in {**settings, "ENDPOINT": address, "HUGGINGFACE_CO_URL_TEMPLATE": template}.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        sources = ["--mirror", f"{address}/simple", "--channel", channel.as_uri(), "--hub-models", "org/backbone"]
        assert main(["bundle", "--out", str(out), "--build", "default", *sources]) == 0
    assert f"org/backbone, {REPOSITORY}" in capsys.readouterr().out
    assert listing(out.parent) == ["engine.zip"]

    Installer(directory, feedback := Recorder(), print).install_bundle(str(out))
    record = directory.record()
    assert (record.bundle, record.outdated, feedback.warnings) == (str(out), False, [])
    assert feedback.fractions == sorted(feedback.fractions)
    # The bundled Python has started and imported the bundled packages, or the models' place would not be known.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub/hub"))
    assert (SamSource(REPOSITORY, REVISION, False).folder() / "config.json").read_text() == "config.json"
    weights = import_module("huggingface_hub").hf_hub_download(
        "org/backbone", "model.safetensors", local_files_only=True
    )
    assert Path(weights).is_relative_to(tmp_path / "hub")


def test_a_bundle_that_cannot_be_made_is_refused_at_once(tmp_path, monkeypatch):
    (tmp_path / "old.zip").write_text("mine")
    with refused("bundle_exists"):
        engine.bundle(tmp_path / "old.zip")
    with refused("output_suffix"):
        engine.bundle(tmp_path / "engine.tar")
    with refused("bundle_from_windows" if WINDOWS else "setup_no_cuda"):
        engine.bundle(tmp_path / "new.zip", system="macos", build="cu126")
    with refused("bundle_hub_model", "a/b/c"):
        engine.bundle(tmp_path / "new.zip", hub_models="a/b/c")
    assert listing(tmp_path) == ["old.zip"]


@pytest.mark.parametrize(
    "name",
    [
        *(
            "../outside",
            "python/../../outside",
            "/python/outside",
            "python//x",
            "python/./x",
            "other/x",
            "models/token",
        ),
        *(
            "python/..\\..\\outside",
            "python/C:/outside",
            "python/x:stream",
            "python/NUL.txt",
            "python/x ",
            "python/a\0b",
        ),
    ],
)
def test_a_name_that_could_leave_its_folder_is_refused(name, directory, tmp_path):
    with refused("bundle_damaged", "is not allowed"):
        Installer(directory, Recorder(), print).install_bundle(write(tmp_path / "b.zip", {**PYTHON, name: b"x"}))
    assert listing(tmp_path) == ["b.zip"]


def test_links_bombs_and_other_files_are_refused_before_unpacking(directory, tmp_path, monkeypatch):
    def install(*files, **changes):
        Installer(directory, Recorder(), print).install_bundle(write(tmp_path / "b.zip", *files, **changes))

    link = zipfile.ZipInfo("python/lib")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with refused("bundle_damaged", "link"):
        install({**PYTHON, link: b".."})
    with refused("bundle_damaged", "10,000,000 bytes"):
        install({**PYTHON, "python/zeros": bytes(10**7)})
    with refused("bundle_damaged", "not allowed"), warnings.catch_warnings(action="ignore"):
        install({**PYTHON, zipfile.ZipInfo("python/python.exe"): b"again"})
    with refused("bundle_damaged", "no Python"):
        install({})
    with refused("bundle_damaged", "bundle.json"):
        install(format_version="one")
    with refused("bundle_newer"):
        install(format_version=2)
    with refused("bundle_system", f"--system {this_platform()}"):
        install(system="macos" if sys.platform != "darwin" else "windows")
    monkeypatch.setattr(bundle_file, "MOST_FILES", 1)
    with refused("bundle_damaged", "2 files"):
        install()
    with refused("missing_file"):
        Installer(directory, Recorder(), print).install_bundle(str(tmp_path / "none.zip"))
    assert listing(tmp_path) == ["b.zip"]


def test_the_engine_outlasts_a_damaged_or_cancelled_bundle(directory, no_self_test, tmp_path):
    deep = "/".join(["python", *["a long name for a folder"] * 12, "file"])
    path = Path(write(tmp_path / "b.zip", {**PYTHON, deep: b"intact"}, pins="older"))
    Installer(directory, feedback := Recorder(), print).install_bundle(str(path))
    record, before, whole = directory.record(), sorted(directory.folder.iterdir()), path.read_bytes()
    assert (feedback.warnings, record.outdated) == (["bundle_outdated"], True)
    with pytest.raises(engine.Cancelled):
        Installer(directory, Recorder(cancel_at=0), print).install_bundle(str(path))
    for content in (whole.replace(b"intact", b"broken"), whole[:-30], b""):
        path.write_bytes(content)
        with refused("bundle_damaged"):
            Installer(directory, Recorder(), print).install_bundle(str(path))
    assert (directory.record(), sorted(directory.folder.iterdir())) == (record, before)
