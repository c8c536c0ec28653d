"""Differences that forbid a merge, whatever any model says."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from memtend.language.lexicon import grammar
from memtend.language.lexicon.synonyms import SAME_WORD
from memtend.language.reading import Reading
from memtend.language.values import CLASS_OF
from memtend.language.words import Kind, Word, stems

_NEGATIVE = stems(grammar.NEGATIVE)


def drops_an_anchor(survivor: Reading, copy: Reading) -> bool:
    """The copy has a name, number, date or identifier that the survivor lacks."""
    if not all(_keeps(survivor, anchor, copy) for anchor in copy.anchors if anchor is not copy.opening):
        return True
    # An opening word is only a name for certain if the other note has one of its own against it.
    return drops_opening(survivor, copy) and any(word.kind is Kind.NAME for word in lacking_anchors(copy, survivor))


def drops_opening(survivor: Reading, copy: Reading) -> bool:
    return copy.opening is not None and not _keeps(survivor, copy.opening, copy)


def lacking_anchors(reading: Reading, other: Reading) -> list[Word]:
    return [anchor for anchor in other.anchors if not _keeps(reading, anchor, other)]


class Sketch(NamedTuple):
    """Bit sets of a note's words. They are stored, so most pairs are vetoed without reading either note."""

    names: int
    figures: int
    """Identifiers, and numbers that cannot be an hour."""
    words: int
    values: int
    """All anchors, and words of a class like light and dark."""
    glue: int
    subject: int
    """The anchors that say whom or what it is about."""
    has_acronym: int

    @classmethod
    def of(cls, reading: Reading, subject: Iterable[Word] = ()) -> "Sketch":
        def bits(words: Iterable[Word]) -> int:
            found = 0
            for word in words:
                found |= 1 << crc32(word.stem.encode()) % 192
            return found

        figures = (w for w in reading.anchors if w.kind is Kind.CODE or (w.kind is Kind.NUMBER and len(w.stem) > 2))
        names = (word for word in reading.anchors if word.kind is Kind.NAME and word is not reading.opening)
        glue = (word for word in reading.words if word.kind is Kind.GLUE)
        about = (word for word in subject if word in reading.anchors)
        values = (*reading.anchors, *(word for word in reading.content if word.stem in CLASS_OF))
        return cls(
            bits(names),
            bits(figures),
            bits(reading.content),
            bits(values),
            bits(glue),
            bits(about),
            bool(reading.acronyms),
        )

    def worded_differently(self, other: "Sketch") -> bool:
        """They could be one value apart, in other words and about one subject."""
        values = self.values ^ other.values
        if not (values & self.values and values & other.values) or values.bit_count() > 8:
            return False
        reworded = self.glue != other.glue or ((self.words ^ other.words) & ~values).bit_count() >= 3
        return reworded and not (self.subject & ~other.words and other.subject & ~self.words)

    def surely_drops_an_anchor(self, copy: "Sketch") -> bool:
        """If this is true, so is `drops_an_anchor`."""
        names = 0 if self.has_acronym or copy.has_acronym else copy.names
        return bool((names | copy.figures) & ~self.words)


def differs_in_negation(one: Reading, other: Reading) -> bool:
    """A "not" may be matched by a word like "dislikes", but not be missing. "Fold" is not "unfold" either."""
    for mine, theirs in ((one, other), (other, one)):
        for word in mine.content:
            bases = (word.text.removeprefix(p) for p in grammar.NEGATIVE_PREFIXES if word.text.startswith(p))
            if (
                word.text not in theirs.texts
                and one.negations == other.negations
                and not theirs.texts.isdisjoint(bases)
            ):
                return True
    if one.negations == other.negations:
        return False
    more, fewer = sorted((one, other), key=lambda reading: -reading.negations)
    implied = sum(_is_negative(word) for word in fewer.content if word.stem not in more.stems)
    return more.negations - fewer.negations != implied


def denies_in_other_words(one: Reading, other: Reading) -> bool:
    """What one note denies, the other does not mention: "cannot digest lactose", "is lactose intolerant"."""
    more, fewer = sorted((one, other), key=lambda reading: -reading.negations)
    denied = [word.stem for before, word in pairwise(more.content) if before.text in grammar.NEGATIONS]
    unmentioned = all(stem[:5] != own[:5] for stem in denied for own in fewer.stems)
    return (more.negations, fewer.negations) == (1, 0) and bool(denied and fewer.stems - more.stems) and unmentioned


def _is_negative(word: Word) -> bool:
    return (
        word.text in ("rather", "instead", "only")
        or word.stem in _NEGATIVE
        or word.text.startswith(grammar.NEGATIVE_PREFIXES)
        or "less" in word.text[3:]
    )


def _keeps(survivor: Reading, anchor: Word, copy: Reading) -> bool:
    if anchor.kind is Kind.DATE:
        parts = set(anchor.stem.split())
        return any(parts <= set(w.stem.split()) for w in survivor.anchors if w.kind is Kind.DATE)
    if anchor.stem not in survivor.stems:
        if anchor.kind is Kind.NAME:
            return bool(copy.acronyms or survivor.acronyms) and _abbreviates(survivor, anchor, copy)
        return any(_same_hour(anchor, word) or _same_hour(word, anchor) for word in survivor.anchors)
    twins = [word for word in survivor.content if word.stem == anchor.stem]
    if anchor.kind is Kind.NAME:  # a stemmer would make one name of Julie and Juli
        spelling = SAME_WORD.get(anchor.text, anchor.text)
        return any(word.kind is Kind.WORD or SAME_WORD.get(word.text, word.text) == spelling for word in twins)
    return any(word.unit == anchor.unit or not (word.unit and anchor.unit) for word in twins)


def _same_hour(number: Word, time: Word) -> bool:
    """ "At six" beside "at 6 am"."""
    return time.kind is Kind.TIME and not number.unit and time.stem == f"{number.stem}:00"


def _abbreviates(survivor: Reading, anchor: Word, copy: Reading) -> bool:
    """True for NYC beside New York City, either way round."""
    if (short := anchor.text.removesuffix("s")) in copy.acronyms or anchor.text in copy.acronyms:
        return (short if short in copy.acronyms else anchor.text) in _initials(
            w for w in survivor.content if w.stem not in copy.stems
        )
    spelled = _initials(word for word in copy.content if word.stem not in survivor.stems)
    return any(anchor.text[0] in short and short in spelled for short in survivor.acronyms - copy.acronyms)


def _initials(words: Iterable[Word]) -> str:
    return "".join(word.text[0] for word in words)
