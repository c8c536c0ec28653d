"""A row as people and spreadsheets write it, as the arguments of `remember`."""

import difflib
import json
import re
import warnings
from collections.abc import Iterable, Mapping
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
_ONLY_IN_EXPORTS = {"form", "about", "data"}  # in any other file these are the file's own columns
_TYPO = 0.8


def key_name(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().casefold())


def known_keys(keys: Iterable[str]) -> set[str]:
    """The arguments of `remember` that these keys stand for."""
    names = set(map(key_name, keys))
    return {name for name in _ARGUMENTS if names & {name, *_OTHER_NAMES.get(name, ())}}


def read_entry(row: Any, date_order: DateOrder | None) -> tuple[Entry, list[str]]:
    """The entry, and the keys that went into its metadata because they are not a note's own."""
    if isinstance(row, str):
        row = {"text": row}
    if not isinstance(row, Mapping):
        raise InputError(f'expected an object such as {{"text": "..."}}, not {json.dumps(row):.40}')
    if len(set(map(key_name, row))) < len(row):
        raise InputError("an object has the same key twice, in two spellings")
    spelled = {key_name(key): key for key, value in row.items() if value not in (None, "")}
    # By name and not by value, so that an empty text is an error and no other column stands in for it.
    every = {key_name(key): key for key in row}
    if text := next((name for name in TEXT_KEYS if name in every), None):
        spelled.pop(text, None)
        spelled["text"] = every[text]
    if "at" not in spelled and (other := next((name for name in _OTHER_NAMES["at"] if name in spelled), None)):
        spelled["at"] = spelled.pop(other)
    own = Entry.model_fields.keys() - (set() if spelled.keys() >= {"recorded_at", "version"} else _ONLY_IN_EXPORTS)
    values = {name: _value(name, row[key], date_order) for name, key in spelled.items() if name in own}
    extra = {key: row[key] for name, key in spelled.items() if name not in own}
    for key in extra:
        if _is_typo(key_name(key)[:100], [name for name in _ARGUMENTS if name not in values]):
            raise unknown("key", key, _ARGUMENTS)
    if extra and isinstance(values.setdefault("metadata", {}), Mapping):
        values["metadata"] = extra | dict(values["metadata"])
    return Entry.read(values), list(extra)


def _is_typo(key: str, names: Iterable[str]) -> bool:
    """Keys such as "lat" and "source_id" are the file's own, however close to "at" and "source"."""
    candidates = [name for name in names if len(name) > 2 and name not in key.split("_")]
    return bool(difflib.get_close_matches(key, candidates, cutoff=_TYPO))


def _value(name: str, value: Any, date_order: DateOrder | None) -> Any:
    if name == "at":
        return read_time(value, date_order)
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


def read_time(value: Any, date_order: DateOrder | None) -> datetime:
    text = str(value).strip()
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    try:
        return to_utc(text)
    except InputError as not_iso:
        readings = _readings(text, date_order)
        if not readings:
            raise InputError(f"at: {not_iso}") from None
    if len(readings) > 1:
        raise InputError(f"at: {text!r} may have the day or the month first; pass --date-order dmy or mdy")
    numbers = re.search(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d", text)
    if date_order and numbers and int(numbers[2 if date_order == "dmy" else 1]) > 12:
        # dateutil would swap this one, and leave the file's other dates misread.
        raise InputError(f"at: {text!r} does not fit --date-order {date_order}")
    return readings.pop()


def _readings(text: str, date_order: DateOrder | None) -> set[datetime]:
    """What a written date can mean; nothing if it lacks its year, month or day."""
    year_first = bool(re.match(r"\d{4}\D", text))
    orders = [False] if year_first else [date_order == "dmy"] if date_order else [True, False]
    if len(text) > 100 or text.replace(".", "", 1).isdigit():
        return set()
    text = re.sub(r"(?i)(?:GMT|UTC)\s*(?=[+-]\d)", " ", text)  # dateutil reads GMT+2 as two hours behind
    try:
        with warnings.catch_warnings(action="error"):  # an unknown zone name would be dropped with a warning
            found = [
                {to_utc(parser.parse(text, dayfirst=order, default=datetime(n, n, n))) for n in (1, 3)}
                for order in orders
            ]
    except (ValueError, OverflowError, Warning):
        return set()
    return set() if any(len(group) > 1 for group in found) else set().union(*found)
