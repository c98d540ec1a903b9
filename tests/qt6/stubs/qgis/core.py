"""The classes of ``qgis.core`` that the dock's widgets depend on. Any other name is inert."""

import os
import tempfile
from pathlib import Path

import rasterio
from inert import Inert, inert_classes
from PyQt6.QtCore import QObject, QSettings, QTimer, pyqtSignal
from PyQt6.QtGui import QIcon
from PyQt6.QtNetwork import QNetworkProxy

from .geometry import QgsGeometry, QgsPointXY, QgsRectangle  # noqa: F401

__getattr__ = inert_classes(globals())


class QgsCsException(Exception):
    pass


class QgsProcessingException(Exception):
    pass


class QgsSettings(QSettings):
    def __init__(self):
        super().__init__(str(Path(QgsApplication.qgisSettingsDirPath(), "settings.ini")), QSettings.Format.IniFormat)


class QgsTask(QObject):
    """It runs in the main thread."""

    Flag = Inert()
    progressChanged = pyqtSignal(float)

    def __init__(self, title, flags):
        super().__init__()
        self._is_cancelled = False

    def setProgress(self, percent):
        self.progressChanged.emit(percent)

    def cancel(self):
        self._is_cancelled = True

    def isCanceled(self):
        return self._is_cancelled

    def waitForFinished(self):
        pass


class QgsApplication(Inert):
    qgisSettingsDirPath = staticmethod(lambda: os.environ["QGIS_CUSTOM_CONFIG_PATH"])
    locale = staticmethod(lambda: "en")
    getThemeIcon = staticmethod(QIcon)
    taskManager = classmethod(lambda cls: cls)

    @staticmethod
    def addTask(task):
        QTimer.singleShot(0, lambda: task.finished(task.run()))


class QgsNetworkAccessManager(Inert):
    instance = classmethod(lambda cls: cls)
    fallbackProxy = staticmethod(QNetworkProxy)


class QgsProcessingUtils(Inert):
    tempFolder = staticmethod(tempfile.gettempdir)


class QgsProject(QObject):
    """It holds no layers."""

    layersAdded, layersWillBeRemoved = pyqtSignal(list), pyqtSignal(list)
    readProject, writeProject, cleared = pyqtSignal(object), pyqtSignal(object), pyqtSignal()
    _instance = None

    @classmethod
    def instance(cls):
        cls._instance = cls._instance or cls()
        return cls._instance

    def mapLayers(self):
        return {}

    def mapLayer(self, layer_id):
        return None

    def layerTreeRoot(self):
        return _LayerTree()

    writePath = readPath = staticmethod(str)

    def __getattr__(self, name):
        return getattr(Inert(), name)


class _LayerTree(Inert):
    def children(self):
        return []


class QgsCoordinateReferenceSystem(Inert):
    def authid(self):
        return "EPSG:2154"

    def isValid(self):
        return True


class QgsRasterLayer(Inert):
    def __init__(self, path, *options):
        with rasterio.open(path) as dataset:
            self._extent, self._step = QgsRectangle(*dataset.bounds), dataset.res[0]

    def __bool__(self):
        return True

    isValid = __bool__

    def dataProvider(self):
        return self

    def crs(self):
        return QgsCoordinateReferenceSystem()

    def extent(self):
        return self._extent

    def rasterUnitsPerPixelX(self):
        return self._step


class QgsCoordinateTransform(Inert):
    """All CRSs are the same here."""

    def isShortCircuited(self):
        return True

    def transform(self, point):
        return point

    transformBoundingBox = transform
