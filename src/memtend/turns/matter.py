"""People seldom answer in the words of a later question. So what they said is also matched by its matter."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from memtend.language.terms import query_terms
from memtend.models.matters import matters
from memtend.records.index import Vectors
from memtend.records.snapshot import Snapshot
from memtend.turns.scoring import Scores, holds_speech

_LEAN = 1.0  # of the query's vector, towards the statements that are typical of its matter
_IMPERSONAL = 0.8
_LIFT = 0.5
_CANDIDATES = 24
_READ = 400  # characters


@dataclass(frozen=True)
class Bearing:
    """How surely each of the best rows is on the matter that was asked about, by id."""

    shares: dict[str, float]
    single: bool = False
    """That matter has one answer at a time."""


NO_BEARING = Bearing({})


@dataclass(frozen=True)
class Matter:
    chances: Vectors

    @classmethod
    def of(cls, memory: Snapshot, query: str, vector: Vectors | None, embedder: str | None) -> Self | None:
        """None in a memory of notes alone, and for vectors that the model cannot read."""
        if vector is None or not holds_speech(memory) or embedder != matters().embedder:
            return None
        return cls(matters().chances([query_terms(query)], vector[None])[0])

    def leaning(self, vector: Vectors) -> Vectors:
        """Towards what people say on the matter, and away from "the user", which they do not call themselves."""
        vector = vector - _IMPERSONAL * max(float(vector @ matters().user), 0) * matters().user
        leaning = vector + _LEAN * self.chances @ matters().typical
        return np.asarray(leaning / max(float(np.linalg.norm(leaning)), 1e-6), np.float32)

    def lift(self, memory: Snapshot, scores: Scores) -> Bearing:
        """Raises the scores, in place, of those among the best that are on this matter."""
        best = np.argpartition(-scores, min(_CANDIDATES, len(scores)) - 1)[:_CANDIDATES]
        rows = memory.at(best := best[scores[best] > 0])
        theirs = matters().chances([_terms(row.text[:_READ]) for row in rows], memory.vectors[best], of_some=True)
        shares = (np.sqrt(theirs) @ np.sqrt(self.chances)) ** 2
        scores[best] += _LIFT * shares * (1 - np.minimum(scores[best], 1))
        single = 2 * self.chances @ matters().single > self.chances.sum()
        return Bearing(dict(zip((row.id for row in rows), shares.tolist(), strict=True)), bool(single))


_terms = lru_cache(maxsize=20_000)(query_terms)
