"""mem0's open-source `Memory`. A record is retired by an expiration date in the past, under its own id."""

import asyncio
import inspect
import json
import re
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memtend.language.sentences import sentences
from memtend.records.index import digest
from memtend.records.note import DEFAULT_MEMORY
from memtend.tending.source import Notice, Record, RecordConflict
from memtend.tending.stores.mem0_backends import PAYLOAD_ONLY, check_writable, listing_notices
from memtend.tending.stores.values import reach_by, read_time

RETIRED = "1970-01-01"
# mem0's `add` refuses a text whose hash any record has, even an expired one. So a retired record's is set aside.
_SET_ASIDE = "retired:"
_FIRST_PAGE = 1024
# mem0 ranks 60 records and only then drops the expired ones, so a pile of hidden copies would bury its survivor.
_HIDDEN_COPIES = 20
_SCOPES = ("agent_id", "run_id", "actor_id", "expiration_date")


class Mem0Store:
    """Each `user_id` is a memory. Records are compared only within one agent, run and actor, as mem0 filters them."""

    def __init__(self, memory: Any) -> None:
        self._memory, self._vectors = memory, memory.vector_store
        settings = memory.config.vector_store.config
        where = next(filter(None, (getattr(settings, key, None) for key in ("host", "url"))), None)
        path = getattr(settings, "path", None)
        where = str(where).rpartition("@")[2] if where else Path(path).resolve() if path else ""
        self.name = f"mem0 collection {memory.collection_name} in {memory.config.vector_store.provider} {where}".strip()
        self._provider: str = memory.config.vector_store.provider
        self._hidden: Counter[str] | None = None
        self._notices: list[Notice] = []

    def records(self) -> list[Record]:
        payloads = self._payloads()
        self._notices = listing_notices(self._provider, len(payloads))
        return [self._record(id, payload) for id, payload in payloads if _visible(payload)]

    def notices(self) -> list[Notice]:
        return self._notices

    def get(self, id: str) -> Record | None:
        payload = self._payload(id)
        return self._record(id, payload) if payload and _visible(payload) else None

    def retire(self, record: Record) -> None:
        check_writable(self._provider, self._vectors)
        if self._hidden is None:
            hidden = {id: payload for id, payload in self._payloads() if payload.get("expiration_date") == RETIRED}
            self._hidden = Counter(map(_wording, hidden.values()))
            for id, payload in hidden.items():  # as a kill or an earlier release left them
                self._set_hash(id, payload, aside=True)
        if record.original.get("hash") and self._hidden[_wording(record.original)] >= _HIDDEN_COPIES:
            self._vectors.delete(vector_id=record.id)
        else:
            self._set_expiry(record.id, RETIRED)
            self._set_hash(record.id, self._payload(record.id) or {}, aside=True)
            self._hidden[_wording(record.original)] += 1

    def restore(self, record: Record) -> None:
        check_writable(self._provider, self._vectors)
        self._hidden = None
        payload = self._payload(record.id)
        if payload is None:
            self._reinsert(record)
        elif payload.get("expiration_date") == RETIRED:
            self._set_hash(record.id, payload, aside=False)
            self._set_expiry(record.id, record.original.get("expiration_date"))
        else:
            raise RecordConflict("its expiration date was changed in mem0")

    def rewritten(self, record: Record, text: str) -> Record:
        return replace(record, text=text)

    def replace(self, old: Record, new: Record) -> None:
        check_writable(self._provider, self._vectors)
        self._embedder()
        self._update(old.id, text=new.text)

    def _reinsert(self, record: Record) -> None:
        """Only a copy that memtend deleted comes back: it has hidden twins, and mem0 logged no deletion."""
        deleted = any(entry["event"] == "DELETE" for entry in self._memory.db.get_history(record.id))
        same = {key: record.original[key] for key in ("user_id", "hash") if record.original.get(key)}
        hashes = (_SET_ASIDE + same["hash"], same["hash"]) if "hash" in same else ()
        listed = (self._vectors.list(filters=same | {"hash": one}, top_k=_HIDDEN_COPIES) for one in hashes)
        twins = [row for rows in listed for row in _rows(rows)]
        if deleted or len(twins) < _HIDDEN_COPIES:
            raise RecordConflict("it was deleted in mem0")
        vector = self._vector_of(twins[0].id) or self._embedder().embed(record.text, "add")
        self._vectors.insert(vectors=[vector], ids=[record.id], payloads=[dict(record.original)])

    def _vector_of(self, id: str) -> Any:
        """mem0 has no call for this, but Qdrant's client has."""
        if self._provider != "qdrant":
            return None
        (point,) = self._vectors.client.retrieve(self._memory.collection_name, [id], with_vectors=True)
        return point.vector[""] if isinstance(point.vector, dict) else point.vector

    def _embedder(self) -> Any:
        return self._memory.embedding_model

    def _set_expiry(self, id: str, day: str | None) -> None:
        self._update(id, expiration_date=day)

    def _set_hash(self, id: str, payload: Mapping[str, Any], *, aside: bool) -> None:
        """In the vector store, because mem0's own `update` computes it again."""
        if (old := payload.get("hash")) and (new := _SET_ASIDE * aside + old.removeprefix(_SET_ASIDE)) != old:
            vector = None if self._provider in PAYLOAD_ONLY else self._embedder().embed(payload["data"], "update")
            self._vectors.update(vector_id=id, vector=vector, payload={**payload, "hash": new})

    def _update(self, id: str, **values: Any) -> None:
        result = self._memory.update(id, **values)
        if inspect.iscoroutine(result):  # an AsyncMemory
            with ThreadPoolExecutor(1) as pool:  # this thread may be running a loop already
                pool.submit(asyncio.run, result).result()

    def _payload(self, id: str) -> dict[str, Any] | None:
        found = self._vectors.get(vector_id=id)
        return dict(found.payload) if found and found.payload else None

    def _payloads(self) -> list[tuple[str, dict[str, Any]]]:
        """`get_all` needs a user's id and stops silently at its limit, so ask its store for more until fewer come."""
        limit = _FIRST_PAGE
        while len(rows := _rows(self._vectors.list(filters=None, top_k=limit))) >= limit:
            limit *= 4
        return [(str(row.id), dict(row.payload or {})) for row in rows]

    def _record(self, id: str, payload: dict[str, Any]) -> Record:
        owners = [f"{kind}:{payload[f'{kind}_id']}" for kind in ("agent", "run") if payload.get(f"{kind}_id")]
        scope = [(key, payload[key]) for key in _SCOPES if payload.get(key)]
        original = json.loads(json.dumps(payload, default=str))
        return Record(
            id,
            payload["data"],
            str(payload.get("user_id") or next(iter(owners), DEFAULT_MEMORY)),
            self._written(id, payload),
            digest(json.dumps(original, sort_keys=True)),
            original,
            kind="procedural" if payload.get("memory_type") == "procedural_memory" else "semantic",
            category=digest(scope) if scope else None,
            trust="inferred" if "assistant" in (payload.get("role"), payload.get("attributed_to")) else "user",
            reach=reach_by({key: value for key, value in original.items() if key not in _SCOPES}),
        )

    def _written(self, id: str, payload: Mapping[str, Any]) -> datetime | None:
        """When its text was written. `updated_at` also moves with its metadata, and so with an undo."""
        created, updated = payload.get("created_at"), payload.get("updated_at")
        if updated in (None, created):
            return read_time(created)
        if history := self._memory.db.get_history(id):
            edits = [(e["old_memory"], e["new_memory"], e["updated_at"]) for e in history if e["event"] == "UPDATE"]
            # Cutting a sentence out says nothing new, and neither does putting it back.
            cuts = {frozenset((old, new)) for old, new, _ in edits if _is_cut(old or "", new or "")}
            times = [read_time(when) for old, new, when in edits if frozenset((old, new)) not in cuts]
            return max(filter(None, times), default=read_time(created))
        return None if "expiration_date" in payload else read_time(updated)


def _rows(listed: Any) -> list[Any]:
    """Some of mem0's stores wrap the list in another."""
    return list(listed[0] if listed and isinstance(listed[0], list | tuple) else listed or ())


def _visible(payload: Mapping[str, Any]) -> bool:
    expires = read_time(payload.get("expiration_date"))
    return isinstance(payload.get("data"), str) and not (expires and expires.date() < datetime.now(UTC).date())


def _is_cut(old: str, new: str) -> bool:
    return old == new or (len(sentences(old)) > 1 and set(re.findall(r"\w+", new)) < set(re.findall(r"\w+", old)))


def _wording(payload: Mapping[str, Any]) -> str:
    return digest(payload.get("user_id"), payload.get("data"))
