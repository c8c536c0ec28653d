"""The pairs worth comparing: found through the indexes, never by trying all."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from memtend.jobs.job import View
from memtend.jobs.merge.neighbours import nearest
from memtend.language.facts import facts
from memtend.language.index import TURNING, read_sketch, read_topics
from memtend.language.reading import Reading
from memtend.language.updates import Statement
from memtend.language.vetoes import Sketch
from memtend.records.note import Note

Pair = tuple[str, str]
_NEIGHBOURS = 6
_LEAST_COSINE = 0.4
_TOPIC_REACH = 4


class Group:
    """The notes of one kind and category. Methods take ids and answer with the draft's current state."""

    def __init__(self, view: View, notes: Sequence[Note], fresh: Collection[str]) -> None:
        self.view = view
        self.kind, self.category = notes[0].kind, notes[0].category
        self.policy = view.policy(notes[0])
        self.fresh = {note.id for note in notes if note.id in fresh}
        self._ids = [note.id for note in notes]
        self._sketches: dict[str, Sketch] = {}
        self._readings: dict[str, Reading] = {}
        self._statements: dict[str, Statement] = {}

    def note(self, note_id: str) -> Note:
        return self.view.memory.notes[self.place(note_id)]

    def place(self, note_id: str) -> int:
        """Its rank in the order of recording."""
        return self.view.memory.position[note_id]

    def keys(self, note_id: str) -> tuple[str, ...]:
        return self.view.memory.stamps[self.place(note_id)].keys

    def sketch(self, note_id: str) -> Sketch:
        if note_id not in self._sketches:
            self._sketches[note_id] = read_sketch(self.keys(note_id))
        return self._sketches[note_id]

    def could_be_duplicates(self, pair: Pair) -> bool:
        one, other = map(self.sketch, pair)
        return not (one.surely_drops_an_anchor(other) and other.surely_drops_an_anchor(one))

    def live(self, ids: Iterable[str] | None = None) -> list[Note]:
        notes = map(self.note, self._ids if ids is None else ids)
        return [note for note in notes if note.status == "live"]

    def reading(self, note: Note) -> Reading:
        if note.text not in self._readings:
            self._readings[note.text] = Reading(note.text)
        return self._readings[note.text]

    def statement(self, note: Note) -> Statement:
        if note.text not in self._statements:
            self._statements[note.text] = Statement(self.reading(note), facts(self.reading(note)))
        return self._statements[note.text]

    def cosine(self, one: Note, other: Note) -> float:
        vectors = self.view.memory.vectors
        return float(vectors[self.place(one.id)] @ vectors[self.place(other.id)])

    def pair(self, one: str, other: str) -> Pair:
        return (one, other) if self.place(one) < self.place(other) else (other, one)

    @cached_property
    def similar(self) -> dict[Pair, float]:
        """Each fresh note with its nearest neighbours, and their cosine."""
        return self.neighbours_of(self.fresh)

    def neighbours_of(self, ids: Collection[str]) -> dict[Pair, float]:
        memory = self.view.memory
        places = np.array([self.place(note_id) for note_id in self._ids])
        places = places[memory.facts["live"][places] & memory.facts["usable_vector"][places]]
        asking = places[np.isin(places, [self.place(note_id) for note_id in ids])]
        if not len(asking):
            return {}
        corpus = memory.vectors[places]
        cosines, rows = nearest(
            corpus if len(asking) == len(places) else memory.vectors[asking], corpus, _NEIGHBOURS + 1
        )
        query, column = np.nonzero((cosines >= _LEAST_COSINE) & (rows >= 0) & (places[rows] != asking[:, None]))
        ends = np.sort([asking[query], places[rows[query, column]]], axis=0).tolist()
        return {
            (memory.notes[a].id, memory.notes[b].id): cosine
            for a, b, cosine in zip(*ends, cosines[query, column].tolist(), strict=True)
        }

    def same_topic(self) -> set[Pair]:
        """Each fresh note with the notes next to it in time that have its subject and property."""
        wanted = {key for note_id in self.fresh for key in read_topics(self.keys(note_id))} - {TURNING}
        topics: dict[str, list[Note]] = defaultdict(list)
        for note in self.live():
            for key in wanted.intersection(self.keys(note.id)):
                topics[key].append(note)
        pairs = set()
        for notes in (notes for notes in topics.values() if len(notes) > 1):
            ids = [note.id for note in sorted(notes, key=lambda note: note.when)]
            for i, one in enumerate(ids):
                later = ids[i + 1 : i + 1 + _TOPIC_REACH]
                pairs |= {self.pair(one, other) for other in later if one in self.fresh or other in self.fresh}
        return pairs
