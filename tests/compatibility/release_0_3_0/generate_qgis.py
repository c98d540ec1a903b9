"""Writes ``qgis_interface.json`` with release 0.3.0, and is not run again when a test fails.

It was run from the repository's root, in a clone named maptriage, as

    scripts/qgis-python -m tests.compatibility.release_0_3_0.generate_qgis PARENT_OF_THE_CLONE
"""

import sys
from importlib import import_module

from qgis.testing import start_app

from tests.compatibility import qgis_interface
from tests.compatibility.comparing import RELEASE_0_3, to_json

if __name__ == "__main__":
    application = start_app()
    sys.path.insert(0, sys.argv[1])
    plugin = import_module("maptriage").classFactory(None)
    plugin.initProcessing()
    shortcuts = import_module(".ui.dock.shortcuts", "maptriage").Shortcuts(application)
    snapshot = {"algorithms": qgis_interface.algorithms(), "shortcuts": qgis_interface.shortcuts()}
    (RELEASE_0_3 / "qgis_interface.json").write_text(to_json(snapshot) + "\n", encoding="utf-8")
    shortcuts.remove()
    plugin.unload()
