"""Splits a note into typed words, so that "two weeks" equals "14 days" and "3 March" equals "March 3rd"."""

import re
import unicodedata
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from memtend.language.dates import ISO_DAY, SPELLED_DAY, SPELLED_MONTH
from memtend.language.lexicon import grammar, measures
from memtend.language.lexicon.synonyms import SAME_PHRASE, SAME_WORD
from memtend.language.terms import stem


class Kind(Enum):
    WORD = "word"
    NAME = "name"
    NUMBER = "number"
    DATE = "date"
    TIME = "time"
    CODE = "code"  # an identifier, path, address, symbol or foreign script: only ever equal to itself
    GLUE = "glue"
    MARK = "mark"


_STRUCTURE = (Kind.GLUE, Kind.MARK)


class Word(NamedTuple):
    text: str
    stem: str
    kind: Kind
    unit: str = ""

    @property
    def is_content(self) -> bool:
        return self.kind not in _STRUCTURE


USER = Word("user", "user", Kind.WORD)
POSSESSIVE = Word("'s", "'s", Kind.GLUE)

_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m": " am"}
_CONTRACTIONS |= {"'re": " are", "'ve": " have", "'ll": " will", "'d": " would", " & ": " and "}
_CONTRACTION = re.compile(r"\b(?:can't|cannot|won't)\b|n't\b|(?<=\w)'(?:m|re|ve|ll|d)\b| & ", re.I)
# By their first letters, so that a word is tried against few. The longest comes first.
_PHRASES = "|".join(
    f"{first}(?:{'|'.join(re.escape(phrase[1:]) for phrase in phrases)})"
    for first, phrases in groupby(sorted(SAME_PHRASE, key=lambda p: (p[0], -len(p))), lambda p: p[0])
)
_PHRASE = re.compile(rf"(?<![\w./-])(?:{_PHRASES})(?![\w/-])", re.I)
_HYPHENED_UNIT = re.compile(r"(?<=\d)-(?=(?:" + "|".join(unit for unit in measures.UNITS if len(unit) > 2) + r")\b)")
_TOKEN = re.compile(
    rf"""
    (?P<plain>[A-Za-z]+(?=[ ](?!\d)|[.,]?$|,[ ]))
  | (?P<iso>{ISO_DAY}(?![\w-]))
  | (?P<date>{SPELLED_DAY}|{SPELLED_MONTH})
  | (?P<time>\d{{1,2}}(?:[:.]\d\d)?[ ]?(?ai:[ap]\.m\.|[ap]m\b)|\d{{1,2}}:\d\d(?![\w:]))
  | (?P<number>(?:(?<![\w)])[-+])?[$€£¥₹]?(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,30}})(?:\.\d{{1,30}})?
        (?:%|°[CF]?|[A-Za-z]{{1,4}})?(?![\w@]|[-./:,]\d|[-./:][A-Za-z]))
  | (?P<possessive>(?<=\w)[ ]?'s\b|(?<=s)'(?!\w))
  | (?P<word>(?:~?/|--?|\.(?<![\w.]\.)|[#@$])?\w+(?:(?:[-./:@+]+|'(?!s\b))\w+)*[+#]*)
  | (?P<mark>[-–—.,;:=!?()\[\]"'`*\n])
  | (?P<symbol>\S)
    """,
    re.X,
)
_AMOUNT = re.compile(r"([-+]?)([$€£¥₹]?)([\d,.]+)(.*)")


@lru_cache(maxsize=100_000)
def canonical(word: str) -> str:
    """The stem that a lower-case word shares with its other forms and its synonyms."""
    return _SAME_STEM.get(stem(word), stem(word))


_SAME_STEM = {stem(word): stem(first) for word, first in SAME_WORD.items()}


@lru_cache(maxsize=1024)
def stems(words: frozenset[str] | str) -> frozenset[str]:
    return frozenset(canonical(word) for word in (words.split() if isinstance(words, str) else words))


def split(text: str) -> list[Word]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate({0x2019: "'", 0x2018: "'", 0x201C: '"', 0x201D: '"'})
    text = _CONTRACTION.sub(lambda match: _CONTRACTIONS[match[0].lower()], text.strip())
    text = _HYPHENED_UNIT.sub(" ", text) if "-" in text else text
    text = _PHRASE.sub(_same_phrase, text)
    found: list[Word] = []
    for match in _TOKEN.finditer(text):
        for word in _typed(match.lastgroup or "", match[0]):
            if not (found and found[-1].kind is Kind.NUMBER and _extend_number(found, word)):
                found.append(word)
    return found


def _same_phrase(match: re.Match[str]) -> str:
    same = SAME_PHRASE.get(match[0].lower(), match[0])
    return same.title() if match[0][0].isupper() and match.start() and " " not in same else same


@lru_cache(maxsize=100_000)
def _typed(group: str, token: str) -> tuple[Word, ...]:
    if group in ("plain", "word"):
        return _word(token)
    if group in ("iso", "date"):
        return (Word(token, " ".join(sorted(_date_parts(group, token))), Kind.DATE),)
    if group == "time":
        return (_time(token),)
    if group == "number":
        return (_number(token),)
    if group == "possessive":
        return (POSSESSIVE,)
    return (Word(token, token, Kind.MARK if group == "mark" else Kind.CODE),)


def _word(token: str) -> tuple[Word, ...]:
    lower = token.lower()
    parts = token.split("-")
    if len(parts) > 1 and all(part.isalpha() for part in parts):
        return tuple(word for part in parts for word in _word(part) if word.kind is not Kind.GLUE) or _code(token)
    if not token.replace("'", "").isalpha() or not _is_latin(token):
        return _code(token)
    if lower in grammar.FIRST_PERSON or lower == "user":
        return (USER,)
    if lower == "my":
        return USER, POSSESSIVE
    if lower.removesuffix("s") in measures.WEEKDAYS:
        return (Word(lower, lower.removesuffix("s"), Kind.DATE),)
    if token.istitle() and lower in measures.MONTHS:
        return (Word(lower, f"m{measures.MONTHS.index(lower) + 1}", Kind.DATE),)
    if lower in ("noon", "midnight"):
        return (Word(lower, "12:00" if lower == "noon" else "0:00", Kind.TIME),)
    if lower in measures.NUMBER_WORDS or lower in measures.ORDINALS:
        return (Word(lower, str(measures.NUMBER_WORDS.get(lower, measures.ORDINALS.get(lower))), Kind.NUMBER),)
    if lower == "twice":
        return (Word(lower, "2", Kind.NUMBER, "time"),)
    if lower in grammar.GLUE and not (token.isupper() and len(token) > 1):
        return (Word(lower, lower, Kind.GLUE),)
    return (Word(lower, canonical(lower), Kind.WORD if token.islower() else Kind.NAME),)


def _code(token: str) -> tuple[Word, ...]:
    version = re.fullmatch(r"[vV](\d+(?:\.\d+)+)", token)
    return (Word(token, version[1] if version else token, Kind.CODE),)


def _is_latin(token: str) -> bool:
    return token.isascii() or all(ord(letter) < 0x250 or 0x1E00 <= ord(letter) < 0x1F00 for letter in token)


def _date_parts(group: str, token: str) -> list[str]:
    numbers = [int(digits) for digits in re.findall(r"\d+", token)]
    if group == "iso":
        return [f"y{numbers[0]}", f"m{numbers[1]}", f"d{numbers[2]}"]
    month = next(n for n, name in enumerate(measures.MONTHS, 1) if name[:3] in token.lower())
    return [f"m{month}", *(f"y{n}" if n > 99 else f"d{n}" for n in numbers)]


def _time(token: str) -> Word:
    hour, minute = [*map(int, re.findall(r"\d+", token)), 0][:2]
    if "m" in token.lower():
        hour = hour % 12 + (12 if "p" in token.lower() else 0)
    return Word(token, f"{hour}:{minute:02}", Kind.TIME)


def _number(token: str) -> Word:
    sign, currency, digits, suffix = _AMOUNT.findall(token)[0]
    digits, suffix = digits.replace(",", ""), suffix.lower()
    # "3.10" is not "3.1", nor "007" "7": only money is evened out.
    number = Word(token, sign + digits, Kind.NUMBER, measures.CURRENCIES.get(currency, ""))
    if suffix in measures.SHORT_MULTIPLIERS and (currency or suffix == "k"):
        return _scaled(number, measures.SHORT_MULTIPLIERS[suffix])
    if suffix in measures.UNITS and not currency:
        return _with_unit(number, measures.UNITS[suffix])
    if suffix not in ("", "st", "nd", "rd", "th"):
        return Word(token, token.lower(), Kind.CODE)
    return _scaled(number, 1) if currency else number


def _scaled(number: Word, factor: int) -> Word:
    return number._replace(stem=f"{(Decimal(number.stem) * factor).normalize():f}")


def _with_unit(number: Word, unit: str) -> Word:
    unit, factor = measures.CONVERSIONS.get(unit, (unit, 1))
    return _scaled(number, factor)._replace(unit=unit)


def _extend_number(found: list[Word], word: Word) -> bool:
    """Fold a multiplier, a unit or the second half of "twenty five" into the number before it."""
    number = found[-1]
    if word.text in measures.MULTIPLIERS:
        number = _scaled(number, measures.MULTIPLIERS[word.text])
    elif word.text in measures.UNITS and number.unit in ("", "degree") and number.text not in measures.ORDINALS:
        number = _with_unit(number, measures.UNITS[word.text])
    elif measures.NUMBER_WORDS.get(number.text, 0) >= 20 and measures.NUMBER_WORDS.get(word.text, 10) < 10:
        number = number._replace(stem=str(int(number.stem) + int(word.stem)))
    else:
        return False
    found[-1] = number._replace(text=f"{number.text} {word.text}")
    return True
