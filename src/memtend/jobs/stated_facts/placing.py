"""Turns stated facts into notes, and sets each against what the memory holds."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from memtend.jobs import claims
from memtend.jobs.job import View
from memtend.jobs.source_rule import rank
from memtend.jobs.stated_facts import reflection
from memtend.jobs.stated_facts.listening import vectors
from memtend.jobs.stated_facts.rivals import Rivals, Standing, same_message
from memtend.language.speech import held
from memtend.language.speech.stated import Stated
from memtend.models.tasks import quoted
from memtend.records import entity, operations
from memtend.records.change import Change, add
from memtend.records.conversation import Message
from memtend.records.index import digest
from memtend.records.note import CHANGES, MAY_END, MESSAGE, SPEAKER, UNTIL, WARY, Form, Note, Source

_PROPOSED_CONFIDENCE = 0.9


class Placing:
    def __init__(self, view: View, now: datetime, *, reviewed: bool = True) -> None:
        """Unless `reviewed`, facts are stored as `remember` stores them, whatever `auto_apply` says."""
        self._view, self._now, self._reviewed = view, now, reviewed
        self._rivals = Rivals(view)
        self._speakers: dict[str, str] = {}

    def changes(
        self,
        conversation_id: str,
        message: Message,
        facts: Sequence[Stated],
        speaker: str | None,
        *,
        proposed: bool = False,
    ) -> Iterator[Change]:
        notes = [self._row(conversation_id, message, fact, speaker) for fact in facts]
        # An earlier release, or another embedder, may have put the same words in another way.
        ids = {note.id for note in notes}
        others = [row for row in self._view.memory.said_in(conversation_id, message.index) if row.id not in ids]
        taken = [row.sources[0] for row in others if (row.form == "note" and not proposed) or row.status != "live"]
        new = [
            (note, fact)
            for note, fact in zip(notes, facts, strict=True)
            if not self._known(note) and not any(map(note.sources[0].overlaps, taken))
        ]
        vectors(self._view, [note.text for note, _ in new])
        for note, fact in new:
            waits = self._reviewed and not self._view.policy(note).auto_apply
            note = replace(note, confidence=_PROPOSED_CONFIDENCE) if proposed else note
            if claim := fact.claim:
                about = yield from self._speaker(speaker, waits)
                data = entity.Assertion(claim.attribute, claim.value, claim.many, claim.denied).data
                note = replace(note, about=about, data={**note.data, **data})
            for change in self._placed(note, fact, speaker, waits):
                yield replace(change, evidence=f"said in {conversation_id}: {quoted(fact.quote)}")

    def keep(self, conversation_id: str, message: Message, rest: Sequence[Stated], speaker: str | None) -> None:
        """Make findable what no note holds. It is trusted less than a note, and replaces nothing."""
        rows = [self._row(conversation_id, message, words, speaker, MESSAGE) for words in rest]
        vectors(self._view, [row.text for row in rows if not self._known(row)])
        for row in rows:
            self._view.keep_findable(replace(row, kind="episodic", trust="inferred", importance=0.0))

    def _known(self, note: Note) -> bool:
        return note.id in self._view.memory.position or bool(self._view.waiting(note))

    def _row(
        self, conversation_id: str, message: Message, fact: Stated, speaker: str | None, form: Form = "note"
    ) -> Note:
        memory_id = self._view.memory_id
        data = {
            "significant": reflection.is_significant(fact),
            UNTIL: fact.until and fact.until.isoformat(),
            SPEAKER: speaker,
            CHANGES: fact.changes,
            WARY: fact.wary,
        }
        return Note(
            f"{form}-{digest(memory_id, conversation_id, message.index, fact.text)}",
            memory_id,
            fact.text,
            self._now,
            fact.kind,
            at=fact.at,
            imported=fact.at is None,
            sources=(Source(conversation_id, message.index, fact.quote),),
            importance=reflection.importance(fact),
            form=form,
            data={key: value for key, value in data.items() if value},
        )

    def _placed(self, note: Note, fact: Stated, speaker: str | None, waits: bool) -> Iterator[Change]:
        view, now, claim = self._view, self._now, fact.claim
        standing = self._rivals.of(note, fact, self._subjects(note.about, speaker))
        if claim and claim.only_retracts and not self._retracts(note, standing):
            return
        if any(same_message(row, note) for row in standing.same):
            return
        if fact.wary:  # what outranks it still does
            beaten = [row for row in standing.certain if rank(view, row) <= (True, note.authority, note.when)]
            standing.certain = [row for row in standing.certain if row not in beaten]
            standing.doubtful += [row for row in beaten if row.form != MESSAGE]
        if standing.possible:
            note = replace(note, data={**note.data, MAY_END: [row.id for row in standing.possible]})
        yield from claims.settle(view, note, standing.certain, standing.same, now, waits=waits)
        stored = view.memory.get(note.id)
        if stored and stored.status != "merged":
            self._rivals.added(stored, claim)
        for row in standing.doubtful if stored and stored.status == "live" else ():
            loser, winner = sorted((view.memory.get(row.id) or row, note), key=lambda n: rank(view, n))
            if loser.status == winner.status == "live":
                change = claims.give_way(view, loser, winner, now, waits=True)
                yield replace(change, reason="a later statement may replace it, but both may hold")

    def _retracts(self, note: Note, standing: Standing) -> bool:
        """There is something for it to end. Read again by a cycle, it must not end what was said after it."""
        rows = (*standing.certain, *standing.doubtful)
        return any(row.when < note.when or (row.when == note.when and self._came_first(row, note)) for row in rows)

    def _came_first(self, row: Note, note: Note) -> bool:
        [own] = note.sources
        places = [source.message or 0 for source in row.sources if source.conversation_id == own.conversation_id]
        return max(places) < (own.message or 0) if places else self._view.urgent

    def _subjects(self, about: str | None, speaker: str | None) -> frozenset[str]:
        if about != entity.USER:
            return frozenset({(speaker or held.USER).casefold()})
        return frozenset({held.USER, *self._user_names()})

    def _user_names(self) -> set[str]:
        rows = (row for row in self._view.memory.about(entity.USER) if row.data.get("attribute") == "name")
        return {str(row.data["value"]).casefold() for row in rows if row.status == "live" and not row.data["denied"]}

    def _speaker(self, name: str | None, waits: bool) -> Generator[Change, None, str]:
        """Returns the entity that a speaker's attributes belong to, and adds it if it is new."""
        if name is None or (key := name.casefold()) in {held.USER, *self._user_names()}:
            return entity.USER
        if key not in self._speakers:
            people = (row for row in self._view.memory.records("entity") if row.status == "live")
            found = next((row for row in people if row.data["name"].casefold() == key and _is_person(row)), None)
            row = found or _person(self._view.memory_id, name, self._now)
            self._speakers[key] = row.id
            if found is None:
                yield Change(operations.ADD_ENTITY, "they speak in a conversation", (add(row),), waits=waits)
        return self._speakers[key]


def _person(memory_id: str, name: str, now: datetime) -> Note:
    row_id = f"entity-{digest(memory_id, 'speaker', name.casefold())}"
    return Note(row_id, memory_id, f"{name} (person)", now, form="entity", data={"name": name, "type": "person"})


def _is_person(row: Note) -> bool:
    return row.data.get("type") in (None, "person")
