"""Picks the hits from scored notes. It has no side effects, so a cycle's draft is searched the same way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, Self, get_args

import numpy as np

from memtend.errors import InputError
from memtend.language.index import read_topics
from memtend.language.terms import query_terms
from memtend.models.matters import matters
from memtend.records.entity import rendered
from memtend.records.entry import check_metadata, named
from memtend.records.index import Vectors
from memtend.records.note import MESSAGE, RECALLED, Hit, Kind, Note
from memtend.records.plain import unknown
from memtend.records.snapshot import Ends, Places, Snapshot
from memtend.records.times import TimeLike, to_utc
from memtend.turns.clues import Question
from memtend.turns.matter import leaning, question
from memtend.turns.messages import is_over, looks_ahead, looks_back, shown
from memtend.turns.recency import REACH, later_first
from memtend.turns.reranking import rerank
from memtend.turns.scoring import Scores, cosines_for, favour_speakers, holds_speech, live_rows, score, with_own_words

Rivals = Callable[[Sequence[str]], Mapping[str, str]]
"""For those of the given notes that a waiting change would supersede: by which note."""
_SUCCESSOR_SHARE = 0.8
_NEARLY = 0.85


@dataclass(frozen=True)
class Wanted:
    k: int = 10
    as_of: datetime | None = None
    kind: str | None = None
    category: str | None = None
    metadata: Mapping[str, Any] | None = None
    messages: bool = True
    now: datetime | None = None
    """Tells which plans are over."""
    ahead: bool = False
    """The query asks what is to come."""

    @classmethod
    def read(cls, k: int, as_of: TimeLike | None, kind: str | None, category: str | None, metadata: object) -> Self:
        if not isinstance(k, int) or k < 1:
            raise InputError(f"k must be a whole number of at least 1, not {k!r}")
        if kind not in (None, *get_args(Kind)):
            raise unknown("kind", kind, get_args(Kind))
        filters = None if metadata is None else named("metadata", check_metadata, metadata)
        return cls(k, None if as_of is None else to_utc(as_of), kind, category, filters)

    @property
    def narrows(self) -> bool:
        """Its hits may lie far down among all rows."""
        return bool(self.as_of or self.kind or self.category or self.metadata or not self.messages)

    def admits(self, note: Note) -> bool:
        return (
            note.form in RECALLED
            and not note.offers_a_fix
            and (self.messages or note.form != MESSAGE)
            and not (self.ahead and is_over(note, self.as_of or self.now))
            and self.kind in (None, note.kind)
            and self.category in (None, note.category)
            and all(
                key in note.metadata and note.metadata[key] == value for key, value in (self.metadata or {}).items()
            )
        )


class Query(NamedTuple):
    text: str
    vector: Vectors | None
    embedder: str | None
    postings: Sequence[Places]


def find(memory: Snapshot, query: Query, wanted: Wanted, rivals: Rivals) -> list[Hit]:
    terms, asked = query_terms(query.text), _question(memory, query)
    postings, cosines = with_own_words(memory, terms, query.postings), None
    if query.vector is not None:
        cosines = cosines_for(memory, leaning(asked) if asked else query.vector, postings, exact=wanted.narrows)
    scores = score(memory, cosines, postings)
    if holds_speech(memory):
        favour_speakers(memory, terms, scores)
    of_today = wanted.as_of is None and not looks_back(query.text)
    if asked and (reranked := rerank(memory, asked, scores, of_today=of_today)) is not None:
        return ranked(memory, query.text, reranked, wanted, rivals, reranked=True)
    return ranked(memory, query.text, scores, wanted, rivals)


def _question(memory: Snapshot, query: Query) -> Question | None:
    """None in a memory of notes alone, and for vectors that the models cannot read."""
    if query.vector is None or not holds_speech(memory) or query.embedder != matters().embedder:
        return None
    return question(query.text, query.vector, [len(places) for places in query.postings], len(memory))


def ranked(
    memory: Snapshot, query: str, scores: Scores, wanted: Wanted, rivals: Rivals, *, reranked: bool = False
) -> list[Hit]:
    hits = pick(memory, scores, replace(wanted, k=max(wanted.k, REACH), ahead=looks_ahead(query)), rivals)
    return later_first(memory, hits, query, reranked=reranked)[: wanted.k]


def pick(memory: Snapshot, scores: Scores, wanted: Wanted, rivals: Rivals) -> list[Hit]:
    matches = _current(memory, scores, wanted) if wanted.as_of is None else _as_of(memory, scores, wanted, wanted.as_of)
    hits: dict[str, Hit] = {}
    for note, match in _messages_once(matches):
        row = rendered(note, memory.about, wanted.as_of) if wanted.as_of and note.form == "entity" else note
        if note.id not in hits and (text := shown(memory, row, wanted.as_of or wanted.now)) is not None:
            hits[note.id] = Hit(note.id, text, match, note, note.form == MESSAGE)
        if len(hits) == wanted.k:
            break
    return _winners_first(memory, list(hits.values()), wanted, rivals)[: wanted.k]


def _messages_once(matches: Iterator[tuple[Note, float]]) -> Iterator[tuple[Note, float]]:
    """The remains of a message that has given a hit come after all other hits, unless they match nearly as well."""
    seen: dict[tuple[str, int | None], float] = {}
    remains = []
    for note, match in matches:
        said = next(((source.conversation_id, source.message) for source in note.sources), ("", None))
        if note.form == MESSAGE and match < _NEARLY * seen.get(said, 0):
            remains.append((note, match))
        else:
            seen.setdefault(said, match)
            yield note, (least := match)
    yield from ((note, min(match, least)) for note, match in remains)


def _best_first(memory: Snapshot, scores: Scores) -> Iterator[tuple[Note, float]]:
    """Sorts only as far as the caller reads. Among equal scores the later note comes first."""
    ceiling, size = np.inf, 64
    while ceiling > 0:
        # NumPy finds the smallest many times faster than the largest where most scores are equal.
        floor = -np.partition(-scores, size - 1)[size - 1] if size < len(scores) else 0
        part = np.flatnonzero((scores >= floor) & (scores < ceiling) & (scores > 0))
        for position in part[np.lexsort((-part, -memory.facts["when"][part], -scores[part]))].tolist():
            yield memory.notes[position], float(scores[position])
        ceiling, size = floor, size * 8


def _current(memory: Snapshot, scores: Scores, wanted: Wanted) -> Iterator[tuple[Note, float]]:
    """Live notes. One is also found through the words of the notes that it replaced."""
    live = live_rows(memory)
    ends: Ends = {}
    for matched, match in _best_first(memory, np.where(live, scores, scores * _SUCCESSOR_SHARE)):
        note = memory.successor(matched, ends)
        # A merged copy's metadata finds its survivor too.
        if note and note.status == "live" and wanted.admits(matched if memory.survivor(matched) is note else note):
            yield note, match


def _as_of(memory: Snapshot, scores: Scores, wanted: Wanted, moment: datetime) -> Iterator[tuple[Note, float]]:
    """What held at `moment`, as far as is known today."""
    ends: Ends = {}
    last_said: dict[str, datetime] = {}
    for said in memory.notes:
        if said.when <= moment and (note := memory.survivor(said, ends)):
            last_said[note.id] = max(said.when, last_said.get(note.id, said.when))
    held, not_yet = set(), set()
    for note in memory.notes:
        if note.status == "superseded" and note.id in last_said and moment < (note.valid_until or note.when):
            successor = memory.get(note.replaced_by)
            successor = successor and memory.survivor(successor, ends)
            # Values can take turns (Paris, Berlin, Paris): the one that was said last held.
            if not (successor and successor.id in last_said and last_said[successor.id] > last_said[note.id]):
                held.add(note.id)
                not_yet.add(successor and successor.id)
    held -= _overtaken(memory, sorted(held, key=last_said.__getitem__, reverse=True))
    seen = set()
    for matched, match in _best_first(memory, scores):
        note = memory.survivor(matched, ends)
        if note is None or note.id in seen or note.id in not_yet or matched.when > moment or not wanted.admits(matched):
            continue
        if note.status == "live" or note.id in held:
            seen.add(note.id)
            yield (note if note.when <= moment else matched), match


def _overtaken(memory: Snapshot, latest_first: list[str]) -> set[str]:
    """History can arrive out of order, so that two earlier values gave way to one note. Only the later one held."""
    taken: set[tuple[str | None, str]] = set()
    overtaken = set()
    for position in (memory.position[note_id] for note_id in latest_first):
        note, keys = memory.notes[position], memory.stamps[position].keys
        topics = {(note.replaced_by, topic) for topic in read_topics(keys)}
        if topics & taken:
            overtaken.add(note.id)
        taken |= topics
    return overtaken


def _winners_first(memory: Snapshot, hits: list[Hit], wanted: Wanted, rivals: Rivals) -> list[Hit]:
    """While a conflict waits, the note that would win comes just before the other. So does an episode's summary."""
    winners: dict[str, str] = {}
    asking = [hit.id for hit in hits]
    while asking:
        found = rivals(asking)
        winners |= found
        asking = [winner for winner in found.values() if winner not in winners]
    for hit in hits:
        summaries = (note.id for note in memory.derived_from(hit.id) if note.status == "live" and note.form == "note")
        if hit.note.kind == "episodic" and (summary := next(summaries, None)):
            winners.setdefault(hit.id, summary)
    ordered: dict[str, Hit] = {}
    for hit in hits:
        chain = [hit]
        while (winner := memory.get(winners.get(chain[-1].id))) and all(winner.id != link.id for link in chain):
            if winner.status != "live" or not wanted.admits(winner) or (wanted.as_of and winner.when > wanted.as_of):
                break
            chain.append(
                Hit(winner.id, shown(memory, winner, wanted.as_of or wanted.now) or winner.text, hit.score, winner)
            )
        for link in reversed(chain):
            ordered.setdefault(link.id, link)
    return list(ordered.values())
