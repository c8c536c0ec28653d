"""What time alone has spoiled: passing states, logs of finished work, and plans whose day has gone by."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from memtend.tending.rot.parts import Part
from memtend.tending.rot.roles import Role
from memtend.tending.rot.survey import Spot, Survey, runs
from memtend.tending.stores.markdown_stamps import dates_in

_BLOCK = 0.6  # the mean probability over a block's lines
_LINE = 0.8  # for a line by itself, or for each line of a block that is removed
_STANDS_OUT = 0.85  # a line this likely to last, or to be open, is not swept along
_WORTH_A_LINK = 150  # bytes
_FRESH = timedelta(days=1)
_OUTPUT = re.compile(
    r"^Traceback \(most recent call last\):$|^\s+at .*:\d+(?::\d+)?\)?\n\s+at |^goroutine \d+ \[|"
    r"(?:^\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d.*\n){3}",
    re.M,
)
_PASSING = "it was true for an hour or a day"


def stale_blocks(survey: Survey) -> None:
    """A block is moved to the archive unless each of its lines is surely a passing state."""

    def is_stale(part: Part) -> bool:
        lines = part.statements
        if not all(map(survey.is_free, lines)) or _mean(survey, lines, _spent) < _BLOCK:
            return False
        inner = [child for child in part.children if child.shape == "section" and child.statements]
        return all(map(is_stale, inner)) and not any(_stands_out(survey, line) for line in lines)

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
        if survey.role[line].open >= 0.5 and not line.children and survey.may_go(line) and line.shape != "code":
            due = max((mention.at for mention in dates_in(line.text, line.at)), default=None)
            # A date that was not ahead when the line was written tells since when it is open.
            if due and due + _FRESH < survey.now and (not line.at or due > line.at):
                reason = f"it is a plan for {due:%Y-%m-%d}, which has passed"
                survey.claim(Spot("passed_plan", [line], reason))


def _claim_block(survey: Survey, parts: list[Part]) -> None:
    lines = [line for part in parts for line in part.statements]
    worth_a_link = sum(len(line.text.encode()) for line in lines) >= _WORTH_A_LINK
    if _is_log(survey, lines):
        if worth_a_link:
            survey.claim(Spot("finished_log", parts, "it records finished work", archive=True))
    elif len(lines) > 1 and not any(_is_fresh(line.at, survey.now) for line in lines):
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
        return bool(_OUTPUT.search(line.text)) and survey.role[line].lasting < 0.5
    return survey.role[line].passing >= _LINE


def _stands_out(survey: Survey, line: Part) -> bool:
    return line.shape != "code" and 1 - _spent(survey.role[line]) >= _STANDS_OUT


def _is_fresh(at: datetime | None, now: datetime) -> bool:
    return at is not None and now - at < _FRESH


def _spent(role: Role) -> float:
    return role.passing + role.done


def _mean(survey: Survey, lines: Sequence[Part], share: Callable[[Role], float]) -> float:
    """Code goes with the words around it."""
    shares = [share(survey.role[line]) for line in lines if line.shape != "code"]
    return sum(shares) / len(shares) if shares else 0.0
