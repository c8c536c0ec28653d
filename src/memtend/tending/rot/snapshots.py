"""Sections that an agent writes anew each time, such as "Status" or "Next steps": the latest outdates the others."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from memtend.language.terms import query_terms
from memtend.tending.rot.parts import Part, is_later
from memtend.tending.rot.survey import Spot, Survey
from memtend.tending.stores.markdown_stamps import DATE

_OF_ITS_TIME = 0.6  # the mean probability that its lines are passing or open
_CARRIED_ON = 0.3  # the share of its words that the later section has
_SAME_SUBJECT = 0.75  # cosine
_LATEST = 50  # sections with one word in their title
_OF_THE_PRESENT = re.compile(r"(?i)\W*current (?:\w+ )?(?:focus|status|state|task)\W*")


def snapshots(survey: Survey) -> None:
    """They move to the archive, since the later one may have left out something that is still open."""
    sections = [part for root in survey.roots for part in root.walk() if part.shape == "section" and part.statements]
    for section in (section for section in sections if _OF_THE_PRESENT.fullmatch(section.text)):
        _earlier_entries(survey, section)
    titles = {
        section: _title(section) for section in sections if not section.is_title and _of_its_time(survey, section)
    }
    by_word = defaultdict(list)
    for section, title in titles.items():
        for word in title:
            by_word[word].append(section)
    for section, title in titles.items():
        near = dict.fromkeys(other for word in sorted(title) for other in by_word[word][-_LATEST:])
        last = section
        for other in near:
            if is_later(other, last) and _one_series(survey, other, section, titles):
                last = other
        if last is not section and _outdates(survey, last, section):
            evidence = [line for line in last.statements if survey.stays(line)][:1]
            survey.claim(Spot("outdated", [section], f'a later "{last.text}" takes its place', evidence, archive=True))


def _of_its_time(survey: Survey, section: Part) -> bool:
    shares = [survey.role[line].passing + survey.role[line].open for line in section.statements]
    return sum(shares) / len(shares) >= _OF_ITS_TIME


def _one_series(survey: Survey, later: Part, section: Part, titles: Mapping[Part, frozenset[str]]) -> bool:
    """The same title will do with a few of the same words; a like title needs the same subject."""
    if later.holds(section) or section.holds(later):
        return False
    # "Next steps" under two undated topics are two lists.
    is_dated = bool(later.at and section.at and later.at != section.at)
    if not (is_dated or _titles(later.above) == _titles(section.above)):
        return False
    if survey.share(section.all_terms, later.all_terms) < _CARRIED_ON:
        return False
    one, other = titles[later], titles[section]
    is_alike = 2 * len(one & other) >= min(len(one), len(other)) and (is_dated or later.parent is not section.parent)
    return one == other or (is_alike and survey.block_cosine(later, section) >= _SAME_SUBJECT)


def _outdates(survey: Survey, later: Part, section: Part) -> bool:
    unloads = section.file in survey.loaded and later.file not in survey.loaded
    return not unloads and all(map(survey.may_go, section.statements)) and any(map(survey.stays, later.statements))


def _earlier_entries(survey: Survey, section: Part) -> None:
    """Memory banks append a stamped line to "Current focus", and never take one out."""
    stamped = [part for part in section.children if part.states and part.at and part.at != section.at]
    last = max(stamped, key=lambda part: (part.at, part.start), default=None)
    for entry in stamped if last and last.at and survey.stays(last) else ():
        assert last and last.at and entry.at
        if entry.at.date() < last.at.date() and all(map(survey.may_go, entry.statements)):
            survey.claim(Spot("outdated", [entry], f'"{section.text}" has a later entry', [last], archive=True))


def _title(section: Part) -> frozenset[str]:
    undated = re.sub(rf"{DATE}|\([^)]*\)|\d+:\d\d(?: ?[AP]M)?", "", section.text)
    return frozenset(query_terms(undated))


def _titles(parts: Sequence[Part]) -> list[frozenset[str]]:
    return [_title(part) for part in parts if part.shape == "section"]
