"""Orders the best rows of a memory that holds speech, by the trained ranking.

A question tends to match the first mention of a matter, which spells it out, and not the update, which takes it as
known. So a row hands its chance on to the later row that may have taken its place. Only the order changes.
"""

import numpy as np
from numpy.typing import NDArray

from memtend.models.ranking import ranking, scored
from memtend.records.note import MAY_END, SPEAKER, Note
from memtend.records.snapshot import Ends, Places, Snapshot
from memtend.turns.clues import Clues, Question, Rows
from memtend.turns.recency import may_come_before
from memtend.turns.scoring import Scores

Chances = NDArray[np.float64]

_BEST = 48  # rows, and as many again from the rest of their messages
_VERY_MANY, _BEST_OF_VERY_MANY = 20_000, 12  # there the search itself has taken most of the time
_NEAR = 6  # places; a message's rows are stored together
_SPREAD = 8.0  # log odds that lower a score by the factor e
_SUMMARY = -3.0  # log odds
# The ranking was trained on memories of about this many rows. In a larger one a shared word says more, so the plain
# score, which also knows of weights and of neighbouring turns, counts for more log odds.
_TRAINED_ON, _PLAIN, _PLAIN_GROWTH = 100, 1.0, 2.0
_FOLLOWED, _UNLIKELY = 8, 0.15  # rows, unless they have less than this share of the best chance
_HOPELESS = -5.0  # log odds
_JUDGED = 2.0  # log odds, where the judge thought that the one might end the other
# How likely an update must be to come first. An outdated answer does more harm than a true one in second place.
_LIKELY = 0.2
_LIKELY_AGAIN = 0.6  # for an update's update, where errors add up


def rerank(memory: Snapshot, asked: Question, scores: Scores, *, of_today: bool) -> Scores | None:
    """The best keeps the best score, and rows that were not weighed come last. None if it has nothing to go by."""
    places = _candidates(memory, scores)
    notes = memory.at(places)
    if len(notes) < 2 or _among_people(notes):
        return None
    rows = Rows(notes, memory.vectors[places], memory.facts["said"][places].tolist())
    clues, best = Clues(rows, ranking().reading, asked), float(scores[places].max())
    odds = scored(clues.of_relevance, ranking().relevance) + _SUMMARY * memory.facts["digest"][places]
    odds += scores[places] / best * (_PLAIN + _PLAIN_GROWTH * np.log(max(len(memory) / _TRAINED_ON, 1)))
    chances = np.exp(odds, dtype=np.float64)
    if of_today:
        _follow_updates(rows, clues, chances)
    weighed = best * (chances / chances.max()) ** (1 / _SPREAD)
    reranked = scores.copy()
    reranked[places] = 0
    reranked *= 0.99 * weighed.min() / max(reranked.max(), weighed.min())
    reranked[places] = weighed
    return reranked


def _among_people(notes: list[Note]) -> bool:
    """Where people answer each other, the turns around a row tell more than the ranking, which never saw such talk."""
    return len({note.data[SPEAKER] for note in notes if SPEAKER in note.data}) > 1


def _candidates(memory: Snapshot, scores: Scores) -> Places:
    """What was forgotten is not among them, so it lends nothing to the rest of its message."""
    count = min(_BEST if len(memory) < _VERY_MANY else _BEST_OF_VERY_MANY, len(scores))
    found, said = np.argpartition(-scores, count - 1)[:count], memory.facts["said"]
    near = np.clip(found[:, None] + np.arange(-_NEAR, _NEAR + 1), 0, len(scores) - 1)
    own = said[found, None]
    beside = np.array(sorted({*near[(said[near] == own) & (own != 0)].tolist()} - {*found.tolist()}), np.int64)
    places = np.concatenate([found, beside[np.argsort(-scores[beside], kind="stable")[:count]]])
    ends: Ends = {}
    today = (memory.successor(note, ends) for note in memory.at(places))
    leads_on = [note is not None and memory.facts["live"][memory.position[note.id]] for note in today]
    return np.sort(places[np.array(leads_on, np.bool_) & (scores[places] > 0)])


def _follow_updates(rows: Rows, clues: Clues, chances: Chances) -> None:
    """In place. An update that has come to the front may have been updated in its turn."""
    followed: set[int] = set()
    while len(followed) < _FOLLOWED:
        best = np.argsort(-chances, kind="stable")[:_FOLLOWED]
        earlier = {*best[chances[best] >= _UNLIKELY * chances.max()].tolist()} - followed
        if not earlier:
            return
        _hand_on(
            rows,
            clues,
            chances,
            sorted(earlier, key=lambda number: (rows.times[number], number)),
            _LIKELY_AGAIN if followed else _LIKELY,
        )
        followed |= earlier


def _hand_on(rows: Rows, clues: Clues, chances: Chances, earlier: list[int], likely: float) -> None:
    """Each of `earlier` stays close behind its update."""
    doubts = {number: new.data[MAY_END] for number, new in enumerate(rows.notes) if MAY_END in new.data}
    for number, odds in zip(earlier, scored(clues.of_succession(earlier), ranking().succession), strict=True):
        old = rows.notes[number]
        odds[[later for later, ended in doubts.items() if old.id in ended]] += _JUDGED
        later = np.flatnonzero((rows.times > rows.times[number]) & ~rows.together[number] & (odds > _HOPELESS))
        shares = np.zeros(len(odds))
        shares[later] = np.exp(odds[later]) * [_may_follow(rows.notes[new], old) for new in later.tolist()]
        update, share = shares.argmax(), shares.max() / (1 + shares.sum())
        chances[update] += chances[number] * min(share / likely, 1) ** 3
        chances[number] *= max(1 - share, 0.2)


def _may_follow(new: Note, old: Note) -> bool:
    if not (new.dated and old.dated and new.sources and new.sources[0].quote):
        return False
    return old.form != "entity" and new.data.get(SPEAKER) == old.data.get(SPEAKER) and may_come_before(new, old)
