"""Any SQL table. A row is retired through its soft-delete column if it has one, or else deleted and put back whole."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from memtend.errors import InputError
from memtend.records.index import digest
from memtend.records.note import DEFAULT_MEMORY
from memtend.records.plain import unknown
from memtend.records.reach import Reach
from memtend.store.foreign import ForeignDatabase, Row
from memtend.tending.source import Notice, Record, RecordConflict
from memtend.tending.stores.values import (
    OWNER_FIELDS,
    TEXT_FIELDS,
    as_object,
    names_an_expiry,
    names_an_owner,
    plain_name,
    reach_by,
    read_time,
    value_of,
)

_TIMES = ("at", "valid_at", "created_at", "created", "timestamp", "ts", "date", "time", "updated_at")
_RETIRED = ("is_deleted", "deleted", "deleted_at", "is_archived", "archived", "archived_at", "retired", "retired_at")
_IN_USE = re.compile(r"(?:is_)?(?:active|enabled|valid|current|live|visible)")  # retired by clearing it
_GROUPS = ("kind", "type", "category", "status", "state", "active", "is_active", "scope", "project", "expires_at")
_LABELS = ("key", "name", "title", "subject", "entity", "topic")
_PROVENANCE = re.compile(r"(?:session|conversation|message|source|thread|run|chat|turn|request)_id")
_PERSONS = ("email", "email_address", "user_email", "account", "login", "uid", "member", "client")
_VECTOR = re.compile(r"(?:\w+_)?(?:embedding|vector|vec)")
_BOOKKEEPING = re.compile(
    r"(?:\w+_)?(?:at|on|time|date|count|score|hash|checksum)|id|uuid|importance|confidence|weight|version|tokens|"
    r"hits|source|created|updated|modified|timestamp"
)
_NOT_SET = (None, "", 0, "0", "false", "f")


class SqlTable:
    """`url` is a SQLAlchemy URL or the path of a SQLite file. What is not named is found by its usual names."""

    def __init__(
        self,
        url: str,
        table: str | None = None,
        *,
        id_column: str | None = None,
        text_column: str | None = None,
        user_column: str | None = None,
        time_column: str | None = None,
        retired_column: str | None = None,
    ) -> None:
        self._db = ForeignDatabase(url)
        self._table = self._db.table(table or self._only_table(text_column))
        self.name = f"SQL table {self._table.name} in {self._db.label}"
        self.url = self._db.label
        """Without its password."""
        self._text = self._column("text", text_column, TEXT_FIELDS, required=True)[0]
        self._key = (
            self._table.key if not id_column and self._table.key else self._column("id", id_column, ["id"], True)
        )
        self._owners = [c for c in self._column("user", user_column, OWNER_FIELDS) if user_column or [c] != self._key]
        self._owners = self._owners or [c for c in self._column("", None, _PERSONS) if [c] != self._key]
        self._times = self._column("time", time_column, _TIMES)
        self._retired = next(iter(self._column("retired", retired_column, _RETIRED)), None)
        self._inverted = bool(self._retired and _IN_USE.fullmatch(plain_name(self._retired)))
        taken = {self._text, *self._key, *self._owners}
        self._groups = [name for name in self._column("", None, _GROUPS) if name not in taken]
        # Any other reference may be what tells one user from the next.
        links = [name for name in self._table.columns if plain_name(name).endswith("_id") and name not in taken]
        self._links = [] if user_column else [name for name in links if not _PROVENANCE.fullmatch(plain_name(name))]
        self._links += [name for name in self._column("", None, _LABELS) if name not in taken]
        created = not time_column and self._times and plain_name(self._times[0]).startswith("created")
        self._edited = self._column("", None, ["updated_at", "modified_at"]) if created else []
        read = {self._text, *self._owners, *self._groups, *self._times, self._retired, *self._key[-1:]}
        self._others = [name for name in self._table.columns if name not in read]
        self._unexplained = [] if user_column else [name for name in self._others if self._is_unexplained(name)]

    def _is_unexplained(self, column: str) -> bool:
        """Nothing says that it does not tell one user from the next."""
        known = any(pattern.fullmatch(plain_name(column)) for pattern in (_PROVENANCE, _VECTOR, _BOOKKEEPING))
        return not (known or column in self._links or names_an_owner(column) or names_an_expiry(column))

    def _only_table(self, text_column: str | None) -> str:
        tables = self._db.tables()
        if "memtend_version" in tables:
            raise InputError(f"{self._db.label} is memtend's own database; run `memtend refine --dry-run --db` on it")
        if {"prefix", "key", "value"} <= set(tables.get("store", ())):
            raise InputError(f"{self._db.label} is a LangGraph store; name the store object as module:object")
        wanted = {plain_name(text_column)} if text_column else set(TEXT_FIELDS)
        fitting = [name for name, columns in tables.items() if wanted & set(map(plain_name, columns))]
        if len(chosen := fitting or list(tables)) != 1:
            listed = ", ".join(chosen[:20])
            raise InputError(f"{self._db.label} " + (f"needs --table, one of: {listed}" if listed else "has no tables"))
        return chosen[0]

    def _column(self, role: str, given: str | None, usual: Sequence[str], required: bool = False) -> list[str]:
        columns = {plain_name(name): name for name in self._table.columns}
        if given:
            if plain_name(given) not in columns:
                raise unknown("column", given, self._table.columns)
            return [given if given in self._table.columns else columns[plain_name(given)]]
        found = [columns[name] for name in usual if name in columns]
        if required and not found:
            raise InputError(f"{self.name} needs --{role}-column, one of: {', '.join(self._table.columns)}")
        return found

    def records(self) -> list[Record]:
        records = list(self._records(self._table.rows()))
        if len({record.id for record in records}) < len(records):
            raise InputError(f"{', '.join(self._key)} is not unique in {self.name}; name another --id-column")
        return records

    def get(self, id: str) -> Record | None:
        values = json.loads(id) if id.startswith("[") else [id]
        return next(self._records(self._table.rows(dict(zip(self._key, values, strict=True)))), None)

    def retire(self, record: Record) -> None:
        row = record.original
        unchanged = {name: row[name] for name in (*self._key, self._text)}
        if self._retired:
            self._table.update(unchanged, {self._retired: self._retired_value(self._retired)})
        else:
            self._table.delete(unchanged)

    def restore(self, record: Record) -> None:
        row = record.original
        key = {name: row[name] for name in self._key}
        if self._retired:
            self._table.update(key, {self._retired: row[self._retired]})
        elif self._table.rows(key):
            raise RecordConflict("its id is in use again")
        else:
            self._table.insert(row)

    def rewritten(self, record: Record, text: str) -> Record:
        return replace(record, text=text)

    def replace(self, old: Record, new: Record) -> None:
        self._table.update({name: old.original[name] for name in (*self._key, self._text)}, {self._text: new.text})

    def notices(self) -> Iterator[Notice]:
        users = f"users by {', '.join(self._owners)}" if self._owners else "all rows as one user's (see --user-column)"
        times = f"times from {self._times[0]}" if self._times else "no times (see --time-column)"
        way = f"marked in {self._retired}" if self._retired else "deleted, and kept in --db for undo"
        doubt = f"; a change between rows that differ in {', '.join(self._unexplained)} waits" * bool(self._unexplained)
        yield Notice("columns", f"read text from {self._text}, {users} and {times}; a retired row is {way}{doubt}")

    def _retired_value(self, column: str) -> Any:
        kind = self._table.columns[column]
        if not plain_name(column).endswith(("_at", "_on")) and kind != "time":
            return not self._inverted if kind == "flag" else int(not self._inverted)
        now = datetime.now(UTC)
        return int(now.timestamp()) if kind == "number" else f"{now:%Y-%m-%d %H:%M:%S}"

    def _records(self, rows: Iterable[Row]) -> Iterator[Record]:
        for row in rows:
            key = [row[name] for name in self._key]
            retired = self._retired and (row[self._retired] in _NOT_SET) == self._inverted
            if retired or not isinstance(row[self._text], str) or None in key:
                continue
            simple = len(key) == 1 and isinstance(key[0], str | int) and not str(key[0]).startswith("[")
            owner = "/".join(str(row[name]).replace("/", "//") for name in self._owners if row[name] not in (None, ""))
            yield Record(
                str(key[0]) if simple else json.dumps(key),
                row[self._text],
                owner or DEFAULT_MEMORY,
                self._written(row),
                digest(json.dumps(row)),
                row,
                category=digest([row[name] for name in (*self._owners, *self._groups)]),
                context=digest([row[name] for name in self._links]),
                time_unsure=self._edited_later(row),
                reach=self._reach(row),
            )

    def _reach(self, row: Row) -> Reach:
        reach = reach_by({name: row[name] for name in self._others})
        for name in self._unexplained:
            if not (self._owners and as_object(row[name])):  # metadata, of which `reach_by` has read what matters
                reach |= Reach.perhaps_only(value_of(name, row[name]))
        bare = [name for name in self._others if _VECTOR.fullmatch(plain_name(name)) and row[name] is None]
        return reach | Reach(limits=tuple(f"it has no {name}, so no search finds it" for name in bare))

    def _written(self, row: Row) -> datetime | None:
        return read_time(row[self._times[0]]) if self._times else None

    def _edited_later(self, row: Row) -> bool:
        written, edits = self._written(row), filter(None, (read_time(row[name]) for name in self._edited))
        return written is not None and any(edit - written > timedelta(minutes=1) for edit in edits)
