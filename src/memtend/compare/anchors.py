"""Names, numbers, dates and identifiers: which of one note's the other lacks, however each spells them."""

from collections.abc import Iterable
from itertools import pairwise

from memtend.language.lexicon.public_words import public_words
from memtend.language.lexicon.synonyms import SAME_WORD
from memtend.language.reading import Reading, once
from memtend.language.words import Kind, Word


def lacking_anchors(reading: Reading, other: Reading) -> list[Word]:
    """Those of `other` that `reading` lacks."""
    return [word for word in _true_anchors(other) if not _keeps(reading, word, other)]


@once
def _true_anchors(reading: Reading) -> list[Word]:
    return [word for word in reading.anchors if not _only_opens(word, reading)]


def _only_opens(word: Word, reading: Reading) -> bool:
    """An ordinary word that has its capital from the start of a sentence or of a label."""
    if word.kind is not Kind.NAME or word.text in reading.acronyms or word.text not in public_words():
        return False
    place = reading.words.index(word)
    return place == 0 or (not reading.words[place - 1].is_content and reading.words[place - 1].kind is Kind.MARK)


def _keeps(survivor: Reading, anchor: Word, copy: Reading) -> bool:
    if anchor.kind is Kind.DATE:
        parts = set(anchor.stem.split())
        return any(parts <= set(w.stem.split()) for w in survivor.anchors if w.kind is Kind.DATE)
    if anchor.stem not in survivor.stems:
        if anchor.kind is Kind.NUMBER and not anchor.unit and _counts_in_a_compound(survivor, anchor, copy):
            return True
        if anchor.kind is Kind.NAME:
            return bool(copy.acronyms or survivor.acronyms) and _abbreviates(survivor, anchor, copy)
        return any(_same_hour(anchor, word) or _same_hour(word, anchor) for word in survivor.anchors)
    twins = [word for word in survivor.content if word.stem == anchor.stem]
    if anchor.kind is Kind.NAME:  # a stemmer would make one name of Julie and Juli
        return any(word.kind is Kind.WORD or _spelling(word, survivor) == _spelling(anchor, copy) for word in twins)
    return any(word.unit == anchor.unit or not (word.unit and anchor.unit) for word in twins)


def _counts_in_a_compound(survivor: Reading, number: Word, copy: Reading) -> bool:
    """True for "17 layers" beside "a 17-layer model"."""
    counted = (then.text.removesuffix("s") for word, then in pairwise(copy.words) if word is number)
    return any(f"{number.stem}-{noun}" in survivor.texts for noun in counted)


def _spelling(name: Word, reading: Reading) -> str:
    single = name.text.removesuffix("s")
    return single if single in reading.acronyms else SAME_WORD.get(name.text, name.text)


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
