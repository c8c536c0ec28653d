"""A person's search. Recall always has a best guess; this gives only what matches, among notes of any status."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from memtend.context import Context
from memtend.language.lexicon.public_words import public_words
from memtend.language.terms import query_terms, telling_words
from memtend.records.index import Vectors
from memtend.records.note import MESSAGE, Hit, Status
from memtend.records.snapshot import Ends, Snapshot
from memtend.turns.query import search
from memtend.turns.recall import Wanted, pick
from memtend.turns.scoring import Scores, match

# What unrelated texts score differs between embedders and between notes, so it is measured on these.
_NONSENSE = ("wqxz vbnk", "hjklo ptrew", "mnbvc", "zorvath quilp", "kkjh 7gf", "drxlp unmo yytq")
_LEAST_GAIN = 0.25  # of the way from there to a cosine of 1
_LEAST_GAIN_OF_NO_WORD = 0.4  # a name, a slip or another language; nonsense can resemble a word by its letters
_SPARE_HITS = 100  # recall ranks the neighbours of a match among the matches


@dataclass(frozen=True)
class Sought:
    """All of these hold together."""

    words: str = ""
    status: Status | None = None
    """As it is today. None matches any."""
    as_of: datetime | None = None


def look_for(context: Context, memory_id: str, sought: Sought, most: int) -> list[Hit]:
    """The best match first, or with no words the latest."""
    vectors = context.embed([sought.words, *_NONSENSE]) if sought.words else {}
    with context.cache.open(memory_id) as (memory, transaction):
        if not memory.notes:
            return []
        scores = (memory.of_form("note") | memory.of_form("entity")).astype(np.float32)
        if sought.words:
            scores += memory.of_form(MESSAGE)  # they far outnumber notes, so only words find them
            postings = [memory.holding(term, transaction.notes_with) for term in query_terms(sought.words)]
            scores *= _matches(memory, postings, sought.words, vectors)
        if sought.status != "live" or sought.as_of or not sought.words:
            return list(islice(_of_status(memory, scores, sought, most), most))
        ends: Ends = {}
        current = (memory.successor(note, ends) for note in memory.at(np.flatnonzero(scores)))
        matching = {note.id for note in current if note}
    wanted = Wanted(k=most + _SPARE_HITS, now=context.now())
    hits = search(context.cache, memory_id, sought.words, vectors.get(sought.words), wanted) if matching else []
    return [hit for hit in hits if hit.id in matching][:most]


def _matches(memory: Snapshot, postings: list[NDArray[np.int64]], words: str, vectors: dict[str, Vectors]) -> Scores:
    """0 for a row that has none of the words, and is hardly nearer to them than to nonsense."""
    cosines, found = None, np.zeros(len(memory), np.bool_)
    if words in vectors:
        cosines = memory.vectors @ vectors[words]
        chance = memory.vectors @ np.mean([vectors[text] for text in _NONSENSE], axis=0)
        least = _LEAST_GAIN_OF_NO_WORD if public_words().isdisjoint(telling_words(words)) else _LEAST_GAIN
        found = cosines - chance >= least * (1 - chance)
    for places in postings:
        found[places] = True
    return match(memory, cosines, postings) * found


def _of_status(memory: Snapshot, scores: Scores, sought: Sought, most: int) -> Iterator[Hit]:
    if sought.status:
        places = np.flatnonzero(scores)
        scores[places] *= [note.status == sought.status for note in memory.at(places)]
    if sought.as_of and sought.status in (None, "live", "superseded"):  # the others are never known to have held
        yield from pick(memory, scores, Wanted(k=most, as_of=sought.as_of), lambda _: {})
        return
    when = memory.facts["when"]
    places = np.flatnonzero((scores > 0) & (when <= (sought.as_of.timestamp() if sought.as_of else np.inf)))
    for place in places[np.lexsort((-places, -when[places], -scores[places]))].tolist():
        if not (note := memory.notes[place]).offers_a_fix:
            yield Hit(note.id, note.text, float(scores[place]), note, note.form == MESSAGE)
