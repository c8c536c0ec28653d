"""The notes of one kind and category, and how they are related."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import chain

import numpy as np

from memtend.compare.relation import BOTH_HOLD, Relation
from memtend.jobs.job import View
from memtend.language.claims import relative_periods
from memtend.records.note import Note
from memtend.records.snapshot import Ends, Places

Pair = tuple[str, str]
"""Ids, in the order of recording."""
_PAIRS_PER_BATCH = 64
_PAIRS_PER_PRODUCT = 256


class Group:
    """Methods take ids and answer with the draft's current state."""

    def __init__(self, view: View, places: Places, fresh: Places, tie: timedelta) -> None:
        self.view, self.places, self.tie = view, places, tie
        first = view.memory.notes[places[0]]
        self.kind, self.category, self.policy = first.kind, first.category, view.policy(first)
        self.fresh = {note.id for note in view.memory.at(fresh)}
        self.unsettled: set[str] = set()
        """The notes that may be left over at the limit of changes or of model calls."""
        self.related: dict[Pair, Relation] = {}
        """The pairs that were compared and do not both hold."""
        self._compared: set[Pair] = set()
        self._put_off: set[str] = set()
        """The notes of the pairs that the judge's budget did not reach."""

    def note(self, note_id: str) -> Note:
        memory = self.view.memory
        return memory.notes[memory.position[note_id]]

    def place(self, note_id: str) -> int:
        """Its rank in the order of recording."""
        return self.view.memory.position[note_id]

    def keys(self, note_id: str) -> tuple[str, ...]:
        return self.view.memory.stamps[self.place(note_id)].keys

    def live(self, ids: Iterable[str]) -> list[Note]:
        notes, position = self.view.memory.notes, self.view.memory.position
        return [note for note_id in ids if (note := notes[position[note_id]]).status == "live"]

    def pair(self, one: str, other: str) -> Pair:
        return (one, other) if self.place(one) < self.place(other) else (other, one)

    def closest_first(self, pairs: Iterable[Pair]) -> list[Pair]:
        listed, memory = list(pairs), self.view.memory
        places = np.fromiter(map(memory.position.__getitem__, chain.from_iterable(listed)), np.int64).reshape(-1, 2)
        blocks = np.array_split(places, len(places) // _PAIRS_PER_PRODUCT + 1)
        cosines = np.concatenate([np.vecdot(*memory.vectors[block.T]) for block in blocks])
        return [listed[i] for i in np.lexsort((places[:, 1], places[:, 0], -cosines)).tolist()]

    def by_time(self, pair: Pair) -> tuple[Note, Note]:
        one, other = map(self.note, pair)
        return (other, one) if other.when < one.when else (one, other)

    def compare(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Those of the pairs that turn out to be related. What the judge's budget does not reach is put off."""
        wanted = [pair for pair in pairs if pair not in self._compared and self._comparable(pair)]
        self._compared.update(wanted)
        for start in range(0, len(wanted), _PAIRS_PER_BATCH):
            due = wanted[start : start + _PAIRS_PER_BATCH]
            # The next cycle pairs these two again anyway, so a backlog is not read in full by every cycle.
            batch = [pair for pair in due if not self._put_off.issuperset(pair)]
            self.view.defer(len(due) - len(batch))
            for pair, relation in zip(batch, self.relate([self.by_time(pair) for pair in batch]), strict=True):
                if relation and relation != BOTH_HOLD:
                    self.unsettled.update(pair)
                    self.related[pair] = relation
        return [pair for pair in wanted if pair in self.related]

    def relate(self, pairs: Sequence[tuple[Note, Note]]) -> list[Relation | None]:
        found = self.view.relate(pairs)
        self._put_off.update(note.id for pair, one in zip(pairs, found, strict=True) if one is None for note in pair)
        return found

    def left(self) -> list[Note]:
        """What stands for the notes whose work may not be finished."""
        only_the_judge_ran_out = self.view.room and not self.view.models.background
        ids = self._put_off if only_the_judge_ran_out else self._put_off | self.unsettled
        ends: Ends = {}
        return [note for note_id in ids if (note := self.view.memory.successor(self.note(note_id), ends))]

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
