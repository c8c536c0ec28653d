"""Reads checks from a JSON Lines, JSON or CSV file."""

from collections.abc import Mapping
from pathlib import Path

from rapidfuzz.distance import OSA

from memtend.errors import InputError
from memtend.records.check import Check
from memtend.sources.readers import LineError, read_rows

_MAX_IN_A_FILE = 100_000


def read_checks(path: Path, memory_id: str | None, encoding: str) -> list[Check]:
    """`memory_id` is for the checks that name no memory."""
    checks: list[Check] = []
    try:
        if path.suffix.lower() not in (".jsonl", ".ndjson", ".json", ".csv", ".tsv"):
            raise InputError("checks are read from .jsonl, .json, .csv or .tsv files")
        for line, row in read_rows(path, None, encoding, main_column="question"):
            if len(checks) == _MAX_IN_A_FILE:
                raise InputError(f"has more than the limit of {_MAX_IN_A_FILE:,} checks")
            checks.append(_check(line, row, memory_id))
    except InputError as error:
        raise InputError(f"{path}: {error}".replace("pass --format json", "give the file the ending .json")) from None
    if not checks:
        raise InputError(f"{path}: holds no checks")
    return checks


def _is_meant(key: str) -> bool:
    """A column of one's own, such as "owner", is left out. A misspelt "forbid" must not be, or its check would pass."""
    names = (name for name in Check.model_fields if len(name) > 2)
    misspelt = key.startswith(("expect", "forbid")) or any(OSA.distance(key, name) <= 2 for name in names)
    return key in Check.model_fields or misspelt


def _check(line: int, row: object, memory_id: str | None) -> Check:
    if not isinstance(row, Mapping):
        raise LineError(line, 'a check is an object, such as {"question": "Where do I live?", "answer": "Oslo"}')
    values = {"_".join(key.lower().replace("-", " ").split()): v for key, v in row.items() if v not in ("", None)}
    values = {key: value for key, value in values.items() if _is_meant(key)}
    try:
        return Check.read({"memory_id": memory_id} | values | {"id": ""})
    except InputError as error:
        raise LineError(line, error) from None
