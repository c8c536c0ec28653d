"""The notes of one kind and category, and how they are related."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from memtend.compare.relation import BOTH_HOLD, Relation
from memtend.jobs.job import View
from memtend.language.claims import relative_periods
from memtend.records.note import Note
from memtend.records.snapshot import Places

Pair = tuple[str, str]
"""Ids, in the order of recording."""
_PAIRS_PER_BATCH = 64


class Group:
    """Methods take ids and answer with the draft's current state."""

    def __init__(self, view: View, places: Places, fresh: Places, tie: timedelta) -> None:
        self.view, self.places, self.tie = view, places, tie
        first = view.memory.notes[places[0]]
        self.kind, self.category, self.policy = first.kind, first.category, view.policy(first)
        self.fresh = {note.id for note in view.memory.at(fresh)}
        self.unsettled: set[str] = set()
        """The notes that may be left over when a budget runs out."""
        self.related: dict[Pair, Relation] = {}
        """The pairs that were compared and do not both hold."""
        self._compared: set[Pair] = set()

    def note(self, note_id: str) -> Note:
        return self.view.memory.notes[self.place(note_id)]

    def place(self, note_id: str) -> int:
        """Its rank in the order of recording."""
        return self.view.memory.position[note_id]

    def keys(self, note_id: str) -> tuple[str, ...]:
        return self.view.memory.stamps[self.place(note_id)].keys

    def live(self, ids: Iterable[str]) -> list[Note]:
        return [note for note in map(self.note, ids) if note.status == "live"]

    def pair(self, one: str, other: str) -> Pair:
        return (one, other) if self.place(one) < self.place(other) else (other, one)

    def closest_first(self, pairs: Iterable[Pair]) -> list[Pair]:
        vectors = self.view.memory.vectors
        placed = ((self.place(one), self.place(other), (one, other)) for one, other in pairs)
        return [pair for *_, pair in sorted((-float(vectors[i] @ vectors[j]), i, j, pair) for i, j, pair in placed)]

    def by_time(self, pair: Pair) -> tuple[Note, Note]:
        one, other = map(self.note, pair)
        return (other, one) if other.when < one.when else (one, other)

    def compare(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Those of the pairs that turn out to be related. What the judge's budget does not reach stays unsettled."""
        wanted = [pair for pair in pairs if pair not in self._compared and self._comparable(pair)]
        self._compared.update(wanted)
        for start in range(0, len(wanted), _PAIRS_PER_BATCH):
            batch = wanted[start : start + _PAIRS_PER_BATCH]
            found = self.view.relate([self.by_time(pair) for pair in batch])
            for pair, relation in zip(batch, found, strict=True):
                if relation != BOTH_HOLD:
                    self.unsettled.update(pair)
                    self.related |= {pair: relation} if relation else {}
        return [pair for pair in wanted if pair in self.related]

    def same_occasion(self, one: Note, other: Note) -> bool:
        """Episodes at different times are different events, and "tomorrow" depends on the day it was said."""
        if not (one.dated or other.dated):
            return True
        if one.kind == "episodic":
            just_now = one.at is None and other.at is None and one.dated == other.dated
            return abs(one.when - other.when) <= self.tie if just_now else one.at == other.at and one.at is not None
        periods = relative_periods(one.text) | relative_periods(other.text)
        return all(one.dated == other.dated and one.when.strftime(p) == other.when.strftime(p) for p in periods)

    def _comparable(self, pair: Pair) -> bool:
        notes = self.live(pair)
        if len(notes) < 2 or self.keys(pair[0])[0] == self.keys(pair[1])[0]:
            return False
        return self.kind != "episodic" or self.same_occasion(*notes)
