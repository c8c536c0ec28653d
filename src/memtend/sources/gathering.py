"""Reads and checks all the files of an import, before anything is stored."""

import json
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from memtend.errors import InputError
from memtend.records.conversation import Conversation
from memtend.records.entry import Entry, check_memory, check_name
from memtend.records.index import digest
from memtend.records.note import DEFAULT_MEMORY
from memtend.sources.bundle import RECORD, Bundle
from memtend.sources.fields import DateOrder, key_name, read_entry
from memtend.sources.foreign import translate
from memtend.sources.foreign.items import Transcript
from memtend.sources.readers import Format, LineError, Page, read_rows

_USER_KEYS = ("user_id", "userid", "user", "username", "user_name", "customer_id", "tenant_id")


def read_files(
    paths: Sequence[Path],
    memory_id: str | None,
    format: Format | None,
    encoding: str,
    date_order: DateOrder | None,
    now: datetime,
) -> Bundle:
    bundle = Bundle()
    pages: list[Page] = []
    for path in paths:
        repeats: Counter[str] = Counter()
        try:
            rows = list(read_rows(path, format, encoding))
            pages += [row for _, row in rows if isinstance(row, Page)]
            foreign = translate(rows, path.stem, date_order, now)
            for line, row in foreign or rows:
                try:
                    if isinstance(row, Transcript):
                        _count_user(bundle, memory_id, "memory_id", row.memory_id)
                        bundle.conversations.append(_conversation(row, memory_id, now))
                    elif isinstance(row, Mapping) and RECORD in row:
                        bundle.add_record(row)
                    elif not isinstance(row, Page):
                        if foreign and memory_id:  # the caller's choice of a memory overrides another system's
                            _count_user(bundle, memory_id, "memory_id", row.get("memory_id"))
                            row = {**row, "memory_id": memory_id}
                        _add_note(bundle, row, f"{path}: line {line}", memory_id, date_order, now, repeats)
                except InputError as error:
                    raise LineError(line, error) from None
        except InputError as error:
            raise InputError(f"{path}: {error}. Nothing was imported.".replace("?.", "?")) from None
    bundle.warnings += _missing_pages(pages, len(bundle.notes))
    shared = {name: len(users) for (name, _), users in bundle.owners.items() if len(users) > 1}
    bundle.warnings += [
        f"{users:,} users share the memory {name!r}, where one's facts can supersede another's."
        for name, users in shared.items()
    ]
    return bundle


def _conversation(transcript: Transcript, memory_id: str | None, now: datetime) -> Conversation:
    memory_id = check_memory(memory_id or (None if transcript.memory_id is None else str(transcript.memory_id)))
    name, messages = check_name("the conversation's id", transcript.id), tuple(transcript.messages)
    return Conversation(name, memory_id, now, messages, success=transcript.success, details=transcript.details)


def _missing_pages(pages: Sequence[Page], read: int) -> list[str]:
    total = max((page["count"] for page in pages if isinstance(page.get("count"), int) and "next" in page), default=0)
    if read < total:
        return [f"This is incomplete: the listing has {total:,} records, and these files hold {read:,}."]
    if not total and pages and all(page.get("next") or page.get("next_cursor") for page in pages):
        return ["This is incomplete: the listing has more pages than these files."]
    return []


def _add_note(
    bundle: Bundle,
    row: object,
    place: str,
    memory_id: str | None,
    date_order: DateOrder | None,
    now: datetime,
    repeats: Counter[str],
) -> None:
    entry, extra_keys = read_entry(row, date_order)
    if memory_id and entry.memory_id not in (None, memory_id):
        raise InputError(f"it belongs to memory {entry.memory_id!r}, not {memory_id!r}; leave out --memory-id")
    if not entry.memory_id:
        _check_one_user(bundle, entry, extra_keys, memory_id)
    memory_id = entry.memory_id or memory_id or DEFAULT_MEMORY
    if entry.form == "note":
        check_memory(memory_id)
    # The id follows from the content and from how often the file has said it, so a second import finds it.
    content = digest(
        memory_id,
        composed(entry.text),
        entry.kind,
        entry.category,
        entry.at,
        entry.source,
        json.dumps(entry.metadata, sort_keys=True),
    )
    repeats[content] += 1
    note = entry.to_note(
        id=f"note-{digest(content, repeats[content])[:14]}", memory_id=memory_id, now=now, imported=True
    )
    key = (memory_id, note.id)
    if composed(bundle.notes.setdefault(key, note).text) != composed(note.text):
        raise InputError(f"the id {note.id!r} is already used for another text, at {bundle.places[key]}")
    bundle.places.setdefault(key, place)
    bundle.extra_keys |= dict.fromkeys(extra_keys)


def composed(text: str) -> str:
    """For comparing only: some editors save an accent as a character of its own."""
    return unicodedata.normalize("NFC", text)


def _check_one_user(bundle: Bundle, entry: Entry, extra_keys: Sequence[str], chosen: str | None) -> None:
    """In one memory, a cycle would let one user's facts supersede another's."""
    for key in (key for key in entry.metadata if key_name(key) in _USER_KEYS):
        users = _count_user(bundle, chosen or DEFAULT_MEMORY, key_name(key), entry.metadata[key])
        if users > 1 and key in extra_keys and not chosen:
            raise InputError(
                f"{key} names a second user; rename it to memory_id to keep the users apart, "
                "or pass --memory-id to put them all in one memory"
            )


def _count_user(bundle: Bundle, memory_id: str | None, key: str, user: object) -> int:
    """Returns how many users `key` has named in that memory so far."""
    if memory_id is None or user is None:
        return 0
    (users := bundle.owners.setdefault((memory_id, key), set())).add(str(user))
    return len(users)
