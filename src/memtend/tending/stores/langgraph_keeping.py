"""How a LangGraph store keeps each item: for how long, and whether a search finds it.

`BaseStore` has no call for this, so it is read from LangGraph's own stores. Of any other it is unknown.
"""

from collections.abc import Mapping
from typing import Any

from memtend.records.reach import Reach
from memtend.tending.stores.langgraph_calls import Calls

Address = tuple[tuple[str, ...], str]
Keeping = Mapping[str, Any]
"""The arguments with which `put` keeps an item in the same way."""
_MARKS = {"SqliteStore": "?", "AsyncSqliteStore": "?", "PostgresStore": "%s", "AsyncPostgresStore": "%s"}


def keeping(calls: Calls, addresses: list[Address]) -> dict[Address, Keeping]:
    """Without the items of which it is unknown."""
    store = calls.store
    indexes, kinds = getattr(store, "index_config", None), [kind.__name__ for kind in type(store).__mro__]
    if mark := next((_MARKS[kind] for kind in kinds if kind in _MARKS), None):
        rows = _rows(calls, mark, addresses, indexes=bool(indexes))
        return {(path, key): rows[row] for path, key in addresses if (row := (".".join(path), key)) in rows}
    if getattr(store, "supports_ttl", False) or (indexes and "InMemoryStore" not in kinds):
        return {}
    return {
        (path, key): {"index": False} if indexes and not store._vectors.get(path, {}).get(key) else {}
        for path, key in addresses
    }


def reach(id: str, kept: Keeping | None) -> Reach:
    if kept is None:
        return Reach(possible_limits=(f"the store does not say whether {id} expires, or is indexed",))
    found = Reach(limits=("it is not indexed, so no search finds it",) * ("index" in kept))
    if kept.get("ttl") is not None:  # each read renews it, so nobody knows which of two goes first
        found |= Reach(limits=("it has a time to live",), possible_limits=(f"{id} may expire first",))
    return found


def _rows(calls: Calls, mark: str, addresses: list[Address], *, indexes: bool) -> dict[tuple[str, str], Keeping]:
    indexed = "EXISTS (SELECT 1 FROM store_vectors v WHERE v.prefix = s.prefix AND v.key = s.key)" if indexes else "1"
    query, values = f"SELECT prefix, key, ttl_minutes, {indexed} AS found FROM store s", []
    if len(addresses) == 1:
        query, values = f"{query} WHERE prefix = {mark} AND key = {mark}", [".".join(addresses[0][0]), addresses[0][1]]
    rows = [row.values() if isinstance(row, Mapping) else row for row in calls.rows(query, values)]
    return {(prefix, key): {"ttl": ttl} | ({} if found else {"index": False}) for prefix, key, ttl, found in rows}
