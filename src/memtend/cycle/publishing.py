"""Publishes what goes into the prompt, at a cycle's end.

A publication only names records. So what is erased, undone or deprecated leaves the prompt at once, and what is
approved enters it with the next cycle.
"""

import json
from collections.abc import Iterator
from dataclasses import replace

from memtend.context import Context
from memtend.records.index import digest
from memtend.records.note import AGENT_MEMORY, Form, Note
from memtend.records.persona import Persona
from memtend.records.prefix import Prefix, in_force
from memtend.records.skills import active_skills
from memtend.records.tools import registered, revised
from memtend.store.store import Transaction

_MARKS = "publication"
_LEARNED: tuple[Form, ...] = ("persona", "rule", "skill", "tool_revision")
_WORDING = ("name", "when", "steps", "pitfalls")


def publish(context: Context) -> None:
    """Called at the end of every real cycle."""
    with context.store.read() as transaction:
        if not _differences(transaction):
            return
    with context.store.write() as transaction:
        transaction.memory(AGENT_MEMORY).save_marks(_MARKS, _differences(transaction))


def read_prefix(transaction: Transaction, memory_id: str) -> Prefix:
    settings = transaction.settings()
    records = [*_learned(transaction, AGENT_MEMORY), *_learned(transaction, memory_id)]
    records = list(_published(transaction, records)) if settings.refine_cycle else list(filter(_stands, records))
    goals = {note.memory_id: note for note in records if note.form == "persona"}
    return Prefix(
        settings.persona or Persona(),
        revised(registered(transaction.notes(AGENT_MEMORY, form="tool")), records),
        active_skills(records),
        goals.get(AGENT_MEMORY),
        goals.get(memory_id),
        in_force([note for note in records if note.form == "rule"]),
    )


def _learned(transaction: Transaction, memory_id: str | None) -> list[Note]:
    return [note for form in _LEARNED for note in transaction.notes(memory_id, form=form)]


def _stands(note: Note) -> bool:
    return note.status == "live" and (note.form != "skill" or note.data["status"] == "active")


def _key(note: Note) -> str:
    return digest(note.memory_id, note.id)


def _published(transaction: Transaction, records: list[Note]) -> Iterator[Note]:
    marks = {key: value for _, key, value in transaction.marks(AGENT_MEMORY, _MARKS, list(map(_key, records)))}
    for note in records:
        # What an approval has replaced stays until its successor is published.
        shown = replace(note, status="live") if note.status == "superseded" else note
        if _key(note) in marks and _stands(shown):
            yield replace(shown, data={**note.data, **json.loads(marks[_key(note)])})


def _differences(transaction: Transaction) -> dict[str, str | None]:
    stored = {key: value for _, key, value in transaction.marks(AGENT_MEMORY, _MARKS)}
    wanted = {
        _key(note): json.dumps({name: note.data[name] for name in _WORDING} if note.form == "skill" else {})
        for note in filter(_stands, _learned(transaction, None))
    }
    return {key: wanted.get(key) for key in stored.keys() | wanted.keys() if stored.get(key) != wanted.get(key)}
