"""The set-up's sources, as the dialog and Processing offer them. tests/engine/runtime has the installations."""

import json
import platform
import zipfile

import processing
import pytest
from qgis.core import QgsProcessingException


@pytest.fixture
def place(module, tmp_path, monkeypatch):
    """The engine's folder in a profile of its own."""
    directory = module("engine.runtime.engine_dir").EngineDir
    monkeypatch.setattr(directory, "of_profile", lambda _: directory(tmp_path / "engine"))
    monkeypatch.delenv("MAPTRIAGE_PYTHON")
    return directory(tmp_path / "engine")


@pytest.fixture
def bundle(module, tmp_path, monkeypatch):
    """A bundle of an empty program, whose self-test is taken as passed."""
    result = {"report": "passed", "device": "cpu"}
    monkeypatch.setattr(module("engine.runtime.installer"), "launch", lambda python, *_: {**result, "python": python})
    system = module("engine.runtime.platforms").this_platform()
    manifest = {"format_version": 1, "maptriage": "0.3.0", "system": system, "build": "cu126"}
    with zipfile.ZipFile(tmp_path / "번들.zip", "w") as archive:
        pins = module("engine.runtime.engine_dir").requirements_digest()
        archive.writestr("bundle.json", json.dumps({**manifest, "pins": pins}))
        archive.writestr("python/bin/python", "")
    return str(tmp_path / "번들.zip")


@pytest.fixture
def open_dialog(desktop, module, place):
    return lambda: module("ui.setup.dialog").SetupDialog(desktop)


def press_install(desktop, dialog):
    dialog.install.click()
    desktop.wait(dialog.install.isEnabled)
    return dialog.message_bar.texts["result"]


def test_the_dialog_installs_a_bundle_and_offers_it_for_a_repair(desktop, open_dialog, place, bundle):
    dialog = open_dialog()
    dialog.source.setCurrentIndex(dialog.source.findData("bundle"))
    assert [field.isHidden() for field in (dialog.bundle, dialog.python, dialog.mirror)] == [False, True, True]
    assert press_install(desktop, dialog) == "Choose the offline bundle."
    dialog.bundle.setFilePath(bundle)
    assert "passed its self-test" in press_install(desktop, dialog)
    again = open_dialog()
    assert (again.source.currentData(), again.bundle.filePath(), again.install.text()) == ("bundle", bundle, "Repair")


def test_the_mirrors_reach_the_installer_from_the_dialog_and_from_processing(desktop, open_dialog, module, monkeypatch):
    def install(installer, build, python, wheels, mirror, channel):
        given.append((mirror, channel))
        return {"python": "", "device": "cpu"}

    given, dialog = [], open_dialog()
    monkeypatch.setattr(module("engine.runtime.installer").Installer, "install", install)
    dialog.mirror.setText("https://mirror.example/simple")
    dialog.channel.setText("conda-forge")
    press_install(desktop, dialog)
    processing.run("maptriage:setup", {"MIRROR": "https://mirror.example/simple", "CHANNEL": "conda-forge"})
    assert given == [("https://mirror.example/simple", "conda-forge")] * 2


def test_the_dialog_says_beforehand_what_this_computer_lacks(open_dialog, monkeypatch):
    for system, machine, advice in (("Windows", "AMD64", "vc_redist.x64.exe"), ("Darwin", "arm64", "macOS 14")):
        for name, value in (("system", system), ("machine", machine), ("mac_ver", ("13.0",))):
            monkeypatch.setattr(platform, name, lambda value=value: value)
        assert advice in open_dialog().explanation.text()


def test_processing_installs_a_bundle(place, bundle, tmp_path):
    with pytest.raises(QgsProcessingException, match="not both"):
        processing.run("maptriage:setup", {"BUNDLE": bundle, "WHEELS": str(tmp_path)})
    assert processing.run("maptriage:setup", {"BUNDLE": bundle})["ENGINE"] == place.record().python


def test_the_bundle_algorithm_hands_its_choices_to_the_engine(plugin, tmp_path):
    with pytest.raises(QgsProcessingException, match="no CUDA build for macOS"):
        processing.run("maptriage:bundle", {"SYSTEM": 2, "BUILD": 2, "OUTPUT": str(tmp_path / "engine.zip")})
