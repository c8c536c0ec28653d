"""The pairs worth comparing: found through the indexes, never by trying all."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property

import numpy as np

from memtend.jobs.job import View
from memtend.jobs.merge.neighbours import nearest
from memtend.language.claims import Claim
from memtend.language.facts import facts
from memtend.language.index import TURNING, claim_key, has_claim_keys, read_sketch
from memtend.language.paragraph import Paragraph
from memtend.language.reading import Reading
from memtend.language.sentences import sentences
from memtend.language.updates import Statement
from memtend.models.embedder import embed
from memtend.records.index import Vectors
from memtend.records.note import Note
from memtend.records.snapshot import Places

Pair = tuple[str, str]
NEIGHBOURS = 6
_LEAST_COSINE = 0.4
_TOPIC_REACH = 4


class Group:
    """The notes of one kind and category. Methods take ids and answer with the draft's current state."""

    def __init__(self, view: View, places: Places, fresh: Places) -> None:
        self.view, self._places = view, places
        first = view.memory.notes[places[0]]
        self.kind, self.category, self.policy = first.kind, first.category, view.policy(first)
        self.fresh = {note.id for note in view.memory.at(fresh)}
        self.unsettled: set[str] = set()
        """The notes that the words alone do not rule out, and so may be left over when a budget runs out."""
        self.sketch = cache(lambda note_id: read_sketch(self.keys(note_id)))
        self._readings: dict[str, Reading] = {}
        self._statements: dict[str, Statement] = {}
        self._several: dict[str, bool] = {}
        self._paragraphs: dict[str, Paragraph] = {}
        self._claim_vectors: dict[str, Vectors] = {}

    def note(self, note_id: str) -> Note:
        return self.view.memory.notes[self.place(note_id)]

    def place(self, note_id: str) -> int:
        """Its rank in the order of recording."""
        return self.view.memory.position[note_id]

    def keys(self, note_id: str) -> tuple[str, ...]:
        memory = self.view.memory
        return memory.stamps[memory.position[note_id]].keys

    def could_be_duplicates(self, pair: Pair) -> bool:
        one, other = map(self.sketch, pair)
        return not (one.surely_drops_an_anchor(other) and other.surely_drops_an_anchor(one))

    def live(self, ids: Iterable[str]) -> list[Note]:
        return [note for note in map(self.note, ids) if note.status == "live"]

    def holders(self, key: str) -> list[Note]:
        """The live notes that have this key of a fresh note."""
        return self.live(self._holders.get(key, ()))

    @cached_property
    def shared_keys(self) -> list[str]:
        return [key for key, ids in self._holders.items() if len(ids) > 1]

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        links = {note_id: _links(self.keys(note_id)) for note_id in self.fresh}
        wanted = set().union(*links.values()) - {TURNING}
        # A paragraph knows its claims by the start of their wording, so a one-claim note is looked up by that.
        wholes = {key.removeprefix(claim_key("")) for key in wanted if key.startswith(claim_key(""))}
        width = len(next(iter(wholes), ""))
        memory, holders = self.view.memory, defaultdict(list)
        for place in self._places.tolist():
            keys = memory.stamps[place].keys
            if not wanted.isdisjoint(keys) or keys[0][:width] in wholes:
                note_id = memory.notes[place].id
                for key in filter(wanted.__contains__, links.get(note_id) or _links(keys)):
                    holders[key].append(note_id)
        return holders

    def has_paragraph(self, *notes: Note) -> bool:
        """Whether one of these has several claims."""
        for note in notes:
            if note.text not in self._several:
                self._several[note.text] = len(sentences(note.text)) > 1
        return any(self._several[note.text] for note in notes)

    def paragraph(self, note: Note) -> Paragraph:
        if note.text not in self._paragraphs:
            self._paragraphs[note.text] = Paragraph(note.text)
        return self._paragraphs[note.text]

    def claim_cosine(self, one: Claim, other: Claim) -> float:
        """A note's own vector blends its claims, and leaves out those past the embedder's limit."""
        if (embedder := self.view.models.embedder) is None:
            return 0
        if texts := [text for text in dict.fromkeys((one.text, other.text)) if text not in self._claim_vectors]:
            self._claim_vectors |= zip(texts, embed(embedder, texts), strict=True)
        return float(self._claim_vectors[one.text] @ self._claim_vectors[other.text])

    def reading(self, note: Note) -> Reading:
        if note.text not in self._readings:
            first = self.paragraph(note).claims[0]
            self._readings[note.text] = first.reading if first.text == note.text else Reading(note.text)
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
        if not ids:
            return {}
        places = self._places[(memory.facts["live"] & memory.facts["usable_vector"])[self._places]]
        asking = places[np.isin(places, [self.place(note_id) for note_id in ids])]
        if not len(asking):
            return {}
        cosines, found = nearest(memory.vectors, asking, places, NEIGHBOURS + 1)
        query, column = np.nonzero((cosines >= _LEAST_COSINE) & (found != asking[:, None]))
        ends = np.sort([asking[query], found[query, column]], axis=0)
        _, once = np.unique(ends[0] * len(memory) + ends[1], return_index=True)
        earlier, later = ([note.id for note in memory.at(side[once])] for side in ends)
        return dict(zip(zip(earlier, later, strict=True), cosines[query, column][once].tolist(), strict=True))

    def same_topic(self) -> set[Pair]:
        """Each fresh note with the notes next to it in time that share a subject and property, or a claim."""
        pairs = set()
        for notes in map(self.holders, self.shared_keys):
            ids = [note.id for note in sorted(notes, key=lambda note: note.when)]
            for i, one in enumerate(ids):
                later = ids[i + 1 : i + 1 + _TOPIC_REACH]
                pairs |= {self.pair(one, other) for other in later if one in self.fresh or other in self.fresh}
        return pairs

    def sharing_a_claim(self) -> dict[Pair, float]:
        """Pairs with a paragraph, which its vector may not find."""
        if not any(has_claim_keys(self.keys(i)) for key in self.shared_keys for i in self._holders[key]):
            return {}
        pairs = sorted(pair for pair in self.same_topic() if any(has_claim_keys(self.keys(i)) for i in pair))
        return {pair: self.cosine(*map(self.note, pair)) for pair in pairs}


def _links(keys: tuple[str, ...]) -> tuple[str, ...]:
    """The keys through which a note is paired with others: its wording, its topics and its claims."""
    return keys[0], claim_key(keys[0]), *keys[2:]
