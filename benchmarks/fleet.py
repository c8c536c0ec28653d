"""What the benchmarks of unattended upkeep share: the two databases, and agents that need no real model."""

import argparse
import json
import secrets
import tempfile
import zlib
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from local_postgres import LocalPostgres
from sqlalchemy import make_url

from memtend import MemAgent

DIMENSIONS = 384


@lru_cache(maxsize=50_000)
def _direction(word):
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(DIMENSIONS, np.float32)


class SyntheticEmbedder:
    """The sum of a random direction for each word: the default embedder's size, at next to no cost."""

    name, dimensions = "synthetic", DIMENSIONS

    def embed(self, texts):
        return np.array([sum(map(_direction, text.lower().split())) for text in texts])


def open_agent(agent_id, db, **options):
    return MemAgent(agent_id, db, embedder=SyntheticEmbedder(), judge=None, **options)


def import_rows(agent, rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "notes.jsonl")
        path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
        agent.import_files(path)


def parser(description):
    made = argparse.ArgumentParser(description=description)
    made.add_argument("data", nargs="?", help="not used: the notes are generated")
    made.add_argument("--only", choices=["SQLite", "PostgreSQL"], help="one database instead of both")
    return made


class Place(NamedTuple):
    name: str
    db: str
    server: LocalPostgres | None = None

    def bytes_used(self):
        if self.name == "SQLite":
            return Path(self.db).stat().st_size
        sizes = "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relnamespace = "
        return int(_ask(self.db, sizes + "'{schema}'::regnamespace")[0][0])


def _ask(db, statement):
    import psycopg

    url = make_url(db)
    with psycopg.connect(url.difference_update_query(["schema"]).render_as_string(hide_password=False)) as connection:
        cursor = connection.execute(statement.format(schema=url.query["schema"]))
        return cursor.description and cursor.fetchall()


@contextmanager
def place(name, url=None):
    """An empty store. On PostgreSQL it is a new schema: at `url`, or on a server that is started for it."""
    with ExitStack() as stack:
        if name == "SQLite":
            yield Place(name, str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "memory.db")))
            return
        server = None if url else stack.enter_context(LocalPostgres())
        db = make_url(url or server.url).update_query_dict({"schema": f"benchmark_{secrets.token_hex(4)}"})
        db = db.render_as_string(hide_password=False)
        if url:
            stack.callback(_ask, db, "DROP SCHEMA IF EXISTS {schema} CASCADE")
        yield Place(name, db, server)


def names(arguments):
    return [arguments.only] if arguments.only else ["SQLite", "PostgreSQL"]


def on_each_database(options, measure):
    """Parses the arguments, and returns them with the figures of `measure(place, arguments)` for each database."""
    options.add_argument("--url", help="use a new schema on this PostgreSQL server, instead of starting one")
    arguments, columns = options.parse_args(), {}
    for name in names(arguments):
        with place(name, arguments.url) as where:
            columns[name] = measure(where, arguments)
    return arguments, columns


def print_columns(title, columns):
    """`columns` holds, for each database, its figures by name."""
    print(f"\n| {title} | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(str(figures[row]) for figures in columns.values())} |")
