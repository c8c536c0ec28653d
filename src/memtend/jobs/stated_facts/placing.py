"""Turns stated facts into notes, and sets each against what the memory holds."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from memtend.jobs import claims
from memtend.jobs.job import View
from memtend.jobs.source_rule import rank
from memtend.jobs.stated_facts.rivals import Rivals, Standing
from memtend.language.speech import held, reflection
from memtend.language.speech.extract import stated
from memtend.language.speech.spans import last_sentence
from memtend.language.speech.stated import Claim, Stated
from memtend.models.tasks import quoted
from memtend.records import entity, operations
from memtend.records.change import LIVE, Change, add, retire, update
from memtend.records.conversation import Message
from memtend.records.index import digest
from memtend.records.note import Note, Source

_PROPOSED_CONFIDENCE = 0.9
_JOKE_REACH = 4  # messages


class Placing:
    def __init__(self, view: View, now: datetime, *, reviewed: bool = True) -> None:
        """Unless `reviewed`, facts are stored as `remember` stores them, whatever `auto_apply` says."""
        self._view, self._now, self._reviewed = view, now, reviewed
        self._rivals = Rivals(view)
        self._speakers: dict[str, str] = {}

    def changes(
        self, conversation_id: str, message: Message, facts: Sequence[Stated], *, proposed: bool = False
    ) -> Iterator[Change]:
        notes = [self._note(conversation_id, message, fact) for fact in facts]
        new = [(note, fact) for note, fact in zip(notes, facts, strict=True) if not self._known(note)]
        if not self._view.urgent:  # outside a cycle vectors follow the commit, so a failing embedder loses nothing
            self._view.embed([note for note, _ in new])
        for note, fact in new:
            waits = self._reviewed and not self._view.policy(note).auto_apply
            note = replace(note, confidence=_PROPOSED_CONFIDENCE) if proposed else note
            if claim := fact.claim:
                about = yield from self._speaker(message.name, waits)
                data = entity.Claim(claim.attribute, claim.value, claim.many, claim.denied).data
                note = replace(note, about=about, data=data)
            for change in self._placed(note, claim, message.name, waits):
                yield replace(change, evidence=f"said in {conversation_id}: {quoted(fact.quote)}")

    def take_back(self, conversation_id: str, joke: Message) -> Iterator[Change]:
        """ "Just kidding" withdraws what the speaker's last sentence gave, and brings back what that replaced."""
        conversation = self._view.conversation(conversation_id, max(joke.index - _JOKE_REACH, 0))
        before = [m for m in conversation.messages[:_JOKE_REACH] if m.index < joke.index] if conversation else []
        for message in [m for m in before if m.role == "user" and m.name == joke.name][-1:]:
            facts = stated(message.text, message.at, message.name)
            for fact in (fact for fact in facts if fact.quote in last_sentence(message.text)):
                note = self._view.memory.get(self._note(conversation_id, message, fact).id)
                if note and note.status == "live" and note.mentions == 1 and not note.pinned:
                    replaced = (n for n in self._view.memory.records("note") if n.replaced_by == note.id)
                    back = [update(n, **LIVE) for n in replaced if n.status == "superseded"]
                    reason = "the user said that it was a joke"
                    yield retire(operations.SUPPRESS, note, "suppressed", reason, self._now, *back)

    def _known(self, note: Note) -> bool:
        return note.id in self._view.memory.position or bool(self._view.waiting(note))

    def _note(self, conversation_id: str, message: Message, fact: Stated) -> Note:
        memory_id = self._view.memory_id
        return Note(
            f"note-{digest(memory_id, conversation_id, message.index, fact.text)}",
            memory_id,
            fact.text,
            self._now,
            fact.kind,
            at=fact.at,
            imported=fact.at is None,
            sources=(Source(conversation_id, message.index, fact.quote),),
            importance=reflection.importance(fact),
            data={"significant": True} if reflection.is_significant(fact) else {},
        )

    def _placed(self, note: Note, claim: Claim | None, speaker: str | None, waits: bool) -> Iterator[Change]:
        view, now = self._view, self._now
        subjects = self._subjects(note.about, speaker)
        standing = self._rivals.of(note, claim, subjects)
        if claim and claim.only_retracts and not self._retracts(note, standing):
            return
        if any(_same_message(row, note) for row in standing.same):
            return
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


def _same_message(row: Note, note: Note) -> bool:
    [own] = note.sources
    return any((s.conversation_id, s.message) == (own.conversation_id, own.message) for s in row.sources)
