"""The dialog that installs, repairs and removes the engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import processing
from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QFontDatabase
from qgis.PyQt.QtWidgets import (
    QApplication,
    QDialog,
    QGridLayout,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from ...engine.errors import MapTriageError
from ...engine.runtime.engine_dir import REQUIREMENTS, EngineRecord
from ...engine.runtime.installer import Installer
from ...engine.runtime.interpreter import named_python
from ...engine.runtime.torch_builds import BUILDS, builds_to_try
from ...engine.runtime.vc_runtime import runtime_to_copy
from ..engine_strings import build_names, labels, message_text
from ..i18n import tr
from ..tasks import EngineTask, Step
from ..widgets.basic import button, column, combo, label, number, row, tip
from ..widgets.job_bar import JobBar
from ..widgets.message_bar import MessageBar
from .engine import diagnostics, engine_dir, engine_python, setting_up

_LOG_LINES = 5000


class SetupDialog(QDialog):
    """The engine's set-up dialog. Closing it only hides it, and a running job continues.

    The signal ``ready`` is emitted when a new engine has passed its self-test.
    """

    ready = pyqtSignal()
    _logged = pyqtSignal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, windowTitle=tr("MapTriage Engine"), objectName="maptriage_setup")
        self.state, self.message_bar, self.jobs, self.explanation = label(bold=True), MessageBar(), JobBar(), label()
        sources = [
            (tr("Download it"), "download"),
            (tr("Install it from an offline bundle"), "bundle"),
            (tr("Install it from a folder of wheels, without internet"), "wheels"),
            (tr("Use a Python that has its packages already"), "existing"),
        ]
        self.source = combo(sources, tr("Where the engine comes from."))
        self.build = combo(zip(build_names(), BUILDS), tr("CUDA needs an NVIDIA GPU and its driver."))
        self.python = tip(QgsFileWidget(), tr("A Python 3.11 or newer, or the folder of its environment."))
        self.wheels = tip(QgsFileWidget(), tr("A folder that pip download has filled."))
        self.wheels.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.bundle = tip(QgsFileWidget(), tr("One file that holds a Python, the packages and the models."))
        self.bundle.setFilter("ZIP (*.zip)")
        self.mirror = tip(QLineEdit(), tr("The address of your office's package index, as for pip's --index-url."))
        self.mirror.setPlaceholderText(tr("The index that pip uses"))
        self.channel = tip(QLineEdit(), tr("conda-forge, or the address of your office's mirror of it."))
        self.channel.setPlaceholderText(tr("Not needed if QGIS or this computer has Python 3.11"))
        self.log = QPlainTextEdit(readOnly=True, maximumBlockCount=_LOG_LINES, placeholderText=tr("Log"))
        self.log.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.install = button(
            "", tr("The present engine stays until the new one has passed its self-test."), self._install
        )
        self.remove = button(tr("Remove"), tr("Delete the engine and its downloads. Reviews stay."), self._remove)
        self.diagnose = button(
            tr("Copy diagnostics"), tr("Test the engine, and copy the versions and the device."), self._diagnose
        )
        self.make_bundle = button(
            tr("Make a bundle…"),
            tr("Make one file that installs the engine on computers with no network. It needs the engine here."),
            lambda: processing.execAlgorithmDialog("maptriage:bundle"),
        )
        self.explanation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # A form layout would leave a gap for each hidden row.
        form, self._choices = QGridLayout(), QWidget()
        form.setContentsMargins(0, 4, 0, 0)
        form.setColumnStretch(1, 1)
        self._sources_of: dict[QWidget, tuple[str, ...]] = {}
        for text, field, shown_for in (
            (tr("Engine"), self.source, tuple(source for _, source in sources)),
            (tr("Build of torch"), self.build, ("download",)),
            (tr("Python"), self.python, ("download", "wheels", "existing")),
            (labels()["mirror"], self.mirror, ("download",)),
            (labels()["channel"], self.channel, ("download",)),
            (tr("Offline bundle"), self.bundle, ("bundle",)),
            (tr("Folder of wheels"), self.wheels, ("wheels",)),
        ):
            line, name = form.rowCount(), QLabel(text)
            name.setBuddy(field)
            for place, widget in enumerate((name, field)):
                form.addWidget(widget, line, place)
                self._sources_of[widget] = shown_for
        self._choices.setLayout(form)
        introduction = tr(
            "Mapping a photo and exporting a review need the engine. It runs in a Python of its own, so QGIS's is not "
            "changed. Reviewing a queue works without it."
        )
        close = button(tr("Close"), tr("A set-up that is under way goes on."), self.hide)
        buttons = row(self.diagnose, self.make_bundle, self.remove, None, self.install, close)
        layout = column(self.state, label(introduction), self._choices, self.explanation, self.message_bar, self.jobs)
        layout.addWidget(self.log, 1)
        layout.addLayout(buttons)
        layout.setContentsMargins(10, 10, 10, 10)
        layout.setSpacing(8)
        self.setLayout(layout)
        self.install.setDefault(True)
        self.resize(self.fontMetrics().horizontalAdvance("0") * 84, self.fontMetrics().height() * 34)
        if record := engine_dir().record():
            self._restore(record)
        self._logged.connect(self.log.appendPlainText)
        changes = (self.source.currentIndexChanged, self.build.currentIndexChanged, self.python.fileChanged)
        for signal in (*changes, self.channel.editingFinished, self.jobs.busy):
            signal.connect(self._refresh)
        self._refresh()

    def present(self) -> None:
        """Refresh the dialog, and bring it to the front."""
        self._refresh()
        self.show()
        self.raise_()
        self.activateWindow()

    def _restore(self, record: EngineRecord) -> None:
        """Fill in the choices that the engine was set up with, so that a repair repeats them."""
        source = "bundle" if record.bundle else "wheels" if record.wheels else "download" if record.pins else "existing"
        self.source.setCurrentIndex(self.source.findData(source))
        self.build.setCurrentIndex(0 if record.bundle else max(0, self.build.findData(record.build)))
        self.python.setFilePath(record.base if record.pins else record.python)
        self.wheels.setFilePath(record.wheels)
        self.bundle.setFilePath(record.bundle)
        self.mirror.setText(record.mirror)
        self.channel.setText(record.channel)

    def _refresh(self, *_: object) -> None:
        source, record, idle = self.source.currentData(), engine_dir().record(), self.jobs.task is None
        for field, sources in self._sources_of.items():
            field.setVisible(source in sources)
        anyone = tr("Any that is installed, or QGIS's own")
        self.python.lineEdit().setPlaceholderText("" if source == "existing" else anyone)
        try:
            state, has_engine = tr("The engine's Python is {path}").format(path=engine_python()), True
        except MapTriageError:
            state, has_engine = tr("The engine is not set up yet."), False
        if record and record.outdated:
            state = tr("The engine was set up for another version of MapTriage. Update it.")
        self.state.setText(state.replace("/", "/\u200b").replace("\\", "\\\u200b"))
        self.explanation.setText(self._explain(source))
        again = tr("Update") if record and record.outdated else tr("Repair")
        self.install.setText(
            tr("Test and use") if source == "existing" else again if record and record.pins else tr("Install")
        )
        for widget in (self._choices, self.install, self.diagnose):
            widget.setEnabled(idle)
        self.remove.setEnabled(idle and (record is not None or engine_dir().has_downloads()))
        self.make_bundle.setEnabled(idle and has_engine)

    def _explain(self, source: str) -> str:
        """Describe what installing from ``source`` needs or downloads."""
        if source == "existing":
            return tr("Nothing is installed. That Python needs the packages in {path}").format(path=REQUIREMENTS)
        if source == "bundle":
            return tr(
                "Nothing is downloaded. Make the bundle on a connected computer, with “Make a bundle…”. It holds "
                "programs, so install only one from a person whom you trust."
            )
        if source == "wheels":
            text = tr("Fill the folder on a connected computer with the same system and Python version: {command}")
            return text.format(command=f'python -m pip download -r "{REQUIREMENTS}"')
        try:
            best, *others = builds_to_try(self.build.currentData())
            if not self.channel.text().strip():
                runtime_to_copy(named_python(self.python.filePath()))
        except MapTriageError as error:
            return message_text(error.code, error.params)
        text = (
            tr("The build with CUDA: about {download} GB to download, and {disk} GB on disk.")
            if best.cuda
            else tr("The build for the CPU: about {download} GB to download, and {disk} GB on disk.")
        )
        text = text.format(download=number(best.download, 1), disk=number(best.on_disk, 1))
        if others and others[0].download > best.download:
            more = tr("If PyTorch's own index cannot be reached, the download is about {download} GB.")
            text += " " + more.format(download=number(others[0].download, 1))
        return text

    def _start(self, title: str, step: Step, then: Callable[[Any], None]) -> None:
        def ended(task: EngineTask) -> None:
            if task.error:
                self.message_bar.post("result", task.error)
            elif task.complete:
                then(task.results[0])
            else:
                self.message_bar.post("result", tr("Cancelled. The engine is as it was."), warning=False)

        self.message_bar.withdraw_all()
        self.jobs.start(title, [step], ended, self._warn)

    def _warn(self, text: str) -> None:
        self.message_bar.post(text, text)

    def _install(self) -> None:
        source, build, python = self.source.currentData(), self.build.currentData(), self.python.filePath()
        wheels, bundle = (field.filePath().strip().strip('"') for field in (self.wheels, self.bundle))
        if (source == "wheels" and not wheels) or (source == "bundle" and not bundle):
            missing = tr("Choose the folder of wheels.") if source == "wheels" else tr("Choose the offline bundle.")
            self.message_bar.post("result", missing)
            return
        log = self._logged.emit
        if source == "existing":
            step = setting_up(Installer.use, log, python)
        elif source == "bundle":
            step = setting_up(Installer.install_bundle, log, bundle)
        elif source == "wheels":
            step = setting_up(Installer.install, log, build, python, wheels)
        else:
            step = setting_up(Installer.install, log, build, python, "", self.mirror.text(), self.channel.text())
        self.log.clear()
        self._start(tr("Setting up the engine"), step, self._installed)

    def _installed(self, result: dict[str, Any]) -> None:
        device = tr("the processor") if result["device"] == "cpu" else result["cuda"]
        text = tr("The engine has passed its self-test, on {device}.").format(device=device)
        self.message_bar.post("result", text, warning=False)
        self.ready.emit()

    def _remove(self) -> None:
        question = tr("Remove the engine? Models, maps and reviews stay, and so does a Python of your own.")
        if QMessageBox.question(self, self.windowTitle(), question) == QMessageBox.StandardButton.Yes:
            place = engine_dir()
            self._start(tr("Removing the engine"), lambda _: place.remove(), lambda _: self.log.clear())

    def _diagnose(self) -> None:
        self._start(tr("Testing the engine"), diagnostics, self._diagnosed)

    def _diagnosed(self, report: str) -> None:
        QApplication.clipboard().setText(report)
        self.log.appendPlainText(report)
        self.message_bar.post("result", tr("The diagnostics are on the clipboard."), warning=False)
