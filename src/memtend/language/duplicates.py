"""Can one note stand in for another? Code vetoes first; the judge only hears what is left."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum

from memtend.language import roles
from memtend.language.lexicon import grammar
from memtend.language.lexicon.synonyms import SAME_WORD
from memtend.language.reading import VERB_STEMS, Reading, is_past
from memtend.language.words import USER, Kind, Word, stems

_NEGATIVE = stems(grammar.NEGATIVE)
_HEDGES = stems(grammar.HEDGES) | grammar.HEDGES
_INTENTIONS = stems(grammar.INTENTIONS) - stems("like")
_WHOSE = stems(grammar.PEOPLE | grammar.SCOPES)
# "Likes green tea" does not say "likes tea", as "owns a red car" says "owns a car".
_ABOUT_ALL = stems("like dislike prefer want avoid allergic afraid fan interested always never all every each")
_ASIDES = frozenset({"and", "but", "because", "since", "which", "especially", "so", "as", ",", ";", ".", "(", "-", "—"})
_FILLER = grammar.ARTICLES - {"some"}


class Fit(IntEnum):
    """The most that the words allow; the judge can still lower it."""

    NONE = 0
    DOUBTFUL = 1
    REWORDED = 2  # certain if each follows from the other
    CONTAINED = 3  # certain if it follows from the survivor
    SAME = 4  # certain as it is


def fit(survivor: Reading, copy: Reading) -> Fit:
    """How well `survivor` can stand in for `copy`."""
    if not (survivor.readable and copy.readable) or veto(survivor, copy):
        return Fit.NONE
    if _bare(survivor) == _bare(copy):
        return Fit.SAME
    if _doubtful(survivor, copy):
        return Fit.DOUBTFUL
    return Fit.CONTAINED if _only_adds(survivor, copy) else Fit.REWORDED


def veto(survivor: Reading, copy: Reading) -> str | None:
    """The difference that forbids a merge, whatever any model says."""
    for word in copy.anchors:
        if not _keeps(survivor, word, copy):
            return "name" if word.kind in (Kind.NAME, Kind.CODE) else "number or date"
    if _negations(survivor) != _negations(copy) and not _negation_is_harmless(survivor, copy):
        return "negation"
    if roles.swapped(survivor.words, copy.words):
        return "who does what to whom"
    return None


def unmatched(survivor: Reading, copy: Reading) -> int:
    """How many of the copy's words the survivor lacks."""
    return sum(not _has_form(survivor, stem) for stem in copy.stems - survivor.stems - {USER.stem})


def _has_form(reading: Reading, stem: str) -> bool:
    """True for "allergy" beside "allergic", which a stemmer keeps apart."""
    return len(stem) >= 5 and any(other[:5] == stem[:5] for other in reading.stems)


def _bare(reading: Reading) -> list[tuple[str, str]]:
    words = [w for w in reading.words if w.text not in _FILLER and w.text not in (".", "!")]
    return [(w.text, "") if w.kind in (Kind.WORD, Kind.NAME) else (w.stem.replace("=", ":"), w.unit) for w in words]


def _keeps(survivor: Reading, anchor: Word, copy: Reading) -> bool:
    if anchor.kind is Kind.NUMBER:
        return any(
            w.stem == anchor.stem and (w.unit == anchor.unit or not (w.unit and anchor.unit)) for w in survivor.content
        )
    if anchor.kind is Kind.DATE:
        parts = set(anchor.stem.split())
        return any(parts <= set(w.stem.split()) for w in survivor.anchors if w.kind is Kind.DATE)
    if anchor.kind is not Kind.NAME:
        return anchor.stem in survivor.stems
    # A stemmer would make one name of Julie and Juli, so two names must be spelled alike.
    spelling = SAME_WORD.get(anchor.text, anchor.text)
    return any(
        w.stem == anchor.stem and (w.kind is Kind.WORD or SAME_WORD.get(w.text, w.text) == spelling)
        for w in survivor.content
    ) or _abbreviates(survivor, anchor, copy)


def _abbreviates(survivor: Reading, anchor: Word, copy: Reading) -> bool:
    """True for NYC beside New York City, either way round."""
    if len(anchor.text) > 1 and anchor.text in _initials(w for w in survivor.content if w.stem not in copy.stems):
        return True
    spelled = _initials(w for w in copy.content if w.stem not in survivor.stems)
    short = (w.text for w in survivor.anchors if w.kind is Kind.NAME and w.stem not in copy.stems)
    return any(len(text) > 1 and anchor.text[0] in text and text in spelled for text in short)


def _initials(words: Iterable[Word]) -> str:
    return "".join(word.text[0] for word in words)


def _negations(reading: Reading) -> int:
    return sum(word.text in grammar.NEGATIONS for word in reading.words)


def _negation_is_harmless(survivor: Reading, copy: Reading) -> bool:
    """The other text says "not" with a word like "dislikes", or the "not" is in a clause that the copy lacks."""
    more, fewer = sorted((survivor, copy), key=_negations, reverse=True)
    own = [word for word in fewer.content if word.stem not in more.stems]
    implied = sum(word.stem in _NEGATIVE or word.text.startswith(grammar.NEGATIVE_PREFIXES) for word in own)
    return _negations(more) - _negations(fewer) == implied or _continues(survivor, copy)


def _continues(survivor: Reading, copy: Reading) -> bool:
    """The survivor is the copy's sentence, followed by a clause of its own."""
    start, whole = _bare(copy), _bare(survivor)
    if whole[: len(start)] != start or len(whole) == len(start):
        return False
    rest = {text for text, _ in whole[len(start) :]}
    return whole[len(start)][0] in _ASIDES and rest.isdisjoint({"longer", "anymore", "now", "only", "except", "if"})


def _hedged(reading: Reading) -> bool:
    pairs = zip(reading.words, reading.words[1:], strict=False)
    return (
        "?" in reading.texts
        or any(word.stem in _HEDGES and word.kind is not Kind.NAME for word in reading.words)
        or any(word.stem in _INTENTIONS and following.text == "to" for word, following in pairs)
    )


def _tense(reading: Reading) -> str:
    """By the first verb that shows one; a passive or a perfect is not the past."""
    for word in reading.words:
        if word.text in ("was", "were", "had", "did") or (word.kind is Kind.WORD and is_past(word)):
            return "past"
        if word.text in grammar.AUXILIARIES:
            return "future" if word.text == "will" else "present"
        if word.kind is Kind.WORD and word.text.endswith("s") and word.stem in VERB_STEMS:
            return "present"
    return ""


def _doubtful(survivor: Reading, copy: Reading) -> bool:
    if _continues(survivor, copy):
        return False
    different = survivor.stems ^ copy.stems
    replaced = bool(copy.stems - survivor.stems)
    return (
        _hedged(survivor) != _hedged(copy)
        or not (survivor.texts ^ copy.texts).isdisjoint(grammar.NARROWING)
        or not different.isdisjoint(_WHOSE)
        or ("or" in survivor.texts) != ("or" in copy.texts)
        or {_tense(survivor), _tense(copy)} in ({"past", "present"}, {"past", "future"})
        or (replaced and not (survivor.looks_english and copy.looks_english))
        or (bool(different) and roles.names_reordered(survivor.words, copy.words))
    )


def _only_adds(survivor: Reading, copy: Reading) -> bool:
    """The survivor has all the copy's words, and its further words do not narrow the claim."""
    if _continues(survivor, copy):
        return True
    if Counter(w.stem for w in copy.content) - Counter(w.stem for w in survivor.content):
        return False
    added = [word for word in survivor.content if word.stem not in copy.stems]
    if not added or _negations(copy) or not copy.stems.isdisjoint(_ABOUT_ALL):
        return False
    if any(w.kind in (Kind.DATE, Kind.TIME) for w in added) and any(w.kind is not Kind.NAME for w in copy.anchors):
        return False  # "opens at 9 on Mondays" leaves the other days open
    return survivor.content[0].stem == copy.content[0].stem and _subject(survivor) == _subject(copy)


def _subject(reading: Reading) -> list[str]:
    subject: list[str] = []
    for word in reading.words:
        if word.text in grammar.AUXILIARIES or word.text in (":", "=") or (subject and word.stem in VERB_STEMS):
            break
        subject += [word.stem] * word.is_content
    return subject


def worth_judging(survivor: Reading, copy: Reading, cosine: float) -> bool:
    """The judge is slow, so the less alike two notes are in meaning, the more words they must share."""
    lacking = len(copy.stems - survivor.stems)
    return lacking <= (5 if cosine >= 0.8 else 3 if cosine >= 0.7 else 2 if cosine >= 0.6 else 1)
