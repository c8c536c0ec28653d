"""Nearest vectors, for many notes at once.

A large search sorts the vectors into cells by k-means, and compares each query with the cells next to it. All the
queries of one cell go into one matrix product, which is many times quicker than scanning for each in turn.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from memtend.records.index import Vectors
from memtend.records.snapshot import Places

_EXACT_UP_TO = 40_000_000  # comparisons
_FEW_QUERIES = 2_000  # sorting into cells would take longer than comparing these with everything
_COMPARED = 800  # about how many vectors the cells next to a query hold
_LEAST_CELLS = 10
_SAMPLE_PER_CELL, _ROUNDS = 24, 4
_BLOCK = 1_024


class Nearest(NamedTuple):
    """A row for each query, in no order. The place is -1 where there are too few neighbours."""

    cosines: Vectors
    places: Places


def nearest(vectors: Vectors, queries: Places, corpus: Places, k: int) -> Nearest:
    """`queries` and `corpus` are rows of `vectors`."""
    small = len(queries) <= _FEW_QUERIES or len(queries) * len(corpus) <= _EXACT_UP_TO
    return (exactly if small else approximately)(vectors, queries, corpus, k)


def exactly(vectors: Vectors, queries: Places, corpus: Places, k: int) -> Nearest:
    found = _none_yet(len(queries), k)
    _compare(found, vectors, queries, np.arange(len(queries)), corpus)
    return found


def approximately(vectors: Vectors, queries: Places, corpus: Places, k: int) -> Nearest:
    centres = _centres(vectors, corpus, math.isqrt(4 * len(corpus)))
    reach = min(len(centres), max(_LEAST_CELLS, _COMPARED * len(centres) // len(corpus)))
    own, visited = _closest(centres, vectors, queries, reach)
    if not np.array_equal(queries, corpus):
        own, _ = _closest(centres, vectors, corpus)
    members, visitors = _by_cell(own, len(centres)), _by_cell(visited, len(centres))
    found = _none_yet(len(queries), k)
    for inside, asking in zip(members, visitors, strict=True):
        _compare(found, vectors, queries, asking, corpus[inside])
    return found


def _none_yet(count: int, k: int) -> Nearest:
    return Nearest(np.full((count, k), -np.inf, np.float32), np.full((count, k), -1, np.int64))


def _blocks(places: Places) -> Iterator[Places]:
    return (places[start : start + _BLOCK] for start in range(0, len(places), _BLOCK))


def _compare(found: Nearest, vectors: Vectors, queries: Places, asking: Places, candidates: Places) -> None:
    """Improve the rows `asking` of `found` with these candidates."""
    k = found.places.shape[1]
    for places in _blocks(candidates):
        theirs = vectors[places].T
        for block in _blocks(asking):
            cosines = vectors[queries[block]] @ theirs
            improves = cosines.max(axis=1) > found.cosines[block].min(axis=1)
            rows = block[improves]
            both = np.hstack([found.cosines[rows], cosines[improves]])
            best = np.argpartition(both, -k, axis=1)[:, -k:]
            kept = np.take_along_axis(found.places[rows], np.minimum(best, k - 1), axis=1)
            found.places[rows] = np.where(best < k, kept, places[np.maximum(best - k, 0)])
            found.cosines[rows] = np.take_along_axis(both, best, axis=1)


def _centres(vectors: Vectors, corpus: Places, count: int) -> Vectors:
    """Seeded, so that a dry run and the real one find the same neighbours."""
    sample = np.random.default_rng(0).permutation(corpus)[: count * _SAMPLE_PER_CELL]
    centres = vectors[sample[:count]]
    for _ in range(_ROUNDS):
        for cell, inside in enumerate(_by_cell(_closest(centres, vectors, sample)[0], len(centres))):
            total = vectors[sample[inside]].sum(axis=0)
            if length := np.linalg.norm(total):
                centres[cell] = total / length
    return np.asarray(centres, np.float32)


def _closest(centres: Vectors, vectors: Vectors, places: Places, count: int = 1) -> tuple[Places, Places]:
    """The nearest cell and the `count` nearest, each in a row for each place."""
    own, near = [], []
    for block in _blocks(places):
        cosines = vectors[block] @ centres.T
        own.append(cells := cosines.argmax(axis=1, keepdims=True))
        if count > 1:
            np.put_along_axis(cosines, cells, np.inf, axis=1)  # or among equal centres it could miss its own cell
            cells = np.argpartition(cosines, -count, axis=1)[:, -count:].copy()
        near.append(cells)
    return np.concatenate(own), np.concatenate(near)


def _by_cell(closest: Places, cells: int) -> list[Places]:
    """For each cell, the rows of `closest` that name it."""
    rows = np.argsort(closest, axis=None, kind="stable") // closest.shape[1]
    return np.split(rows, np.cumsum(np.bincount(closest.ravel(), minlength=cells))[:-1])
