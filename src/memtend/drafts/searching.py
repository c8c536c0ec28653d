"""Recall and keyword search over a memory in RAM, drafted notes included, with no side effects."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce

import numpy as np

from memtend.context import Context
from memtend.errors import ModelError
from memtend.language.terms import query_terms
from memtend.records.index import Vectors
from memtend.records.note import Hit, Note
from memtend.records.progress import Progress
from memtend.records.snapshot import Places, Snapshot
from memtend.store.database import chunks
from memtend.turns.recall import Query, Wanted, find, ranked
from memtend.turns.scoring import match, score

_log = logging.getLogger(__name__)
_QUERIES_PER_PRODUCT = 32
_in_both = partial(np.intersect1d, assume_unique=True)


class Searching(ABC):
    def __init__(self, context: Context, memory: Snapshot, progress: Progress) -> None:
        self._context, self.memory, self._progress = context, memory, progress
        self.vectors: dict[str, Vectors] = {}
        self._new_terms: dict[int, set[str]] = {}
        """By place, the terms of drafted texts, which the stored index lacks."""
        self._postings: dict[str, Places] = {}

    @abstractmethod
    def rivals(self, ids: Sequence[str]) -> dict[str, str]: ...

    def search(self, query: str, k: int = 10) -> list[Hit]:
        vector = self.vectors[query] if query in self.vectors else self._context.embed([query]).get(query)
        asked = Query(query, vector, self._context.cache.embedder, self._holders_of(query))
        return find(self.memory, asked, Wanted(k, messages=False), self.rivals)

    def closest(self, text: str, count: int, *, live: bool = False) -> list[Note]:
        vector = self.vectors.get(text)
        scores = match(self.memory, None if vector is None else self.memory.vectors @ vector, self._holders_of(text))
        places = np.flatnonzero((scores > 0) & (self.memory.facts["live"] | (not live)))
        return self.memory.at(places[np.argsort(-scores[places], kind="stable")[:count]])

    def search_like(
        self, rows: Sequence[Note], k: int, *, through_retired: bool = True, embed: bool = True
    ) -> Iterator[list[Hit]]:
        """Recall with each record's text as the query, and its stored vector if it has one."""
        memory = self.memory
        self.look_up(row.text for row in rows)
        for part in chunks(rows, _QUERIES_PER_PRODUCT):
            vectors = {row.id: vector for row in part if (vector := self._vector_of(row, embed=embed)) is not None}
            # One product for many queries reads the memory's vectors once.
            products = np.stack([*vectors.values()]) @ memory.vectors.T if vectors else ()
            cosines = dict(zip(vectors, products, strict=True))
            for row in part:
                scores = score(memory, cosines.get(row.id), self._holders_of(row.text))
                shown = scores if through_retired else scores * memory.facts["live"]
                yield ranked(memory, row.text, shown, Wanted(k, messages=False), self.rivals)

    def _vector_of(self, row: Note, *, embed: bool) -> Vectors | None:
        if self.memory.facts["usable_vector"][place := self.memory.position[row.id]]:
            return np.asarray(self.memory.vectors[place])
        if not embed:
            return None
        try:
            self.embed([row])
        except ModelError as error:  # `compact` reports it; the gate still has the keywords to go by
            _log.warning(
                "%s is searched for by its keywords alone: %s", row.id, type(error.__cause__ or error).__name__
            )
        return self.vectors.get(row.text)

    def holding(self, phrase: str) -> Iterator[Note]:
        """The live notes that have all of the phrase's search terms."""
        postings = self._holders_of(phrase)
        places = reduce(_in_both, postings) if postings else self.memory.live_places()
        notes = map(self.memory.notes.__getitem__, np.sort(places))
        return (note for note in notes if note.status == "live" and note.form == "note")

    def look_up(self, texts: Iterable[str]) -> None:
        if unread := {term for text in texts for term in query_terms(text) if term not in self._postings}:
            with self._context.store.read() as transaction:
                keys = {term: transaction.notes_with(self.memory.key, term) for term in unread}
            self._postings.update({term: self.memory.places_of(found) for term, found in keys.items()})

    def _holders_of(self, text: str) -> list[Places]:
        self.look_up([text])
        return [self._holders(term) for term in query_terms(text)]

    def _holders(self, term: str) -> Places:
        stored = self._postings[term]
        if not self._new_terms:
            return stored
        drafted = [position for position, terms in self._new_terms.items() if term in terms]
        return np.concatenate([stored[~np.isin(stored, list(self._new_terms))], np.array(drafted, np.int64)])

    def embed(self, notes: Sequence[Note]) -> None:
        self.embed_texts([note.text for note in notes])

    def embed_texts(self, texts: Sequence[str]) -> dict[str, Vectors]:
        self.vectors |= self._context.embed([text for text in texts if text not in self.vectors], self._progress)
        return {text: self.vectors[text] for text in texts if text in self.vectors}
