"""Counts that have moved on: "99 tools" in four files, when a later line says "101 tools"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memtend.compare.paragraph import Paragraph
from memtend.language.terms import stem
from memtend.tending.rot.parts import Part, is_later
from memtend.tending.rot.survey import Survey

_NUMBER = r"(?P<number>\d{1,3}(?:,\d{3})+|\d{2,7})"
_COUNT = re.compile(
    rf"(?<![\w.,:/#$€£<>≤≥=+–-])(?<![<>≤≥=] ){_NUMBER}\+? "
    r"(?P<kind>(?:[A-Za-z][\w-]* )??)(?P<things>[a-z]{2,}[^\Wsu]s)\b(?!/| per )"
)
_CODE = re.compile(r"`[^`]*`")
_MOST_CHANGE = 1.6  # the ratio beyond which two counts are of a whole and its part, as a rule
_SMALL_CHANGE = 1.15
_COMPARED = 200  # counts of one thing
_ALIKE = 0.6  # cosine
_OF_ITS_DAY = 0.5


class Tally(NamedTuple):
    line: Part
    number: str
    things: str
    """As written, after the number."""

    @property
    def noun(self) -> str:
        return stem(self.things.split()[-1])

    @property
    def kind(self) -> str:
        """The word before the noun, if there is one."""
        return self.things.rpartition(" ")[0].casefold()

    @property
    def value(self) -> int:
        return int(self.number.replace(",", ""))


def outdated_tallies(survey: Survey) -> Iterator[tuple[Tally, Tally]]:
    """Each with the latest count of the same things. A log keeps the count of its day."""
    by_things: dict[str, list[Tally]] = defaultdict(list)
    for line in survey.lines:
        if line.shape != "code" and survey.stays(line) and survey.role[line].open < _OF_ITS_DAY:
            own = list(_tallies(line))
            nouns = [tally.noun for tally in own]
            for tally in (tally for tally in own if nouns.count(tally.noun) == 1):  # not two lots of them
                by_things[tally.noun].append(tally)
    for tallies in by_things.values():
        said = Counter(tally.value for tally in tallies)
        for tally in tallies:
            alike = [other for other in tallies[-_COMPARED:] if _counts_the_same(survey, tally, other, said)]
            last = max(alike, key=lambda one: (one.line.at.timestamp() if one.line.at else 0, one.value), default=tally)
            if _has_moved_on(survey, tally, last):
                yield tally, last


def _tallies(line: Part) -> Iterator[Tally]:
    for found in _COUNT.finditer(_CODE.sub("", line.text)):
        things = found["kind"] + found["things"]
        words = Paragraph(f"{found['number']} {things}").reading.words
        is_year = re.fullmatch(r"(?:19|20)\d\d", found["number"])
        if not is_year and all(word.is_content and not word.unit for word in words):
            yield Tally(line, found["number"], things)


def _counts_the_same(survey: Survey, tally: Tally, other: Tally, said: Counter[int]) -> bool:
    low, high = sorted((tally.value, other.value))
    if high > low * _MOST_CHANGE or (tally.line.parent is other.line.parent and tally is not other):
        return False
    is_alike = survey.own_cosine(tally.line, other.line) >= _ALIKE
    if tally.kind != other.kind:  # "99 MCP tools" and "101 tools"
        return not (tally.kind and other.kind) and high <= low * _SMALL_CHANGE and (is_alike or said[tally.value] > 1)
    return is_alike or said[tally.value] > 1


def _has_moved_on(survey: Survey, tally: Tally, last: Tally) -> bool:
    line, later = tally.line, last.line
    is_dated_history = line.at is not None and survey.role[line].lasting < _OF_ITS_DAY
    if tally.value == last.value or is_dated_history or survey.role[line].done >= _OF_ITS_DAY:
        return False
    if not (survey.may_go(line) or (line in survey.pointers and line not in survey.needed)):
        return False
    if line.at and later.at:
        return bool(is_later(later, line))
    # An undated count is taken for the older only if the other has grown, and is news or has grown by little.
    is_news = later.at is not None or survey.role[later].lasting < _OF_ITS_DAY
    return last.value > tally.value and (is_news or last.value <= tally.value * _SMALL_CHANGE)
