"""One of Letta's memory blocks, read as Markdown in which a line can be a note of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from memtend.records.index import digest
from memtend.records.reach import Reach
from memtend.tending.source import Record, RecordConflict
from memtend.tending.stores.files import Document
from memtend.tending.stores.layout import Layout, Saved, Slot, mark
from memtend.tending.stores.markdown_blocks import Outline
from memtend.tending.stores.markdown_meaning import meaning, names_its_subject
from memtend.tending.stores.markdown_page import stem
from memtend.tending.stores.planned import Planned
from memtend.tending.stores.text_files import split_lines


class BlockText(Document):
    def __init__(self, file: str, block: Any, memory_id: str, saved: Saved) -> None:
        ended = split_lines(block.value)
        lines, slots = [line for line, _ in ended], [Slot(mark(line), line, end) for line, end in ended]
        loose = set(_loose_lines(lines))
        outline = Outline([f"- {line}" if number in loose else line for number, line in enumerate(lines)])
        self.layouts = {"": Layout(slots, saved, (ended[0][1] if ended else None) or "\n", unbroken=outline.closed)}
        notes, label = [] if block.read_only else list(outline.blocks()), block.label or block.id
        ids = self.layouts[""].name([(stem(file, lines[n.start : n.end]), slots[n.start : n.end]) for n in notes])
        reach = Reach(limits=("no search finds a block",), routes=(f"it is in the block {label}",))
        self.records = {}
        for id, note in zip(ids, notes, strict=True):
            record = Record(
                id,
                memory_id=memory_id,
                version=digest(*note.headings, note.lead_in, note.fixed),
                original={"file": file, "layout": "", "texts": lines[note.start : note.end]},
                place=f"{label}:{note.start + 1}",
                prominent=True,
                reach=reach,
                **meaning(note, id, f"{label}.md", {}),
            )
            if note.start in loose and not names_its_subject(record.text):
                record = replace(record, hold="it may depend on the lines above it")
            self.records[id] = record

    def render(self) -> str:
        return self.layouts[""].render()

    def locate(self, planned: Planned) -> None:
        """Nothing is planned on a block but changes to its notes."""

    def make(self, record: Record) -> list[str]:
        raise RecordConflict("a block takes changes to its notes only")

    def take_back(self, record: Record) -> None:
        self.make(record)


def _loose_lines(lines: Sequence[str]) -> Iterator[int]:
    """Letta's tools add a fact as a line with no bullet. Wrapped prose, and lines under a lead-in, stay together."""
    for node in Outline(lines).nodes:
        numbers = range(*node.map) if node.type == "paragraph" and node.map else range(0)
        apart = (not (lines[n][0].islower() or lines[n].rstrip(" *_").endswith((":", ","))) for n in numbers)
        if len(numbers) > 1 and all(apart):
            yield from numbers
