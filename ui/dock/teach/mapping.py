"""The steps of "Map everything and review"."""

from __future__ import annotations

from ....engine.files.atomic import unused_folder
from ....engine.teaching.sample_document import SampleDocument
from ...setup.engine import job
from ...setup.server import EngineServer
from ...tasks import Step


def mapping_steps(server: EngineServer, document: SampleDocument) -> list[Step]:
    """Return the steps that save the taught model, and then map the photos and build their queue in a new folder.

    The engine server saves the model, since it holds the very classifier that made the preview.

    Raises:
        MapTriageError: There is no engine.
    """
    folder = unused_folder(document.path.parent, "map")
    model = folder / "model"
    # The model has the pixel size of the preview.
    options = {name: value for name, value in document.options.items() if name != "resolution"}
    return [
        server.step("teach.save", {"document": document.to_request(), "out": model}),
        job("run", {**options, "images": document.photos, "out": folder, "model": model}),
    ]
