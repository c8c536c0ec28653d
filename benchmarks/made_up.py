"""Notes for the benchmarks that need many, and vectors that take no time."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

MEMORIES = Path(__file__).parent.parent / "training/memories"
SYLLABLES = "ba do fen gar hil jo ka lum mer nor pa quin ros sel tam ur ven wil yor zan".split()
CITIES = "Oslo Lima Porto Turin Ghent Leeds Kyoto Accra Perth Quito Riga Tunis Cork Graz Pune Denver".split()
PASTIMES = "chess rowing pottery jazz baking climbing poetry astronomy knitting fencing gardening surfing".split()
# A fact, the same in other words, and whether it takes one value at a time.
FORMS = [
    ("{name} lives in {city}.", "{name} resides in {city}.", True),
    ("{name} works at {firm}.", "{name} is employed by {firm}.", True),
    ("{name} enjoys {pastime}.", "{name} is fond of {pastime}.", False),
    ("The {firm} service listens on port {number}.", "The {firm} service uses port {number}.", True),
    ("The budget for project {firm} is ${number}.", "Project {firm} has a budget of ${number}.", True),
    ("{name} visited {city} with a friend from {firm}.", "{name} went to {city} with a friend from {firm}.", False),
]
_NUMBER = re.compile(r"\b\d+\b")


def texts(rng: random.Random, syllables: int = 3) -> Iterator[str]:
    """Of 100 facts, 7 are repeated, 4 reworded, and about 4 updated. Short names also meet by chance."""

    def word() -> str:
        return "".join(rng.choices(SYLLABLES, k=syllables)).title()

    def values() -> dict[str, object]:
        return {"city": rng.choice(CITIES), "pastime": rng.choice(PASTIMES), "number": rng.randrange(1000, 9999)}

    while True:
        fact, reworded, single = rng.choice(FORMS)
        slots = values() | {"name": f"{word()} {word()}", "firm": word()}
        yield fact.format(**slots)
        roll = rng.random()
        if roll < 0.11:
            yield (fact if roll < 0.07 else reworded).format(**slots)
        elif roll < 0.17 and single:
            yield fact.format(**slots | values() | ({"firm": word()} if "{name}" in fact else {}))


def _written(rng: random.Random) -> Iterator[tuple[str, bool]]:
    """The notes of the model-written memories, and whether each repeats or updates an earlier one."""
    files = sorted(MEMORIES.glob("*.txt"))
    for path in rng.sample(files, len(files)):
        lines = (line.partition(" | ") for line in path.read_text("utf-8").splitlines())
        yield from ((text, " " in label) for label, _, text in lines if text)


def freely_worded(rng: random.Random) -> Iterator[str]:
    """About 20,000 varied notes. A third repeat or update another in other words, which mostly takes the judge."""
    return (text for text, _ in _written(rng))


def plainly_worded(rng: random.Random) -> Iterator[str]:
    """The same, but every third is an earlier one again, with its last number changed if it has one."""
    earlier: list[str] = []
    for text in (text for text, follows in _written(rng) if not follows):
        earlier.append(text)
        yield text
        if len(earlier) % 2 == 0:
            again = rng.choice(earlier)
            last = [None, *_NUMBER.finditer(again)][-1]
            yield f"{again[: last.start()]}{int(last[0]) + rng.randint(1, 9)}{again[last.end() :]}" if last else again


@lru_cache(maxsize=20_000)
def word_vector(word: str) -> np.ndarray:
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(WordVectors.dimensions, np.float32)


class WordVectors:
    name, dimensions = "word vectors", 384

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([sum(map(word_vector, re.findall(r"\w+", text.lower()))) for text in texts])
