"""The lines of an export: notes, then the records that make it whole."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memtend.context import Context
from memtend.errors import InputError, NotFoundError
from memtend.records.change import Change, State
from memtend.records.conversation import Conversation
from memtend.records.entry import Name, check_text
from memtend.records.note import AGENT_MEMORY, Note, erased_name
from memtend.records.plain import to_plain
from memtend.records.run import RefineRun
from memtend.records.schedule import SavedSchedule
from memtend.records.settings import Settings
from memtend.store.journal import read_change
from memtend.store.runs import REPORT
from memtend.store.schedules import find_schedules

RECORD = "memtend_record"
_NAMES = TypeAdapter(list[Name])
_CHANGE = TypeAdapter(Change)
_CONVERSATION = TypeAdapter(Conversation)
_STATE: TypeAdapter[State] = TypeAdapter(State)


def export_lines(context: Context, memory_id: str | None, *, notes_only: bool) -> Iterator[str]:
    """One state of the store. Vectors and cached verdicts are left out: they follow from the text."""
    with context.store.read() as transaction:
        stored = (*transaction.memory_ids(), *transaction.memory_ids(erased=True), AGENT_MEMORY)
        memory_ids = [name for name in stored if memory_id is None or name in (memory_id, erased_name(memory_id))]
        if memory_id is not None and not memory_ids:
            raise NotFoundError(f"agent {context.store.agent_id!r} has no memory {memory_id!r}")
        for name in memory_ids:
            notes = transaction.notes(name, form="note" if notes_only else None)
            yield from (_line(_without_defaults(note)) for note in notes if not (notes_only and note.offers_a_fix))
        if notes_only:
            return
        for name in memory_ids:
            conversations = transaction.conversations(name)
            for listed in conversations.find():
                yield _line({RECORD: "conversation", "conversation": to_plain(conversations.get(listed.id))})
            for job, key, value in sorted(transaction.marks(name, None)):
                yield _line({RECORD: "mark", "memory_id": name, "job": job, "key": key, "value": value})
            for digest in sorted(transaction.markers(name)):
                yield _line({RECORD: "erased", "memory_id": name, "digest": digest})
            for note_id, operation in transaction.refusals(name):
                yield _line({RECORD: "refusal", "memory_id": name, "note_id": note_id, "operation": operation})
        for change, outcome in transaction.journal.with_outcomes(memory_id=memory_id):
            yield _line({RECORD: "change", "outcome": outcome, "change": change.to_dict()})
        if memory_id is None:
            yield from (_line({RECORD: "run", "run": run.to_dict()}) for run in reversed(transaction.runs.find()))
            for rule, approver in transaction.standing_approvals().items():
                yield _line({RECORD: "approval", "rule": rule, "approver": approver})
            if chosen := transaction.settings().chosen():
                yield _line({RECORD: "settings", "settings": chosen})
            for schedule in find_schedules(transaction.connection, transaction.agent_id):
                yield _line({RECORD: "schedule", "dry_run": schedule.dry_run, "models": schedule.models})


def _line(values: Mapping[str, Any]) -> str:
    # Escaped, because some readers take these for line ends.
    return json.dumps(values, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}) + "\n"


def _without_defaults(note: Note) -> dict[str, Any]:
    values = note.to_dict().items()
    return {key: value for key, value in values if value not in (None, [], {}) and (key, value) != ("form", "note")}


@dataclass
class Bundle:
    """Everything read from the files of one import."""

    notes: dict[tuple[str, str], Note] = field(default_factory=dict)
    places: dict[tuple[str, str], str] = field(default_factory=dict)
    """File and line of each note, by memory and id."""
    extra_keys: dict[str, None] = field(default_factory=dict)
    owners: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    """For a memory and a key such as user_id, the users that its rows name."""
    conversations: list[Conversation] = field(default_factory=list)
    marks: list[tuple[str, str, str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    markers: list[tuple[str, str]] = field(default_factory=list)
    refusals: list[tuple[str, str, str]] = field(default_factory=list)
    changes: dict[str, Change] = field(default_factory=dict)
    outcomes: dict[str, State] = field(default_factory=dict)
    runs: list[RefineRun] = field(default_factory=list)
    approvals: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    schedule: SavedSchedule | None = None

    def add_record(self, row: Mapping[str, Any]) -> None:
        try:
            self._add_record(row)
        except (KeyError, TypeError, AttributeError, ValidationError):
            raise InputError(f"this {row[RECORD]!r:.30} record of an export is damaged") from None

    def _add_record(self, row: Mapping[str, Any]) -> None:
        def names(*keys: str) -> Any:
            return tuple(_NAMES.validate_python([row[key] for key in keys]))

        match row[RECORD]:
            case "erased":
                self.markers.append(names("memory_id", "digest"))
            case "conversation":
                conversation = _CONVERSATION.validate_python(row["conversation"])
                _NAMES.validate_python([conversation.id, conversation.memory_id])
                self.conversations.append(conversation)
            case "mark":
                memory_id, job = names("memory_id", "job")
                self.marks.append((memory_id, job, check_text(row["key"]), check_text(row["value"])))
            case "refusal":
                self.refusals.append(names("memory_id", "note_id", "operation"))
            case "change":
                _CHANGE.validate_python(row["change"])
                change = read_change(row["change"])
                if change.at is None:
                    raise KeyError("at")
                self.changes[change.change_id] = change
                self.outcomes[change.change_id] = _STATE.validate_python(row["outcome"])
            case "run":
                self.runs.append(REPORT.validate_python(row["run"]))
            case "approval":
                self.approvals.update([names("rule", "approver")])
            case "settings":
                self.settings = Settings.read(row["settings"]).chosen()
            case "schedule":
                self.schedule = TypeAdapter(SavedSchedule).validate_python(row)
            case other:
                raise InputError(f"records of the type {other!r:.30} come from a newer memtend; upgrade to import them")
