"""What a question or a statement is about: a home, a bank, a package manager. Made by `training/matters`.

"Which vehicle does the user own?" and "picked up a used Kia" share no word, and to a small embedder little meaning.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from memtend.records.index import Vectors

FILE = Path(__file__).with_name("matters.npz")
_CAUTION = 1.15  # real sentences are less plain than the examples


def encode(terms: Sequence[str], rows: Mapping[str, int]) -> tuple[list[int], float]:
    """The rows of the known terms, and the value that each has."""
    return [rows[term] for term in terms if term in rows], float(max(len(terms), 1) ** -0.25 / 2)


class Matters:
    """Linear, over a text's search terms and the default embedder's vector."""

    def __init__(self) -> None:
        with np.load(FILE) as stored:
            self.embedder = str(stored["embedder"])
            self.names: list[str] = stored["names"].tolist()
            self.single = stored["single"].astype(np.float32)
            """1 for a matter that has one answer at a time."""
            self.typical = stored["typical"].astype(np.float32)
            """For each matter, the direction in which statements about it lie."""
            self.user = stored["user"]
            """The direction from "my" to "the user's"."""
            self._rows = {term: row for row, term in enumerate(stored["terms"].tolist())}
            self._head = stored["head"].astype(np.float32)

    def chances(self, terms: Sequence[Sequence[str]], vectors: Vectors, *, of_some: bool = False) -> Vectors:
        """A row for each text and a column for each matter. Unless `of_some`, a text may also be of none."""
        scores = vectors @ self._head[len(self._rows) : -1] + self._head[-1]
        for number, own in enumerate(terms):
            places, value = encode(own, self._rows)
            scores[number] += self._head[places].sum(axis=0) * value
        scores[:, -1] -= np.inf if of_some else 0
        shares = np.exp((scores - scores.max(axis=1, keepdims=True)) / _CAUTION)
        return np.asarray(shares[:, :-1] / shares.sum(axis=1, keepdims=True), np.float32)

    def pointing(self, terms: Sequence[str], chances: Vectors) -> Vectors:
        """How strongly each term points to matters with these chances, whatever else its sentence is about."""
        known = np.array([term in self._rows for term in terms], np.bool_)
        return np.asarray(known * (self._head[[self._rows.get(term, 0) for term in terms], :-1] @ chances), np.float32)


matters = cache(Matters)
