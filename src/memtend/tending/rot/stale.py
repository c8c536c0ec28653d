"""What time alone has spoiled: passing states, logs of finished work, and plans whose day has gone by."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from operator import attrgetter

from memtend.models.line_roles import Role, roles
from memtend.tending.report import Kind
from memtend.tending.rot.parts import Part
from memtend.tending.rot.survey import Spot, Survey, runs
from memtend.tending.stores.markdown_stamps import DATE, dates_in

_BLOCK = 0.6  # the mean probability over a block's lines
_STATUS, _LASTING = 0.3, 0.4  # the least and the most in a status report
_DATED_STATUS = 0.48
_LINE = 0.75  # for a line by itself, or for each line of a block that is removed
_UNDATED_LINE = 0.8
_STANDS_OUT = 0.88  # a line this likely to last, or to be open, is not swept along
_WORTH_A_LINK = 100  # bytes
_FRESH, _LONG_PAST = timedelta(days=1), timedelta(days=30)
_LONGEST_REPORT = 40  # lines
_OUTPUT = re.compile(
    r"^Traceback \(most recent call last\):$|^\s+at .*:\d+(?::\d+)?\)?\n\s+at |^goroutine \d+ \[|"
    r"(?:^\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d.*\n){3}",
    re.M,
)
_PLAN = 0.6
_NO_DEADLINE = re.compile(rf"`[^`]*`|\S*/\S*[a-zA-Z]\S*|(?i:as of|since|from|after|added|opened):? {DATE}")
_DAYS_AHEAD = {"tonight": 1, "tomorrow": 1, "this week": 7, "this weekend": 7, "next week": 14, "this month": 31}
_PASSING = "it was true for an hour or a day"


def stale_blocks(survey: Survey) -> None:
    """A block is moved to the archive unless each of its lines is surely a passing state."""

    def is_status(lines: Sequence[Part]) -> bool:
        """A status report mixes readings with what is blocked."""
        passing, lasting = (_mean(survey, lines, attrgetter(role)) for role in ("passing", "lasting"))
        is_plain = passing >= _DATED_STATUS and all(line.at for line in lines)
        return len(lines) > 1 and (is_plain or (passing >= _STATUS and lasting < min(_LASTING, passing + 0.1)))

    def is_stale(part: Part) -> bool:
        lines = part.statements
        if part.shape == "code" and not (part.parent and part.parent.statements == lines):  # it goes with its words
            return False
        if all(map(survey.is_free, lines)) and _is_an_old_report(survey, part):
            return True
        if not all(map(survey.is_free, lines)) or not (_mean(survey, lines, _spent) >= _BLOCK or is_status(lines)):
            return False
        inner = [child for child in part.children if child.shape == "section" and child.statements]
        # What was open on the day of a report is part of the report.
        stays = attrgetter("lasting") if part.at and is_status(lines) else _unspent
        return all(map(is_stale, inner)) and not any(_stands_out(survey, line, stays) for line in lines)

    for root in survey.roots:
        for run in runs(root, is_stale):
            for parts in _by_kind(survey, run):
                _claim_block(survey, parts)


def passing_lines(survey: Survey) -> None:
    def passes(part: Part) -> bool:
        return all(survey.may_go(line) and _surely_passing(survey, line) for line in part.statements)

    for root in survey.roots:
        for run in runs(root, passes):
            survey.claim(Spot("passing_state", run, _PASSING))


def passed_plans(survey: Survey) -> None:
    for line in survey.lines:
        is_plan = survey.role[line].open >= _PLAN and not line.children and line.shape != "code"
        if is_plan and survey.may_go(line) and (due := _due(line)) and due + _FRESH < survey.now:
            survey.claim(Spot("passed_plan", [line], f"it is a plan for {due:%Y-%m-%d}, which has passed"))


def _due(line: Part) -> datetime | None:
    text = _NO_DEADLINE.sub("", line.text)
    if due := max((mention.at for mention in dates_in(text, line.at)), default=None):
        # A date that was not ahead when the line was written tells since when it is open.
        return due if not line.at or due > line.at else None
    said = f"{line.parent.text if line.parent else ''} {text}".casefold()
    days = max((days for words, days in _DAYS_AHEAD.items() if re.search(rf"\b{words}\b", said)), default=None)
    return line.at + timedelta(days=days) if line.at and days else None


def finished_entities(survey: Survey) -> Iterator[tuple[Part, Kind]]:
    """Entities that are a log, or a status report."""
    for entity in (entity for root in survey.roots for entity in root.children):
        lines = [line for line in entity.statements if survey.is_free(line)]
        if len(lines) > 1 and _mean(survey, lines, _spent) >= _BLOCK:
            yield entity, "finished_log" if _is_log(survey, lines) else "passing_state"


def _is_an_old_report(survey: Survey, section: Part) -> bool:
    """Its own heading calls it the status of a day that is long past. Its lines often read as if they lasted."""
    if section.shape != "section" or not section.at or survey.now - section.at < _LONG_PAST:
        return False
    if not re.search(DATE, section.text) or len(section.statements) > _LONGEST_REPORT:
        return False
    title = re.sub(DATE, "", section.text)
    is_status = roles([(title, title)], None)[0].passing >= _BLOCK
    return is_status and _mean(survey, section.statements, attrgetter("lasting")) < _BLOCK


def _claim_block(survey: Survey, parts: list[Part]) -> None:
    lines = [line for part in parts for line in part.statements]
    worth_a_link = sum(len(line.text.encode()) for line in lines) >= _WORTH_A_LINK
    if _is_log(survey, lines):
        # A few entries in a list of other things have no heading that calls them a log.
        is_loose = all(not part.children and not part.at for part in parts)
        if worth_a_link and not (is_loose and _mean(survey, lines, _spent) < _LINE):
            survey.claim(Spot("finished_log", parts, "it records finished work", archive=True))
    elif (len(lines) > 1 or parts[0].children) and not any(_is_fresh(line.at, survey.now) for line in lines):
        if all(_surely_passing(survey, line) and survey.may_go(line) for line in lines):
            survey.claim(Spot("passing_state", parts, _PASSING))
        elif worth_a_link or len(lines) > 2:
            survey.claim(Spot("passing_state", parts, f"most of {_PASSING}", archive=True))


def _by_kind(survey: Survey, run: list[Part]) -> list[list[Part]]:
    groups: list[list[Part]] = []
    for part in run:
        if groups and _is_log(survey, groups[-1][-1].statements) == _is_log(survey, part.statements):
            groups[-1].append(part)
        else:
            groups.append([part])
    return groups


def _is_log(survey: Survey, lines: Sequence[Part]) -> bool:
    return _mean(survey, lines, lambda role: role.done - role.passing) > 0


def _surely_passing(survey: Survey, line: Part) -> bool:
    if _is_fresh(line.at, survey.now):
        return False
    if line.shape == "code":  # under "Troubleshooting" a traceback is there to be recognised
        return bool(_OUTPUT.search(line.text)) and roles([(line.under, line.text)], None)[0].lasting < 0.5
    least = _LINE if line.at else _UNDATED_LINE
    own = survey.own_role[line].passing  # no line is removed for its neighbours' sake
    is_passing = own >= _STANDS_OUT or min(own, survey.role[line].passing) >= least
    return is_passing and line.shape != "row"  # a table goes whole, to the archive


def _stands_out(survey: Survey, line: Part, stays: Callable[[Role], float]) -> bool:
    return line.shape != "code" and stays(survey.own_role[line]) >= _STANDS_OUT


def _unspent(role: Role) -> float:
    return 1 - _spent(role)


def _is_fresh(at: datetime | None, now: datetime) -> bool:
    return at is not None and now - at < _FRESH


def _spent(role: Role) -> float:
    return role.passing + role.done


def _mean(survey: Survey, lines: Sequence[Part], share: Callable[[Role], float]) -> float:
    return sum(share(survey.role[line]) for line in lines) / len(lines) if lines else 0.0
