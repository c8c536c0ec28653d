"""The little that differs between databases. Everything else is SQLAlchemy Core."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ClauseElement, Connection, Engine, Table

WAIT_SECONDS = 60
"""How long a writer waits for another before it gives up."""


class Dialect(Protocol):
    engine: Engine
    label: str
    """Names the database in messages, without credentials."""
    schema: str | None
    queue_url: str
    """Where the workers keep their queue. It may hold a password."""

    def close(self) -> None: ...

    def prepare(self) -> None:
        """Set up a database that is known to be ours."""

    def before_migration(self, connection: Connection) -> None: ...

    def after_migration(self, connection: Connection) -> None: ...

    def transaction(self, *, write: bool) -> AbstractContextManager[Connection]:
        """It commits if its block ends normally. One for reading sees a single state of the database."""

    def lock(self, connection: Connection, name: str) -> None:
        """Wait for the other write transactions that locked this name, and keep them out until this one ends."""

    def allow_pauses(self, connection: Connection) -> None:
        """Let this write transaction compute at length between its statements, without being taken for stalled."""

    def explain(self, error: BaseException) -> str:
        """The driver's error in one line, without stored text."""

    def insert(self, table: Table) -> Any:
        """An INSERT that offers `on_conflict_do_update` and `on_conflict_do_nothing`."""

    def run(self, connection: Connection, statement: ClauseElement, rows: Sequence[Mapping[str, Any]]) -> Sequence[Any]:
        """For the frequent statements: those that are built once, with every value a parameter that `rows` gives."""

    def index_terms(self, connection: Connection, memory_key: int, terms: Mapping[int, Sequence[str]]) -> None:
        """Add the search terms of notes, by note key."""

    def drop_terms(self, connection: Connection, note_keys: Sequence[int]) -> None: ...

    def notes_with(self, connection: Connection, memory_key: int, term: str) -> NDArray[np.int64]:
        """The keys of the memory's notes that hold `term`."""

    def scrub(self) -> None:
        """Remove what was deleted from the bytes on disk."""
