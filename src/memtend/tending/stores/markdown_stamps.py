"""The dates that agents write, and the stamps, tags and ids that are no part of what a line says."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from dateutil import parser

from memtend.language.dates import ISO_DAY, SPELLED_DAY

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M|Z|[+-]\d\d:\d\d)?"
DATE = rf"(?<![\d.:])(?:{ISO_DAY}|\d{{4}}/\d\d/\d\d|\b{SPELLED_DAY})(?!\d)(?:(?:T|,? |,? at | [-–—] ){_CLOCK})?"
_YEAR = re.compile(r"\d{4}")
_ZONE = r"(?: [A-Z]{2,4}T| UTC)?"
_STAMPED = re.compile(
    rf"[*_]*[\[(]?(?P<date>{DATE}){_ZONE}(?:[\])]:?[*_]*(?: [—–-])?|[*_]*\s*[:—–|-][*_]*)\s+(?P<rest>\S.*)"
)
_SIGNED = re.compile(
    rf"(?P<rest>.*\S)\s+[*_]?[\[(](?i:added|as of|noted|updated|saved|recorded|learned):? (?P<date>{DATE})[\])][*_]?\.?"
)
_CODE = r"(?P<code>`[^`]*`)"
# Any other comment may say something that the rest of its line does not.
_KEYED = r"(?i:(?:[\w.-]{1,30}[_:-])?(?:id|uuid|hash|ts|created|updated))\s*[:=]\s*\S+(?:\s+[\w-]+[:=]\S+){0,5}"
_ID = rf"<!--\s*(?:{_KEYED}|(?=[\w:-]{{0,40}}\d)[\w:-]{{4,60}})\s*-->"
_LABELS = re.compile(rf"{_CODE}|(?<=\S)\s*{_ID}|^{_ID}\s*(?=\S)|\s\^[a-z0-9-]{{4,}}$")
_TAGS = re.compile(r"(?<=[.!?)])(?:\s+#[^\W\d][\w/-]*)+$")


class Mention(NamedTuple):
    at: datetime
    start: int
    end: int


def dates_in(text: str, written: datetime | None = None) -> Iterator[Mention]:
    """A date without a year is read only if it is known when the text was `written`, as the one nearest to that."""
    for found in re.finditer(DATE, text):
        with suppress(ValueError, OverflowError):
            words = re.sub(r" [-–—] ", " ", found[0])
            if _YEAR.search(words):
                at = parser.parse(words)
                yield Mention(at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC), *found.span())
            elif written and not words.islower():  # "3 may fail"
                day = parser.parse(words, default=datetime(written.year, 1, 1, tzinfo=UTC))
                years = (day.replace(year=written.year + step) for step in (0, 1, -1))
                yield Mention(min(years, key=lambda at: abs(at - written)), *found.span())


def first_date(text: str) -> datetime | None:
    return next((mention.at for mention in dates_in(text)), None)


def unstamped(text: str) -> tuple[str, datetime | None]:
    """What a line says, and the time of its stamp. After a full stop "#ops" is a tag; in a sentence it is a name."""
    text = _TAGS.sub("", _LABELS.sub(lambda found: found["code"] or "", text))
    stamp = _STAMPED.fullmatch(text) or _SIGNED.fullmatch(text)
    at = first_date(stamp["date"]) if stamp else None
    return (stamp["rest"] if stamp and at else text), at
