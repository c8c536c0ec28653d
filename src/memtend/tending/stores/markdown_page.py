"""One Markdown file: its records, and edits that leave every other byte alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from memtend.records.index import digest
from memtend.records.reach import Reach
from memtend.tending.source import Record
from memtend.tending.stores.archives import is_archive
from memtend.tending.stores.files import Document
from memtend.tending.stores.layout import Layout, Saved, Slot, mark
from memtend.tending.stores.line_edits import EditableLines
from memtend.tending.stores.markdown_audience import Audiences
from memtend.tending.stores.markdown_blocks import Block, Outline
from memtend.tending.stores.markdown_citations import Citation, citations
from memtend.tending.stores.markdown_index import surely_loaded
from memtend.tending.stores.markdown_limits import continuation, limit_of
from memtend.tending.stores.markdown_meaning import meaning
from memtend.tending.stores.page_edits import PageEdits
from memtend.tending.stores.planned import Planned
from memtend.tending.stores.text_files import BOM, split_lines

_SEPARATOR = "separator:"
"""Starts the owner of a line that parts entries. The line itself follows, so that it can be put back."""


def stem(file: str, lines: Sequence[str]) -> str:
    return f"md-{digest(file, *' '.join(lines).split())[:12]}"


class Surroundings:
    """What a page needs to know of the rest of its folder."""

    def __init__(self, folder: Path, texts: Mapping[str, str], transcripts: Mapping[str, Path]) -> None:
        self.audiences, self.citations, self.transcripts = Audiences(folder, texts), citations(texts), transcripts
        self.folder = folder


class Page(Document):
    def __init__(self, file: str, text: str, saved: Saved, around: Surroundings) -> None:
        self.file, self.text, self._start = file, text, BOM if text.startswith(BOM) else ""
        ended = split_lines(text.removeprefix(BOM))
        self.lines = lines = [line for line, _ in ended]
        self.outline = outline = Outline(lines)
        self.front, self.session = outline.front, outline.front.get("originSessionId")
        slots = [Slot(mark(line), line, end) for line, end in ended]
        closed = [range(-1, outline.skip), *outline.closed]
        layout = Layout(slots, saved, (ended[0][1] if ended else None) or "\n", unbroken=closed)
        self.layouts = {"": layout}
        for number in outline.separators:
            slots[number].owner = _SEPARATOR + lines[number]
        self.is_left_alone = is_archive(file, text) or self.front.get("read_only", "").casefold() == "true"
        found = [] if self.is_left_alone else list(outline.blocks())
        ids = layout.name([(stem(file, lines[b.start : b.end]), slots[b.start : b.end]) for b in found])
        owner, reach = around.audiences.owner(file), around.audiences.reach(file, self.front)
        self.always_loaded = always_loaded = around.audiences.always_loaded(file)
        cited = [one for one in around.citations.get(file, ()) if one.lines or not always_loaded]
        uncut = around.audiences.are_lettas
        loaded = len(lines) if uncut else surely_loaded(file, lines)
        self.owner, self.editable, self.records = owner, EditableLines(layout, slots, lines), {}
        self.edits, self._folder = PageEdits(layout, slots, outline, owner), around.folder
        self.limit = None if outline.separators or uncut else limit_of(around.folder, file)
        self.spans = {id: range(block.start, block.end) for id, block in zip(ids, found, strict=True)}
        for record_id, block in zip(ids, found, strict=True):
            record = Record(
                record_id,
                memory_id=owner,
                version=digest(*block.headings, block.lead_in, block.fixed),
                original={"file": file, "layout": "", "texts": lines[block.start : block.end]},
                conversation_id=self.session if self.session in around.transcripts and block.is_statement else None,
                place=f"{file}:{block.start + 1}",
                prominent=always_loaded and block.start < loaded,
                reach=reach
                | Reach(possible_limits=(f"it is past what is loaded of {file}",) * (block.start >= loaded)),
                **meaning(block, record_id, file, self.front),
            )
            self.records[record_id] = _as_cited(record, block, file, cited)
        if "description" in self.front and len(ids) == 1:
            self.records[ids[0]] = replace(self.records[ids[0]], hold="it is the only note in its file")

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.is_left_alone)

    def render(self) -> str:
        return self._start + self.layouts[""].render()

    def locate(self, planned: Planned) -> Record | None:
        if planned.action == "lines":
            return self.edits.locate(planned)
        return self.limit and self.edits.locate_overflow(planned, self.limit, continuation(self._folder, self.file))

    def holds(self, key: str, but_for: str) -> bool:
        return self.edits.holds(key, but_for)

    def make(self, record: Record) -> list[str]:
        return self.edits.make(record)

    def take_back(self, record: Record) -> None:
        self.edits.take_back(record)

    def retire(self, record: Record) -> None:
        if not record.fix:
            return super().retire(record)
        self.editable.make(record)
        for id in (record.id, *record.fix.covers):
            self.records.pop(id, None)
        return None

    def restore(self, record: Record) -> None:
        if record.fix:
            self.editable.take_back(record)
        else:
            super().restore(record)

    def settle(self) -> None:
        """An entry that memtend emptied takes one separator along, and brings it back."""
        separators: list[Slot] = []
        entries: list[list[Slot]] = [[]]
        for slot in self.layouts[""].slots:
            if slot.owner and slot.owner.startswith(_SEPARATOR):
                separators.append(slot)
                entries.append([])
            else:
                entries[-1].append(slot)
        emptied = [
            any(s.text is None for s in own) and not any(s.text and s.text.strip() for s in own) for own in entries
        ]
        last = max((number for number, gone in enumerate(emptied) if not gone), default=0)
        for number, slot in enumerate(separators):
            slot.text = None if emptied[number] or number >= last else (slot.owner or "").removeprefix(_SEPARATOR)


def _as_cited(record: Record, block: Block, file: str, cited: Sequence[Citation]) -> Record:
    reach, hold = record.reach, record.hold
    for by, lines in cited:
        if not lines:
            reach |= Reach(possible_routes=(f"another file cites {file}",))
        elif block.start < lines.stop:
            hold = f"{by} cites line {lines.start + 1} of its file, which would move"
            if lines.start < block.end:
                reach |= Reach(routes=(f"{by} cites this one, at {record.place}",))
    return replace(record, reach=reach, hold=hold)
