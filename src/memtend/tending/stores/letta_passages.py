"""Letta's archival passages. Letta can neither hide nor edit one, so it is deleted, and created again by an undo."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from memtend.records.index import digest
from memtend.records.reach import Reach
from memtend.tending.source import Record, RecordConflict
from memtend.tending.stores.values import reach_by

FIRST_ID = "memtend_id"
"""The key in a restored passage's metadata of the id that it had, since Letta gives it a new one."""
_PAGE = 100
_SEARCHED = 100  # characters


def memory_of(agent_ids: Collection[str]) -> str:
    """What several agents share is compared only with what the same agents share."""
    return min(agent_ids) if len(agent_ids) == 1 else f"shared-{digest(*sorted(agent_ids))[:12]}"


class Passages:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._listed: dict[str, Record] | None = None

    def records(self, agent_ids: Iterable[str]) -> list[Record]:
        readers: dict[str, set[str]] = defaultdict(set)
        found: dict[str, Any] = {}
        for agent_id in agent_ids:
            for passage in self._of(agent_id):
                passage.embedding = None  # thousands of numbers each
                readers[passage.archive_id].add(agent_id)
                found[passage.id] = passage
        self._listed = {}
        for passage in found.values():  # metadata can be copied, and the id in it with it
            id = next(id for id in (*_ids(passage), digest(passage.id)) if id not in self._listed)
            agents = readers[passage.archive_id]
            self._listed[id] = _record(id, passage, memory_of(agents), min(agents))
        return list(self._listed.values())

    @property
    def were_listed(self) -> bool:
        return self._listed is not None

    def get(self, id: str) -> Record | None:
        known = (self._listed or {}).get(id)
        return known if known and self._find(known) else None

    def retire(self, record: Record) -> None:
        if (passage := self._find(record)) is None:
            raise RecordConflict("it was removed")
        self._client.agents.passages.delete(passage.id, agent_id=record.original["agent_id"])

    def restore(self, record: Record) -> None:
        from letta_client import NotFoundError

        saved = record.original
        try:
            if self._find(record) is None:
                self._client.archives.passages.create(
                    saved["archive_id"],
                    text=record.text,
                    created_at=saved["created_at"],
                    tags=saved["tags"],
                    metadata={**saved["metadata"], FIRST_ID: record.id},
                )
        except NotFoundError:
            raise RecordConflict("its agent or its archive was deleted") from None
        if self._listed is not None:
            self._listed[record.id] = record

    def rewritten(self, record: Record, text: str) -> Record:
        return replace(record, id=f"{record.id}-{digest(text)[:8]}", text=text)

    def _find(self, record: Record) -> Any:
        """Letta fetches no passage by id. Its text search is a LIKE, to which a backslash means something."""
        start = max(record.text[:_SEARCHED].split("\\"), key=len)
        alike = self._of(record.original["agent_id"], search=start)
        return next((one for one in alike if record.id in _ids(one) and one.text == record.text), None)

    def _of(self, agent_id: str, **query: str) -> Iterator[Any]:
        while page := self._client.agents.passages.list(agent_id, limit=_PAGE, ascending=True, **query):
            yield from (passage for passage in page if not passage.is_deleted)
            query["after"] = page[-1].id


def _ids(passage: Any) -> list[str]:
    return [str(id) for id in ((passage.metadata or {}).get(FIRST_ID), passage.id) if id]


def _record(id: str, passage: Any, memory_id: str, agent_id: str) -> Record:
    metadata = {key: value for key, value in (passage.metadata or {}).items() if key != FIRST_ID}
    original = {
        "agent_id": agent_id,
        "archive_id": passage.archive_id,
        "created_at": passage.created_at and passage.created_at.isoformat(),
        "tags": passage.tags,
        "metadata": metadata,
    }
    # A search can ask for a tag, and a tag can say whom a passage is about.
    routes = tuple(f"it has the tag {tag!r}" for tag in sorted(passage.tags or ()))
    reach = Reach(routes=routes) | reach_by(metadata)
    return Record(id, passage.text, memory_id, passage.created_at, original=original, reach=reach)
