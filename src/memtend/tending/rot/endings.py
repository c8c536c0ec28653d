"""Lines that a later one has ended: a to-do that is done, a blocker that is cleared, a count that has changed."""

import re
from collections.abc import Iterator, Sequence

from memtend.language.lexicon.grammar import NEGATIONS
from memtend.language.terms import query_terms, stem
from memtend.models.line_roles import roles
from memtend.tending.report import Kind
from memtend.tending.rot.parts import Part, is_later
from memtend.tending.rot.survey import Spot, Survey, runs
from memtend.tending.rot.wording import is_denied, lacks_a_figure, tells_of_change

_OPEN = 0.5
_ASKED = 2  # later lines for each
_COSINE = 0.6
_SHARED = 0.4  # of its words; with less, a line that is near in meaning only has the same heading
_SAME_FRAME = 0.5  # the share of its words, without figures and denials
_SURE = 0.8
_NAMES_THE_TASK, _LIKE_THE_TASK = 0.5, 1.12  # the share of a to-do's words in a report, and that plus their cosine
_PLAINLY = 0.6
_TASK_MARK = re.compile(r"^(?:\[ \]|TODO:?) ")
_TICKED = re.compile(r"✅|\[[xX]\] |.*[|:] ✅|.*✅$")
_CODE = re.compile(r"`[^`]*`")
_NOT_YET = frozenset(map(stem, (*NEGATIONS, "yet", "still", "need", "missing", "lack")))
_CORRECTION = re.compile(r"(?i)\W*(?:correction|corrected|erratum)\b[^:—]{0,30}[:—]")
_COSINE_OF_A_CORRECTION = 0.5


def endings(survey: Survey) -> None:
    free = [line for line in survey.lines if survey.may_go(line) and line.shape != "code" and not line.children]
    reports = [line for line in survey.lines if _is_a_report(survey, line)]
    ended = {line: done for line in free if (done := _reported_done(survey, line, reports))}
    likely = {line: _likely(survey, line) for line in free if line not in ended}
    survey.ask((line, other) for line, others in likely.items() for other in others)
    ended |= {line: found for line, others in likely.items() if (found := next(_enders(survey, line, others), None))}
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
    if survey.role[line].done > 0.5:  # what happened stays true
        return []
    others = [
        near.part
        for near in survey.neighbours(line)
        if survey.own_cosine(line, near.part) >= _COSINE
        and near.shared >= _SHARED
        and _could_end(survey, near.part, line)
        and _is_news(survey, near.part, line)
    ]
    return others[:_ASKED]


def _could_end(survey: Survey, other: Part, line: Part) -> bool:
    if other.shape == "code" or other.text == line.text or survey.role[other].open >= _OPEN or not survey.stays(other):
        return False
    if line.at and other.at and line.at != other.at:
        return other.at > line.at
    # A to-do list can stand anywhere in its file, and a summary above the log that outdates it.
    return survey.role[line].open >= _OPEN or is_later(other, line) is not False


def _is_news(survey: Survey, other: Part, line: Part) -> bool:
    """The judge takes many a second mention for an ending, so the words have to show a difference too."""
    if line.parent is other.parent and line.shape == "row":
        return False
    if tells_of_change(other.text) and not line.terms <= other.terms_in_place:
        return True
    words = frozenset(term for term in line.terms - _NOT_YET if not any(map(str.isdigit, term)))
    if survey.share(words, other.terms_in_place) < _SAME_FRAME or _TICKED.match(line.text):
        return False
    has_another_figure = lacks_a_figure(line, other.terms) and lacks_a_figure(other, line.terms)
    return is_denied(line) != is_denied(other) or has_another_figure


def _enders(survey: Survey, line: Part, others: list[Part]) -> Iterator[Part]:
    for other in others:
        older, relation = survey.relation(line, other)
        if not (ending := relation.ends) or ending.rest or ending.share < _SURE or _is_barred(survey, other, line):
            continue
        by_words = {"as given": older is line, "turned": older is not line, None: None}[ending.order]
        if by_words or (by_words is None and ending.certain and _follows(other, line)):
            yield other


def _is_barred(survey: Survey, other: Part, line: Part) -> bool:
    against = survey.objection(other, line, update=True)
    return bool(against and against.final)


def _is_a_report(survey: Survey, line: Part) -> bool:
    """It says that something was done, by a tick, its own words or a heading that leaves no doubt."""
    if line.shape == "code" or is_denied(line) or not survey.stays(line) or survey.role[line].open >= _OPEN:
        return False
    if _TICKED.match(line.text):
        return True
    bare = roles([("", line.text)], None)[0]
    return bare.done >= _PLAINLY or (survey.role[line].done >= _SURE and bare.open < _OPEN / 2)


def _reported_done(survey: Survey, task: Part, reports: Sequence[Part]) -> Part | None:
    if survey.role[task].open < _PLAINLY or _TICKED.match(task.text) or len(matter := _matter(task)) < 2:
        return None
    # "Is installed", in a later log, is no report of work, but clears "not installed".
    later = (near.part for near in survey.neighbours(task) if near.part.at and near.part.at != task.at)
    cleared = [other for other in later if not is_denied(other) and matter <= other.terms] if is_denied(task) else []
    likeness = {
        other: share + survey.own_cosine(task, other)
        for other in (*reports, *cleared)
        if len(matter & other.terms) >= 2 and (share := survey.share(matter, other.terms_in_place)) >= _NAMES_THE_TASK
    }
    for other in sorted(likeness, key=likeness.__getitem__, reverse=True):
        is_same = likeness[other] >= _LIKE_THE_TASK and not lacks_a_figure(task, other.terms_in_place)
        if is_same and _could_end(survey, other, task) and not _names_another(other, task, matter):
            return None if _is_barred(survey, other, task) else other
    return None


def _names_another(report: Part, task: Part, matter: frozenset[str]) -> bool:
    """ "Installed the `gh` CLI" is not about `aws`."""
    names = {word.stem for word in task.reading.anchors} | {
        t for code in _CODE.findall(task.text) for t in query_terms(code)
    }
    return not names & matter <= report.terms_in_place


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
