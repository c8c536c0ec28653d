"""The contract of `Source`, as a test that runs on any store."""

import json
from collections.abc import Iterable
from dataclasses import replace

from memtend.tending.source import Record, Source

_TRIED = 3


def check_source(source: Source, expected: int | None = None) -> None:
    """Raise `AssertionError` unless `source` keeps the contract.

    It retires up to three records and restores them, so give it a test store that holds at least two.
    Pass `expected`, the true number of records, to catch a listing that stops at a page size.
    """
    _require(isinstance(source, Source), "a source needs name, records, get, retire and restore")
    _require(isinstance(source.name, str) and source.name.strip(), "name must be text")
    listed = list(source.records())
    before = {record.id: record for record in listed}
    _require(len(before) == len(listed), "records() gave the same id twice")
    _require(expected in (None, len(listed)), f"records() gave {len(listed)} records, not {expected}")
    _require(len(listed) >= 2, "put at least two records in the store first")
    _require(_prints(source.records()) == _prints(listed), "two readings of an unchanged store differ")
    for record in listed:
        _require(isinstance(record.id, str) and isinstance(record.text, str), f"{record.id}: id and text must be text")
        found = source.get(record.id)
        _require(found and found.fingerprint == record.fingerprint, f"get({record.id!r}) differs from records()")
    retired: list[Record] = []
    try:
        for record in listed[:_TRIED]:
            saved = _saved(source.get(record.id) or record)
            source.retire(saved)
            retired.append(saved)
            _require(source.get(record.id) is None, f"get({record.id!r}) still finds it after retire")
            rest = _prints(listed[len(retired) :])
            _require(_prints(source.records()) == rest, f"retiring {record.id} must hide it and change no other record")
    finally:
        for record in retired:  # not in reverse: a person may undo changes in any order
            source.restore(record)
    after = {record.id: (record.text, record.memory_id) for record in source.records()}
    _require(
        after == {record.id: (record.text, record.memory_id) for record in listed},
        "restore must bring each record back under its id, with its text and its memory",
    )


def _prints(records: Iterable[Record]) -> dict[str, str]:
    return {record.id: record.fingerprint for record in records}


def _saved(record: Record) -> Record:
    """As another process would read it from the database."""
    try:
        return replace(record, original=json.loads(json.dumps(dict(record.original))))
    except (TypeError, ValueError) as error:
        raise AssertionError(f"{record.id}: original must be plain JSON values: {error}") from None


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)
