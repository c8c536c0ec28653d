"""The numbers by which the trained ranking weighs a row as an answer, and as another row's update.

Training computes them with this code too, so a change here needs `python -m training.ranking`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from memtend.language.lexicon import measures
from memtend.language.terms import query_terms, stem, terms
from memtend.models.matters import matters
from memtend.models.ranking import ASIDE, UPDATE, Reading
from memtend.records.index import Vectors
from memtend.records.note import CHANGES, MESSAGE, Note

_READ = 400  # characters
_ADDED_DATE = re.compile(r" \([a-z ]*\d{4}[-\d]*\)")
_DIGIT, _SUM, _TIME, _CAPITAL = map(
    re.compile, (r"\d", r"[$£€%]|\d\.\d\d\b|\d{3}", r"\d(?::\d\d| ?[ap]m\b)", r"[\w,] (?!I\b)[A-Z]")
)
_NUMBERS, _WEEKDAYS, _MONTHS = (
    frozenset(map(stem, words)) - {"one", "may"}
    for words in ([*measures.NUMBER_WORDS, *measures.MULTIPLIERS, "half"], measures.WEEKDAYS, measures.MONTHS)
)
_NUMBER, _WEEKDAY, _NAME = 0, 2, 5  # places in `_Words.shape`
_SHAPE_SCALE = 0.3  # beside a unit vector
_OF_THE_EARLIER = [1, 7]  # clues to its relevance: the cosine and the shared words of its whole message
_ROUGHLY = np.array([0.5, 0.5, 1.0, 0.2, 0.2, 0.2], np.float32)  # the weight of each likeness between two rows


class _Words(NamedTuple):
    every: list[str]
    telling: list[str]
    shape: list[bool]
    """Whether it holds a number, a sum, a weekday, a month, a time, a name."""


@lru_cache(maxsize=20_000)
def _words(text: str) -> _Words:
    text = _ADDED_DATE.sub("", text)
    every, digit = list(dict.fromkeys(terms(text))), _DIGIT.search(text)
    shape = (
        digit or _NUMBERS.intersection(every),
        digit and _SUM.search(text),
        _WEEKDAYS.intersection(every),
        _MONTHS.intersection(every),
        digit and _TIME.search(text),
        _CAPITAL.search(text),
    )
    return _Words(every, query_terms(text), list(map(bool, shape)))


@dataclass(frozen=True)
class Question:
    vector: Vectors
    matters: Vectors
    rarities: Mapping[str, float]
    """Of its terms, in this memory."""


def asking(question: Question) -> Vectors:
    """What `Reading.answering` maps. The constant lets it learn what any answer looks like."""
    return np.append(question.vector, np.float32(_SHAPE_SCALE))


def rarity(holders: int | Vectors, rows: int) -> Vectors:
    return np.asarray(np.log(1 + (rows - holders + 0.5) / (holders + 0.5)), np.float32)


class Rows:
    """People spread one fact over several sentences, so each row is also read together with the rest of its message."""

    def __init__(self, notes: Sequence[Note], vectors: Vectors, messages: Sequence[int]) -> None:
        """`messages` numbers the message that each row was made from, or is 0."""
        self.notes, self.vectors = notes, vectors
        self.words = [_words(note.text[:_READ]) for note in notes]
        self.times = np.array([note.when.timestamp() for note in notes])
        said = np.asarray(messages)
        self.together = ((said[:, None] == said) & (said != 0)) | np.eye(len(notes), dtype=np.bool_)
        self.lengths = np.array([len(words.every) + 1 for words in self.words], np.float32)
        self.whole = unit((self.together * np.sqrt(self.lengths)) @ vectors)
        self.shapes = np.array([words.shape for words in self.words], np.float32)
        self.shaped = np.hstack([(vectors + self.whole) / 2, self.shapes * _SHAPE_SCALE])
        self.matters = np.sqrt(matters().chances([words.telling for words in self.words], vectors, of_some=True))
        self.whole_matters = unit((self.together * self.lengths) @ self.matters)
        columns: dict[str, int] = {}
        places = [[columns.setdefault(term, len(columns)) for term in words.telling] for words in self.words]
        self.terms, self.holds = columns, np.zeros((len(notes), len(columns) + 1), np.float32)
        self.holds[np.repeat(np.arange(len(notes)), list(map(len, places))), list(chain.from_iterable(places))] = 1
        self.whole_holds = np.minimum(self.together @ self.holds, 1)

    def columns(self, wanted: Sequence[str]) -> list[int]:
        """In `holds`. The last is for terms that no row has."""
        return [self.terms.get(term, -1) for term in wanted]

    def best_in_message(self, values: Vectors) -> Vectors:
        return np.asarray(np.where(self.together, values, -np.inf).max(axis=1), np.float32)


class Clues:
    def __init__(self, rows: Rows, reading: Reading, question: Question) -> None:
        self._rows, self._reading, self._question = rows, reading, question
        roles = reading.roles([words.every for words in rows.words], rows.vectors)
        self._update = rows.best_in_message(roles[:, UPDATE])
        self._own = np.column_stack(
            [
                roles[:, ASIDE],
                roles[:, UPDATE],
                roles[:, ASIDE] + rows.best_in_message(-roles[:, ASIDE]),
                self._update,
                [note.form == MESSAGE for note in rows.notes],
                rows.best_in_message(np.array([bool(note.data.get(CHANGES)) for note in rows.notes], np.float32)),
                np.log(rows.lengths) / 3,
                rows.lengths / (rows.together @ rows.lengths),
                rows.shapes[:, _NUMBER],
                rows.shapes[:, _NAME],
            ]
        )

    @cached_property
    def of_relevance(self) -> Vectors:
        """A line for each row."""
        rows, question, asked = self._rows, self._question, np.sqrt(self._question.matters)
        rarities = np.array([*question.rarities.values()], np.float32)
        shares, columns = rarities / max(float(rarities.sum()), 1e-6), rows.columns([*question.rarities])
        cosines = rows.vectors @ question.vector
        pointing = (rows.holds[:, :-1] * matters().pointing([*rows.terms], question.matters)).max(axis=1, initial=0)
        clues = [
            cosines,
            rows.whole @ question.vector,
            rows.best_in_message(cosines),
            rows.shaped @ (asking(question) @ self._reading.answering),
            rows.matters @ asked,
            rows.whole_matters @ asked,
            rows.holds[:, columns] @ shares,
            rows.whole_holds[:, columns] @ shares,
            pointing,
            rows.best_in_message(pointing),
            rows.whole_matters.max(axis=1),
            np.full(len(cosines), question.matters.max()),
        ]
        return np.column_stack([*clues, self._own]).astype(np.float32)

    def of_succession(self, earlier: Sequence[int]) -> Vectors:
        """For each of the `earlier` rows, a line for each row."""
        rows, old, relevance = self._rows, np.asarray(earlier), self.of_relevance
        rarities = rarity(rows.holds.sum(axis=0), len(rows.notes)) / rarity(1, len(rows.notes) + 1)
        likeness = np.stack(
            [
                rows.vectors @ rows.vectors.T,
                rows.whole @ rows.whole.T,
                rows.shaped @ self._reading.succeeding @ rows.shaped.T,
                rows.matters @ rows.matters.T,
                rows.whole_matters @ rows.whole_matters.T,
                np.log1p((rows.whole_holds * rarities**2) @ rows.whole_holds.T),
            ]
        )
        # An update that is more like another earlier row has probably replaced that one.
        rough = np.tensordot(_ROUGHLY, likeness, axes=1)
        rivals = np.where((rows.times[:, None] < rows.times) & ~rows.together, rough, 0)
        cosines = likeness[0, old]
        pairs = [
            *likeness[:, old],
            *(rough[old] - np.broadcast_to(rivals.max(axis, keepdims=True), rough.shape)[old] for axis in (0, 1)),
            *(np.outer(shape[old], shape) for shape in rows.shapes.T),
            *(np.outer(shape[old], 1 - shape) for shape in rows.shapes.T[[_NUMBER, _WEEKDAY]]),
            *(np.broadcast_to(own[old, None], cosines.shape) for own in (self._update, *relevance.T[_OF_THE_EARLIER])),
            np.full(cosines.shape, self._question.matters @ matters().single),
        ]
        later = np.broadcast_to(relevance, (len(old), *relevance.shape))
        return np.concatenate([np.stack(pairs, axis=-1), later], axis=-1, dtype=np.float32)


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6), np.float32)
