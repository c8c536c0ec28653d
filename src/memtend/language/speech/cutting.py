"""Cuts a message into its writer's own sentences. People who chat start them in lower case, or on a new line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from memtend.language.speech.pasted import Range, not_their_own, titles
from memtend.language.speech.sorts import Sort, Sorter, by_text

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|St|Mt|Jr|Sr|vs|dr|mr))(?<!\bMrs)(?<!\b[Pp]rof)(?<!\b[ei]\.[ge])"
    r"(?!(?<=\b[Nn]o)\. ?\d)"
    r"[.!?…]{1,9}[\"”’')]?(?=\s|\Z)|[。！？]|\n[ \t\r]*\n|\n(?![ \t]*[a-hj-z])|\n(?=my |we )"
)


class Voice(IntEnum):
    OWN = 0
    WARY = 1
    """Most likely their own. It makes a note, which replaces another only if a person agrees."""
    DOUBTFUL = 2
    """It stays findable as a message, and makes no note."""
    FOREIGN = 3


@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    text: str
    masked: str
    """The same length, with no punctuation inside titles."""
    sort: Sort
    voice: Voice = Voice.OWN


def cut(message: str, sorter: Sorter = by_text) -> tuple[list[Sentence], list[Range]]:
    """The sentences, and the ranges that the layout shows to be pasted."""
    pasted = not_their_own(message)
    masked = _masked(message, pasted)
    ends = [0, *(match.end() for match in _SENTENCE_END.finditer(masked)), len(masked)]
    # The mask makes a word of any title, also of one that is only punctuation.
    places = [(a, b) for at in pairwise(ends) for a, b in trimmed(masked, *at) if any(map(str.isalnum, message[a:b]))]
    sorts = sorter([message[start:end] for start, end in places])
    return [Sentence(a, b, message[a:b], masked[a:b], s) for (a, b), s in zip(places, sorts, strict=True)], pasted


def _masked(message: str, pasted: list[Range]) -> str:
    """The same length, with line breaks for pasted text and no punctuation inside titles."""
    letters = list(message.replace("\u00a0", " "))
    for start, end in titles(message):
        last = end - 2 if message[end - 2] in ".!?" and not message[end + 1 : end + 2].islower() else end - 1
        letters[start + 1 : last] = "x" * (last - start - 1)
    for start, end in pasted:
        letters[start:end] = "\n" * (end - start)
    return "".join(letters)


def trimmed(text: str, start: int, end: int) -> Iterator[Range]:
    """The range without its outer spaces, unless it holds no word."""
    part = text[start:end]
    if any(letter.isalnum() for letter in part):
        yield end - len(part.lstrip()), start + len(part.rstrip())
