"""Finds the words that one conversation uses for who or where someone is, however ordinary they look."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from memtend.language.lexicon.grammar import GLUE, words
from memtend.language.lexicon.public_words import ERROR_WORDS, LOWER_CASE_ONLY, public_words

MAX_DEPTH = 6
NEVER_NAMES = (GLUE | ERROR_WORDS | {"i"}) - LOWER_CASE_ONLY - {"long"}
PERSONAL_KEYS = words(
    """name firstname lastname surname username nickname user customer owner author assignee recipient patient
    employee guest contact holder address street city town email company employer password passphrase secret token"""
)
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_INTRODUCTION = re.compile(
    r"\b(?:name is|name's|named|call me|mrs?\.?|ms\.?|dr\.?|password is|username is)\s+(\w+(?: \w+)?)", re.I
)
_SELF_NAMING = re.compile(r"\b(?i:I am|I['’]m|this is|it['’]s) ([A-Z]\w+(?: [A-Z]\w+)*)")
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z]\w+(?: [A-Z][a-z]+)+")


def parts(identifier: str) -> list[str]:
    """The lower-case words of `snake_case`, `camelCase` or plain text."""
    return [part.lower() for part in _PARTS.findall(identifier)]


def leaves(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Every string and number in JSON data, with the key nearest to it."""
    if isinstance(value, Mapping | list) and depth < MAX_DEPTH:
        for name, inner in value.items() if isinstance(value, Mapping) else ((key, item) for item in value):
            yield from leaves(inner, str(name), depth + 1)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield key, str(value)


def personal_words(said: Iterable[str], data: Iterable[Any]) -> frozenset[str]:
    """From what the user said, and from the arguments and results of calls."""
    found: list[str] = []
    for text in said:
        found += _INTRODUCTION.findall(text) + _SELF_NAMING.findall(text)
        found += [run for run in _CAPITALISED.findall(text) if not public_words().issuperset(parts(run))]
        found += set(parts(text)) - public_words()
    for key, value in {leaf for item in data for leaf in leaves(item) if len(leaf[1]) <= 100}:
        if not PERSONAL_KEYS.isdisjoint(parts(key)):
            found.append(value)
    return frozenset(part for text in found for part in parts(text)) - NEVER_NAMES
