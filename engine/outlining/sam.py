"""The one SAM of a process, with its recent encodings. torch is imported only when SAM is first needed."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import MapTriageError
from ..files.file_stamps import file_stamp
from ..models.sources import CONFIG, WEIGHTS
from ..options import SegmentOptions
from ..progress import Progress
from ..runtime.garbage_collector import collector_paused
from .picture import Picture
from .sam_files import MEGABYTES, REPOSITORY, SamSource

if TYPE_CHECKING:
    from .sam_network import Encoding, SamNetwork

_ENCODINGS, _UNFINISHED = 24, 3
"""How many encodings are kept, at up to 10 MB each, and how many of them may be unfinished, at up to 60 MB."""


class Sam:
    """Loads SAM and keeps its encodings. One thread at a time loads or encodes, while any other may decode."""

    def __init__(self) -> None:
        self._network: SamNetwork | None = None
        self._version: Hashable = None
        self._failure: MapTriageError | None = None
        self._is_known = False
        self._encodings: OrderedDict[str, Encoding] = OrderedDict()
        self._working = threading.RLock()

    @property
    def may_help(self) -> bool:
        """False if the last ``load`` found that there is no SAM to use."""
        return self._network is not None or not (self._is_known or SamSource.chosen() is None)

    def status(self) -> dict[str, Any]:
        """Return ``sam``, which is installed, missing, named or failed, with a ``name``, ``megabytes`` and a ``cause``.

        A SAM that is ``named`` is not downloaded yet, but has the user's consent. One that is turned off has failed.
        """
        source, state, cause = SamSource.chosen(), "failed", str(MapTriageError("sam_off"))
        try:
            if source and (folder := source.folder()):
                if self._failure and self._version == _version(source, folder):
                    raise self._failure
                state, cause = "installed", ""
            elif source:
                state, cause = "named" if source.named else "missing", ""
        except MapTriageError as error:
            cause = str(error)
        return {"sam": state, "name": source.name if source else REPOSITORY, "megabytes": MEGABYTES, "cause": cause}

    def load(self, progress: Progress, download: bool = True) -> bool:
        """Load SAM if it is installed, and return whether it can be used. A SAM that fails gives one warning.

        With ``download``, a SAM that ``MAPTRIAGE_SAM`` names is downloaded first.
        """
        with self._working:
            source = SamSource.chosen()
            version: Hashable = source
            try:
                folder = source.folder() if source else None
                has_failed = self._failure and self._version == source
                if source and source.named and download and not (folder or has_failed):
                    folder = source.download(progress)
                version = _version(source, folder) if folder else source
                if version != self._version:
                    self._is_known = False
                    self._forget(version, None)
                    self._network = _open(folder, progress) if folder else None
            except MapTriageError as error:
                if not (self._failure and self._version == version):
                    progress.warn(error)
                self._forget(version, error)
            self._is_known = True
            return self._network is not None

    def encode(self, picture: Picture, progress: Progress) -> None:
        """Encode a picture if SAM is loaded. After a cancellation, the next call goes on where this one stopped."""
        with self._working:
            if self._network is None:
                return
            encoding = self._encodings.get(picture.digest) or self._network.start(picture.rgb)
            self._encodings[picture.digest] = encoding
            self._encodings.move_to_end(picture.digest)
            unfinished = [digest for digest, each in self._encodings.items() if each.features is None]
            for digest in {*unfinished[:-_UNFINISHED], *list(self._encodings)[:-_ENCODINGS]}:
                del self._encodings[digest]
            try:
                encoding.complete(progress)
            except (MemoryError, RuntimeError) as error:
                cause = str(error).strip().partition("\n")[0] or type(error).__name__
                self._forget(self._version, MapTriageError("sam_unusable", name=self.status()["name"], cause=cause))
                progress.warn(self._failure or MapTriageError("out_of_memory"))

    def masks(
        self, picture: Picture, points: np.ndarray, labels: np.ndarray, box: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """Return what ``SamNetwork.decode`` does for places in a picture's pixels, or None if it is not encoded yet."""
        network, encoding, side = self._network, self._encodings.get(picture.digest), picture.frame.side
        if not (network and encoding and encoding.features):
            return None
        return network.decode(encoding.features, points / side, labels, None if box is None else box / side, side)

    def _forget(self, version: Hashable, failure: MapTriageError | None) -> None:
        self._network, self._version, self._failure = None, version, failure
        self._encodings.clear()


def _version(source: SamSource | None, folder: Path) -> Hashable:
    return source, file_stamp(folder / CONFIG), file_stamp(folder / WEIGHTS)


def _open(folder: Path, progress: Progress) -> SamNetwork:
    try:
        with collector_paused():
            from ..inference.devices import Device
            from .sam_network import SamNetwork
    except ImportError as error:
        raise MapTriageError("sam_unusable", name=folder, cause=error) from error
    return SamNetwork(folder, Device.choose(SegmentOptions(), progress))


SHARED = Sam()
"""The process's SAM. Encodings are found by their pictures' content, so all queues on a photo share them."""
