"""Graphiti's and Zep's edges: each is a fact with the time that it held."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from memtend.sources.fields import read_time
from memtend.sources.foreign.items import Items, Lines, each, has


def is_edge(row: Any) -> bool:
    return has(row, "fact") and (has(row, "uuid") or has(row, "uuid_"))


def edges(rows: Lines, now: datetime) -> Items:
    starting: dict[object, list[str]] = defaultdict(list)
    for _, (start, edge_id) in each(rows, lambda row: iter([(_slot(row, "valid_at"), _id(row))]), "edge"):
        starting[start].append(edge_id)

    def read(row: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        episodes = row.get("episodes") or row.get("episode_uuids")
        note = {
            "id": _id(row),
            "text": row["fact"],
            "memory_id": _graph(row),
            "at": row.get("valid_at") or row.get("created_at"),
            "metadata": {key: value for key, value in (("relation", row.get("name")), ("episodes", episodes)) if value},
        }
        ended = _time(row, "invalid_at") or _time(row, "expired_at")
        if ended and ended <= now:
            # Neither format says what replaced an edge, but its successor has its relation and begins where it ends.
            after = [other for other in starting.get(_slot(row, "invalid_at"), ()) if other != _id(row)]
            note |= {"reason": "its graph had retired it", "retired_at": now, "valid_until": ended}
            found = len(after) == 1 and row.get("invalid_at")
            note |= {"status": "superseded", "replaced_by": after[0]} if found else {"status": "suppressed"}
        yield note

    return each(rows, read, "edge")


def _id(row: Mapping[str, Any]) -> str:
    return str(row.get("uuid_") or row["uuid"])


def _graph(row: Mapping[str, Any]) -> Any:
    return row.get("group_id") or row.get("graph_uuid")


def _time(row: Mapping[str, Any], key: str) -> datetime | None:
    return read_time(row[key], None) if row.get(key) else None


def _slot(row: Mapping[str, Any], key: str) -> object:
    return _graph(row), row.get("source_node_uuid"), str(row.get("name") or "").casefold(), _time(row, key)
