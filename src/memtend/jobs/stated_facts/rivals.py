"""Finds the notes that a new fact repeats or conflicts with, however they were stored."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from memtend.errors import ModelError
from memtend.jobs.job import View
from memtend.jobs.standing_in import objection
from memtend.jobs.stated_facts.listening import vectors
from memtend.language.speech import held, tastes
from memtend.language.speech.stated import DISLIKES, GOAL, LIKES, Avowal, Stated
from memtend.language.wording import wording
from memtend.records import entity
from memtend.records.note import CONVERSATION_SUMMARY, MESSAGE, SPEAKER, TOOL_OUTPUT, UNTIL, Note

_NOT_STATEMENTS = (TOOL_OUTPUT, CONVERSATION_SUMMARY)
# How many rows go before the judge, and how close they must be. A change often shares no word with what it ends.
_FOR_A_CHANGE, _FOR_A_FACT = (8, 0.12), (2, 0.35)
_SEARCHED = 40
_POSSIBLE = 0.1
_log = logging.getLogger(__name__)


@dataclass
class Standing:
    same: list[Note] = field(default_factory=list)
    """Of any status."""
    certain: list[Note] = field(default_factory=list)
    doubtful: list[Note] = field(default_factory=list)
    """A person is asked."""
    possible: list[Note] = field(default_factory=list)
    """Earlier ones that are not worth asking about. Recall only puts the new fact before them."""


class Rivals:
    def __init__(self, view: View) -> None:
        self._view = view
        self._claims: dict[tuple[str, str], list[tuple[str, Avowal, bool]]] = {}

    def added(self, note: Note, claim: Avowal | None) -> None:
        self._by_wording[wording(note.text)].append(note.id)
        if claim and (known := self._claims.get((note.about or "", _group(claim)))) is not None:
            known.append((note.id, claim, False))

    def of(self, note: Note, fact: Stated, subjects: frozenset[str]) -> Standing:
        """`subjects` are the names, in lower case, by which a note may speak of whoever stated it."""
        standing = Standing()
        if fact.claim:
            self._by_claim(note, fact.claim, subjects, standing)
            self._by_liking(note, fact.claim, standing)
        alike = filter(None, map(self._view.memory.get, dict.fromkeys(self._by_wording.get(wording(note.text), []))))
        standing.same += [row for row in alike if _same_occasion(row, note) and row not in standing.same]
        changes = fact.changes
        if (changes or note.kind == "semantic") and not any(row.status == "live" for row in standing.same):
            seen = {row.id for row in (*standing.same, *standing.certain, *standing.doubtful)}
            self._by_judge(note, [row for row in self._related(note, changes) if row.id not in seen], standing)
        return standing

    @cached_property
    def _notes(self) -> list[Note]:
        notes = self._view.memory.records("note")
        return [n for n in notes if n.status in ("live", "superseded") and n.category not in _NOT_STATEMENTS]

    @cached_property
    def _by_wording(self) -> dict[str, list[str]]:
        memory, found = self._view.memory, defaultdict(list)
        for note in self._notes:
            found[memory.stamps[memory.position[note.id]].keys[0]].append(note.id)
        return found

    def _by_claim(self, note: Note, claim: Avowal, subjects: frozenset[str], standing: Standing) -> None:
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
                    (standing.certain if sure is held.Sure.YES and not says_more else standing.doubtful).append(row)

    def _by_liking(self, note: Note, claim: Avowal, standing: Standing) -> None:
        """A liking is seldom taken back in the words that it was given in, so its value is not enough to find it."""
        if claim.attribute != (LIKES if claim.denied else DISLIKES):
            return
        for row in self._view.closest(claim.value, _SEARCHED, live=True):
            earlier = row.when <= note.when and _may_conflict(row, note, True) and row not in standing.certain
            if earlier and tastes.only_likes(row.text, claim.value):
                standing.doubtful = [other for other in standing.doubtful if other != row]
                standing.certain.append(row)

    def _claims_for(self, about: str, group: str, subjects: frozenset[str]) -> list[tuple[str, Avowal, bool]]:
        """(note id, claim, whether the note says more): first those stored as data, then those only in words."""
        found = []
        for row in entity.family(about, self._view.memory.about)[1]:
            if (stored := entity.Assertion.of(row)) and row.status != "merged":
                claim = Avowal(stored.attribute, str(stored.value), "", stored.many, stored.denied)
                found += [(row.id, claim, False)] if _group(claim) == group else []
        cue = held.cue(group)
        for row in self._notes:
            if row.kind == "semantic" and row.status == "live" and not row.about and cue.search(row.text):
                reading = held.held(row.text)
                claims = reading.claims if reading.subject in subjects else ()
                found += [(row.id, claim, reading.says_more) for claim in claims if _group(claim) == group]
        return found

    def _related(self, note: Note, changes: bool) -> list[Note]:
        memory, (count, least) = self._view.memory, _FOR_A_CHANGE if changes else _FOR_A_FACT
        vector = vectors(self._view, [note.text]).get(note.text)

        def is_close(row: Note) -> bool:
            place = memory.position[row.id]
            return vector is None or not memory.facts["usable_vector"][place] or memory.vectors[place] @ vector >= least

        rows = (row for row in self._view.closest(note.text, _SEARCHED, live=True) if _may_conflict(row, note, changes))
        return list(filter(is_close, rows))[:count]

    def _by_judge(self, note: Note, rows: list[Note], standing: Standing) -> None:
        pairs = [(row, note) if row.when <= note.when else (note, row) for row in rows]
        try:
            relations = self._view.relate(pairs)
        except ModelError as error:  # the fact is stored all the same, and `merge` compares it
            if not self._view.urgent:
                raise
            _log.warning("a fact is stored without the judge: %s", type(error.__cause__ or error).__name__)
            return
        for row, (older, newer), found in zip(rows, pairs, relations, strict=True):
            doubt = objection(newer, older, update=True)
            if found is None or (doubt and doubt.final):
                continue
            if found.ends and found.ends.certain and not (doubt or found.ends.rest):
                standing.certain.append(row)
            elif found.ends and row.form == "note":
                standing.doubtful.append(row)
            elif older is row and found.odds and found.odds.conflict >= _POSSIBLE:
                standing.possible.append(row)


def same_message(row: Note, note: Note) -> bool:
    [own] = note.sources
    return any((s.conversation_id, s.message) == (own.conversation_id, own.message) for s in row.sources)


def _may_conflict(row: Note, note: Note, changes: bool) -> bool:
    if same_message(row, note) or (
        row.sources and row.sources[0].quote and row.data.get(SPEAKER) != note.data.get(SPEAKER)
    ):
        return False
    if row.form == MESSAGE:
        return changes and row.when <= note.when
    return (
        row.form == "note"
        and row.kind != "episodic"
        and row.category not in _NOT_STATEMENTS
        and not _both_valued(row, note)
    )


def _group(claim: Avowal) -> str:
    return LIKES if claim.attribute == DISLIKES else claim.attribute


def _both_valued(one: Note, other: Note) -> bool:
    """Then their values have settled it. Only the judge can tell whether two tastes are about the same thing."""
    return all(note.about and note.data.get("attribute") not in (LIKES, DISLIKES, GOAL) for note in (one, other))


def _same_occasion(row: Note, note: Note) -> bool:
    """The same words on another day are another event, or another plan."""
    if row.kind != note.kind or row.data.get(UNTIL) != note.data.get(UNTIL):
        return False
    return note.kind != "episodic" or row.when.date() == note.when.date()
