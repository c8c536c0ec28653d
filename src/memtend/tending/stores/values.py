"""Reads values as other systems store them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from memtend.errors import InputError
from memtend.records.index import digest
from memtend.records.reach import Reach
from memtend.records.times import to_utc

TEXT_FIELDS = ("content", "text", "memory", "note", "fact", "body", "data")
_GROUPS = ("tenant_id", "tenant", "org_id", "account_id", "customer_id", "customer", "owner_id", "owner")
OWNER_FIELDS = (*_GROUPS, "user_id", "userid", "user", "username", "user_name", "memory_id", "namespace", "agent_id")
_OWNER = re.compile(
    r"(?:\w+_)?(?:user|owner|account|customer|client|tenant|org|organi[sz]ation|member|agent|team|workspace|project|"
    r"email|e_mail|login|uid|app|visibility|audience)(?:_?(?:id|uuid|key|name|email|address))?"
)
_EXPIRY = re.compile(r"(?:\w+_)?(?:ttl|expir[a-z]*|until|valid_to)(?:_\w+)?")
_EARLIEST_EPOCH = 1e8  # a smaller number is a counter or a year


def plain_name(field: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s-]+", "_", field.strip()).casefold()


def names_an_owner(field: str) -> bool:
    return bool(_OWNER.fullmatch(plain_name(field)))


def names_an_expiry(field: str) -> bool:
    return bool(_EXPIRY.fullmatch(plain_name(field)))


def reach_by(fields: Mapping[str, Any]) -> Reach:
    """What a record's other fields, and the JSON objects in them, say of whose it is and when it ends."""
    reach = Reach()
    for name, value in fields.items():
        if nested := as_object(value):
            reach |= reach_by(nested)
        elif value not in (None, "") and names_an_owner(str(name)):
            reach |= Reach.only(value_of(name, value))
        elif value not in (None, "", 0) and names_an_expiry(str(name)):
            reach |= Reach(limits=(f"it has a {name}",), possible_limits=(value_of(name, value),))
    return reach


def value_of(field: str, value: object) -> str:
    """A phrase for a `Reach`. It tells values apart without holding one, which may be personal."""
    return f"it has another {field} (#{digest(repr(value))[:8]})"


def as_object(value: object) -> Mapping[str, Any] | None:
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, Mapping) else None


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
