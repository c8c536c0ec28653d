"""Notes as table rows."""

import json
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from pydantic_core import to_json

from memtend.records.note import Note, Source
from memtend.store.schema import from_micros, notes, to_micros

_FIELDS = [name for name in Note.__slots__ if name != "memory_id"]
_values = attrgetter(*_FIELDS)
_TIMES = ("recorded_at", "at", "retired_at", "valid_until", "faded_at", "recalled_at")
_JSON_READERS: dict[str, Callable[[Any], Any]] = {
    "sources": lambda items: tuple(Source(**item) for item in items),
    "derived_from": tuple,
    "metadata": dict,
    "data": dict,
}
_TIME_PLACES = [_FIELDS.index(name) for name in _TIMES]
_JSON_PLACES = [(_FIELDS.index(name), read, type(read(()))) for name, read in _JSON_READERS.items()]
NOTE_COLUMNS = [notes.c[name] for name in _FIELDS]


def to_row(note: Note) -> dict[str, Any]:
    row = dict(zip(_FIELDS, _values(note), strict=True))
    for name in _TIMES:
        row[name] = row[name] and to_micros(row[name])
    for name in _JSON_READERS:
        row[name] = to_json(row[name]).decode() if row[name] else None
    return row


def from_row(memory_id: str, row: Sequence[Any]) -> Note:
    """Read a row that starts with `NOTE_COLUMNS`."""
    values = list(row[: len(_FIELDS)])
    for place in _TIME_PLACES:
        if values[place] is not None:
            values[place] = from_micros(values[place])
    for place, read, empty in _JSON_PLACES:
        values[place] = read(json.loads(values[place])) if values[place] else empty()
    return Note(values[0], memory_id, *values[1:])
