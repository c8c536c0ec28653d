"""Notes as table rows."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from pydantic_core import to_json

from memtend.records.note import Note, Source
from memtend.store.schema import from_micros, notes, to_micros

_FIELDS = [name for name in Note.__slots__ if name != "memory_id"]
_TIMES = ("recorded_at", "at", "retired_at", "valid_until", "faded_at", "recalled_at")
_JSON_READERS: dict[str, Callable[[Any], Any]] = {
    "sources": lambda items: tuple(Source(**item) for item in items),
    "derived_from": tuple,
    "metadata": dict,
    "data": dict,
}
NOTE_COLUMNS = [notes.c[name] for name in _FIELDS]


def to_row(note: Note) -> dict[str, Any]:
    row = {name: getattr(note, name) for name in _FIELDS}
    for name in _TIMES:
        row[name] = row[name] and to_micros(row[name])
    for name in _JSON_READERS:
        row[name] = to_json(row[name]).decode() if row[name] else None
    return row


def from_row(memory_id: str, row: Sequence[Any]) -> Note:
    """Read a row that starts with `NOTE_COLUMNS`."""
    values = dict(zip(_FIELDS, row, strict=False))
    for name in _TIMES:
        if values[name] is not None:
            values[name] = from_micros(values[name])
    for name, read in _JSON_READERS.items():
        values[name] = read(json.loads(values[name]) if values[name] else ())
    return Note(memory_id=memory_id, **values)
