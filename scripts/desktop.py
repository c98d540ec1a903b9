"""Running a script in the real QGIS desktop, under Xvfb. Call it through ``scripts/qgis-python``."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QSettings

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = {
    "core/NewsFeed/httpsfeedqgisorg/disabled": True,
    "app/news-feed/items/httpsfeedqgisorg/disabled": True,
    "fonts/downloadMissingFonts": False,
    "qgis/checkVersion": False,
    "app/plugin_installer/checkOnStart": False,
    "plugin-manager/automatically-check-for-updates": False,
    "locale/overrideFlag": True,
    "PythonPlugins/processing": True,
    "UI/UITheme": os.environ.get("MAPTRIAGE_THEME", "default"),
}


def run_desktop(script: Path, folder: Path, linked: bool = True, language: str = "en_US") -> Any:
    """Run ``script`` in a QGIS desktop, and return the report that it gives to ``desktop_driver``.

    ``folder`` holds the script's output and the QGIS profile, which is kept for later runs. With ``linked``, this
    checkout is enabled as the plugin. An error in the script is raised as ``RuntimeError``.
    """
    settings = QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)
    for key, value in {**SETTINGS, "locale/userLocale": language}.items():
        settings.setValue(key, value)
    if linked:
        settings.setValue("PythonPlugins/maptriage", True)
    settings.sync()
    link, result = folder / "plugins" / "maptriage", folder / "report.json"
    link.parent.mkdir(exist_ok=True)
    if linked and not link.exists():
        link.symlink_to(ROOT)
    (folder / "temporary").mkdir(exist_ok=True)
    result.unlink(missing_ok=True)
    variables = {
        "QGIS_PLUGINPATH": str(link.parent),
        "DESKTOP_OUT": str(folder),
        "USER": "ana",
        "TMPDIR": str(folder / "temporary"),
        "QT_QPA_PLATFORM": "xcb",
        "PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], str(ROOT)]),
    }
    # Without a fixed dpi, clicks land in the wrong place.
    command = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24 -dpi 96", "qgis", "--nologo", "--noversioncheck"]
    command += ["--lang", language]
    command += ["--profiles-path", str(folder / "profiles"), "--globalsettingsfile", settings.fileName()]
    subprocess.run([*command, "--code", str(script)], env={**os.environ, **variables}, timeout=900, check=False)
    report = json.loads(result.read_text())
    if "error" in report:
        raise RuntimeError(report["error"])
    return report


if __name__ == "__main__":
    run_desktop(Path(sys.argv[1]), Path(sys.argv[2]))
