"""The weights by which recall orders what people said. Made by `training/ranking`, and read by `turns/clues`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from memtend.models.matters import encode
from memtend.records.index import Vectors

FILE = Path(__file__).with_name("ranking.npz")
ROLES = ASIDE, FACT, UPDATE = range(3)


def scored(clues: Vectors, layers: Vectors) -> Vectors:
    """A linear term beside one hidden layer. `layers` ends with a row of biases and a row of output weights."""
    sums = clues @ layers[:-2] + layers[-2]
    return np.asarray(sums[..., 0] + np.tanh(sums[..., 1:]) @ layers[-1, 1:], np.float32)


@dataclass(frozen=True)
class Reading:
    """What is learned about texts."""

    answering: Vectors
    """Maps a question's vector to what its answer looks like, beyond their cosine."""
    succeeding: Vectors
    """The same for a statement and its update."""
    terms: Sequence[str]
    telling: Vectors
    """A row for each term, each of the vector's numbers and the bias; a column for each of `ROLES`."""

    @cached_property
    def rows(self) -> Mapping[str, int]:
        return {term: row for row, term in enumerate(self.terms)}

    def roles(self, terms: Sequence[Sequence[str]], vectors: Vectors) -> Vectors:
        """For each text, the probability of each of `ROLES`."""
        scores = vectors @ self.telling[len(self.terms) : -1] + self.telling[-1]
        for number, own in enumerate(terms):
            places, value = encode(own, self.rows)
            scores[number] += self.telling[places].sum(axis=0) * value
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)


@dataclass(frozen=True)
class Ranking:
    reading: Reading
    relevance: Vectors
    """Layers that give the log odds that a row speaks to the question."""
    succession: Vectors
    """And that a later row has taken its place, against its still holding."""


@cache
def ranking() -> Ranking:
    with np.load(FILE) as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored.files if name != "terms"}
        reading = Reading(weights["answering"], weights["succeeding"], stored["terms"].tolist(), weights["telling"])
    return Ranking(reading, weights["relevance"], weights["succession"])
