"""Remembers where removed pieces of a file stood, so that they go back there in any order of undoing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from rapidfuzz.distance import Levenshtein

from memtend.records.index import digest
from memtend.records.note import FIX

Saved = list[list[Any]]
"""For each slot its mark, glue and owner, and whether it is removed. It holds no text."""


def mark(*parts: object) -> str:
    return digest(*parts)[:10]


@dataclass(slots=True)
class Slot:
    mark: str
    """A digest by which it is found again."""
    text: str | None
    """None while it is removed."""
    glue: str | None
    """What parts it from the next slot; None if nothing followed it."""
    owner: str | None = None
    """The id of the record it belongs to."""


class Layout:
    """A sequence of lines or of array items, with a gap for each one that memtend removed."""

    def __init__(
        self, present: Sequence[Slot], saved: Saved, glue: str, *, closed: bool = False, unbroken: Sequence[range] = ()
    ) -> None:
        """`glue` is the usual separator. In a `closed` sequence, none follows the last slot.

        A gap that later edits have put inside one of the `unbroken` runs of slots moves to its end.
        """
        self._glue, self._closed, self._unbroken = glue, closed, unbroken
        self._earlier_owners: dict[int, str] = {}
        self._owned: dict[str, list[Slot]] = defaultdict(list)
        self.slots = self._with_gaps(present, saved) if saved else list(present)
        for slot in self.slots:
            if slot.owner:
                self._owned[slot.owner].append(slot)

    def _with_gaps(self, present: Sequence[Slot], saved: Saved) -> list[Slot]:
        """The file may have been edited since `saved`: each gap stays behind what stood before it."""
        kept = [entry for entry in saved if not entry[3]]
        ends: list[int] = []
        steps = list(Levenshtein.opcodes([entry[0] for entry in kept], [slot.mark for slot in present]))
        runs = self._unbroken if any(step.tag != "equal" for step in steps) else ()
        for step in steps:
            for offset in range(step.src_end - step.src_start):
                ends.append(min(step.dest_start + offset + 1, step.dest_end))
                if step.tag == "equal":
                    self._inherit(present[step.dest_start + offset], kept[step.src_start + offset])
        gaps: dict[int, list[Slot]] = defaultdict(list)
        # What was first stays behind a title that has been put above everything.
        place = steps[0].dest_end if steps and steps[0].tag == "insert" and kept else 0
        following = iter(ends)
        for its_mark, glue, owner, removed in saved:
            if removed:
                outside = next((run.stop for run in runs if run.start < place < run.stop), place)
                gaps[place if owner and owner.startswith(FIX) else outside].append(Slot(its_mark, None, glue, owner))
            else:
                place = next(following)
        return gaps[0] + [slot for place, one in enumerate(present, 1) for slot in (one, *gaps.get(place, ()))]

    def _inherit(self, slot: Slot, entry: list[Any]) -> None:
        if entry[2]:
            self._earlier_owners[id(slot)] = entry[2]
        if self._closed and slot.glue is None:
            slot.glue = entry[1]

    def name(self, pieces: Sequence[tuple[str, Sequence[Slot]]]) -> list[str]:
        """An id for each (stem, slots). Equal texts are numbered, and keep their numbers when one is removed."""
        ids: dict[int, str] = {}
        for place, (stem, slots) in enumerate(pieces):
            earlier = self._earlier_owners.get(id(slots[0]), "")
            if earlier.startswith(stem) and earlier not in self._owned:
                ids[place] = self._give(earlier, slots)
        numbers: dict[str, count[int]] = defaultdict(lambda: count(1))
        for place, (stem, slots) in enumerate(pieces):
            if place not in ids:
                free = next(name for n in numbers[stem] if (name := f"{stem}-{n}") not in self._owned)
                ids[place] = self._give(free, slots)
        return [ids[place] for place in range(len(pieces))]

    def _give(self, owner: str, slots: Sequence[Slot]) -> str:
        self._owned[owner] = list(slots)
        for slot in slots:
            slot.owner = owner
        return owner

    def remove(self, owner: str) -> None:
        for slot in self._owned[owner]:
            slot.text = None

    def put_back(self, owner: str, texts: Sequence[str]) -> None:
        """Into its gap, or at the end if that is no longer known."""
        if len(self._owned.get(owner, ())) != len(texts):
            self._owned[owner] = [Slot("", None, self._glue, owner) for _ in texts]
            self.slots += self._owned[owner]
        for slot, text in zip(self._owned[owner], texts, strict=True):
            slot.text = text

    def make_gap(self, owner: str, texts: Sequence[str], beside: str) -> None:
        """For a record that takes the place of `beside`, with its line endings."""
        self._give(owner, self._insert(texts, self._owned[beside]))
        self.remove(owner)

    def substitute(self, owner: str, old: Sequence[Slot], texts: Sequence[str]) -> list[Slot]:
        """`old` become the gap of `owner`, and `texts` follow it."""
        self._give(owner, old)
        self.remove(owner)
        return self._insert(texts, old)

    def reinstate(self, owner: str, new: Sequence[Slot], texts: Sequence[str]) -> None:
        """Takes back `substitute`. `new` are the slots that it made, wherever they are by now."""
        gap = self._owned.pop(owner, [])
        for slot, earlier in zip(self._insert(texts, new)[:-1], gap, strict=False):
            slot.glue = earlier.glue
        self.drop([*gap, *new])

    def append(self, texts: Sequence[str]) -> None:
        self.slots += [Slot(mark(text), text, None) for text in texts]

    def drop(self, slots: Sequence[Slot]) -> None:
        """They leave no gap."""
        gone = set(map(id, slots))
        self.slots = [slot for slot in self.slots if id(slot) not in gone]

    def _insert(self, texts: Sequence[str], after: Sequence[Slot]) -> list[Slot]:
        """With the line endings of the slots that they follow."""
        glues = [*[after[0].glue] * (len(texts) - 1), after[-1].glue]
        place = next(n for n, slot in enumerate(self.slots) if slot is after[-1]) + 1
        self.slots[place:place] = new = [Slot(mark(text), text, glue) for text, glue in zip(texts, glues, strict=False)]
        return new

    def __contains__(self, owner: str) -> bool:
        return owner in self._owned

    def render(self) -> str:
        shown = [slot for slot in self.slots if slot.text is not None]
        parts = [f"{slot.text}{self._glue if slot.glue is None else slot.glue}" for slot in shown[:-1]]
        parts += [f"{slot.text}{'' if self._closed else slot.glue or ''}" for slot in shown[-1:]]
        return "".join(parts)

    def saved(self) -> Saved:
        """Empty if there is no gap to remember."""
        if all(slot.text is not None for slot in self.slots):
            return []
        return [[slot.mark, slot.glue, slot.owner, slot.text is None] for slot in self.slots]
