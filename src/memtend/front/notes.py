"""Writing, finding and editing notes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from memtend.changes import editing
from memtend.front.base import Base, given
from memtend.front.learned import erase_with_what_was_learned
from memtend.records.change import Change
from memtend.records.entity import family
from memtend.records.entry import Entry, check_memory, check_name, check_text, named
from memtend.records.note import Hit, Kind, Note, Status, Trust
from memtend.records.plain import unknown
from memtend.records.run import Erasure
from memtend.records.times import TimeLike
from memtend.tending import deciding
from memtend.turns.query import search
from memtend.turns.recall import Wanted


class NoteMethods(Base):
    def remember(
        self,
        text: str,
        memory_id: str | None = None,
        *,
        kind: Kind = "semantic",
        category: str | None = None,
        at: TimeLike | None = None,
        source: str | None = None,
        importance: float | None = None,
        pinned: bool = False,
        trust: Trust | None = None,
        metadata: Mapping[str, Any] | None = None,
        id: str | None = None,
    ) -> Note:
        """Store a note, durably. `at` is when it was said or became true; `source` is a conversation's id."""
        values = given(text=text, memory_id=memory_id, kind=kind, category=category, at=at, source=source, id=id)
        values |= given(importance=importance, pinned=pinned, trust=trust, metadata=metadata)
        entry = Entry.read(values)
        self._await_capture(check_memory(entry.memory_id))  # or an earlier turn's facts could land after this note
        return editing.remember(self._context, entry)

    def recall(
        self,
        query: str,
        memory_id: str | None = None,
        k: int = 10,
        *,
        as_of: TimeLike | None = None,
        kind: Kind | None = None,
        category: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        messages: bool = True,
    ) -> list[Hit]:
        """The live notes and entities that best match `query`, or with `as_of` those that held then.

        Unless `messages` is False, also what the user said that no note holds. Such a hit has `from_message` set.
        """
        context, memory_id = self._context, check_memory(memory_id)
        wanted = replace(Wanted.read(k, as_of, kind, category, metadata), messages=messages, now=context.now())
        named("the query", check_text, query)
        self._await_capture(memory_id)
        hits = search(context.cache, memory_id, query, context.embed([query]).get(query), wanted)
        if as_of is None:
            self._usage.count(memory_id, (hit.id for hit in hits), context.now())
        return hits

    def correct(self, note_id: str, text: str, *, memory_id: str | None = None, by: str | None = None) -> Note:
        """Supersede a note at once, and return the new one. Notes that still rely on the old value are flagged."""
        return editing.correct(self._context, note_id, text, memory_id, by)

    def forget(self, note_id: str, *, memory_id: str | None = None, by: str | None = None) -> Note:
        """Take a note out of recall. Unlike `erase` it keeps the text, so `restore` can bring it back."""
        return editing.forget(self._context, note_id, memory_id, by)

    def pin(self, note_id: str, *, memory_id: str | None = None, by: str | None = None) -> Note:
        return editing.set_pin(self._context, note_id, memory_id, by, pinned=True)

    def unpin(self, note_id: str, *, memory_id: str | None = None, by: str | None = None) -> Note:
        return editing.set_pin(self._context, note_id, memory_id, by, pinned=False)

    def restore(self, note_id: str, by: str | None = None, *, memory_id: str | None = None) -> Note:
        """Make a retired note live again. What retired it is not proposed again."""
        return deciding.restore(self._context, note_id, memory_id, by, self._live_sources)

    def erase(
        self,
        memory_id: str | None = None,
        *,
        conversation_id: str | None = None,
        note_id: str | None = None,
        by: str | None = None,
    ) -> Erasure:
        """Remove a note, a conversation with its notes, or with `memory_id` alone a whole memory. This is final."""
        self.flush()
        return erase_with_what_was_learned(self._context, memory_id, conversation_id, note_id, by)

    def notes(self, memory_id: str | None = None, status: Status | None = None) -> list[Note]:
        """One memory's notes in the order of recording; of every status, unless one is named."""
        if status not in (None, *get_args(Status)):
            raise unknown("status", status, get_args(Status))
        self._await_capture(memory_id := check_memory(memory_id))
        self._usage.flush()
        with self._store.read() as transaction:
            return [note for note in transaction.notes(memory_id, status, form="note") if not note.offers_a_fix]

    def note(self, note_id: str, *, memory_id: str | None = None) -> Note:
        check_name("note_id", note_id)
        self._usage.flush()
        with self._store.read() as transaction:
            return next(transaction.notes(transaction.locate(note_id, memory_id), note_id=note_id))

    def memories(self) -> list[str]:
        with self._store.read() as transaction:
            return transaction.memory_ids()

    def agents(self) -> list[str]:
        """The agents that share this database."""
        with self._store.read() as transaction:
            return transaction.agent_ids()

    def history(self, id: str, *, memory_id: str | None = None) -> list[Change]:
        """The journal's entries about a record, oldest first; for an entity, those about its values too.

        An erased record's have no text.
        """
        with self._store.read() as transaction:
            entries = transaction.journal.about(check_name("id", id), memory_id)
            if len({entry.memory_id for entry in entries}) != 1:
                memory_id = transaction.locate(id, memory_id)
            entries = transaction.flag_words.in_changes([e for e in entries if memory_id in (None, e.memory_id)])
        if not (entries and id.startswith("entity-")):
            return entries
        with self._context.cache.open(entries[0].memory_id or "") as (memory, transaction):
            rows = [row for group in family(id, memory.about) for row in group]
            entries += [change for row in rows for change in transaction.journal.about(row.id, row.memory_id)]
            return transaction.journal.by_ids(change.change_id for change in entries)
