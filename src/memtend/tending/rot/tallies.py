"""Counts that have moved on: "99 tools" in four files, when a later line says "101 tools"."""

import re
from collections import defaultdict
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
_ALIKE = 0.6  # cosine
_OF_ITS_DAY = 0.5


class Tally(NamedTuple):
    line: Part
    number: str
    things: str
    """As written, after the number."""

    @property
    def value(self) -> int:
        return int(self.number.replace(",", ""))


def outdated_tallies(survey: Survey) -> Iterator[tuple[Tally, Tally]]:
    """Each with the latest count of the same things. A log keeps the count of its day."""
    by_things: dict[tuple[str, str], list[Tally]] = defaultdict(list)
    for line in survey.lines:
        if line.shape != "code" and survey.stays(line) and survey.role[line].open < _OF_ITS_DAY:
            for key, tally in _tallies(line):
                by_things[key].append(tally)
    for tallies in by_things.values():
        if len({tally.line for tally in tallies}) < len(tallies):  # one line counts two lots of them
            continue
        last = max(tallies, key=lambda t: (t.line.at.timestamp() if t.line.at else 0, t.line.file, t.line.start))
        for tally in tallies:
            if _has_moved_on(survey, tally, last, sum(other.value == tally.value for other in tallies)):
                yield tally, last


def _tallies(line: Part) -> Iterator[tuple[tuple[str, str], Tally]]:
    for found in _COUNT.finditer(_CODE.sub("", line.text)):
        things = found["kind"] + found["things"]
        words = Paragraph(f"{found['number']} {things}").reading.words
        is_year = re.fullmatch(r"(?:19|20)\d\d", found["number"])
        if not is_year and all(word.is_content and not word.unit for word in words):
            yield (found["kind"].casefold(), stem(found["things"])), Tally(line, found["number"], things)


def _has_moved_on(survey: Survey, tally: Tally, last: Tally, times_said: int) -> bool:
    line, later = tally.line, last.line
    low, high = sorted((tally.value, last.value))
    if low == high or high > low * _MOST_CHANGE or line.parent is later.parent or not survey.may_go(line):
        return False
    is_dated_history = line.at is not None and survey.role[line].lasting < _OF_ITS_DAY
    if is_dated_history or survey.role[line].done >= _OF_ITS_DAY:
        return False
    # An undated count is taken for the older only if the other has grown, and is news.
    is_news = later.at is not None or survey.role[later].lasting < _OF_ITS_DAY
    follows = is_later(later, line) if line.at and later.at else is_news and last.value > tally.value
    return bool(follows) and (times_said > 1 or survey.own_cosine(line, later) >= _ALIKE)
