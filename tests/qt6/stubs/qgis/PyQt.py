"""PyQt6 as QGIS 4 offers it, which keeps three classes in the module that they had in Qt 5."""

import importlib
import sys

for _name in ("sip", "QtCore", "QtGui", "QtWidgets", "QtNetwork", "QtXml", "QtTest"):
    globals()[_name] = sys.modules[f"{__name__}.{_name}"] = importlib.import_module(f"PyQt6.{_name}")
for _name in ("QAction", "QActionGroup", "QShortcut"):
    setattr(sys.modules["PyQt6.QtWidgets"], _name, getattr(sys.modules["PyQt6.QtGui"], _name))
