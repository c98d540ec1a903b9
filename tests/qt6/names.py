"""Prints the names of PyQt6 as JSON: the attributes of each class by module, and the enums that have each member."""

import enum
import json
import sys
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("stubs")))
from qgis import PyQt

modules, members = {}, defaultdict(set)
for name in ("QtCore", "QtGui", "QtWidgets", "QtNetwork", "QtXml"):
    classes = {key: getattr(getattr(PyQt, name), key) for key in dir(getattr(PyQt, name))}
    modules[name] = {key: dir(value) for key, value in classes.items()}
    for owner in (value for value in classes.values() if isinstance(value, type)):
        for key in dir(owner):
            if key[0].isupper() and isinstance(kind := getattr(owner, key), enum.EnumMeta):
                for member in kind.__members__:
                    members[member].add(key)
print(json.dumps({"modules": modules, "members": {key: sorted(value) for key, value in members.items()}}))
