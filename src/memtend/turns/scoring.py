"""How well each note of a memory matches a query: meaning and keywords together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memtend.records.index import Vectors
from memtend.records.snapshot import Snapshot

Scores = NDArray[np.float32]
_KEYWORD_SHARE = 0.5
_K1, _B = 1.2, 0.3
_CONTEXT_SHARE = 0.5
_CONTEXT_SECONDS = 1800
_LEAST_WEIGHT = 0.9  # any lower, and old answers lose to whatever was recalled last


def score(memory: Snapshot, vector: Vectors | None, postings: Sequence[NDArray[np.int64]]) -> Scores:
    """`postings` holds, for each query term, the positions of the notes that have it. 0 means no match."""
    facts = memory.facts
    if not len(facts):
        return np.zeros(0, np.float32)
    scores = _keywords(facts, postings)
    if vector is not None:
        similarity = np.maximum(memory.vectors @ vector, 1e-6)
        # A note that has no vector yet is ranked by its keywords alone.
        blended = _KEYWORD_SHARE * scores + (1 - _KEYWORD_SHARE) * similarity
        scores = np.where(facts["usable_vector"], blended, 0.8 * scores)
    scores = _with_context(facts, scores)
    return np.asarray(scores * (_LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * facts["weight"]), np.float32)


def _keywords(facts: np.ndarray, postings: Sequence[NDArray[np.int64]]) -> Scores:
    """BM25 over this memory's live notes, counting a term once per note, scaled so that the best is 1."""
    live, length = facts["live"], facts["length"]
    scores = np.zeros(len(facts), np.float32)
    count = np.count_nonzero(live)
    for positions in postings:
        holders = np.count_nonzero(live[positions])
        scores[positions] += np.log(1 + (count - holders + 0.5) / (holders + 0.5))
    scores /= 1 + _K1 * (1 - _B + _B * length / max(float(length.sum()) / max(int(np.count_nonzero(length)), 1), 1))
    return np.asarray(scores / max(float(scores.max()), 1e-9), np.float32)


def _with_context(facts: np.ndarray, scores: Scores) -> Scores:
    """An answer often sits in the turn beside the one that matches. It is lifted, but never above that one."""
    turns = np.flatnonzero(facts["turn"] & facts["live"])
    turns = turns[np.argsort(facts["when"][turns], kind="stable")]
    adjacent = np.diff(facts["when"][turns]) <= _CONTEXT_SECONDS
    own = scores[turns]
    beside = np.zeros_like(own)
    beside[1:] = own[:-1] * adjacent
    beside[:-1] = np.maximum(beside[:-1], own[1:] * adjacent)
    scores[turns] = own + _CONTEXT_SHARE * np.maximum(beside - own, 0)
    return scores
