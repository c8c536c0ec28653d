"""A note as the rules see it, worked out once and only as far as needed."""

import re
from collections.abc import Callable
from functools import cached_property, wraps
from itertools import pairwise
from typing import Any, TypeVar

from memtend.language.lexicon import grammar
from memtend.language.lexicon.properties import COMMON_WORDS
from memtend.language.lexicon.public_words import public_words
from memtend.language.lexicon.verbs import PAST_FORMS, SURE, VERBS
from memtend.language.words import USER, Kind, Word, split, stems

T = TypeVar("T")
# Longer notes are only compared as exact repeats.
MAX_CHARACTERS = 2_000
VERB_STEMS = stems(VERBS)
SURE_VERB_STEMS = stems(SURE)
_COMMON = stems(COMMON_WORDS | VERBS | grammar.NEGATIONS | grammar.QUANTIFIERS | grammar.PEOPLE | grammar.SCOPES)
_SPAN = re.compile(r"`[^`]+`")
_CODE = re.compile(r"[{}]|\w\([^)]*\)(?:[.;:]\S|[;:]$)|\w\((?:\)|\w+[,=(.]|\w+\)(?<!s\)))|==|=>|&&|\|\||;$")
_ANCHORS = (Kind.NAME, Kind.NUMBER, Kind.DATE, Kind.TIME, Kind.CODE)
_OPENING_ADVERBS = grammar.words(
    "now never always usually often currently also still just recently no longer only really"
)
# "Allergic to nuts" and "Based in Oslo" leave out "the user is".
_COMMON_ENDINGS = ("ed", "ing", "tion", "sion", "ment", "age", "ity", "ness", "ly", "tions", "ments")
_ORDERS = grammar.words("use prefer write reply respond answer indent deploy keep avoid send")
_NO_OBJECT = grammar.AUXILIARIES | {":", "=", "of"}
_DETERMINERS = grammar.ARTICLES | grammar.QUANTIFIERS
_STATES = grammar.words("allergic fluent based married engaged afraid interested employed born intolerant enrolled")


def _third_person(match: re.Match[str]) -> str:
    verb = match[2]
    if verb in VERBS:
        verb = (
            "has"
            if verb == "have"
            else re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if verb.endswith(("s", "sh", "ch", "o")) else "s")
        )
    return f"the user{match[1]} {verb}"


_FIRST_PERSON: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\bI(?:'m|’m| am)\b", "the user is"),
        (r"\bI(?:'ve|’ve| have)\b", "the user has"),
        (r"\bI do(?:n't|n’t| not)\b", "the user does not"),
        (r"\bI\b((?: (?:[a-z]+ly|always|never|now|also|still|often|just|no longer))*) ([a-z]+)\b(?!')", _third_person),
        (r"\bI\b(?= [a-z])", "the user"),
        (r"\b[Mm]y\b", "the user's"),
        (r"\bme\b", "the user"),
        (r"^User\b", "The user"),
        (r"(?<![Tt]he )(?<![Aa] )(?<!per )\buser(?='s)", "the user"),
        (r"^The user (?:mentioned|said|stated) (?:that they are|they are|being)\b", "The user is"),
    )
]


class Reading:
    def __init__(self, text: str) -> None:
        self.text = text
        self.kept: dict[object, Any] = {}
        self.words = _common_openings(split(text)) if len(text) <= MAX_CHARACTERS else []
        self._opening = [USER] * _opens_with_verb(self.words)
        if len(self.words) > 2 and self.words[0].text in _STATES and self.words[1].text in grammar.PREPOSITIONS:
            self._opening = [USER, Word("is", "is", Kind.GLUE)]
            self.words[0] = self.words[0]._replace(kind=Kind.WORD)
        # An instruction ("Use tabs") is the user's too, but the judge reads it as it is.
        orders = (
            len(self.words) > 1
            and (self.words[0].text in _ORDERS or self.words[0].text in ("always", "never"))
            and self.words[1].text not in _NO_OBJECT
        )
        self.words[:0] = self._opening or [USER] * (orders and grammar.BE.isdisjoint(word.text for word in self.words))

    @cached_property
    def content(self) -> list[Word]:
        return [word for word in self.words if word.is_content]

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.content)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(word.text for word in self.words)

    @cached_property
    def anchors(self) -> list[Word]:
        """Names, numbers, dates and identifiers: what a rewording has to keep."""
        return [word for word in self.words if word.kind in _ANCHORS and word.text != "one"]

    @cached_property
    def opening(self) -> Word | None:
        """A first word whose capital may be just the sentence's, since no verb follows it: "Indent with tabs"."""
        if len(self.words) < 3 or self.words[0].kind is not Kind.NAME or self.words[0].text in self.acronyms:
            return None
        second = self.words[1]
        acts = (
            second.stem in VERB_STEMS
            or is_past(second)
            or second.text.endswith("ly")
            or second.text in grammar.AUXILIARIES
        )
        joined = second.text in ("'s", "and", ",", ":", "=") or (
            second.kind is Kind.NAME and second.text not in self.acronyms
        )
        return None if acts or joined or second.text in _OPENING_ADVERBS else self.words[0]

    @cached_property
    def acronyms(self) -> frozenset[str]:
        return frozenset(found.lower() for found in re.findall(r"\b([A-Z]{2,5})s?\b", self.text))

    @cached_property
    def negations(self) -> int:
        return sum(word.text in grammar.NEGATIONS for word in self.words)

    @cached_property
    def readable(self) -> bool:
        """False for what the English models and rules cannot read: another language, or too long a text."""
        foreign = sum(
            (word.kind is Kind.WORD and word.text in grammar.FOREIGN)
            or (word.kind is Kind.CODE and not word.text.isascii() and word.text[0].isalpha())
            for word in self.words
        )
        english = sum(word.kind is Kind.GLUE or word.stem in _COMMON for word in self.words)
        return (
            bool(self.content)
            and (not foreign or english > foreign)
            and (len(self.words) < 5 or self._known_share > 0.3)
        )

    @cached_property
    def looks_english(self) -> bool:
        return any(word.kind is Kind.GLUE or word.stem in _COMMON for word in self.words)

    @cached_property
    def is_plain_english(self) -> bool:
        """False for code, and where half of the words are in no English dictionary."""
        return self._known_share > 0.5 and not _CODE.search(_SPAN.sub("", self.text))

    @cached_property
    def _known_share(self) -> float:
        """Of the words that are no names. A first word may be either."""
        plain = [word for word in self.words if word.kind in (Kind.WORD, Kind.GLUE) and word is not USER]
        if not plain and all(word.kind is Kind.NAME for word in self.content):
            plain = self.content[:1]
        return sum(word.kind is Kind.GLUE or word.text in public_words() for word in plain) / len(plain) if plain else 1

    @cached_property
    def relative_period(self) -> str:
        """A date format for the period within which "tomorrow" or "last year" keeps its meaning; else empty."""
        spans = {second.text for first, second in pairwise(self.words) if first.text in ("last", "next", "this")}
        days = any(a.text in ("last", "next", "this") and b.kind is Kind.DATE for a, b in pairwise(self.words))
        if days or not self.texts.isdisjoint(grammar.RELATIVE_DAYS) or not spans.isdisjoint(grammar.SHORT_SPANS):
            return "%Y-%m-%d"
        if not spans.isdisjoint(("month", "quarter")):
            return "%Y-%m"
        return "" if spans.isdisjoint(grammar.SPAN_WORDS) else "%Y"

    @cached_property
    def for_judge(self) -> str:
        """The text as a sentence about "the user", however the note refers to them."""
        text = " ".join(self.text.split())
        if self._opening:
            text = f"The {' '.join(word.text for word in self._opening)} {text[0].lower()}{text[1:]}"
        for pattern, replacement in _FIRST_PERSON:
            text = pattern.sub(replacement, text)
        return text[0].upper() + text[1:] + ("" if text[-1] in ".!?" else ".")


def once(compute: Callable[[Reading], T]) -> Callable[[Reading], T]:
    """The reading keeps the result, since a note is compared with many."""

    @wraps(compute)
    def kept(reading: Reading) -> T:
        if compute not in reading.kept:
            reading.kept[compute] = compute(reading)
        found: T = reading.kept[compute]
        return found

    return kept


def is_past(word: Word) -> bool:
    return word.text in PAST_FORMS or (
        word.text.endswith("ed") and not word.text.endswith("eed") and len(word.text) > 3
    )


def _common_openings(words: list[Word]) -> list[Word]:
    """A capital at the start of a sentence makes no name of a word that is known to be a common one."""
    for i, word in enumerate(words):
        if word.kind is Kind.NAME and (i == 0 or words[i - 1].text in ".!?:\n-"):
            following = words[i + 1] if i + 1 < len(words) else None
            if word.text in _OPENING_ADVERBS or (following and _is_no_name(word, following)):
                words[i] = word._replace(kind=Kind.WORD)
    return words


def _is_no_name(word: Word, following: Word) -> bool:
    if following.text in ("are", "were", "have") or following.text in _DETERMINERS:
        return True  # "Backups are", "Rotate the"
    if word.text in _ORDERS:
        return True
    if following.kind is Kind.NAME and not word.text.endswith(("s", "ed")):
        return word.stem in SURE_VERB_STEMS
    return word.stem in _COMMON or (len(word.text) > 6 and word.text.endswith(_COMMON_ENDINGS))


def _opens_with_verb(words: list[Word]) -> bool:
    """True for "Lives in Paris" and "No longer smokes", which are about the memory's user."""
    rest = [word for word in words[:5] if word.text not in _OPENING_ADVERBS]
    if not rest or words[-1].text == "?":
        return False
    first, following = rest[0], rest[1] if len(rest) > 1 else None
    if first.kind is Kind.GLUE:
        return first.text in ("is", "was", "has", "had", "does", "did", "can")
    if following and (following.text in grammar.AUXILIARIES or following.text in (":", "=", "'s")):
        return False
    if following and following.text in SURE:  # "Deploys happen on Fridays"
        return False
    if first.kind is not Kind.WORD or not (re.search("[^s]s$", first.text) or is_past(first)):
        return False
    has_own_verb = any(word.text in grammar.BE or word.text in (":", "=") for word in words[1:6])
    if is_past(first):
        return not has_own_verb
    return first.stem in SURE_VERB_STEMS or (first.stem in VERB_STEMS and not has_own_verb)
