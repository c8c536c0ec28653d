"""A plain statement as a topic and the value at its end. Notes that are worded alike share the topic."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from memtend.language.lexicon import grammar, properties
from memtend.language.reading import Reading, is_past, once
from memtend.language.words import USER, Kind, Word, stems

_SINGLE, _LABELS = stems(properties.SINGLE_NOUNS), stems(properties.LABEL_NOUNS)
_SINGLING = stems(properties.SINGLING)
_PROPERTY_OF = {
    (*stems(phrase.split()[0]), *phrase.split()[1:]): name
    for phrase, name in (properties.PROPERTY_OF | {"move to": "home", "relocate to": "home"}).items()
}
_PROPERTY_VERBS = {verb for verb, *_ in _PROPERTY_OF}
_MOVING = stems("move relocate")
_LINKS = grammar.words("is am are : =")
# These say that something has changed or still holds, and nothing of what it is.
_ASIDES = grammar.words("now actually currently just again still longer anymore") | grammar.ARTICLES | grammar.DO
_LEFT_OUT = _ASIDES | grammar.NEGATIONS
_NOT_PLAIN = grammar.HEDGES | grammar.ADDITIVE | grammar.MODALS | {"?"}
_LONGEST_VALUE = 4  # words


class Frame(NamedTuple):
    topic: tuple[str, ...]
    value: Sequence[Word]
    single: bool
    """True if the topic is known to take one value at a time."""


def bare(reading: Reading) -> list[Word]:
    """Its words, less negations, asides and punctuation."""
    return [w for w in reading.words if w.text not in _LEFT_OUT and (w.kind is not Kind.MARK or w.text in _LINKS)]


@once
def gist(reading: Reading) -> tuple[str, ...]:
    """The same for a statement and its plain denial."""
    return tuple("is" if word.text in _LINKS else word.stem + word.unit for word in bare(reading))


@once
def frame(reading: Reading) -> Frame | None:
    if reading.negations or not reading.texts.isdisjoint(_NOT_PLAIN):
        return None
    words = bare(reading)
    return _by_verb(words) or _by_link(words) or _by_last_anchor(words)


def _by_verb(words: list[Word]) -> Frame | None:
    """As in "Teo lives in Ghent"."""
    for place, verb in enumerate(words[1:-1], 1):
        for width in (2, 1) if verb.stem in _PROPERTY_VERBS else ():
            name = _PROPERTY_OF.get((verb.stem, words[place + 1].text)[:width])
            value, helped = words[place + width :], words[place - 1].text in _LINKS
            if name and _is_value(value) and (helped or not is_past(verb) or verb.stem in _MOVING):
                named = all(word.kind is not Kind.WORD for word in value) or name == "title"
                return Frame((*_subject(words[:place]), name), value, named and name != "title" and _definite(words))
    return None


def _by_link(words: list[Word]) -> Frame | None:
    """As in "Teo's employer is Acme" and "timeout: 30"."""
    place = next((i for i, word in enumerate(words) if word.text in _LINKS), 0)
    value = words[place + 1 :]
    value = value[1:] if value and value[0].text in ("on", "at", "in") and value[-1].kind is not Kind.NAME else value
    if not (place and _is_value(value)):
        return None
    subject = _subject(words[:place])
    head = tuple(takewhile(lambda word: word not in ("of", "for"), subject))
    parts = frozenset().union(*(stems(part.replace("_", " ").replace(".", " ").lower()) for part in head[-1:]))
    exact = all(word.kind is not Kind.WORD for word in value)
    single = bool(parts & _LABELS or not _SINGLING.isdisjoint(subject) or (exact and parts & _SINGLE))
    dated = value[0].kind in (Kind.DATE, Kind.TIME) and words[place].text == "is"
    return Frame(subject, value, single or dated) if single or exact else None


def _by_last_anchor(words: list[Word]) -> Frame | None:
    place = len(words)
    while place and words[place - 1].is_content and words[place - 1].kind is not Kind.WORD:
        place -= 1
    return Frame(tuple(w.stem for w in words[:place]), words[place:], False) if 1 < place < len(words) else None


def _is_value(words: list[Word]) -> bool:
    return 0 < len(words) <= _LONGEST_VALUE and all(word.is_content for word in words)


def _subject(words: list[Word]) -> tuple[str, ...]:
    return tuple(word.stem for word in words if word.is_content or word.text in grammar.PREPOSITIONS)


def _definite(words: list[Word]) -> bool:
    """One may have several friends, who live in several places."""
    return (words[0] is USER and words[1].text != "'s") or all(w.text not in properties.ONE_OF_SEVERAL for w in words)
