"""Cuts a note into clauses, and each clause into subject, verb and the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from memtend.language import markers
from memtend.language.lexicon import grammar, properties
from memtend.language.lexicon.verbs import PARTICIPLES
from memtend.language.markers import Markers
from memtend.language.reading import SURE_VERB_STEMS, VERB_STEMS, Reading, is_past
from memtend.language.words import USER, Kind, Word, stems

BE, HAVE = "be", "have"
_ABBREVIATIONS = grammar.words("doctor mr mrs ms st inc ltd co corp jr sr vs etc no prof mt dr")
_BEFORE_NOUNS = grammar.ARTICLES | grammar.POSSESSIVES | grammar.PREPOSITIONS | {"'s"}
_RELATIVES = grammar.words("that where which who whose")
_ADVERBS = grammar.words("now also then still currently just recently no longer not never always usually")
_ALL_VERBS = VERB_STEMS | stems(properties.CHANGE_VERBS) | stems(frozenset(properties.ENDS))
_NAMING = stems("name rename date learn")
_MAX_CLAUSES = 12


@dataclass
class Clause:
    subject: list[Word]
    verb: str
    """A stem; empty if no verb was found."""
    rest: list[Word]
    markers: Markers = field(default_factory=Markers)
    past: bool = False
    passive: bool = False
    plural: bool = False
    setting: bool = False
    """Written as "is set to", which gives one value whatever the words."""
    keyed: bool = False
    """Written as `key: value` or `key = value`."""


def clauses(reading: Reading) -> list[Clause]:
    found: list[Clause] = []
    for words, shares_subject in _cut(reading.words):
        if found and (shares_subject or words[0].text in ("he", "she", "they", "it")):
            words = [*found[-1].subject, *words[not shares_subject :]]
        words, marks = markers.take(words)
        if any(word.is_content for word in words):
            found.append(_parse(_unfront(words), marks))
    return found if len(found) <= _MAX_CLAUSES else []


def _cut(words: Sequence[Word]) -> Iterator[tuple[list[Word], bool]]:
    start, shares_subject = 0, False
    for i, word in enumerate(words):
        joins = word.text in ("and", "but", ",") and i > start + 1
        if not (joins or word.text in ".;!\n"):
            continue
        following = words[i + 1 : i + 12]
        continues = joins and _opens_predicate(following) and _verb_at(words[start:i]) is not None
        if continues or _ends_clause(words, start, i, following):
            if i > start:
                yield list(words[start:i]), shares_subject
            start, shares_subject = i + 1, continues or _opens_predicate(following)
    if start < len(words):
        yield list(words[start:]), shares_subject


def _ends_clause(words: Sequence[Word], start: int, i: int, following: Sequence[Word]) -> bool:
    text = words[i].text
    if text == "." and i:
        return not following or not (
            len(words[i - 1].text) == 1 or words[i - 1].text in _ABBREVIATIONS or "." in words[i - 1].text
        )
    if text in ("and", "but"):
        return _verb_at(words[start:i]) is not None and _verb_at(following[:5]) is not None
    return text != ","


def _opens_predicate(words: Sequence[Word]) -> bool:
    first = next((word for word in words[:3] if word.text not in _ADVERBS), None)
    if first is None or first.kind not in (Kind.WORD, Kind.GLUE):
        return False
    inflected = first.text.endswith("s") or is_past(first)
    more = first is not words[-1] and words[words.index(first) + 1].text not in ".,"
    return first.text in grammar.AUXILIARIES or (inflected and more and first.stem in _ALL_VERBS)


def _unfront(words: list[Word]) -> list[Word]:
    """ "On Saturdays the shop closes at 2" reads as "the shop closes at 2 on Saturdays"."""
    if words[0].text in grammar.PREPOSITIONS:
        for i in range(2, min(len(words), 8)):
            opens_subject = words[i] is USER or words[i].text in ("the", "we")
            if words[i].text == "," or (opens_subject and words[i - 1].is_content):
                return [*words[i + (words[i].text == ",") :], *words[:i]]
    return words


def _verb_at(words: Sequence[Word]) -> int | None:
    """Where the predicate starts."""
    guess = None
    for i in range(1, len(words)):
        word = words[i]
        if word.text in (":", "=") or word.text in grammar.AUXILIARIES:
            # In "the coverage required to merge is 70%", "required" is part of the subject.
            return i if guess is None or i - guess <= 3 or (is_past(words[guess]) and word.text == "is") else guess
        if word.text in _RELATIVES:  # "The firm that made X is Y"
            last = next((j for j in range(len(words) - 1, i, -1) if words[j].text in ("is", "are")), None)
            return last if guess is None else guess
        if word.kind is not Kind.WORD or words[i - 1].text in _BEFORE_NOUNS:
            continue
        strength = _verb_likeness(words[i - 1], word)
        if strength == 2 and (guess is None or i - guess <= 2):
            return i
        if strength and (guess is None or i == guess + 1):
            guess = i
    return guess


def _verb_likeness(previous: Word, word: Word) -> int:
    """2 for a word that must be the verb, 1 for one that may be."""
    person = previous is USER or previous.text in ("we", "they", "he", "she", "you")
    if word.text.endswith("s") and not word.text.endswith("ss"):
        if word.stem in SURE_VERB_STEMS or person or (previous.kind is Kind.NAME and word.stem in VERB_STEMS):
            return 2 if word.stem in SURE_VERB_STEMS or person else 1
        return int(word.stem in VERB_STEMS or previous.kind is Kind.NAME)
    if is_past(word) or previous is USER:
        return 2 if person else 1
    if word.stem in VERB_STEMS and not word.text.endswith("ing"):
        return 2 if person else int(previous.text.endswith("s") and previous.kind is not Kind.CODE)
    return 0


def _parse(words: list[Word], marks: Markers) -> Clause:
    at = _verb_at(words)
    if at is None:
        return Clause([], "", words, marks)
    clause = Clause(words[:at], BE, words[at + 1 :], marks)
    if words[at].text in (":", "="):
        return replace(clause, keyed=True)
    end = at
    while end < len(words) and words[end].text in grammar.AUXILIARIES:
        end += 1
    helpers = [word.text for word in words[at:end]]
    main = words[end] if end < len(words) else None
    clause.past = helpers[0] in ("was", "were", "did", "had") if helpers else is_past(words[at])
    clause.plural = bool(helpers) and helpers[0] in ("are", "were")
    if main and _is_main_verb(helpers, main, words[end + 1 : end + 2]):
        clause.verb, clause.rest = main.stem, words[end + 1 :]
        clause.passive = bool(helpers) and helpers[-1] in grammar.BE and not main.text.endswith("ing")
        clause.past |= bool(helpers) and helpers[0] in grammar.HAVE and not main.text.endswith("ing")
        clause.markers.changed |= helpers[-1:] == ["been"] and clause.passive
    else:
        clause.verb, clause.rest = HAVE if helpers[-1] in grammar.HAVE else BE, words[end:]
    if not grammar.MODALS.isdisjoint(helpers) and not clause.passive and clause.verb != BE:
        clause.verb = f"{helpers[0]} {clause.verb}"
    return clause


def _is_main_verb(helpers: list[str], word: Word, following: list[Word]) -> bool:
    if not helpers or helpers[-1] in grammar.DO | grammar.MODALS:
        return word.is_content
    if word.kind is not Kind.WORD:
        return False
    participle = word.text in PARTICIPLES or is_past(word)
    if helpers[-1] in grammar.HAVE:
        return participle
    # After "is", an adjective with a preposition ("due on", "allergic to") works as a verb does.
    if word.text == "due" or (following and following[0].text in grammar.PREPOSITIONS):
        return True
    if not following:
        return participle and helpers[0] in (*grammar.HAVE, "was", "were")
    return (participle or word.text.endswith("ing")) and word.stem in VERB_STEMS | _NAMING
