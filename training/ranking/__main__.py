"""Trains the order of recall among what people said: `python -m training.ranking`, after `training.matters`.

The layers that weigh the clues learn from people whom the reading behind those clues has not seen.
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from memtend.models.ranking import FILE, Ranking, Reading, scored
from memtend.turns.clues import Clues
from training.ranking import fitting
from training.ranking.memories import Memory, memories, people

SEED, FOLDS = 16, 3
_GRAIN = 1 / 512  # rounded to this, the maps compress to a fraction
Group = tuple[np.ndarray, np.ndarray]


def groups(memory: Memory, reading: Reading) -> Iterator[tuple[list[Group], list[Group]]]:
    """For each question: the rows that might answer it, and those that might follow each answer."""
    numbers = np.arange(len(memory.days))
    for case in memory.cases:
        clues = Clues(memory.rows, reading, case.question)
        relevance, answers = clues.of_relevance, [rows for rows in (case.first, case.update) if rows]
        wrong = ~np.isin(numbers, case.first + case.update)
        rights = [np.isin(numbers, rows) for rows in (answers[:1] if case.by_name else answers)]
        answering = [(relevance[wrong | right], right[wrong | right]) for right in rights]
        following, update = [], np.isin(numbers, case.update)
        earlier = [rows[0] for rows in answers]
        for old, lines in zip(earlier, clues.of_succession(earlier), strict=True):
            if (later := memory.days > memory.days[old]).any():
                following.append((lines[later], update[later]))
        yield answering, following


def train(known: Sequence[Memory]) -> Ranking:
    answering, following = [], []
    for fold in range(FOLDS):
        reading = fitting.reading([memory for memory in known if memory.person % FOLDS != fold])
        for memory in (memory for memory in known if memory.person % FOLDS == fold):
            for answers, updates in groups(memory, reading):
                answering += answers
                following += updates
    relevance, succession = fitting.layers(answering, or_none=False), fitting.layers(following, or_none=True)
    first = np.mean([right[scored(clues, relevance).argmax()] for clues, right in answering])
    print(f"an answer comes first in {first:.1%} of {len(answering)} choices")
    return Ranking(fitting.reading(known), relevance, succession)


def save(model: Ranking) -> None:
    maps = {name: getattr(model.reading, name) for name in ("answering", "succeeding")}
    np.savez_compressed(
        FILE,
        terms=model.reading.terms,
        telling=model.reading.telling.astype(np.float16),
        relevance=model.relevance,
        succession=model.succession,
        **{name: (np.round(weights / _GRAIN) * _GRAIN + 0.0).astype(np.float16) for name, weights in maps.items()},
    )


def main() -> None:
    everyone = people()
    save(train(list(memories(everyone, FOLDS, random.Random(SEED)))))
    questions = sum(bool(thread.questions) for person in everyone for thread in person)
    print(f"{FILE.name}: {len(everyone)} people, {questions} questions, {FILE.stat().st_size // 1024} KB")


if __name__ == "__main__":
    main()
