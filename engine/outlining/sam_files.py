"""Finding SAM's files on this machine, and downloading them once the user has agreed."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import Cancelled, MapTriageError
from ..files.paths import absolute
from ..models.sources import CONFIG, WEIGHTS
from ..progress import Progress

VARIABLE = "MAPTRIAGE_SAM"
REPOSITORY, MEGABYTES = "facebook/sam2.1-hiera-tiny", 156
REVISION = "de431c4043854a71d8101e17995dfe596bf101a5"  # pragma: allowlist secret
_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)


@dataclass(frozen=True)
class SamSource:
    """Where SAM comes from.

    Attributes:
        name: A folder, or a repository of the Hugging Face hub.
        revision: The repository's revision, or "" for a folder.
        named: Whether the user has named it in ``MAPTRIAGE_SAM``, which counts as consent to its download.
    """

    name: str
    revision: str
    named: bool

    @classmethod
    def chosen(cls) -> SamSource | None:
        """Return the source that ``MAPTRIAGE_SAM`` names, or else the default. The value ``off`` gives None."""
        text = os.environ.get(VARIABLE, "").strip().strip('"')
        if not text or text.casefold() == "off":
            return None if text else cls(REPOSITORY, REVISION, named=False)
        path = absolute(text)
        if not os.path.lexists(path) and (match := _HUB_ID.fullmatch(text)):
            return cls(match[1], match[2] or (REVISION if match[1] == REPOSITORY else "main"), named=True)
        return cls(str(path.parent if path.name in (CONFIG, WEIGHTS) else path), "", named=True)

    def folder(self) -> Path | None:
        """Return the folder with the model's files, or None if they have not been downloaded. It uses no network.

        Raises:
            MapTriageError: The source is a folder that lacks one of the files.
        """
        if not self.revision:
            for name in (CONFIG, WEIGHTS):
                if not os.path.isfile(Path(self.name, name)):  # noqa: PTH113
                    raise MapTriageError("sam_unusable", name=self.name, cause=f"there is no {name}")
            return Path(self.name)
        import huggingface_hub as hub

        try:
            files = [hub.try_to_load_from_cache(self.name, name, revision=self.revision) for name in (CONFIG, WEIGHTS)]
        except (OSError, ValueError) as error:
            raise MapTriageError("sam_unusable", name=self.name, cause=error) from error
        return Path(str(files[0])).parent if all(isinstance(file, str) for file in files) else None

    def download(self, progress: Progress) -> Path:
        """Return the model's folder, after downloading it into the hub's cache if it is not there yet.

        Raises:
            MapTriageError: The download fails. A file that is incomplete is not kept.
        """
        if folder := self.folder():
            return folder
        import huggingface_hub as hub

        revision, progress = self.revision, progress.part(0, 1, "Downloading SAM")
        try:
            for name, part in ((CONFIG, progress.part(0, 0)), (WEIGHTS, progress)):
                part.report(0)
                bar = _progress_bar(part)
                folder = Path(hub.hf_hub_download(self.name, name, revision=revision, tqdm_class=bar)).parent
                revision = folder.name
        except Cancelled:
            raise
        except Exception as error:  # The hub's client also raises the errors of its HTTP library.
            cause = re.split(r"\n|\. | \(Request ID", str(error).strip())[0].rstrip(".") or type(error).__name__
            raise MapTriageError("sam_download", name=self.name, cause=cause) from error
        return Path(folder or "")


def _progress_bar(progress: Progress) -> Any:
    """Return a class of progress bar for the hub's client that draws nothing, and reports to ``progress``."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.report(min(1.0, self.n / self.total) if self.total else 0)

    return Bar
