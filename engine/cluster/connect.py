"""Connecting to a Dask scheduler, with a time limit whatever is listening at the address."""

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
"""The module as ``Any``, because Dask's client has no type annotations."""


@contextmanager
def connect_to_scheduler(text: str, progress: Progress) -> Iterator[Connection]:
    """Open a connection to the scheduler at the address ``text``, and close it when the block ends.

    Raises:
        MapTriageError: ``bad_scheduler`` if the address is malformed, ``scheduler_unreachable`` if none answers.
        Cancelled: If ``progress`` asks to stop during the wait.
    """
    address = text.strip().rstrip("/")
    if not (parts := _ADDRESS.fullmatch(address)) or not 0 < int(parts["port"]) < 2**16:
        raise MapTriageError("bad_scheduler", value=text)
    with _dask_logs_silenced():
        # In a thread, since the caller's may have an event loop of its own.
        pool = futures.ThreadPoolExecutor(1)
        identity = pool.submit(asyncio.run, _server_type(address))
        pool.shutdown(wait=False)
        while not futures.wait([identity], 0.1).done:
            progress.report(0)
        try:
            if (server_type := identity.result()) != "Scheduler":
                raise ConnectionError(f"this is a {server_type}")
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


async def _server_type(address: str) -> str:
    """Ask the Dask server at ``address`` what it is, such as "Scheduler" or "Worker".

    A Dask client would wait for ever on a port that accepts it and says nothing, such as the dashboard's.
    """
    security = _dask.Security().get_connection_args("client")
    async with _dask.rpc(address, timeout=CONNECT_SECONDS / 2, connection_args=security) as peer:
        try:
            return str((await asyncio.wait_for(peer.identity(), CONNECT_SECONDS))["type"])
        except TimeoutError:
            raise TimeoutError("the port is open, but silent") from None


@contextmanager
def _dask_logs_silenced() -> Iterator[None]:
    """Silence Dask's log, which has a traceback for each lost connection. The job reports one error instead."""
    loggers = {logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))}
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)
