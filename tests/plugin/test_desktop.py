"""The real desktop. With MAPTRIAGE_SCREENSHOTS set to a folder, a real photo is used and the window is kept there."""

import json
import os
import subprocess
from pathlib import Path

from qgis.PyQt.QtCore import QSettings
from qgis.PyQt.QtGui import QImage

OFFLINE = {
    "core/NewsFeed/httpsfeedqgisorg/disabled": True,
    "app/news-feed/items/httpsfeedqgisorg/disabled": True,
    "fonts/downloadMissingFonts": False,
    "qgis/checkVersion": False,
    "app/plugin_installer/checkOnStart": False,
    "plugin-manager/automatically-check-for-updates": False,
}


def test_the_menu_leads_to_styled_layers_over_the_photo(request, plugins_folder, make_photo, tmp_path):
    keep = os.environ.get("MAPTRIAGE_SCREENSHOTS")
    if keep:
        photo = request.getfixturevalue("data") / "dubai" / "val" / "image" / "scene2.tif"
    else:
        photo = make_photo(tmp_path / "photo.tif", 400, 500)
    settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
    for key, value in {**OFFLINE, "PythonPlugins/maptriage": True, "PythonPlugins/processing": True}.items():
        settings.setValue(key, value)
    settings.sync()
    variables = {"QGIS_PLUGINPATH": plugins_folder, "DESKTOP_PHOTO": photo, "DESKTOP_OUT": tmp_path}
    command = ["qgis", "--nologo", "--noversioncheck", "--profiles-path", tmp_path / "profiles"]
    command += ["--globalsettingsfile", settings.fileName(), "--code", Path(__file__).with_name("desktop_script.py")]
    # QGIS insists on the variable, even where Qt draws off screen.
    subprocess.run(command, env={"DISPLAY": "offscreen", **os.environ, **variables}, timeout=600, check=True)

    report = json.loads((tmp_path / "report.json").read_text())
    assert "error" not in report, report["error"]
    layers = report["layers"]
    assert layers == {
        "Review queue": "RuleRenderer",
        "Uncertainty": "singlebandpseudocolor",
        "Classes": "paletted",
        "Orthophoto": "multibandcolor",
    }
    assert [*layers][::3] == ["Review queue", "Orthophoto"]
    assert report["opacity"] == 0.6
    canvas = QImage(str(tmp_path / "canvas.png"))
    colours = {canvas.pixelColor(x, y).name() for x in range(canvas.width()) for y in range(0, canvas.height(), 9)}
    assert "#ffd600" in colours, "the first ranks' outline is not drawn"
    if keep:
        Path(keep).mkdir(exist_ok=True)
        QImage(str(tmp_path / "qgis.png")).save(str(Path(keep) / "qgis.jpg"), quality=88)
