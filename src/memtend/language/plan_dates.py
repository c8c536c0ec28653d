"""The day that a plan is for, worked out from the time of its message."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from memtend.language import relative_dates
from memtend.language.dates import ISO_DAY, SPELLED_DAY
from memtend.language.lexicon import measures

_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a few": 4, **measures.NUMBER_WORDS}
_SPAN = rf"(\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}) (day|night|week|month)s?\b"
_AHEAD, _LASTING = re.compile(rf"\bin {_SPAN}", re.I), re.compile(rf"\bfor {_SPAN}", re.I)
_CALENDAR = re.compile(rf"(?P<day>{ISO_DAY}|{SPELLED_DAY})(?: ?(?:[-–]|to|until) ?(?P<last>\d\d?)\b(?![ :]?[a-z\d]))?")
_ORDINAL = re.compile(r"\b(?:on|to|until|till|for|by|is|[a-z]+day) the (\d\d?)(?:st|nd|rd|th)\b(?! of\b)", re.I)
_WEEKDAY = re.compile(rf"(?<!every )(?<!last )(?<!next )\b({'|'.join(measures.WEEKDAYS)})\b", re.I)
_MONTH = re.compile(rf"\b(?:in|until|before|by|for) ({'|'.join(measures.MONTHS)})\b(?! \d\d?\b)(?: (\d{{4}}))?", re.I)
_JUST_PAST = timedelta(days=60)  # a date as recent as this is not next year's


def last_day(text: str, said_at: datetime) -> datetime | None:
    """The latest day that the text names, if that is still to come. A week or a month counts to its end."""
    today = said_at.replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        days = list(_exact(text, today)) or list(_relative(text, today))
        if not days or max(days) < today:
            return None
        return max(days) + (_length(found) if (found := _LASTING.search(text)) else relativedelta())
    except (OverflowError, ValueError):  # outside the calendar
        return None


def _exact(text: str, today: datetime) -> Iterator[datetime]:
    for found in _CALENDAR.finditer(text):
        day = parser.parse(found["day"], default=today)
        dated = re.search(r"\d{4}", found["day"])
        day += relativedelta(years=int(not dated and day < today - _JUST_PAST))
        yield day + relativedelta(day=int(found["last"] or day.day))
    for found in _ORDINAL.finditer(_CALENDAR.sub("", text)):
        yield today + relativedelta(months=int(int(found[1]) < today.day), day=int(found[1]))


def _relative(text: str, today: datetime) -> Iterator[datetime]:
    yield from (resolved.last_day for resolved in relative_dates.resolve_all(text, today))
    yield from (today + _length(found) for found in _AHEAD.finditer(text))
    for found in _WEEKDAY.finditer(text):
        yield today + timedelta(days=(measures.WEEKDAYS.index(found[1].lower()) - today.weekday()) % 7 or 7)
    for found in _MONTH.finditer(text):
        month = measures.MONTHS.index(found[1].lower()) + 1
        yield today + relativedelta(year=int(found[2] or today.year + (month < today.month)), month=month, day=31)


def _length(found: re.Match[str]) -> relativedelta:
    count, unit = int(_COUNTS.get(found[1].lower(), found[1])), found[2].lower()
    return relativedelta(months=count) if unit == "month" else relativedelta(days=count * (7 if unit == "week" else 1))
