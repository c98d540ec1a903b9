"""Checks of the plugin's source and zip that need QGIS's libraries."""

import zipfile

import pytest
from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from qgis.PyQt.QtCore import QCoreApplication


def test_every_job_is_an_algorithm_with_help(plugin, module):
    jobs = {name for name in module("engine").__all__ if name.islower()} - {
        "run",
        "object_at",
        "outlines_at",
        "suggestion_for",
    }
    algorithms = {item.name(): item for item in plugin.provider.algorithms()}
    assert set(algorithms) == {"setup", *(name.replace("_", "") for name in jobs)}
    assert all(item.shortHelpString() and item.group() and item.outputDefinitions() for item in algorithms.values())


def test_the_sample_model_is_valid(plugin, module):
    model = QgsProcessingModelAlgorithm()
    assert model.fromFile(str(module("ui.menu").SAMPLE_MODEL))
    assert model.validate() == (True, [])


@pytest.mark.parametrize("locale", ["ko", "ko_KR"])
def test_the_zip_has_the_korean_translation(locale, plugin, module, root, tmp_path, monkeypatch):
    with zipfile.ZipFile(root / "dist" / f"maptriage-{plugin.provider.versionInfo()}.zip") as archive:
        archive.extract("maptriage/i18n/maptriage_ko.qm", tmp_path)
    i18n, strings = module("ui.i18n"), module("ui.engine_strings")
    monkeypatch.setattr(i18n, "_ROOT", tmp_path / "maptriage")
    monkeypatch.setattr(QgsApplication, "locale", lambda: locale)
    translator = i18n.install_translator()
    try:
        messages = module("engine.messages").MESSAGES
        assert [text for text in messages.values() if i18n.tr(text) == text] == []
        assert f"“{i18n.tr('Bands')}”" in strings.message_text("band_count", {"count": 1, "needed": 3})
        assert strings.step_text("Segmenting a{1}.tif") == i18n.tr("Segmenting {0}").format("a{1}.tif")
    finally:
        QCoreApplication.removeTranslator(translator)
