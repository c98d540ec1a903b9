"""Writes ``qgis_interface.json`` with release 0.2.0, and is not run again when a test fails.

With the release checked out as RELEASE/maptriage, it was run from the repository's root as

    scripts/qgis-python -m tests.compatibility.release_0_2_0.generate_qgis RELEASE
"""

import sys
from importlib import import_module

from qgis.testing import start_app

from tests.compatibility import qgis_interface
from tests.compatibility.comparing import RELEASE, to_json

if __name__ == "__main__":
    application = start_app()
    sys.path.insert(0, sys.argv[1])
    plugin = import_module("maptriage").classFactory(None)
    plugin.initProcessing()
    keys = import_module(".ui.dock.keys", "maptriage").Keys(application)
    page, setup = (import_module(name, "maptriage") for name in (".ui.dock.start_page", ".ui.setup.engine"))
    snapshot = {
        "algorithms": qgis_interface.algorithms(),
        "shortcuts": qgis_interface.shortcuts(),
        "settings": {"reviewer": page.REVIEWER, "last_queue": page.LAST_QUEUE, "model": page._MODEL},
        "processing_setting": setup.PYTHON_SETTING,
    }
    (RELEASE / "qgis_interface.json").write_text(to_json(snapshot) + "\n", encoding="utf-8")
    keys.remove()
    plugin.unload()
