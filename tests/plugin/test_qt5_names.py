"""The source has no name that only Qt 5 knows. This covers the code that ``tests/qt6`` does not run."""

import ast
import enum
import importlib
import json
import pathlib
import re
import subprocess

import numpy as np
import pytest
from qgis import core, gui

GONE_IN_QGIS_4 = r"\b(import|from) PyQt[56]|\b(QVariant|ModelerDialog)\b"


class Checker:
    """Compares a source with the names of this QGIS, which has PyQt5, and with those of PyQt6."""

    def __init__(self, qt6, sources):
        self._modules, self._members = qt6["modules"], qt6["members"]
        qt5 = [value for name in self._modules for value in vars(importlib.import_module(f"PyQt5.{name}")).values()]
        others = [
            *vars(core).values(),
            *vars(gui).values(),
            *pathlib.Path.__mro__,
            str,
            list,
            dict,
            set,
            np,
            np.ndarray,
        ]
        known = {name for classes in self._modules.values() for names in classes.values() for name in names}
        known |= {name for owner in others if hasattr(owner, "__dict__") for name in vars(owner) if name != "exec_"}
        for node in (node for source in sources for node in ast.walk(ast.parse(source))):
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                known.add(node.name)
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                known.add(getattr(node, "attr", None) or getattr(node, "id", None))
        self._gone = (
            {name for owner in qt5 if isinstance(owner, type) for name in vars(owner)} - known - {*self._members}
        )

    def faults(self, source):
        nodes, imported = list(ast.walk(ast.parse(source))), {}
        found = [match.group() for match in re.finditer(GONE_IN_QGIS_4, source)]
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.level == 0 and node.module.startswith("qgis."):
                classes = self._modules.get(node.module.rpartition(".")[2])
                for alias in node.names:
                    value = getattr(importlib.import_module(node.module), alias.name, None)
                    imported[alias.asname or alias.name] = value, classes and classes.get(alias.name)
                    found += [alias.name] if classes and alias.name not in classes else []
        assigned = [ast.unparse(node) for node in nodes if isinstance(node, ast.Assign)]
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        return sorted(found + [ast.unparse(x) for x in attributes if self._is_fault(x, imported, assigned)])

    def _is_fault(self, node, imported, assigned):
        owner_name = getattr(node.value, "id", None) or getattr(node.value, "attr", "")
        owner, in_qt6 = imported.get(getattr(node.value, "id", ""), (None, None))
        if in_qt6:
            return node.attr not in in_qt6
        if isinstance(owner, type):  # A class of QGIS. PyQt6 knows an enum's member only under the enum.
            value = getattr(owner, node.attr, None)
            return isinstance(value, (int, enum.Enum)) and type(value) not in (int, bool, owner)
        is_member = node.attr in self._members and node.attr[0].isupper() and not node.attr.isupper()
        if is_member and owner_name.islower() and owner_name not in ("gdal", "ogr"):
            # The owner is an instance, unless it is a variable that holds an enum.
            holder = rf"\b{owner_name}\b.* = .*\b(Q\w+)\.[A-Z]\w+\b(?![.(])"
            return not any(re.search(holder, line) for line in assigned)
        return node.attr in self._gone


@pytest.fixture(scope="module")
def sources(root):
    paths = [root / "plugin.py", *root.glob("ui/**/*.py"), *root.glob("processing_provider/*.py")]
    return {path: path.read_text(encoding="utf-8") for path in paths}


@pytest.fixture(scope="module")
def checker(root, engine_python, sources):
    printed = subprocess.run(
        [engine_python, "-I", root / "tests/qt6/names.py"], env={}, capture_output=True, check=True
    )
    return Checker(json.loads(printed.stdout), sources.values())


def test_each_kind_of_fault_is_found(checker):
    faults = ["Qt.AlignLeft", "Qt.MidButton", "QgsTask.CanCancel", "self.Accepted", "dialog.exec_", "event.posF"]
    fine = ["Qt.AlignmentFlag.AlignTop", "QgsTask.Flag.CanCancel", "keys = Qt.Key", "keys.Key_A", "dialog.exec"]
    imports = ["from qgis.PyQt.QtCore import Qt, QRegExp", "from qgis.core import QgsTask"]
    assert checker.faults("\n".join([*imports, *faults, *fine])) == sorted(["QRegExp", *faults])


def test_the_plugin_has_none(checker, sources):
    assert {path.name: faults for path, source in sources.items() if (faults := checker.faults(source))} == {}
