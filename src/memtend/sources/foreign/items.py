"""What a reader of another system's file gives: rows for notes, and these."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from memtend.errors import InputError
from memtend.records.conversation import Message
from memtend.sources.readers import LineError

Lines = Sequence[tuple[int, Any]]
Items = Iterator[tuple[int, Any]]


@dataclass
class Transcript:
    id: str
    messages: list[Message]
    memory_id: str | None = None
    success: bool | None = None
    details: dict[str, Any] = field(default_factory=dict)


def each(rows: Lines, read: Callable[[Any], Iterator[Any]], what: str) -> Items:
    """Reads row by row, and names the line of one that does not have its format's shape."""
    for line, row in rows:
        try:
            yield from ((line, item) for item in read(row))
        except InputError as error:
            raise LineError(line, error) from None
        except (KeyError, TypeError, AttributeError) as error:
            problem = f"it lacks {error}" if isinstance(error, KeyError) else "a part of it has the wrong type"
            raise LineError(line, f"is not a whole {what}: {problem}") from None


def has(row: Any, *keys: str) -> bool:
    return isinstance(row, Mapping) and all(key in row for key in keys)
