"""The pairs worth comparing: found through the indexes, never by trying all."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from memtend.jobs.merge.group import Group, Pair
from memtend.jobs.merge.neighbours import nearest
from memtend.language.index import claim_key
from memtend.language.terms import telling_words
from memtend.records.reach import TERSE

NEIGHBOURS = 4
_LEAST_COSINE, _NEAREST_COSINE = 0.3, 0.15
_TERSE_COSINE = 0.55
# Without the trained judge only notes that are worded alike are related, and most others are ruled out at no cost.
_ALIKE_NEIGHBOURS, _ALIKE_COSINE = 6, 0.4
_TOPIC_REACH = 4
_RARE = 6  # notes that hold a word
_BY_WORDS = 2


class Candidates:
    def __init__(self, group: Group) -> None:
        self._group, self._view = group, group.view

    def pairs(self) -> list[Pair]:
        """Each fresh note with those that may repeat or end it, or that it may repeat or end. The closest first."""
        found = self._same_topic() | self.neighbours_of(self._group.fresh)
        if self._view.models.relating:
            found.update(self._sharing_rare_words())
        return self._group.closest_first(filter(self._worth_reading, found))

    def _worth_reading(self, pair: Pair) -> bool:
        """A document has hundreds of lines with no subject and no date between them, and few are news of another."""
        notes, memory = [self._group.note(note_id) for note_id in pair], self._view.memory
        if notes[0].at != notes[1].at or not all(note.data.get(TERSE) for note in notes):
            return True
        one, other = map(self._group.place, pair)
        usable = memory.facts["usable_vector"][one] and memory.facts["usable_vector"][other]
        return not usable or float(memory.vectors[one] @ memory.vectors[other]) >= _TERSE_COSINE

    def repeats(self) -> Iterator[list[str]]:
        """Sets of notes with one wording."""
        shared = ((key, ids) for key, ids in self._holders.items() if len(ids) > 1)
        return (ids for key, ids in shared if key == self._group.keys(ids[0])[0])

    def neighbours_of(self, ids: Collection[str]) -> set[Pair]:
        memory, models, places = self._view.memory, self._view.models, self._group.places
        places = places[(memory.facts["live"] & memory.facts["usable_vector"])[places]]
        asking = places[np.isin(places, [self._group.place(note_id) for note_id in ids])]
        if not len(asking):
            return set()
        alike = _ALIKE_COSINE if models.judge else self._group.policy.merge_similarity
        count, least = (NEIGHBOURS, _LEAST_COSINE) if models.relating else (_ALIKE_NEIGHBOURS, alike)
        cosines, found = nearest(memory.vectors, asking, places, count + 1)
        others, near = found != asking[:, None], cosines >= least
        if models.relating:  # a note with no close neighbour still meets its nearest
            near |= cosines >= np.where(others, cosines, _NEAREST_COSINE).max(axis=1, keepdims=True).clip(
                _NEAREST_COSINE
            )
        query, column = np.nonzero(near & others)
        earlier, later = (
            [note.id for note in memory.at(side)] for side in np.sort([asking[query], found[query, column]], 0)
        )
        return set(zip(earlier, later, strict=True))

    def _same_topic(self) -> set[Pair]:
        """Each fresh note with the notes next to it in time that are worded alike, or share a claim."""
        group, pairs = self._group, set()
        for holders in (ids for ids in self._holders.values() if len(ids) > 1):
            ids = [note.id for note in sorted(group.live(holders), key=lambda note: note.when)]
            for i, one in enumerate(ids):
                later = ids[i + 1 : i + 1 + _TOPIC_REACH]
                pairs |= {group.pair(one, other) for other in later if one in group.fresh or other in group.fresh}
            if ids and ids[-1] in group.fresh:  # repeats that were kept apart all end together
                near = {group.keys(one)[0] for one in ids[-1 - _TOPIC_REACH : -1]}
                pairs |= {group.pair(one, ids[-1]) for one in ids[:-1] if group.keys(one)[0] in near}
        return pairs

    def _sharing_rare_words(self) -> Iterator[Pair]:
        """ "Jonas has left" is far from "Ask Jonas to review payments" in meaning, but few notes name Jonas."""
        group, view = self._group, self._view
        notes = group.live(sorted(group.fresh))
        view.look_up(note.text for note in notes)
        members = set(group.places.tolist())
        holders: dict[str, list[str]] = {}
        for note in notes:
            shared: Counter[str] = Counter()
            for word in telling_words(note.text):
                if word not in holders:
                    found = [other.id for other in islice(view.holding(word), _RARE + 1)]
                    holders[word] = [i for i in found if group.place(i) in members] if len(found) <= _RARE else []
                shared.update({other: _RARE // len(holders[word]) for other in holders[word] if other != note.id})
            yield from (group.pair(note.id, other) for other, _ in shared.most_common(_BY_WORDS))

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """For each key of a fresh note, the notes that have it."""
        links = {note_id: _links(self._group.keys(note_id)) for note_id in self._group.fresh}
        wanted = set().union(*links.values())
        # A paragraph knows its claims by the start of their wording, so a one-claim note is looked up by that.
        wholes = {key.removeprefix(claim_key("")) for key in wanted if key.startswith(claim_key(""))}
        width = len(next(iter(wholes), ""))
        memory, holders = self._view.memory, defaultdict(list)
        for place in self._group.places.tolist():
            keys = memory.stamps[place].keys
            if not wanted.isdisjoint(keys) or keys[0][:width] in wholes:
                note_id = memory.notes[place].id
                for key in filter(wanted.__contains__, links.get(note_id) or _links(keys)):
                    holders[key].append(note_id)
        return holders


def _links(keys: tuple[str, ...]) -> tuple[str, ...]:
    """The keys through which a note is paired with others: its wording, its topics and its claims."""
    return claim_key(keys[0]), *keys
