"""Where a model's files are: in a folder, in one file, or in a repository of the Hugging Face hub.

QGIS loads this too, to find a model on disk.
"""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.paths import AnyPath, absolute, unreadable
from ..legend import read_json

CARD = "card.json"
WEIGHTS = "model.safetensors"
CONFIG = "config.json"
LIBRARY_WEIGHTS = (WEIGHTS, "pytorch_model.bin")
_HUB_ID = re.compile(r"(?:(?:https://)?(?:huggingface|hf)\.co/)?(\w[\w.-]*/\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)


class ModelSource:
    """A folder. With ``single``, the model is that file in it, and the others are only its neighbours."""

    commit = ""

    def __init__(self, path: Path, single: bool = False) -> None:
        self.path = path
        self.single = path if single else None
        self.name = path.name
        """What a card may say of it, which is nothing of this machine."""
        self.read = [path] if single else []
        """The files that were handed out."""

    def file(self, name: str) -> Path | None:
        path = self._fetch(name)
        if path:
            self.read.append(path)
        return path

    def required(self, name: str) -> Path:
        if path := self.file(name):
            return path
        raise MapTriageError("not_a_model", path=self.path, file=name)

    def json(self, name: str) -> dict[str, Any] | None:
        path = self.file(name)
        return read_json(path) if path else None

    def is_ours(self) -> bool:
        """A folder that holds no model at all counts too, so that it is said to lack a card."""
        return not self.single and (bool(self._fetch(CARD)) or not self._fetch(CONFIG))

    def _fetch(self, name: str) -> Path | None:
        path = (self.path.parent if self.single else self.path) / name
        try:
            return path if path.is_file() else None
        except OSError as error:
            raise unreadable(path, error) from error


class HubSource(ModelSource):
    """Files come into the hub's cache as they are asked for, all from the commit that the first came from."""

    def __init__(self, repository: str, revision: str) -> None:
        super().__init__(Path(f"{repository}@{revision}"))
        self.name, self._revision = repository, revision

    def is_ours(self) -> bool:
        return not self._fetch(CONFIG)

    def _fetch(self, name: str) -> Path | None:
        import huggingface_hub as hub
        from huggingface_hub import errors

        revision = self.commit or self._revision
        try:
            known = hub.try_to_load_from_cache(self.name, name, revision=revision)
            absent = known is not None and not isinstance(known, str)
            if absent and self.commit:
                return None
            path = Path(hub.hf_hub_download(self.name, name, revision=revision))
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # The client passes on those of its HTTP library too.
            # A cache that another program filled has no record of the files that the repository lacks.
            if isinstance(error, errors.LocalEntryNotFoundError) and (
                absent or (self.commit and hub.is_offline_mode())
            ):
                return None
            cause = re.sub(r"\s*\(Request ID.*?\)", "", str(error).strip()).split("\n")[0].split(". ")[0].rstrip(".")
            raise MapTriageError("hub_download", name=f"{self.name}@{self._revision}", cause=cause) from error
        self.commit = path.parent.name
        return path


def locate_model(given: AnyPath, revision: str = "") -> ModelSource:
    """A path that exists is never taken for a hub id, and without a revision the hub is never asked."""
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


def _lone_model(folder: Path) -> Path | None:
    """The ONNX file or the study's checkpoint that a folder without a card or a configuration stands for."""
    if any((folder / name).exists() for name in (CARD, CONFIG)):
        return None
    found = [path for path in folder.iterdir() if path.suffix.lower() == ".onnx" or path.name == "best.pt"]
    return found[0] if len(found) == 1 else None


def _local(path: Path) -> ModelSource:
    if path.is_dir():
        lone = _lone_model(path)
        return ModelSource(lone or path, single=bool(lone))
    described = (path.with_name(CARD).exists() and path.name in (WEIGHTS, "model.onnx")) or (
        path.with_name(CONFIG).exists() and path.name in LIBRARY_WEIGHTS
    )
    return ModelSource(path.parent) if described or path.name in (CARD, CONFIG) else ModelSource(path, single=True)
