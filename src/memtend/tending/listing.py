"""Reads all of a source's records, and checks them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from memtend.errors import InputError, NotFoundError
from memtend.records.entry import Entry
from memtend.records.note import DEFAULT_MEMORY
from memtend.tending.opening import clear_errors
from memtend.tending.source import Fixing, Notice, Noticing, Record, Source, SourceError
from memtend.tending.stores.markdown import MarkdownFolder


@dataclass
class Listing:
    by_owner: dict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    notices: list[Notice] = field(default_factory=list)

    def with_records(self, records: Iterable[Record]) -> "Listing":
        """Another listing, with these too."""
        more = Listing(defaultdict(list, {owner: list(own) for owner, own in self.by_owner.items()}))
        for record in records:
            more.by_owner[record.memory_id].append(record)
        return more


def read_listing(source: Source, owner: str | None) -> Listing:
    """With `owner`, only that memory's records."""
    with clear_errors(source):
        records = [*source.records(), *(source.fixes() if isinstance(source, Fixing) else ())]
        listing = Listing(notices=list(source.notices()) if isinstance(source, Noticing) else [])
    if not all(isinstance(record, Record) and isinstance(record.id, str) for record in records):
        raise SourceError(f"{source.name}: records() must give memtend.tending.Record objects, with text for ids")
    if len({record.id for record in records}) < len(records):
        raise SourceError(f"{source.name}: records() gave the same id twice")
    unusable = []
    for record in (record for record in records if owner in (None, record.memory_id)):
        try:
            listing.by_owner[str(record.memory_id or DEFAULT_MEMORY)].append(_checked(record))
        except InputError as error:
            unusable.append(f"{record.place or record.id}: {error}")
    if unusable:
        listing.notices.append(Notice("unread", "these records cannot be notes, and were left alone", tuple(unusable)))
    for page in source.documents.values() if isinstance(source, MarkdownFolder) and not owner else ():
        listing.by_owner.setdefault(page.owner, [])  # a file of only code and tables can rot too
    if owner and not listing.by_owner:
        known = ", ".join(list(dict.fromkeys(record.memory_id for record in records))[:10]) or "none"
        raise NotFoundError(f"{source.name} has no memory {owner!r}; it has: {known}")
    return listing


def _checked(record: Record) -> Record:
    names = ("text", "at", "kind", "category", "trust", "pinned")
    entry = Entry.read({name: getattr(record, name) for name in names} | {"source": record.conversation_id})
    return replace(record, at=entry.at)
