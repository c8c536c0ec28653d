"""A page of hosted mem0's listing."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from memtend.sources.fields import read_time
from memtend.sources.foreign.items import Items, Lines, each, has

_KEPT = ("categories", "agent_id", "run_id", "app_id")


def is_listing(page: Mapping[str, Any], rows: Lines) -> bool:
    return has(page, "count", "next") and any(has(row, "memory") for _, row in rows)


def memories(rows: Lines, now: datetime) -> Items:
    def read(row: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        note = {
            "id": row["id"],
            "text": row["memory"],
            "memory_id": row.get("user_id"),
            "at": row.get("updated_at") or row.get("created_at"),
            "metadata": {key: row[key] for key in _KEPT if row.get(key)} | (row.get("metadata") or {}),
        }
        if row.get("expiration_date") and read_time(row["expiration_date"], None).date() < now.date():
            note |= {"status": "suppressed", "reason": "it had expired in mem0", "retired_at": now}
        yield note

    return each(rows, read, "mem0 record")
