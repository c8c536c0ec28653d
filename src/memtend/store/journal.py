"""Every change: applied, waiting, refused or only previewed. Reports are read from here too."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, true, update

from memtend.records.change import Change, Edit, State
from memtend.records.note import Note
from memtend.records.operations import ON_VECTORS
from memtend.store.database import chunks
from memtend.store.schema import change_targets, changes, from_micros, to_micros

TEXT_ERASED = "its text was erased"
TEXT_EXPIRED = "its text has expired"
_SETTLED = ("state", "detail", "approver", "undone_by")
_PLAIN = (*"change_id memory_id run_id plan_id job operation reason rule trigger".split(), *_SETTLED)
_BODY = ("evidence", "edits", "plan_kind", "proposed_by")
_CHANGE = TypeAdapter(Change)


@cache
def _field_reader(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(Note)[name])


def _read_fields(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _field_reader(name).validate_python(value) for name, value in values.items()}


def _read_edit(values: Mapping[str, Any]) -> Edit:
    typed = {side: _read_fields(values[side]) for side in ("before", "after")} | _read_fields({"at": values["at"]})
    return Edit(**{**values, **typed})


def read_change(values: Mapping[str, Any]) -> Change:
    """The inverse of `Change.to_dict`."""
    return replace(_CHANGE.validate_python({**values, "edits": ()}), edits=tuple(map(_read_edit, values["edits"])))


def _read(row: Row[Any]) -> Change:
    body: dict[str, Any] = json.loads(row.body) if row.body else {"evidence": "", "edits": ()}
    return Change(
        **{name: getattr(row, name) for name in _PLAIN},
        evidence=body["evidence"],
        plan_kind=body.get("plan_kind"),
        proposed_by=body.get("proposed_by"),
        edits=tuple(_read_edit(edit) for edit in body["edits"]),
        waits=row.outcome in ("waiting", "would_wait"),
        targets=tuple(json.loads(row.targets)),
        depends_on=tuple(json.loads(row.depends_on)),
        at=from_micros(row.at),
        undone_at=None if row.undone_at is None else from_micros(row.undone_at),
    )


def _times(change: Change) -> dict[str, int | None]:
    return {name: to_micros(at) if (at := getattr(change, name)) else None for name in ("at", "undone_at")}


def without_text(change: Change) -> Change:
    return replace(change, reason="", evidence="", edits=(), detail=TEXT_ERASED)


class Journal:
    def __init__(self, connection: Connection, agent_id: str) -> None:
        self._connection = connection
        self._agent_id = agent_id

    @property
    def _mine(self) -> ColumnElement[bool]:
        return changes.c.agent_id == self._agent_id

    def add(self, entries: Sequence[Change], outcomes: Mapping[str, State] | None = None) -> None:
        """Store new entries. `outcomes` is for imported ones, whose state has moved on since their run."""
        if not entries:
            return
        rows = [
            {name: getattr(change, name) for name in _PLAIN}
            | _times(change)
            | {
                "agent_id": self._agent_id,
                "outcome": (outcomes or {}).get(change.change_id, change.state),
                "targets": json.dumps(change.targets),
                "depends_on": json.dumps(change.depends_on),
                "body": to_json({name: getattr(change, name) for name in _BODY}).decode() if change.edits else None,
            }
            for change in entries
        ]
        stored = self._connection.execute(insert(changes).returning(changes.c.change_id, changes.c.key), rows)
        keys = {row.change_id: row.key for row in stored}
        links = [{"note_id": i, "change_key": keys[c.change_id]} for c in entries for i in set(c.targets)]
        if links:
            self._connection.execute(insert(change_targets), links)

    def settle(self, entries: Sequence[Change]) -> None:
        """Save the new state of stored entries."""
        rows = [{"which": c.change_id} | {name: getattr(c, name) for name in _SETTLED} | _times(c) for c in entries]
        if rows:
            self._connection.execute(update(changes).where(self._mine, changes.c.change_id == bindparam("which")), rows)

    def find(self, **equal: str | None) -> list[Change]:
        """The entries with these column values, oldest first. None matches anything."""
        return [change for change, _ in self.with_outcomes(**equal)]

    def with_outcomes(self, **equal: str | None) -> list[tuple[Change, State]]:
        conditions = [changes.c[name] == value for name, value in equal.items() if value is not None]
        return [(_read(row), row.outcome) for row in self._rows(*conditions)]

    def by_ids(self, ids: Iterable[str]) -> list[Change]:
        rows = [row for part in chunks(list(set(ids))) for row in self._rows(changes.c.change_id.in_(part))]
        return [_read(row) for row in sorted(rows, key=lambda row: row.key)]

    def about(self, note_id: str, memory_id: str | None) -> list[Change]:
        real = changes.c.state.not_in(("would_apply", "would_wait"))
        return [_read(row) for row in self._rows(self._targeting(memory_id, [note_id]), real)]

    def with_text(self, memory_id: str) -> list[Change]:
        """The memory's entries that still hold text."""
        held = changes.c.body.is_not(None) | (changes.c.reason != "")
        return [_read(row) for row in self._rows(changes.c.memory_id == memory_id, held)]

    def erase_text(self, memory_id: str, note_ids: Sequence[str] | None, change_ids: Sequence[str] = ()) -> list[str]:
        """Blank the named entries and those about these notes, or with None all of the memory's.

        Returns the notes that such entries were holding up.
        """
        selections: list[ColumnElement[bool]] = [changes.c.change_id.in_(part) for part in chunks(change_ids)]
        if note_ids is None:
            selections.append(changes.c.memory_id == memory_id)
        else:
            selections += [self._targeting(memory_id, part) for part in chunks(note_ids)]
        released = []
        for about in selections:
            waiting = changes.c.state == "waiting"
            released += [i for row in self._rows(about, waiting) for i in json.loads(row.targets)]
            self._connection.execute(update(changes).where(self._mine, about, waiting).values(state="skipped"))
            blank = {"body": None, "reason": "", "detail": TEXT_ERASED}
            self._connection.execute(update(changes).where(self._mine, about).values(blank))
        return released

    def expire_text(self, before: datetime) -> None:
        """Drop the text of entries too old to undo, and altogether those that changed no record."""
        old = (self._mine, changes.c.at < to_micros(before), changes.c.body.is_not(None))
        self._connection.execute(
            delete(changes).where(
                *old, changes.c.state.in_(("would_apply", "would_wait")) | changes.c.operation.in_(ON_VECTORS)
            )
        )
        expired = {"body": None, "detail": TEXT_EXPIRED}
        self._connection.execute(update(changes).where(*old, changes.c.state != "waiting").values(expired))

    def _targeting(self, memory_id: str | None, note_ids: Sequence[str]) -> ColumnElement[bool]:
        linked = select(change_targets.c.change_key).where(change_targets.c.note_id.in_(note_ids))
        return changes.c.key.in_(linked) & (true() if memory_id is None else changes.c.memory_id == memory_id)

    def _rows(self, *conditions: ColumnElement[bool]) -> Sequence[Row[Any]]:
        return self._connection.execute(select(changes).where(self._mine, *conditions).order_by(changes.c.key)).all()
