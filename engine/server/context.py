"""What the engine server keeps between requests: open photos with their features, and a cache."""

from __future__ import annotations

import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ..files.file_stamps import file_stamp
from ..options import SegmentOptions
from ..progress import Progress
from ..runtime.garbage_collector import collector_paused
from .cache import SizedCache

if TYPE_CHECKING:
    from ..outlining.outliner import Outliner
    from ..teaching.session import TeachingSession

T = TypeVar("T")

CACHE_BYTES = 256 * 2**20
_OPEN_SESSIONS = 2
"""How many sets of photos stay open. Each has a ``FeatureCache`` with a size limit of its own."""


@dataclass
class OpenPhotos:
    """A teaching session that the server keeps open.

    Attributes:
        key: Identifies the photos, their content, the base model and the options. Start cache keys with it.
        session: The photos and their features.
    """

    key: str
    session: TeachingSession
    _files: ExitStack
    _states: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def state(self, name: str, version: Hashable, create: Callable[[], T]) -> T:
        """Return the one object that a handler keeps under ``name``. It is created anew when ``version`` changes."""
        if name not in self._states or self._states[name][0] != version:
            self._states[name] = version, create()
        return cast("T", self._states[name][1])

    def close(self) -> None:
        """Close the photos' files."""
        self._files.close()


class Context:
    """The server's memory, which every handler receives. A handler of quick requests may only use ``outliner``.

    Attributes:
        cache: Holds views, embeddings and whatever else is costly to compute, up to ``CACHE_BYTES``.
    """

    def __init__(self) -> None:
        self.cache = SizedCache(CACHE_BYTES)
        self._open: OrderedDict[str, OpenPhotos] = OrderedDict()
        self._outliner: tuple[Hashable, Outliner] | None = None
        self._outliner_lock = threading.Lock()

    def outliner(self, queue: Path, moved: Mapping[str, str]) -> Outliner:
        """Return the outliner of a review, and open it if it is another review than the last, or has been rebuilt."""
        from ..outlining.outliner import Outliner

        key: Hashable = queue, file_stamp(queue), tuple(sorted(moved.items()))
        with self._outliner_lock:
            if self._outliner is None or self._outliner[0] != key:
                self._outliner = key, Outliner(queue, moved)
            return self._outliner[1]

    def photos(
        self, paths: Sequence[str], base: str | None, progress: Progress, options: Mapping[str, Any] | None = None
    ) -> OpenPhotos:
        """Return the session on these photos, and open it if it is new or a file has changed.

        Args:
            paths: The photos.
            base: The model to build on, or None.
            progress: Receives the progress of opening, which reads the photos once.
            options: Fields of ``SegmentOptions``, such as the bands. Others are ignored.
        """
        options = SegmentOptions.own(options or {})
        stamps = [file_stamp(path) for path in [*map(Path, paths), *([Path(base, "card.json")] if base else [])]]
        key = json.dumps([list(paths), base, options, stamps], sort_keys=True)
        if key not in self._open:
            with collector_paused():
                from ..teaching.session import open_session
            while len(self._open) >= _OPEN_SESSIONS:
                self._open.popitem(last=False)[1].close()
            files, settings = ExitStack(), SegmentOptions(**options)
            session = files.enter_context(open_session([Path(path) for path in paths], base, settings, progress))
            self._open[key] = OpenPhotos(key, session, files)
        self._open.move_to_end(key)
        return self._open[key]

    def close(self) -> None:
        """Close all photos and empty the cache."""
        while self._open:
            self._open.popitem()[1].close()
        self.cache.clear()
        with self._outliner_lock:
            self._outliner = None
