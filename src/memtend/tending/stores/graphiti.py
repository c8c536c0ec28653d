"""Graphiti's edges. Each group is a memory. An edge is retired as Graphiti does it, by its times, and never deleted."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from memtend.records.index import digest
from memtend.records.note import DEFAULT_MEMORY
from memtend.records.reach import Reach
from memtend.records.times import system_clock, to_utc
from memtend.tending.source import Notice, Record, RecordConflict
from memtend.tending.stores.awaiting import wait
from memtend.tending.stores.values import reach_by

_PAGE = 1000
_GROUPS = "MATCH (n:Entity) RETURN DISTINCT n.group_id AS group_id"


class GraphitiGraph:
    """`graph` is a `Graphiti` or its driver. `name` tells it from other graphs in one database."""

    def __init__(self, graph: Any, *, name: str | None = None) -> None:
        self._driver = getattr(graph, "driver", graph)
        database = getattr(self._driver, "_database", "")
        self.name = f"Graphiti graph {name or type(graph).__name__} {database}".strip()

    def records(self) -> list[Record]:
        return [_record(edge) for edge in wait(self._edges()) if _holds(edge)]

    def get(self, id: str) -> Record | None:
        edge = self._edge(id)
        return _record(edge) if edge and _holds(edge) else None

    def retire(self, record: Record) -> None:
        self.end(record, None)

    def end(self, record: Record, successor_at: datetime | None) -> None:
        """It held until its successor did, so a question about any earlier day still finds one of the two."""
        if (edge := self._edge(record.id)) is None:
            raise RecordConflict("its edge was deleted")
        edge.expired_at = system_clock()
        ended = successor_at or edge.expired_at
        edge.invalid_at = max(ended, to_utc(edge.valid_at)) if edge.valid_at else ended
        wait(self._save(edge))

    def restore(self, record: Record) -> None:
        edge = self._edge(record.id)
        if edge is None or edge.fact != record.text:
            raise RecordConflict("its edge was deleted or rewritten")
        edge.invalid_at = edge.expired_at = None
        wait(self._save(edge))

    def notices(self) -> Iterator[Notice]:
        yield Notice(
            "search_filter",
            "Graphiti's search also returns ended edges, unless `search_filter` asks for those with no `invalid_at`",
        )
        if self._driver.provider.value == "falkordb":
            message = "FalkorDB keeps each group in a graph of its own; for another, tend `driver.clone(GROUP)`"
            yield Notice("one_graph", message)

    async def _edges(self) -> list[Any]:
        from graphiti_core.edges import EntityEdge
        from graphiti_core.errors import GroupsEdgesNotFoundError

        rows, *_ = await self._driver.execute_query(_GROUPS, routing_="r")
        groups = [row["group_id"] for row in rows]
        edges: list[Any] = []
        while groups:
            cursor = edges[-1].uuid if edges else None
            try:
                edges += await EntityEdge.get_by_group_ids(self._driver, groups, limit=_PAGE, uuid_cursor=cursor)
            except GroupsEdgesNotFoundError:  # past the last page
                break
        return edges

    def _edge(self, id: str) -> Any:
        from graphiti_core.edges import EntityEdge

        return next(iter(wait(EntityEdge.get_by_uuids(self._driver, [id]))), None)

    async def _save(self, edge: Any) -> None:
        await edge.load_fact_embedding(self._driver)  # or saving would erase it
        await edge.save(self._driver)


def _holds(edge: Any) -> bool:
    """Not one whose end Graphiti knows, or that has yet to begin."""
    return not (edge.invalid_at or edge.expired_at or (edge.valid_at and to_utc(edge.valid_at) > system_clock()))


def _record(edge: Any) -> Record:
    attributes = {key: value for key, value in edge.attributes.items() if value is not None}
    ends = edge.source_node_uuid, edge.target_node_uuid
    ties = [f"it links other entities (#{digest(*ends)[:8]})", f"it is a {edge.name} edge"]
    ties += [f"it has attributes (#{digest(json.dumps(attributes, default=str, sort_keys=True))[:8]})"] * bool(
        attributes
    )
    return Record(
        edge.uuid,
        edge.fact,
        edge.group_id or DEFAULT_MEMORY,
        to_utc(edge.valid_at or edge.created_at),
        digest(*ties),
        context=edge.source_node_uuid,  # two entities may have one name
        time_unsure=edge.valid_at is None,
        reach=Reach(ties=tuple(ties)) | reach_by(attributes),
    )
