"""The classes of ``qgis.gui`` that the dock uses, as plain Qt 6 widgets. Any other name is inert."""

from types import SimpleNamespace

from inert import Inert, inert_classes
from PyQt6 import QtWidgets
from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtGui import QKeySequence, QMouseEvent

from .geometry import QgsPointXY, QgsRectangle

__getattr__ = inert_classes(globals())


class QgsGui(Inert):
    shortcutsManager = classmethod(lambda cls: cls)

    @staticmethod
    def registerAction(action, key):
        action.setShortcut(QKeySequence(key))


class QgsDockWidget(QtWidgets.QDockWidget):
    closed = pyqtSignal()

    def setUserVisible(self, visible):
        self.setVisible(visible)


class QgsMapCanvas(QtWidgets.QGraphicsView):
    """A view with north up and no layers, which is its own map settings and its own transform to pixels."""

    extentsChanged, rotationChanged, layersChanged, destinationCrsChanged, mapToolSet = (pyqtSignal() for _ in range(5))

    def __init__(self):
        super().__init__()
        self.setScene(QtWidgets.QGraphicsScene(self))
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setSceneRect(0, 0, 1, 1)
        self.setMouseTracking(True)
        self._tool, self._centre, self._step = None, QgsPointXY(0, 0), 1.0

    def mapSettings(self):
        return self

    getCoordinateTransform = mapSettings
    destinationCrs = layers = currentLayer = refresh = flashGeometries = panAction = panActionEnd = Inert()

    def outputSize(self):
        return self.viewport().size()

    def rotation(self):
        return 0

    def center(self):
        return self._centre

    def mapUnitsPerPixel(self):
        return self._step

    def extent(self):
        size = self.outputSize()
        return QgsRectangle.fromCenterAndSize(self._centre, self._step * size.width(), self._step * size.height())

    def setExtent(self, box):
        size = self.outputSize()
        self._centre, self._step = box.center(), max(box.width() / size.width(), box.height() / size.height())
        self.extentsChanged.emit()

    def transform(self, point):
        box = self.extent()
        return QgsPointXY((point.x() - box.xMinimum()) / self._step, (box.yMaximum() - point.y()) / self._step)

    def toMapCoordinates(self, *position):
        (x, y), box = QgsPointXY(*position).xy, self.extent()
        return QgsPointXY(box.xMinimum() + x * self._step, box.yMaximum() - y * self._step)

    def mapTool(self):
        return self._tool

    def setMapTool(self, tool):
        if self._tool is not None and self._tool is not tool:
            self._tool.deactivate()
        self._tool = tool
        self.mapToolSet.emit()

    def unsetMapTool(self, tool):
        if tool is self._tool:
            self.setMapTool(None)

    def mousePressEvent(self, event):
        self._tool.canvasPressEvent(QgsMapMouseEvent(self, event))

    def mouseMoveEvent(self, event):
        if self._tool is not None:
            self._tool.canvasMoveEvent(QgsMapMouseEvent(self, event))

    def mouseReleaseEvent(self, event):
        self._tool.canvasReleaseEvent(QgsMapMouseEvent(self, event))

    def wheelEvent(self, event):
        self._tool.wheelEvent(event)


class QgsMapMouseEvent(QMouseEvent):
    def __init__(self, canvas, event):
        places = event.position(), event.globalPosition()
        super().__init__(event.type(), *places, event.button(), event.buttons(), event.modifiers())
        self._canvas = canvas

    def pixelPoint(self):
        return self.position().toPoint()

    def mapPoint(self):
        return self._canvas.toMapCoordinates(self.position())

    snapPoint, mapPointMatch = mapPoint, Inert()


class QgsMapTool(QObject):
    Flag = SimpleNamespace(EditTool=4)
    deactivated = pyqtSignal()

    def __init__(self, canvas):
        super().__init__(canvas)

    def canvas(self):
        return self.parent()

    def flags(self):
        return 0

    def isActive(self):
        return self.canvas().mapTool() is self

    def deactivate(self):
        self.deactivated.emit()

    def setCursor(self, cursor):
        self.canvas().setCursor(cursor)

    def toMapCoordinates(self, position):
        return self.canvas().toMapCoordinates(position)


class QgsMapCanvasItem(QtWidgets.QGraphicsItem):
    def __init__(self, canvas):
        super().__init__()
        canvas.scene().addItem(self)


class QgsRubberBand(QObject):
    """It draws nothing."""

    def __init__(self, canvas, *kind):
        super().__init__(canvas)

    def __getattr__(self, name):
        return getattr(Inert(), name)


QgsSnapIndicator = QgsRubberBand


class QgsMapLayerComboBox(QtWidgets.QComboBox):
    layerChanged = pyqtSignal(object)
    setFilters = setExceptedLayerList = setLayer = Inert()

    def currentLayer(self):
        return None


class QgsFieldComboBox(QtWidgets.QComboBox):
    fieldChanged = pyqtSignal(str)
    setAllowEmptyFieldName = setLayer = Inert()

    def currentField(self):
        return self.currentText()


class QgsCheckableComboBox(QtWidgets.QComboBox):
    checkedItemsChanged = pyqtSignal(list)
    setDefaultText, _checked = Inert(), ()

    def checkedItems(self):
        return list(self._checked)

    def setCheckedItems(self, items):
        self._checked = items
        self.checkedItemsChanged.emit(list(items))


class QgsSpinBox(QtWidgets.QSpinBox):
    setClearValue = Inert()


class QgsDoubleSpinBox(QtWidgets.QDoubleSpinBox):
    setClearValue = Inert()


class QgsFileWidget(QtWidgets.QLineEdit):
    fileChanged = pyqtSignal(str)
    StorageMode = setStorageMode = setFilter = setDialogTitle = Inert()

    def lineEdit(self):
        return self

    def filePath(self):
        return self.text()

    def setFilePath(self, path):
        self.setText(path)


class QgsColorButton(QtWidgets.QToolButton):
    def setColor(self, colour):
        self._colour = colour

    def color(self):
        return self._colour
