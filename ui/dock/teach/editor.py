"""Changing the classes and samples on the user's behalf, saving each change and saying what it did."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog

from ....engine.errors import MapTriageError
from ....engine.files.atomic import unused_folder
from ....engine.legend import Legend
from ....engine.teaching.sample_document import SampleDocument
from ....engine.teaching.sample_set import Points, SampleSet
from ...i18n import tr
from ...widgets.message_bar import MessageBar
from ..open_review_form import remember_samples

EDIT, SAVING = "teach_edit", "teach_saving"
"""The topics of the messages about the last change and about saving."""


class SampleEditor(QObject):
    """Applies the user's changes to a document.

    Attributes:
        chosen: The index of the class that new samples get.
        changed: A signal that the classes or the samples have changed.
    """

    changed = pyqtSignal()

    def __init__(self, document: SampleDocument, messages: MessageBar) -> None:
        super().__init__()
        self.document, self._messages = document, messages
        self.chosen = 0

    @property
    def current(self) -> SampleSet:
        """The classes and samples."""
        return self.document.current

    def add_class(self, name: str) -> bool:
        """Add a class, and return whether its name was accepted. It is chosen once teaching is under way."""
        try:
            changed = self.current.add_class(name)
        except MapTriageError as error:
            self._messages.post(EDIT, error)
            return False
        if changed.samples or changed.base:
            self.chosen = len(changed.classes) - 1
        self._change(changed)
        return True

    def edit_class(self, index: int, name: str, code: int, colour: str) -> None:
        """Change a class, or raise ``MapTriageError``."""
        self._change(self.current.edit_class(index, name, code, colour))

    def remove_class(self, index: int) -> None:
        """Remove a class and its samples, and offer to undo that."""
        text = tr("{name} is removed, with its samples.").format(name=self.current.classes[index].name)
        self.chosen -= index < self.chosen
        self._change(self.current.remove_class(index), text)

    def take_classes(self, legend: Legend, base: str | None) -> None:
        """Take the classes of a legend, and build on the model ``base`` if it is given."""
        try:
            self._change(replace(self.current.take_classes(legend), base=base or self.current.base))
        except MapTriageError as error:
            self._messages.post(EDIT, error)

    def drop_base(self) -> None:
        """Stop building on a model. Its classes stay."""
        self._change(replace(self.current, base=None))

    def add_sample(self, points: Points | None, replacing: int | None = None) -> None:
        """Add a sample of the chosen class. None stands for one outside the photos.

        ``replacing`` is the position of an earlier click on the same spot, which gives way to this one.
        """
        current = self.current
        if not current.classes:
            self._messages.post(EDIT, tr("Add a class first, and then click on it in the photo."))
        elif points is None:
            self._messages.post(EDIT, tr("That is outside the photo, so no sample was made."))
        elif replacing is None:
            self._change(current.add_sample(self.chosen, points))
        elif (old := current.samples[replacing].name) != (new := current.classes[self.chosen].name):
            text = tr("The sample there was {old}, and is now {new}.").format(old=old, new=new)
            self._change(current.remove_samples(replacing).add_sample(self.chosen, points), text)

    def remove_samples(self, *positions: int) -> None:
        """Delete the samples at these positions."""
        self._change(self.current.remove_samples(*positions))

    def undo(self) -> None:
        """Take back the last change."""
        self.document.undo()
        self._commit()

    def redo(self) -> None:
        """Make the change again that was taken back last."""
        self.document.redo()
        self._commit()

    def save(self) -> bool:
        """Save the document, and return whether that worked. If not, its changes are kept and the user is told."""
        try:
            notice = self.document.save()
        except MapTriageError as error:
            self._messages.post(SAVING, error, (tr("Save elsewhere…"), self._ask_where_to_save))
            return False
        self._messages.withdraw(SAVING)
        if notice:
            self._messages.post("teach_conflict", notice)
        return True

    def save_in(self, parent_folder: Path) -> bool:
        """Go on in a new folder inside ``parent_folder``, and return whether the document is saved there."""
        self.document.path = unused_folder(parent_folder, self.document.path.parent.name) / self.document.path.name
        if saved := self.save():
            text = tr("Your samples are now in {path}.").format(path=self.document.path)
            # Later, since the dock clears its messages when the page closes.
            post = partial(self._messages.post, "samples_moved", text, warning=False)
            QTimer(self._messages, singleShot=True, timeout=post).start(0)
            remember_samples(self.document.path)
        return saved

    def _ask_where_to_save(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._messages, tr("Save the samples into")):
            self.save_in(Path(folder))

    def _change(self, changed: SampleSet, undoable_notice: str = "") -> None:
        self.document.change(changed)
        self._commit()
        if undoable_notice:
            self._messages.post(EDIT, undoable_notice, (tr("Undo"), self.undo), warning=False)

    def _commit(self) -> None:
        self.chosen = max(0, min(self.chosen, len(self.current.classes) - 1))
        self._messages.withdraw(EDIT)
        # The engine starts on the new map while the file is written.
        try:
            self.changed.emit()
        finally:
            if self.document.unsaved:
                self.save()
