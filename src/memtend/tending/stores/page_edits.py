"""Makes planned fixes in a Markdown page, and takes them back."""

from collections.abc import Sequence

from memtend.records.index import digest
from memtend.tending.source import Record, RecordConflict
from memtend.tending.stores.archives import entry
from memtend.tending.stores.layout import Layout, Slot
from memtend.tending.stores.markdown_blocks import Outline
from memtend.tending.stores.markdown_limits import Limit, move_to_fit
from memtend.tending.stores.planned import Planned


class PageEdits:
    def __init__(self, layout: Layout, slots: Sequence[Slot], outline: Outline, memory_id: str) -> None:
        self._layout, self._slots, self._outline, self._memory_id = layout, slots, outline, memory_id
        self._numbers = {id(slot): number for number, slot in enumerate(slots)}
        self._located: dict[str, list[Slot]] = {}

    def address(self, lines: range) -> tuple[str, ...]:
        """Gaps are counted too, so that removing one of two equal blocks does not give the other its address."""
        slots = self._slots[lines.start : lines.stop]
        before = next(n for n, slot in enumerate(self._namesakes(slots[0].mark)) if slot is slots[0])
        return slots[0].mark, str(before), str(len(slots)), digest([slot.text for slot in slots])

    def lines_at(self, address: Sequence[str]) -> range | None:
        """None if the lines are no longer as they were."""
        first, before, length, content = address
        start = next(iter(self._namesakes(first)[int(before) :]), None)
        if start is None or id(start) not in self._numbers:
            return None
        number = self._numbers[id(start)]
        lines = range(number, number + int(length))
        return lines if digest([slot.text for slot in self._slots[number : lines.stop]]) == content else None

    def locate(self, planned: Planned) -> Record | None:
        if not (lines := self.lines_at(planned.where)):
            return None
        number, slots = lines.start, list(self._slots[lines.start : lines.stop])
        text = "\n".join(slot.text or "" for slot in slots)
        return self._record(planned, text, slots, planned.new, planned.archive, self._outline.headings_at(number))

    def locate_overflow(self, planned: Planned, limit: Limit, free_name: str) -> Record | None:
        """It takes the page as earlier fixes have left it, and moves nothing if that fits by then."""
        if planned.id in self._layout:
            return None
        present = [slot for slot in self._layout.slots if slot.text is not None]
        lines = [slot.text or "" for slot in present]
        numbers, pointer = move_to_fit(lines, limit, free_name.rpartition("/")[2])
        headings = Outline(lines).headings_at(numbers[0]) if numbers else []
        text = f"The part of {planned.file} that is past its load limit"
        return self._record(planned, text, [present[n] for n in numbers], pointer, free_name, headings)

    def holds(self, mark: str, but_for: str) -> bool:
        """Whether a line is there, outside of this fix's."""
        own = set(map(id, self._located.get(but_for, ())))
        return any(slot.text is not None and id(slot) not in own for slot in self._namesakes(mark))

    def make(self, record: Record) -> list[str]:
        """Returns the ids of the records that went with the lines."""
        slots = self._located[record.id]
        owners = [slot.owner for slot in slots if slot.owner]
        if slots:
            self._layout.substitute(record.id, slots, record.original["new"])
        return owners

    def take_back(self, record: Record) -> None:
        texts, new, slots = record.original["texts"], record.original["new"], self._layout.slots
        if not texts:
            return
        gaps = [n for n, slot in enumerate(slots) if slot.owner == record.id and slot.text is None]
        if new:
            present = [(n, slot) for n, slot in enumerate(slots) if slot.text is not None]
            runs = (present[n : n + len(new)] for n, (_, slot) in enumerate(present) if slot.text == new[0])
            found = [run for run in runs if [slot.text for _, slot in run] == new]
            # Equal links may stand for other fixes, and what memtend wrote stands right after its gap.
            own = [run for run in found if gaps and run[0][0] > gaps[-1]][:1] or found[-1:]
            if not own:
                raise RecordConflict("the lines that took its place were edited, moved or removed")
            if len(gaps) != len(texts):
                self._layout.reinstate(record.id, [slot for _, slot in own[0]], texts)
                return
            self._layout.drop([slot for _, slot in own[0]])
        self._layout.put_back(record.id, texts)

    def _record(
        self, planned: Planned, text: str, slots: list[Slot], new: Sequence[str], archive: str, headings: Sequence[str]
    ) -> Record:
        self._located[planned.id] = slots
        lines = [slot.text or "" for slot in slots]
        ending = self._slots[0].glue or "\n"
        moved = [archive, entry(planned.id, planned.file, headings, lines, ending)] if archive and slots else None
        return planned.record(text, self._memory_id, texts=lines, new=list(new), moved=moved)

    def _namesakes(self, mark: str) -> list[Slot]:
        return [slot for slot in self._layout.slots if slot.mark == mark]
