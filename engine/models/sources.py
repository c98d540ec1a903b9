"""Finding a model's files in a folder, in a single file or in a repository of the Hugging Face hub.

QGIS loads this too, to find a model on disk.
"""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.paths import AnyPath, absolute, unreadable
from ..legend import Legend, read_json

CARD = "card.json"
WEIGHTS = "model.safetensors"
CONFIG = "config.json"
LIBRARY_WEIGHTS = (WEIGHTS, "pytorch_model.bin")
_HUB_ID = re.compile(r"(?:(?:https://)?(?:huggingface|hf)\.co/)?(\w[\w.-]*/\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)


class ModelSource:
    """The files of a model in a local folder.

    With ``single``, ``path`` is the model's one file, and other files are looked up in the same folder.
    """

    commit = ""

    def __init__(self, path: Path, single: bool = False) -> None:
        self.path = path
        self.single = path if single else None
        self.name = path.name
        """The name to record in a card. Unlike the path, it reveals nothing about this machine."""
        self.read = [path] if single else []
        """The files that were asked for and found, which a job must not overwrite."""

    def file(self, name: str) -> Path | None:
        """Return the path of the file ``name`` and record it in ``read``, or return None if there is no such file."""
        path = self._fetch(name)
        if path:
            self.read.append(path)
        return path

    def required(self, name: str) -> Path:
        """Return the path of the file ``name``, or raise ``MapTriageError`` if it is missing."""
        if path := self.file(name):
            return path
        raise MapTriageError("not_a_model", path=self.path, file=name)

    def json(self, name: str) -> dict[str, Any] | None:
        """Return the content of the JSON file ``name``, or None if there is no such file."""
        path = self.file(name)
        return read_json(path) if path else None

    def is_maptriage_model(self) -> bool:
        """Return whether the source is a MapTriage model folder, and not another library's model.

        A folder without any model counts too, so that the user is told that its card is missing.
        """
        return not self.single and (bool(self._fetch(CARD)) or not self._fetch(CONFIG))

    def _fetch(self, name: str) -> Path | None:
        path = (self.path.parent if self.single else self.path) / name
        try:
            return path if path.is_file() else None
        except OSError as error:
            raise unreadable(path, error) from error


class HubSource(ModelSource):
    """The files of a model in a repository of the Hugging Face hub.

    Each file is downloaded into the hub's cache when it is asked for. All come from the same commit as the first.
    """

    def __init__(self, repository: str, revision: str) -> None:
        super().__init__(Path(f"{repository}@{revision}"))
        self.name, self._revision = repository, revision

    def is_maptriage_model(self) -> bool:
        return not self._fetch(CONFIG)

    def _fetch(self, name: str) -> Path | None:
        import huggingface_hub as hub
        from huggingface_hub import errors

        revision = self.commit or self._revision
        try:
            cached = hub.try_to_load_from_cache(self.name, name, revision=revision)
            absent = cached is not None and not isinstance(cached, str)
            if absent and self.commit:
                return None
            path = Path(hub.hf_hub_download(self.name, name, revision=revision))
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # The hub's client also raises the errors of its HTTP library.
            # A cache that another program filled has no record of the files that the repository lacks.
            if isinstance(error, errors.LocalEntryNotFoundError) and (
                absent or (self.commit and hub.is_offline_mode())
            ):
                return None
            cause = re.sub(r"\s*\(Request ID.*?\)", "", str(error).strip()).split("\n")[0].split(". ")[0].rstrip(".")
            raise MapTriageError("hub_download", name=f"{self.name}@{self._revision}", cause=cause) from error
        self.commit = path.parent.name
        return path


def model_legend(folder: str) -> Legend:
    """Return the legend in the card of a model folder, or raise ``MapTriageError``."""
    card = Path(folder, CARD)
    if not card.is_file():
        raise MapTriageError("not_a_model", path=folder, file=CARD)
    try:
        return Legend.from_json(read_json(card)["legend"], card)
    except (KeyError, TypeError, AttributeError) as error:
        raise MapTriageError("bad_json", path=card, cause="it holds no legend") from error


def locate_model(given: AnyPath, revision: str = "") -> ModelSource:
    """Return the source of the model that a path or a hub id (``org/name@revision``) names.

    A path that exists is never taken for a hub id. A hub id needs a revision, either after its ``@`` or in
    ``revision``, and the hub is never contacted without one.
    """
    path = absolute(given)
    if not os.path.lexists(path) and (match := _HUB_ID.fullmatch(os.fspath(given).strip().replace(os.sep, "/"))):
        revisions = {match[2], revision.strip()} - {None, ""}
        if len(revisions) == 1:
            return HubSource(match[1], revisions.pop())
        if revisions or not os.path.lexists(path.parent):
            raise MapTriageError("hub_revision", name=match[0], example=f"{match[1]}@main")
    try:
        path.stat()
        return _local(path)
    except OSError as error:
        raise unreadable(path, error) from error


def _single_model_file(folder: Path) -> Path | None:
    """Return the one ONNX file or ``best.pt`` checkpoint in a folder that has no card and no ``config.json``."""
    if any((folder / name).exists() for name in (CARD, CONFIG)):
        return None
    found = [path for path in folder.iterdir() if path.suffix.lower() == ".onnx" or path.name == "best.pt"]
    return found[0] if len(found) == 1 else None


def _local(path: Path) -> ModelSource:
    """Return the source for a local path. A file that is part of a model's folder selects the whole folder."""
    if path.is_dir():
        model_file = _single_model_file(path)
        return ModelSource(model_file or path, single=bool(model_file))
    belongs_to_folder = (path.with_name(CARD).exists() and path.name in (WEIGHTS, "model.onnx")) or (
        path.with_name(CONFIG).exists() and path.name in LIBRARY_WEIGHTS
    )
    return (
        ModelSource(path.parent) if belongs_to_folder or path.name in (CARD, CONFIG) else ModelSource(path, single=True)
    )
