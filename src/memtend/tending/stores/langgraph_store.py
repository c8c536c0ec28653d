"""Any LangGraph `BaseStore`. Each namespace is a memory. An item is retired by deleting it, and put back whole."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from memtend.records.index import digest
from memtend.tending.source import Notice, Record, RecordConflict
from memtend.tending.stores.langgraph_calls import Calls
from memtend.tending.stores.langgraph_keeping import Keeping, keeping, reach
from memtend.tending.stores.values import OWNER_FIELDS, TEXT_FIELDS, reach_by, read_time

_FIRST_PAGE = 1024
_TRIPLE = ("subject", "predicate", "object")
_TIMES = ("at", "updated_at", "created_at", "timestamp")
_PROSE_WORDS = 4


class LangGraphStore:
    """`name` tells it from other stores of its class in one database. `text_field` is where a value's text is."""

    def __init__(
        self, store: Any, *, name: str | None = None, namespace: tuple[str, ...] = (), text_field: str | None = None
    ) -> None:
        self._call, self._prefix = Calls(store), tuple(namespace)
        self._fields = (text_field,) if text_field else TEXT_FIELDS
        self.name = f"LangGraph store {name or type(store).__name__} {'/'.join(self._prefix)}".strip()
        self._unread: list[str] = []

    def records(self) -> list[Record]:
        items = {_id(item): item for item in self._items()}
        kept = keeping(self._call, [_address(id) for id in items])
        records = {id: self._record(item, kept.get(_address(id))) for id, item in items.items()}
        self._unread = [id for id, record in records.items() if record is None]
        return [record for record in records.values() if record]

    def _items(self) -> list[Any]:
        """In one answer if the store allows it: pages sorted by time lose items that tie or are written meanwhile."""
        limit = _FIRST_PAGE
        while len(items := self._call("search", self._prefix, limit=limit, refresh_ttl=False)) >= limit:
            limit *= 4
        items = list(items)
        while more := self._call("search", self._prefix, limit=limit, offset=len(items), refresh_ttl=False):
            items += more
        return [item for item in items if tuple(item.namespace[: len(self._prefix)]) == self._prefix]

    def get(self, id: str) -> Record | None:
        item = self._call("get", *_address(id), refresh_ttl=False)
        return self._record(item, keeping(self._call, [_address(id)]).get(_address(id))) if item else None

    def retire(self, record: Record) -> None:
        if "value" not in record.original:
            raise RecordConflict("its value is not plain JSON, so it could not be put back")
        self._call("delete", *_address(record.id))

    def restore(self, record: Record) -> None:
        if self._call("get", *_address(record.id), refresh_ttl=False):
            raise RecordConflict("its key is in use again")
        self._call("put", *_address(record.id), dict(record.original["value"]), **record.original.get("kept", {}))

    def rewritten(self, record: Record, text: str) -> Record:
        value = record.original.get("value", {})
        if (edited := _with_text(value, record.text, text)) == value:
            raise RecordConflict("its text is spread over several fields")
        return replace(record, text=text, original={**record.original, "value": edited})

    def replace(self, old: Record, new: Record) -> None:
        value = _with_text(old.original["value"], old.text, new.text)
        self._call("put", *_address(old.id), value, **old.original.get("kept", {}))

    def notices(self) -> Iterator[Notice]:
        if self._unread:
            message = f"items without a field named {', '.join(self._fields)} were left alone; see --text-column"
            yield Notice("unread", message, tuple(self._unread))

    def _record(self, item: Any, kept: Keeping | None) -> Record | None:
        value = item.value
        text, exact = self._text(value)
        if text is None:
            return None
        encoded = json.dumps(value, default=repr, skipkeys=True)
        owners = [str(value[key]) for key in OWNER_FIELDS if value.get(key) not in (None, *item.namespace)]
        return Record(
            _id(item),
            text,
            "/".join([*map(_escaped, item.namespace), *map(_escaped, owners)]),
            next(filter(None, (read_time(value.get(key)) for key in _TIMES)), item.updated_at),
            digest(encoded),
            {"value": plain, "kept": kept or {}} if (plain := json.loads(encoded)) == value else {},
            category=digest(text) if exact else digest(value["kind"]) if value.get("kind") else None,
            reach=reach(_id(item), kept) | reach_by({key: v for key, v in value.items() if key not in OWNER_FIELDS}),
        )

    def _text(self, value: Mapping[str, Any]) -> tuple[str | None, bool]:
        """Its words, and whether they are fields that only an exact repeat can stand in for."""
        used: tuple[str, ...]
        main: Any
        if all(isinstance(value.get(key), str) for key in _TRIPLE):
            used, main = _TRIPLE, " ".join(value[key] for key in _TRIPLE).replace("_", " ")
        elif (field := next((key for key in self._fields if isinstance(value.get(key), str | Mapping)), None)) is None:
            return None, False
        else:
            used, main = (field,), value[field]
        exact = False
        if isinstance(main, Mapping):
            inner, exact = self._text(main)
            main, exact = (inner, exact) if inner else (json.dumps(main, default=str, ensure_ascii=False), True)
        # Other prose goes with the item when it is deleted, so a survivor has to say that too.
        prose = [v for key, v in value.items() if key not in used and isinstance(v, str) and _is_prose(v)]
        return "\n".join([main, *prose]), exact


def _with_text(value: Any, old: str, new: str) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_text(inner, old, new) for key, inner in value.items()}
    return new if value == old else value


def _is_prose(text: str) -> bool:
    return len(text.split()) >= _PROSE_WORDS


def _escaped(label: str) -> str:
    return "".join(quote(letter, safe="") if letter in "/%" else letter for letter in label)


def _id(item: Any) -> str:
    return "/".join(map(_escaped, (*item.namespace, item.key)))


def _address(id: str) -> tuple[tuple[str, ...], str]:
    *namespace, key = map(unquote, id.split("/"))
    return tuple(namespace), key
