"""Tells a pooler that lends a server's connection for one transaction, where a session's settings would stray."""

from typing import Any

import psycopg


def shares_sessions(connection: psycopg.Connection[Any]) -> bool:
    """Sets nothing, so another program behind the same pooler is not affected. `connection` must autocommit."""
    if (first := _server_process(connection)) == connection.info.backend_pid:
        return False  # a pooler makes that number up
    with psycopg.connect(connection.info.dsn, password=connection.info.password, autocommit=True) as other:
        theirs = _server_process(other)
        return theirs == first or _server_process(connection) != first or _server_process(other) != theirs


def _server_process(connection: psycopg.Connection[Any]) -> int:
    [(process,)] = connection.execute("SELECT pg_backend_pid()", prepare=False)
    return int(process)
