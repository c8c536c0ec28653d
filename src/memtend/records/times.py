"""Times are UTC inside memtend."""

from collections.abc import Callable
from datetime import UTC, date, datetime

from memtend.errors import InputError

Clock = Callable[[], datetime]
TimeLike = datetime | date | str
# Leaves room to add any configured age to a time without overflow.
_LAST_YEAR = 9000


def system_clock() -> datetime:
    return datetime.now(UTC)


def to_utc(value: TimeLike) -> datetime:
    """Read a datetime, a date or an ISO string. A time without a zone is UTC."""
    try:
        moment = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, datetime.min.time())
        moment = moment.replace(tzinfo=UTC) if moment.utcoffset() is None else moment.astimezone(UTC)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"{value!r:.60} is not a time; write it as 2026-03-01 or 2026-03-01T09:30:00Z") from None
    if moment.year > _LAST_YEAR:
        raise InputError(f"{moment:%Y-%m-%d} is past the year {_LAST_YEAR}, the last that memtend accepts")
    return moment
