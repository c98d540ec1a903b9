"""Handlers about the server itself: loading its libraries ahead of time, and reporting or freeing what it holds."""

from __future__ import annotations

import os
from importlib import import_module
from typing import Any

from ...progress import Progress
from ...runtime.garbage_collector import collector_paused
from ..context import Context


def load(context: Context, progress: Progress) -> dict[str, Any]:
    """Import torch and the model libraries, which takes some seconds."""
    with collector_paused():
        import_module("...teaching.session", __package__)
        import_module("...models.smp_network", __package__)
    return {}


def report(context: Context, progress: Progress) -> dict[str, Any]:
    """Return the process id and the size of the cache."""
    return {"pid": os.getpid(), "cached_bytes": context.cache.size}


def release(context: Context, progress: Progress) -> dict[str, Any]:
    """Close the photos and empty the cache. Windows cannot move or replace a file that is open."""
    context.close()
    return {}


HANDLERS = {"load": load, "report": report, "release": release}
