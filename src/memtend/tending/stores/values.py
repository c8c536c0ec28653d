"""Reads values as other systems store them."""

import re
from datetime import UTC, date, datetime

from memtend.errors import InputError
from memtend.records.times import to_utc

TEXT_FIELDS = ("content", "text", "memory", "note", "fact", "body", "data")
_GROUPS = ("tenant_id", "tenant", "org_id", "account_id", "customer_id", "customer", "owner_id", "owner")
OWNER_FIELDS = (*_GROUPS, "user_id", "userid", "user", "username", "user_name", "memory_id", "namespace", "agent_id")
_OWNER = re.compile(
    r"(?:\w+_)?(?:user|owner|account|customer|client|tenant|org|organi[sz]ation|member|agent|team|workspace|project|"
    r"email|e_mail|login|uid)(?:_?(?:id|uuid|key|name|email|address))?"
)
_EXPIRY = re.compile(r"(?:\w+_)?(?:ttl|expir[a-z]*|until|valid_to)(?:_\w+)?")
_EARLIEST_EPOCH = 1e8  # a smaller number is a counter or a year


def plain_name(field: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s-]+", "_", field.strip()).casefold()


def names_an_owner(field: str) -> bool:
    return bool(_OWNER.fullmatch(plain_name(field)))


def names_an_expiry(field: str) -> bool:
    return bool(_EXPIRY.fullmatch(plain_name(field)))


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
