"""The episodes that may feed a summary, and the groups of them that are worth a closer look."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from zlib import crc32

import numpy as np

from memtend.jobs.job import View
from memtend.language.junk import fragment
from memtend.language.patterns.episodes import Episode, is_routine
from memtend.language.terms import query_terms
from memtend.records.index import Vectors
from memtend.records.note import CONVERSATION_SUMMARY, TOOL_OUTPUT, Note
from memtend.records.settings import Consolidation

SUMMARY = "summary"
SUMMARIZE_EPISODES = "summarize_episodes"
NEARLY_THE_SAME = 0.75
_MAX_MEMBERS = 40
_MAX_CHARACTERS = 600
_OVERLAP = 3
_SEEDS_PER_PRODUCT = 256


@dataclass(frozen=True)
class Cluster:
    lead: Note
    """The most typical member."""
    cosines: dict[str, float]
    """With the lead, for every member, closest first."""
    members: list[Note]


class Episodes:
    def __init__(self, view: View, settings: Consolidation) -> None:
        self._view, self._settings = view, settings
        self._read: dict[str, Episode] = {}
        self._settled: set[str] = set()

    def read(self, note: Note) -> Episode:
        if note.id not in self._read:
            self._read[note.id] = Episode(note.text)
        return self._read[note.id]

    def clusters(self) -> Iterator[Cluster]:
        """Around each episode that is new to this job, newest first, until it is settled."""
        fresh = {note.id for note in self._view.fresh() if note.kind == "episodic"}
        if not fresh or len(self._notes) < self._settings.summary_min_episodes:
            return
        seeds = [i for i, note in enumerate(self._notes) if note.id in fresh and self.is_free(note)][::-1]
        leads: set[str] = set()
        for start in range(0, len(seeds), _SEEDS_PER_PRODUCT):
            part = seeds[start : start + _SEEDS_PER_PRODUCT]
            for seed, cosines in zip(part, self._vectors[part] @ self._vectors.T, strict=True):
                cluster = None if self._notes[seed].id in self._settled else self._around(seed, cosines)
                if cluster and cluster.lead.id not in leads:
                    leads.add(cluster.lead.id)
                    yield cluster

    def settle(self, notes: Iterable[Note]) -> None:
        self._settled.update(note.id for note in notes)

    def is_free(self, note: Note) -> bool:
        """No summary has used it, and no person has turned down one that would."""
        summaries = (row for row in self._view.memory.derived_from(note.id) if row.category == SUMMARY)
        return not (any(summaries) or self._view.waiting(note) or self._view.refused(SUMMARIZE_EPISODES, note))

    def awaits_review(self, note: Note) -> bool:
        return any(change.job == "summarize" for change in self._view.waiting(note))

    def summary_of(self, notes: Iterable[Note]) -> Note | None:
        """The live summary that cites several of these episodes. One in common could be chance."""
        rows = (self._view.memory.survivor(row) for note in notes for row in self._view.memory.derived_from(note.id))
        shared = Counter(row.id for row in rows if row and row.category == SUMMARY and row.status == "live")
        enough = min(_OVERLAP, self._settings.summary_min_episodes)
        return next((self._view.memory.get(note_id) for note_id, n in shared.most_common(1) if n >= enough), None)

    @cached_property
    def _notes(self) -> list[Note]:
        """Oldest first."""
        episodes = sorted((n for n in self._view.notes() if n.kind == "episodic"), key=lambda note: note.when)
        return list(islice(filter(self._counts, reversed(episodes)), self._settings.summary_max_episodes))[::-1]

    def _counts(self, note: Note) -> bool:
        if note.category in (TOOL_OUTPUT, CONVERSATION_SUMMARY) or note.derived_from:
            return False
        important = note.importance >= self._settings.summary_min_importance or note.data.get("significant")
        by_a_machine = note.metadata.get("role") in ("system", "tool")
        usable = len(note.text) <= _MAX_CHARACTERS and not (by_a_machine or fragment(note.text))
        return bool(important and usable) and not (self._view.flagged(note) or self.read(note).is_chatter)

    @cached_property
    def _vectors(self) -> Vectors:
        memory = self._view.memory
        if self._view.models.embedder is None:
            return _bags_of_words([note.text for note in self._notes])
        positions = [memory.position[note.id] for note in self._notes]
        self._view.defer(int((~memory.facts["usable_vector"][positions]).sum()))  # until `compact` has embedded them
        return memory.vectors[positions]

    @cached_property
    def _by_scale(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for place, note in enumerate(self._notes):
            if leaning := self.read(note).leaning:
                found[leaning.scale].append(place)
        return found

    def _around(self, seed: int, cosines: Vectors) -> Cluster | None:
        places = self._related(seed, cosines)
        if len(places) < self._settings.summary_min_episodes:
            return None
        mine = self.read(self._notes[seed])
        alike = [p for p in places if (e := self.read(self._notes[p])).leaning == mine.leaning and not e.opposes(mine)]
        typical = (self._vectors[alike] @ self._vectors[alike].T).sum(axis=1)
        # A name or a number belongs to one occasion, so an episode with none speaks better for the rest.
        lead = alike[int(np.argmax(typical - [len(self.read(self._notes[p]).figures) for p in alike]))]
        cosines = self._vectors @ self._vectors[lead]
        places = self._related(lead, cosines)
        members = [self._notes[place] for place in places]
        if len(members) < self._settings.summary_min_episodes or is_routine([note.text for note in members]):
            self.settle([self._notes[seed]])
            return None
        return Cluster(self._notes[lead], {self._notes[p].id: float(cosines[p]) for p in places}, members)

    def _related(self, centre: int, cosines: Vectors) -> list[int]:
        episode = self.read(self._notes[centre])
        near = np.flatnonzero(cosines >= self._settings.summary_similarity)
        near = near[np.lexsort((-near, -cosines[near].round(2)))][:_MAX_MEMBERS].tolist()
        if episode.leaning:
            return list(dict.fromkeys([centre, *near, *self._by_scale[episode.leaning.scale][-_MAX_MEMBERS:]]))
        if len(near) < self._settings.summary_min_episodes:
            return []
        close = [p for p in near if cosines[p] >= NEARLY_THE_SAME]
        if episode.makes_one_point:
            brief = [p for p in near if self.read(self._notes[p]).makes_one_point]
            keys = sorted(episode.claim.telling)
            sharing = [[p for p in brief if key in self.read(self._notes[p]).claim.telling] for key in keys]
            widest: list[int] = max(sharing, key=len) if sharing else []
            close += widest
        return list(dict.fromkeys([centre, *close]))


def _bags_of_words(texts: list[str], size: int = 1024) -> Vectors:
    vectors = np.zeros((len(texts), size), np.float32)
    for row, text in enumerate(texts):
        vectors[row, [crc32(term.encode()) % size for term in query_terms(text)]] = 1
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1), np.float32)
