"""Sections that an agent writes anew each time, such as "Status" or "Next steps": the latest outdates the others."""

import re
from collections import defaultdict
from collections.abc import Sequence

from memtend.language.terms import query_terms
from memtend.tending.rot.parts import Part, is_later
from memtend.tending.rot.survey import Spot, Survey
from memtend.tending.stores.markdown_stamps import DATE

_OF_ITS_TIME = 0.6  # the mean probability that its lines are passing or open
_CARRIED_ON = 0.3  # the share of its words that the later section has
_OF_THE_PRESENT = re.compile(r"(?i)\W*current (?:\w+ )?(?:focus|status|state|task)\W*")


def snapshots(survey: Survey) -> None:
    """They move to the archive, since the later one may have left out something that is still open."""
    titled = defaultdict(list)
    for part in (part for root in survey.roots for part in root.walk()):
        if part.shape == "section" and part.statements and not part.is_title:
            titled[_title(part)].append(part)
            if _OF_THE_PRESENT.fullmatch(part.text):
                _earlier_entries(survey, part)
    for sections in (sections for title, sections in titled.items() if title and len(sections) > 1):
        last = sections[0]
        for section in sections:
            last = section if is_later(section, last) else last
        if not any(map(survey.stays, last.statements)):
            continue
        for section in (section for section in sections if _outdates(survey, last, section)):
            reason = f'a later "{last.text}" takes its place'
            evidence = [line for line in last.statements if survey.stays(line)][:1]
            survey.claim(Spot("outdated", [section], reason, evidence, archive=True))


def _outdates(survey: Survey, later: Part, section: Part) -> bool:
    lines = section.statements
    if later.holds(section) or section.holds(later) or not is_later(later, section):
        return False
    # "Next steps" under two undated topics are two lists.
    one_series = (later.at and section.at and later.at != section.at) or _titles(later.above) == _titles(section.above)
    if not (one_series and all(map(survey.may_go, lines))):
        return False
    if section.file in survey.loaded and later.file not in survey.loaded:
        return False
    of_its_time = sum(survey.role[line].passing + survey.role[line].open for line in lines) / len(lines)
    return of_its_time >= _OF_ITS_TIME and survey.share(section.all_terms, later.all_terms) >= _CARRIED_ON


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
