"""Lines that a later one has ended: a to-do that is done, a blocker that is cleared, a count that has changed."""

import re
from collections.abc import Iterator

from memtend.language.lexicon.grammar import NEGATIONS
from memtend.language.terms import query_terms, stem
from memtend.tending.report import Kind
from memtend.tending.rot.parts import Part, is_later
from memtend.tending.rot.roles import roles
from memtend.tending.rot.survey import Spot, Survey, runs
from memtend.tending.rot.wording import is_denied, lacks_a_figure

_OPEN = 0.5
_ASKED_OF_A_TASK, _ASKED = 2, 1
_COSINE_OF_A_TASK, _COSINE = 0.55, 0.65
_SHARED = 0.3  # of its words; with less, a line that is near in meaning only has the same heading
_SURE = 0.8  # the judge takes many a tick in a list of features for an ending, though not with this probability
_NAMES_THE_TASK = 0.7  # the share of a to-do's words in a line that reports finished work
_PLAINLY = 0.6
_TASK_MARK = re.compile(r"^(?:\[ \]|TODO:?) ")
_NOT_YET = frozenset(map(stem, (*NEGATIONS, "yet")))
_CORRECTION = re.compile(r"(?i)\W*(?:correction|corrected|erratum)\b[^:—]{0,30}[:—]")
_COSINE_OF_A_CORRECTION = 0.5


def endings(survey: Survey) -> None:
    free = [line for line in survey.lines if survey.may_go(line) and line.shape != "code" and not line.children]
    likely = {line: _likely(survey, line) for line in free}
    survey.ask((line, other) for line, others in likely.items() for other in others)
    ended = {line: found for line, others in likely.items() if (found := next(_enders(survey, line, others), None))}
    ended |= _corrected(survey)
    # Of three values the last ends both others, so a line that is ended itself passes its place on.
    for line, ender in list(ended.items()):
        seen = {line}
        while ender in ended and ender not in seen:
            seen.add(ender)
            ender = ended[ender]
        if ender in seen:
            del ended[line]
        else:
            ended[line] = ender
    for kind in ("finished_task", "outdated"):
        _claim(survey, kind, {line: by for line, by in ended.items() if _kind(survey, line) == kind})


def _corrected(survey: Survey) -> dict[Part, Part]:
    """A line that calls itself a correction ends the earlier line that is most like it."""
    found = {}
    for line in (line for line in survey.lines if _CORRECTION.match(line.text) and survey.stays(line)):
        near = (n.part for n in survey.neighbours(line) if survey.own_cosine(line, n.part) >= _COSINE_OF_A_CORRECTION)
        wrong = next((other for other in near if is_later(line, other) and other.shape != "code"), None)
        if wrong and survey.may_go(wrong) and not wrong.children and not _CORRECTION.match(wrong.text):
            found[wrong] = line
    return found


def _likely(survey: Survey, line: Part) -> list[Part]:
    role = survey.role[line]
    if role.done > 0.5:  # what happened stays true
        return []
    is_task = role.open >= _OPEN
    others = [
        near.part
        for near in survey.neighbours(line)
        if survey.own_cosine(line, near.part) >= (_COSINE_OF_A_TASK if is_task else _COSINE)
        and near.shared >= _SHARED
        and _could_end(survey, near.part, line)
        and (is_task or _is_news(survey, near.part, line))
    ]
    return others[: _ASKED_OF_A_TASK if is_task else _ASKED]


def _could_end(survey: Survey, other: Part, line: Part) -> bool:
    if other.shape == "code" or other.text == line.text or survey.role[other].open >= _OPEN or not survey.stays(other):
        return False
    if line.at and other.at and line.at != other.at:
        return other.at > line.at
    # A to-do list can stand anywhere in its file, and a summary above the log that outdates it.
    return survey.role[line].open >= _OPEN or is_later(other, line) is not False


def _is_news(survey: Survey, other: Part, line: Part) -> bool:
    """Two lasting lines with no date between them both hold, as a rule, unless a figure or a negation differs."""
    if line.parent is other.parent and line.shape == "row":
        return False
    if survey.role[other].lasting < _OPEN or (other.at and other.at != line.at) or other.parent is line.parent:
        return not line.terms <= other.terms_in_place or is_denied(line) != is_denied(other)
    return is_denied(line) != is_denied(other) or (
        lacks_a_figure(line, other.terms) and lacks_a_figure(other, line.terms)
    )


def _enders(survey: Survey, line: Part, others: list[Part]) -> Iterator[Part]:
    for other in others:
        older, relation = survey.relation(line, other)
        against = survey.objection(other, line, update=True)
        if against and against.final:
            continue
        if _reports_done(survey, other, line):
            yield other
        if not (ending := relation.ends) or ending.rest or ending.share < _SURE:
            continue
        by_words = {"as given": older is line, "turned": older is not line, None: None}[ending.order]
        if by_words or (by_words is None and ending.certain and _follows(other, line)):
            yield other


def _reports_done(survey: Survey, other: Part, task: Part) -> bool:
    is_done = survey.role[other].done >= _PLAINLY or other.text.startswith("✅")
    is_cleared = is_denied(task) and other.at is not None and other.at != task.at  # "is installed", in a later log
    if not ((is_done or is_cleared) and survey.role[task].open >= _PLAINLY) or is_denied(other):
        return False
    matter = _matter(task)
    if len(matter) < 2 or lacks_a_figure(task, other.terms_in_place):
        return False
    return survey.share(matter, other.terms) >= _NAMES_THE_TASK


def _matter(task: Part) -> frozenset[str]:
    """What is to be done, without its verb, since a log has many for one deed: "Add", "Implemented", "Built"."""
    text = _TASK_MARK.sub("", task.text)
    is_an_order = not is_denied(task) and roles([("", text)], None)[0].open >= _OPEN
    return frozenset(query_terms(text)[is_an_order:]) - _NOT_YET


def _follows(other: Part, line: Part) -> bool:
    """Two bare values in one list, or under two undated headings, are as a rule about two things."""
    if line.at and other.at and line.at != other.at:
        return other.at > line.at
    if line.shape == "observation":
        return line.parent is other.parent and bool(is_later(other, line))
    return bool(other.at and not line.at and line.parent is not other.parent)


def _kind(survey: Survey, line: Part) -> Kind:
    return "finished_task" if survey.role[line].open >= _OPEN else "outdated"


def _claim(survey: Survey, kind: Kind, ended: dict[Part, Part]) -> None:
    reason = "another line shows that it is done" if kind == "finished_task" else "a later line replaces it"
    for root in survey.roots:
        for run in runs(root, lambda part: all(line in ended for line in part.statements)):
            enders = dict.fromkeys(ended[line] for part in run for line in part.statements)
            survey.claim(Spot(kind, run, reason, list(enders)))
