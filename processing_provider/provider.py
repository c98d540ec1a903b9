"""The Processing provider that lists MapTriage's algorithms."""

from __future__ import annotations

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .. import __version__
from ..engine.runtime.launcher import stop_idle_engine
from ..ui.i18n import ICON, tr
from ..ui.setup.engine import PYTHON_SETTING
from .apply import ApplyAlgorithm
from .audit import AuditAlgorithm
from .bundle import BundleAlgorithm
from .calibrate import CalibrateAlgorithm
from .check import CheckAlgorithm
from .doctor import DoctorAlgorithm
from .estimate import EstimateAlgorithm
from .evaluate import EvaluateAlgorithm
from .importmodel import ImportModelAlgorithm
from .queue import QueueAlgorithm
from .reassign import ReassignAlgorithm
from .reopen import ReopenAlgorithm
from .report import ReportAlgorithm
from .segment import SegmentAlgorithm
from .setup import SetupAlgorithm
from .simulate import SimulateAlgorithm
from .split import SplitAlgorithm
from .teach import TeachAlgorithm
from .train import TrainAlgorithm


class MapTriageProvider(QgsProcessingProvider):
    """The ``maptriage`` provider. It also adds the Processing setting that names the engine's Python."""

    def id(self) -> str:
        return "maptriage"

    def name(self) -> str:
        return "MapTriage"

    def versionInfo(self) -> str:
        return __version__

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def load(self) -> bool:
        ProcessingConfig.settingIcons[self.name()] = self.icon()
        label = tr("Python of the engine, in place of the one that was set up")
        ProcessingConfig.addSetting(Setting(self.name(), PYTHON_SETTING, label, "", valuetype=Setting.FILE))
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        ProcessingConfig.removeSetting(PYTHON_SETTING)
        stop_idle_engine()

    def loadAlgorithms(self) -> None:
        for algorithm in (
            SegmentAlgorithm,
            QueueAlgorithm,
            CheckAlgorithm,
            ApplyAlgorithm,
            ReportAlgorithm,
            AuditAlgorithm,
            ReassignAlgorithm,
            ReopenAlgorithm,
            EstimateAlgorithm,
            SimulateAlgorithm,
            SplitAlgorithm,
            TeachAlgorithm,
            TrainAlgorithm,
            CalibrateAlgorithm,
            EvaluateAlgorithm,
            ImportModelAlgorithm,
            SetupAlgorithm,
            DoctorAlgorithm,
            BundleAlgorithm,
        ):
            self.addAlgorithm(algorithm())

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return ["gpkg"]

    def supportsNonFileBasedOutput(self) -> bool:
        return False
