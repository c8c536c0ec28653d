"""A page of hosted mem0's listing, or the saved answer of `get_all`."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from memtend.sources.fields import read_time
from memtend.sources.foreign.items import Items, Lines, each, has

_KEPT = ("categories", "agent_id", "run_id", "app_id")


def is_listing(page: Mapping[str, Any], rows: Lines) -> bool:
    paged = has(page, "count", "next") and any(has(row, "memory") for _, row in rows)
    return paged or has(rows[0][1], "id", "memory", "hash", "created_at")


def memories(rows: Lines, now: datetime) -> Items:
    started = {str(row["id"]): row["created_at"] for _, row in rows if has(row, "id", "created_at")}

    def read(row: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        row = {**row, "run_id": row.get("run_id") or row.get("session_id")}  # the hosted service's name for it
        note = {
            "id": row["id"],
            "text": row["memory"],
            "memory_id": _owner(row),
            "at": row.get("updated_at") or row.get("created_at"),
            "metadata": {key: row[key] for key in _KEPT if row.get(key)} | (row.get("metadata") or {}),
        }
        if successor := row.get("replaced_by"):  # being marked so has moved its `updated_at`
            note |= {"status": "superseded", "replaced_by": successor, "reason": "mem0 had replaced it"}
            ended = started.get(successor) or row.get("updated_at")
            note |= {"at": row.get("created_at"), "retired_at": now, "valid_until": ended and read_time(ended, None)}
        elif row.get("expiration_date") and read_time(row["expiration_date"], None).date() < now.date():
            note |= {"status": "suppressed", "reason": "it had expired in mem0", "retired_at": now}
        yield note

    return each(rows, read, "mem0 record")


def _owner(row: Mapping[str, Any]) -> Any:
    """A record without a user is an agent's, an app's or a run's."""
    others = (f"{kind}:{row[f'{kind}_id']}" for kind in ("agent", "app", "run") if row.get(f"{kind}_id"))
    return row.get("user_id") or next(others, None)
