"""The calls that tending makes on a LangGraph store, whether it is sync or async."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from memtend.tending.stores.awaiting import wait


class Calls:
    def __init__(self, store: Any) -> None:
        self.store = store
        self._loop = getattr(store, "_loop", None)  # LangGraph's async stores remember where they were made

    def __call__(self, method: str, *arguments: Any, **options: Any) -> Any:
        if self._is_async:
            return wait(getattr(self.store, f"a{method}")(*arguments, **options), self._loop)
        return getattr(self.store, method)(*arguments, **options)

    def rows(self, query: str, values: Sequence[str]) -> list[Any]:
        """Of one of LangGraph's own SQL stores."""
        if self._is_async:
            return wait(self._rows(query, values), self._loop)
        with self.store._cursor() as cursor:
            return list(cursor.execute(query, values).fetchall())

    async def _rows(self, query: str, values: Sequence[str]) -> list[Any]:
        async with self.store._cursor() as cursor:
            await cursor.execute(query, values)
            return list(await cursor.fetchall())

    @cached_property
    def _is_async(self) -> bool:
        """A store of one's own has to define `batch`, and refuses it if it is only async."""
        if self._loop:
            return True
        try:
            self.store.search(("memtend",), limit=1, refresh_ttl=False)
        except NotImplementedError:
            return True
        return False
