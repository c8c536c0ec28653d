"""How well each note of a memory matches a query: meaning and keywords together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memtend.language.terms import query_terms
from memtend.records.index import Vectors
from memtend.records.note import MESSAGE, SPEAKER
from memtend.records.snapshot import FORMS, Places, Snapshot

Scores = NDArray[np.float32]
_KEYWORD_SHARE = 0.5
_K1, _B = 1.2, 0.3
_CONTEXT_SHARE = 0.5
_MESSAGE_CONTEXT_SHARE = 0.25  # from the best row of the same message
_CONTEXT_SECONDS = 1800
_MESSAGE_SHARE = 0.92
_LEAST_FOR_A_MESSAGE = 0.05
_SUMMARY_SHARE = 0.6  # it holds many words, so it matches many queries a little
_MANY_MESSAGES, _SHORTLIST = 10_000, 1_500
_OTHER_SPEAKER_SHARE, _SPEAKER_REACH = 0.75, 64
_COVERAGE = 0.5
_LEAST_WEIGHT = 0.9  # any lower, and old answers lose to whatever was recalled last


class _Standing:
    """What holds for every query."""

    def __init__(self, facts: np.ndarray) -> None:
        self.live, self.embedded = facts["live"].copy(), facts["usable_vector"].copy()
        self.count = np.count_nonzero(self.live)
        length = facts["length"]
        usual = max(float(length.sum()) / max(int(np.count_nonzero(length)), 1), 1)
        self.wordiness = 1 + _K1 * (1 - _B + _B * length / usual)
        self.weight = _LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * facts["weight"]
        message = facts["form"] == FORMS[MESSAGE]
        self.weight *= np.where(message, _MESSAGE_SHARE, np.where(facts["digest"], _SUMMARY_SHARE, 1))
        self.messages = np.count_nonzero(message)
        self.said = facts["said"] != 0
        self.speech = bool(self.said.any())
        self.floor = message * np.float32(_LEAST_FOR_A_MESSAGE)
        turns = np.flatnonzero(facts["turn"] & self.live & ~facts["digest"])
        self.turns = turns[np.lexsort((facts["said"][turns], facts["when"][turns]))]
        # The rows of one message are one turn.
        said = facts["said"][self.turns]
        opens = (np.diff(said, prepend=-1) != 0) | (said == 0)
        self.starts, self.turn_of = np.flatnonzero(opens), np.cumsum(opens) - 1
        self.adjacent = np.diff(facts["when"][self.turns[self.starts]]) <= _CONTEXT_SECONDS


def live_rows(memory: Snapshot) -> NDArray[np.bool_]:
    """Quicker to read than the column of the facts, which lies spread among the others."""
    return memory.derived(_Standing).live


def holds_speech(memory: Snapshot) -> bool:
    """Some of its rows were made from messages."""
    return memory.derived(_Standing).speech


def with_own_words(memory: Snapshot, terms: Sequence[str], postings: Sequence[Places]) -> Sequence[Places]:
    """What the user said is about "the user" without holding that word."""
    if "user" not in terms or not holds_speech(memory):
        return postings
    holds, place = memory.derived(_Standing).said.copy(), terms.index("user")
    holds[postings[place]] = True
    return [*postings[:place], np.flatnonzero(holds), *postings[place + 1 :]]


def favour_speakers(memory: Snapshot, terms: Sequence[str], scores: Scores) -> None:
    """Where several people talk, a question that names one is mostly answered by their own words. In place."""
    best = np.argpartition(-scores, min(_SPEAKER_REACH, len(scores)) - 1)[:_SPEAKER_REACH]
    speakers = [str(row.data.get(SPEAKER, "")) for row in memory.at(best)]
    if named := {name for name in set(speakers) if name and not set(query_terms(name)).isdisjoint(terms)}:
        unnamed = np.ones(len(scores), np.bool_)
        unnamed[best] = [bool(name) and name not in named for name in speakers]
        scores[unnamed] *= _OTHER_SPEAKER_SHARE


def cosines_for(memory: Snapshot, vector: Vectors, postings: Sequence[NDArray[np.int64]], *, exact: bool) -> Scores:
    """Among very many messages, and unless `exact`, only the rows that could come first get theirs."""
    notes = memory.derived(_Standing)
    if exact or notes.messages < _MANY_MESSAGES:
        return memory.vectors @ vector
    rough = (memory.rough_cosines(vector) + _keywords(notes, postings)) * notes.weight
    likely = np.flatnonzero(rough >= np.partition(rough, -_SHORTLIST)[-_SHORTLIST])
    cosines = np.zeros(len(memory), np.float32)
    cosines[likely] = memory.vectors[likely] @ vector
    return cosines


def score(memory: Snapshot, cosines: Scores | None, postings: Sequence[NDArray[np.int64]]) -> Scores:
    """`postings` holds, for each query term, the positions of the notes that have it. 0 means no match."""
    if not len(memory):
        return np.zeros(0, np.float32)
    notes = memory.derived(_Standing)
    scores = _with_context(notes, match(memory, cosines, postings)) * notes.weight
    return np.asarray(scores * (scores >= notes.floor), np.float32)


def match(memory: Snapshot, cosines: Scores | None, postings: Sequence[NDArray[np.int64]]) -> Scores:
    """By each row's own words alone."""
    if not len(memory):
        return np.zeros(0, np.float32)
    notes = memory.derived(_Standing)
    scores = _keywords(notes, postings)
    if cosines is not None:
        # A note that has no vector yet is ranked by its keywords alone.
        blended = _KEYWORD_SHARE * scores + (1 - _KEYWORD_SHARE) * np.maximum(cosines, 1e-6)
        scores = blended if notes.embedded.all() else np.where(notes.embedded, blended, 0.8 * scores)
    return np.asarray(scores, np.float32)


def _keywords(notes: _Standing, postings: Sequence[NDArray[np.int64]]) -> Scores:
    """BM25 over this memory's live notes, counting a term once per note, scaled so that the best is 1."""
    scores = np.zeros(len(notes.live), np.float32)
    whole = 0.0
    for positions in postings:
        holders = np.count_nonzero(notes.live[positions])
        scores[positions] += (rarity := np.log(1 + (notes.count - holders + 0.5) / (holders + 0.5)))
        whole += rarity / (1 + _K1)
    scores /= notes.wordiness
    # In speech, one word out of a long question is mostly chance, even if no row has more.
    return np.asarray(scores / max(float(scores.max()), _COVERAGE * whole * notes.speech, 1e-9), np.float32)


def _with_context(notes: _Standing, scores: Scores) -> Scores:
    """An answer often sits in the turn beside the one that matches. It is lifted, but never above that one."""
    if not len(notes.turns):
        return scores
    own = scores[notes.turns]
    best = np.maximum.reduceat(own, notes.starts) if len(notes.starts) < len(own) else own
    beside = np.zeros_like(best)
    beside[1:] = best[:-1] * notes.adjacent
    beside[:-1] = np.maximum(beside[:-1], best[1:] * notes.adjacent)
    lift = _CONTEXT_SHARE * np.maximum(beside - best, 0) + _MESSAGE_CONTEXT_SHARE * best
    scores[notes.turns] = own * (1 - _MESSAGE_CONTEXT_SHARE) + lift[notes.turn_of]
    return scores
