"""Findings that are fixed by giving a run of a Markdown file's lines other text, wherever those lines stand.

Each is offered as a record: retiring it makes the edit, and restoring it takes the edit back. So plans, approval, the
diff and undo treat it like any other change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from memtend.language import secrets
from memtend.records.index import digest
from memtend.records.note import FIX
from memtend.tending.source import Fix, Record, RecordConflict
from memtend.tending.stores.layout import Layout, Slot, mark

_SHOWN = 2000  # characters


@dataclass(frozen=True)
class LineEdit:
    file: str
    lines: range
    """Counted from 0. At least one."""
    new: tuple[str, ...]
    """What stands there afterwards, without line endings; nothing, to remove them."""
    kind: str
    reason: str
    evidence: str = ""
    certain: bool = False
    """True if `--apply` may make it without a person."""


class EditableLines:
    """The lines of one file, as they were read."""

    def __init__(self, layout: Layout, slots: Sequence[Slot], lines: Sequence[str]) -> None:
        self._layout, self._slots, self._lines = layout, slots, lines
        self._owners = [slot.owner for slot in slots]
        self._ranges: dict[str, range] = {}

    def offer(self, edit: LineEdit, memory_id: str) -> Record:
        first, last = edit.lines[0], edit.lines[-1]
        old, owners = list(self._lines[first : last + 1]), self._owners[first : last + 1]
        # Equal lines are told apart as their notes are, so that removing one of them renames no other's fix.
        stem = FIX + digest(edit.kind, edit.file, *old, (owners[0] or "").rpartition("-")[2])[:12]
        id = next(id for n in count(1) if (id := f"{stem}-{n}") not in self._layout and id not in self._ranges)
        self._ranges[id] = edit.lines
        covers = tuple(dict.fromkeys(filter(None, owners)))
        result = "\n".join(edit.new).strip()[:_SHOWN]
        return Record(
            id,
            (result if edit.kind == "secret" else secrets.masked("\n".join(old)).strip()[:_SHOWN]) or "(blank lines)",
            memory_id,
            version=digest(old, edit.new),
            original={"file": edit.file, "layout": "", "texts": old, "new": list(edit.new)},
            category=id,
            pinned=True,
            place=f"{edit.file}:{first + 1}" + f"-{last + 1}" * (last > first),
            fix=Fix(edit.kind, edit.reason, edit.evidence, result, edit.certain, covers),
        )

    def make(self, record: Record) -> None:
        old = [self._slots[number] for number in self._ranges[record.id]]
        if any(slot.text is None for slot in old):
            raise RecordConflict("another change has taken its lines")
        self._layout.substitute(record.id, old, record.original["new"])

    def take_back(self, record: Record) -> None:
        if not (new := record.original["new"]):
            return self._layout.put_back(record.id, record.original["texts"])
        slots = self._layout.slots
        gap = next((n for n, slot in enumerate(slots) if slot.owner == record.id), 0)
        starts = list(self._places_of(new, record.id))
        if not starts:
            raise RecordConflict("its lines were edited or removed after memtend rewrote them")
        start = next((n for n in starts if n >= gap), starts[-1])
        return self._layout.reinstate(record.id, slots[start : start + len(new)], record.original["texts"])

    def _places_of(self, lines: Sequence[str], id: str) -> Iterator[int]:
        """Without those that another fix wrote: two masked lines can be equal, and hide different values."""
        slots, first = self._layout.slots, mark(lines[0])
        for n in (n for n, slot in enumerate(slots) if slot.mark == first):
            before = (slots[n - 1].owner or "") if n and slots[n - 1].text is None else ""
            if [s.text for s in slots[n : n + len(lines)]] == list(lines) and (
                before == id or not before.startswith(FIX)
            ):
                yield n
