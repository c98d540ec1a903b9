"""Every error and warning, by code. Each names the file, the cause and the remedy. Codes are stable."""

from . import cluster, datasets, evaluation, files, inference, models, queues, rasters, reviews, runtime

_AREAS = (files, rasters, models, inference, queues, reviews, datasets, evaluation, cluster, runtime)
MESSAGES: dict[str, str] = {code: text for area in _AREAS for code, text in area.MESSAGES.items()}
