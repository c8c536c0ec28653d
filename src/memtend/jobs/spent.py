"""Notes that have had their day: readings and reports of a moment, and to-dos that are done or overdue.

A pattern picks the few notes worth reading, so that an ordinary memory costs no model's time.
"""

import re
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from memtend.jobs.job import View
from memtend.jobs.source_rule import loses_trust
from memtend.language.plan_dates import last_day
from memtend.language.reading import Reading, is_past
from memtend.language.sentences import sentences
from memtend.language.terms import query_terms, telling_words
from memtend.models.line_roles import Role, roles
from memtend.records.note import Note
from memtend.records.reach import TERSE, UNDER

_LONGEST = 300  # characters
_TO_DO = re.compile(
    r"(?:[-*] )?(?:\[ \] |(?:to-?do|reminder|action item|next step):? )+|(?:(?:i |we |still )*need|remember) to ", re.I
)
_READING = re.compile(
    r"\b(?:pid|uptime|heartbeat(?:_ok)?|no (?:new|changes)|nothing (?:new|changed|to report)|exit(?:ed with)? code"
    r"|currently debugging|still running|tests? pass(?:ed|ing))\b",
    re.I,
)
_TRACEBACK = "Traceback (most recent call last):"
_DEADLINE = re.compile(r"\b(?:by|before|due|until|on|tomorrow|tonight|today|(?:this|next) week)\b", re.I)
_STANDING = re.compile(r"\b(?:always|never|every|each|whenever|when|if|daily|weekly|monthly|\w+days)\b", re.I)
_PASSING, _OPEN = 0.8, 0.4
_READ = 20  # notes that have a to-do's words


class Spent(NamedTuple):
    rule: str
    reason: str
    since: datetime
    shown_by: Note | None = None


def may_be_spent(text: str) -> bool:
    return text.startswith(_TRACEBACK) or (len(text) <= _LONGEST and bool(_TO_DO.match(text) or _READING.search(text)))


def spent(view: View, note: Note, said: datetime) -> Spent | None:
    """A document's lines are left to `tend`, which reads them in their place."""
    if UNDER in note.data or TERSE in note.data or not may_be_spent(note.text):
        return None
    if note.text.startswith(_TRACEBACK):
        is_bare = sum(not line[:1].isspace() for line in note.text.splitlines() if line) <= 2
        return Spent("status_report", "a pasted traceback", said) if is_bare else None
    if len(sentences(note.text)) > 1 or _STANDING.search(note.text):
        return None
    if not (mark := _TO_DO.match(note.text)):
        return Spent("status_report", "a report of one moment", said) if _role(note).passing >= _PASSING else None
    task = note.text[mark.end() :]
    deadline = _DEADLINE.search(task)
    if report := _report(view, note, task[: deadline.start()] if deadline and last_day(task, said) else task, said):
        return Spent("finished_task", "a to-do that a later note shows done", said, report)
    if deadline and note.dated and (due := last_day(task[deadline.start() :], said)):
        return Spent("passed_plan", f"a to-do for {due:%Y-%m-%d}, which has passed", due)
    return None


def _report(view: View, note: Note, task: str, said: datetime) -> Note | None:
    """A later note that has every word of the task, and tells of it as done."""
    words = telling_words(task)
    if len(words) < 2 or not note.dated:
        return None
    for other in islice(view.holding(" ".join(words[1:])), _READ):
        is_later = other.dated and other.when > said and not (view.flagged(other) or loses_trust(other, note))
        if is_later and not _TO_DO.match(other.text) and _tells_as_done(other, task):
            return other
    return None


def _tells_as_done(report: Note, task: str) -> bool:
    """The to-do's own verb stands in the past, and nothing is denied."""
    reading, wanted = Reading(report.text), Reading(task)
    verb = Reading(task.split()[0].lower()).words[-1].stem
    is_done = any(word.stem == verb and is_past(word) for word in reading.words)
    has_all = set(query_terms(task)[1:]) <= set(query_terms(report.text))
    return is_done and has_all and not (reading.negations or wanted.negations) and _role(report).open < _OPEN


def _role(note: Note) -> Role:
    return roles([("", note.text)], None)[0]
