"""Makes small memories out of the people in `people`, each with questions whose answers are known.

`# ...` starts a person. A line is `question / other wording | statement | its update`, with or without the update, or
`- a message that states nothing`. Stars mark the words that answer, and `[...]` is what the assistant had just asked.
All of it is model-written and model-labelled.
"""

import random
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memtend.language.speech.extract import Turn, hear
from memtend.language.terms import query_terms, telling_words
from memtend.records.note import CHANGES, MESSAGE, Note
from memtend.turns.clues import Question, Rows
from memtend.turns.matter import question
from training.classifier import vectors_of

_START = datetime(2026, 1, 1, tzinfo=UTC)
_STRANGERS = 14  # lines of other people in each memory
_ALIKE = 0.5  # a stranger's question with this cosine to one's own might have the same answer
_WITH_AN_ASIDE, _BY_NAME, _BY_WORDS = 0.4, 0.12, 0.15  # shares of the lines
_NAMING = ("{}", "What did I say about {}?", "What do we know about {}?")
_NAMING_A_FORMER = ("Is it still {}?", "What about {}?")
_THIRD_PERSON = {
    r"\b([Dd])o I\b": r"\1oes the user",
    r"\bAm I\b": "Is the user",
    r"\bam I\b": "is the user",
    r"\b([Hh])ave I\b": r"\1as the user",
    r"\b([Dd])o we\b": r"\1oes the user",
    r"\b(?:my|our)\b": "the user's",
    r"\b(?:I|me)\b": "the user",
}


class Thread(NamedTuple):
    questions: list[str]
    said: list[str]


class Case(NamedTuple):
    question: Question
    first: list[int]
    """The rows that hold the first answer."""
    update: list[int]
    by_name: bool
    """It asks with the answer's own words."""


class Memory(NamedTuple):
    person: int
    rows: Rows
    days: np.ndarray
    cases: list[Case]


def people() -> list[list[Thread]]:
    text = "".join(path.read_text("utf-8") for path in sorted(Path(__file__).with_name("people").glob("*.txt")))
    return [[_thread(line) for line in block.splitlines()[1:]] for block in re.split(r"^# ", text, flags=re.M)[1:]]


def _thread(line: str) -> Thread:
    if line.startswith("- "):
        return Thread([], [line[2:]])
    asked, *said = line.split(" | ")
    if len(said) not in (1, 2) or not all(text.count("*") == 2 for text in said):
        raise ValueError(f"not a question with one or two starred statements: {line}")
    return Thread(asked.split(" / "), said)


def memories(everyone: Sequence[list[Thread]], folds: int, chance: random.Random) -> Iterator[Memory]:
    """Two for each person, the second as if dictated. Strangers come from the same fold, so that folds stay apart."""
    asked = [text for person in everyone for thread in person for text in thread.questions]
    vectors = dict(zip(asked, vectors_of(asked), strict=True))
    drafts, asides = [], [thread.said[0] for person in everyone for thread in person if not thread.questions]
    for number, own in enumerate(everyone):
        theirs = np.array([vectors[text] for thread in own for text in thread.questions])
        others = [thread for other in everyone[number % folds :: folds] if other is not own for thread in other]
        others = [t for t in others if all((theirs @ vectors[text]).max() < _ALIKE for text in t.questions)]
        for dictated in (False, True):
            drafts.append((number, *_draft(own, chance.sample(others, _STRANGERS), asides, chance, dictated=dictated)))
    texts = [text for _, notes, cases in drafts for text in (*(n.text for n in notes), *(case[0] for case in cases))]
    vectors = dict(zip(texts, vectors_of(texts), strict=True))
    for number, notes, cases in drafts:
        days = np.array([(note.when - _START).days for note in notes])
        rows = Rows(notes, np.array([vectors[note.text] for note in notes]), days.tolist())
        holders = [rows.holds[:, rows.columns(query_terms(text))].sum(axis=0) for text, *_ in cases]
        read = [question(text, vectors[text], h, len(notes)) for (text, *_), h in zip(cases, holders, strict=True)]
        yield Memory(number, rows, days, [Case(q, *case[1:]) for q, case in zip(read, cases, strict=True)])


def _draft(own: list[Thread], strangers: list[Thread], asides: list[str], chance: random.Random, *, dictated: bool):
    threads, notes, cases = [*own, *strangers], [], []
    free = chance.sample(range(1, 200), 2 * len(threads))
    for thread in threads:
        days, answers = sorted(free.pop() for _ in thread.said), []
        for text, day in zip(thread.said, days, strict=True):
            value = "".join(re.findall(r"\*(.*)\*", text))
            aside = f", {chance.choice(asides).lower()}" if dictated and chance.random() < _WITH_AN_ASIDE else ""
            rows = _rows(_dictated(text).rstrip(".") + aside if dictated else text, day)
            wanted = set(query_terms(value))
            held = [len(wanted & set(query_terms(row.text))) for row in rows]
            answers.append([len(notes) + n for n, count in enumerate(held) if count and count == max(held)])
            notes += rows
        if not thread.questions or thread not in own or not all(answers):
            continue
        first, update = answers[0], answers[1] if answers[1:] else []
        text = thread.questions[-dictated]
        cases.append((_of_the_user(text) if chance.random() < 0.7 else text, first, update, False))
        if chance.random() < _BY_NAME:
            value = re.findall(r"\*(.*)\*", thread.said[0])[0]
            cases.append((chance.choice(_NAMING_A_FORMER if update else _NAMING).format(value), first, update, True))
        if chance.random() < _BY_WORDS and len(words := telling_words(notes[answers[-1][0]].text)) > 2:
            cases.append((chance.choice(_NAMING).format(" ".join(chance.sample(words, 3))), answers[-1], [], True))
    return notes, cases


def _dictated(text: str) -> str:
    asked, said = re.fullmatch(r"(\[.*?\] |)(.*)", text).groups()
    return asked + re.sub(r"[.,!?;:]+(?= |$)", "", said).lower() if said[0].isupper() else asked + _written(said)


def _written(text: str) -> str:
    return re.sub(r"(?:^|(?<=[.!?] )|(?<=\*))[a-z](?=.*\*)|\bi\b", lambda letter: letter[0].upper(), text)


def _of_the_user(text: str) -> str:
    for pattern, words in _THIRD_PERSON.items():
        text = re.sub(pattern, words, text)
    return text


def _rows(text: str, day: int) -> list[Note]:
    """As capture makes them, but undated, so that a text is the same in every memory."""
    asked, said = re.fullmatch(r"(?:\[(.*?)\] )?(.*)", text.replace("*", "")).groups()
    heard, at = hear(Turn(said, question=asked or "")), _START + timedelta(days=day)
    return [
        Note("", "", words.text, at, form=form, data={CHANGES: words.changes})
        for form, part in (("note", heard.facts), (MESSAGE, heard.rest))
        for words in part
    ]
