"""Pages and counts, for looking through more records than fit on a screen."""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    number: int
    """From 1. Asking for a page past the end gives the last."""
    size: int
    more: bool
    total: int | None = None
    """None for a search, which does not count its matches."""

    @property
    def first(self) -> int:
        return (self.number - 1) * self.size + 1

    @property
    def last(self) -> int:
        return self.first + len(self.items) - 1

    def holding(self, items: list[U]) -> "Page[U]":
        return Page(items, self.number, self.size, self.more, self.total)


def page_within(count: int, number: int, size: int) -> tuple[int, int]:
    """The nearest page to `number` that exists among `count` items, and how many items come before it."""
    number = max(1, min(number, -(-count // size)))
    return number, (number - 1) * size


def page_of(items: list[T], number: int, size: int, *, complete: bool = True) -> Page[T]:
    number, start = page_within(len(items), number, size)
    return Page(items[start : start + size], number, size, len(items) > start + size, len(items) if complete else None)


@dataclass(frozen=True)
class Which:
    """A choice of journal entries. What is left out matches anything."""

    states: tuple[str, ...] = ()
    run_id: str | None = None
    plan_id: str | None = None
    memory_id: str | None = None
    among: tuple[str, ...] | None = None
    """Memories' ids."""
    job: str | None = None
    operation: str | None = None
    about: str | None = None
    """A record's id."""
    but_not: tuple[str, ...] = ()
    """Operations to leave out."""
    up_to: int | None = None
    """A `Tally.newest`: leaves out what was journalled after that count."""


class Tally(NamedTuple):
    """How many journal entries have all this in common."""

    run_id: str | None
    job: str | None
    operation: str
    outcome: str
    """What the run did with them."""
    state: str
    """How they stand now."""
    number: int
    newest: int
    undone_by: str | None = None
    undone_at: datetime | None = None
    """Of the latest undo among them."""


class ReviewCounts(NamedTuple):
    changes: int
    flags: int
    in_files: int = 0
    """Those of the changes that would edit a mirrored file."""

    @property
    def total(self) -> int:
        return self.changes + self.flags
