"""Finding the model that made a map, of which the map records only a digest."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from ..errors import MapTriageError
from ..models.save_load import CARD, STARTER, load_model
from ..progress import Progress

_MOST_TRIED = 20


def find_model(model_hash: str, queue: Path, progress: Progress) -> Path:
    """Return the folder of the model with this digest: the starter, or one in or beside the queue's folder.

    Raises:
        MapTriageError: No such model is there.
    """
    cards: list[Path] = []
    for folder in queue.parents[:2]:
        with suppress(OSError):
            cards += sorted(folder.glob(f"*/{CARD}"), key=lambda path: -path.stat().st_mtime)
    for folder in progress.over([STARTER, *(card.parent for card in cards[:_MOST_TRIED])]):
        with suppress(MapTriageError):
            if load_model(folder).hash == model_hash:
                return folder
    raise MapTriageError("remap_model_missing", path=queue)
