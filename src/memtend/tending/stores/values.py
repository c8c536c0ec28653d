"""Reads values as other systems store them."""

from datetime import UTC, date, datetime

from memtend.errors import InputError
from memtend.records.times import to_utc

TEXT_FIELDS = ("content", "text", "memory", "note", "fact", "body", "data")
_GROUPS = ("tenant_id", "tenant", "org_id", "account_id", "customer_id", "customer", "owner_id", "owner")
OWNER_FIELDS = (*_GROUPS, "user_id", "userid", "user", "username", "user_name", "memory_id", "namespace", "agent_id")
_EARLIEST_EPOCH = 1e8  # a smaller number is a counter or a year


def read_time(value: object) -> datetime | None:
    """An ISO time, or seconds or milliseconds since 1970. Anything else is no known time, so its conflicts wait."""
    try:
        if isinstance(value, int | float) or (isinstance(value, str) and value.replace(".", "", 1).isdigit()):
            number = float(value)
            if number >= _EARLIEST_EPOCH:
                return to_utc(datetime.fromtimestamp(number / (1000 if number > 1e11 else 1), UTC))
        return to_utc(value) if isinstance(value, str | date) else None
    except (InputError, ValueError, OverflowError, OSError):
        return None
