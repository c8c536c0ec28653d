"""One bit for each number of a memory's vectors: a rough likeness, at a thirtieth of the reading."""

import numpy as np
from numpy.typing import NDArray

from memtend.records.index import Vectors

_ROWS_AT_ONCE = 4_096


class Signs:
    def __init__(self, vectors: Vectors) -> None:
        self._centre = vectors.mean(axis=0)  # some embedders keep to one corner, where signs would tell little
        parts = (vectors[start : start + _ROWS_AT_ONCE] for start in range(0, len(vectors), _ROWS_AT_ONCE))
        self._words = np.hstack([self._packed(part) for part in parts])
        self.changed: set[int] = set()

    def likeness(self, vectors: Vectors, vector: Vectors) -> Vectors:
        """About the cosine of each of `vectors` with `vector`."""
        if (new := len(vectors) - self._words.shape[1]) > 0:
            self._words = np.pad(self._words, ((0, 0), (0, new)))
        if changed := list(self.changed):
            self._words[:, changed] = self._packed(vectors[changed])
            self.changed.clear()
        differing = np.zeros(len(vectors), np.uint16)
        for words, word in zip(self._words, self._packed(vector[None]), strict=True):
            differing += np.bitwise_count(words ^ word)
        return np.asarray(np.float32(np.pi / 2) - differing * np.float32(np.pi / len(vector)), np.float32)

    def _packed(self, vectors: Vectors) -> NDArray[np.uint64]:
        """A column for each vector."""
        signs = np.pad(vectors > self._centre, ((0, 0), (0, -vectors.shape[1] % 64)))
        return np.ascontiguousarray(np.packbits(signs, axis=1).view(np.uint64).T)
