"""Resolves "yesterday" and "two weeks ago" against the time of a message, never against the clock."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from memtend.language.lexicon import measures
from memtend.language.lexicon.measures import WEEKDAYS

_COUNTS = {"a": 1, "an": 1, "a couple of": 2, **measures.NUMBER_WORDS}
_COUNT = r"\d{1,3}|" + "|".join(sorted(_COUNTS, key=len, reverse=True))
_UNIT = "day|week|fortnight|month|year"
_DAYS = {"the day before yesterday": -2, "the day after tomorrow": 2, "yesterday": -1, "last night": -1, "tomorrow": 1}
_DAYS |= dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0)
_STEPS = {"last": -1, "this past": -1, "this": 0, "next": 1}
_RELATIVE = re.compile(
    rf"""\b(?:
        (?P<day>{"|".join(_DAYS).replace(" ", "[ ]")})
      | (?<![\d.,-])(?<!half[ ])(?<!ty[ ])(?P<back>{_COUNT.replace(" ", "[ ]")})[ ](?P<back_unit>{_UNIT})s?[ ]ago
      | (?<!the[ ])(?<!my[ ])(?<!our[ ])(?P<step>last|this[ ]past|this|next)[ ]
        (?P<unit>weekend|{_UNIT}|{"|".join(WEEKDAYS)}|{"|".join(measures.MONTHS)})
    )\b(?!['’]s)""",
    re.I | re.X | re.A,
)


@dataclass(frozen=True, slots=True)
class Resolved:
    at: datetime
    label: str
    """As exact as the words were: "2024-02-29", "week of 2024-02-19", "February 2024" or "2023"."""
    last_day: datetime


def find(text: str) -> str | None:
    """The first words that only name a time to someone who knows when they were said."""
    found = _RELATIVE.search(text)
    return found[0] if found else None


def resolve(text: str, said_at: datetime) -> Resolved | None:
    found = _RELATIVE.search(text)
    return _resolved(found, said_at) if found else None


def resolve_all(text: str, said_at: datetime) -> list[Resolved]:
    return [resolved for found in _RELATIVE.finditer(text) if (resolved := _resolved(found, said_at))]


def annotate(text: str, said_at: datetime) -> str:
    """Put the date after each relative one, so that the sentence stays true when it is read later."""

    def dated(found: re.Match[str]) -> str:
        resolved = _resolved(found, said_at)
        return f"{found[0]} ({resolved.label})" if resolved else found[0]

    return _RELATIVE.sub(dated, text)


def _resolved(found: re.Match[str], said_at: datetime) -> Resolved | None:
    try:
        if found["day"]:
            return _shifted(said_at, "day", _DAYS[found["day"].lower()])
        if count := (found["back"] or "").lower():
            return _shifted(said_at, found["back_unit"].lower(), -int(_COUNTS.get(count, count)))
        day = _stepped(said_at, unit := found["unit"].lower(), _STEPS[found["step"].lower()])
        return replace(day, last_day=day.at + timedelta(days=1)) if day and unit == "weekend" else day
    except (OverflowError, ValueError):  # outside the calendar
        return None


def _stepped(said_at: datetime, unit: str, step: int) -> Resolved | None:
    if unit in WEEKDAYS or unit == "weekend":
        ahead = ((5 if unit == "weekend" else WEEKDAYS.index(unit)) - said_at.weekday()) % 7
        if unit == "weekend" and said_at.weekday() == 6:  # Sunday belongs to this weekend
            return _shifted(said_at, "day", 7 * step - 1)
        if step == 0 and unit != "weekend" and ahead:
            ahead = WEEKDAYS.index(unit) - said_at.weekday()
            return _shifted(said_at, "day", ahead) if ahead > 0 else None  # it may be the last or the next one
        return _shifted(said_at, "day", ahead - 7 if step < 0 else ahead or 7 * step)
    if unit in measures.MONTHS:
        ahead = measures.MONTHS.index(unit) + 1 - said_at.month
        return _shifted(said_at, "month", {-1: ahead % 12 - 12, 0: ahead, 1: ahead % 12 or 12}[step])
    return _shifted(said_at, unit, step)


def _shifted(said_at: datetime, unit: str, count: int) -> Resolved:
    if unit == "day":
        at = said_at + timedelta(days=count)
        return Resolved(at, at.date().isoformat(), at)
    if unit in ("week", "fortnight"):
        at = said_at + timedelta(weeks=count * (1 if unit == "week" else 2))
        return Resolved(
            at, f"week of {at.date() - timedelta(days=at.weekday())}", at + timedelta(days=6 - at.weekday())
        )
    at = said_at + relativedelta(months=count * (1 if unit == "month" else 12))
    if unit == "month":
        return Resolved(at, f"{measures.MONTHS[at.month - 1].title()} {at.year}", at + relativedelta(day=31))
    return Resolved(at, str(at.year), at + relativedelta(month=12, day=31))
