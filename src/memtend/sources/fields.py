"""A row as people and spreadsheets write it, as the arguments of `remember`."""

import difflib
import json
import re
import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal

from dateutil import parser

from memtend.errors import InputError
from memtend.records.entry import Entry
from memtend.records.plain import unknown
from memtend.records.times import to_utc

DateOrder = Literal["dmy", "mdy"]
TEXT_KEYS = ("text", "content", "memory", "note")
_OTHER_NAMES = {"text": TEXT_KEYS[1:], "at": ("date", "timestamp", "created_at", "time")}
_ARGUMENTS = (
    "text",
    "id",
    "memory_id",
    "kind",
    "category",
    "at",
    "source",
    "importance",
    "pinned",
    "trust",
    "metadata",
)
_TYPO = 0.8


def key_name(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().casefold())


def read_entry(row: Any, date_order: DateOrder | None) -> tuple[Entry, list[str]]:
    """The entry, and the keys that went into its metadata because they are not a note's own."""
    if isinstance(row, str):
        row = {"text": row}
    if not isinstance(row, Mapping):
        raise InputError(f'expected an object such as {{"text": "..."}}, not {json.dumps(row):.40}')
    spelled = {key_name(key): key for key, value in row.items() if value not in (None, "") or key == "text"}
    for name, others in _OTHER_NAMES.items():
        if name not in spelled and (other := next((o for o in others if o in spelled), None)):
            spelled[name] = spelled.pop(other)
    values = {name: _value(name, row[key], date_order) for name, key in spelled.items() if name in Entry.model_fields}
    extra = {key: row[key] for name, key in spelled.items() if name not in Entry.model_fields}
    for key in extra:
        if difflib.get_close_matches(key_name(key)[:100], [a for a in _ARGUMENTS if a not in values], cutoff=_TYPO):
            raise unknown("key", key, _ARGUMENTS)
    if extra and isinstance(values.setdefault("metadata", {}), Mapping):
        values["metadata"] = extra | dict(values["metadata"])
    return Entry.read(values), list(extra)


def _value(name: str, value: Any, date_order: DateOrder | None) -> Any:
    if name == "at":
        return _time(value, date_order)
    if not isinstance(value, str):
        return value
    if name in ("kind", "trust", "pinned", "status"):
        return value.strip().casefold()
    if name == "importance" and (share := re.fullmatch(r"(\d*[.,]?\d+)\s*(%?)", value.strip())):
        return float(share[1].replace(",", ".")) / (100 if share[2] else 1)
    if name == "metadata":
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            raise InputError(f"metadata must be a JSON object, not {value!r:.40}") from None
    return value


def _time(value: Any, date_order: DateOrder | None) -> datetime:
    text = str(value).strip()
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", text):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    try:
        return to_utc(text)
    except InputError as not_iso:
        readings = _readings(text, date_order)
        if not readings:
            raise InputError(f"at: {not_iso}") from None
    if len(readings) > 1:
        raise InputError(f"at: {text!r} may have the day or the month first; pass --date-order dmy or mdy")
    return readings.pop()


def _readings(text: str, date_order: DateOrder | None) -> set[datetime]:
    """What a written date can mean; nothing if it lacks its year, month or day."""
    year_first = bool(re.match(r"\d{4}\D", text))
    orders = [False] if year_first else [date_order == "dmy"] if date_order else [True, False]
    if len(text) > 100 or text.replace(".", "", 1).isdigit():
        return set()
    try:
        with warnings.catch_warnings(action="error"):  # an unknown zone name would be dropped with a warning
            found = [
                {to_utc(parser.parse(text, dayfirst=order, default=datetime(n, n, n))) for n in (1, 3)}
                for order in orders
            ]
    except (ValueError, OverflowError, Warning):
        return set()
    return set() if any(len(group) > 1 for group in found) else set().union(*found)
