"""Reaching a scheduler, in bounded time whatever is at the address."""

from __future__ import annotations

import asyncio
import logging
import re
from collections.abc import Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from typing import Any

import distributed

from ..errors import MapTriageError
from ..progress import Progress
from .connection import Connection
from .executor import cause_of

CONNECT_SECONDS = 10
_ADDRESS = re.compile(r"((tcp|tls|ucxx?|wss?)://)?(\[[\da-fA-F:.]+\]|[\w.-]+):(?P<port>\d{1,5})")
_dask: Any = distributed
"""Its clients have no annotations."""


@contextmanager
def connect_to_scheduler(text: str, progress: Progress) -> Iterator[Connection]:
    address = text.strip().rstrip("/")
    if not (parts := _ADDRESS.fullmatch(address)) or not 0 < int(parts["port"]) < 2**16:
        raise MapTriageError("bad_scheduler", value=text)
    with _unlogged():
        # In a thread, since the caller's may have an event loop of its own.
        pool = futures.ThreadPoolExecutor(1)
        knock = pool.submit(asyncio.run, _kind_at(address))
        pool.shutdown(wait=False)
        while not futures.wait([knock], 0.1).done:
            progress.report(0)
        try:
            if (kind := knock.result()) != "Scheduler":
                raise ConnectionError(f"this is a {kind}")
            client = _dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False, name="maptriage")
        except Exception as error:
            cause = cause_of(error.__cause__ or error)
            raise MapTriageError("scheduler_unreachable", address=address, cause=cause) from error
        connection = Connection(client, address)
        try:
            yield connection
        finally:
            connection.closed.set()
            with suppress(Exception):
                client.close(timeout=CONNECT_SECONDS)


async def _kind_at(address: str) -> str:
    """A client would wait for ever on a port that accepts it and says nothing, such as the dashboard's."""
    security = _dask.Security().get_connection_args("client")
    async with _dask.rpc(address, timeout=CONNECT_SECONDS / 2, connection_args=security) as peer:
        try:
            return str((await asyncio.wait_for(peer.identity(), CONNECT_SECONDS))["type"])
        except TimeoutError:
            raise TimeoutError("the port is open, but silent") from None


@contextmanager
def _unlogged() -> Iterator[None]:
    """Dask logs a traceback for each lost connection. Here those become one message."""
    loggers = {logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))}
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)
