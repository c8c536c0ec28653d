"""Finds the notes that a new fact repeats or conflicts with, however they were stored."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from memtend.jobs.job import View
from memtend.jobs.standing_in import objection
from memtend.language.index import index, read_topics
from memtend.language.speech import held
from memtend.language.speech.stated import DISLIKES, LIKES, Claim
from memtend.language.speech.things import Sure
from memtend.records import entity
from memtend.records.note import CONVERSATION_SUMMARY, TOOL_OUTPUT, Note

_TOPIC_REACH = 8
_CLOSEST = 6
_NOT_STATEMENTS = (TOOL_OUTPUT, CONVERSATION_SUMMARY)


@dataclass
class Standing:
    same: list[Note] = field(default_factory=list)
    """Of any status."""
    certain: list[Note] = field(default_factory=list)
    doubtful: list[Note] = field(default_factory=list)


class Rivals:
    def __init__(self, view: View) -> None:
        self._view = view
        self._claims: dict[tuple[str, str], list[tuple[str, Claim, bool]]] = {}

    def added(self, note: Note, claim: Claim | None) -> None:
        for key in index(note.text).keys:
            self._by_key[key].append(note.id)
        if claim and (known := self._claims.get((note.about or "", _group(claim)))) is not None:
            known.append((note.id, claim, False))

    def of(self, note: Note, claim: Claim | None, subjects: frozenset[str]) -> Standing:
        """`subjects` are the names, in lower case, by which a note may speak of whoever stated it."""
        keys, standing = index(note.text).keys, Standing()
        if claim:
            self._by_claim(note, claim, subjects, standing)
        worded_alike = (row for row in self._rows(self._by_key.get(keys[0], [])) if _same_occasion(row, note))
        standing.same += [row for row in worded_alike if row not in standing.same]
        if note.kind == "semantic" and not any(row.status == "live" for row in standing.same):
            seen = {row.id for row in (*standing.same, *standing.certain, *standing.doubtful)}
            others = [row for row in self._related(note, keys) if row.id not in seen and not _both_claim(row, note)]
            standing.certain += self._outdating(others, note)
        return standing

    @cached_property
    def _notes(self) -> list[Note]:
        notes = self._view.memory.records("note")
        return [n for n in notes if n.status in ("live", "superseded") and n.category not in _NOT_STATEMENTS]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        memory, found = self._view.memory, defaultdict(list)
        for note in self._notes:
            keys = memory.stamps[memory.position[note.id]].keys
            for key in (*keys[:1], *read_topics(keys)):
                found[key].append(note.id)
        return found

    def _rows(self, ids: list[str]) -> list[Note]:
        return [row for note_id in dict.fromkeys(ids) if (row := self._view.memory.get(note_id))]

    def _by_claim(self, note: Note, claim: Claim, subjects: frozenset[str], standing: Standing) -> None:
        key = (note.about or "", _group(claim))
        if key not in self._claims:
            self._claims[key] = self._claims_for(*key, subjects)
        for note_id, theirs, says_more in self._claims[key]:
            row = self._view.memory.get(note_id)
            if row and held.repeats(claim, theirs):
                standing.same += [row] if row.form == "note" else []
            elif row and row.status == "live":
                sure = held.conflict(theirs, claim) if row.when <= note.when else held.conflict(claim, theirs)
                if sure and row not in (*standing.certain, *standing.doubtful):
                    (standing.certain if sure is Sure.YES and not says_more else standing.doubtful).append(row)

    def _claims_for(self, about: str, group: str, subjects: frozenset[str]) -> list[tuple[str, Claim, bool]]:
        """(note id, claim, whether the note says more): first those stored as data, then those only in words."""
        found = []
        for row in entity.family(about, self._view.memory.about)[1]:
            if (stored := entity.Claim.of(row)) and row.status != "merged":
                claim = Claim(stored.attribute, str(stored.value), "", stored.many, stored.denied)
                found += [(row.id, claim, False)] if _group(claim) == group else []
        cue = held.cue(group)
        for row in self._notes:
            if row.kind == "semantic" and row.status == "live" and not row.about and cue.search(row.text):
                reading = held.held(row.text)
                claims = reading.claims if reading.subject in subjects else ()
                found += [(row.id, claim, reading.says_more) for claim in claims if _group(claim) == group]
        return found

    def _related(self, note: Note, keys: tuple[str, ...]) -> list[Note]:
        """Those that are worded alike; for the trained judge, also the closest in meaning."""
        rows = self._rows(
            [note_id for key in read_topics(keys) for note_id in self._by_key.get(key, [])[-_TOPIC_REACH:]]
        )
        if self._view.models.relating and len(self._view.memory):
            rows += [hit.note for hit in self._view.search(note.text, _CLOSEST)]
        unique = {row.id: row for row in rows if row.form == "note" and row.category not in _NOT_STATEMENTS}
        return [row for row in unique.values() if row.status == "live" and row.kind == "semantic"]

    def _outdating(self, rows: list[Note], note: Note) -> list[Note]:
        """Those that it ends, or is ended by, for certain. `merge` takes up whatever is doubtful here."""
        pairs = [(row, note) if row.when <= note.when else (note, row) for row in rows]
        return [
            row
            for row, (older, newer), found in zip(rows, pairs, self._view.relate(pairs), strict=True)
            if found and found.ends and found.ends.certain and not objection(newer, older, update=True)
        ]


def _group(claim: Claim) -> str:
    return LIKES if claim.attribute == DISLIKES else claim.attribute


def _both_claim(one: Note, other: Note) -> bool:
    """Then the claims have settled it, but for "prefers aisle seats" after "prefers window seats"."""
    return bool(one.about and other.about) and not (" prefers " in one.text and " prefers " in other.text)


def _same_occasion(row: Note, note: Note) -> bool:
    """The same words on another day are another event."""
    return row.kind == note.kind and (note.kind != "episodic" or row.when.date() == note.when.date())
