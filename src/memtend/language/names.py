"""Whether two names may name one thing."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property

from nicknames import NickNamer
from rapidfuzz.distance import OSA

_SMALL = frozenset("the of and for de la du des der von at in on".split())
_TITLES = frozenset("mr mrs ms miss dr prof professor sir".split())
_LEGAL_FORMS = {"inc": "incorporated", "corp": "corporation", "co": "company", "ltd": "limited"}
_LEGAL = frozenset({*_LEGAL_FORMS.values(), *"llc llp plc gmbh ag sa bv nv oy ab pty".split()})
_SPELLED = _LEGAL_FORMS | {
    "&": "and",
    "st": "saint",
    "mt": "mount",
    "dept": "department",
    "univ": "university",
    "intl": "international",
    "centre": "center",
    "theatre": "theater",
    "defence": "defense",
    "organisation": "organization",
    "junior": "jr",
    "senior": "sr",
}
# A lone letter tells things apart as a number does: Group A, vitamin D, Henry V.
_NUMBERING = re.compile(r".*\d.*|[ivx]+|[^\W\d]|jr|sr|first|second|third|fourth|fifth|one|two|three|four|five")
_WORD = re.compile(r"[^\W_]+(?:[+#]+|(?:[.,]\d+)+)?|&")
_QUALIFIER = re.compile(r"\s*\(([^()]*)\)\s*$")
_TYPOGRAPHY = str.maketrans({"–": "-", "—": "-", "’": "'", "&": " and "})
_LEAST_TYPO_LETTERS = 6


class Likeness(Enum):
    SAME = "the same name"
    ALIAS = "one is listed as the other's alias"
    SHORTENED = "the same name without its title or legal form"
    ACRONYM = "an acronym"
    NICKNAME = "a nickname"
    CLOSE = "nearly the same name"


@cache
def _nicknames() -> NickNamer:
    return NickNamer()


@cache
def _full_names(given: str) -> frozenset[str]:
    return frozenset({given, *_nicknames().canonicals_of(given)})


def _plain(text: str) -> str:
    """Only Latin accents are left off: in other scripts a mark makes another word."""
    return re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text).casefold())


def _words(text: str) -> tuple[str, ...]:
    text = _plain(text)
    text = re.sub(r"\b(?:[^\W\d]\.){2,}", lambda match: match[0].replace(".", "") + " ", re.sub("['’]", "", text))
    words = tuple(_SPELLED.get(word, word) for word in _WORD.findall(text))
    if not text.isascii() and any(unicodedata.category(character).startswith(("M", "So")) for character in text):
        words = tuple(text.split())
    return words[1:] if words[:1] == ("the",) and len(words) > 1 else words or (text,)


@dataclass(frozen=True)
class Name:
    text: str

    @cached_property
    def qualifier(self) -> tuple[str, ...]:
        """What tells it from its namesakes: "Green Party (Chile)"."""
        found = _QUALIFIER.search(self.text)
        return _words(found[1]) if found else ()

    @cached_property
    def words(self) -> tuple[str, ...]:
        return _words(_QUALIFIER.sub("", self.text) or self.text)

    @property
    def spelling(self) -> list[str]:
        """The same however it is typed. Centre and Center, or St and Saint, are often two countries' namesakes."""
        text = re.sub(r"[.,](?!\d)", "", _plain(self.text)).translate(_TYPOGRAPHY)
        return [_LEGAL_FORMS.get(word, word) for word in text.split()]

    @cached_property
    def core(self) -> tuple[str, ...]:
        words = self.words[1:] if self.words[0] in _TITLES else self.words
        return (words[:-1] if words and words[-1] in _LEGAL else words) or self.words

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        """A person's initials are none."""
        words = self.core[-1:] if self.is_personal and not re.search(r"\d", self.text) else self.core
        found = [word for word in (*words, *self.qualifier) if _NUMBERING.fullmatch(word)]
        return tuple(word for word in found if word.isascii() and (len(self.core) > 1 or not word.isalpha()))

    @cached_property
    def is_personal(self) -> bool:
        first = self.core[0]
        given = bool(_nicknames().nicknames_of(first)) or len(_full_names(first)) > 1 or len(first) == 1
        return self.words[0] in _TITLES or (given and len(self.core) <= 3 and self.words[-1] not in _LEGAL)

    @property
    def is_formal(self) -> bool:
        """Its first name has nicknames of its own, as Erin has, so it need not be short for Aaron."""
        first = self.core[0]
        return len(_nicknames().nicknames_of(first)) >= len(_full_names(first))

    @cached_property
    def acronyms(self) -> set[str]:
        spellings = (self.words, self.core, [word for word in self.core if word not in _SMALL])
        return {"".join(word[0] for word in words) for words in spellings if len(words) > 1}

    @property
    def is_acronym(self) -> bool:
        return len(self.core) == 1 and sum(map(str.isupper, self.text)) > 1

    def keys(self) -> Iterator[str]:
        """Two names that are alike share one of these, so that no name is compared with all."""
        solid = sorted(word for word in self.core if word not in _SMALL)
        yield from ("".join(self.core), " ".join(solid))
        yield from (f"^{letters}" for letters in ([self.core[0]] if self.is_acronym else self.acronyms))
        if len(solid) > 1:
            yield from (" ".join(solid[:place] + solid[place + 1 :]) for place in range(len(solid)))
        if self.is_personal:
            yield from (" ".join((full, *self.core[1:])) for full in _full_names(self.core[0]))


def likeness(one: Name, other: Name) -> Likeness | None:
    if one.qualifier and other.qualifier and one.qualifier != other.qualifier:
        return None
    if any(short.is_acronym and short.core[0] in long.acronyms for short, long in ((one, other), (other, one))):
        return Likeness.ACRONYM if _digits(one) == _digits(other) else None
    if one.numbers != other.numbers:
        return None
    if one.qualifier != other.qualifier:
        return Likeness.CLOSE if one.words == other.words else None
    if one.words == other.words:
        return Likeness.SAME
    if one.core == other.core:
        # Mr and Mrs Lee, or Acme Inc and Acme GmbH, are two.
        return Likeness.SHORTENED if one.core in (one.words, other.words) else None
    if one.is_personal and other.is_personal and one.core[1:] == other.core[1:]:
        given, theirs = one.core[0], other.core[0]
        if given in _full_names(theirs) or theirs in _full_names(given):
            return Likeness.NICKNAME
        return Likeness.CLOSE if one.core[1:] and (given == theirs[0] or theirs == given[0]) else None
    return Likeness.CLOSE if _close(one, other) else None


def _digits(name: Name) -> list[str]:
    return re.findall(r"\d+", name.text)


def _close(one: Name, other: Name) -> bool:
    """The same words in another order or spacing, with a slip of the keys, or with one more at an end."""
    short, long = sorted(([word for word in name.core if word not in _SMALL] for name in (one, other)), key=len)
    if sorted(short) == sorted(long) or "".join(one.core) == "".join(other.core):
        return True
    if len(short) < len(long):
        with_middle_name = one.is_personal and other.is_personal and len(short) == 2 and short == long[::2]
        return with_middle_name or (len(short) >= 3 and short in (long[1:], long[:-1]))
    differing = [pair for pair in zip(short, long, strict=True) if pair[0] != pair[1]]
    return (
        len(differing) == 1
        and len(short) > 1
        and min(map(len, differing[0])) >= _LEAST_TYPO_LETTERS
        and OSA.distance(*differing[0]) == 1
    )
