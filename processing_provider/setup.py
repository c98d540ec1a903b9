"""The Processing algorithm ``maptriage:setup``, which installs, selects or removes the engine's Python."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingOutputString,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
    QgsProcessingParameterString,
)

from ..engine.errors import MapTriageError
from ..engine.runtime.installer import Installer
from ..engine.runtime.torch_builds import BUILDS
from ..ui.engine_strings import build_names, labels
from ..ui.i18n import tr
from ..ui.setup.engine import engine_dir, setting_up
from .algorithm import Algorithm
from .feedback import ProcessingFeedback
from .parameters import advanced, input_folder

_INSTALL, _USE, _REMOVE = range(3)


class SetupAlgorithm(Algorithm):
    """The "Set up engine" entry of the Processing toolbox."""

    job = "setup"
    section = "engine"

    def displayName(self) -> str:
        return tr("Set up engine")

    def shortHelpString(self) -> str:
        return tr(
            "Installs the engine for this QGIS profile, at pinned versions, and ends with a real inference as its "
            "self-test. Run it again to repair or update the engine.\n"
            "The download is about 0.4 GB for the CPU, and 3.2 GB with CUDA or from the default index on Linux. It "
            "goes through QGIS's proxy. With an offline bundle or a folder of wheels, nothing is downloaded.\n"
            "“Python” is the one to build on, or the one to use as it is. It must be version 3.11 or newer. Without "
            "it, an installed one or QGIS's own is taken, so that a package mirror is enough. With an older QGIS, "
            "name a mirror of conda-forge too."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        actions = [tr("Install or repair"), tr("Use a Python that has its packages already"), tr("Remove")]
        self.addParameter(QgsProcessingParameterEnum("ACTION", tr("Action"), actions, False, _INSTALL))
        self.addParameter(QgsProcessingParameterEnum("BUILD", tr("Build of torch"), build_names(), False, 0))
        self.addParameter(QgsProcessingParameterFile("PYTHON", tr("Python"), optional=True))
        self.addParameter(QgsProcessingParameterFile("BUNDLE", tr("Offline bundle"), optional=True))
        self.addParameter(advanced(input_folder("WHEELS", tr("Folder of wheels"), optional=True)))
        for name in ("mirror", "channel"):
            self.addParameter(advanced(QgsProcessingParameterString(name.upper(), labels()[name], optional=True)))
        self.addOutput(QgsProcessingOutputString("ENGINE", tr("The engine's Python")))
        self.addOutput(QgsProcessingOutputString("DEVICE", tr("Device")))

    def run_job(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: ProcessingFeedback
    ) -> dict[str, Any]:
        action, build = (self.parameterAsEnum(parameters, name, context) for name in ("ACTION", "BUILD"))
        if action == _REMOVE:
            engine_dir().remove()
            return {"ENGINE": "", "DEVICE": ""}
        python, wheels, bundle = (self.parameterAsFile(parameters, x, context) for x in ("PYTHON", "WHEELS", "BUNDLE"))
        mirror, channel = (self.parameterAsString(parameters, name, context) for name in ("MIRROR", "CHANNEL"))
        if action == _USE:
            step = setting_up(Installer.use, feedback.log, python)
        elif bundle and wheels:
            raise MapTriageError("setup_two_sources")
        elif bundle:
            step = setting_up(Installer.install_bundle, feedback.log, bundle)
        else:
            step = setting_up(Installer.install, feedback.log, BUILDS[build], python, wheels, mirror, channel)
        result = step(feedback)
        return {"ENGINE": result["python"], "DEVICE": result["device"]}
