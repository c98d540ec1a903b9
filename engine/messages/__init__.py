"""Every error and warning, by code. Each names the file, the cause and the remedy. Codes are stable."""

from . import (
    carrying,
    cluster,
    datasets,
    evaluation,
    files,
    inference,
    journals,
    layers,
    legends,
    models,
    queues,
    rasters,
    reviews,
    runtime,
    samples,
    teaching,
)

_AREAS = (
    files,
    legends,
    rasters,
    models,
    inference,
    queues,
    reviews,
    journals,
    carrying,
    samples,
    teaching,
    datasets,
    evaluation,
    cluster,
    runtime,
    layers,
)
MESSAGES: dict[str, str] = {code: text for area in _AREAS for code, text in area.MESSAGES.items()}
