"""Trains the model that tells what a question or a statement is about: `python -m training.matters`.

Each block of the text files is one matter: what it is called, words that point to it, typical values, questions (`?`)
and statements (`-`). `one` marks a matter that has one answer at a time.
All of it is model-written and model-labelled.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from memtend.language.terms import query_terms
from memtend.models.matters import FILE, encode
from training.classifier import embedder, fit, vectors_of

HERE = Path(__file__).parent
SEED = 16
PENALTY = 0.03
# Every matter shares these, so they stand for none.
ASKING = (
    "What is the user's {}?|Which {} does the user have?|What {} does the user use?|What's my {}?|user's current {}"
    "|What do we know about the user's {}?|Which {} does the user rely on now?|Does the user have a {}?"
).split("|")
STATING = (
    "i use {}|we're on {} now|switched to {}, the old one is gone|my {noun} is {}|it's {} these days|went with {}"
    "|ditched the last one for {}, what should i set up first|(Asked: Which {noun}?) {}|{} btw, so bear that in mind"
    "|User's {noun} is {}.|i have {}, any tips|no more {}"
).split("|")


class Matter(NamedTuple):
    name: str
    single: bool
    questions: list[str]
    statements: list[str]
    words: list[str]


def matters(chance: random.Random) -> Iterator[Matter]:
    text = "".join(path.read_text("utf-8") for path in sorted(HERE.glob("*.txt")))
    for name, kind, body in re.findall(r"^\[(.+)\] (one|many)\n([^[]+)", text, re.M):
        lines = dict(line.split(" ", 1) for line in body.splitlines())
        nouns, words, values = (lines[k].split(", ") if k in lines else [] for k in ("nouns:", "words:", "values:"))
        asked, said = (lines[key].split(" | ") if key in lines else [] for key in "?-")
        asked += [pattern.format(noun) for noun in nouns for pattern in chance.sample(ASKING, 2)]
        slots = [statement for statement in said if "{}" in statement]
        said = [statement.format(chance.choice(values or [""])) for statement in said]
        for value in values:
            patterns = chance.choice(slots or STATING), chance.choice(STATING)
            said += [pattern.format(value, noun=chance.choice(nouns)) for pattern in patterns]
        yield Matter(name, kind == "one", asked, list(dict.fromkeys(said)), words)


def about_nothing() -> list[str]:
    paths = (HERE.parent / "speech" / "sentences" / f"{label}.txt" for label in ("request", "smalltalk"))
    return [line for path in paths for line in path.read_text("utf-8").splitlines() if line and "{" not in line]


def examples(matter: Matter, asides: list[str], chance: random.Random) -> list[str]:
    """People mention a matter in passing, so it is also shown among words about something else."""
    said = [*matter.statements, *matter.words]
    return [*matter.questions, *said, *(" ".join(chance.sample([text, chance.choice(asides)], 2)) for text in said)]


def towards_the_user(names: list[str]) -> np.ndarray:
    theirs, mine = (vectors_of([f"What is {whose} {name}?" for name in names]) for whose in ("the user's", "my"))
    direction = (theirs - mine).mean(axis=0)
    return direction / np.linalg.norm(direction)


def main() -> None:
    chance = random.Random(SEED)
    known = list(matters(chance))
    asides = about_nothing()
    groups = [*(examples(matter, asides, chance) for matter in known), chance.sample(asides, 400)]
    texts = [text for group in groups for text in group]
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    terms = sorted({term for text in texts for term in query_terms(text)})
    rows = {term: row for row, term in enumerate(terms)}
    words = sparse.lil_array((len(texts), len(terms)), dtype=np.float32)
    for number, text in enumerate(texts):
        places, value = encode(query_terms(text), rows)
        words[number, places] = value
    weights = np.array([min((60 / len(groups[label])) ** 0.5, 1.5) for label in labels], np.float32)
    dense = np.hstack([vectors_of(texts), np.ones((len(texts), 1), np.float32)])
    head = fit(words.tocsr(), dense, np.eye(len(groups), dtype=bool)[labels], weights, PENALTY, steps=50)
    vectors = dict(zip(texts, dense[:, :-1], strict=True))
    typical = np.array([np.mean([vectors[text] for text in matter.statements], axis=0) for matter in known])
    np.savez_compressed(
        FILE,
        embedder=embedder().name,
        names=[matter.name for matter in known],
        single=[matter.single for matter in known],
        terms=terms,
        user=towards_the_user([matter.name for matter in known[::3]]),
        head=(np.round(head * 16) / 16 + 0.0).astype(np.float16),
        typical=(typical - typical.mean(axis=0)).astype(np.float16),
    )
    print(f"{FILE.name}: {len(known)} matters, {len(texts)} examples, {FILE.stat().st_size // 1024} KB")


if __name__ == "__main__":
    main()
