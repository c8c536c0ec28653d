"""What every operation on an agent needs: its store, its models and its clock."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from memtend.models.background import Background
from memtend.models.choosing import Models
from memtend.models.embedder import embed
from memtend.records.index import Vectors
from memtend.records.note import Note
from memtend.records.progress import Progress, no_progress
from memtend.records.times import Clock, to_utc
from memtend.store.cache import SnapshotCache
from memtend.store.memory import MemoryWriter
from memtend.store.store import Store


class Context:
    def __init__(self, store: Store, models: Models, clock: Clock) -> None:
        self.store = store
        self.models = models
        self.propagates = True  # the agent's `propagate_supersessions`
        self._clock = clock

    def now(self) -> datetime:
        return to_utc(self._clock())

    def with_background(self, model: Background | None) -> "Context":
        """The same, for one call that names its own language model or none."""
        twin = copy.copy(self)
        twin.models = replace(self.models, background=model, strong=None)
        return twin

    @cached_property
    def cache(self) -> SnapshotCache:
        embedder = self.models.embedder
        if embedder is None:
            return SnapshotCache(self.store, None, 0)
        return SnapshotCache(self.store, embedder.name, embedder.dimensions)

    def embed(self, texts: Sequence[str], progress: Progress = no_progress) -> dict[str, Vectors]:
        """A vector for each distinct text; none if the agent has no embedder."""
        distinct = list(dict.fromkeys(texts))
        if self.models.embedder is None or not distinct:
            return {}
        return dict(zip(distinct, embed(self.models.embedder, distinct, progress), strict=True))

    def put_vectors(self, memory: MemoryWriter, notes: Iterable[Note], by_text: Mapping[str, Vectors]) -> None:
        if self.models.embedder is not None:
            by_id = {note.id: by_text[note.text] for note in notes if note.text in by_text}
            memory.put_vectors(self.models.embedder.name, by_id)
