"""Checks of the plugin's source and zip that need QGIS's libraries."""

import ast
import enum
import importlib
import re
import zipfile

import pytest
from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from qgis.PyQt.QtCore import QCoreApplication

GONE_IN_QT6 = r"PyQt[56]|\b(exec_|print_|QRegExp|QDesktopWidget|QTextCodec|QVariant|toTime_t|setMargin|MidButton)\b"


def unscoped_enums(source):
    """Such as Qt.AlignLeft. PyQt6 knows an enum's member only under the enum."""
    tree, names = ast.parse(source), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level == 0 and node.module.startswith("qgis"):
            names.update(
                {x.asname or x.name: getattr(importlib.import_module(node.module), x.name, None) for x in node.names}
            )
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(owner := names.get(getattr(node.value, "id", "")), type):
            value = getattr(owner, node.attr, None)
            if isinstance(value, (int, enum.Enum)) and type(value) not in (int, bool, owner):
                yield ast.unparse(node)


def test_nothing_is_for_qt5_alone(root):
    sample = "from qgis.PyQt.QtCore import Qt\nQt.AlignLeft, Qt.AlignmentFlag.AlignTop"
    assert list(unscoped_enums(sample)) == ["Qt.AlignLeft"]
    for path in [root / "plugin.py", *root.glob("ui/**/*.py"), *root.glob("processing_provider/*.py")]:
        source = path.read_text(encoding="utf-8")
        assert [*unscoped_enums(source), *re.findall(GONE_IN_QT6, source)] == [], path


def test_every_job_is_an_algorithm_with_help(plugin, module):
    jobs = {name for name in module("engine").__all__ if name.islower()} - {"run", "object_at"}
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
